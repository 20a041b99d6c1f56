// Takes and bodies, from files and from arrays.
import { LAYOUTS, SNW_BONE_COUNT } from "./api.js";
import type { Address, AssetInfo, Axis, Bone, Choice, LoadDef, RigJoint, Vec3 } from "./api.js";
import { enumName, SinewError } from "./core.js";
import type { Core } from "./core.js";
import type { BoneMap } from "./formats.js";
import { bytesOf, jsonFile, openHooks } from "./hooks.js";
import type { InputFile, Listeners } from "./hooks.js";
import { writeJson } from "./output.js";
import { Owned, Resource } from "./owned.js";
import { POSE_NUMBERS, readClip, Rig } from "./rig.js";
import type { Clip, Skin } from "./rig.js";
import { inScope } from "./scope.js";
import type { Scope } from "./scope.js";

type Guesses = "up" | "facing" | "rootAdds" | "calibration" | "inPlace" | "floorDrifts" | "storedPose" | "metresPerUnit" | "floor";

/** Each overrides what would be inferred. */
export interface ReadOptions extends Listeners, Pick<LoadDef, Guesses | "frameRateHz" | "clip" | "figure" | "keepsImages"> {
    boneMap?: BoneMap | InputFile;
    /** What the file links to, such as a glTF's buffers and textures. */
    files?: readonly InputFile[];
}

export interface Image {
    /** A PNG, a JPEG, or whatever else the file holds. */
    bytes: Uint8Array<ArrayBuffer>;
    cutsOut: boolean;
}

/** A skeleton, and perhaps its motion, in any unit and with any axis up. */
export interface SkeletonArrays extends Listeners {
    /** Parents come before their children. */
    joints: readonly RigJoint[];
    /** Joints by bone. Without it they are inferred. */
    bones?: Partial<Record<Bone, number>>;
    skin?: Pick<Skin, "positions" | "joints" | "weights" | "indices">;
    /** Frame after frame, each joint's pose in its parent. */
    frames?: Float64Array;
    /** For each joint, 1 where it turns plus 2 where it shifts. It saves time. */
    tracks?: Uint8Array;
    frameRate?: number;
    metresPerUnit?: number;
    up?: Axis;
    inPlace?: Choice;
}

interface Parts {
    name: string;
    rig: Address;
    clip: Address;
    asset: Address;
    rootedRig: Address;
    metresPerUnit: number;
    groundVelocity: Vec3;
    info?: AssetInfo;
    source?: { file: InputFile | string; options: ReadOptions };
}

/** A take, which has a clip, or a body, which has none. */
export class Asset extends Owned {
    readonly name: string;
    readonly rig: Rig;
    /** Of the source. The rig and the clip are in metres. */
    readonly metresPerUnit: number;
    /** "bvh", "gltf", "glb", "vrm", "fbx", "mannequin" or "arrays". */
    readonly format: string;
    /** Seconds from the first frame to the last; 0 for a body. */
    readonly duration: number;
    readonly clipNames: string[];
    /** Each joint's number in the file, by which a bone map can name it. */
    readonly jointNumbers: number[];

    /** @internal */
    constructor(core: Core, resource: Resource, /** @internal */ readonly parts: Parts) {
        super(core, resource, parts.asset || parts.rig);
        const { info } = parts;
        this.name = parts.name;
        this.rig = new Rig(this, parts.rig);
        this.metresPerUnit = parts.metresPerUnit;
        this.duration = parts.clip ? core.read("snw_clip_info", core.raw.snw_get_clip_info(parts.clip)).duration : 0;
        this.format = info?.format ?? "arrays";
        this.clipNames = info ? (core.readKind({ array: "text", count: info.clipCount }, info.clipNames) as string[]) : [];
        this.jointNumbers = this.rig.joints.map((_, i) => (info?.jointNumbers ? core.view.getInt32(info.jointNumbers + 4 * i, true) : i));
    }

    readClip(): Clip | undefined {
        return this.address && this.parts.clip ? readClip(this.core, this.parts.clip) : undefined;
    }

    /** To edit, and to give back as `boneMap`. */
    readBoneMap(): BoneMap {
        if (!this.parts.asset) throw new SinewError("only a file has a bone map: see rig.bones");
        return writeJson(this.core, "map.json", (scope, output) => this.core.raw.snw_write_bone_map(this.address, output, scope.error));
    }

    /** The skin's colour textures, where it was read with `keepsImages`. */
    readImages(): Image[] {
        const { info } = this.parts;
        return this.core.readAll("snw_image", info?.images ?? 0, this.address && (info?.imageCount ?? 0))
            .map(({ bytes, size, cutsOut }) => ({ bytes: this.core.bytes(bytes, size).slice(), cutsOut }));
    }
}

