import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { gzipSync } from "node:zlib";

import { load, SinewError } from "sinew";

import { dataPath, fileOf, runCli, withData } from "./support.mjs";

const sinew = await load(), sample = sinew.makeSample(), quiet = { onWarning() {} };
const short = { scene: sample.scene, to: 4, ...quiet };

function assertSameAsCli(result, format, words) {
    const folder = mkdtempSync("cli-");
    writeFileSync(join(folder, sample.take.name), sample.take.bytes);
    writeFileSync(join(folder, "scene.json"), JSON.stringify(sample.scene));
    runCli(["retarget", ...words, "-o", `out.${format}`], folder);
    assert.ok(readFileSync(join(folder, `out.${format}`)).equals(result.toBytes(format)), `${format} differs for ${words}`);
}

test("each half is small, and asks nothing of its host but a system", () => {
    const dist = "node_modules/sinew/dist", all = readdirSync(dist, { recursive: true }).filter((name) => name.endsWith(".js"));
    const imported = new Set(["index.js"]);
    for (const name of imported)
        for (const [, next] of readFileSync(join(dist, name), "utf8").matchAll(/from "\.\/(.*)"/g)) imported.add(next);
    for (const [name, code, most] of [["motion", [...imported], 400_000], ["physics", all, 1_000_000]]) {
        const codeSize = gzipSync(code.map((file) => readFileSync(join(dist, file))).join("")).length;
        const bytes = readFileSync(join(dist, `${name}.wasm`)), size = gzipSync(bytes).length + codeSize;
        console.log(`${name}: ${size} bytes gzipped, with its JavaScript`);
        assert.ok(size < most);
        for (const { module, name: symbol } of WebAssembly.Module.imports(new WebAssembly.Module(bytes)))
            assert.match(`${module}.${symbol}`, /^wasi_|^env\.(__syscall_|emscripten_notify_memory_growth)/);
    }
});

test("every format has the command line's bytes", () => {
    const result = sinew.retarget(sample.take, "stocky", short);
    for (const format of ["glb", "bvh", "fbx", "vrma"])
        assertSameAsCli(result, format, [sample.take.name, "--body", "stocky", "--scene", "scene.json", "--to", "4"]);
    assertSameAsCli(sinew.retarget(sample.take, sinew.readBody("child"), { ...short, from: 1, rootMotion: "root" }), "glb",
                    [sample.take.name, "--body", "child", "--scene", "scene.json", "--from", "1", "--to", "4", "--root-motion", "root"]);
});

test("so have real takes on real bodies", withData, () => {
    for (const [take, body, format] of [["takes/accad_cartwheel.bvh", "bodies/kaykit_knight.glb", "glb"], ["takes/accad_walk.bvh", "bodies/kaykit_knight.glb", "fbx"],
                                        ["takes/pab_walk.fbx", "bodies/godette_vrm0.vrm", "vrma"]])
        assertSameAsCli(sinew.retarget(fileOf(dataPath(take)), fileOf(dataPath(body)), quiet), format, [dataPath(take), "--body", dataPath(body)]);
});

test("a script is found, audited, repaired and solved", () => {
    const take = sinew.readTake(sample.take), { scene } = sample, found = sinew.contacts(take, { scene, loop: true }), { script } = found;
    assert.ok(found.audit.every((verdict) => verdict.ok) && script.spans.some((span) => span.prop === "pole"));
    const plant = script.spans.findIndex((span) => span.type === "plant" && span.start < span.end);
    script.spans[plant] = { limb: script.spans[plant].limb, type: "plant", start: 0, end: 20 };
    const audited = sinew.contacts(take, { script, scene });
    assert.match(audited.audit[plant].reason, /plant/);
    assert.ok(sinew.contacts(take, { script: audited.repair(), scene }).audit.every((verdict) => verdict.ok));
    const result = sinew.retarget(take, "child", { script, scene, ...quiet });
    assert.equal(result.ok, false);
    assert.ok(result.gates.some((gate) => !gate.ok) && result.misses[0].text);
});

