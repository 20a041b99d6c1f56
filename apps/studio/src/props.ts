// The props that are placed on the page.
import { make } from "./dom.js";
import type { PlacedProp } from "./project.js";

const SIZES_M = { pole: { width: 0.046, height: 3 }, box: { width: 0.5, height: 0.3 }, chair: { width: 0.45, height: 0.45 } };
const FIELDS = { x: "x", z: "z", turnDegrees: "turn °", width: "width", height: "height" } as const;

export function toMillimetre(metres: number): number {
    return Math.round(1000 * metres) / 1000;
}

export function newProp(kind: PlacedProp["kind"], x: number, z: number, takenNames: (string | undefined)[]): PlacedProp {
    let name: string = kind;
    for (let number = 2; takenNames.includes(name); number++) name = `${kind}_${number}`;
    return { name, kind, x: toMillimetre(x), z: toMillimetre(z), turnDegrees: 0, ...SIZES_M[kind] };
}

/** `onEdit` is given no prop to remove it. */
export function drawProp(prop: PlacedProp, isPlacing: boolean, onPlace: () => void, onEdit: (prop?: PlacedProp) => void): HTMLElement {
    const fields = (Object.keys(FIELDS) as (keyof typeof FIELDS)[]).map((field) => {
        const input = make("input", { type: "number", step: "any", required: true, valueAsNumber: prop[field], min: field === "width" || field === "height" ? "0.005" : "" });
        input.onchange = (): void => void (input.reportValidity() && onEdit({ ...prop, [field]: input.valueAsNumber }));
        return make("label", {}, FIELDS[field], input);
    });
    return make("div", { className: isPlacing ? "prop chosen" : "prop" },
        make("div", { className: "row" }, make("b", {}, prop.name), make("button", { onclick: onPlace }, isPlacing ? "Click the floor" : "Place"), make("button", { onclick: () => onEdit() }, "Remove")),
        make("div", { className: "row wrap" }, ...fields));
}
