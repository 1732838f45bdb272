"""What version 0.1 stored, and a recipe written for it, which every later one must open and run."""

import csv
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from painted_world import Landscape
from vctr_reader import shapes
from workbench import files

ROOT = Path(__file__).resolve().parents[2]

# All are pixel centres. The first two are on the quay, which is a mesh over the raster.
PLACES = {
    "stone": (500040, 5200006),
    "gravel": (500030, 5200014),
    "pond": (500104, 5200006),
    "road": (500184, 5200022),
    "void": (500402, 5200030),
    "wood": (500454, 5200020),
    "rock": (500590, 5200036),
}
# The stored tiles give these, whatever would be made of the sources today.
HEIGHTS = {
    ("local.talus", "height"): [603.33, 604.67, 604.0, 613.24, None, 626.78, 635.31],
    ("local.talus", "mesh"): [603.333, 604.667, 603.851, 613.242, None, 626.741, 635.356],
    ("globe.talus", "mesh"): [605.762, 605.566, 603.853, 613.269, 627.984, 626.772, 635.383],
}
BAKED = HEIGHTS["local.talus", "height"]
PAINTED = ["grass", "grass", "grass", "road", "", "forest", "rock"]


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(ROOT / "tests/fixtures/0.1", tmp_path / "0.1")


def ground(talus, archive, surface):
    """The heights and the materials at the places."""
    table = "x,y\n" + "".join(f"{x},{y}\n" for x, y in PLACES.values())
    options = ["--crs", "EPSG:32633", "--surface", surface, "--material"]
    rows = list(
        csv.DictReader(io.StringIO(talus.run("query", archive, *options, input=table).stdout))
    )
    heights = [float(row["height"]) if row["height"] else None for row in rows]
    return heights, [row["material"] for row in rows]


def check_unreal(folder):
    world = Landscape(folder)
    heights, weights = world.heights(), world.weights()
    for (x, y), height, layer in zip(PLACES.values(), BAKED, PAINTED, strict=True):
        if layer:
            at = (y - 5200000) // 2, (x - 500000) // 2
            assert (heights[at], weights[layer][at]) == (pytest.approx(height, abs=0.011), 255)
    trees = np.loadtxt(folder / "instances.csv", delimiter=",", skiprows=1)
    assert (np.abs(trees[:, 1:3] / 100 - (455, -19)) <= 15).all()
    return len(trees)


@pytest.mark.parametrize(
    ("name", "tiles"),
    [
        (
            "local.talus",
            {"mesh": 3, "height": 3, "normal": 3, "splat": 3, "instances": 1, "polygons": 1},
        ),
        ("globe.talus", {"mesh": 66, "polygons": 2}),
    ],
)
def test_an_archive_is_described_and_passes_verify(talus, old, name, tiles):
    facts = talus.json("info", old / name)
    assert {row["layer"]: row["tiles"] for row in facts["layers"]} == tiles
    assert (facts["frame"], facts["max_error_m"]) == (name.removesuffix(".talus"), 0.25)
    assert talus.json("verify", old / name)["passed"]


@pytest.mark.parametrize(("name", "surface"), HEIGHTS)
def test_its_heights_stay(talus, old, name, surface):
    assert ground(talus, old / name, surface)[0] == pytest.approx(HEIGHTS[name, surface], abs=1e-3)


def test_its_materials_and_normals_stay(talus, old):
    assert ground(talus, old / "local.talus", "height")[1] == PAINTED
    assert ground(talus, old / "local.talus", "mesh")[1][:3] == ["stone", "gravel", "default"]
    # The quay rises 1 in 6 to the north.
    picture = old / "normals.png"
    camera = ["--eye", "500036,5200009.9,610", "--look", "500036,5200010,604", "--size", "8x8"]
    talus.run("render", old / "local.talus", "-o", picture, *camera, "--show=normals", "--detail=0")
    normal = gdal.Open(str(picture)).ReadAsArray()[:3, 4, 4] / 127.5 - 1
    assert normal == pytest.approx([0, -0.164, 0.986], abs=0.02)


def test_the_local_archive_is_exported(talus, old):
    talus.run("export", old / "local.talus", "-o", old / "unreal", "--to", "unreal")
    assert check_unreal(old / "unreal") == 29
    talus.run("export", old / "local.talus", "-o", old / "a.obj", "--to", "obj")
    assert (old / "a.obj").read_text().count("\nf ") == 580
    talus.run("export", old / "local.talus", "-o", old / "tiles", "--to", "3dtiles")
    assert {shape.properties["name"] for shape in shapes(old / "tiles/polygons")} == {
        "Hain",
        "Weiher",
    }


def test_the_globe_is_exported_and_still_holds_its_bound(talus, old):
    talus.run("export", old / "globe.talus", "-o", old / "tiles", "--to", "cesium")
    assert (
        talus.json("verify", old / "tiles", "--source", old / "ground.tif")["max_error_m"] <= 0.25
    )
    assert "watermask" in json.loads((old / "tiles/layer.json").read_text())["extensions"]
    assert {shape.properties["name"] for shape in shapes(old / "tiles/polygons")} == {
        "Hain",
        "Weiher",
    }