export type Role = "take" | "body" | "rooted body";

export function readAsset(core: Core, file: InputFile | string, options: ReadOptions, role: Role): Asset {
    const { onWarning, onProgress, boneMap, files = [], ...guesses } = options;
    const map = boneMap && jsonFile("map.json", boneMap), isFile = typeof file !== "string" || role === "take";
    const bytes = isFile ? bytesOf(file as InputFile) : undefined, name = typeof file === "string" ? file : file.name;
    return Resource.fill((resource) => inScope(core, (scope, raw) => {
        const { mute, ...hooks } = openHooks(core, resource, { onWarning, onProgress }, map ? [map, ...files] : files);
        const def = scope.put("snw_load_def", { ...guesses, ...hooks, boneMapPath: map?.name, bytes: bytes && scope.bytes(bytes), size: bytes?.length });
        const path = scope.text(name), outRooted = scope.allocate(4);
        const asset = resource.own(scope.address((out) =>
            role === "rooted body" ? raw.snw_load_rooted_rig(path, def, out, outRooted, scope.error)
                : (role === "take" ? raw.snw_load_take : raw.snw_load_rig)(path, def, out, scope.error)), raw.snw_destroy_asset);
        const rootedRig = resource.own(core.view.getUint32(outRooted, true), raw.snw_destroy_rig);
        const info = core.read("snw_asset_info", raw.snw_get_asset_info(asset));
        scope.check(0);
        mute();
        return new Asset(core, resource, { ...info, name, asset, rootedRig, info, source: { file, options: { ...guesses, boneMap, files } } });
    }));
}

function putSkin(scope: Scope, skin: NonNullable<SkeletonArrays["skin"]>): object {
    const { size, fields } = LAYOUTS.snw_skin_vertex, vertexCount = Math.floor(skin.positions.length / 3);
    const vertices = scope.allocate(vertexCount * size), view = scope.core.view;
    for (let i = 0, at = vertices; i < vertexCount; i++, at += size)
        for (let k = 0; k < 4; k++) {
            if (k < 3) view.setFloat32(at + fields.position[0] + 4 * k, skin.positions[3 * i + k], true);
            view.setFloat32(at + fields.weights[0] + 4 * k, skin.weights[4 * i + k], true);
            view.setUint16(at + fields.joints[0] + 2 * k, skin.joints[4 * i + k], true);
        }
    return { vertices, vertexCount, indices: scope.bytes(new Uint8Array(Uint32Array.from(skin.indices).buffer)), indexCount: skin.indices.length };
}

export function analyseArrays(core: Core, name: string, given: SkeletonArrays): Asset {
    const { joints, bones, skin, frames, tracks } = given, frameCount = (frames?.length ?? 0) / (POSE_NUMBERS * joints.length);
    if (!Number.isInteger(frameCount) || (tracks && tracks.length !== joints.length))
        throw new SinewError(`${name}: its frames and tracks do not fit ${joints.length} joints`);
    return Resource.fill((resource) => inScope(core, (scope, raw) => {
        const { log, progress, mute } = openHooks(core, resource, given), outClip = scope.allocate(4), outRig = scope.allocate(4);
        const boneJoints = bones && Array.from({ length: SNW_BONE_COUNT }, (_, bone) => bones[enumName("snw_bone", bone) as Bone] ?? -1);
        const def = scope.put("snw_analysis_def", {
            skeleton: { joints, jointCount: joints.length, boneJoints, skin: skin && putSkin(scope, skin) },
            frames: frames && scope.bytes(new Uint8Array(frames.buffer, frames.byteOffset, frames.byteLength)),
            frameCount, frameRateHz: given.frameRate, tracks, metresPerUnit: given.metresPerUnit, statedMetresPerUnit: 1,
            up: given.up, inPlace: given.inPlace, restMayBePosed: true, log, progress,
        });
        const found = scope.result("snw_analysis", (out, size) => {
            const status = raw.snw_analyse_take(def, outRig, outClip, out, size, scope.error);
            resource.own(core.view.getUint32(outRig, true), raw.snw_destroy_rig);
            resource.own(core.view.getUint32(outClip, true), raw.snw_destroy_clip);
            return status;
        });
        mute();
        const [rig, clip] = [outRig, outClip].map((out) => core.view.getUint32(out, true));
        return new Asset(core, resource, { ...found, name, rig, clip, asset: 0, rootedRig: 0 });
    }));
}
