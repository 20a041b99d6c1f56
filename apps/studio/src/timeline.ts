// A lane for each limb, with its spans to drag, and the marks of what fails.
import type { Miss, Span, Verdict } from "sinew";

import { make, words } from "./dom.js";
import { edited, limbOf, LIMBS, typesOf } from "./spans.js";

const EDGE_PX = 6, EDGE_SHARE = 0.25, NEW_SPAN_S = 0.4, LEAST_TICK_PX = 60;
const WHOLE_BODY = "whole body";

export interface Sheet {
    spans: Span[];
    /** Both are empty while they are out of date. */
    audit: Verdict[];
    misses: Miss[];
    limbs: Set<string>;
    duration: number;
    frameRate: number;
    /** The take's time at which those of the spans and the misses start. */
    start: number;
    from: number;
    to: number;
    chosenSpan?: number;
    chosenLimb?: string;
    zoom: number;
    isEditable: boolean;
}

export interface TimelineEvents {
    onSeek(seconds: number, limb?: string): void;
    onChoose(span: number | undefined): void;
    /** An index past the last adds the span. */
    onEdit(index: number, span: Span): void;
}

function drag(down: PointerEvent, onMove: (event: PointerEvent) => void, onEnd?: () => void): void {
    const ended = new AbortController(), { signal } = ended;
    addEventListener("pointermove", onMove, { signal });
    for (const kind of ["pointerup", "pointercancel"]) addEventListener(kind, () => (ended.abort(), onEnd?.()), { signal });
    down.stopPropagation();
}

export class Timeline {
    readonly #playhead = make("div", { className: "playhead" });
    #sheet?: Sheet;

    constructor(readonly box: HTMLElement, readonly events: TimelineEvents) {}

