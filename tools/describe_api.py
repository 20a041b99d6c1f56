#!/usr/bin/env python3
"""Writes api/sinew.json, the description of the public API that bindings are generated from: see docs/bindings.md.

Usage: describe_api.py            writes it
       describe_api.py --check    fails where it is stale
"""
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Node = dict[str, Any]
ROOT = Path(__file__).resolve().parent.parent
DESCRIPTION = ROOT / "api/sinew.json"
FORMAT_VERSION = 1
# By the width of a pointer. The targets of one width must agree on every layout.
TARGETS = {"64": ["x86_64-linux-gnu", "x86_64-windows-msvc", "aarch64-linux-android"],
           "32": ["wasm32-unknown-emscripten", "armv7-linux-androideabi"]}
# Beside those that start with struct_size: the library owns these, or is given their size.
GROWING = """snw_analysis snw_asset_info snw_body_info snw_census_entry snw_clip_info snw_contact snw_event snw_gate
    snw_hand_state snw_joint_info snw_miss snw_player_info snw_query_hit snw_ragdoll_info snw_rig_info snw_shape_part
    snw_verdict snw_walker_info snw_water_sample snw_mechanism_info snw_job_info""".split()
# It starts with struct_size, but programs copy the one that the library hands out.
FROZEN = ["snw_script_file"]


def public_headers(include: Path) -> list[Path]:
    return sorted(include.glob("sinew/*.h"))


def run_clang(include: Path, target: str, flags: list[str], code: str = "") -> str:
    with tempfile.TemporaryDirectory() as folder:
        # So that no target's C library is needed. sinew/math.h is left out: a binding cannot call inline code.
        Path(folder, "stdio.h").write_text("typedef struct FILE FILE;\n")
        command = ["clang", "-x", "c", "-", f"--target={target}", "-ffreestanding", "-nostdlibinc", f"-I{folder}",
                   f"-I{include}", "-DSINEW_MATH_H", *flags]
        text = "".join(f"#include <sinew/{header.name}>\n" for header in public_headers(include)) + code
        return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def read_declarations(include: Path) -> list[Node]:
    flags = ["-fsyntax-only", "-fparse-all-comments", "-Xclang", "-ast-dump=json"]
    declarations: list[Node] = json.loads(run_clang(include, TARGETS["64"][0], flags))["inner"]
    return declarations


def evaluate(include: Path, target: str, expressions: list[str]) -> dict[str, int]:
    """Constant expressions on a target that need not run here."""
    code = "".join(f"long long value_{index} = {text};\n" for index, text in enumerate(expressions))
    values = re.findall(r"@value_(\d+) = .* i64 (-?\d+)", run_clang(include, target, ["-S", "-emit-llvm", "-o-"], code))
    return {expressions[int(index)]: int(value) for index, value in values}


def members(node: Node, kind: str) -> list[Node]:
    return [member for member in node.get("inner", []) if member.get("kind") == kind]


def is_struct(node: Node) -> bool:
    return node["kind"] == "RecordDecl" and node.get("name", "").startswith("snw_") and "completeDefinition" in node


def measure(include: Path, declarations: list[Node], bits: str) -> dict[str, int]:
    """Every size, alignment, offset and enumerator, by its expression in C."""
    expressions = [member["name"] for node in declarations for member in members(node, "EnumConstantDecl")]
    for node in filter(is_struct, declarations):
        expressions += [f"sizeof({node['name']})", f"_Alignof({node['name']})"]
        expressions += [f"offsetof({node['name']}, {field['name']})" for field in members(node, "FieldDecl")]
    first, *others = (evaluate(include, target, expressions) for target in TARGETS[bits])
    differing = [text for other in others for text in expressions if other[text] != first[text]]
    if differing:
        sys.exit(f"the {bits}-bit targets disagree on {', '.join(differing)}")
    return first


def parse_type(text: str) -> Node:
    """From clang's spelling."""
    text = text.strip()
    if callback := re.fullmatch(r"(.+?)\(\*\)\((.*)\)", text):
        parameters = [parse_type(part) for part in callback[2].split(",") if part != "void"]
        return {"callback": {"returns": parse_type(callback[1]), "parameters": parameters}}
    if array := re.fullmatch(r"(.+?)\[(\d+)\](.*)", text):
        return {"array": parse_type(array[1] + array[3]), "count": int(array[2])}
    if pointer := re.fullmatch(r"(.+)\* *(const)?", text):
        return {"pointer": parse_type(pointer[1])} | ({"const": True} if pointer[2] else {})
    named = re.fullmatch(r"(const )?(?:struct |enum )?(\w+)", text)
    if not named or not re.fullmatch(r"snw_\w+|u?int\d+_t|size_t|_Bool|bool|char|int|float|double|void|FILE", named[2]):
        sys.exit(f"the type \"{text}\" cannot be bound alike on every platform")
    return {"name": named[2].replace("_Bool", "bool")} | ({"const": True} if named[1] else {})