test("bad input throws the library's message, and leaves it working", () => {
    const cut = { name: "cut.bvh", bytes: sample.take.bytes.subarray(0, 300) };
    assert.throws(() => sinew.retarget(cut, "adult"), (error) => error instanceof SinewError && error.status === "badFile" && /^cut\.bvh.*line \d+/.test(error.message));
    assert.throws(() => sinew.readBody("giant"), /giant/);
    assert.throws(() => sinew.retarget("dance.bvh", "adult"), /a file is \{ name, bytes \}/);
    assert.throws(() => sinew.retarget(sample.take, "adult", { rootMotion: "up" }), /"up" is not one of hips, root/);
    assert.throws(() => sinew.retarget(sample.take, "adult", { form: 1 }), /has no "form"/);
    assert.throws(() => sinew.retarget(sample.take, "adult", { to: 0 }), /must lie after from/);
    assert.throws(() => sinew.retarget(sample.take, "adult", { scene: "playground" }), /scene\.json is given as an object/);
    assert.throws(() => sinew.retarget(sample.take, "adult", { script: { version: 1, spans: [{ limb: "tail" }] } }), /script\.json.*spans\[0\]/);
    assert.throws(() => sinew.retarget(sample.take, "adult", short).toBytes("obj"), /obj/);
});

test("progress is heard, and can cancel or throw", () => {
    const tasks = new Set();
    sinew.retarget(sample.take, "adult", { ...short, onProgress: (task) => void tasks.add(task) });
    assert.ok(["load", "extract", "solve"].every((task) => tasks.has(task)), [...tasks].join());
    assert.throws(() => sinew.retarget(sample.take, "adult", { ...short, onProgress: (task) => task !== "solve" }), { status: "cancelled" });
    assert.throws(() => sinew.retarget(sample.take, "adult", { ...short, onProgress: (task) => task !== "solve" || assert.fail("mine") }), /mine/);
});

test("a glTF finds its side files", () => {
    const gltf = JSON.parse(new TextDecoder().decode(sinew.retarget(sample.take, "adult", short).toBytes("gltf")));
    const side = { name: "a.bin", bytes: Buffer.from(gltf.buffers[0].uri.split(",")[1], "base64") };
    gltf.buffers[0].uri = "data/a.bin";
    const file = { name: "a.gltf", bytes: Buffer.from(JSON.stringify(gltf)) };
    assert.throws(() => sinew.readBody(file), /a\.bin/);
    assert.ok(sinew.retarget(sample.take, file, { ...short, files: [side] }).toBytes("glb").length > side.bytes.length);
});

test("any order of disposal is safe, and the collector frees the rest", async () => {
    const own = await load(), take = own.readTake(sample.take), body = own.readBody("adult"), result = own.retarget(take, body, short);
    const before = result.toBytes("glb");
    take.dispose();
    body.dispose();
    assert.throws(() => own.retarget(take, "adult"), /disposed/);
    own.readTake(sample.take).dispose();
    assert.deepEqual(result.toBytes("glb"), before);
    result.dispose();
    result.dispose();
    assert.throws(() => result.toBytes("glb"), /disposed/);
    const sizes = [];
    for (let round = 0; round < 24; round++) {
        own.retarget(sample.take, "adult", { ...short, to: 1 });
        globalThis.gc();
        await sleep(1);
        sizes.push(own.core.raw.memory.buffer.byteLength);
    }
    assert.equal(sizes.at(-1), sizes[3]);
});

test("it runs in a worker", async () => {
    writeFileSync("worker.mjs", `import { parentPort } from "node:worker_threads"; import { load } from "sinew";
        const sinew = await load(); parentPort.postMessage(sinew.readTake(sinew.makeSample().take).readClip());`);
    const clip = await new Promise((resolve, reject) => new Worker("./worker.mjs", { execArgv: [] }).on("message", resolve).on("error", reject));
    assert.equal(clip.frameRate.toFixed(1), "60.0");
});
