"""The engine exports, decoded by each engine's own formula, and by Godot itself."""

import ast
import json
import os
import shutil
import struct
import subprocess

import numpy as np
import pytest
from heightfields import bake, ramp, read_image, waves, write_raster
from osgeo import gdal


def baked_archive(talus, folder, *raster):
    talus.run("bake", write_raster(folder / "a.tif", *raster), "-o", folder / "a.talus")
    return folder / "a.talus"


def export(talus, archive, engine, *options):
    folder = archive.parent / engine
    talus.run("export", archive, "-o", folder, "--to", engine, *options)
    return folder, json.loads((folder / "import.json").read_text())


def codes_of(folder, tile):
    """In the file's own row order."""
    path = folder / tile["file"]
    codes = read_image(path) if path.suffix == ".png" else np.fromfile(path, "<u2")
    return codes.reshape(tile["height"], tile["width"]).astype(float)


def unreal_samples(folder, about, tile):
    v, (sx, sy, sz), (x, y, z) = codes_of(folder, tile), about["engine"]["scale"], tile["location"]
    row, column = np.indices(v.shape)
    return (x + column * sx) / 100, -(y + row * sy) / 100, ((v - 32768) / 128 * sz + z) / 100


def unity_samples(folder, about, tile):
    v, (sx, sy, sz), (x, y, z) = codes_of(folder, tile), about["engine"]["size"], tile["position"]
    row, column = np.indices(v.shape) / (len(v) - 1)
    return x + column * sx, z + row * sz, y + v / 65536 * sy


def hterrain_samples(folder, about, tile):
    v, plugin, (x, _, z) = codes_of(folder, tile), about["engine"]["hterrain"], tile["position"]
    row, column = np.indices(v.shape) * plugin["map_scale"][0]
    low, high = plugin["min_height"], plugin["max_height"]
    return x + column, -(z + row), low + v / 65535 * (high - low)


SAMPLES = {"unreal": unreal_samples, "unity": unity_samples, "godot": hterrain_samples}


def check_heights(folder, about, surface, size):
    """Every sample of the source is in some tile, within one step wherever it is."""
    step = (about["highest"] - about["lowest"]) / 65535
    seen = np.zeros(size, bool)
    tiles = about["engine"].get("hterrain", about)["tiles"]
    for tile in tiles:
        x, y, height = SAMPLES[about["engine"]["name"]](folder, about, tile)
        east, north = x + about["origin"][0], y + about["origin"][1]
        assert (east.min(), north.min()) == pytest.approx((tile["west"], tile["south"]), abs=1e-6)
        i = np.rint((east - about["west"]) / about["spacing"]).astype(int)
        j = np.rint((north - about["south"]) / about["spacing"]).astype(int)
        inside = (i < size[0]) & (j < size[1])
        assert np.abs(height - surface(east, north))[inside].max() <= step
        seen[i[inside], j[inside]] = True
    assert seen.all()
    return tiles


@pytest.mark.parametrize(
    ("engine", "options", "side", "tiles"),
    [
        ("unreal", [], 300, 1),
        ("unreal", ["--tile-size", 505], 1009, 4),
        ("unreal", ["--tile-size", 505, "--edges", "separate", "--height-format", "r16"], 1010, 4),
        ("unity", [], 300, 1),
        ("unity", ["--tile-size", 513], 1025, 4),
        ("godot", ["--tile-size", 257], 513, 4),
        ("godot", ["--plugin", "hterrain"], 200, 1),
    ],
)
def test_heights_match_the_source_within_a_step(talus, tmp_path, engine, options, side, tiles):
    archive = baked_archive(talus, tmp_path, waves, (side, side))
    folder, about = export(talus, archive, engine, *options)
    assert len(check_heights(folder, about, waves, (side, side))) == tiles
    assert read_image(folder / "overview.png").shape == (4, side, side)


@pytest.mark.parametrize("engine", SAMPLES)
def test_oblong_quads_and_another_spacing(talus, tmp_path, engine):
    archive = baked_archive(talus, tmp_path, ramp, (300, 50), (500000, 10, 0, 5200000, 0, -20))
    check_heights(*export(talus, archive, engine), ramp, (300, 99))
    check_heights(*export(talus, archive, engine, "--spacing", 7), ramp, (428, 141))


def test_unreal_tiles_share_their_edge_or_not(talus, tmp_path):
    archive = baked_archive(talus, tmp_path, waves, (253, 253))
    for edges, is_shared in [("shared", True), ("separate", False)]:
        folder, _ = export(talus, archive, "unreal", "--tile-size", 127, "--edges", edges)
        first, east, south = (
            read_image(folder / f"height_{at}.png") for at in ("x0_y0", "x1_y0", "x0_y1")
        )
        assert (first[:, -1] == east[:, 0]).all() == is_shared
        assert (first[-1] == south[0]).all() == is_shared


