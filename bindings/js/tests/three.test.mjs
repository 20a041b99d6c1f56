import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import { load } from "sinew/physics";
import { addLevel, Avatar, retargetClip, XRPlayer } from "sinew/three";
import * as THREE from "three";
import { BVHLoader } from "three/addons/loaders/BVHLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { findPlants, measureSlides, playPaths } from "./slide.mjs";
import { dataPath, withData } from "./support.mjs";

globalThis.self = globalThis;
const sinew = await load(), sample = sinew.makeSample(), quiet = { onWarning() {} };
const parse = (bytes, loader = new GLTFLoader()) => loader.register(() => ({ name: "no textures", loadTexture: async () => new THREE.Texture() }))
    .parseAsync(new Uint8Array(bytes).buffer, "");
const mannequin = (name) => parse(sinew.retarget(sample.take, name, { scene: sample.scene, to: 0.2, ...quiet }).toBytes("glb"));
const worldY = (node) => node.getWorldPosition(new THREE.Vector3()).y;

function assertPlanted(toes, take, metresPerUnit, paths, scale = 1) {
    const rate = 1 / take.clip.tracks[0].times[1], own = playPaths(take.skeleton.bones[0], take.clip, toes.map((name) => take.skeleton.getBoneByName(name)), rate);
    const slides = paths(rate).flatMap((path, side) => measureSlides(path, findPlants(own[side], rate, metresPerUnit))).map((slide) => slide / scale);
    assert.ok(slides.length >= 2 && slides.reduce((a, b) => a + b) / slides.length < 0.001, `slides of ${slides}`);
}

test("a clip keeps its feet on a target that is scaled, turned and moved", async () => {
    const take = new BVHLoader().parse(new TextDecoder().decode(sample.take.bytes)), { scene } = await mannequin("child"), unit = sinew.readTake(sample.take).metresPerUnit;
    const target = new THREE.Group().add(scene);
    scene.scale.setScalar(100);
    scene.rotateY(1);
    target.position.set(300, 0, 0);
    let gates;
    const clip = await retargetClip(target, take.skeleton.bones[0], take.clip, { scene: sample.scene, onResult: (result) => (gates = result.gates), ...quiet });
    const toes = ["leftToes", "rightToes"];
    assertPlanted(toes, take, unit, (rate) => playPaths(target, clip, toes.map((name) => target.getObjectByName(name)), rate), 100);
    assert.ok(gates.find((gate) => gate.name === "slide").ok);
    await assert.rejects(retargetClip(new THREE.Group(), take.skeleton.bones[0], take.clip), /the target|humanoid|joints/);
    await assert.rejects(retargetClip(target, take.skeleton.bones[0], new THREE.AnimationClip("still", 1, [])), /still: none of its tracks/);
    await assert.rejects(retargetClip(target, take.skeleton.bones[0], undefined), /no AnimationClip/);
    await assert.rejects(retargetClip(target.getObjectByProperty("isSkinnedMesh", true), take.skeleton.bones[0], take.clip), /such as gltf\.scene/);
});

test("a three-vrm avatar plays a real walk through its own update", withData, async () => {
    const take = new BVHLoader().parse(readFileSync(dataPath("takes/cmu_12_01_walk.bvh"), "utf8"));
    for (const name of ["godette_vrm0.vrm", "debug_robot_vrm1.vrm"]) {
        const { vrm } = (await parse(readFileSync(dataPath(`bodies/${name}`)), new GLTFLoader().register((parser) => new VRMLoaderPlugin(parser)))).userData;
        const clip = await retargetClip(vrm, take.skeleton.bones[0], take.clip, quiet), toes = ["leftToes", "rightToes"].map((bone) => vrm.humanoid.getRawBoneNode(bone));
        assertPlanted(["LeftToeBase", "RightToeBase"], take, 0.0564, (rate) => playPaths(vrm.scene, clip, toes, rate, () => vrm.update(1 / rate)));
    }
});

test("a player walks up a level of meshes, and its avatar and camera rig go along", async () => {
    const world = sinew.createWorld(), level = new THREE.Group(), cameraRig = new THREE.Group(), { scene } = await mannequin("stocky");
    const steps = new THREE.InstancedMesh(new THREE.BoxGeometry(2, 0.3, 6), undefined, 2);
    [0, 1].forEach((i) => steps.setMatrixAt(i, new THREE.Matrix4().makeTranslation(0, 0.15 * i, -4 - 0.5 * i)));
    level.add(new THREE.Mesh(new THREE.PlaneGeometry(30, 30).rotateX(-Math.PI / 2)), steps).scale.x = -1;
    assert.equal(addLevel(world, level).length, 3);
    scene.scale.setScalar(100);
    const avatar = new Avatar(sinew, scene), player = new XRPlayer(world, { cameraRig, avatar });
    const pose = (x, y, z) => ({ position: { x, y, z }, rotation: new THREE.Quaternion() });
    let info;
    for (let frame = 0; frame < 300; frame++) {
        player.readInput(undefined, null, { head: pose(0, 1.638, 0), hands: [pose(-0.25, 1, -0.1), pose(0.25, 1.5, -0.3)], moveY: frame < 150 ? 1 : 0 });
        world.step(1 / 90);
        info = player.show();
    }
    assert.ok(Math.abs(cameraRig.position.y - 0.3) < 0.01 && cameraRig.position.z < -3);
    assert.ok(scene.getObjectByName("rightHand").getWorldPosition(new THREE.Vector3()).distanceTo(info.hands[1].palm.position) < 0.12);
    assert.ok(Math.abs(worldY(scene.getObjectByName("leftToes")) - 0.32) < 0.03);
    assert.ok(new THREE.Vector3().copy(avatar.readPose().pelvis).distanceTo(info.pelvis.position) < 0.03);
});
