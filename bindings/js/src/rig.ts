// Rigs and clips, as arrays. A pose is seven numbers: a position, and a quaternion as x, y, z, w.
import { LAYOUTS, SNW_BONE_COUNT, SNW_TRACK_POSITION, SNW_TRACK_ROTATION } from "./api.js";
import type { Address, BodyPose, Bone, BoneInfo, RigInfo, RigJoint } from "./api.js";
import { enumName, sizeOf } from "./core.js";
import type { Core } from "./core.js";
import type { Owned } from "./owned.js";
import { inScope } from "./scope.js";

export const POSE_NUMBERS = 7;

/** A mesh in the rest pose. A vertex has four joints and weights, and an image counted from 1, or 0 for none. */
export interface Skin {
    positions: Float32Array;
    normals: Float32Array;
    uvs: Float32Array;
    /** sRGB and alpha. */
    colours: Uint8Array;
    joints: Uint16Array;
    weights: Float32Array;
    images: Uint32Array;
    indices: Uint32Array;
}

/** A skeleton that is known to be a humanoid, in metres with Y up. It lasts as long as what it came from. */
export class Rig {
    readonly joints: RigJoint[];
    /** By VRM name. One that the rig lacks has the joint -1. */
    readonly bones: Record<Exclude<Bone, "none">, BoneInfo>;
    readonly stature: number;
    readonly legLength: number;
    readonly #info: RigInfo;
    readonly #address: Address;

    /** @internal */
    constructor(/** @internal */ readonly owner: Owned, address: Address) {
        const { core } = owner;
        this.#address = address;
        this.#info = core.read("snw_rig_info", core.raw.snw_get_rig_info(address));
        this.joints = core.readAll("snw_rig_joint", this.#info.joints, this.#info.jointCount);
        const bones = core.readAll("snw_bone_info", this.#info.bones, SNW_BONE_COUNT);
        this.bones = Object.fromEntries(bones.map((bone, index) => [enumName("snw_bone", index), bone])) as Rig["bones"];
        this.stature = this.#info.stature;
        this.legLength = this.#info.legLength;
    }

    get address(): Address {
        return this.owner.address && this.#address;
    }

    /** A copy; undefined for a bare skeleton. */
    readSkin(): Skin | undefined {
        const { vertices, indices, vertexCount, indexCount } = this.#info.skin;
        if (!this.address || indexCount === 0) return undefined;
        const { size, fields } = LAYOUTS.snw_skin_vertex, source = this.owner.core.bytes(vertices, vertexCount * size);
        const column = (name: string): ArrayBuffer => {
            const [offset, kind] = fields[name], width = sizeOf(kind), values = new Uint8Array(vertexCount * width);
            for (let i = 0; i < values.length; i++) values[i] = source[Math.floor(i / width) * size + offset + (i % width)];
            return values.buffer;
        };
        return {
            positions: new Float32Array(column("position")),
            normals: new Float32Array(column("normal")),
            uvs: new Float32Array(column("uv")),
            colours: new Uint8Array(column("colour")),
            joints: new Uint16Array(column("joints")),
            weights: new Float32Array(column("weights")),
            images: new Uint32Array(column("image")),
            indices: new Uint32Array(this.owner.core.bytes(indices, 4 * indexCount).slice().buffer),
        };
    }

    /** Each joint's pose in its parent, for a posture that fits any rig, such as a player's. */
    poseJoints(pose: BodyPose): Float64Array {
        return inScope(this.owner.core, (scope, raw) => {
            const count = this.joints.length * POSE_NUMBERS, out = scope.allocate(8 * count);
            raw.snw_pose_joints(this.address, scope.put("snw_body_pose", pose), out);
            return scope.core.doubles(out, count).slice();
        });
    }

    /** The reverse, from each joint's pose in its parent. */
    readPose(joints: ArrayLike<number>): BodyPose {
        return inScope(this.owner.core, (scope, raw) => scope.result("snw_body_pose", (out) => {
            const count = this.joints.length * POSE_NUMBERS, poses = scope.allocate(8 * count);
            scope.core.doubles(poses, count).set(joints);
            raw.snw_place_joints(this.address, poses, poses);
            raw.snw_read_body_pose(this.address, poses, out);
            return 0;
        }));
    }
}

/** One joint's motion in its parent, a value for each frame. What never changes is left out. */
export interface Track {
    joint: number;
    rotations?: Float32Array;
    positions?: Float32Array;
}

/** Evenly spaced frames of a rig's joints. It is a copy, which needs no disposal and can be posted to a worker. */
export interface Clip {
    frameCount: number;
    frameRate: number;
    /** Seconds from the first frame to the last. */
    duration: number;
    tracks: Track[];
}

export function readClip(core: Core, clip: Address): Clip {
    return inScope(core, (scope, raw) => {
        const { rig, frameCount, frameRateHz, duration, tracks: flags } = core.read("snw_clip_info", raw.snw_get_clip_info(clip));
        const { jointCount } = core.read("snw_rig_info", raw.snw_get_rig_info(rig));
        const tracks: Track[] = Array.from(core.bytes(flags, jointCount), (flag, joint) => ({
            joint,
            rotations: flag & SNW_TRACK_ROTATION ? new Float32Array(4 * frameCount) : undefined,
            positions: flag & SNW_TRACK_POSITION ? new Float32Array(3 * frameCount) : undefined,
        })).filter((track) => track.rotations ?? track.positions);
        const out = scope.allocate(8 * POSE_NUMBERS * jointCount), poses = core.doubles(out, POSE_NUMBERS * jointCount);
        for (let frame = 0; frame < frameCount; frame++) {
            raw.snw_get_clip_joints(clip, frame, out);
            for (const { joint, rotations, positions } of tracks) {
                for (let k = 0; positions && k < 3; k++) positions[3 * frame + k] = poses[POSE_NUMBERS * joint + k];
                for (let k = 0; rotations && k < 4; k++) rotations[4 * frame + k] = poses[POSE_NUMBERS * joint + 3 + k];
            }
        }
        return { frameCount, frameRate: frameRateHz, duration, tracks };
    });
}
