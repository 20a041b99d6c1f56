#!/usr/bin/env python3
"""Checks the manual without building anything: its links, its quoted code, and that its reference is whole.

tests/docs/run_examples.py says where each kind of example is run.
"""
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GUIDES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Code that needs a compiler or an engine is quoted from a file that a test runs.
QUOTED_FROM = {"c": "examples/*.c", "cmake": "examples/CMakeLists.txt", "csharp": "bindings/dotnet/example/*.cs",
               "gdscript": "bindings/godot/tests/**/*.gd", "python blender": "bindings/blender/tests/*.py"}
RUN_FROM_THE_PAGE = {"sh", "json", "python", "js"}
NO_CODE = {"math", "text"}
BLOCK = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.S | re.M)


def squeeze(text: str) -> str:
    return " ".join(text.split())


def find_unrun_code(page: Path) -> Iterator[str]:
    for language, code in BLOCK.findall(page.read_text()):
        if language in QUOTED_FROM:
            if not any(squeeze(code) in squeeze(source.read_text()) for source in ROOT.glob(QUOTED_FROM[language])):
                yield f"this code is not in {QUOTED_FROM[language]}: {squeeze(code)[:70]}"
        elif language not in RUN_FROM_THE_PAGE | NO_CODE:
            yield f'no test runs a block of "{language}"'


def anchors_of(page: Path) -> set[str]:
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def find_broken_links(page: Path) -> Iterator[str]:
    for link in re.findall(r'(?:\]\(|src=")([^)"]+)', BLOCK.sub("", page.read_text())):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if "://" not in link and (not target.exists() or (anchor and anchor not in anchors_of(target))):
            yield f"the link to {link} leads nowhere"


def find_missing_reference() -> Iterator[str]:
    """The reference is made from the headers' text, and the description by a compiler, so each checks the other."""
    api = json.loads((ROOT / "api/sinew.json").read_text())
    words = {word for page in ROOT.glob("docs/api/*.md") for word in re.findall(r"\w+", page.read_text())}
    for entry in api["functions"] + api["structs"] + api["enums"] + api["constants"] + api["handles"]:
        for named in [entry, *entry.get("fields", []), *entry.get("values", [])]:
            if named["name"] and named["name"] not in words:
                yield f"docs/api lacks {named['name']}"


def main() -> int:
    faults = list(find_missing_reference())
    for page in GUIDES + sorted(ROOT.glob("docs/api/*.md")):
        found = [*find_broken_links(page), *(find_unrun_code(page) if page in GUIDES else [])]
        faults += [f"{page.relative_to(ROOT)}: {fault}" for fault in found]
    for fault in faults:
        print(fault, file=sys.stderr)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
