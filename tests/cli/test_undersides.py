"""A local cook keeps the faces that are meant to point down, and mends those that are not."""

import base64
import csv
import itertools
import json
import random
import re
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("_in_own_folder")


def sheet(west, south, side, height, quads=1):
    """Triangles that face up, on a square. The height is a number, or a function of x and y."""
    level = height if callable(height) else lambda *_: height
    triangles = []
    for i, k in itertools.product(range(quads), repeat=2):
        xs, ys = (
            west + side / quads * np.array([i, i + 1]),
            south + side / quads * np.array([k, k + 1]),
        )
        a, b, c, d = (
            (xs[x], ys[y], level(xs[x], ys[y])) for x, y in [(0, 0), (1, 0), (1, 1), (0, 1)]
        )
        triangles += [(a, b, c), (a, c, d)]
    return np.array(triangles, float)


def strip(west, height):
    """600 m by 2 m, which is more than one cell of a cook."""
    return np.vstack([sheet(west + 2 * i, 0, 2, height, 2) for i in range(300)])


def turned(triangles):
    return triangles[:, ::-1]


def block(west, south, side, low, high):
    """A closed box, wound outwards."""
    ring = [(west, south), (west + side, south), (west + side, south + side), (west, south + side)]
    walls = []
    for a, b in itertools.pairwise([*ring, ring[0]]):
        walls += [((*a, low), (*b, low), (*b, high)), ((*a, low), (*b, high), (*a, high))]
    return np.vstack([sheet(west, south, side, high), walls, turned(sheet(west, south, side, low))])


def normals(triangles):
    """As long as the triangles' areas."""
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2


def area_facing_down(triangles):
    return -np.minimum(normals(triangles)[:, 2], 0).sum()


def write_obj(*parts):
    lines = []
    for triangle in np.vstack(parts):
        lines += [*("v {} {} {}".format(*corner) for corner in triangle), "f -3 -2 -1"]
    Path("level.obj").write_text("\n".join(lines))
    return "level.obj"


def exported(talus, *options):
    """The triangles of a.talus with z up, and the normals at their corners."""
    talus.run("export", "a.talus", "-o", "out.obj", "--to", "obj", "--force", *options)
    rows = [line.split() for line in Path("out.obj").read_text().splitlines() if line]
    points, ways = (np.array([r[1:4] for r in rows if r[0] == k], float) for k in ("v", "vn"))
    faces = [[corner.split("/") for corner in r[1:]] for r in rows if r[0] == "f"]
    return (
        values[np.array([[int(corner[place]) - 1 for corner in face] for face in faces])]
        for values, place in [(points, 0), (ways, 2)]
    )


def cook(talus, source, *options):
    summary = talus.json("cook", source, "-o", "a.talus", "--max-error", 0.02, *options)
    assert talus.json("verify", "a.talus", "--source", source)["passed"]
    return summary


GROUND = sheet(0, 0, 40, 0, 8)
BRIDGE = block(10, 10, 10, 5, 6)
# The top of a cliff reaches 3 m farther east than its foot.
CLIFF = np.array(
    [
        triangle
        for (x0, z0), (x1, z1) in itertools.pairwise([(0, 8), (23, 8), (20, 0), (40, 0)])
        for triangle in [
            ((x0, 0, z0), (x1, 0, z1), (x1, 40, z1)),
            ((x0, 0, z0), (x1, 40, z1), (x0, 40, z0)),
        ]
    ],
    float,
)


@pytest.mark.parametrize(
    ("parts", "area"),
    [
        pytest.param([GROUND, BRIDGE], 100, id="bridge"),
        pytest.param([GROUND, block(10, 10, 10, 0, 3)], 100, id="house on the ground's vertices"),
        pytest.param([turned(block(0, 0, 10, 0, 3))], 100, id="room seen from inside"),
        pytest.param([GROUND, turned(sheet(5, 5, 10, 3))], 100, id="ceiling with no roof"),
        pytest.param([CLIFF], 120, id="overhang"),
        pytest.param([turned(GROUND), turned(BRIDGE)], 100, id="all inside out"),
        pytest.param([GROUND[:100], turned(GROUND[100:]), BRIDGE], 100, id="some ground flipped"),
        pytest.param([turned(GROUND)], 0, id="upside down"),
        pytest.param([turned(GROUND), turned(sheet(5, 5, 10, 3))], 0, id="two decks upside down"),
        pytest.param([turned(GROUND), sheet(5, 5, 10, 3)], 0, id="roof on flipped ground"),
        pytest.param([GROUND, turned(sheet(50, 0, 10, 3))], 0, id="flipped island"),
        pytest.param([GROUND, turned(sheet(5, 5, 10, 0.05))], 0, id="flipped decal"),
        pytest.param([sheet(9, 9, 10, -4), turned(GROUND)], 0, id="small floor, wide lid"),
        pytest.param([GROUND, turned(GROUND)], 0, id="both sides drawn"),
    ],
)
def test_what_faces_down_in_the_export(talus, parts, area):
    summary = cook(talus, write_obj(*parts), "--up", "z")
    assert (summary.get("undersides_kept", 0) > 0) == (area > 0)
    triangles, corner_normals = exported(talus)
    assert area_facing_down(triangles) == pytest.approx(area, abs=0.01)
    assert (np.einsum("ijk,ik->ij", corner_normals, normals(triangles)) > 0).all()


@pytest.mark.parametrize("seed", range(3))
def test_faces_that_are_wound_at_random_are_all_turned_up(talus, seed):
    dice = random.Random(seed)
    roofs = [sheet(4 * i, 30, 2, 4) for i in range(10)]
    faces = np.vstack([GROUND, sheet(5, 5, 10, 3, 3), *roofs])
    cook(talus, write_obj([t[:: dice.choice([1, -1])] for t in faces]), "--up", "z")
    assert area_facing_down(next(exported(talus))) == 0


