import { LAYOUTS } from "./api.js";
import type { Address } from "./api.js";
import { sizeOf } from "./core.js";
import type { Scene } from "./formats.js";
import { bytesOf, jsonFile } from "./hooks.js";
import type { Hooks, InputFile } from "./hooks.js";
import type { Resource } from "./owned.js";
import type { Scope } from "./scope.js";

const SCENE_SIZES = Object.fromEntries(Object.keys(LAYOUTS.snw_scene_sizes.fields).map((field) => {
    const name = `snw_${field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)}`;
    return [field, sizeOf(name in LAYOUTS ? name : `${name}_def`)];
}));

export function putInput(scope: Scope, file: InputFile, { log, files }: Hooks): Address {
    const bytes = bytesOf(file);
    return scope.put("snw_input_def", { bytes: scope.bytes(bytes), size: bytes.length, log, files });
}

/** The address of its snw_scene_def, which lasts as long as the resource. */
export function readScene(scope: Scope, resource: Resource, scene: Scene | InputFile, hooks: Hooks): Address {
    const { raw } = scope.core, file = jsonFile("scene.json", scene);
    const loaded = scope.address((out) => raw.snw_load_scene_from(scope.text(file.name), putInput(scope, file, hooks), out, scope.error));
    return raw.snw_get_sized_scene_def(resource.own(loaded, raw.snw_destroy_scene_file), scope.put("snw_scene_sizes", SCENE_SIZES));
}
