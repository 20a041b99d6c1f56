// From a tree of Object3Ds to Sinew's joints, which have no scale, and back.
import { Matrix4, Quaternion, Vector3 } from "three";
import type { Bone as ThreeBone, Object3D, SkinnedMesh } from "three";

import type { Bone, RigJoint } from "../api.js";
import type { SkeletonArrays } from "../assets.js";
import { SinewError } from "../core.js";

/** What is needed of an avatar of @pixiv/three-vrm. */
export interface VRMLike {
    scene: Object3D;
    humanoid: {
        normalizedHumanBones: Partial<Record<string, { node: Object3D }>>;
        rawHumanBones: Partial<Record<string, { node: Object3D }>>;
    };
}

export type Humanoid = Object3D | VRMLike;

/** A humanoid as it stood when it was first seen, in the space of its root, at that root's scale. */
export interface Skeleton {
    root: Object3D;
    nodes: Object3D[];
    joints: RigJoint[];
    /** For each joint, what its parents scale its position by. */
    scales: Vector3[];
    bones?: Partial<Record<Bone, number>>;
    skin?: SkeletonArrays["skin"];
    rootScale: Vector3;
}

const skeletons = new WeakMap<Humanoid, Skeleton>();

export function isBone(node: Object3D): boolean {
    return (node as ThreeBone).isBone === true;
}

function listSkinnedMeshes(root: Object3D): SkinnedMesh[] {
    return root.getObjectsByProperty("isSkinnedMesh", true) as SkinnedMesh[];
}

/** Parents first. A tree with no Bone in it is taken whole. */
function listNodes(root: Object3D, wanted: Object3D[]): Object3D[] {
    const needed = new Set<Object3D>(), nodes: Object3D[] = [];
    for (const node of wanted) for (let above: Object3D | null = node; above; above = above.parent) needed.add(above);
    root.traverse((node) => void ((needed.size === 0 || needed.has(node)) && nodes.push(node)));
    return nodes;
}

function describeSkin(root: Object3D, jointOf: (bone: Object3D) => number): Skeleton["skin"] {
    const meshes = listSkinnedMeshes(root), positions: number[] = [], joints: number[] = [], weights: number[] = [], indices: number[] = [];
    const placement = isBone(root) ? (root.parent?.matrixWorld ?? new Matrix4()) : root.matrixWorld.clone().scale(new Vector3(1, 1, 1).divide(root.scale));
    const point = new Vector3();
    for (const mesh of meshes) {
        const { position, skinIndex, skinWeight } = mesh.geometry.attributes, { index } = mesh.geometry, first = positions.length / 3;
        const toRoot = placement.clone().invert().multiply(mesh.matrixWorld), own = mesh.skeleton.bones.map(jointOf);
        for (let i = 0; skinIndex && i < position.count; i++) {
            mesh.applyBoneTransform(i, point.fromBufferAttribute(position, i)).applyMatrix4(toRoot);
            positions.push(point.x, point.y, point.z);
            for (let k = 0; k < 4; k++) {
                joints.push(own[skinIndex.getComponent(i, k)] ?? 0);
                weights.push(skinWeight.getComponent(i, k));
            }
        }
        const corners = index?.count ?? position.count;
        for (let i = 0; skinIndex && i < corners - (corners % 3); i++) indices.push(first + (index?.getX(i) ?? i));
    }
    return indices.length === 0 ? undefined
        : { positions: new Float32Array(positions), joints: new Uint16Array(joints), weights: new Float32Array(weights), indices: new Uint32Array(indices) };
}

function describeJoints(root: Object3D, nodes: Object3D[]): Pick<Skeleton, "joints" | "scales"> {
    const numbers = new Map(nodes.map((node, i) => [node, i])), scales: Vector3[] = [];
    const joints = nodes.map((node, i) => {
        const parent = i === 0 ? -1 : (numbers.get(node.parent as Object3D) as number), isPlacement = node === root && !isBone(root);
        const scale = (scales[i] = parent < 0 ? new Vector3(1, 1, 1) : scales[parent].clone().multiply(nodes[parent].scale));
        if (!(Math.min(scale.x, scale.y, scale.z) > 0.99 * Math.max(scale.x, scale.y, scale.z)))
            throw new SinewError(`"${nodes[parent].name}" is mirrored, or scaled unevenly: give it one scale for all three axes`);
        const rest = isPlacement ? { position: new Vector3(), rotation: new Quaternion() }
            : { position: node.position.clone().multiply(scale), rotation: node.quaternion.clone() };
        return { name: node.name, parent, rest };
    });
    return { joints, scales };
}

function describe(humanoid: Humanoid): Skeleton {
    const vrm = "humanoid" in humanoid ? humanoid : undefined, root = vrm?.scene ?? (humanoid as Object3D);
    if (!root?.isObject3D) throw new SinewError("a humanoid is an Object3D, such as gltf.scene, or a VRM");
    if ((root as SkinnedMesh).isSkinnedMesh && !root.getObjectByProperty("isBone", true))
        throw new SinewError(`the mesh "${root.name}" does not hold its bones: give an object above both, such as gltf.scene`);
    root.updateWorldMatrix(true, false);
    root.updateMatrixWorld(true);
    // A VRM's own update copies its normalized bones onto those of its skin, so those are the ones to move.
    const named = Object.entries(vrm?.humanoid.normalizedHumanBones ?? {}).flatMap(([name, bone]) => (bone ? [[name, bone.node] as const] : []));
    const nodes = listNodes(root, vrm ? named.map(([, node]) => node) : root.getObjectsByProperty("isBone", true));
    const numbers = new Map(nodes.map((node, i) => [node, i]));
    for (const [name, node] of named) numbers.set(vrm?.humanoid.rawHumanBones[name]?.node ?? node, numbers.get(node) as number);
    const jointOf = (bone: Object3D | null): number => (bone ? (numbers.get(bone) ?? jointOf(bone.parent)) : 0);
    const bones = vrm && Object.fromEntries(named.map(([name, node]) => [name, numbers.get(node)]));
    return { root, nodes, ...describeJoints(root, nodes), bones, skin: describeSkin(root, jointOf), rootScale: root.scale.clone() };
}

export function skeletonOf(humanoid: Humanoid): Skeleton {
    const skeleton = skeletons.get(humanoid) ?? describe(humanoid);
    skeletons.set(humanoid, skeleton);
    return skeleton;
}
