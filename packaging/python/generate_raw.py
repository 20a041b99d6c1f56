"""Writes sinew/raw.py, the ctypes form of every constant, struct and function in api/sinew.json."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

SCALARS = {"bool": "c_bool", "char": "c_char", "float": "c_float", "double": "c_double", "size_t": "c_size_t"}
HEAD = '''"""Sinew's C API, name for name. It checks nothing, so a wrong pointer crashes as it would in C.

Generated from api/sinew.json. The headers are its manual.
"""

import ctypes as _c

from ._libraries import sinew as _sinew
from ._libraries import sinew_io as _sinew_io

'''


def spell(kind: dict[str, Any], enums: set[str]) -> str:
    if "array" in kind:
        return f"({spell(kind['array'], enums)} * {kind['count']})"
    if "callback" in kind:
        parts = [kind["callback"]["returns"], *kind["callback"]["parameters"]]
        return f"_c.CFUNCTYPE({', '.join(spell(part, enums) for part in parts)})"
    if "pointer" in kind:
        target = kind["pointer"]
        if target.get("name") in ("void", "FILE"):
            return "_c.c_void_p"
        return "_c.c_char_p" if target.get("name") == "char" else f"_c.POINTER({spell(target, enums)})"
    name: str = kind["name"]
    if name in enums:
        return "_c.c_int32"
    if name.startswith("snw_"):
        return name
    return "None" if name == "void" else "_c." + SCALARS.get(name, "c_" + name.removesuffix("_t"))


def generate(api: dict[str, Any]) -> str:
    enums = {enum["name"] for enum in api["enums"]}
    values = [*api["constants"], *(value for enum in api["enums"] for value in enum["values"])]
    lines = [f"{value['name']} = {value['value']!r}" for value in values]
    # All are declared before any has fields, since a struct may point at itself or at a later one.
    for struct in api["handles"] + api["structs"]:
        lines.append(f"\n\nclass {struct['name']}(_c.Structure):\n    {struct.get('doc', '')!r}\n    __slots__ = ()")
    lines.append("\n")
    for struct in api["structs"]:
        name, fields = struct["name"], []
        for field in struct["fields"]:
            kind = spell(field["type"], enums)
            if "callback" in field["type"]:
                lines.append(f"{name}_{field['name']} = {kind}")
            fields.append(f"    ({field['name']!r}, {kind}),")
        lines += [f"{name}._fields_ = [", *fields, "]"]
    for function in api["functions"]:
        name = function["name"]
        parameters = ", ".join(spell(parameter["type"], enums) for parameter in function["parameters"])
        lines.append(f"{name} = _{function['library']}.{name}")
        lines.append(f"{name}.restype, {name}.argtypes = {spell(function['returns'], enums)}, [{parameters}]")
    return HEAD + "\n".join(lines) + "\n"


if __name__ == "__main__":
    sys.stdout.write(generate(json.loads(Path(sys.argv[1]).read_bytes())))
