// Sinew's retargetClip beside three.js's, on the same figures and clip.
import { load } from "sinew";
import { retargetClip } from "sinew/three";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { retargetClip as peerRetargetClip } from "three/addons/utils/SkeletonUtils.js";

import { findPlants, measureSlides, playPaths } from "../slide.mjs";

const RUNS = 6, TOES = ["leftToes", "rightToes"], quiet = { onWarning() {} };
const quaternionOf = ({ x, y, z, w }) => new THREE.Quaternion(x, y, z, w);

/** Leaves that no bone uses are left out, which spares three.js their cost. */
function buildFigure(rig) {
    const root = new THREE.Object3D(), joints = rig.joints.map((_, i) => Object.assign(new THREE.Bone(), { name: `joint${i}` }));
    const needed = new Set([...rig.joints.map((joint) => joint.parent), ...Object.values(rig.bones).map((bone) => bone.joint)]);
    rig.joints.forEach(({ parent, rest }, i) => {
        joints[i].position.copy(rest.position);
        joints[i].quaternion.copy(quaternionOf(rest.rotation));
        if (needed.has(i) || /end|site/i.test(rig.joints[i].name) || !rig.joints[i].name) (joints[parent] ?? root).add(joints[i]);
    });
    root.updateMatrixWorld(true);
    return Object.assign(root, { joints, skeleton: new THREE.Skeleton(joints.filter((joint) => needed.has(joints.indexOf(joint)))) });
}

function buildClip({ frameCount, frameRate, tracks }) {
    const times = Array.from({ length: frameCount }, (_, frame) => frame / frameRate);
    return new THREE.AnimationClip("take", -1, tracks.flatMap(({ joint, rotations, positions }) => [
        ...(rotations ? [new THREE.QuaternionKeyframeTrack(`.bones[joint${joint}].quaternion`, times, rotations)] : []),
        ...(positions ? [new THREE.VectorKeyframeTrack(`.bones[joint${joint}].position`, times, positions)] : []),
    ]));
}

/** three.js is given the bone map, the turn between each pair of rest poses, and the ratio of the legs. */
function peerOptions(from, to, { frameCount, frameRate }) {
    const names = {}, localOffsets = {};
    for (const [bone, own] of Object.entries(to.bones)) {
        if (own.joint < 0 || from.bones[bone].joint < 0) continue;
        names[`joint${own.joint}`] = `joint${from.bones[bone].joint}`;
        localOffsets[`joint${own.joint}`] = new THREE.Matrix4().makeRotationFromQuaternion(
            quaternionOf(from.bones[bone].jointRotation).invert().multiply(quaternionOf(own.jointRotation)));
    }
    return { getBoneName: (bone) => names[bone.name] ?? "unmapped", localOffsets, hip: `joint${from.bones.hips.joint}`,
             scale: to.legLength / from.legLength, fps: (frameCount * frameRate) / (frameCount - 1) };
}

globalThis.compare = async (takeFile, bodyFile) => {
    const sinew = await load(), [takeBytes, bodyBytes] = [takeFile, bodyFile].map(({ text }) => Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0)));
    const take = sinew.readTake({ name: takeFile.name, bytes: takeBytes }, quiet), body = sinew.readBody({ name: bodyFile.name, bytes: bodyBytes }, quiet);
    const frames = take.readClip(), clip = buildClip(frames), rate = frames.frameRate, skinned = (await new GLTFLoader().parseAsync(bodyBytes.buffer, "")).scene;
    const [source, peerSource, target, peerTarget] = [take, take, body, body].map(({ rig }) => buildFigure(rig));
    const toesOf = (rig, find) => TOES.map((bone) => find(rig.bones[bone].joint));
    const contenders = [
        ["three.js", peerTarget, () => peerRetargetClip(peerTarget, peerSource, clip, peerOptions(take.rig, body.rig, frames))],
        ["Sinew", target, () => retargetClip(target, source, clip, { sinew, ...quiet })],
        ["Sinew, with the skin", skinned, () => retargetClip(skinned, source, clip, { sinew, ...quiet })],
    ].map(([name, root, run]) => ({ name, root, run, leastMs: Infinity }));
    for (let round = 0; round < RUNS; round++)
        for (const contender of contenders) {
            const start = performance.now();
            contender.clip = await contender.run();
            contender.leastMs = Math.min(contender.leastMs, performance.now() - start);
        }
    const plants = playPaths(source, clip, toesOf(take.rig, (joint) => source.joints[joint]), rate).map((path) => findPlants(path, rate, 1));
    return contenders.map(({ name, root, clip: result, leastMs }) => {
        const toes = toesOf(body.rig, (joint) => root.joints?.[joint] ?? root.getObjectByName(THREE.PropertyBinding.sanitizeNodeName(body.rig.joints[joint].name)));
        const slides = playPaths(root, result, toes, rate).flatMap((path, side) => measureSlides(path, plants[side]));
        return { name, framesPerSecond: (1000 * frames.frameCount) / leastMs, slidesMm: slides.map((slide) => 1000 * slide) };
    });
};
