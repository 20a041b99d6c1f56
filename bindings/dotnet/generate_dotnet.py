#!/usr/bin/env python3
"""Writes the raw layer of the C# package: each struct and enum of the API, and each function in Sinew.Raw.Api.

Usage: generate_dotnet.py api/sinew.json OUT.cs LAYOUT.txt

LAYOUT.txt lists each struct's size and offsets on 64 bits, as the C compiler gave them, for the tests.
"""
import json
import sys
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

Json = dict[str, Any]

PRIMITIVES = {"void": "void", "bool": "Flag", "char": "byte", "uint8_t": "byte", "uint16_t": "ushort", "int32_t": "int",
              "uint32_t": "uint", "int64_t": "long", "uint64_t": "ulong", "size_t": "nuint", "float": "float",
              "double": "double"}


def pascal(name: str) -> str:
    return "".join(word.capitalize() for word in name.lower().removeprefix("snw_").split("_"))


def member(enum: str, value: str) -> str:
    """The value's name, less the words at its start that its enum's name has."""
    words = value.lower().split("_")
    for word in enum.split("_"):
        if len(words) > 1 and words[0] == word:
            words.pop(0)
    return pascal("_".join(words))


def comment(entry: Json) -> list[str]:
    return [f"/// <summary>{escape(' '.join(entry['doc'].split()))}</summary>"] if "doc" in entry else []


def block(head: str, lines: list[str]) -> list[str]:
    return [head, "{", *(f"    {line}" for line in lines), "}"]


class Generator:
    def __init__(self, api: Json) -> None:
        self.api = api
        self.opaque = {entry["name"] for entry in api["handles"]} | {"FILE"}
        self.functions = {entry["name"] for entry in api["functions"]}
        self.arrays: dict[str, list[str]] = {}

    def spell(self, kind: Json) -> str:
        if "array" in kind:
            return self.array_of(kind["array"], kind["count"])
        if "callback" in kind or kind.get("pointer", {}).get("name") in self.opaque:
            return "IntPtr"
        if "pointer" in kind:
            return f"{self.spell(kind['pointer'])}*"
        return PRIMITIVES.get(kind["name"]) or pascal(kind["name"])

    def array_of(self, kind: Json, count: int) -> str:
        """A struct of `count` fields, since C# has inline arrays only of numbers."""
        item = self.spell(kind)
        is_text = kind.get("name") == "char"
        name = f"Text{count}" if is_text else f"{item[0].upper()}{item[1:]}Array{count}"
        lines = [f"private {item} {', '.join(f'item{index}' for index in range(count))};",
                 f"public Span<{item}> AsSpan() => MemoryMarshal.CreateSpan(ref item0, {count});",
                 f"public ref {item} this[int index] => ref AsSpan()[index];"]
        if is_text:
            lines.append("public override string ToString() => Utf8.Read(AsSpan());")
        self.arrays[name] = block(f"public struct {name}", lines)
        return name

    def write_enum(self, enum: Json) -> list[str]:
        lines = [line for value in enum["values"]
                 for line in (*comment(value), f"{member(enum['name'], value['name'])} = {value['value']},")]
        return comment(enum) + block(f"public enum {pascal(enum['name'])}", lines)

    def write_struct(self, struct: Json) -> list[str]:
        name, lines = pascal(struct["name"]), []
        for field in struct["fields"]:
            key = pascal(field["name"])
            lines += [*comment(field), f"public {self.spell(field['type'])} {key}{'Value' if key == name else ''};"]
        init = f"snw_init_{struct['name'][4:]}"
        if init in self.functions:
            lines += ["/// <summary>The library's defaults. Start from these, and not from <c>new</c>.</summary>",
                      f"public static {name} Default",
                      f"{{ get {{ {name} def; Raw.Api.{init}(&def, (nuint)sizeof({name})); return def; }} }}"]
        return comment(struct) + block(f"public unsafe partial struct {name}", lines)

    def write_function(self, function: Json) -> list[str]:
        def spell(kind: Json) -> str:
            return "bool" if kind.get("name") == "bool" else self.spell(kind)

        parameters = ", ".join(
            f"{'[MarshalAs(UnmanagedType.U1)] ' * (spell(entry['type']) == 'bool')}{spell(entry['type'])} "
            f"@{entry['name']}" for entry in function["parameters"])
        returns = spell(function["returns"])
        return [*comment(function),
                f'[DllImport("{function["library"]}", CallingConvention = CallingConvention.Cdecl)]',
                *["[return: MarshalAs(UnmanagedType.U1)]"] * (returns == "bool"),
                f"public static extern {returns} {function['name']}({parameters});"]

    def write(self) -> list[str]:
        flags = [value for enum in self.api["enums"] if not enum["name"] for value in enum["values"]]
        api: list[str] = []
        for entry in self.api["constants"] + flags:
            kind = "int" if isinstance(entry["value"], int) else "double"
            api += [*comment(entry), f"public const {kind} {entry['name']} = {entry['value']};"]
        api += [line for function in self.api["functions"] for line in self.write_function(function)]
        types = [line for enum in self.api["enums"] if enum["name"] for line in self.write_enum(enum)]
        types += [line for struct in self.api["structs"] for line in self.write_struct(struct)]
        types += [line for lines in self.arrays.values() for line in lines]
        return ["// <auto-generated/>", "#pragma warning disable CS0169, CS1591", "using System;",
                "using System.Runtime.InteropServices;", *block("namespace Sinew", types),
                *block("namespace Sinew.Raw", block("public static unsafe partial class Api", api))]


def main() -> None:
    description, target, layout = map(Path, sys.argv[1:])
    api = json.loads(description.read_text(encoding="utf-8"))
    target.write_text("\n".join(Generator(api).write()) + "\n", encoding="utf-8")
    layout.write_text("".join(
        " ".join(map(str, [pascal(struct["name"]), struct["size"]["64"],
                           *(field["offset"]["64"] for field in struct["fields"])])) + "\n"
        for struct in api["structs"]), encoding="utf-8")


if __name__ == "__main__":
    main()
