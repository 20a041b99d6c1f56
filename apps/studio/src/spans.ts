// Limbs, and edits of spans. An edited span keeps only what a person would write, and the rest is derived again.
import type { Span } from "sinew";

const sided = (parts: Record<string, string>): [string, string][] =>
    Object.entries(parts).flatMap(([part, bone]) => ["left", "right"].map((side): [string, string] => [`${side}_${part}`, side + bone]));

/** Each limb of a script, and the bone that stands for it. */
export const LIMBS = new Map([
    ...sided({ foot: "Foot", hand: "Hand", knee: "LowerLeg", leg: "LowerLeg", arm: "LowerArm", thigh: "UpperLeg", upper_arm: "UpperArm" }),
    ...Object.entries({ seat: "hips", back: "spine", chest: "chest", head: "head", hip: "hips" }),
]);
export const USUAL_LIMBS = [...LIMBS.keys()].slice(0, 4);

/** The first is that of a new span. */
export function typesOf(limb: string): string[] {
    if (limb.endsWith("foot")) return ["plant", "drag", "touch"];
    if (limb.endsWith("hand")) return ["press", "grip", "touch", "carry"];
    return /^(left|right)_(knee|leg|arm)$/.test(limb) ? ["press", "wrap", "touch"] : ["press", "touch"];
}

/** A miss names a limb or a bone. */
export function limbOf(part: string): string | undefined {
    return LIMBS.has(part) ? part : [...LIMBS].find(([, bone]) => bone === part)?.[0];
}

export function edited({ limb, type, start, end, prop, on, partner, pivot }: Span, changes: Partial<Span>): Span {
    const span: Span = { limb, type, start, end, prop, on, partner, pivot, ...changes };
    if (span.type !== type) Object.assign(span, { pivot: undefined, partner: undefined, on: undefined }, span.type === "touch" && { on: limb === "head" ? "chest" : "head" });
    if (span.type === "touch") span.prop = undefined;
    return span;
}

export function covers({ start, end }: Span, seconds: number): boolean {
    return start <= end ? start < seconds && seconds < end : start < seconds || seconds < end;
}
