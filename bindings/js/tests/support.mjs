// What the package's and the studio's tests share.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

import { chromium } from "playwright-core";

const data = join(process.env.SINEW_SOURCE, "../shared/data");
export const withData = { skip: existsSync(data) ? false : `no real data at ${data}` };
export const dataPath = (name) => join(data, name);
export const fileOf = (path) => ({ name: basename(path), bytes: readFileSync(path) });

/** The command line, in WebAssembly too. */
export function runCli(words, cwd) {
    const run = spawnSync(process.execPath, [process.env.SINEW_CLI, ...words], { cwd, encoding: "utf8" });
    if (run.status > 1) throw new Error(run.stderr);
    return run;
}

export function launchBrowser() {
    const executablePath = process.env.PATH.split(":").map((folder) => join(folder, "chromium")).find(existsSync);
    return chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader"] });
}

/** `faults` collects what the page throws, and any request that leaves its server. */
export async function openPage(browser, server, viewport = { width: 1366, height: 768 }) {
    // With no graphics card, drawing takes most of a test's time.
    const deviceScaleFactor = process.env.SINEW_PICTURES ? 1 : 0.5;
    const page = await browser.newPage({ viewport, deviceScaleFactor }), url = server.resolvedUrls.local[0], faults = [];
    page.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => void (/^(blob|data):/.test(request.url()) || request.url().startsWith(url) || faults.push(request.url())));
    return { page, url, faults };
}
