"""Writes the structs and imports of the C# bindings from talus.h. Run it after changing that."""

import re
from dataclasses import dataclass
from html import escape
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HEADER = ROOT / "include/talus/talus.h"
FOLDER = ROOT / "bindings/csharp/Runtime/Generated"

# Types that users see, named so as not to clash with those of Unity and Godot.
PUBLIC = {
    "talus_area": "GroundArea",
    "talus_brush": "Brush",
    "talus_camera": "StreamCamera",
    "talus_crater": "Crater",
    "talus_edited_area": "EditedArea",
    "talus_focus": "CollisionFocus",
    "talus_ground": "GroundPoint",
    "talus_height_range": "HeightRange",
    "talus_hit": "GroundHit",
    "talus_instance": "Instance",
    "talus_layer": "TileLayer",
    "talus_patch": "Patch",
    "talus_ray": "GroundRay",
    "talus_sample_box": "SampleBox",
    "talus_shape": "InstanceShape",
    "talus_span_kind": "SpanKind",
    "talus_status": "TalusStatus",
    "talus_surface": "Surface",
    "talus_tile_entry": "TileEntry",
    "talus_vertex_block": "VertexBlock",
    "talus_world_part": "WorldPart",
}
SIMPLE = {
    "char": "byte",
    "double": "double",
    "float": "float",
    "int8_t": "sbyte",
    "int32_t": "int",
    "int64_t": "long",
    "size_t": "UIntPtr",
    "talus_bool": "int",
    "talus_tile_key": "TileKey",
    "uint8_t": "byte",
    "uint16_t": "ushort",
    "uint32_t": "uint",
    "uint64_t": "ulong",
    "void": "void",
    "double[2]": "Vector2d",
    "double[3]": "Vector3d",
    "double[16]": "Matrix4d",
    "int32_t[2]": "Int2",
}
# Handles that a NativeObject owns.
OWNED = re.compile(r"talus_(terrain|source|executor|stream|checkpoint|collision_stream)")
COMMENT = r"(?:/\*((?:(?!\*/).)*)\*/\n *)?"
KEYWORDS = {"from", "in", "into", "out"}


@dataclass
class Declared:
    """A field or a parameter."""

    name: str
    c_type: str
    stars: str = ""

    @property
    def type(self) -> str:
        return type_name(self.c_type) + self.stars