def comment_text(node: Node) -> str:
    return " ".join([node.get("text", ""), *map(comment_text, node.get("inner", []))])


def describe(node: Node, **facts: object) -> Node:
    words = " ".join(map(comment_text, members(node, "FullComment"))).split()
    is_prose = words and not words[0].startswith(("----", "clang-format"))
    return {"name": node["name"], **facts} | ({"doc": " ".join(words)} if is_prose else {})


def describe_struct(node: Node, layouts: dict[str, dict[str, int]]) -> Node:
    def by_width(expression: str) -> dict[str, int]:
        return {bits: values[expression] for bits, values in layouts.items()}

    name = node["name"]
    fields = [describe(field, type=parse_type(field["type"]["qualType"]),
                       offset=by_width(f"offsetof({name}, {field['name']})")) for field in members(node, "FieldDecl")]
    is_def = fields[0]["name"] == "struct_size" and name not in FROZEN
    growth = "struct_size" if is_def else "result" if name in GROWING else "fixed"
    return describe(node, growth=growth, size=by_width(f"sizeof({name})"), alignment=by_width(f"_Alignof({name})")) | {
        "fields": fields}


def describe_function(node: Node, headers: dict[str, str]) -> Node:
    header = next(name for name, text in headers.items() if re.search(rf"SNW_API[^;]*\b{node['name']}\(", text))
    library = "sinew_io" if headers[header].startswith("/* libsinew_io") else "sinew"
    parameters = [{"name": parameter["name"], "type": parse_type(parameter["type"]["qualType"])}
                  for parameter in members(node, "ParmVarDecl")]
    returns = parse_type(node["type"]["qualType"].split("(")[0])
    return describe(node, library=library, header=header, returns=returns, parameters=parameters)


def describe_macros(include: Path) -> list[Node]:
    """Those that stand for a number."""
    macros = run_clang(include, TARGETS["64"][0], ["-E", "-dM"])
    names = sorted(re.findall(r"^#define (SNW_(?!API)\w+) \S", macros, re.M))
    floats = dict(re.findall(r"^#define (SNW_\w+) \(?(-?\d+[.e][\de-]*)\)?$", macros, re.M))
    wholes = evaluate(include, TARGETS["64"][0], [name for name in names if name not in floats])
    return [{"name": name, "value": float(floats[name]) if name in floats else wholes[name]} for name in names]


def describe_api(include: Path) -> Node:
    declarations = read_declarations(include)
    layouts = {bits: measure(include, declarations, bits) for bits in TARGETS}
    headers = {f"sinew/{header.name}": header.read_text() for header in public_headers(include)}
    own = [node for node in declarations if node.get("name", "").startswith("snw_") and not node.get("inline")]
    structs = [describe_struct(node, layouts) for node in own if is_struct(node)]
    handles = {node["name"]: describe(node) for node in own if node["kind"] == "TypedefDecl"
               and node["type"]["qualType"].startswith("struct ") and all(node["name"] != s["name"] for s in structs)}
    enums = [describe({"name": None} | node) | {"values": [describe(value, value=layouts["64"][value["name"]])
                                                           for value in members(node, "EnumConstantDecl")]}
             for node in declarations if node["kind"] == "EnumDecl"]
    return {"format": FORMAT_VERSION, "constants": describe_macros(include), "enums": enums,
            "handles": list(handles.values()), "structs": structs,
            "functions": [describe_function(node, headers) for node in own if node["kind"] == "FunctionDecl"]}


def list_layouts(api: Node, bits: str) -> list[str]:
    """As lines of tests/compat."""
    lines = [f"size {struct['name']} is {struct['size'][bits]}" for struct in api["structs"]]
    return sorted(lines + [f"field {struct['name']}.{field['name']}: at {field['offset'][bits]}"
                           for struct in api["structs"] for field in struct["fields"]])


def lay_out(value: object, indent: str = "") -> str:
    """One function, field or enumerator a line, so that changes merge and read well."""
    if isinstance(value, list):
        return "[\n" + ",\n".join(indent + " " + lay_out(item, indent + " ") for item in value) + f"\n{indent}]"
    if isinstance(value, dict) and {"functions", "fields", "values"} & value.keys():
        return "{" + ", ".join(f'"{key}": {lay_out(item, indent)}' for key, item in value.items()) + "}"
    return json.dumps(value)


def main() -> int:
    if sys.argv[1:] not in ([], ["--check"]):
        print(__doc__, file=sys.stderr)
        return 2
    text = lay_out(describe_api(ROOT / "include")) + "\n"
    if not sys.argv[1:]:
        DESCRIPTION.write_text(text)
    elif DESCRIPTION.read_text() != text:
        print("api/sinew.json is stale: run tools/describe_api.py", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
