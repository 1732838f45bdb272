"""The Python package's jobs and terrains."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import talus
from clouds import write_las

EAST, NORTH = np.meshgrid(np.arange(300) * 10 + 5.0, np.arange(200)[::-1] * 10 + 5.0)
PLANE = talus.Raster(
    500 + 0.1 * EAST + 0.05 * NORTH, (500000, 5000000, 503000, 5002000), "EPSG:32633"
)


@pytest.fixture(scope="module")
def baked(tmp_path_factory):
    path = tmp_path_factory.mktemp("baked") / "plane.talus"
    talus.bake(PLANE, path)
    return path


def test_queries_take_any_layout_and_say_nan_for_no_ground(baked):
    terrain = talus.Terrain(baked)
    points = np.array([[[501000, 5001000], [500005, 5000005]], [[0, 0], [np.nan, 0]]])
    expected = np.array([[650, 500.75], [np.nan, np.nan]])
    for layout in (points, np.asfortranarray(points), points.astype(">f8"), points.tolist()):
        np.testing.assert_allclose(terrain.heights(layout), expected, atol=0.01)
    assert terrain.heights([501000, 5001000], bilinear=True) == pytest.approx(650, abs=0.01)
    assert terrain.heights(np.empty((0, 2))).shape == (0,)

    ground = terrain.ground(points)
    np.testing.assert_allclose(ground.sharp_normal[0, 0], [-0.0994, -0.0497, 0.9938], atol=0.002)
    assert np.isnan(ground.height[1]).all()
    np.testing.assert_allclose(
        terrain.ray_cast([501000, 5001000, 700], [[0, 0, -2], [0, 0, 1]]), [50, np.nan], atol=0.01
    )
    assert terrain.line_of_sight(
        [501000, 5001000, 700], [[501500, 5001000, 710], [502500, 5001000, 700]]
    ).tolist() == [True, False]


def test_millions_of_heights_are_right_and_the_same_in_any_order(baked):
    random = np.random.default_rng(1)
    points = random.uniform((500005, 5000005), (502995, 5001995), (2_000_000, 2))
    heights = talus.Terrain(baked).heights(points)
    assert np.abs(heights - 500 - (points - (500000, 5000000)) @ (0.1, 0.05)).max() < 0.006
    order = random.permutation(len(points))
    assert (talus.Terrain(baked).heights(points[order]) == heights[order]).all()


def test_an_array_is_a_terrain_with_north_on_top():
    terrain = talus.Terrain.from_heights([[1, 2], [3, 4]], spacing=5).placed(offset=(100, 0, 10))
    assert terrain.heights([[100, 0], [105, 5]]).tolist() == [13, 12]
    assert terrain.bounds.tolist() == [[100, 0, 11], [105, 5, 14]]


def test_tiles_come_as_arrays(baked, tmp_path):
    heights = talus.Terrain(baked).tile(1, 1, 0)
    assert (heights.first, heights.stride) == ((256, 0), 1)
    assert heights.heights[2, 1] == pytest.approx(500 + 0.1 * 2575 + 0.05 * 25, abs=0.01)

    talus.cook(PLANE, tmp_path / "local.talus", frame="local", max_error=0.01)
    terrain = talus.Terrain(tmp_path / "local.talus")
    mesh = terrain.tile(*terrain.index[["level", "x", "y"]][-1])
    east, north, height = (mesh.positions - [500000, 5000000, 0]).T
    np.testing.assert_allclose(height, 500 + 0.1 * east + 0.05 * north, atol=0.01)
    assert len(mesh.triangles) == terrain.index["count"][-1]
    with pytest.raises(KeyError):
        terrain.tile(20, 0, 0)


def test_every_job_runs(baked, tmp_path):
    ring = [[15.01, 45.16], [15.02, 45.16], [15.02, 45.165], [15.01, 45.16]]
    field = tmp_path / "field.geojson"
    field.write_text(json.dumps({"type": "Polygon", "coordinates": [ring]}))
    stages = []
    globe = tmp_path / "globe.talus"
    cooked = talus.cook(
        PLANE, globe, max_error=0.5, progress=lambda stage, done: stages.append(done)
    )
    assert cooked["error_reached_m"] <= 0.5 and stages[-1] == 1
    assert talus.verify(globe, PLANE)["passed"]
    assert not talus.verify(globe, PLANE, z_offset=3)["passed"]
    talus.polygons(field, globe)
    assert "polygons" in talus.Terrain(globe).table["layers"]
    talus.drape(baked, field, tmp_path / "draped.gpkg")
    talus.paint(baked)
    talus.export(baked, tmp_path / "unity", to="unity")
    assert (tmp_path / "draped.gpkg").exists() and (tmp_path / "unity/import.json").exists()
    talus.sample(tmp_path / "hills.tif", size=64)
    (tmp_path / "world.toml").write_text(
        'archive = "world.talus"\n[ground]\nsources = ["hills.tif"]\n[bake]\n'
    )
    talus.build(tmp_path / "world.toml")
    assert talus.info(tmp_path / "world.talus")["frame"] == "local"


def test_threads_read_an_array_as_one_thread_does(tmp_path):
    def tiles(name, threads):
        talus.cook(PLANE, tmp_path / name, max_error=0.5, threads=threads)
        return talus.Terrain(tmp_path / name).index.tolist()

    alone = tiles("alone.talus", 1)
    for attempt in range(25):
        assert tiles(f"{attempt}.talus", 2) == alone


def test_options_with_parts_take_tuples_and_dicts(baked, tmp_path):
    np.arange(15, dtype="<f4").tofile(tmp_path / "strip.raw")
    strip = talus.bake(
        tmp_path / "strip.raw", tmp_path / "strip.talus", raw_size=(5, 3), raw_type="f32"
    )
    assert (strip["columns"], strip["rows"]) == (5, 3)

    line = {"type": "LineString", "coordinates": [[15.01, 45.16], [15.02, 45.16]]}
    road = tmp_path / "road.geojson"
    road.write_text(json.dumps({"type": "Feature", "properties": {"kind": "b"}, "geometry": line}))
    draped = tmp_path / "draped.geojson"
    talus.drape(baked, road, draped, width_from="kind", widths={"a": 2, "b": 7.5})
    assert json.loads(draped.read_text())["features"][0]["properties"]["ribbon_m"] == 7.5

    talus.render(baked, tmp_path / "picture.png", size=(48, 32), shadows="off", cache="64M")
    assert np.frombuffer((tmp_path / "picture.png").read_bytes()[16:24], ">u4").tolist() == [48, 32]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda out: talus.cook("missing.tif", out), talus.Error, "missing.tif"),
        (lambda out: talus.cook("--force", out), talus.Error, "--force: no such file"),
        (lambda out: talus.cook(PLANE, out, max_eror=1), ValueError, "max-eror"),
        (lambda out: talus.cook(PLANE, out, bounds=(1, 2)), ValueError, "4 numbers"),
        (lambda out: talus.cook(np.zeros(5), out), ValueError, "shape"),
        (lambda out: talus.cook(np.zeros((5, 5), complex), out), TypeError, "real numbers"),
        (
            lambda out: talus.cook(
                talus.Raster(np.ma.masked_all((5, 5)), (0, 0, 1, 1), "EPSG:4326"), out
            ),
            talus.Error,
            "no valid",
        ),
        (lambda out: talus.Terrain(out), talus.Error, "no such file"),
        (lambda out: talus.Terrain.from_heights(np.zeros((1, 5))), talus.Error, "2"),
        (
            lambda out: talus.Terrain.from_heights(np.zeros((2, 2))).heights(np.zeros((2, 3))),
            ValueError,
            "shape",
        ),
        (
            lambda out: talus.Terrain.from_heights(np.zeros((2, 2))).heights([["a", "b"]]),
            TypeError,
            "real numbers",
        ),
    ],
)
def test_mistakes_raise(call, error, words, tmp_path):
    with pytest.raises(error, match=words):
        call(tmp_path / "out.talus")


def test_ctrl_c_stops_a_job_which_then_resumes(tmp_path):
    # A shell starts background jobs with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    noise = np.random.default_rng(1).uniform(0, 30, (900, 900))
    source = talus.Raster(noise, PLANE.bounds, PLANE.crs)
    with pytest.raises(KeyboardInterrupt):
        talus.cook(
            source,
            tmp_path / "a.talus",
            max_error=1,
            threads=1,
            progress=lambda *_: os.kill(os.getpid(), signal.SIGINT),
        )
    assert not (tmp_path / "a.talus").exists()
    assert talus.cook(PLANE, tmp_path / "a.talus")["tiles"] > 0


def test_the_package_is_the_command_too_and_its_example_runs(tmp_path):
    example = Path(__file__).resolve().parents[2] / "examples/array_to_globe.py"
    subprocess.run([sys.executable, example], cwd=tmp_path, check=True)
    assert (tmp_path / "volcano.png").stat().st_size > 50_000
    command = [sys.executable, "-m", "talus", "info", tmp_path / "volcano.talus", "--json"]
    assert json.loads(subprocess.check_output(command))["frame"] == "globe"


def test_a_cloud_is_classified_and_baked(tmp_path):
    x, y = np.random.default_rng(1).uniform(0, 60, (2, 7000))
    is_roof = (abs(x - 30) < 6) & (abs(y - 30) < 6)
    source = write_las(tmp_path / "raw.las", np.column_stack([x, y, 100 + 8 * is_roof]))
    summary = talus.classify(source, tmp_path / "classified.las")
    assert summary["ground_points"] == np.sum(~is_roof)
    assert summary["points"] == len(x)
    baked = talus.bake(tmp_path / "classified.las", tmp_path / "a.talus", classes=["1", "ground"])
    assert baked["highest_m"] == pytest.approx(108)
