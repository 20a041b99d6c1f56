// The studio's jobs, by mouse and keys. SINEW_PICTURES names a folder for a screenshot of each state.
import assert from "node:assert/strict";
import { copyFileSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { after, test } from "node:test";

import { load } from "sinew";
import { preview } from "vite";

import { dataPath, launchBrowser, openPage, runCli, withData } from "../support.mjs";

const browser = await launchBrowser(), sinew = await load(), sample = sinew.makeSample();
const server = await preview({ build: { outDir: join(process.env.SINEW_SOURCE, "build/studio") }, preview: { host: "127.0.0.1", port: 0 } });
after(() => Promise.all([browser.close(), server.close()]));

async function start(context) {
    const { page, url, faults } = await openPage(browser, server), folder = resolve(mkdtempSync("studio-"));
    context.after(() => page.close());
    await page.goto(url);
    const command = () => page.locator("#command").textContent();
    const settled = async (state = "solved") => {
        await page.waitForFunction(() => /solved|failed/.test(document.body.dataset.state));
        assert.equal(await page.getAttribute("body", "data-state"), state, await page.locator("#error").textContent());
    };
    const save = async (selector, count = 1) => {
        const downloads = [], done = new Promise((finish) => page.on("download", (each) => downloads.push(each) === count && finish()));
        await Promise.all([done, page.click(selector)]);
        return Promise.all(downloads.slice(0, count).map(async (each) => (await each.saveAs(join(folder, each.suggestedFilename())), join(folder, each.suggestedFilename()))));
    };
    return {
        page, folder, faults, settled, save, command,
        picture: (name) => process.env.SINEW_PICTURES && page.screenshot({ path: join(process.env.SINEW_PICTURES, `${name}.png`) }),
        spans: (limb) => page.locator(`[data-limb=${limb}] .span`),
        async choose(slot, path) {
            if (path !== join(folder, basename(path))) copyFileSync(path, join(folder, basename(path)));
            const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.click(`[data-slot=${slot}]`)]);
            await chooser.setFiles(path);
            await page.locator(`[data-slot=${slot}] span`).getByText(basename(path)).waitFor();
        },
        async drop(files) {
            const dataTransfer = await page.evaluateHandle((given) => {
                const transfer = new DataTransfer();
                for (const [name, text] of given) transfer.items.add(new File([Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0))], name));
                return transfer;
            }, files.map(({ name, bytes }) => [name, Buffer.from(bytes).toString("base64")]));
            await page.dispatchEvent("main", "drop", { dataTransfer });
        },
        /** Downloads all that the page's command names, runs it, and compares what it writes. */
        async assertSameAsCli(outputCount = 1) {
            for (const which of ["script", "scene", "takeMap", "bodyMap"]) if (await page.isEnabled(`[data-save=${which}]`)) await save(`[data-save=${which}]`);
            const outputs = await save("#download", outputCount), own = outputs.map((path) => readFileSync(path));
            for (const path of outputs) writeFileSync(path, "");
            runCli((await command()).split(" ").slice(1), folder);
            outputs.forEach((path, i) => assert.ok(own[i].length > 1000 && readFileSync(path).equals(own[i]), `${path} differs`));
        },
    };
}

async function dragBy(page, span, share, pixels) {
    const { x, y, width, height } = await span.boundingBox();
    await page.mouse.move(x + 1 + share * (width - 2), y + height / 2);
    await page.mouse.down();
    await page.mouse.move(x + 1 + share * (width - 2) + pixels, y + height / 2, { steps: 2 });
    await page.mouse.up();
}

function shortTake(seconds) {
    return { name: "dance.bvh", bytes: sinew.retarget(sample.take, "adult", { scene: sample.scene, to: seconds, frameRateHz: 30 }).toBytes("bvh") };
}

test("the sample shows at once, and keys play and step it", async (context) => {
    const { page, settled, picture, faults, spans } = await start(context), clock = () => page.textContent("#clock");
    await picture("empty");
    await page.click("#sample");
    await page.locator("#progress").waitFor();
    await picture("solving");
    await settled();
    await page.waitForFunction(() => !document.getElementById("clock").textContent.startsWith("0.00"));
    for (const key of ["Space", "Home", "Shift+ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"]) await page.keyboard.press(key);
    assert.equal(await clock(), "1.02 s, frame 61");
    assert.match(await page.textContent("#status"), /All checks pass/);
    await spans("right_hand").first().click();
    await picture("sample");
    assert.deepEqual(faults, []);
});

