"""An output is what its name says, or else the job is refused."""

import json
import shlex
import struct
from pathlib import Path

import numpy as np
import pytest
from heightfields import write_raster
from osgeo import gdal

pytestmark = pytest.mark.usefixtures("_in_own_folder")

STARTS = {
    ".pmtiles": b"PMTiles",
    ".mbtiles": b"SQLite format 3",
    ".glb": b"glTF",
    ".GLTF": b'{"asset"',
    ".obj": b"# ",
    ".dxf": b"  0\nSECTION",
    ".xml": b"<?xml",
    ".tif": b"II",
    ".ehf": b"EU07TAR",
}
HEIGHTS = 500 + np.add.outer(np.arange(40.0), np.arange(40.0))


@pytest.fixture(scope="module")
def given(talus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("given")
    write_raster(folder / "dem.tif", HEIGHTS)
    talus.run("bake", folder / "dem.tif", "-o", folder / "a.talus")
    talus.run("cook", folder / "dem.tif", "-o", folder / "a.talus", "--frame", "local")
    (folder / "path.csv").write_text("0,0,900,9,9,0\n")
    (folder / "points.geojson").write_text('{"type": "FeatureCollection", "features": []}')
    return folder


def is_as_named(name):
    return STARTS[Path(name).suffix] in Path(name).read_bytes()[:40]


@pytest.mark.parametrize("extension", STARTS)
def test_cook_and_export_write_what_the_name_says(talus, given, extension):
    summary = talus.json("cook", given / "dem.tif", "-o", "cooked" + extension)
    talus.run("export", given / "a.talus", "-o", "exported" + extension)
    assert summary["output"] == "cooked" + extension
    assert is_as_named("cooked" + extension) and is_as_named("exported" + extension)
    assert not list(Path().glob("*.talus"))


def test_a_cooked_model_is_the_export_of_a_local_cook(talus, given):
    talus.run("export", given / "a.talus", "-o", "b.glb")
    for _ in range(2):
        talus.run("cook", given / "dem.tif", "-o", "a.glb")
        assert Path("a.glb").read_bytes() == Path("b.glb").read_bytes()


def test_bake_writes_a_raster_and_follows_its_source(talus):
    for lift in 0, 7:
        write_raster("dem.tif", HEIGHTS + lift)
        talus.run("bake", "dem.tif", "-o", "out.tif")
        assert gdal.Open("out.tif").ReadAsArray() == pytest.approx(HEIGHTS + lift, abs=0.01)
    talus.run("bake", "dem.tif", "-o", "out.pmtiles")
    assert is_as_named("out.pmtiles")


@pytest.mark.parametrize(("job", "name"), [("cook", "a.glb"), ("bake", "a.tif")])
def test_shards_merge_into_a_named_file(talus, given, job, name):
    for i in 1, 2:
        talus.run(job, given / "dem.tif", "-o", f"{i}.talus", "--shard", f"{i}/2")
    talus.run("merge", "1.talus", "2.talus", "-o", name)
    assert is_as_named(name)
    for wrong in "a.zip", "b.tif" if job == "cook" else "b.glb":
        assert "is named as" in talus.error("merge", "1.talus", "2.talus", "-o", wrong)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("cook absent.tif -o a.zip", "is named as a .zip file"),
        ("cook absent.tif -o a.FBX", "is named as a .FBX file"),
        ("cook dem.tif -o a.glb --shard 1/2", "a shard is an archive"),
        ("cook dem.tif -o a.ehf --frame globe", "needs metres"),
        ("bake absent.tif -o a.glb", "talus cook"),
        ("bake dem.tif -o a.tif --shard 1/2", "a shard is an archive"),
        ("export a.talus -o a.glb --to obj", "writes an .obj file"),
        ("export a.talus -o a.pmtiles --to 3dtiles", "writes a folder"),
        ("export a.talus -o a.png --to geotiff", "writes a .tif file"),
        ("export a.talus -o b.talus --to unreal", "writes a folder"),
        ("export a.talus -o a.zip --to terrain-rgb", "end it with a slash"),
        ("polygons absent.gpkg -o a.pmtiles", "is named as"),
        ("imagery absent.tif -o a.tif", "is named as"),
        ("buildings points.geojson -o a.glb", "ends in .talus"),
        ("drape a.talus points.geojson -o a.obj", "no format"),
        ("sample a.png", "writes a .tif file"),
        ("render a.talus -o a.tif", ".png or .jpg"),
        ("render a.talus -o a.jpg --path path.csv", "folder of frames"),
    ],
)
def test_a_name_that_would_be_belied_is_refused(talus, given, command, cause):
    words = shlex.split(command)
    words = [given / word if (given / word).is_file() else word for word in words]
    assert cause in talus.error(*words)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("name", ["v1.2", "my.terrain", "tiles.zip/"])
def test_a_folder_may_have_a_dot_in_its_name(talus, given, name):
    talus.run("cook", given / "dem.tif", "-o", name)
    assert json.loads(Path(name, "layer.json").read_text())["format"] == "quantized-mesh-1.0"
    talus.run("export", given / "a.talus", "-o", f"x/{name}", "--to", "3dtiles", "--geoid=none")
    assert Path("x", name, "tileset.json").is_file()
    assert "--to is required" in talus.run("export", given / "a.talus", "-o", name, status=2).stderr


def test_a_named_output_never_replaces_its_source_or_a_users_file(talus):
    before = Path(write_raster("dem.tif", HEIGHTS)).read_bytes()
    assert "input too" in talus.error("bake", "dem.tif", "-o", "dem.tif", "--force")
    Path("d").mkdir()
    Path("d/dem.tif").write_bytes(before)
    assert "input too" in talus.error("bake", "d", "-o", "d/dem.tif", "--force")
    assert Path("d/dem.tif").read_bytes() == before
    Path("mine.glb").write_text("mine")
    assert "mine.glb" in talus.error("cook", "dem.tif", "-o", "mine.glb")
    assert Path("dem.tif").read_bytes() == before and Path("mine.glb").read_text() == "mine"


def test_an_error_names_the_output_and_not_the_archive_behind_it(talus):
    Path("a.obj").write_text("v 0 0 0\nv 9 0 0\nv 0 9 1\nf 1 2 3\n")
    message = talus.error("cook", "a.obj", "-o", "a.pmtiles", "--up", "z")
    assert message.startswith("talus: a.pmtiles: ") and "--source-crs" in message


def test_a_recipe_takes_targets_from_names_and_refuses_before_any_step(talus, given):
    start = f'[ground]\nsources = ["{given}/dem.tif"]\n[cook]\n'
    for rest in 'output = "a.pmtiles"', '[[export]]\nto = "gltf"\noutput = "a.obj"':
        Path("a.toml").write_text(start + rest)
        assert "is named as" in talus.error("build", "a.toml")
        assert [path.name for path in Path().iterdir()] == ["a.toml"]
    Path("a.toml").write_text(start + '[[export]]\noutput = "a.glb"')
    talus.run("build", "a.toml")
    assert struct.unpack("<4sI", Path("a.glb").read_bytes()[:8]) == (b"glTF", 2)
