#!/usr/bin/env python3
"""Holds the promise that a program built against one release runs against every later one.

Every line of tests/compat/api_*.txt (a function's type, a field's type and offset, a constant's value) must still be
true of the headers, and the libraries must export just what the headers declare.

Usage: check_api.py BUILD_FOLDER
       check_api.py --list > tests/compat/api_vN.txt     when a release is made
"""
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterator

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
        return sorted(run([program]).splitlines())


def find_faults(build: Path) -> list[str]:
    api = set(list_api())
    faults = [
        f"{listing.name} no longer holds: {line}"
        for listing in sorted((ROOT / "tests/compat").glob("api_*.txt"))
        for line in listing.read_text().splitlines()
        if line not in api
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
    is_listing = sys.argv[1] == "--list"
    lines = list_api() if is_listing else find_faults(Path(sys.argv[1]))
    for line in lines:
        print(line)
    return int(bool(lines) and not is_listing)


if __name__ == "__main__":
    sys.exit(main())
