// An AnimationClip from one humanoid to another.
import { AnimationClip, PropertyBinding, QuaternionKeyframeTrack, VectorKeyframeTrack } from "three";
import type { Interpolant, KeyframeTrack, Object3D } from "three";

import { SNW_TRACK_POSITION, SNW_TRACK_ROTATION } from "../api.js";
import type { Choice } from "../api.js";
import type { Asset } from "../assets.js";
import { SinewError } from "../core.js";
import type { Listeners } from "../hooks.js";
import { load } from "../index.js";
import type { RetargetOptions } from "../jobs.js";
import type { Sinew } from "../motion.js";
import type { Result } from "../results.js";
import { POSE_NUMBERS } from "../rig.js";
import type { Clip } from "../rig.js";
import { analyseBody } from "./avatar.js";
import { skeletonOf } from "./skeleton.js";
import type { Humanoid, Skeleton } from "./skeleton.js";

const MOST_RATE_HZ = 120, LEAST_RATE_HZ = 24;

export interface ClipOptions extends Omit<RetargetOptions, "partner" | "frameRateHz"> {
    /** At which the clip is sampled. The default is that of its keys, from 24 to 120. */
    frameRateHz?: number;
    /** Whether the clip walks on the spot, where that is not to be inferred. */
    inPlace?: Choice;
    /** One that you have loaded. Otherwise the motion half is loaded once. */
    sinew?: Sinew;
    /** Asks for the gates too, which takes longer. The result lasts for this call. */
    onResult?: (result: Result) => void;
}

let shared: Promise<Sinew> | undefined;
const bodies = new WeakMap<Sinew, WeakMap<Skeleton, Asset>>();

function findNode({ root, nodes }: Skeleton, track: KeyframeTrack): Object3D | undefined {
    const { nodeName, objectName, objectIndex } = PropertyBinding.parseTrackName(track.name);
    if (objectName === "bones") return nodes.find((node) => node.name === objectIndex);
    return (PropertyBinding.findNode(root, nodeName) ?? undefined) as Object3D | undefined;
}

function rateOf(clip: AnimationClip): number {
    const rates = clip.tracks.map(({ times }) => (times.length - 1) / (times[times.length - 1] - times[0]) || 0);
    return Math.min(Math.max(LEAST_RATE_HZ, ...rates), MOST_RATE_HZ);
}

/** It reads the tracks by itself, so the source is not moved. */
function analyseTake(sinew: Sinew, source: Skeleton, clip: AnimationClip, rate: number, inPlace: Choice | undefined, listeners: Listeners): Asset {
    const { nodes, joints, scales, bones } = source, frameCount = Math.round(clip.duration * rate) + 1, stride = POSE_NUMBERS * nodes.length;
    const rest = joints.flatMap(({ rest: { position: p, rotation: r } }) => [p.x, p.y, p.z, r.x, r.y, r.z, r.w]);
    const frames = new Float64Array(frameCount * stride), tracks = new Uint8Array(nodes.length);
    frames.set(rest);
    for (let filled = stride; filled < frames.length; filled *= 2) frames.copyWithin(filled, 0, filled);
    for (const track of clip.tracks) {
        const joint = nodes.indexOf(findNode(source, track) as Object3D), property = PropertyBinding.parseTrackName(track.name).propertyName;
        const isPosition = property === "position";
        if (joint >= 0 && property === "scale" && track.values.some((value, i) => Math.abs(value / nodes[joint].scale.getComponent(i % 3) - 1) > 0.01))
            (listeners.onWarning ?? console.warn)(`${clip.name}: it scales "${nodes[joint].name}", which is left out`);
        if (joint < 0 || !(isPosition || property === "quaternion")) continue;
        const interpolant = (track as unknown as { createInterpolant(): Interpolant }).createInterpolant();
        const width = isPosition ? 3 : 4, scale = isPosition ? scales[joint].x : 1;
        tracks[joint] |= isPosition ? SNW_TRACK_POSITION : SNW_TRACK_ROTATION;
        for (let frame = 0, at = POSE_NUMBERS * joint + (isPosition ? 0 : 3); frame < frameCount; frame++, at += stride) {
            const isOnKey = track.values.length === width * track.times.length && Math.abs(track.times[frame] * rate - frame) < 1e-3;
            const values = isOnKey ? track.values : interpolant.evaluate(frame / rate), first = isOnKey ? width * frame : 0;
            for (let k = 0; k < width; k++) frames[at + k] = values[first + k] * scale;
        }
    }
    if (!tracks.some(Boolean)) throw new SinewError(`${clip.name}: none of its tracks moves a bone of the source`);
    return sinew.fromArrays(clip.name || "the clip", { ...listeners, joints, bones, frames, tracks, frameRate: rate, inPlace });
}

function bindingName(root: Object3D, node: Object3D): string {
    const isUsable = node.name && node.name === PropertyBinding.sanitizeNodeName(node.name) && PropertyBinding.findNode(root, node.name) === node;
    return isUsable ? node.name : node.uuid;
}

function buildClip(name: string, { root, nodes, scales }: Skeleton, metresPerUnit: number, clip: Clip): AnimationClip {
    const times = Float32Array.from({ length: clip.frameCount }, (_, frame) => frame / clip.frameRate);
    return new AnimationClip(name, clip.duration, clip.tracks.flatMap(({ joint, rotations, positions }) => {
        const binding = bindingName(root, nodes[joint]), scale = scales[joint].x * metresPerUnit;
        return [
            ...(rotations ? [new QuaternionKeyframeTrack(`${binding}.quaternion`, times, rotations)] : []),
            ...(positions ? [new VectorKeyframeTrack(`${binding}.position`, times, positions.map((value) => value / scale))] : []),
        ];
    }));
}

/**
 * A clip for `target` that keeps the contacts of `clip`, which moves `source`. Bones are found by their shape, so no names
 * need be given. Each humanoid must be at rest when it is first passed in.
 */
export async function retargetClip(target: Humanoid, source: Humanoid, clip: AnimationClip, options: ClipOptions = {}): Promise<AnimationClip> {
    if (!clip?.tracks) throw new SinewError("no AnimationClip was given: the source's file may have none");
    const { sinew: given, frameRateHz = rateOf(clip), inPlace, onResult, ...rest } = options;
    const to = skeletonOf(target), from = skeletonOf(source), listeners = { onWarning: options.onWarning, onProgress: options.onProgress };
    const sinew = given ?? (await (shared ??= load()));
    const known = bodies.get(sinew) ?? new WeakMap<Skeleton, Asset>(), body = known.get(to) ?? analyseBody(sinew, to, listeners);
    bodies.set(sinew, known.set(to, body));
    const take = analyseTake(sinew, from, clip, frameRateHz, inPlace, listeners);
    let result: Result | undefined;
    try {
        result = sinew.retarget(take, body, { skipsGates: !onResult, ...rest });
        onResult?.(result);
        return buildClip(clip.name, to, body.metresPerUnit, result.readClip());
    } finally {
        result?.dispose();
        take.dispose();
    }
}
