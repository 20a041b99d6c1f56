// One person, drawn: the skin, or capsules for a bare skeleton.
import * as THREE from "three";
import type { BoneInfo, Clip, Image, Skin } from "sinew";

import type { Model } from "./messages.js";

const BARE_COLOUR = 0xc9a27c;

function makeMaterial(image: Image | undefined, onLoad: () => void): THREE.Material {
    const material = new THREE.MeshLambertMaterial({ vertexColors: true, side: THREE.DoubleSide, alphaTest: image?.cutsOut ? 0.5 : 0 });
    // A format that the browser cannot decode leaves the plain colour.
    if (image) void createImageBitmap(new Blob([image.bytes]), { premultiplyAlpha: "none" }).then((bitmap) => {
        material.map = Object.assign(new THREE.Texture(bitmap, undefined, THREE.RepeatWrapping, THREE.RepeatWrapping), { colorSpace: THREE.SRGBColorSpace, needsUpdate: true });
        material.needsUpdate = true;
        onLoad();
    }, () => undefined);
    return material;
}

function makeGeometry(skin: Skin, imageCount: number): THREE.BufferGeometry {
    const geometry = new THREE.BufferGeometry(), colours = new Float32Array(skin.positions.length), colour = new THREE.Color();
    for (let i = 0; i < skin.images.length; i++)
        colour.setRGB(skin.colours[4 * i] / 255, skin.colours[4 * i + 1] / 255, skin.colours[4 * i + 2] / 255, THREE.SRGBColorSpace).toArray(colours, 3 * i);
    const attributes = { position: [skin.positions, 3], normal: [skin.normals, 3], uv: [skin.uvs, 2], color: [colours, 3], skinIndex: [skin.joints, 4], skinWeight: [skin.weights, 4] } as const;
    for (const [name, [values, width]] of Object.entries(attributes)) geometry.setAttribute(name, new THREE.BufferAttribute(values, width));
    const byImage = Array.from({ length: imageCount + 1 }, (): number[] => []);
    for (let i = 0; i < skin.indices.length; i += 3) (byImage[skin.images[skin.indices[i]]] ?? byImage[0]).push(...skin.indices.subarray(i, i + 3));
    byImage.reduce((start, indices, image) => (geometry.addGroup(start, indices.length, image), start + indices.length), 0);
    return geometry.setIndex(byImage.flat());
}

/** What every figure of one model shares. */
export class Look {
    readonly geometry?: THREE.BufferGeometry;
    readonly materials: THREE.Material[];
    readonly capsules: [joint: number, geometry: THREE.BufferGeometry][] = [];

    constructor(readonly model: Model, onLoad: () => void) {
        this.geometry = model.skin && makeGeometry(model.skin, model.images.length);
        this.materials = model.skin ? [undefined, ...model.images].map((image) => makeMaterial(image, onLoad)) : [new THREE.MeshLambertMaterial({ color: BARE_COLOUR })];
        for (const bone of Object.values(model.bones))
            if (!model.skin && bone.joint >= 0 && bone.capsuleRadius > 0) this.capsules.push([bone.joint, makeCapsule(bone)]);
    }

    dispose(): void {
        for (const material of this.materials) (material as THREE.MeshLambertMaterial).map?.dispose();
        for (const part of [this.geometry, ...this.materials, ...this.capsules.map(([, geometry]) => geometry)]) part?.dispose();
    }
}

function makeCapsule({ capsuleStart, capsuleEnd, capsuleRadius, jointRotation }: BoneInfo): THREE.BufferGeometry {
    const start = new THREE.Vector3().copy(capsuleStart), along = new THREE.Vector3().copy(capsuleEnd).sub(start);
    const middle = start.addScaledVector(along, 0.5), length = along.length();
    return new THREE.CapsuleGeometry(capsuleRadius, length, 4, 10)
        .applyQuaternion(new THREE.Quaternion().setFromUnitVectors(THREE.Object3D.DEFAULT_UP, length > 0 ? along.normalize() : THREE.Object3D.DEFAULT_UP))
        .translate(middle.x, middle.y, middle.z)
        .applyQuaternion(new THREE.Quaternion(jointRotation.x, jointRotation.y, jointRotation.z, jointRotation.w).invert());
}

export class Figure extends THREE.Group {
    readonly joints: THREE.Bone[];
    readonly #skeleton: THREE.Skeleton;

    constructor(readonly look: Look) {
        super();
        this.joints = look.model.joints.map(() => new THREE.Bone());
        look.model.joints.forEach(({ parent }, i) => (this.joints[parent] ?? this).add(this.joints[i]));
        this.rest();
        this.updateMatrixWorld(true);
        this.#skeleton = new THREE.Skeleton(this.joints);
        for (const [joint, geometry] of look.capsules) this.joints[joint].add(Object.assign(new THREE.Mesh(geometry, look.materials[0]), { castShadow: true }));
        if (!look.geometry) return;
        const mesh = Object.assign(new THREE.SkinnedMesh(look.geometry, look.materials), { frustumCulled: false, castShadow: true });
        mesh.bind(this.#skeleton, new THREE.Matrix4());
        this.add(mesh);
    }

    rest(): void {
        this.look.model.joints.forEach(({ rest: { position, rotation } }, i) => {
            this.joints[i].position.copy(position);
            this.joints[i].quaternion.set(rotation.x, rotation.y, rotation.z, rotation.w);
        });
    }

    /** At the nearest frame, which is what a file would hold. */
    show(clip: Clip, seconds: number): void {
        const frame = THREE.MathUtils.clamp(Math.round(seconds * clip.frameRate), 0, clip.frameCount - 1);
        for (const { joint, rotations, positions } of clip.tracks) {
            if (rotations) this.joints[joint]?.quaternion.fromArray(rotations, 4 * frame);
            if (positions) this.joints[joint]?.position.fromArray(positions, 3 * frame);
        }
    }

    placeOf(bone: string): THREE.Vector3 | undefined {
        const info = (this.look.model.bones as Partial<Record<string, BoneInfo>>)[bone];
        return info && this.joints[info.joint]?.getWorldPosition(new THREE.Vector3());
    }

    dispose(): void {
        this.#skeleton.dispose();
    }
}