def test_the_numbers_to_type_in(talus, tmp_path):
    heights = np.full((1025, 1025), 950.0)
    heights[-1, :3] = 700, 200, 1200
    archive = baked_archive(talus, tmp_path, heights, None, (0, 2, 0, 0, 0, -2))
    folder, about = export(talus, archive, "unity", "--height-range", "200,1200")
    raw = (folder / "height_0_0.raw").read_bytes()
    assert (len(raw), raw[:2]) == (2101250, b"\x00\x80")
    assert (about["engine"]["size"], about["engine"]["position"][1]) == ([2048, 1000, 2048], 200)

    folder, about = export(talus, archive, "godot", "--tile-size", 513)
    assert (about["tiles"][0]["width"], about["engine"]["terrain3d"]["region_size"]) == (
        5 * 256,
        256,
    )
    assert (folder / about["engine"]["hterrain"]["tiles"][0]["file"]).stat().st_size == 526338

    archive = baked_archive(talus, tmp_path, heights[16:, :1009], None, (0, 2, 0, 0, 0, -2))
    folder, about = export(
        talus, archive, "unreal", "--height-range", "200,1200", "--height-format", "r16"
    )
    assert (folder / "height.r16").stat().st_size == 2036162
    assert about["engine"]["scale"] == [200, 200, 195.3125]
    assert about["engine"]["location"] == [0, -201600, 70000]
    assert about["engine"]["centre"] == [100800, -100800, 70000]
    ast.parse((folder / "place_instances.py").read_text())


def test_flat_ground_has_a_usable_scale(talus, tmp_path):
    archive = baked_archive(talus, tmp_path, np.full((256, 256), 100))
    folder, about = export(talus, archive, "unreal")
    assert about["engine"]["scale"][2] >= 1
    assert (about["west"], about["tiles"][0]["width"]) == (500005, 256)
    check_heights(folder, about, lambda east, north: 100, (256, 256))


def test_holes_and_padding_are_marked(talus, tmp_path):
    heights = np.full((60, 60), 5.0)
    heights[-11, 20] = np.nan
    archive = bake(
        talus, tmp_path, write_raster(tmp_path / "a.tif", heights), "--keep-holes"
    ).archive
    folder, about = export(talus, archive, "unity")
    holes = read_image(folder / about["tiles"][0]["holes"])[::-1]
    assert np.argwhere(holes[:59, :59]).tolist() == [[9, 19], [9, 20], [10, 19], [10, 20]]
    assert holes[59:].all()


def test_geotiff_is_cloud_optimised_and_replaces_only_its_own(talus, tmp_path):
    archive, image = baked_archive(talus, tmp_path, waves, (1200, 40)), tmp_path / "out.tif"
    for _ in range(2):
        talus.run("export", archive, "-o", image, "--to", "geotiff")
    file = gdal.Open(str(image))
    assert file.GetMetadata("IMAGE_STRUCTURE")["LAYOUT"] == "COG"
    assert file.GetRasterBand(1).DataType == gdal.GDT_Float32
    assert file.GetRasterBand(1).GetOverviewCount() > 0
    assert "--force" in talus.error("export", archive, "-o", tmp_path / "a.tif", "--to", "geotiff")


def test_metres_that_are_not_the_grounds_are_a_warning(talus, tmp_path):
    archive = baked_archive(talus, tmp_path, ramp, (40, 40))
    command = ("export", archive, "-o", tmp_path / "unity", "--to", "unity")
    assert "ground metres" not in str(talus.json(*command))
    talus.run("bake", tmp_path / "a.tif", "-o", archive, "--crs", "EPSG:3857")
    assert "not ground metres" in str(talus.json(*command)["warnings"])


def write_features(path, *geometries):
    properties = {"name": 'Rue "de" </script>\n=1+1', "lanes": 2, "ribbon_m": 6.0}
    features = [{"type": "Feature", "properties": properties, "geometry": g} for g in geometries]
    crs = {"type": "name", "properties": {"name": "EPSG:32633"}}
    path.write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": features}))
    return path


