// The README's example in node and in a Vite build, and the WebXR example on an emulated headset.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { after, test } from "node:test";

import { build, preview } from "vite";

import { launchBrowser, openPage } from "./support.mjs";

const browser = await launchBrowser();
after(() => browser.close());

async function serve(context, root) {
    await build({ root, logLevel: "error" });
    const server = await preview({ root, preview: { host: "127.0.0.1", port: 0 } });
    context.after(() => server.close());
    return openPage(browser, server, { width: 480, height: 300 });
}

test("the README's example runs in node and in a Vite build, with the motion half alone", async (context) => {
    mkdirSync("readme", { recursive: true });
    writeFileSync("readme/main.js", /```js\n(.*?)```/s.exec(readFileSync("node_modules/sinew/README.md", "utf8"))[1]);
    writeFileSync("readme/index.html", '<link rel="icon" href="data:,"><script type="module" src="main.js"></script>');
    const printed = execFileSync(process.execPath, ["readme/main.js"], { encoding: "utf8" }).trim();
    assert.match(printed, /^\d{5,} bytes; all gates pass$/);
    const { page, url, faults } = await serve(context, "readme"), modules = [];
    page.on("request", (request) => void (request.url().endsWith(".wasm") && modules.push(request.url())));
    const [message] = await Promise.all([page.waitForEvent("console", (line) => line.type() === "log"), page.goto(url)]);
    assert.equal(message.text(), printed);
    assert.match(modules.join(), /^[^,]*motion[^,]*$/);
    assert.deepEqual(faults, []);
});

test("the WebXR example lifts one of Rapier's crates, and walks", async (context) => {
    cpSync("node_modules/sinew/examples/webxr", "webxr", { recursive: true });
    const { page, url, faults } = await serve(context, "webxr");
    await page.addInitScript(`${readFileSync("node_modules/iwer/build/iwer.min.js", "utf8")};
        globalThis.device = new IWER.XRDevice(IWER.metaQuest3); device.installRuntime({ forceInstall: true });`);
    await page.goto(url);
    await page.getByText("ENTER VR").click();
    await page.waitForFunction(() => !globalThis.example.player.player.read().headLost);
    const seen = await page.evaluate(async () => {
        const { device, example: { world, player, crates, cameraRig } } = globalThis, { right, left } = device.controllers;
        const over = async (seconds, act) => {
            for (const start = world.time; world.time < start + seconds; await new Promise((done) => setTimeout(done, 5)))
                act?.(Math.min((2 * (world.time - start)) / seconds, 1));
        };
        await over(0.6, () => right.position.set(0.25, 1.3, -0.3));
        // The emulator places a controller by its pointer, and the grip is a little way from that.
        const { position } = player.player.read().hands[1].tracked, offset = [0.25 - position.x, 1.3 - position.y, -0.3 - position.z];
        const reach = (y) => right.position.set(offset[0], y + offset[1], -0.44 + offset[2]);
        await over(1, (share) => reach(1.25 - 0.17 * share));
        await over(0.3, () => right.updateButtonValue("squeeze", 1));
        await over(1.2, (share) => reach(1.08 + 0.3 * share));
        const heights = crates.map((crate) => crate.translation().y);
        await over(1, () => left.updateAxes("thumbstick", 0, 1));
        return { heights, rigZ: cameraRig.position.z, crateZ: crates[1].translation().z };
    });
    assert.ok(seen.heights[1] > 1.22 && Math.abs(seen.heights[0] - 0.98) < 0.01, JSON.stringify(seen));
    assert.ok(seen.rigZ > 1 && seen.crateZ > 0.5, JSON.stringify(seen));
    assert.deepEqual(faults, []);
});