test("spans are dragged, split, retyped, deleted, added and undone, and the command line agrees", async (context) => {
    const { page, folder, settled, picture, faults, spans, drop, save, assertSameAsCli } = await start(context), take = shortTake(6);
    writeFileSync(join(folder, take.name), take.bytes);
    await drop([take, { name: "set.json", bytes: JSON.stringify(sample.scene) }]);
    await settled();
    const script = async () => (await settled(), JSON.parse(readFileSync((await save("[data-save=script]"))[0], "utf8")).spans.filter((span) => span.limb === "left_foot"));
    const found = await script(), first = spans("left_foot").first(), pixelsASecond = (await page.locator(".ruler").boundingBox()).width / 6;
    await dragBy(page, first, 1, -0.2 * pixelsASecond);
    assert.ok(Math.abs((await script())[0].end - (found[0].end - 0.2)) < 0.04);
    await first.click();
    await page.keyboard.press("s");
    assert.equal((await script()).length, found.length + 1);
    await page.selectOption("#span-type", "drag");
    assert.equal((await script())[0].type, "drag");
    await page.keyboard.press("Delete");
    assert.equal((await script()).length, found.length);
    for (let step = 0; step < 4; step++) await page.keyboard.press("Control+z");
    assert.deepEqual(await script(), found);

    await page.selectOption("#add-lane", "seat");
    await page.locator("[data-limb=seat] .track").dblclick({ position: { x: 3 * pixelsASecond, y: 10 } });
    await dragBy(page, spans("seat"), 0.5, pixelsASecond);
    await settled();
    assert.equal(await page.locator("[data-limb=seat] .span.fails").count(), 1);
    await page.keyboard.press("Home");
    await page.locator(".finding", { hasText: "seat press" }).first().click();
    assert.match(await page.textContent("#clock"), /^4\.0\d s/);
    assert.equal(await page.getAttribute(".lane.chosen", "data-limb"), "seat");
    await picture("failures");
    await assertSameAsCli();
    assert.deepEqual(faults, []);
});

test("props, a trim, a loop, root motion and a bone map reach the download", async (context) => {
    const { page, folder, settled, picture, faults, drop, save, command, assertSameAsCli } = await start(context), take = shortTake(4);
    const body = { name: "body.glb", bytes: sinew.retarget(take, "stocky", { to: 0.1 }).toBytes("glb") };
    for (const { name, bytes } of [take, body]) writeFileSync(join(folder, name), bytes);
    await drop([body, take]);
    await settled();
    for (const [kind, x] of [["chair", 680], ["box", 930], ["pole", 720]]) {
        await page.click(`[data-add=${kind}]`);
        await page.locator("#view").click({ position: { x: x - 260, y: kind === "pole" ? 300 : 330 } });
        await settled();
    }
    const { objects } = JSON.parse(readFileSync((await save("[data-save=scene]"))[0], "utf8"));
    assert.equal(new Set(objects.map(({ position }) => position[0])).size, 3);
    await page.fill("#from", "0.5");
    await page.fill("#to", "3");
    await page.keyboard.press("Enter");
    await page.selectOption("#root-motion", "root");
    await page.selectOption("#format", "fbx");
    await settled();
    await picture("props");

    await page.click("[data-tab=body]");
    await page.locator(".bone button", { hasText: /^head$/ }).click();
    await picture("bones");
    await page.getByLabel("upper chest").selectOption("-1");
    await settled();
    const mapped = () => page.getByLabel("upper chest").evaluate((select) => select.selectedOptions[0].text);
    assert.equal(await mapped(), "none");
    await page.locator(".bone button", { hasText: "upper chest" }).click();
    const { width, height } = await page.locator("#view").boundingBox();
    await page.locator("#view").click({ position: { x: width / 2, y: 0.35 * height } });
    assert.equal(await mapped(), "upperChest");
    await page.getByLabel("left hand").selectOption("-1");
    await settled("failed");
    assert.match(await page.textContent("#error"), /leftHand/);
    await page.click("#undo");
    await settled();
    assert.match(await command(), /--body-map .* --from 0.5 --to 3 --root-motion root/);
    await assertSameAsCli();
    await page.click("[data-tab=checks]");
    await page.check("#loop");
    await settled();
    await assertSameAsCli();
    assert.deepEqual(faults, []);
});

test("a bad file is named with its cause, and names stay text", async (context) => {
    const { page, settled, picture, faults, drop } = await start(context), markup = "<img src=x onerror=alert(1)>";
    await drop([{ name: `${markup}.bvh`, bytes: sample.take.bytes.subarray(0, 300) }]);
    await settled("failed");
    assert.match(await page.textContent("#error"), /^<img src=x.*\.bvh.*line \d+/);
    await picture("bad_file");
    const text = new TextDecoder().decode(shortTake(1).bytes).replace("JOINT spine", "JOINT <b>spine</b>");
    await drop([{ name: `${markup}.bvh`, bytes: text }, { name: "a.json", bytes: JSON.stringify({ version: 1, objects: [{ ...sample.scene.objects[0], name: markup }] }) }]);
    await page.locator("#error").waitFor({ state: "hidden" });
    await settled();
    await page.click("[data-tab=take]");
    assert.equal(await page.getByLabel("spine").evaluate((select) => select.selectedOptions[0].text), "<b>spine</b>");
    await drop([{ name: "b.json", bytes: "{" }]);
    await page.locator("#error", { hasText: "b.json: it is not JSON" }).waitFor();
    assert.equal(await page.locator("img, #bones b").count(), 0);
    assert.deepEqual(faults, []);
});

test("a real couple on a textured body and a mannequin", withData, async (context) => {
    const { page, settled, picture, faults, choose, assertSameAsCli } = await start(context);
    await page.fill("#to", "6");
    await page.keyboard.press("Enter");
    await choose("body", dataPath("bodies/quaternius_female_unreal.glb"));
    await choose("take", dataPath("touch/cmu_salsa_partner_a.bvh"));
    await settled();
    await picture("textured");
    await page.click("#partner summary");
    await choose("partnerTake", dataPath("touch/cmu_salsa_partner_b.bvh"));
    await settled();
    await page.locator(".span", { hasText: "partner's" }).first().click();
    await picture("partner");
    await assertSameAsCli(2);
    assert.deepEqual(faults, []);
});
