// Prints the web's tables of docs/benchmarks.md. It needs the real data.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";

import { load } from "sinew";
import { build, preview } from "vite";

import { dataPath, launchBrowser, openPage } from "../support.mjs";

const TAKES = ["cmu_12_01_walk.bvh", "accad_walk_turn_180.bvh", "cmu_05_20_dance_motionbuilder.bvh", "xsens_style_stand.bvh"], BODY = "quaternius_female_unreal.glb";
const encoded = (path) => ({ name: basename(path), text: readFileSync(dataPath(path)).toString("base64") });
const browser = await launchBrowser(), loopback = { host: "127.0.0.1", port: 0 };

async function compareWithThree() {
    await build({ root: "bench", logLevel: "error" });
    const server = await preview({ root: "bench", preview: loopback }), { page, url } = await openPage(browser, server);
    await page.goto(url);
    console.log("| take | | frames a second | ratio | plants | slide, mean | worst |\n|---|---|---|---|---|---|---|");
    for (const take of TAKES) {
        const rows = await page.evaluate((files) => globalThis.compare(...files), [encoded(`takes/${take}`), encoded(`bodies/${BODY}`)]);
        for (const { name, framesPerSecond, slidesMm } of rows)
            console.log(`| ${take} | ${name} | ${framesPerSecond.toFixed(0)} | ${(framesPerSecond / rows[0].framesPerSecond).toFixed(1)} | ${slidesMm.length} | ` +
                        `${(slidesMm.reduce((a, b) => a + b, 0) / slidesMm.length).toFixed(2)} mm | ${Math.max(...slidesMm).toFixed(2)} mm |`);
    }
    await Promise.all([page.close(), server.close()]);
}

/** The sample's frames, twice over and a little more, make one minute. */
function makeMinute(sinew) {
    const [head, rest] = new TextDecoder().decode(sinew.makeSample().take.bytes).split(/Frames:.*\n/), [step, ...lines] = rest.trim().split("\n");
    return `${head}Frames: 3600\n${step}\n${Array.from({ length: 3600 }, (_, i) => lines[i % (lines.length - 1)]).join("\n")}\n`;
}

async function timeAnEdit() {
    const sinew = await load(), server = await preview({ build: { outDir: join(process.env.SINEW_SOURCE, "build/studio") }, preview: loopback });
    const { page, url } = await openPage(browser, server), solved = () => page.locator("body[data-state=solved]").waitFor();
    await page.goto(url);
    await page.setInputFiles("[data-slot=take] input", [["minute.bvh", makeMinute(sinew)], ["scene.json", JSON.stringify(sinew.makeSample().scene)]]
        .map(([name, text]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) })));
    await solved();
    console.log("\n| edit of a one-minute take | from the key to the picture | in the worker | the page's longest pause |\n|---|---|---|---|");
    for (let edit = 0; edit < 3; edit++) {
        await page.locator("[data-limb=left_foot] .span").nth(2).click();
        const [shownMs, pauseMs] = await page.evaluate(async () => {
            const start = performance.now();
            let longest = 0;
            document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "Delete", bubbles: true }));
            for (let last = start; document.body.dataset.state !== "solved"; last = performance.now()) {
                await new Promise((done) => setTimeout(done));
                longest = Math.max(longest, performance.now() - last);
            }
            return [performance.now() - start, longest];
        });
        console.log(`| ${edit + 1} | ${(shownMs / 1000).toFixed(2)} s | ${/[\d.]+ s/.exec(await page.textContent("#status"))} | ${pauseMs.toFixed(0)} ms |`);
    }
    await server.close();
}

await compareWithThree();
await timeAnEdit();
await browser.close();