    show(sheet: Sheet | undefined): void {
        this.#sheet = sheet;
        if (!sheet) return this.box.replaceChildren();
        const laneOf = (miss: Miss): string => limbOf(miss.part ?? "") ?? WHOLE_BODY;
        const used = new Set([...sheet.limbs, ...sheet.spans.map((span) => span.limb), ...sheet.misses.map(laneOf)]);
        const lanes = [...LIMBS.keys(), WHOLE_BODY].filter((limb) => used.has(limb)).map((limb) => {
            const track = make("div", { className: "track", onpointerdown: (down) => this.#scrub(down), ondblclick: (event) => this.#add(limb, event) },
                ...sheet.spans.flatMap((span, index) => (span.limb === limb ? this.#drawSpan(sheet, span, index) : [])),
                ...sheet.misses.filter((miss) => laneOf(miss) === limb).map((miss) => this.#drawMiss(sheet.start + miss.time, miss.text, limb)));
            const lane = make("div", { className: limb === sheet.chosenLimb ? "lane chosen" : "lane" }, make("div", { className: "name" }, words(limb)), track);
            lane.dataset.limb = limb;
            return lane;
        });
        const cuts = [[0, sheet.from], [sheet.to, sheet.duration]].map(([from, to]) => this.#place(make("div", { className: "cut" }), from, to));
        const whole = make("div", { className: "sheet" }, this.#drawRuler(sheet), ...lanes, make("div", { className: "overlay" }, ...cuts, this.#playhead));
        whole.style.width = `${100 * sheet.zoom}%`;
        this.box.replaceChildren(whole);
    }

    seek(seconds: number): void {
        this.#place(this.#playhead, seconds);
        const { offsetLeft } = this.#playhead, { scrollLeft, clientWidth } = this.box, room = clientWidth - (this.#playhead.parentElement?.offsetLeft ?? 0);
        if (offsetLeft < scrollLeft || offsetLeft > scrollLeft + room) this.box.scrollLeft = offsetLeft - room / 2;
    }

    #place(element: HTMLElement, from: number, to?: number): HTMLElement {
        const duration = this.#sheet?.duration || 1;
        element.style.left = `${(100 * from) / duration}%`;
        if (to !== undefined) element.style.width = `${(100 * Math.max(to - from, 0)) / duration}%`;
        return element;
    }

    /** At the nearest frame. */
    #timeAt({ clientX }: MouseEvent): number {
        const { duration, frameRate } = this.#sheet as Sheet, { left, width } = (this.#playhead.parentElement as HTMLElement).getBoundingClientRect();
        return Math.round(Math.min(Math.max((clientX - left) / width, 0), 1) * duration * frameRate) / frameRate;
    }

    #drawRuler({ duration, zoom }: Sheet): HTMLElement {
        const least = (LEAST_TICK_PX * duration) / (this.box.clientWidth * zoom), step = [0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 300].find((each) => each >= least) ?? least;
        const ticks = Array.from({ length: Math.ceil(duration / step) }, (_, i) => this.#place(make("div", { className: "tick" }, `${+(i * step).toFixed(1)}`), i * step));
        return make("div", { className: "lane" }, make("div", { className: "name" }, "seconds"), make("div", { className: "track ruler", onpointerdown: (down) => this.#scrub(down) }, ...ticks));
    }

    #drawMiss(seconds: number, title: string, limb: string): HTMLElement {
        return this.#place(make("button", { className: "miss", title, onpointerdown: (down) => (down.stopPropagation(), this.events.onSeek(seconds, limb)) }), seconds);
    }

    /** One that wraps a loop's seam is drawn in two pieces. */
    #drawSpan(sheet: Sheet, span: Span, index: number): HTMLElement[] {
        const verdict = sheet.audit[index], on = span.on ?? span.prop, label = on ? `${span.type} ${span.partner ? "partner's " : ""}${words(on)}` : span.type;
        const pieces = span.start <= span.end ? [[span.start, span.end]] : [[span.start, Math.min(sheet.to, sheet.duration) - sheet.start], [0, span.end]];
        return pieces.map(([from, to]) => {
            const element = make("div", { className: "span", title: verdict?.reason || `${label}, ${span.start.toFixed(2)}–${span.end.toFixed(2)} s` }, label);
            element.classList.add(...[span.type.replace(/\W/g, ""), verdict?.ok === false && "fails", index === sheet.chosenSpan && "chosen"].filter((name): name is string => !!name));
            element.onpointerdown = (down): void => this.#dragSpan(down, element, index, from, to);
            element.ondblclick = (event): void => event.stopPropagation();
            return this.#place(element, sheet.start + from, sheet.start + to);
        });
    }

    #dragSpan(down: PointerEvent, element: HTMLElement, index: number, from: number, to: number): void {
        const { spans, duration, frameRate, isEditable } = this.#sheet as Sheet, span = spans[index], { left, right, width } = element.getBoundingClientRect();
        const edge = Math.min(EDGE_PX, EDGE_SHARE * width), grabbed = this.#timeAt(down);
        const movesStart = from === span.start && down.clientX < right - edge, movesEnd = to === span.end && down.clientX > left + edge;
        const least = movesStart ? -from : from - to + 1 / frameRate, most = movesEnd ? duration - to : to - from - 1 / frameRate;
        let shift = 0;
        drag(down, (event) => {
            shift = isEditable ? Math.min(Math.max(this.#timeAt(event) - grabbed, least), most) : 0;
            if (isEditable) this.#place(element, from + (movesStart ? shift : 0), to + (movesEnd ? shift : 0));
            this.events.onSeek(shift === 0 ? grabbed : (movesStart ? from : to) + shift);
        }, () => {
            if (shift === 0) this.events.onSeek(grabbed);
            else this.events.onEdit(index, edited(span, { start: span.start + (movesStart ? shift : 0), end: span.end + (movesEnd ? shift : 0) }));
            this.events.onChoose(index);
        });
    }

    #scrub(down: PointerEvent): void {
        this.events.onSeek(this.#timeAt(down));
        drag(down, (event) => this.events.onSeek(this.#timeAt(event)));
    }

    /** It fills what room there is before the next span. */
    #add(limb: string, event: MouseEvent): void {
        const { spans, duration, isEditable } = this.#sheet as Sheet, start = this.#timeAt(event);
        const later = spans.filter((span) => span.limb === limb && span.start > start).map((span) => span.start);
        if (!isEditable || limb === WHOLE_BODY) return;
        this.events.onEdit(spans.length, { limb, type: typesOf(limb)[0], start, end: Math.min(start + NEW_SPAN_S, duration, ...later) });
        this.events.onChoose(spans.length);
    }
}