def pascal(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_") if word.lower() != "talus")


def camel(name: str) -> str:
    text = pascal(name)
    return ("@" if name in KEYWORDS else "") + text[0].lower() + text[1:]


def type_name(c_type: str) -> str:
    if c_type == "callback":
        return "IntPtr"
    return SIMPLE.get(c_type) or PUBLIC.get(c_type) or "Native" + pascal(c_type)


def declared(text: str) -> Declared:
    if callback := re.search(r"\(\*(\w+)\)", text):
        return Declared(callback[1], "callback")
    found = re.fullmatch(r"(\w+)(\**) (\w+)(\[\d+\])?", re.sub(r"\s?\bconst\b", "", text).strip())
    if not found:
        raise ValueError(f"{HEADER}: cannot read the declaration `{text}`")
    return Declared(found[3], found[1] + (found[4] or ""), found[2])


def summary(comment: str) -> list[str]:
    words = escape(re.sub(r"\s*\n\s*\*\s*", " ", comment).strip(), quote=False)
    return [f"/// <summary>{words}</summary>"] if words else []


def block(head: list[str], body: list[str]) -> list[str]:
    return [*head, "{", *(f"    {line}" if line else "" for line in body), "}"]


def visibility(c_type: str) -> str:
    return "public" if c_type in PUBLIC else "internal"


def enum_lines(name: str, body: str) -> list[str]:
    members = []
    for comment, member, value in re.findall(COMMENT + r"(TALUS_\w+) = (\d+)", body, re.S):
        members += [*summary(comment), f"{pascal(member.lower().removeprefix(name))} = {value},"]
    return block([f"{visibility(name)} enum {type_name(name)}"], members)


def field_lines(comment: str, field: Declared, is_public: bool) -> list[str]:
    name, hidden = pascal(field.name), camel(field.name)
    if field.name == "struct_size":
        return ["internal UIntPtr StructSize;"]
    about = summary(comment) if is_public else []
    if field.c_type == "talus_bool":
        access = f"get => {hidden} != 0; set => {hidden} = value ? 1 : 0;"
        return [f"int {hidden};", *about, f"public bool {name} {{ {access} }}"]
    enum = re.match(r" A (talus_\w+)\.", comment)
    return [*about, f"public {type_name(enum[1]) if enum else field.type} {name};"]


def struct_lines(comment: str, name: str, body: str) -> list[str]:
    is_public = name in PUBLIC
    fields = []
    for about, text in re.findall(COMMENT + r"(\w[^;]*);", body, re.S):
        fields += field_lines(about, declared(text), is_public)
    kind = "public partial" if is_public else "internal unsafe"
    attributes = f'[StructLayout(LayoutKind.Sequential), NativeName("{name}")]'
    about = summary(comment) if is_public else []
    return block([*about, attributes, f"{kind} struct {type_name(name)}"], fields)


def passed(function: str, parameter: Declared) -> tuple[str, str, str]:
    """Its types in the import and in the checked call, and how one becomes the other."""
    name, kind = camel(parameter.name), parameter.type
    if kind == "UIntPtr":
        return kind, "long", f"Size({name})"
    if kind == "TileKey":
        return "long", kind, f"{name}.Packed"
    if OWNED.fullmatch(parameter.c_type + parameter.stars) and not function.endswith("_close"):
        return kind, "NativeObject", f"new {kind} {{ Id = {name}.Id }}"
    return kind, kind, name


def function_lines(result: str, name: str, text: str) -> list[str]:
    parameters = [declared(" ".join(one.split())) for one in text.split(",") if one != "void"]
    ways = {camel(parameter.name): passed(name, parameter) for parameter in parameters}
    imported = ", ".join(f"{way[0]} {key}" for key, way in ways.items())
    lines = [
        "[DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]",
        f"internal static extern {declared(result + ' result').type} {name}({imported});",
    ]
    if result != "talus_status":
        return lines
    checked = ", ".join(f"{way[1]} {key}" for key, way in ways.items())
    body = [f"Check({name}({', '.join(way[2] for way in ways.values())}));"]
    body += [f"GC.KeepAlive({key});" for key, way in ways.items() if way[1] == "NativeObject"]
    return [*lines, "", *block([f"internal static void {pascal(name)}({checked})"], body)]


def joined(parts: list[list[str]]) -> list[str]:
    return [line for part in parts for line in ["", *part]][1:]


def source_file(lines: list[str]) -> str:
    head = [
        "// bindings/generate_csharp.py writes this file from talus.h.",
        "using System;",
        "using System.Runtime.InteropServices;",
        "",
        "namespace Talus",
    ]
    return "\n".join(block(head, lines)) + "\n"


def generated_files() -> dict[Path, str]:
    header = HEADER.read_text().partition("/* Jobs.")[0]
    enums = re.findall(r"typedef enum (\w+) \{(.*?)\} \1;", header, re.S)
    structs = re.findall(COMMENT + r"typedef struct (\w+) \{(.*?)\} \2;", header, re.S)
    functions = re.findall(r"^TALUS_API ([^(;]*?)\s(talus_\w+)\(([^;]*)\);", header, re.M)
    types = [enum_lines(*enum) for enum in enums] + [struct_lines(*one) for one in structs]
    imports = joined([function_lines(*function) for function in functions])
    return {
        FOLDER / "Types.cs": source_file(joined(types)),
        FOLDER / "Imports.cs": source_file(
            block(["internal static unsafe partial class Native"], imports)
        ),
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for path, text in generated_files().items():
        path.write_text(text)
