// The page's state, and drawing all of it from that.
import type { Bone, BoneMap, Format, Span } from "sinew";

import { drawBones, jointOf, remapped } from "./bones.js";
import { all, byId, fillSelect, words } from "./dom.js";
import type { Slot } from "./files.js";
import { countFailures, drawFindings } from "./findings.js";
import type { Actor, Solution } from "./messages.js";
import { commandOf, History, isCutLoop, nameOf, sceneOf } from "./project.js";
import type { Project } from "./project.js";
import { drawProp, toMillimetre } from "./props.js";
import { Solver } from "./solver.js";
import { LIMBS, typesOf, USUAL_LIMBS } from "./spans.js";
import { Timeline } from "./timeline.js";
import { Viewer } from "./viewer.js";

export type Tab = "checks" | "take" | "body";

const TASKS: Record<string, string> = { load: "Reading", analyse: "Reading", measure: "Measuring the take", extract: "Finding contacts", solve: "Solving", gates: "Checking", save: "Writing" };

export class Studio {
    readonly history = new History(() => void this.#solve());
    readonly solver = new Solver((task, share) => this.#showProgress(task, share));
    readonly viewer = new Viewer(byId("view"), byId("panes"), { onFloor: (x, z) => this.#placeProp(x, z), onJoint: (joint) => this.#mapBone(this.chosenBone, joint) });
    readonly timeline = new Timeline(byId("timeline"), {
        onSeek: (seconds, limb) => this.goTo(seconds, limb),
        onChoose: (span) => this.choose(span),
        onEdit: (index, span) => this.replaceSpan(index, span),
    });
    readonly limbs = new Set(USUAL_LIMBS);
    /** The last that succeeded, and what it was made from. */
    solution?: Solution;
    #solved?: Project;
    #isSolving = false;
    #drawn: unknown[] = [];
    tab: Tab = "checks";
    seconds = 0;
    isPlaying = false;
    chosenSpan?: number;
    markedPart?: string;
    chosenBone?: Bone;
    placedProp?: string;

    get project(): Project {
        return this.history.project;
    }

    get isCurrent(): boolean {
        return this.#solved === this.project;
    }

    get spans(): Span[] {
        return ((!isCutLoop(this.project) && this.project.script) || this.solution?.script)?.spans ?? [];
    }

    get frameRate(): number {
        return this.solution?.performers[0].clip.frameRate ?? 30;
    }

    /** What is kept of the take. */
    get range(): [number, number] {
        const duration = this.solution?.duration ?? 0;
        return [Math.min(this.project.from ?? 0, duration), Math.min(this.project.to ?? duration, duration)];
    }

    get format(): Format {
        return byId<HTMLSelectElement>("format").value as Format;
    }

    boneMap(which: "take" | "body"): BoneMap | undefined {
        return this.project[`${which}Map`] ?? (this.solution && this.viewer.modelOf(this.#actorOf(which)).boneMap);
    }

    replaceSpan(index: number, ...spans: Span[]): void {
        const script = this.project.script ?? this.solution?.script;
        if (script && !isCutLoop(this.project)) this.history.change({ script: { ...script, spans: this.spans.toSpliced(index, 1, ...spans) } });
    }

    choose(span: number | undefined): void {
        this.chosenSpan = span;
        this.markedPart = span === undefined ? undefined : this.spans[span]?.limb;
        this.draw();
    }

    /** Stops there. */
    goTo(seconds: number, part?: string): void {
        this.isPlaying = false;
        this.markedPart = part ?? this.markedPart;
        this.seek(seconds);
        if (part) this.draw();
    }

    seek(seconds: number): void {
        this.seconds = Math.min(Math.max(seconds, 0), this.solution?.duration ?? 0);
        this.viewer.seek(this.seconds, LIMBS.get(this.markedPart ?? "") ?? this.markedPart);
        this.timeline.seek(this.seconds);
        byId("clock").textContent = this.solution ? `${this.seconds.toFixed(2)} s, frame ${Math.round(this.seconds * this.frameRate)}` : "";
        byId("play").textContent = this.isPlaying ? "Pause" : "Play";
    }

    /** With no error it clears the message. */
    report(error?: unknown): void {
        Object.assign(byId("error"), { hidden: error === undefined, textContent: error instanceof Error ? error.message : "" });
    }

    /** Changes that come during a solve are solved together after it. */
    async #solve(): Promise<void> {
        const wasSolving = this.#isSolving;
        this.#isSolving = true;
        this.draw();
        if (wasSolving) return;
        for (let project; project !== this.project; ) {
            project = this.project;
            this.report();
            this.#showProgress("solve", 0);
            try {
                this.solution = project.take && (await this.solver.call("solve", project));
                this.#solved = project;
                if (this.solution) this.viewer.learn(this.solution);
            } catch (error) {
                this.report(error);
            }
            this.#isSolving = project !== this.project;
            this.draw();
        }
    }

    #showProgress(task: string, share: number): void {
        Object.assign(byId("progress"), { hidden: false, value: share });
        byId("status").textContent = `${TASKS[task] ?? "Working"}…`;
    }

    #actorOf(which: "take" | "body"): Actor {
        return (this.solution as Solution)[which === "take" ? "performers" : "results"][0];
    }

    #mapBone(bone: Bone | undefined, joint: number): void {
        if (!bone || this.tab === "checks") return;
        this.chosenBone = bone;
        this.history.change({ [`${this.tab}Map`]: remapped(this.viewer.modelOf(this.#actorOf(this.tab)), this.boneMap(this.tab) as BoneMap, bone, joint) });
    }

    #placeProp(x: number, z: number): void {
        const name = this.placedProp;
        this.placedProp = undefined;
        if (name) this.history.change({ props: this.project.props.map((prop) => (prop.name === name ? { ...prop, x: toMillimetre(x), z: toMillimetre(z) } : prop)) });
    }

    draw(): void {
        const { solution, isCurrent } = this, failures = solution ? countFailures(solution) : 0;
        document.body.dataset.state = this.#isSolving ? "solving" : !this.project.take ? "empty" : isCurrent ? "solved" : "failed";
        byId("welcome").hidden = !!solution;
        byId("progress").hidden = !this.#isSolving;
        if (!this.#isSolving)
            byId("status").textContent = !solution ? "" : !isCurrent ? "The last change could not be solved, so this is the result before it."
                : `Solved in ${solution.seconds.toFixed(2)} s. ${failures ? `${failures} to look at.` : "All checks pass."}`;
        this.#drawSettings();
        this.#drawInspector();
        this.#drawTimeline();
        this.seek(this.seconds);
    }

    #drawSettings(): void {
        const { project, solution, history } = this, clipNames = solution ? this.viewer.modelOf(solution.performers[0]).clipNames : [];
        const enabled = { "#undo": history.canUndo, "#redo": history.canRedo, "#download": solution && this.isCurrent, "#no-partner": project.partnerTake,
                          "#play, #add-lane, [data-add], [data-tab], [data-save]": solution, "#find-again": project.script,
                          "[data-tab=body], [data-save=bodyMap]": solution && typeof project.body !== "string",
                          "[data-save=scene]": sceneOf(project), "[data-save=script]": solution && !isCutLoop(project) };
        for (const [selector, isEnabled] of Object.entries(enabled)) for (const button of all<HTMLButtonElement>(selector)) button.disabled = !isEnabled;
        for (const slot of all("[data-slot]")) (slot.firstElementChild as HTMLElement).textContent = slot.title = nameOf(project[slot.dataset.slot as Slot] ?? "");
        const clips = clipNames.map((name, index): [string, string] => [name && clipNames.indexOf(name) === index ? name : `${index}`, name || `clip ${index}`]);
        fillSelect(byId("clip"), [["", "the first clip that moves"], ...clips], project.clip ?? "").hidden = clipNames.length < 2;
        for (const end of ["from", "to"] as const) if (document.activeElement !== byId(end)) byId<HTMLInputElement>(end).value = `${project[end] ?? ""}`;
        byId<HTMLInputElement>("loop").checked = project.loop;
        byId<HTMLSelectElement>("root-motion").value = project.rootMotion;
        byId("command").textContent = commandOf(project, this.format);
        // A field that is being typed in is left alone when a solve ends.
        if (this.#isSolving || !byId("props").contains(document.activeElement) || document.activeElement?.tagName !== "INPUT")
            byId("props").replaceChildren(...project.props.map((prop, index) => drawProp(prop, prop.name === this.placedProp,
                () => ((this.placedProp = prop.name), this.draw()),
                (changed) => history.change({ props: this.project.props.toSpliced(index, 1, ...(changed ? [changed] : [])) }))));
    }

    #drawInspector(): void {
        if (this.tab === "body" && typeof this.project.body === "string") this.tab = "checks";
        const { solution, tab, chosenBone } = this, isMapping = solution && tab !== "checks";
        for (const button of all("[data-tab]")) button.classList.toggle("chosen", button.dataset.tab === tab);
        byId("findings").hidden = !(byId("bones").hidden = !isMapping);
        const wanted = [solution, tab, isMapping && chosenBone, isMapping && this.boneMap(tab)];
        if (wanted.every((part, i) => part === this.#drawn[i])) return;
        this.#drawn = wanted;
        byId("findings").replaceChildren(...(solution ? drawFindings(solution, (seconds, part, span) => ((this.chosenSpan = span), this.goTo(seconds, part))) : []));
        if (!solution) return this.viewer.clear();
        if (tab === "checks") return this.viewer.showMotion(solution, this.#solved?.rootMotion === "none");
        const actor = this.#actorOf(tab), model = this.viewer.modelOf(actor), map = this.boneMap(tab) as BoneMap;
        byId("bones").replaceChildren(...drawBones(model, map, chosenBone, (bone) => ((this.chosenBone = bone), this.draw()), (bone, joint) => this.#mapBone(bone, joint)));
        this.viewer.showJoints(actor, chosenBone && jointOf(model, map, chosenBone));
    }

    #drawTimeline(): void {
        const { solution, spans, limbs, chosenSpan, frameRate, range: [from, to] } = this, isEditable = !isCutLoop(this.project);
        const span = isEditable && chosenSpan !== undefined ? spans[chosenSpan] : undefined, { audit, misses } = (this.isCurrent && solution) || { audit: [], misses: [] };
        const zoom = 2 ** byId<HTMLInputElement>("zoom").valueAsNumber, pairs = (names: Iterable<string>): [string, string][] => [...names].map((name) => [name, words(name)]);
        this.timeline.show(solution && { ...solution, spans, audit, misses, limbs, frameRate, from, to, chosenSpan, chosenLimb: this.markedPart, zoom, isEditable });
        byId("span-tools").hidden = !span;
        byId("hint").textContent = !solution ? "" : !isEditable ? "A trimmed loop finds its own contacts. Clear the trim or the loop to edit them."
            : span ? "" : "Drag a span or its ends. Double-click a lane to add one.";
        fillSelect(byId("add-lane"), [["", "Add a lane…"], ...pairs(LIMBS.keys())], "");
        if (!span) return;
        fillSelect(byId("span-type"), pairs(typesOf(span.limb)), span.type);
        const partners = this.project.partnerTake ? [...LIMBS.keys()].map((limb): [string, string] => [`partner ${limb}`, `partner's ${words(limb)}`]) : [];
        const props = (solution?.props ?? []).flatMap(({ name }): [string, string][] => (name ? [[name, name]] : []));
        if (span.type === "touch") fillSelect(byId("span-on"), [...pairs(LIMBS.keys()), ...partners], `${span.partner ? "partner " : ""}${span.on}`);
        else fillSelect(byId("span-on"), [["", "whatever is nearest"], ...props], span.prop ?? "");
    }
}
