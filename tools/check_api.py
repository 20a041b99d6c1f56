#!/usr/bin/env -S python3 -B
"""Holds the promise that a program built against one release runs against every later one.

Every line of tests/compat/api_*.txt (a function's type, a field's type and offset, a struct's size, a constant's value)
must still be true of the headers, and the libraries must export just what the headers declare. Only a struct that is
made to grow may gain fields, and only past its old size. layout32_*.txt holds the same for 32-bit targets.

Usage: check_api.py BUILD_FOLDER
       check_api.py --list > tests/compat/api_vN.txt     when a release is made
       check_api.py --list-32 > tests/compat/layout32_vN.txt
"""
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterator

from describe_api import FROZEN, GROWING, describe_api, list_layouts

ROOT = Path(__file__).resolve().parent.parent
INCLUDES = "".join(f"#include <sinew/{header.name}>\n" for header in sorted((ROOT / "include/sinew").glob("*.h")))
COMPILE = ["clang", "-x", "c", "-", f"-I{ROOT / 'include'}"]


def run(command: list[str], text: str = "") -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def facts(node: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each fact as its text, and a C expression for the number that ends it."""
    name: str = node.get("name", "")
    if node["kind"] == "FunctionDecl" and name.startswith("snw_") and not node.get("inline"):
        yield f"function {name}: {node['type']['qualType']}", ""
    if node["kind"] == "RecordDecl" and name.startswith("snw_") and node.get("completeDefinition"):
        yield f"size {name} is", f"sizeof(struct {name})"
    for member in node.get("inner", []):
        if member["kind"] == "FieldDecl" and name.startswith("snw_"):
            field = member["name"]
            yield f"field {name}.{field}: {member['type']['qualType']} at", f"offsetof(struct {name}, {field})"
        elif member["kind"] == "EnumConstantDecl" and member["name"].startswith("SNW_"):
            yield f"constant {member['name']} is", member["name"]


def list_api() -> list[str]:
    tree = json.loads(run([*COMPILE, "-fsyntax-only", "-Xclang", "-ast-dump=json"], INCLUDES))
    calls = [
        f'printf("{text} %ld\\n", (long){number});' if number else f'puts("{text}");'
        for node in tree["inner"]
        for text, number in facts(node)
    ]
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/list"
        run([*COMPILE, "-o", program], INCLUDES + "#include <stdio.h>\nint main(void) {" + "\n".join(calls) + "}")
        macros = re.findall(r"^#define (SNW_(?!VERSION|API)\w+) (.+)", run([*COMPILE, "-E", "-dM"], INCLUDES), re.M)
        return sorted(run([program]).splitlines() + [f"macro {name} is {value}" for name, value in macros])


def find_breaks(old: list[str], api: set[str]) -> Iterator[str]:
    for line in old:
        size = re.fullmatch(r"size (\w+) is (\d+)", line)
        fields = [field for field in api if size and field.startswith(f"field {size[1]}.")]
        may_grow = size and size[1] not in FROZEN and (size[1] in GROWING or ".struct_size:" in "".join(fields))
        if line not in api and not may_grow:
            yield f"no longer holds: {line}"
        for field in fields:
            if size and field not in old and int(field.split()[-1]) < int(size[2]):
                yield f"leaves no room for {field}: a new field goes past byte {size[2]}"


def find_faults(build: Path) -> list[str]:
    api = set(list_api())
    layouts_32 = set(list_layouts(describe_api(ROOT / "include"), "32"))
    faults = [
        f"{listing.name} {fault}"
        for pattern, facts_now in (("api_*.txt", api), ("layout32_*.txt", layouts_32))
        for listing in sorted((ROOT / "tests/compat").glob(pattern))
        for fault in find_breaks(listing.read_text().splitlines(), facts_now)
    ]
    declared = {line.split()[1].rstrip(":") for line in api if line.startswith("function ")}
    table = run(["nm", "-D", "--defined-only", "-j", str(build / "libsinew.so"), str(build / "libsinew_io.so")])
    exported = {line.split("@")[0] for line in table.splitlines() if line and not line.endswith(":")}
    faults += [f"exported, but in no header: {name}" for name in sorted(exported - declared)]
    return faults + [f"in a header, but not exported: {name}" for name in sorted(declared - exported)]


def main() -> int:
    if len(sys.argv) != 2:
        print(__doc__, file=sys.stderr)
        return 2
    if sys.argv[1] == "--list-32":
        print(*list_layouts(describe_api(ROOT / "include"), "32"), sep="\n")
        return 0
    is_listing = sys.argv[1] == "--list"
    lines = list_api() if is_listing else find_faults(Path(sys.argv[1]))
    for line in lines:
        print(line)
    return int(bool(lines) and not is_listing)


if __name__ == "__main__":
    sys.exit(main())
