"""Real meshes and rasters, cooked into the local frame."""

import itertools
import math
import random

import pytest
from heightfields import write_raster

MESHES = [
    "bad_muskau.dxf",
    "delft/ground.obj",
    "delft/testarea.city.json",
    "delft/testarea.obj",
    "game_terrain.fbx",
    "landxml/m3_road_surface.xml",
    "landxml/m3_terrain.xml",
    "landxml/subdivision_feet.xml",
    "mdal_tin.ply",
    "truck_town/town_model.gltf",
    "yokosuka_tinrelief.gml",
]


@pytest.mark.parametrize("name", MESHES)
def test_a_real_mesh_holds_its_bound(talus, data, tmp_path, name):
    source, archive = data / "mesh" / name, tmp_path / "a.talus"
    summary = talus.json("cook", source, "-o", archive, "--max-error", 0.1)
    assert summary["frame"] == "local"
    assert 0 < summary["error_reached_m"] <= 0.1
    assert talus.json("verify", archive, "--source", source)["passed"]
    assert talus.json("info", archive)["levels"][0]["items"] < 4000
    assert talus.json("cook", source, "-o", archive, "--max-error", 0.1)["cells_made"] == 0


def test_the_faults_of_a_real_tin_are_counted(talus, data, tmp_path):
    summary = talus.json("cook", data / "mesh/mdal_tin.ply", "-o", tmp_path / "a.talus")
    assert summary["faces_turned_up"] == 532
    assert summary["zero_area_faces_dropped"] > 7000
    assert summary["t_junctions_closed"] > 0


def test_a_raster_in_degrees_keeps_its_voids_and_its_bound(talus, data, tmp_path):
    source, archive = data / "dem/N42E001.hgt.zip", tmp_path / "a.talus"
    area = ["--around", "1.5,42.6", "--size", 20000]
    summary = talus.json(
        "cook", source, "-o", archive, "--frame", "local", "--max-error", 20, *area
    )
    assert summary["void_pixels"] > 0
    assert talus.json("verify", archive, "--source", source, *area)["passed"]


def write_town(path, size):
    """Rolling ground with a house on every ninth square."""
    jitter = random.Random(1)
    nodes = [
        (
            5 * x + jitter.uniform(-1, 1),
            5 * y + jitter.uniform(-1, 1),
            5 * math.sin(x / 18 + y / 30),
        )
        for y in range(size + 1)
        for x in range(size + 1)
    ]
    lines = [f"v {x:.3f} {y:.3f} {z + lift:.3f}" for lift in (0, 8) for x, y, z in nodes]
    for y, x in itertools.product(range(size), repeat=2):
        first = y * (size + 1) + x + 1
        ring = [first, first + 1, first + size + 2, first + size + 1]
        if x % 3 == 1 and y % 3 == 1:
            for a, b in itertools.pairwise([*ring, first]):
                lines.append(f"f {a} {b} {b + len(nodes)} {a + len(nodes)}")
            ring = [corner + len(nodes) for corner in ring]
        lines.append("f " + " ".join(map(str, ring)))
    path.write_text("\n".join(lines))


def test_the_coarse_tiles_of_a_town_stay_small_enough_to_draw(talus, tmp_path):
    write_town(tmp_path / "town.obj", 180)
    archive, root = tmp_path / "a.talus", tmp_path / "root.obj"
    summary = talus.json("cook", tmp_path / "town.obj", "--up", "z", "-o", archive)
    assert summary["finest_triangles"] > 65000
    assert talus.json("verify", archive)["passed"]
    talus.run("export", archive, "-o", root, "--to", "obj", "--level", 0)
    assert root.read_text().count("\nf ") < 4000


def write_level_grid(path, side, moved=None):
    """Ten by ten squares at a height of 20 m. `moved` gives other places for some vertices."""
    nodes = [(side * x, side * y, 20) for y in range(11) for x in range(11)]
    lines = ["v {} {} {}".format(*(moved or {}).get(i, node)) for i, node in enumerate(nodes)]
    for y, x in itertools.product(range(10), repeat=2):
        a = 11 * y + x + 1
        lines += [f"f {a} {a + 1} {a + 12}", f"f {a} {a + 12} {a + 11}"]
    path.write_text("\n".join(lines))
    return path


@pytest.mark.parametrize(
    ("side", "moved", "place"),
    [
        (200, {60: (5000, 1000, 0)}, "5000, 1000, 0"),
        (2, {60: (9000, 9000, 0), 61: (9002, 9000, 0)}, "9000, 0"),
        (2000, {}, None),
    ],
)
def test_a_kept_stray_gets_a_warning(talus, tmp_path, side, moved, place):
    source = write_level_grid(tmp_path / "a.obj", side, moved)
    summary = talus.json("cook", source, "-o", tmp_path / "a.talus", "--up", "z")
    warnings = [text for text in summary.get("warnings", []) if "stray" in text]
    assert [place in text for text in warnings] == ([True] if moved else [])


def test_a_raster_that_is_named_first_hides_a_mesh(talus, tmp_path):
    grid = (-10, 2, 0, 40, 0, -2)
    raster = write_raster(tmp_path / "a.tif", lambda x, _: x / 10, (25, 25), grid, None)
    mesh, archive = write_level_grid(tmp_path / "a.obj", 2), tmp_path / "a.talus"
    options = ["--up", "z", "--priority", "order"]
    summary = talus.json("cook", raster, mesh, "-o", archive, "--frame", "local", *options)
    assert any("a.obj: it is hidden under" in text for text in summary["warnings"])
    assert talus.json("verify", archive, "--source", raster, mesh, *options)["passed"]
