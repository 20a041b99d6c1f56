#!/usr/bin/env python3
"""Writes docs/api, the C API's reference, from the public headers: one page for each.

Usage: write_reference.py            writes it
       write_reference.py --check    fails where it is stale
"""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "docs/api"
NOTICE = "<!-- tools/write_reference.py makes this page from the headers. -->"
# A header's top level is a row of these.
TOKEN = re.compile(r"""
    (?P<comment>/\*.*?\*/)
  | (?P<type>(?:typedef\ )?(?:struct|enum)\ (?:\w+\ )?\{(?:/\*.*?\*/|[^}])*\}\ ?\w*;)
  | (?P<inline>static\ inline\ [^{]*)\{.*?\n\}
  | (?P<declaration>(?:SNW_API|typedef)[^;]*;|\#define\ (?!SNW_API|SINEW_)[^\n]*)(?:\ +(?P<trailing>/\*.*?\*/))?
  | \#[^\n]* | (?P<gap>\n\n)""", re.S | re.X)
MEMBER = r"(?:(?P<above>/\*(?:(?!\*/).)*\*/)\s*)?(?P<code>[^\s/]{body}){end}(?: +(?P<beside>/\*.*?\*/))?"
FIELD = re.compile(MEMBER.format(body="[^;]*", end=";"), re.S)
ENUMERATOR = re.compile(MEMBER.format(body=r"(?:(?!/\*)[^,])*", end=",?"), re.S)


def to_markdown(comment: str | None) -> str:
    """A comment's paragraphs, with its names as code and the manual's pages as links."""
    text = re.sub(r"^ *\* ?", "", (comment or "").removeprefix("/*").removesuffix("*/"), flags=re.M)
    text = "\n\n".join(" ".join(paragraph.split()) for paragraph in text.split("\n\n")).strip()
    parts = text.split("`")
    for index in range(0, len(parts), 2):
        plain = re.sub(r"\b(?:snw|SNW)_[\w*]+", r"`\g<0>`", parts[index])
        plain = re.sub(r"\bdocs/(\w+\.md)", r"[\1](../\1)", plain)
        parts[index] = re.sub(r"\bsinew/(\w+)\.h", r"[\1.h](\1.md)", plain).replace("<", "&lt;")
    return "`".join(parts)


def describe_type(text: str, comment: str) -> str:
    is_struct = "struct" in text[:text.index("{")]
    name = text[text.rindex("}") + 1:].strip(" ;") or "Flags and constants"
    rows = []
    for member in (FIELD if is_struct else ENUMERATOR).finditer(text[text.index("{") + 1:text.rindex("}")]):
        meaning = " ".join(to_markdown(member[place]) for place in ("above", "beside")).strip()
        rows.append(f"| `{' '.join(member['code'].split())}` | {meaning} |".replace("\n\n", " "))
    table = "\n".join([f"| {'field' if is_struct else 'value'} | meaning |", "|---|---|", *rows])
    return "\n\n".join(filter(None, [f"### {name}", comment, table]))


def describe_declarations(declarations: list[str], comment: str) -> str:
    """A comment is about the declaration under it or, where it starts in the plural, about all up to the next gap."""
    count = len(declarations) if re.match(r"(Both|These|Neither|Each(?! \w+'s)) ", comment) else 1
    names = [re.findall(r"(?:snw|SNW)_\w+(?=\(|\)\(|;)|(?<=#define )\w+", text)[0] for text in declarations[:count]]
    if not comment and names[0].startswith("snw_init_"):
        comment = "Fills the struct with its defaults. Pass `sizeof` the struct as `size`."
    code = "\n".join(["```c", *declarations[:count], "```"])
    rest = [describe_declarations([declaration], "") for declaration in declarations[count:]]
    return "\n\n".join(filter(None, [f"### {', '.join(names)}", code, comment, *rest]))


def describe_header(text: str) -> Iterator[str]:
    comment = ""
    run: list[str] = []
    for token in TOKEN.finditer(re.sub(r"/\* clang-format o\w+ \*/", "", text) + "\n\n"):
        code = token["declaration"] or token["inline"]
        if run and not code:
            yield describe_declarations(run, comment)
            comment, run = "", []
        if code:
            code = code.strip() + ";" if token["inline"] else re.sub(r"\n {8}", "\n", code.removeprefix("SNW_API "))
            run.append(" ".join(filter(None, [code, token["trailing"]])))
        elif token["type"]:
            yield describe_type(token["type"], comment)
            comment = ""
        elif section := re.fullmatch(r"/\* -+ (.*?) -+ \*/", token["comment"] or ""):
            yield f"## {section[1]}"
        elif token["comment"]:
            comment = to_markdown(token["comment"])
        elif token["gap"] and comment:
            yield comment
            comment = ""


def make_pages() -> dict[Path, str]:
    pages, rows = {}, []
    for header in sorted(ROOT.glob("include/sinew/*.h")):
        top, body = header.read_text().split("#ifndef", 1)
        summary = to_markdown(top.strip())
        body = re.sub(r"/\* Sinew's own build.*?#endif", "", "#ifndef" + body, flags=re.S)
        sections = [NOTICE, f"# sinew/{header.name}", summary, *describe_header(body)]
        pages[FOLDER / f"{header.stem}.md"] = "\n\n".join(sections) + "\n"
        first_sentence = re.split(r"(?<=\.)\s", summary)[0]
        rows.append(f"| [{header.name}]({header.stem}.md) | {first_sentence} |")
    introduction = "Start with [base.h](base.md), which gives the conventions that every call follows."
    table = "\n".join(["| header | subject |", "|---|---|", *rows])
    return pages | {FOLDER / "README.md": "\n\n".join([NOTICE, "# C API reference", introduction, table]) + "\n"}


def main() -> int:
    if sys.argv[1:] not in ([], ["--check"]):
        print(__doc__, file=sys.stderr)
        return 2
    pages = make_pages()
    if sys.argv[1:]:
        if {path: path.read_text() for path in FOLDER.glob("*.md")} == pages:
            return 0
        print("docs/api is stale: run tools/write_reference.py", file=sys.stderr)
        return 1
    FOLDER.mkdir(exist_ok=True)
    for path in FOLDER.glob("*.md"):
        path.unlink()
    for path, text in pages.items():
        path.write_text(text)
    return 0


if __name__ == "__main__":
    sys.exit(main())
