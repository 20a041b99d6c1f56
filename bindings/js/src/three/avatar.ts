import { Vector3 } from "three";

import type { BodyPose } from "../api.js";
import type { Asset } from "../assets.js";
import type { Listeners } from "../hooks.js";
import type { Sinew } from "../motion.js";
import { POSE_NUMBERS } from "../rig.js";
import { skeletonOf } from "./skeleton.js";
import type { Humanoid, Skeleton } from "./skeleton.js";

/** @internal */
export function analyseBody(sinew: Sinew, skeleton: Skeleton, listeners: Listeners): Asset {
    const { root, joints, bones, skin } = skeleton;
    return sinew.fromArrays(root.name || "the target", { ...listeners, joints, bones, skin, up: "y" });
}

/** A humanoid of three.js as a body of Sinew's, for a player or a figure. Make it while the humanoid is at rest. */
export class Avatar {
    readonly body: Asset;
    readonly #skeleton: Skeleton;

    constructor(sinew: Sinew, humanoid: Humanoid, listeners: Listeners = {}) {
        this.#skeleton = skeletonOf(humanoid);
        this.body = analyseBody(sinew, this.#skeleton, listeners);
    }

    /** Poses its bones, and places its root, whose parent must be the world's space. A player gives a `rigScale`. */
    setPose(pose: BodyPose, scale = 1): void {
        const { root, nodes, scales, rootScale } = this.#skeleton, { metresPerUnit, rig } = this.body;
        const joints = rig.poseJoints({ pelvis: { x: 0, y: 0, z: 0 }, rotations: pose.rotations });
        nodes.forEach((node, i) => {
            node.position.fromArray(joints, POSE_NUMBERS * i).divide(scales[i]).divideScalar(metresPerUnit);
            node.quaternion.fromArray(joints, POSE_NUMBERS * i + 3);
        });
        root.position.multiplyScalar(metresPerUnit * scale).add(pose.pelvis);
        root.scale.copy(rootScale).multiplyScalar(metresPerUnit * scale);
    }

    /** The pose that its bones have now, in the world, as for a figure that follows an AnimationMixer. */
    readPose(): BodyPose {
        const { root, nodes, scales } = this.#skeleton, position = new Vector3();
        return this.body.rig.readPose(nodes.flatMap((node, i) => [
            ...(node === root ? node.position : position.copy(node.position).multiply(scales[i]).multiplyScalar(this.body.metresPerUnit)),
            ...node.quaternion,
        ]));
    }

    dispose(): void {
        this.body.dispose();
    }
}
