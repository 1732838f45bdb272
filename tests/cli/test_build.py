import functools
import json
import os
import shutil
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from painted_world import Landscape, feature, square, statuses, write_features, write_ground
from web_files import serving

ROOT = Path(__file__).resolve().parents[2]

RECIPE = """\
[ground]
sources = "ground.tif"

[data]
roads = { source = "map.geojson", where = "class = 'road'", width = 8 }
lakes = { source = "map.geojson", where = "class = 'lake'" }

[[layer]]
name = "grass"

[[layer]]
name = "road"
colour = "#555555"

[[paint]]
layer = "road"
lines = "roads"

[[drape]]
name = "roads"
source = "roads"

[[export]]
to = "unreal"
output = "out/unreal"

[[export]]
to = "geotiff"
output = "out/heights.tif"
"""
ROAD = feature("LineString", [(-20, 100), (300, 100)], **{"class": "road", "name": '=1+1"<b>'})
LAKE = square(60, 180, 40, **{"class": "lake"})


def bumpy(east, north):
    return 100 + 0.05 * east + 0.2 * north + np.sin(east / 3)


@pytest.fixture
def recipe(tmp_path):
    folder = tmp_path / "Höhen daten" / "地形"
    folder.mkdir(parents=True)
    write_ground(folder / "ground.tif", bumpy)
    write_features(folder / "map.geojson", [ROAD, LAKE])
    (folder / "world.toml").write_text(RECIPE)
    return folder / "world.toml"


def edit(recipe, old, new):
    assert old in recipe.read_text()
    recipe.write_text(recipe.read_text().replace(old, new))


def made(talus, recipe, *options):
    steps = statuses(talus.json("build", recipe, *options))
    return [step for step, status in steps.items() if status == "made"]


def test_a_second_run_redoes_only_what_changed(talus, recipe):
    folder = recipe.parent
    exports = ["export unreal", "export geotiff"]
    assert made(talus, recipe) == ["bake", "paint", "drape roads", *exports]
    assert made(talus, recipe) == []

    edit(recipe, "[ground]", "# A comment changes nothing.\n[ground]")
    (folder / "out/unreal/notes.txt").write_text("nor does a file of the user's")
    assert made(talus, recipe) == []

    edit(recipe, "#555555", "#333333")
    assert made(talus, recipe) == ["paint", "export unreal"]
    edit(recipe, "width = 8", "width = 12")
    assert made(talus, recipe) == ["paint", "drape roads", "export unreal"]
    (folder / "out/unreal/import.json").unlink()
    assert made(talus, recipe) == ["export unreal"]
    write_ground(folder / "ground.tif", lambda east, north: bumpy(north, east))
    # The paint is done again, but comes out the same: no rule looks at the ground.
    assert made(talus, recipe) == ["bake", "drape roads", *exports]


def test_the_export_holds_the_paint_and_the_drapes(talus, recipe):
    talus.run("build", recipe)
    world = Landscape(recipe.parent / "out/unreal")
    assert list(world.weights()["road"][46:55, 30]) == [0, 0, 128, 255, 255, 255, 128, 0, 0]
    (paths,) = world.about["features"]
    assert json.dumps(ROAD["properties"]["name"]) in (world.folder / paths["json"]).read_text()


def test_a_removed_step_leaves_the_archive_and_the_exports(talus, recipe):
    ground = '[ground]\nsources = "ground.tif"\n'
    globe = ground + '[cook]\n[[export]]\nto = "cesium"\noutput = "site"\n'
    recipe.write_text(globe + '[[polygons]]\nsource = "map.geojson"\n')
    talus.run("build", recipe)
    assert (recipe.parent / "site/polygons").exists()
    recipe.write_text(globe)
    assert made(talus, recipe) == ["export cesium"]
    assert not list((recipe.parent / "site").glob("polygons/*"))

    archive = recipe.with_suffix(".talus")
    recipe.write_text(RECIPE)
    talus.run("build", recipe)
    assert "splat" in talus.run("info", archive).stdout
    recipe.write_text(ground)
    assert made(talus, recipe) == []
    assert "splat" not in talus.run("info", archive).stdout
    talus.run("verify", archive)


