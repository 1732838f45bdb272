"""libtalus_runtime as a game gets it: small, and with nothing but the C API showing."""

import functools
import http.server
import math
import re
import threading

import pytest
from c_library import (
    FIXTURES,
    HEADER,
    LIBRARY,
    PROGRAM,
    ROOT,
    compile_c,
    declared_functions,
    run,
    struct_layouts,
)

FIRST_HEADER = FIXTURES / "include/talus/talus.h"

# The C and C++ libraries, then the six that the manual names.
SYSTEM = {"ld-linux-x86-64", "ld-linux-aarch64", "libc", "libgcc_s", "libm", "libstdc++"}
OWN = {"libdeflate", "libfmt", "libhwy", "libsqlite3", "libxxhash", "libzstd"}


def test_it_needs_only_the_libraries_that_the_manual_names():
    needed = set(re.findall(r"\(NEEDED\).*\[(.*?)\.so", run("readelf", "-d", LIBRARY)))
    assert needed - SYSTEM == OWN
    # Those bring no others with them.
    loaded = set(re.findall(r"^\s*(\S+?)\.so\S* =>", run("ldd", LIBRARY), re.M))
    assert loaded - SYSTEM == OWN


def test_it_exports_the_c_api_without_the_jobs():
    symbols = run("nm", "-D", "--defined-only", LIBRARY).splitlines()
    assert {line.split()[-1] for line in symbols} == declared_functions(HEADER) - {"talus_run"}


def test_the_first_releases_structs_keep_their_layout(tmp_path):
    first = struct_layouts(FIRST_HEADER, FIXTURES / "include", tmp_path)
    assert len(first) == 13
    assert struct_layouts(FIRST_HEADER, ROOT / "include", tmp_path) == first
    assert declared_functions(FIRST_HEADER) <= declared_functions(HEADER)


@pytest.mark.parametrize("library", ["talus_runtime", "talus"])
def test_a_program_of_the_first_release_gets_the_same_answers(tmp_path, library):
    source = ROOT / "tests/c_api/first_release.c"
    program = compile_c(source, tmp_path / "old", FIXTURES / "include", library)
    # As it prints with the library that had that header.
    assert run(program, FIXTURES / "local.talus").splitlines() == [
        "4 materials, road at 624.16, 75.84 below",
        "2 tiles, 0 indices, 0 drawn, 25 patches, 2305, at 624.16",
        "3 materials, default at 624.18, 75.82 below",
        "3 tiles, 3729 indices, 1 drawn, 0 patches, 0, at 624.18",
    ]


def test_libtalus_opens_a_url(tmp_path):
    run(PROGRAM, "export", FIXTURES / "local.talus", "--to", "runtime", "-o", tmp_path / "files")
    program = compile_c(ROOT / "examples/queries.c", tmp_path / "queries", library="talus")
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        fetched = run(program, f"http://127.0.0.1:{server.server_port}/files/")
        server.shutdown()
    assert fetched == run(program, FIXTURES / "local.talus")


def test_what_a_program_fills_in_can_grow_without_meeting_padding(tmp_path):
    """A new field in what was padding would get an older program's rubbish."""
    layouts = struct_layouts(HEADER, ROOT / "include", tmp_path)
    filled = set(re.findall(r"\bconst (talus_\w+)\* \w+[,)]", HEADER.read_text()))
    first = struct_layouts(FIRST_HEADER, FIXTURES / "include", tmp_path)
    assert {"talus_stream_settings", "talus_focus"} <= filled
    for name in (filled | {"talus_material"}) - set(first):
        size, *_, last = layouts[name]
        assert sum(map(int, last.split("@")[1].split("+"))) == int(size), name


def test_the_ball_rests_in_the_crater_and_without_one_rolls_on(tmp_path):
    program = compile_c(ROOT / "examples/game_loop.c", tmp_path / "game_loop")
    assert re.findall(r"\[(libtalus.*?)\.so", run("readelf", "-d", program)) == ["libtalus_runtime"]

    def play(*arguments):
        output = run(program, *arguments)
        assert output.startswith("the ball rests")
        x, y, z, _, drawn, lowest, changed = map(float, re.findall(r"-?\d[\d.]*", output))
        return (x, y), z - 0.5, drawn, lowest, changed

    # The hillside is 9 m high at the crater's centre, and the crater is 4 m deep.
    place, foot, drawn, lowest, changed = play()
    assert math.dist(place, (120, 200)) < 2.5
    assert 4.7 < lowest <= 5
    assert foot == pytest.approx(lowest, abs=0.05)
    assert drawn == pytest.approx(foot, abs=0.05)
    # The finest tile there and its parent, of five in all.
    assert changed == 2

    place, foot, drawn, lowest, changed = play("--no-crater")
    assert place[0] < 60
    assert foot == pytest.approx(0, abs=0.05)
    assert (lowest, changed) == (7.5, 0)


def test_the_references_examples_compile(tmp_path):
    page = (ROOT / "docs/reference/c-api.md").read_text()
    blocks = re.findall(r"(?s)```c\n(.*?)```", page)
    assert len(blocks) > 3
    head = """
        #include <stdio.h>
        #include <talus/talus.h>
        talus_terrain terrain; talus_stream stream; talus_camera camera;
        void check(talus_status), place_tree(const talus_instance*);
        void start_read(void*, const char*, talus_reply), upload(const talus_tile_buffers*);
        void free_tile(talus_tile_key), draw_patch(const talus_patch*);
    """
    source = tmp_path / "examples.c"
    source.write_text(head + "".join(f"void f{i}(void) {{\n{b}}}\n" for i, b in enumerate(blocks)))
    run("cc", "-std=c99", "-Wall", "-Werror", "-fsyntax-only", f"-I{ROOT / 'include'}", source)