@pytest.mark.parametrize("is_inside_out", [False, True])
def test_a_bridge_stays_a_solid_and_heights_come_from_its_top(talus, is_inside_out):
    parts = [turned(part) if is_inside_out else part for part in (GROUND, BRIDGE)]
    cook(talus, write_obj(*parts), "--up", "z")
    triangles = next(exported(talus))
    bridge = triangles[triangles[:, :, 2].min(axis=1) > 1]
    volume = np.einsum("ij,ij", bridge[:, 0], normals(bridge)) / 3
    assert volume == pytest.approx(100, abs=0.01)
    (answer,) = csv.DictReader(
        talus.run("query", "a.talus", input="x,y\n15,14\n").stdout.splitlines()
    )
    assert float(answer["height"]) == pytest.approx(6)


def test_a_cave_has_its_ceiling_at_every_level_on_any_number_of_threads(talus):
    def floor(x, y):
        return np.sin(x / 3) * np.cos(y / 4)

    ceiling = turned(sheet(0, 0, 100, lambda x, y: 6 + floor(y, x), 100))
    source = write_obj(sheet(0, 0, 100, floor, 100), ceiling)
    summary = cook(talus, source, "--up", "z", "--threads", 1)
    assert summary["undersides_kept"] == len(ceiling)
    counts = []
    for level in (0, 1):
        triangles = next(exported(talus, "--level", level))
        assert ((normals(triangles)[:, 2] < 0) == (triangles[:, 0, 2] > 3)).all()
        assert area_facing_down(triangles) == pytest.approx(100 * 100, rel=0.01)
        counts.append(len(triangles))
    assert counts[0] < 4000 < counts[1]
    first = Path("out.obj").read_text()
    Path("a.talus").unlink()
    talus.run("cook", source, "-o", "a.talus", "--max-error", 0.02, "--up", "z", "--threads", 3)
    next(exported(talus, "--level", 1))
    assert Path("out.obj").read_text() == first


def test_a_mirrored_gltf_node_is_not_inside_out(talus):
    y_up = np.vstack([GROUND, BRIDGE]).reshape(-1, 3)[:, [0, 2, 1]] * [1, 1, -1]
    data = y_up.astype("<f4").tobytes()
    accessors = [
        {
            "bufferView": 0,
            "byteOffset": 36 * first,
            "count": 3 * count,
            "type": "VEC3",
            "componentType": 5126,
        }
        for first, count in [(0, len(GROUND)), (len(GROUND), len(BRIDGE))]
    ]
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    scene = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0}, {"mesh": 1, "scale": [-1, 1, 1], "translation": [40, 0, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": i}}]} for i in (0, 1)],
        "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data), "uri": uri}],
    }
    Path("level.gltf").write_text(json.dumps(scene))
    cook(talus, "level.gltf")
    triangles = next(exported(talus))
    assert set(triangles[normals(triangles)[:, 2] < 0][:, :, 2].flat) == {5}


def write_named(name, *parts):
    return Path(write_obj(*parts)).rename(name)


@pytest.mark.parametrize(
    ("floor", "above", "area"),
    [
        pytest.param(GROUND, sheet(5, 5, 10, 3), 100, id="ceiling"),
        pytest.param(GROUND, sheet(5, 5, 10, lambda x, _: (x - 5) / 2, 5), 0, id="embankment"),
        pytest.param(turned(GROUND), sheet(5, 5, 10, 3), 0, id="both upside down"),
    ],
)
def test_a_downward_file_over_another(talus, floor, above, area):
    files = write_named("floor.obj", floor), write_named("above.obj", turned(above))
    talus.run("cook", *files, "-o", "a.talus", "--up", "z")
    assert area_facing_down(next(exported(talus))) == pytest.approx(area)


def test_a_ceiling_is_judged_again_when_a_floor_far_along_it_changes(talus):
    ceiling = write_named("ceiling.obj", turned(np.vstack([strip(0, 3), strip(600, 3)])))
    files = ceiling, write_named("west.obj", strip(0, 0)), write_named("east.obj", strip(600, 0))
    talus.run("cook", *files, "-o", "a.talus", "--up", "z")
    assert area_facing_down(next(exported(talus))) == pytest.approx(1200 * 2)
    write_named("east.obj", strip(600, 2))
    talus.run("cook", *files, "-o", "a.talus", "--up", "z")
    assert area_facing_down(next(exported(talus))) == 0


def test_cad_exports_take_a_ceiling_for_the_top_and_do_not_subtract_it(talus):
    cook(talus, write_obj(turned(block(0, 0, 10, 0, 3))), "--up", "z")
    assert talus.json("export", "a.talus", "-o", "room.dxf")["area_m2"] == 100
    summary = talus.json("export", "a.talus", "-o", "room.xml", "--to", "landxml")
    assert summary["covered_area_left_out_m2"] == 100
    points = re.findall(r"<P id=[^>]*>([^<]*)", Path("room.xml").read_text())
    assert {float(point.split()[2]) for point in points} == {3}


def test_a_small_place_with_many_faces_has_a_cheap_root(talus):
    dice = random.Random(1)
    places = [(dice.uniform(0, 90), dice.uniform(0, 90)) for _ in range(500)]
    cook(talus, write_obj(*(block(x, y, 5, 0, 3 + x / 9) for x, y in places)), "--up", "z")
    root, finest = talus.json("info", "a.talus")["levels"]
    assert root["items"] < 4000 < finest["items"]