def test_a_layer_from_another_command_is_kept_with_a_warning(talus, recipe):
    recipe.write_text('[ground]\nsources = "ground.tif"\n')
    talus.run("build", recipe)
    talus.run("paint", recipe.with_suffix(".talus"))
    assert "no step makes its splat layer" in str(talus.json("build", recipe)["warnings"])
    assert "splat" in talus.run("info", recipe.with_suffix(".talus")).stdout


def test_textures_are_copied_into_an_engine_export(talus, recipe):
    edit(recipe, 'name = "grass"', 'name = "grass"\ntexture = "Wiese.PNG"')
    edit(recipe, '"unreal"', '"unity"')
    texture, folder = recipe.parent / "Wiese.PNG", recipe.parent / "out/unreal"
    for content in (b"first", b"and second"):
        texture.write_bytes(content)
        talus.run("build", recipe)
        layers = json.loads((folder / "import.json").read_text())["layers"]
        assert [layer["texture"] for layer in layers] == ["textures/0_grass.png", ""]
        assert (folder / layers[0]["texture"]).read_bytes() == content
    texture.unlink()
    summary = talus.json("export", recipe.with_suffix(".talus"), "-o", folder, "--to", "unity")
    assert "Wiese.PNG" in str(summary["warnings"])


def draped_widths(talus, recipe):
    talus.run("build", recipe)
    paths = json.loads((recipe.parent / "out/unreal/features/roads.json").read_text())
    return [road["width"] / 100 for road in paths["features"]]


def write_roads(recipe, *tags):
    roads = [feature("LineString", [(0, 9), (99, 9)], **{"class": "road"}, **own) for own in tags]
    write_features(recipe.parent / "map.geojson", roads)


def test_a_drape_takes_its_selections_widths(talus, recipe):
    write_roads(recipe, {"w": 12, "type": "lane"}, {"type": "avenue"})
    edit(recipe, "width = 8", 'width = 8, width_from = "w"')
    assert draped_widths(talus, recipe) == [12, 8]
    edit(recipe, '"w"', '"type", widths = { avenue = 20 }')
    assert draped_widths(talus, recipe) == [8, 20]
    edit(recipe, 'source = "roads"', 'source = "roads"\nwidth = 3')
    assert draped_widths(talus, recipe) == [3, 3]


def test_built_in_road_widths_are_the_ribbons_defaults(talus, recipe):
    kinds = ["motorway", "trunk", "primary", "secondary", "tertiary", "service", "cycleway", "road"]
    write_roads(recipe, *({"highway": kind} for kind in kinds))
    edit(recipe, 'source = "roads"', 'source = "map.geojson"')
    usual = draped_widths(talus, recipe)

    degrees = gdal.VectorTranslate(
        "", str(recipe.parent / "map.geojson"), format="Memory", dstSRS="EPSG:4326"
    )
    road = degrees.GetLayer().GetNextFeature()
    osm = '<osm version="0.6">'
    for i, (lon, lat) in enumerate(road.geometry().GetPoints(), 1):
        osm += f'<node id="{i}" lon="{lon}" lat="{lat}"/>'
    for i, kind in enumerate(kinds, 1):
        osm += f'<way id="{i}"><nd ref="1"/><nd ref="2"/><tag k="highway" v="{kind}"/></way>'
    (recipe.parent / "map.osm").write_text(osm + "</osm>")
    recipe.write_text(
        '[ground]\nsources = "ground.tif"\n[data]\nosm = "map.osm"\n'
        '[[drape]]\nname = "roads"\nsource = "osm_roads"\n'
        '[[export]]\nto = "unreal"\noutput = "out/unreal"\n'
    )
    assert draped_widths(talus, recipe) == usual


def test_a_filter_takes_f_and_n_for_false(talus, recipe):
    words = ["F", "T", "n", "yes", "no"]
    write_roads(recipe, *({"tunnel": word, "w": 1 + i} for i, word in enumerate(words)))
    edit(recipe, """class = 'road'", width = 8""", 'NOT tunnel", width_from = "w"')
    assert draped_widths(talus, recipe) == [1, 3, 5]


