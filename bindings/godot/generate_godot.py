#!/usr/bin/env python3
"""Writes the raw layer of the Godot add-on: a static method of SinewNative for each function that its scripts call.

Usage: generate_godot.py api/sinew.json ADDON_FOLDER OUT.c

A method takes the function's inputs, and returns its output, or an Array of several. Sizes, capacities and the error
are filled in for it. After a failure it returns false, 0, null or an empty value, and SinewNative.get_error() gives the
cause. src/call.h says how values are converted.
"""
import json
import re
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]

KINDS = {"bool": "BOOL", "int32_t": "INT32", "uint32_t": "UINT32", "uint64_t": "UINT64", "size_t": "UINT64",
         "double": "DOUBLE", "snw_vec3": "VEC3", "snw_quat": "QUAT", "snw_pose": "POSE", "snw_log": "LOG",
         "snw_body_pose": "BYTES", "snw_skin_vertex": "BYTES", "uint8_t": "BYTES"}
# How many items a pointer in a result has.
FIELD_COUNTS = {("snw_rig_info", "joints"): "owner->joint_count", ("snw_rig_info", "bones"): "SNW_BONE_COUNT",
                ("snw_ragdoll_info", "bodies"): "owner->body_count",
                ("snw_ragdoll_info", "bone_bodies"): "SNW_BONE_COUNT"}
# And how many an output has, where no capacity follows it.
OUTPUT_COUNTS = {"snw_infer_bones": "SNW_BONE_COUNT",
                 "snw_get_clip_joints": "snw_get_rig_info(snw_get_clip_info(clip)->rig)->joint_count"}
# Results whose opaque pointers belong to the handle that was asked.
LENDERS = ["snw_job_info"]
# What the hand-written functions use.
SHARED = ["snw_world", "snw_rig", "snw_body_pose", "snw_body_id"]


def spell(kind: Json) -> str:
    """The type in C."""
    const = " const" if kind.get("const") else ""
    return f"{spell(kind['pointer'])} *{const}" if "pointer" in kind else f"{kind['name']}{const}"


