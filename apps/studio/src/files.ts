// What dropped files change in the project.
import type { BoneMap, Scene, Script } from "sinew";

import type { Project } from "./project.js";
import type { Solver } from "./solver.js";

export type Slot = "take" | "body" | "partnerTake" | "partnerBody";

/** Edits belong to the file that they were made for. */
export const FORGOTTEN_WITH: Record<Slot, Partial<Project>> = {
    take: { clip: undefined, takeMap: undefined, script: undefined, from: undefined, to: undefined },
    body: { bodyMap: undefined },
    partnerTake: { script: undefined },
    partnerBody: {},
};
const LINKED = /\.(bin|png|jpe?g|webp|tga|ktx2)$/i, MOSTLY_TAKE = /\.(bvh|vrma)$/i, MOSTLY_BODY = /\.(vrm|glb|gltf)$/i;

async function readJson(file: File, slot?: Slot): Promise<Partial<Project>> {
    // A Response picks UTF-8, with or without its mark.
    const content: unknown = await new Response(file).json().catch((error: Error) => {
        throw new Error(`${file.name}: it is not JSON in UTF-8: ${error.message}`);
    });
    const { spans, bones, objects } = (content ?? {}) as Partial<Script & BoneMap & Scene>;
    if (Array.isArray(spans)) return { script: content as Script, loop: (content as Script).loop === true };
    if (bones) return slot === "take" || (!slot && /take/i.test(file.name)) ? { takeMap: content as BoneMap } : { bodyMap: content as BoneMap };
    if (Array.isArray(objects)) return { scene: content as Scene, props: [] };
    throw new Error(`${file.name}: it has no "spans", "objects" or "bones", so it is no script, scene or bone map`);
}

/** With no slot to say which is which, the name does; and of two that could be either, the larger has the skin. */
function assignSlots(files: File[], project: Project, slot?: Slot): [Slot, File][] {
    if (slot) return files.slice(0, 1).map((file) => [slot, file]);
    const rank = (file: File): number => (MOSTLY_TAKE.test(file.name) ? 0 : MOSTLY_BODY.test(file.name) ? 2 : 1);
    const [first, ...rest] = files.toSorted((a, b) => rank(a) - rank(b) || a.size - b.size), last = rest.at(-1);
    if (!first) return [];
    if (last) return [["take", first], ["body", last]];
    return [[rank(first) === 0 || (!project.take && !/\.vrm$/i.test(first.name)) ? "take" : "body", first]];
}

export async function readDropped(files: File[], project: Project, solver: Solver, slot?: Slot): Promise<Partial<Project>> {
    const keep = async (file: File) => solver.keep({ name: file.name, bytes: await file.arrayBuffer() });
    const json = files.filter((file) => /\.json$/i.test(file.name)), others = files.filter((file) => !json.includes(file));
    const slots = assignSlots(others.filter((file) => !LINKED.test(file.name)), project, slot), changes: Partial<Project> = {};
    for (const [name, file] of slots) Object.assign(changes, FORGOTTEN_WITH[name], { [name]: await keep(file) });
    for (const file of json) Object.assign(changes, await readJson(file, slot));
    const linked = await Promise.all(others.filter((file) => !slots.some(([, used]) => used === file)).map(keep));
    if (linked.length) changes.linked = [...project.linked.filter((old) => !linked.some(({ name }) => name === old.name)), ...linked];
    return changes;
}
