// Each example of the guide and of the repository's README runs as a module, with what it takes for granted as globals.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { load } from "sinew/physics";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const sinew = await load(), sample = sinew.makeSample();
const make = (body, format) => sinew.retarget(sample.take, body, { to: 4, onWarning() {} }).toBytes(format);
const parse = (bytes) => new GLTFLoader().parseAsync(new Uint8Array(bytes).buffer, "");

test("the guide's examples run", async () => {
    const takeBytes = make("adult", "fbx"), bodyBytes = make("stocky", "glb");
    let drawn = 0;
    Object.assign(globalThis, {
        THREE, sinew, takeBytes, bodyBytes, take: { name: "dance.fbx", bytes: takeBytes }, body: "stocky", world: sinew.createWorld(),
        knight: await parse(bodyBytes), gltf: await parse(bodyBytes), dancer: await parse(make("adult", "glb")), meshes: new Map(),
        level: new THREE.Mesh(new THREE.BoxGeometry(9, 0.1, 9)), cameraRig: new THREE.Group(), timer: new THREE.Timer(), scene: null, camera: null,
        renderer: { xr: { getReferenceSpace: () => null }, render: () => drawn++, setAnimationLoop: (draw) => [0, 11].forEach((time) => draw(time)) },
    });
    const pages = ["docs/web.md", "README.md"].map((page) => readFileSync(join(process.env.SINEW_SOURCE, page), "utf8")).join("");
    for (const [index, [, code]] of [...pages.matchAll(/```js\n(.*?)```/gs)].entries()) {
        writeFileSync(`example_${index}.mjs`, code);
        await import(`./example_${index}.mjs`);
    }
    assert.equal(drawn, 2);
});
