import { Core } from "./core.js";
import type { LoadOptions } from "./core.js";
import { Sinew } from "./motion.js";

export type * from "./api.js";
export type { Asset, Image, ReadOptions, SkeletonArrays } from "./assets.js";
export { SinewError } from "./core.js";
export type { Core, LoadOptions } from "./core.js";
export type { BoneMap, Scene, SceneObject, Script, Span } from "./formats.js";
export type { InputFile, Listeners } from "./hooks.js";
export type { BodySource, ContactOptions, RetargetOptions, TakeSource } from "./jobs.js";
export type { Sinew } from "./motion.js";
export type { Contacts, Format, Result, SolvedProp } from "./results.js";
export type { Clip, Rig, Skin, Track } from "./rig.js";
export { inScope } from "./scope.js";
export type { Scope } from "./scope.js";

/** Starts the motion half, with memory of its own. For worlds and players too, import `load` from "sinew/physics". */
export async function load(options: LoadOptions = {}): Promise<Sinew> {
    return new Sinew(await Core.start(options.wasm ?? new URL("./motion.wasm", import.meta.url)));
}
