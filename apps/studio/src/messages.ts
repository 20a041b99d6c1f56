// What the page and its worker say to each other.
import type { BoneMap, Clip, Format, Gate, Image, InputFile, Miss, Rig, Scene, Script, Skin, SolvedProp, Verdict } from "sinew";

import type { Project } from "./project.js";

/** All that is needed to draw a take's performer or a body. */
export interface Model extends Pick<Rig, "joints" | "bones" | "stature"> {
    key: string;
    skin?: Skin;
    images: Image[];
    jointNumbers: number[];
    boneMap: BoneMap;
    clipNames: string[];
}

export interface Actor {
    /** A model's key. */
    model: string;
    clip: Clip;
    /** The take's time at the clip's first frame. */
    start: number;
}

export interface Solution {
    /** Only those that the page has not been sent. */
    models: Model[];
    /** Each has the partner second. */
    performers: Actor[];
    copies: Actor[];
    results: Actor[];
    props: SolvedProp[];
    duration: number;
    /** The take's time at which those of the script and the misses start. */
    start: number;
    script: Script;
    audit: Verdict[];
    gates: Gate[];
    misses: Miss[];
    warnings: string[];
    seconds: number;
}

export interface Calls {
    keep(id: number, file: InputFile): void;
    sample(): { take: InputFile; scene: Scene };
    solve(project: Project): Solution;
    /** Of the last solve, with the partner's second. */
    write(format: Format): Uint8Array<ArrayBuffer>[];
}

export interface Request {
    id: number;
    call: keyof Calls;
    values: unknown[];
}

export type Reply = { id: number; value: unknown } | { id: number; error: string } | { task: string; share: number };
