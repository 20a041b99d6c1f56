// Times three.js's SkeletonUtils.retargetClip on a job that bench/retarget.c wrote, and prints the frames a second and
// the mean error of its limb directions in degrees, which shows that it is set up correctly.
import {readFileSync} from "node:fs";
import * as THREE from "three";
import {retargetClip} from "three/examples/jsm/utils/SkeletonUtils.js";

/**
 * @typedef {{parent: number, position: number[], rotation: number[], rotations: number[], positions: number[]}} Joint
 * @typedef {{joints: Joint[], bones: {joint: number, tPose: number[]}[], leg: number}} Rig
 * @typedef {{source: Rig, target: Rig, frames: number, rate: number, limbs: number[][]}} Job
 * @typedef {THREE.Object3D & {skeleton: THREE.Skeleton, joints: THREE.Bone[]}} Figure
 */

const RUNS = 6;
/** @type {Job} */
const job = JSON.parse(readFileSync(process.argv[2], "utf8"));

/** Leaves that nothing moves are left out, which spares three.js their cost. @param {Rig} rig @returns {Figure} */
function buildFigure(rig) {
    const root = new THREE.Object3D(), joints = rig.joints.map(() => new THREE.Bone());
    const needed = new Set([...rig.joints.map((joint) => joint.parent), ...rig.bones.map((bone) => bone.joint)]);
    rig.joints.forEach((joint, i) => {
        joints[i].name = `joint${i}`;
        joints[i].position.fromArray(joint.position);
        joints[i].quaternion.fromArray(joint.rotation);
        if (needed.has(i)) (joints[joint.parent] ?? root).add(joints[i]);
    });
    root.updateMatrixWorld(true);
    return Object.assign(root, {joints, skeleton: new THREE.Skeleton(joints.filter((joint) => joint.parent))});
}

/** @param {Figure} source @returns {THREE.AnimationClip} */
function buildClip(source) {
    const times = Array.from({length: job.frames}, (_, frame) => frame / job.rate);
    const tracks = job.source.joints.flatMap(({rotations, positions}, i) => source.joints[i].parent ? [
        ...rotations.length ? [new THREE.QuaternionKeyframeTrack(`.bones[joint${i}].quaternion`, times, rotations)] : [],
        ...positions.length ? [new THREE.VectorKeyframeTrack(`.bones[joint${i}].position`, times, positions)] : [],
    ] : []);
    return new THREE.AnimationClip("take", -1, tracks);
}

/** @returns {object} the bone map, and the turn that aligns each pair of rest poses */
function buildOptions() {
    /** @type {Record<string, string>} */
    const names = {};
    /** @type {Record<string, THREE.Matrix4>} */
    const localOffsets = {};
    job.target.bones.forEach((to, bone) => {
        const from = job.source.bones[bone];
        if (to.joint < 0 || from.joint < 0) return;
        const turn = new THREE.Quaternion().fromArray(from.tPose).invert().multiply(new THREE.Quaternion().fromArray(to.tPose));
        names[`joint${to.joint}`] = `joint${from.joint}`;
        localOffsets[`joint${to.joint}`] = new THREE.Matrix4().makeRotationFromQuaternion(turn);
    });
    return {
        /** @param {THREE.Bone} bone @returns {string} */
        getBoneName: (bone) => names[bone.name] ?? "unmapped",
        localOffsets,
        hip: `joint${job.source.bones[0].joint}`,
        scale: job.target.leg / job.source.leg,
        fps: job.frames * job.rate / (job.frames - 1),
    };
}

/** @param {Figure} figure @param {Rig} rig @param {THREE.AnimationClip} clip @returns {THREE.Vector3[]} */
function limbDirections(figure, rig, clip) {
    const mixer = new THREE.AnimationMixer(figure);
    mixer.clipAction(clip).play();
    /** @param {number} bone @returns {THREE.Vector3} */
    const place = (bone) => figure.joints[rig.bones[bone].joint].getWorldPosition(new THREE.Vector3());
    return [0.2, 0.4, 0.6, 0.8].flatMap((share) => {
        mixer.setTime(share * clip.duration);
        return job.limbs.map(([from, to]) => place(to).sub(place(from)));
    });
}

const source = buildFigure(job.source), target = buildFigure(job.target), clip = buildClip(source);
let leastSeconds = Infinity, result = clip;
for (let run = 0; run < RUNS; run++) {
    const wall = performance.now(), usage = process.cpuUsage();
    result = retargetClip(target, source, clip, buildOptions());
    const {user, system} = process.cpuUsage(usage);
    leastSeconds = Math.min(leastSeconds, (performance.now() - wall) / 1e3, (user + system) / 1e6);
}
const own = limbDirections(source, job.source, clip);
const errors = limbDirections(target, job.target, result).map((direction, i) => direction.angleTo(own[i]));
console.log(job.frames / leastSeconds, THREE.MathUtils.radToDeg(errors.reduce((a, b) => a + b) / errors.length));