class Generator:
    def __init__(self, api: Json) -> None:
        self.structs = {entry["name"]: entry for entry in api["structs"]}
        self.enums = {entry["name"] for entry in api["enums"]}
        self.handles = {entry["name"] for entry in api["handles"]}
        self.functions = {entry["name"]: entry for entry in api["functions"]}
        self.made: set[str] = set()
        self.made_structs: list[str] = []
        self.lines: list[str] = []

    def define(self, name: str, kind: str, size: str, more: str = "") -> str:
        if name not in self.made:
            self.made.add(name)
            self.lines.append(f'const c_type type_{name} = {{"{name}", TYPE_{kind}, {size}, {more}}};')
        return name

    def type_of(self, kind: Json) -> str | None:
        """The name of the type's description, which is written if need be. None where scripts cannot have it."""
        if "array" in kind:
            if kind["array"].get("name") == "char":
                return self.define("chars", "CHARS", "1")
            item = self.type_of(kind["array"])
            size = f"{kind['count']} * sizeof({spell(kind['array'])})"
            return item and self.define(f"{item}_{kind['count']}", "ARRAY", size, f"&type_{item}")
        if "pointer" in kind:
            return self.type_of_pointer(kind["pointer"])
        name: str = kind.get("name", "")
        if name in KINDS or name in self.enums:
            return self.define(name, KINDS.get(name, "INT32"), f"sizeof({name})")
        if name.endswith("_id"):
            return self.define(name, "ID", f"sizeof({name})")
        return self.type_of_struct(name) if name in self.structs else None

    def type_of_pointer(self, target: Json) -> str | None:
        name: str = target.get("name", "")
        if name == "char":
            return self.define("text", "TEXT", "sizeof(void *)")
        if name in self.handles:
            if name not in self.made:
                self.lines.append(f"static void destroy_{name}(void *pointer) {{ snw_destroy_{name[4:]}(pointer); }}")
            return self.define(name, "HANDLE", "sizeof(void *)", f".destroy = destroy_{name}")
        item = self.type_of(target)
        return item and self.define(f"{item}_pointer", "POINTER", "sizeof(void *)", f"&type_{item}")

    def type_of_struct(self, name: str) -> str:
        if name in self.made_structs:
            return name
        self.made_structs.append(name)
        self.lines.append(f"extern const c_type type_{name};")
        rows = []
        for field in self.structs[name]["fields"]:
            key, count = field["name"], "NULL"
            kind = None if key == "struct_size" else self.type_of(field["type"])
            if (name, key) in FIELD_COUNTS:
                count = f"count_{name}_{key}"
                self.lines.append(f"static size_t {count}(const void *given) {{ const {name} *owner = given; "
                                  f"(void)owner; return (size_t){FIELD_COUNTS[name, key]}; }}")
            if kind:
                rows.append(f'    {{.name = "{key}", offsetof({name}, {key}), &type_{kind}, {count}}},')
        more = ""
        if rows:
            self.lines += [f"static c_field fields_{name}[] = {{", *rows, "};"]
            more = f".fields = fields_{name}, {len(rows)},"
        if name in LENDERS:
            more += ".lends_handles = true,"
        if f"snw_init_{name[4:]}" in self.functions:
            self.lines.append(f"static void init_{name}(void *def, size_t size) {{ snw_init_{name[4:]}(def, size); }}")
            more += f".init = init_{name}"
        return self.define(name, "STRUCT", f"sizeof({name})", more)

    def need(self, kind: Json, function: str) -> str:
        name = self.type_of(kind)
        if not name:
            sys.exit(f"generate_godot.py: {function} has a parameter that scripts cannot give or take")
        return f"&type_{name}"

    def write_function(self, name: str) -> None:
        function = self.functions[name]
        body: list[str] = []
        arguments: list[str] = []
        outputs: dict[str, Json] = {}
        for parameter in function["parameters"]:
            key, kind = parameter["name"], parameter["type"]
            if key.startswith("out_"):
                outputs[key] = kind.get("pointer") or kind["array"]
                arguments.append(key)
            elif key in ("error", "allocator", "capacity"):
                arguments.append({"error": "&last_error", "allocator": "NULL", "capacity": "count"}[key])
            elif outputs and key.endswith("size"):
                arguments.append(f"sizeof *{list(outputs)[-1]}")
            else:
                body.append(f"{spell(kind)} {key} = {{0}}; call_read(call, {self.need(kind, name)}, (void *)&{key});")
                arguments.append(key)
        body.append("if (call->is_refused) return;")
        body += self.invoke(function, f"{name}({', '.join(arguments)})", outputs, "count" in arguments)
        self.lines += [f"static void call_{name}(script_call *call) {{", *(f"    {line}" for line in body), "}"]

    def invoke(self, function: Json, call: str, outputs: dict[str, Json], has_capacity: bool) -> list[str]:
        name, returns = function["name"], function["returns"]
        succeeds = {"snw_status": f"{call} == SNW_OK", "void": f"({call}, true)"}.get(returns.get("name"), call)
        if not outputs:
            if returns.get("name") in ("snw_status", "void"):
                return [f"*call->result = variant_bool({succeeds});"]
            if returns.get("pointer", {}).get("name") in self.structs:
                return [f"call_give(call, {self.need(returns['pointer'], name)}, {call});"]
            return [f"{spell(returns)} result = {call};", f"call_give(call, {self.need(returns, name)}, &result);"]
        values = [f"{spell(output)} {key}[1] = {{0}};" for key, output in outputs.items()]
        if len(outputs) > 1:
            return [*values, "*call->result = variant_empty(VARIANT_TYPE(ARRAY));", f"if (!({succeeds})) return;",
                    *(f"call_give_part(call, {self.need(output, name)}, {key});" for key, output in outputs.items())]
        (out, output), = outputs.items()
        kind = self.need(output, name)
        if has_capacity:
            return [f"{spell(output)} *{out} = NULL; size_t count = 0; count = {call};",
                    f"if (({out} = call_allocate(call, count, sizeof *{out}))) {call};",
                    f"call_give_list(call, {kind}, {out}, count);"]
        if name in OUTPUT_COUNTS:
            return [f"size_t count = (size_t){OUTPUT_COUNTS[name]};",
                    f"{spell(output)} *{out} = call_allocate(call, count, sizeof *{out});",
                    f"call_give_list(call, {kind}, {out}, {out} && {succeeds} ? count : 0);"]
        can_be_empty = output.get("name") in self.structs and not output["name"].endswith("_id")
        return [*values, f"call_give(call, {kind}, {succeeds} ? {out} : {'NULL' if can_be_empty else out});"]


def main() -> None:
    description, addon, target = map(Path, sys.argv[1:])
    api = json.loads(description.read_text(encoding="utf-8"))
    scripts = "".join(path.read_text(encoding="utf-8") for path in addon.rglob("*.gd"))
    used = {f"snw_{word}".lower() for word in re.findall(r"\bSinewNative\.(\w+)", scripts)}
    generator = Generator(api)
    for name in SHARED:
        generator.type_of({"pointer": {"name": name}})
    names = sorted(used & generator.functions.keys())
    for name in names:
        generator.write_function(name)
    constants = [entry["name"] for enum in api["enums"] for entry in enum["values"]]
    constants += [entry["name"] for entry in api["constants"] if isinstance(entry["value"], int)]
    headers = sorted({entry["header"] for entry in api["functions"]})
    target.write_text("\n".join([
        "/* Written by generate_godot.py. */", '#include "call.h"', *(f'#include "{header}"' for header in headers),
        *generator.lines,
        "const script_function library_functions[] = {",
        *(f'    {{"{name[4:]}", call_{name}}},' for name in names), "    {0}};",
        "const script_constant library_constants[] = {",
        *(f'    {{"{name[4:]}", {name}}},' for name in constants), "    {0}};",
        "const c_type *const library_structs[] = {",
        *(f"    &type_{name}," for name in generator.made_structs), "    NULL};", ""]), encoding="utf-8")


if __name__ == "__main__":
    main()
