// Runs the Khronos validator on a written file, and fails on each error that the original did not have.
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";

/** @typedef {{code: string, message: string, severity: number, pointer?: string}} Issue */

const validator = createRequire(import.meta.url)("gltf-validator");

/**
 * @param {string} path
 * @returns {Promise<Issue[]>}
 */
async function errorsOf(path) {
  /** @param {string} uri */
  const externalResourceFunction = async (uri) =>
    new Uint8Array(await readFile(resolve(dirname(path), decodeURIComponent(uri))));
  const bytes = new Uint8Array(await readFile(path));
  const report = await validator.validateBytes(bytes, { maxIssues: 0, externalResourceFunction });
  return report.issues.messages.filter((/** @type {Issue} */ issue) => issue.severity === 0);
}

/**
 * @param {Issue} issue
 * @returns {string}
 */
const keyOf = (issue) => `${issue.code} at ${issue.pointer}`;

const [written, original] = process.argv.slice(2);
const known = new Set((original ? await errorsOf(original) : []).map(keyOf));
const added = (await errorsOf(written)).filter((issue) => !known.has(keyOf(issue)));
for (const issue of added.slice(0, 20)) console.log(`${keyOf(issue)}: ${issue.message}`);
console.log(`${written}: ${added.length} new errors, ${known.size} in the original`);
process.exitCode = added.length ? 1 : 0;