@pytest.mark.parametrize(("name", "surface"), HEIGHTS)
def test_it_is_drawn(talus, old, name, surface):
    # Level, along the strip of ground and just above its highest point.
    eye, look = {
        "local.talus": ("500200,5200020,640", "500500,5200020,640"),
        "globe.talus": ("15.003,46.9537,640", "15.007,46.9537,640"),
    }[name]
    options = ["--eye", eye, "--look", look, "--surface", surface, "--size=16x16", "--show=mask"]
    assert talus.json("render", old / name, "-o", old / "a.png", *options)["warnings"] == []
    column = gdal.Open(str(old / "a.png")).ReadAsArray()[0, :, 8]
    assert (column[:7] == 0).all() and (column[10:] == 255).all()


@pytest.mark.parametrize("over_the_old_archive", [False, True])
def test_the_recipe_builds(talus, old, over_the_old_archive):
    if over_the_old_archive:
        (old / "out").mkdir()
        shutil.copy(old / "local.talus", old / "out/world.talus")
    talus.run("build", old / "world.toml")
    talus.run("verify", old / "out/world.talus")
    assert check_unreal(old / "out/unreal") == pytest.approx(27, abs=7)
    (road,) = json.loads((old / "out/unreal/features/roads.json").read_text())["features"]
    assert (road["attributes"]["name"], road["width"]) == ("Höhenweg", 600)
    assert gdal.Open(str(old / "out/heights.tif")).ReadAsArray()[17, 52] == 604
    assert len(shapes(old / "out/3dtiles/polygons")) >= 2


@pytest.fixture
def outputs(old, monkeypatch):
    """It cooked and baked these from a URL with a password and a token, and a private folder."""
    monkeypatch.chdir(old)
    shutil.unpack_archive("outputs.zip", "out")
    assert b"SECRET123" in files("out")["remote.talus"]
    assert b"client-acme" in files("out")["cooked/.talus/terrain.db"]


@pytest.mark.usefixtures("outputs")
def test_its_cooked_folder_updates_as_it_is_and_is_scrubbed(talus):
    assert "SECRET123" not in talus.run("info", "out/cooked").stdout
    talus.run("verify", "out/cooked")
    for folder in "out/cooked", "fresh":
        talus.run("cook", "ground.tif", "-o", folder, "--max-error", 0.5)
    assert files("out/cooked", hidden=False) == files("fresh", hidden=False)
    assert files("out/cooked").keys() == files("fresh").keys()
    stored = b"".join(files("out/cooked").values())
    assert not any(word in stored for word in (b"PASSW0RD", b"SECRET123", b"client-acme"))


@pytest.mark.usefixtures("outputs")
@pytest.mark.parametrize("name", ["layer.json", "0/0/0.terrain"])
def test_an_edit_of_its_cooked_folder_is_noticed(talus, name):
    with open(f"out/cooked/{name}", "ab") as file:
        file.write(b" ")
    assert f"{name}: has changed" in talus.error("cook", "ground.tif", "-o", "out/cooked")


@pytest.mark.usefixtures("outputs")
def test_any_update_of_its_archive_scrubs_it(talus):
    talus.run("paint", "out/remote.talus")
    stored = files("out")["remote.talus"]
    assert b"PASSW0RD" not in stored and b"SECRET123" not in stored
    talus.run("verify", "out/remote.talus", "--source", "ground.tif")


@pytest.mark.usefixtures("outputs")
@pytest.mark.parametrize(
    "words",
    [
        "export local.talus --to unreal -o out/unreal",
        "export local.talus --to geotiff -o out/heights.tif",
        "drape local.talus map.geojson -o out/draped.fgb",
    ],
)
def test_its_other_outputs_need_force_once(talus, words):
    assert "--force" in talus.error(*words.split())
    talus.run(*words.split(), "--force")
    talus.run(*words.split())


def test_its_layers_keep_their_shares_of_the_totals(talus, old):
    archive = old / "local.talus"
    before = talus.json("info", archive)
    talus.run("polygons", old / "map.geojson", "-o", archive)
    after = talus.json("info", archive)
    assert after["materials"] == before["materials"]
    for key in "extent", "lowest_m", "highest_m":
        assert after[key] == pytest.approx(before[key], abs=1e-3, rel=0)
    talus.run("bake", old / "ground.tif", "-o", archive, "--z-offset", -50)
    assert ground(talus, archive, "mesh")[1][:2] == ["stone", "gravel"]
    assert talus.json("info", archive)["highest_m"] == pytest.approx(before["highest_m"], abs=0.3)


@pytest.mark.usefixtures("outputs")
def test_force_leaves_none_of_its_files_behind(talus):
    Path("out/unreal/notes.txt").write_text("mine")
    for folder in "out/unreal", "fresh":
        talus.run("export", "local.talus", "--to", "unity", "-o", folder, "--force")
    assert files("out/unreal") == files("fresh") | {"notes.txt": b"mine"}
