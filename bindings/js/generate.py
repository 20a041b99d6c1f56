#!/usr/bin/env python3
"""Writes the raw layer of the JavaScript binding from api/sinew.json, and the symbols that each module exports.

Usage: generate.py API.ts EXPORTS_FOLDER
"""
import json
import os
import re
import sys
from pathlib import Path
from typing import Any

Node = dict[str, Any]

API: Node = json.loads((Path(__file__).parents[2] / "api/sinew.json").read_text(encoding="utf-8"))
STRUCTS = {struct["name"]: struct for struct in API["structs"]}
ENUMS = {enum["name"]: enum for enum in API["enums"] if enum["name"]}
MOTION_HEADERS = "base rig analysis edit contact retarget job input io script_file scene_file".split()
# A browser has no disk, and a page that replays a report would be a thirtieth of its download.
LEFT_OUT = re.compile(r"snw_(open_output|commit_outputs?|flush_output|get_output_(stream|temporary_path)"
                      r"|load_(scene|script)|save_(clips?|script|bone_map)|open_tracker_file|write_job_report)$")
UNIT = re.compile(r"_(per_s|m_s2?|rad_s|n_m|n_s|kg_m[23]|m|s|rad|kg|n)$")
# An array's count, which the binding fills in, and how many of its items make one.
COUNTS = {
    "snw_shape_def": {"points_m": ("point_count", 1), "indices": ("triangle_count", 3), "children": ("child_count", 1)},
    "snw_water_def": {"surface_corners_m": ("surface_triangle_count", 3)},
    "snw_item_def": {"grips": ("grip_count", 1)},
    "snw_ragdoll_def": {"bodies": ("body_count", 1), "joints": ("joint_count", 1)},
}


def camel(name: str) -> str:
    return re.sub(r"_(.)", lambda match: match[1].upper(), name.lower())


def type_name(name: str) -> str:
    return camel(name.removeprefix("snw"))


def field_name(name: str) -> str:
    return camel(UNIT.sub("", name))


def enum_values(enum: Node) -> dict[str, int]:
    prefix = os.path.commonprefix([value["name"] for value in enum["values"]]).rpartition("_")[0] + "_"
    return {camel(value["name"].removeprefix(prefix)): value["value"] for value in enum["values"]}


def is_a_def(struct: Node) -> bool:
    return bool(struct["fields"][0]["name"] == "struct_size")


def layout_of(kind: Node) -> Any:
    if "array" in kind:
        return {"array": layout_of(kind["array"]), "count": kind["count"]}
    if "pointer" in kind:
        target = kind["pointer"]
        is_known = "pointer" in target or target["name"] in (*STRUCTS, "double", "uint32_t", "int32_t", "uint8_t")
        return "text" if target.get("name") == "char" else {"pointer": layout_of(target)} if is_known else "uint32_t"
    return "uint32_t" if "callback" in kind or kind["name"] == "size_t" else kind["name"]


def typescript_of(layout: Any, is_given: bool) -> str:
    if isinstance(layout, dict) and "array" in layout:
        inner = layout["array"]
        return "string" if inner == "char" else f"{'readonly ' * is_given}{typescript_of(inner, is_given)}[]"
    if isinstance(layout, dict):
        inner = typescript_of(layout["pointer"], True)
        flat = " | ArrayLike<number>" if layout["pointer"] == "snw_vec3" else ""
        return f"Address | {inner} | ArrayLike<{inner}>{flat}" if is_given else "Address"
    if layout in STRUCTS:
        is_partial = is_given and not is_a_def(STRUCTS[layout]) and layout not in ("snw_vec3", "snw_quat")
        return f"Partial<{type_name(layout)}>" if is_partial else type_name(layout)
    return type_name(layout) if layout in ENUMS else {"bool": "boolean", "text": "string | null"}.get(layout, "number")


def comment(node: Node, indent: str = "") -> str:
    unit = UNIT.search(node["name"]) if "offset" in node else None
    text = " ".join(filter(None, [f"({unit[1].replace('_', ' ')})" if unit else "", node.get("doc")]))
    return f"{indent}/** {text} */\n" if text else ""


def describe_struct(struct: Node) -> tuple[str, Node]:
    counts, is_def = COUNTS.get(struct["name"], {}), is_a_def(struct)
    offsets = {field["name"]: field["offset"]["32"] for field in struct["fields"]}
    hidden = {"struct_size", "reserved", *(count for count, _ in counts.values())}
    text, fields = f"{comment(struct)}export interface {type_name(struct['name'])} {{\n", {}
    for field in (field for field in struct["fields"] if field["name"] not in hidden):
        name, layout = field_name(field["name"]), layout_of(field["type"])
        if name in fields:
            raise SystemExit(f"two fields of {struct['name']} would both be called {name}")
        count = counts.get(field["name"])
        fields[name] = [offsets[field["name"]], layout, *([offsets[count[0]], count[1]] if count else [])]
        text += f"{comment(field, '    ')}    {name}{'?' * is_def}: {typescript_of(layout, is_def)};\n"
    return text + "}\n", {"size": struct["size"]["32"], "isDef": is_def, "fields": fields}


def describe_function(function: Node) -> str:
    """WebAssembly passes a struct by its address, and returns one through a first argument."""
    def scalar(kind: Node) -> str:
        return "bigint" if kind.get("name") == "uint64_t" else "number"

    parameters = [f"{parameter['name']}_: {scalar(parameter['type'])}" for parameter in function["parameters"]]
    result = function["returns"].get("name")
    parameters = ["result: Address"] * (result in STRUCTS) + parameters
    returns = "void" if result == "void" or result in STRUCTS else scalar(function["returns"])
    return f"{comment(function, '    ')}    {function['name']}({', '.join(parameters)}): {returns};\n"


def main() -> None:
    functions = [function for function in API["functions"] if not LEFT_OUT.match(function["name"])]
    structs = {name: describe_struct(struct) for name, struct in STRUCTS.items()}
    flags = [value for enum in API["enums"] if not enum["name"] for value in enum["values"]]
    parts = ['// Made by generate.py from api/sinew.json.\nimport type { Layout } from "./layout.js";\n',
             "/** A place in the module's memory. */\nexport type Address = number;\n"]
    parts += [f"export const {each['name']} = {each['value']};\n" for each in API["constants"] + flags]
    parts += [f"{comment(enum)}export type {type_name(name)} = {' | '.join(map(json.dumps, enum_values(enum)))};\n"
              for name, enum in ENUMS.items()]
    parts += [text for text, _ in structs.values()]
    parts += ["export interface Structs {\n", *(f"    {name}: {type_name(name)};\n" for name in STRUCTS), "}\n",
              "export interface Functions {\n", *map(describe_function, functions), "}\n",
              "export const ENUMS: Record<string, Record<string, number>> = "
              f"{json.dumps({name: enum_values(enum) for name, enum in ENUMS.items()})};\n",
              "export const LAYOUTS: Record<keyof Structs, Layout> = "
              f"{json.dumps({name: layout for name, (_, layout) in structs.items()}, separators=(',', ':'))};\n"]
    Path(sys.argv[1]).write_text("".join(parts), encoding="utf-8")
    motion = [function for function in functions if Path(function["header"]).stem in MOTION_HEADERS]
    for name, exported in ("motion", motion), ("physics", functions):
        symbols = ["malloc", "free", *(function["name"] for function in exported)]
        Path(sys.argv[2], f"{name}.exports").write_text("".join(f"_{symbol}\n" for symbol in symbols), encoding="utf-8")


if __name__ == "__main__":
    main()
