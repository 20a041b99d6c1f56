// The bone map: a row for each bone, and edits of it.
import type { Bone, BoneMap } from "sinew";

import { fillSelect, make, words } from "./dom.js";
import type { Model } from "./messages.js";

/** By its name, where only one has that. */
function referenceTo({ joints, jointNumbers }: Model, joint: number): string | number {
    const { name } = joints[joint];
    return name && joints.filter((other) => other.name === name).length === 1 ? name : jointNumbers[joint];
}

export function jointOf(model: Model, map: BoneMap, bone: Bone): number {
    const reference = map.bones[bone];
    return typeof reference === "number" ? model.jointNumbers.indexOf(reference) : model.joints.findIndex(({ name }) => !!name && name === reference);
}

/** A bone that had the joint gets this bone's old one, so that two can be swapped in one step. -1 unmaps it. */
export function remapped(model: Model, map: BoneMap, bone: Bone, joint: number): BoneMap {
    const other = joint < 0 ? undefined : (Object.keys(map.bones) as Bone[]).find((name) => jointOf(model, map, name) === joint);
    return { ...map, bones: { ...map.bones, ...(other && { [other]: map.bones[bone] ?? null }), [bone]: joint < 0 ? null : referenceTo(model, joint) } };
}

export function drawBones(model: Model, map: BoneMap, chosen: Bone | undefined, onChoose: (bone: Bone) => void, onMap: (bone: Bone, joint: number) => void): HTMLElement[] {
    const options = model.joints.map(({ name }, joint): [string, string] => [`${joint}`, name || `joint ${model.jointNumbers[joint]}`]);
    return (Object.keys(model.bones) as Bone[]).map((bone) => {
        const select = fillSelect(make("select", { ariaLabel: words(bone) }), [["-1", "none"], ...options], `${jointOf(model, map, bone)}`);
        select.onchange = (): void => onMap(bone, Number(select.value));
        return make("div", { className: bone === chosen ? "bone chosen" : "bone" }, make("button", { onclick: () => onChoose(bone) }, words(bone)), select);
    });
}
