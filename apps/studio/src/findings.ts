// The list of what fails, the gates, and the library's warnings.
import { make, words } from "./dom.js";
import type { Solution } from "./messages.js";
import { limbOf } from "./spans.js";

export function countFailures({ audit, misses }: Solution): number {
    return audit.filter((verdict) => !verdict.ok).length + misses.length;
}

export function drawFindings(solution: Solution, onGo: (seconds: number, part?: string, span?: number) => void): HTMLElement[] {
    const { audit, script, misses, gates, warnings, start } = solution, round = (value: number): number => +value.toPrecision(3);
    const finding = (text: string, onclick: () => void): HTMLElement => make("button", { className: "finding", onclick }, text);
    const section = (title: string, items: HTMLElement[]): HTMLElement[] => (items.length ? [make("h2", {}, title), ...items] : []);
    return [
        ...(countFailures(solution) ? [] : [make("p", { className: "good" }, "The script passes its audit, and the result passes every gate.")]),
        ...section("Spans that fail their audit", audit.flatMap(({ ok, reason }, index) =>
            ok ? [] : finding(reason, () => onGo(start + script.spans[index].start, script.spans[index].limb, index)))),
        ...section("Where the result misses", misses.map(({ text, time, part }) => finding(text, () => onGo(start + time, limbOf(part ?? "") ?? part ?? undefined)))),
        ...section("Warnings", warnings.map((text) => make("p", { className: "note" }, text))),
        ...section("Gates", gates.map(({ name, value, limit, unit, atLeast, ok }) => make("div", { className: "gate" },
            make("span", {}, words(name ?? "")), make("span", { className: ok ? "good" : "bad" }, `${round(+value.toFixed(3))}`),
            make("span", { className: "dim" }, `${atLeast ? "≥" : "≤"} ${round(limit)} ${unit}`)))),
    ];
}
