"""The C# bindings, under Mono. The cases themselves are in tests/csharp."""

import os
import re
import runpy
import shutil

import numpy as np
import pytest
from c_library import (
    FIXTURES,
    HEADER,
    LIBRARY,
    PROGRAM,
    ROOT,
    declared_functions,
    layouts_in,
    run,
    struct_layouts,
)

SOURCES = sorted((ROOT / "bindings/csharp/Runtime").rglob("*.cs"))
TESTS = sorted((ROOT / "tests/csharp").glob("*.cs"))
CASES = re.findall(
    r"^ {8}public static void (\w+)\(\)",
    "".join(path.read_text() for path in TESTS if path.name.endswith("Cases.cs")),
    re.M,
)
MCS = ["mcs", "-langversion:7", "-warn:4", "-warnaserror"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The compiled bindings and cases, and the terrains that those open."""
    folder = tmp_path_factory.mktemp("csharp")
    run(*MCS, "-unsafe", "-debug", "-target:library", f"-out:{folder}/Talus.dll", *SOURCES)
    run(*MCS, "-debug", f"-r:{folder}/Talus.dll", f"-out:{folder}/Cases.exe", *TESTS)

    for path in [FIXTURES / "local.talus", FIXTURES / "globe.talus", ROOT / "examples/valley.osm"]:
        shutil.copy(path, folder)
    shutil.copy(FIXTURES / "local.talus", folder / "stale.talus")
    shutil.copy(FIXTURES / "ground.tif", folder)
    (folder / "valley.toml").write_text("""
        archive = "valley.talus"
        ground.sources = ["hills.tif"]
        area.bounds = [509400, 5189700, 511400, 5191700]
        bake.spacing = 4
        data.osm = "valley.osm"
        [roads]
        [water]
    """)
    for command in [
        "sample hills.tif --size 1024",
        "build valley.toml",
        "bake ground.tif -o stale.talus --z-offset 5",
        "imagery hills.tif -o valley.talus --attribution Invented",
        "export valley.talus --to runtime -o runtime",
    ]:
        run(PROGRAM, *command.split(), cwd=folder)
    return folder


def mono(folder, case, program="Cases.exe"):
    environment = {**os.environ, "LD_LIBRARY_PATH": str(LIBRARY.parent)}
    return run("mono", "--debug", program, case, cwd=folder, env=environment)


@pytest.mark.parametrize("case", CASES)
def test_a_case(folder, case):
    assert mono(folder, case) == ""


def test_each_struct_is_laid_out_as_in_c(folder):
    in_c = struct_layouts(HEADER, ROOT / "include", folder)
    del in_c["talus_job"], in_c["talus_option"]
    assert layouts_in(mono(folder, "PrintLayouts")) == in_c


@pytest.mark.parametrize(
    ("engine", "symbol"), [("Unity", "UNITY_5_3_OR_NEWER"), ("Godot", "GODOT")]
)
def test_an_engine_gets_the_exports_axes_and_ground_that_faces_up(tmp_path, engine, symbol):
    stand_ins = ROOT / "tests/csharp/engines/Engines.cs"
    run(*MCS, "-unsafe", f"-define:{symbol}", f"-out:{tmp_path}/Engine.exe", stand_ins, *SOURCES)
    places = np.array([one.split(",") for one in mono(tmp_path, "", "Engine.exe").split()], float)

    exports = (ROOT / "docs/reference/engine-exports.md").read_text()
    row = re.search(rf"(?m)^\| {engine} \| m \|.*", exports)[0]
    axes = [
        np.eye(3)["XYZ".index(name)] * int(sign + "1")
        for sign, name in re.findall(r"\| ([+-])([XYZ]) ", row)
    ]
    assert np.array_equal(places[:3], axes)

    # In both engines the front is clockwise. So in left-handed Unity it is on the side of the
    # edges' cross product, and in right-handed Godot on the other.
    a, b, c = places[3:].reshape(2, 3, 3).transpose(1, 0, 2)
    fronts = np.cross(b - a, c - a) * (1 if engine == "Unity" else -1)
    assert fronts.tolist() == [[0, 1, 0]] * 2


def test_no_c_function_is_unbound():
    written = "".join(path.read_text() for path in SOURCES if path.parent.name != "Generated")
    called = {name.lower() for name in re.findall(r"(?:Native\.|(?=talus_))(\w+)\(", written)}
    unused = {
        name
        for name in declared_functions(HEADER)
        if not {name, name.removeprefix("talus").replace("_", "")} & called
    }
    # Each but the jobs has a newer form that does all that it does.
    assert unused == {
        "talus_run",
        "talus_stream_open",
        "talus_stream_update",
        "talus_terrain_from_heights",
        "talus_terrain_material",
    }


def test_the_generated_files_are_current():
    generator = runpy.run_path(str(ROOT / "bindings/generate_csharp.py"))
    for path, text in generator["generated_files"]().items():
        assert path.read_text() == text, "run bindings/generate_csharp.py"


def test_il2cpp_can_compile_every_callback():
    """It takes only static methods that bear its attribute."""
    assert [path.name for path in SOURCES if "GetFunctionPointer" in path.read_text()] == [
        "Callbacks.cs"
    ]
    text = (ROOT / "bindings/csharp/Runtime/Interop/Callbacks.cs").read_text()
    fields = dict(re.findall(r"(\w+) = (On\w+)", text))
    marked = re.findall(r"\[MonoPInvokeCallback\(typeof\(\w+\)\)\]\s+static \w+ (\w+)\(", text)
    given = [fields[name] for name in re.findall(r"GetFunctionPointerForDelegate\((\w+)\)", text)]
    assert sorted(given) == sorted(marked) != []


def test_the_guides_examples_compile(folder):
    blocks = re.findall(r"(?s)```csharp\n(.*?)```", (ROOT / "docs/guides/csharp.md").read_text())
    assert len(blocks) > 3
    types = [block for block in blocks if block.startswith("sealed class")]
    statements = "".join(block for block in blocks if block not in types)
    (folder / "Guide.cs").write_text(f"""
        using System; using System.Collections.Generic; using System.IO; using Talus;
        abstract class Guide {{
            protected Vector3d eye, forward;
            protected abstract void Log(string text);
            protected abstract void Free(TileKey key);
            protected abstract void Upload(TileKey key, IntPtr texels, int bytes);
            protected abstract void Draw(Patch patch);
            protected abstract void SetShape(CollisionPiece piece);
            protected abstract void RemoveShape(TileKey key);
            public void Run() {{ {statements} }}
        }}
        {"".join(types)}
    """)
    run("mcs", "-langversion:7", "-target:library", "-r:Talus.dll", "Guide.cs", cwd=folder)
