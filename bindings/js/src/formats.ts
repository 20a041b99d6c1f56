// The JSON formats, as docs/formats.md gives them. The command line reads the same.
import type { Bone } from "./api.js";

export interface Span {
    /** Such as "left_foot" or "seat". */
    limb: string;
    /** "plant", "drag", "grip", "wrap", "press", "touch" or "carry". */
    type: string;
    start: number;
    end: number;
    prop?: string;
    /** The limb that a touch lies on, and whether that is the partner's. */
    on?: string;
    partner?: boolean;
    /** What a span leaves out is derived from the take. */
    [detail: string]: unknown;
}

export interface Script {
    version: number;
    take?: string;
    scene?: string;
    loop?: boolean;
    spans: Span[];
    [key: string]: unknown;
}

export interface SceneObject {
    name?: string;
    shape?: string;
    position?: number[];
    rotation?: number[];
    [key: string]: unknown;
}

export interface Scene {
    version: number;
    objects?: SceneObject[];
    [key: string]: unknown;
}

export interface BoneMap {
    version: number;
    /** A joint's name or its number in the file. */
    bones: Partial<Record<Bone, string | number | null>>;
}
