// Joins the page's controls and keys to the studio.
import type { RootMotion } from "sinew";

import { all, byId, download } from "./dom.js";
import { FORGOTTEN_WITH, readDropped } from "./files.js";
import type { Slot } from "./files.js";
import { EMPTY_PROJECT, outputName, SAVED_NAMES, sceneOf } from "./project.js";
import type { PlacedProp } from "./project.js";
import { newProp } from "./props.js";
import { covers, edited } from "./spans.js";
import { Studio } from "./studio.js";
import type { Tab } from "./studio.js";

const BESIDE_M = 0.7, LONGEST_FRAME_S = 0.25;
const studio = new Studio(), { history, solver } = studio;

const attempt = (work: Promise<unknown>): void => void work.catch((error: unknown) => studio.report(error));

function onClick(selector: string, act: (data: DOMStringMap) => void): void {
    for (const button of all(selector)) button.onclick = (): void => (act(button.dataset), button.blur());
}

function onChange(id: string, act: (value: string, input: HTMLInputElement) => void): void {
    const input = byId<HTMLInputElement>(id);
    input.onchange = (): void => (act(input.value, input), input.type === "number" ? undefined : input.blur());
}

async function open(files: File[], slot?: Slot): Promise<void> {
    if (files.length) history.change(await readDropped(files, studio.project, solver, slot));
}

async function openSample(): Promise<void> {
    const { take, scene } = await solver.call("sample"), [x, , z] = scene.objects?.[0].position ?? [];
    const { radius, height } = scene.objects?.[0] as { radius: number; height: number };
    history.change({ ...EMPTY_PROJECT, ...FORGOTTEN_WITH.take, take: await solver.keep(take), loop: true, props: [{ ...newProp("pole", x, z, []), width: 2 * radius, height }] });
    studio.isPlaying = true;
}

async function downloadResult(): Promise<void> {
    const { project, format } = studio;
    (await solver.call("write", format)).forEach((bytes, index) => download(outputName(project, format, index > 0), bytes));
    studio.report();
    studio.draw();
}

function downloadJson(which: keyof typeof SAVED_NAMES): void {
    const { project, solution } = studio, scene = sceneOf(project);
    const script = { ...(project.script ?? solution?.script), take: project.take?.name, clip: project.clip, scene: scene && SAVED_NAMES.scene, loop: project.loop };
    const content = { script, scene, takeMap: studio.boneMap("take"), bodyMap: studio.boneMap("body") }[which];
    download(SAVED_NAMES[which], `${JSON.stringify(content, undefined, 1)}\n`);
}

function addProp(kind: PlacedProp["kind"]): void {
    const { x, z } = studio.viewer.focus, prop = newProp(kind, x + BESIDE_M, z, sceneOf(studio.project)?.objects?.map(({ name }) => name) ?? []);
    studio.placedProp = prop.name;
    history.change({ props: [...studio.project.props, prop] });
}

function editChosenSpan(edit: (span: Studio["spans"][number]) => Studio["spans"] | undefined): void {
    const index = studio.chosenSpan ?? -1, spans = studio.spans[index] && edit(studio.spans[index]);
    if (spans?.length === 0) studio.choose(undefined);
    if (spans) studio.replaceSpan(index, ...spans);
}

/** The halves are a frame apart, since two spans of one limb may not overlap. */
function splitSpan(): void {
    const at = Math.round(studio.seconds * studio.frameRate) / studio.frameRate, next = at + 1 / studio.frameRate;
    editChosenSpan((span) => (covers(span, at) && covers(span, next) ? [edited(span, { end: at }), edited(span, { start: next })] : undefined));
}

function togglePlay(): void {
    studio.isPlaying = !studio.isPlaying && !!studio.solution;
    studio.seek(studio.seconds);
}

function step(frames: number): void {
    studio.goTo((Math.round(studio.seconds * studio.frameRate) + frames) / studio.frameRate);
}

function onKey(event: KeyboardEvent): void {
    const frames = event.shiftKey ? Math.round(studio.frameRate) : 1, remove = (): void => editChosenSpan(() => []);
    const keys: Record<string, () => void> = event.ctrlKey || event.metaKey
        ? { z: () => (event.shiftKey ? history.redo() : history.undo()), y: () => history.redo() }
        : { " ": togglePlay, arrowleft: () => step(-frames), arrowright: () => step(frames), home: () => studio.goTo(studio.range[0]),
            end: () => studio.goTo(studio.range[1]), s: splitSpan, delete: remove, backspace: remove, escape: () => studio.choose(undefined) };
    const act = keys[event.key.toLowerCase()];
    if (!act || (event.target as HTMLElement).matches("input[type=number], select")) return;
    event.preventDefault();
    act();
}

function play(last: number): void {
    requestAnimationFrame((now) => {
        const [from, to] = studio.range, next = studio.seconds + Math.min((now - last) / 1000, LONGEST_FRAME_S);
        if (studio.isPlaying && studio.solution) studio.seek(next > to || next < from ? from : next);
        play(now);
    });
}

addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
    event.preventDefault();
    attempt(open([...(event.dataTransfer?.files ?? [])], (event.target as HTMLElement).closest<HTMLElement>("[data-slot]")?.dataset.slot as Slot | undefined));
});
for (const input of all<HTMLInputElement>("[data-slot] input"))
    input.onchange = (): void => {
        attempt(open([...(input.files ?? [])], input.parentElement?.dataset.slot as Slot));
        input.value = "";
    };
addEventListener("keydown", onKey);
onClick("#sample", () => attempt(openSample()));
onClick("#undo", () => history.undo());
onClick("#redo", () => history.redo());
onClick("#download", () => attempt(downloadResult()));
onClick("#no-partner", () => history.change({ partnerTake: undefined, script: undefined }));
onClick("#play", togglePlay);
onClick("#split", splitSpan);
onClick("#delete", () => editChosenSpan(() => []));
onClick("#find-again", () => (studio.choose(undefined), history.change({ script: undefined })));
onClick("[data-add]", ({ add }) => addProp(add as PlacedProp["kind"]));
onClick("[data-save]", ({ save }) => downloadJson(save as keyof typeof SAVED_NAMES));
onClick("[data-tab]", ({ tab }) => ((studio.tab = tab as Tab), studio.draw()));
onChange("clip", (clip) => history.change({ ...FORGOTTEN_WITH.take, takeMap: studio.project.takeMap, clip: clip || undefined }));
onChange("mannequin", (body, select) => (body && history.change({ ...FORGOTTEN_WITH.body, body }), (select.value = "")));
for (const end of ["from", "to"]) onChange(end, (value) => history.change({ [end]: value === "" ? undefined : Number(value) }));
onChange("loop", (_, { checked }) => history.change({ loop: checked }));
onChange("root-motion", (value) => history.change({ rootMotion: value as RootMotion }));
onChange("format", () => studio.draw());
onChange("add-lane", (limb) => (studio.limbs.add(limb), studio.draw()));
onChange("span-type", (type) => editChosenSpan((span) => [edited(span, { type })]));
onChange("span-on", (value) => editChosenSpan((span) =>
    [edited(span, span.type === "touch" ? { on: value.replace("partner ", ""), partner: value.startsWith("partner ") || undefined } : { prop: value || undefined })]));
byId("zoom").oninput = (): void => studio.draw();
studio.draw();
play(performance.now());