def test_roads_and_lakes_shape_the_ground(talus, recipe):
    shapes = """
[[shape]]
lines = "roads"
smooth = 60
bank = 20

[[shape]]
areas = "lakes"
level = "lowest"
offset = -1
bank = 10
"""
    recipe.write_text(RECIPE + shapes)
    talus.run("build", recipe)
    heights = gdal.Open(str(recipe.parent / "out/heights.tif")).ReadAsArray()[::-1]
    north, east = np.mgrid[:129, :129] * 2.0
    before = bumpy(east, north)

    road = heights[48:53, 35:95]
    assert np.ptp(road, axis=0).max() <= 0.011
    assert np.abs(road - (120 + 0.05 * east[48:53, 35:95])).max() < 0.05
    # The bank leads back to the ground without a step, and nothing moves beyond it.
    assert np.abs(np.diff(heights[30:70, 35:95], axis=0)).max() < 1
    assert np.abs(heights - before)[63:84].max() < 0.011
    assert np.abs(heights[90:111, 30:51] - (before[90, 30:51].min() - 1)).max() < 0.02


def test_a_river_never_runs_uphill(talus, recipe):
    write_features(
        recipe.parent / "map.geojson",
        [feature("LineString", [(250, 100), (0, 100)], **{"class": "road"})],
    )
    recipe.write_text(RECIPE + '[[shape]]\nlines = "roads"\nsmooth = 0\ndownhill = true\n')
    talus.run("build", recipe)
    bed = gdal.Open(str(recipe.parent / "out/heights.tif")).ReadAsArray()[::-1][50, :126]
    assert np.diff(bed).min() >= 0
    assert bed[-1] - bed[0] > 10


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("[ground]", "[grund]", 1, 'Did you mean "ground"?'),
        ("sources =", "source =", 2, 'Did you mean "sources"?'),
        ("ground.tif", "absent.tif", 2, "absent.tif"),
        ("class = 'road'", "clas = 'road'", 5, "class"),
        ("class = 'road'", "class = ", 5, "expected"),
        ("width = 8", 'width = "8"', 5, "must be a number"),
        ('lines = "roads"', 'lines = "raods"', 17, 'Did you mean "roads"?'),
        ('"unreal"', '"unrael"', 24, 'Did you mean "unreal"?'),
        ('"unreal"', '"unreal"\nmax_layers = 1', 23, "the rules have 2 layers"),
        ('"unreal"', '"unreal"\ntile_size = 1000', 25, "1009"),
        ('"unreal"', '"unity"\ntile_size = 1000', 25, "1025"),
        ('"unreal"', '"godot"\ntile_size = 33', 25, "HTerrain"),
        ('"geotiff"', '"cesium"\nimagery = "foo"', 29, "XYZ address"),
        ('"geotiff"', '"terrain-rgb"\ntile_pixels = 300', 29, "256 or 512"),
        ('"unreal"', '"unreal"\nfeatures = ["absent.gpkg"]', 23, "absent.gpkg: no such file"),
        ('"geotiff"', '"cesium"', 27, "Add a [cook]"),
        ("out/heights.tif", "out/unreal/", 27, "also written"),
        ('"out/unreal"', "“out/unreal”", 25, "straight quotes"),
    ],
)
def test_a_mistake_is_reported_before_any_work(talus, recipe, old, new, line, words):
    edit(recipe, old, new)
    message = talus.error("build", recipe)
    assert f"world.toml:{line}: " in message
    assert words in message
    assert sorted(path.name for path in recipe.parent.iterdir()) == [
        "ground.tif",
        "map.geojson",
        "world.toml",
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_recipe_as_windows_saves_it(talus, recipe, encoding):
    text = "# Höhen\n" + RECIPE.replace('"out/unreal"', r"'out\unreal'")
    plain = talus.json("build", recipe, "--check")
    recipe.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert talus.json("build", recipe, "--check") == plain


def test_vectors_that_miss_the_terrain_give_a_warning(talus, recipe):
    far = feature("LineString", [(90000, 0), (90100, 0)], **{"class": "road"})
    write_features(recipe.parent / "map.geojson", [far])
    warnings = "\n".join(talus.json("build", recipe)["warnings"])
    assert "world.toml:15: this rule matches nothing" in warnings
    assert "map.geojson" in warnings


@pytest.mark.parametrize("validator", ["ETag", "Last-Modified"])
def test_a_url_is_fetched_once_while_it_stays_the_same(talus, recipe, tmp_path, validator):
    with zipfile.ZipFile(tmp_path / "ground.zip", "w") as archive:
        archive.write(recipe.parent / "ground.tif", "ground.tif")
    os.utime(tmp_path / "ground.zip", (1e9, 1e9))
    with serving(tmp_path, validator) as server:
        edit(recipe, "ground.tif", f"http://{server.address}/ground.zip?key=1")
        assert "bake" in made(talus, recipe)
        assert made(talus, recipe) == made(talus, recipe, "--offline") == []
        assert server.asked == [("GET", "/ground.zip?key=1", status) for status in (200, 304)]
        (tmp_path / "ground.zip").unlink()
        assert "404" in talus.error("build", recipe, "--refresh")
    assert made(talus, recipe) == []
    assert "may be out of date" in str(talus.json("build", recipe)["warnings"])


def test_two_builds_may_fetch_one_url_at_once(talus, recipe, tmp_path):
    both_ask = threading.Barrier(2, timeout=60)

    class Files(SimpleHTTPRequestHandler):
        def do_GET(self):
            both_ask.wait()
            super().do_GET()

    with ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(Files, directory=recipe.parent)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        edit(recipe, "ground.tif", f"http://127.0.0.1:{server.server_port}/ground.tif")
        twin = shutil.copytree(recipe.parent, tmp_path / "twin") / recipe.name
        with ThreadPoolExecutor() as pool:
            assert all("bake" in steps for steps in pool.map(made, [talus] * 2, [recipe, twin]))
        server.shutdown()


def test_one_recipe_cooks_a_globe_with_polygons(talus, recipe):
    recipe.write_text("""
ground = { sources = "ground.tif" }
cook = { max_error = 1 }
polygons = { source = "map.geojson", output = "out/polygons" }
drape = { name = "all", source = "map.geojson", output = "out/draped.geojson" }
export = { to = "cesium", output = "out/cesium" }
""")
    assert made(talus, recipe) == ["cook", "polygons", "drape all", "export cesium"]
    assert (recipe.parent / "out/cesium/layer.json").exists()
    assert (recipe.parent / "out/polygons/tileset.json").exists()
    assert made(talus, recipe) == []


def test_printed_built_in_rules_paint_the_same(talus, recipe):
    archive, rules = recipe.with_suffix(".talus"), recipe.with_name("rules.toml")
    talus.run("bake", recipe.with_name("ground.tif"), "-o", archive)
    built_in = talus.json("paint", archive)
    rules.write_text(talus.run("paint", "--show-rules", "shape").stdout)
    printed = talus.json("paint", archive, rules)
    assert (printed["layers"], printed["kinds"]) == (built_in["layers"], built_in["kinds"])
    assert built_in["warnings"] == []


def test_the_valley_example_builds(talus, tmp_path):
    for file in (ROOT / "examples").glob("valley.*"):
        shutil.copy(file, tmp_path)
    summary = talus.json("build", tmp_path / "valley.toml")
    assert summary["warnings"] == [] and "bake_conflicts" not in summary
    assert summary["world_tunnel_edges"] == 4 and summary["world_buildings"] > 15


def test_the_generated_example_builds(talus, tmp_path):
    for file in (ROOT / "examples").glob("generated.*"):
        shutil.copy(file, tmp_path)
    edit(tmp_path / "generated.toml", "sample = 1024", "sample = 256")
    summary = talus.json("build", tmp_path / "generated.toml")
    assert summary["warnings"] == []
    shares = {layer["name"]: layer["percent"] for layer in summary["paint_layers"]}
    assert min(shares["water"], shares["forest"], shares["grass"]) > 5
    assert shares["road"] > 0.1
