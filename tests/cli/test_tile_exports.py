import math
from collections import Counter, defaultdict

import numpy as np
import pytest
from maszyna import MaszynaTerrain
from osgeo import gdal

WEST, NORTH = 500000, 5200000


def ramp(east, north):
    return 500 + 0.1 * (east - WEST) + 0.05 * (NORTH - north)


def write_raster(path, heights, placement, epsg):
    raster = gdal.GetDriverByName("GTiff").Create(
        str(path), *heights.shape[::-1], 1, gdal.GDT_Float32
    )
    raster.SetGeoTransform(placement)
    if epsg:
        raster.SetProjection(f"EPSG:{epsg}")
    raster.WriteArray(heights)
    raster.FlushCache()
    return path


@pytest.fixture(scope="module")
def folder(talus, tmp_path_factory):
    """The ramp, baked and on the globe, and a bumpy mesh of two materials on it."""
    folder = tmp_path_factory.mktemp("tiles")
    east, north = np.meshgrid(WEST + 5 + 10 * np.arange(256), NORTH - 5 - 10 * np.arange(256))
    raster = write_raster(
        folder / "ramp.tif", ramp(east, north), (WEST, 10, 0, NORTH, 0, -10), 32633
    )
    talus.run("bake", raster, "-o", folder / "baked.talus")
    talus.run("cook", raster, "-o", folder / "globe.talus", "--max-error", 0.1)

    side = 130
    bumps = np.random.default_rng(1).uniform(-0.2, 0.2, side * side)
    places = [
        (WEST + 0.001 + 2 * x, NORTH + 0.007 + 2 * y) for y in range(side) for x in range(side)
    ]
    lines = [
        f"v {x:.3f} {y:.3f} {ramp(x, y) + bump:.3f}"
        for (x, y), bump in zip(places, bumps, strict=True)
    ]
    for name, rows in ("wet grass", range(60)), ("rock", range(60, side - 1)):
        lines.append(f"usemtl {name}")
        corners = [y * side + x + 1 for y in rows for x in range(side - 1)]
        lines += [f"f {i} {i + 1} {i + side + 1} {i + side}" for i in corners]
    (folder / "mesh.obj").write_text("\n".join(lines))
    talus.run(
        "cook", folder / "mesh.obj", "-o", folder / "local.talus", "--max-error", 0.05, "--up", "z"
    )
    return folder


def read_obj(path):
    """Each object's triangles as an array of corners, and the plan area of each material."""
    vertices, objects, areas = [], defaultdict(list), Counter()
    for word, *rest in map(str.split, path.read_text().splitlines()):
        if word == "v":
            vertices.append(tuple(map(float, rest)))
        elif word == "o":
            name = rest[0]
        elif word == "usemtl":
            (material,) = rest
        elif word == "f":
            a, b, c = corners = [vertices[int(part.split("/")[0]) - 1] for part in rest]
            objects[name].append(corners)
            areas[material] += ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2
    return {name: np.array(triangles) for name, triangles in objects.items()}, areas


def test_obj_keeps_millimetres_materials_and_shared_borders(talus, folder, tmp_path):
    summary = talus.json("export", folder / "local.talus", "-o", tmp_path / "a.obj", "--to", "obj")
    objects, areas = read_obj(tmp_path / "a.obj")
    assert len(objects) == summary["tiles"] > 1
    assert areas == pytest.approx({"wet_grass": 258 * 120, "rock": 258 * 138}, rel=1e-3)
    assert "newmtl wet_grass" in (tmp_path / "a.mtl").read_text()

    triangles = np.concatenate(list(objects.values()))
    assert triangles[..., :2].min((0, 1)) == pytest.approx(
        (WEST + 0.001, NORTH + 0.007), abs=6e-4, rel=0
    )
    edges = Counter((tuple(t[i]), tuple(t[i - 1])) for t in triangles for i in range(3))
    rim = sum(math.dist(a[:2], b[:2]) for a, b in edges if (b, a) not in edges)
    assert rim == pytest.approx(4 * 258, abs=0.1)

    talus.run(
        "export", folder / "local.talus", "-o", tmp_path / "a.obj", "--to", "obj", "--level", 0
    )
    assert list(read_obj(tmp_path / "a.obj")[0]) == ["0_0_0"]