@pytest.mark.parametrize(
    ("engine", "expected"),
    [("unreal", [10000, -20000, 3000]), ("unity", [100, 30, 200]), ("godot", [100, 30, -200])],
)
def test_features_are_in_the_engines_axes(talus, tmp_path, engine, expected):
    archive = baked_archive(talus, tmp_path, ramp, (40, 40))
    east, north = export(talus, archive, engine)[1]["origin"]
    a, b, c = [east + 100, north + 200, 30], [east + 150, north + 200, 30], [east, north, 0]
    source = write_features(
        tmp_path / "My roads.geojson",
        {"type": "Point", "coordinates": a},
        {"type": "LineString", "coordinates": [a, b]},
        {"type": "MultiPolygon", "coordinates": [[[a, b, c, a]]]},
    )
    folder, about = export(talus, archive, engine, "--features", source)
    point, road, area = json.loads((folder / about["features"][0]["json"]).read_text())["features"]
    assert point["points"][0] == road["paths"][0][0] == area["vertices"][0] == expected
    # Two edges' cross product points out of the front in Unity, and out of the back elsewhere.
    first, second, third = np.array(area["vertices"])[area["triangles"]]
    up = np.cross(second - first, third - first)[2 if engine == "unreal" else 1]
    assert (up > 0) == (engine == "unity")
    assert road["attributes"]["name"] == 'Rue "de" </script>\n=1+1'
    assert road["width"] == 6 * expected[0] / 100
    glb = (folder / about["features"][0]["gltf"]).read_bytes()
    scene = json.loads(glb[20 : 20 + struct.unpack_from("<I", glb, 12)[0]])
    assert scene["nodes"][0]["translation"] == [100, 30, -200]
    assert scene["nodes"][1]["extras"]["lanes"] == 2
    ribbon = scene["accessors"][scene["meshes"][0]["primitives"][0]["attributes"]["POSITION"]]
    assert np.subtract(ribbon["max"], ribbon["min"]) == pytest.approx([50, 0, 6], abs=1e-3)


@pytest.mark.parametrize(
    ("engine", "options", "message"),
    [
        ("unreal", ["--tile-size", 1025], "1009"),
        ("unity", ["--tile-size", 1009], "1025"),
        ("godot", ["--tile-size", 33], "65"),
        ("unity", ["--height-range", "0,100"], "does not hold"),
        ("unity", ["--spacing", 0], "--spacing"),
        ("unity", ["--features", "flat.geojson"], "talus drape"),
        ("unity", ["--features", "missing.gpkg"], "missing.gpkg"),
    ],
)
def test_bad_options_leave_the_earlier_export(talus, tmp_path, engine, options, message):
    archive = baked_archive(talus, tmp_path, ramp, (40, 40))
    write_features(tmp_path / "flat.geojson", {"type": "Point", "coordinates": [500100, 5199900]})
    folder, about = export(talus, archive, engine)
    assert message in talus.error(
        "export", archive, "-o", folder, "--to", engine, *options, cwd=tmp_path
    )
    assert json.loads((folder / "import.json").read_text()) == about


GODOT_SCRIPT = """extends SceneTree
func _init():
    var image = Image.new()
    if image.load("res://terrain3d/height.exr") == OK:
        image.convert(Image.FORMAT_RF)
        var file = File.new()
        file.open("res://height.f32", File.WRITE)
        file.store_buffer(image.get_data())
        file.close()
    quit()
"""


def dunes(east, north):
    """Godot 3.2 keeps only half floats, whose steps stay under a centimetre below 16 m."""
    return (waves(east, north) - 700) / 20


def test_godot_finds_the_heights_in_the_exr(talus, tmp_path):
    if not shutil.which("godot3-server"):
        (pytest.fail if "CI" in os.environ else pytest.skip)("godot3-server is not installed")
    folder, about = export(talus, baked_archive(talus, tmp_path, dunes, (300, 200)), "godot")
    (folder / "project.godot").write_text("config_version=4\n")
    (folder / "read.gd").write_text(GODOT_SCRIPT)
    command = ["godot3-server", "--path", folder, "--script", "read.gd"]
    subprocess.run(command, env={**os.environ, "HOME": str(tmp_path)}, timeout=120, check=False)

    tile, spacing = about["tiles"][0], about["engine"]["terrain3d"]["vertex_spacing"]
    heights = np.fromfile(folder / "height.f32", "<f4").reshape(tile["height"], tile["width"])
    row, column = np.indices(heights.shape)
    east = about["origin"][0] + tile["position"][0] + column * spacing
    north = about["origin"][1] - (tile["position"][2] + row * spacing)
    is_ground = (east < 503000) & (north < 5200000)
    assert is_ground.sum() == 300 * 200
    assert np.abs(heights - dunes(east, north))[is_ground].max() < 0.005 + 2**-7


def test_a_draped_road_lies_on_the_hillside(talus, tmp_path):
    archive = baked_archive(talus, tmp_path, ramp, (40, 40))
    line = {"type": "LineString", "coordinates": [[500100, 5199700], [500100, 5199900]]}
    talus.run(
        "drape",
        archive,
        write_features(tmp_path / "flat.geojson", line),
        "-o",
        tmp_path / "road.gpkg",
    )
    folder, about = export(talus, archive, "unity", "--features", tmp_path / "road.gpkg")
    (road,) = json.loads((folder / "features/road.json").read_text())["features"]
    x, y, z = np.array(road["paths"][0]).T
    assert y == pytest.approx(ramp(x + about["west"], z + about["south"]), abs=0.01)
    glb = (folder / "features/road.glb").read_bytes()
    ribbon = json.loads(glb[20 : 20 + struct.unpack_from("<I", glb, 12)[0]])["accessors"][0]
    width, rise, length = np.subtract(ribbon["max"], ribbon["min"])
    assert rise == pytest.approx(0.1 * width + 0.05 * length, abs=0.02)