def test_obj_of_a_globe_covers_the_data_once(talus, folder, tmp_path):
    talus.run("export", folder / "globe.talus", "-o", tmp_path / "a.obj", "--to", "obj")
    objects, areas = read_obj(tmp_path / "a.obj")
    keys = {tuple(map(int, name.split("_"))) for name in objects}
    assert not any((z - up, x >> up, y >> up) in keys for z, x, y in keys for up in range(1, z + 1))
    assert areas["ground"] == pytest.approx(sum((180 / 2**z) ** 2 for z, _, _ in keys))


def test_maszyna_tiles_are_in_the_simulators_axes(talus, folder, tmp_path):
    summary = talus.json(
        "export", folder / "local.talus", "-o", tmp_path / "out", "--to", "maszyna"
    )
    assert summary["origin_m"] == [WEST, NORTH]
    terrain = MaszynaTerrain(tmp_path / "out")
    assert len(terrain.measures) > 1
    normals = []
    for tile in map(terrain.tile, terrain.measures):
        x, y, z = tile.positions.T
        assert abs(y - ramp(WEST + x, NORTH - z)).max() < 0.3
        assert (tile.codes[tile.edges[1], 1] == 0).all()
        assert (tile.codes[tile.edges[3], 1] == 32767).all()
        a, b, c = tile.positions[tile.triangles].transpose(1, 0, 2)
        assert np.cross(b - a, c - a)[:, 1].sum() > 0
        assert sorted(tile.extensions) == [1, 64]
        names = np.array(terrain.materials)[np.frombuffer(tile.extensions[64], "<u2")]
        assert set(names[-z > 130]) <= {b"rock"} and set(names[-z < 110]) <= {b"wet grass"}
        normals.append(np.frombuffer(tile.extensions[1], "u1").reshape(-1, 2) / 127.5 - 1)
    # The ground rises 0.1 along x and 0.05 along z.
    assert np.concatenate(normals).mean(0) == pytest.approx((-0.1 / 1.15, -0.05 / 1.15), abs=0.012)


@pytest.mark.parametrize(
    ("terrain", "options", "advice"),
    [
        ("local", ["cesium"], "3dtiles"),
        ("local", ["terrain-rgb"], "--source-crs"),
        ("local", ["obj", "--level", 25], "--level"),
        ("globe", ["maszyna"], "--frame local"),
        ("baked", ["gltf"], "talus cook"),
        ("baked", ["cesium"], "talus cook"),
        ("baked", ["terrain-rgb", "--level", 30], "--level"),
    ],
)
def test_an_impossible_export_says_what_would_help(
    talus, folder, tmp_path, terrain, options, advice
):
    assert advice in talus.error(
        "export", folder / f"{terrain}.talus", "-o", tmp_path / "out", "--to", *options
    )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("output", "target", "foreign"), [("a.obj", "obj", "a.mtl"), ("a.gltf", "gltf", "a.bin")]
)
def test_a_foreign_side_file_is_not_replaced(talus, folder, tmp_path, output, target, foreign):
    (tmp_path / foreign).write_text("mine")
    assert foreign in talus.error(
        "export", folder / "local.talus", "-o", tmp_path / output, "--to", target
    )
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_an_option_of_another_target_gives_a_warning(talus, folder, tmp_path):
    summary = talus.json(
        "export", folder / "globe.talus", "-o", tmp_path / "a", "--to", "cesium", "--level", 3
    )
    assert "--level" in summary["warnings"][0]
    summary = talus.json(
        "export", folder / "globe.talus", "-o", tmp_path / "a", "--to", "cesium", "--spacing", 3
    )
    assert summary["warnings"] == ["--spacing has no effect on this export"]
