"""Awkward inputs in both frames, and through paint, drape, polygons and the exports."""

import csv
import io
import json
import resource

import numpy as np
import pytest
from heightfields import bake
from osgeo import gdal, ogr
from painted_world import Landscape
from rasters import (
    centres,
    checksums,
    moved,
    ramp,
    translate,
    warp,
    waves,
    write,
)
from test_bake import sheet, write_obj
from test_drape import SQUARE, write_geojson
from test_engines import export, unreal_samples
from test_query import NORMAL
from test_raster_inputs import EAST, NORTH, VARIANTS, quarters, with_voids
from vctr_reader import shapes

JOBS = {
    "globe": ["cook", "--frame", "globe", "--max-error", 0.05, "--geoid", "none"],
    "local": ["cook", "--frame", "local", "--max-error", 0.05],
    "bake": ["bake"],
}
LOCAL_JOBS = ["local", "bake"]


@pytest.fixture
def make(talus, tmp_path):
    def run(job, *arguments, name="out"):
        archive = tmp_path / f"{name}.talus"
        run.summary = talus.json(*JOBS[job], *arguments, "-o", archive)
        return archive

    return run


@pytest.fixture
def ask(talus):
    """The columns that `query` adds: the height, then any normal. NaN where there is no ground."""

    def run(terrain, x, y, *options, crs="EPSG:32633"):
        table = "x,y\n" + "".join(f"{a},{b}\n" for a, b in zip(x, y, strict=True))
        answer = talus.run("query", terrain, "--crs", crs, *options, input=table).stdout
        rows = list(csv.reader(io.StringIO(answer)))[1:]
        return np.array([[float(cell or "nan") for cell in row[2:]] for row in rows]).T

    return run


# The other variants differ only in how the file is opened, which all commands share.
@pytest.mark.parametrize(
    "variant",
    [
        "nodata NaN",
        "undeclared -9999",
        "scale and offset",
        "degrees",
        "web mercator",
        "oblong pixels",
    ],
)
def test_the_ramp_is_the_ramp_in_the_local_frame(variant, tmp_path, make, ask):
    write_variant, rounding = VARIANTS[variant]
    archive = make("local", write_variant(tmp_path / "a.tif"))
    assert ask(archive, EAST, NORTH)[0] == pytest.approx(ramp(EAST, NORTH), abs=0.051 + rounding)


@pytest.mark.parametrize("job", JOBS)
def test_every_marker_of_a_void_gives_the_same_tiles(job, tmp_path, make):
    tiles = []
    for number, marker in enumerate([-9999, -3.4028235e38, np.nan]):
        source = write(tmp_path / f"{number}.tif", with_voids(marker), nodata=marker)
        tiles.append(checksums(make(job, source, name=number)))
    undeclared = make(job, write(tmp_path / "undeclared.tif", with_voids(-32768)))
    assert tiles[0] == tiles[1] == tiles[2] == checksums(undeclared) != []
    assert "--nodata -32768" in make.summary["warnings"][0]


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("variant", ["south up", "turned"])
def test_normals_do_not_follow_the_way_a_grid_is_stored(job, variant, tmp_path, make, ask):
    archive = make(job, VARIANTS[variant][0](tmp_path / "a.tif"))
    height, *normal = ask(archive, [501285], [5198705], "--normal").ravel()
    assert height == pytest.approx(ramp(501285, 5198705), abs=0.051)
    assert normal == pytest.approx(NORMAL, abs=0.017)


@pytest.mark.parametrize("variant", ["south up", "turned"])
def test_nor_do_slope_and_aspect(variant, talus, tmp_path, make):
    archive = make("bake", VARIANTS[variant][0](tmp_path / "a.tif"))
    # The ramp is 6.38 degrees steep, and falls toward a bearing of 296.6.
    (tmp_path / "rules.toml").write_text("""
layer = [{ name = "wrong" }, { name = "right" }]
[[paint]]
layer = "right"
slope = { above = 6.2, below = 6.6, fade = 0 }
aspect = { facing = 296.6, within = 2, fade = 0 }
""")
    talus.run("paint", archive, tmp_path / "rules.toml")
    answer = talus.run("query", archive, "--material", input="x,y\n501285,5198705\n")
    assert answer.stdout.split(",")[-1] == "right\n"


def test_a_local_terrain_keeps_its_datum_until_it_is_put_on_the_globe(talus, tmp_path, make, ask):
    source = write(tmp_path / "a.tif", crs="EPSG:32633+5773")
    for job in LOCAL_JOBS:
        assert ask(make(job, source), [501280], [5198720])[0] == pytest.approx(692, abs=0.051)
    archive = tmp_path / "out.talus"
    assert "EGM96" in talus.run("query", archive, input="x,y\n501280,5198720\n").stderr

    def distance_from_the_earths_centre(*options):
        talus.run("export", archive, "-o", tmp_path / "tiles", "--to", "3dtiles", *options)
        root = json.loads((tmp_path / "tiles/tileset.json").read_text())["root"]
        middle = [*root["boundingVolume"]["box"][:3], 1]
        return np.linalg.norm((middle @ np.reshape(root["transform"], (4, 4)))[:3])

    lift = distance_from_the_earths_centre() - distance_from_the_earths_centre("--geoid", "none")
    assert lift == pytest.approx(47.74, abs=0.1)


def test_a_local_terrains_missing_geoid_is_never_a_silent_zero(talus, tmp_path, make):
    archive = make("local", write(tmp_path / "a.tif", np.ones((4, 4)), crs="EPSG:32633+3855"))
    message = talus.error("export", archive, "-o", tmp_path / "tiles", "--to", "3dtiles")
    assert "out.talus" in message and "EGM2008" in message and "--geoid" in message


def test_feet_become_metres_in_the_local_frame(talus, tmp_path, make, ask):
    grid = (1000000, 10, 0, 200000, 0, -10)
    archive = make(
        "local", write(tmp_path / "a.tif", np.full((64, 64), 1000), grid, "EPSG:2263+6360")
    )
    assert ask(archive, [1000300], [199700], crs="EPSG:2263")[0] == pytest.approx(304.8, abs=0.002)
    west, _, east, _ = talus.json("info", archive)["extent"]
    assert east - west == pytest.approx(63 * 3.048, abs=0.01)


@pytest.mark.parametrize("job", LOCAL_JOBS)
@pytest.mark.parametrize(
    ("crs", "grid"),
    [
        ("EPSG:4326", (179.5, 0.02, 0, -16.5, 0, -0.02)),
        ("EPSG:4326", (250, 0.02, 0, 40, 0, -0.02)),
        ("EPSG:32760", (809452, 400, 0, 8127998, 0, -400)),
        ("EPSG:3031", (-1e5, 4000, 0, 1e5, 0, -4000)),
    ],
)
def test_a_local_terrain_crosses_the_antimeridian_or_a_pole(
    job, crs, grid, talus, tmp_path, make, ask
):
    column, row = centres((0, 1, 0, 0, 0, 1), (50, 50))
    values = 300 + 2 * column + row
    archive = make(job, write(tmp_path / "a.tif", values, grid, crs))
    inner = np.s_[3:-3:4, 3:-3:4]
    lon, lat = moved(*(axis[inner] for axis in centres(grid, (50, 50))), crs)
    heights = ask(archive, (lon + 180) % 360 - 180, lat, crs="EPSG:4326")[0]
    assert heights == pytest.approx(values[inner].ravel(), abs=0.06)
    west, _, east, _ = talus.json("info", archive)["extent"]
    assert east - west < 210_000


def test_a_raised_pixel_and_a_finer_patch_keep_their_places_in_the_local_frame(tmp_path, make, ask):
    values = ramp(*centres())
    values[50, 50] += 50
    grid = (501000, 1, 0, 5199000, 0, -1)
    patch = ramp(*centres(grid, (64, 64))) + 5
    patch[10:50, 10:50] = -9999
    archive = make(
        "local",
        write(tmp_path / "a.tif", values),
        write(tmp_path / "b.tif", patch, grid, nodata=-9999),
    )
    # The raised pixel, its neighbour, the patch, and the patch's void.
    east, north = np.array(
        [[500505, 500515, 501005.5, 501035], [5199495, 5199495, 5198994.5, 5198965]]
    )
    assert ask(archive, east, north)[0] - ramp(east, north) == pytest.approx(
        [50, 0, 5, 0], abs=0.051
    )


@pytest.mark.parametrize("job", LOCAL_JOBS)
def test_quarters_give_the_very_tiles_of_the_whole(job, tmp_path, make):
    whole = write(tmp_path / "whole.tif", ramp(*centres()) + waves(*centres()) / 100)
    expected = checksums(make(job, whole))
    for margin in (0, 5):
        parts = quarters(tmp_path / f"overlap {margin}", whole, margin)
        assert checksums(make(job, parts, name=margin)) == expected


@pytest.mark.parametrize("job", JOBS)
def test_white_noise_holds_a_bound_of_5_cm(job, talus, tmp_path, make):
    source = write(tmp_path / "a.tif", np.random.default_rng(1).uniform(0, 10, (128, 128)))
    report = talus.json("verify", make(job, source), "--source", source)
    assert report["samples"] >= 128 * 128 and report["max_error_m"] <= 0.05


@pytest.mark.parametrize("job", JOBS)
def test_the_far_corner_of_a_raster_beyond_memory_is_made_to_level_0(job, talus, tmp_path, ask):
    def two_gigabytes():
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))

    options = "-of VRT -outsize 40000 40000 -r bilinear"
    huge = translate(write(tmp_path / "a.tif"), tmp_path / "huge.vrt", options)
    (lon,), (lat,) = moved(502540, 5197460)
    area = ["--around", f"{lon},{lat}", "--size", 10, "--fill-distance", 16, "--threads", 2]
    area += ["--outside-height", 880]
    archive = tmp_path / "out.talus"
    talus.run(*JOBS[job], huge, "-o", archive, *area, preexec_fn=two_gigabytes)
    assert ask(archive, [502541], [5197458])[0] == pytest.approx(ramp(502541, 5197458), abs=0.051)
    levels = [row["level"] for row in talus.json("info", archive)["levels"]]
    assert levels == [*range(len(levels))] != []


@pytest.mark.parametrize("crs", ["EPSG:3857", "EPSG:4326"])
def test_mercator_and_degrees_reach_an_engine_in_ground_metres(crs, talus, tmp_path, make):
    source = warp(write(tmp_path / "a.tif"), tmp_path / "warped.tif", f"-t_srs {crs}")
    folder, about = export(talus, make("bake", source), "unreal")
    (tile,), (columns, rows) = about["tiles"], about["ground_samples"]
    x, y, z = (part[-rows:, :columns] for part in unreal_samples(folder, about, tile))
    assert (np.ptp(x), np.ptp(y)) == pytest.approx((2560, 2560), rel=0.01)
    x, y, z = (part[20:-20, 20:-20].ravel() for part in (x, y, z))
    slopes = np.linalg.lstsq(np.c_[x, y, np.ones_like(x)], z, rcond=None)[0][:2]
    assert slopes == pytest.approx([0.1, -0.05], rel=0.01)


def test_outputs_under_any_name_have_valid_json(talus, tmp_path):
    folder = tmp_path / "Höhen daten" / "地形"
    source = write(folder / 'Höhe "1".tif', ramp(*centres(size=(32, 32))))
    archive = folder / "地形.talus"
    talus.run("cook", source, "-o", folder / "地球")
    talus.run("cook", source, "-o", archive, "--frame", "local")
    talus.run("bake", source, "-o", archive)
    for target in "3dtiles", "unreal", "unity", "godot", "terrain-rgb":
        talus.run("export", archive, "-o", folder / f"für {target}", "--to", target)
    for output in folder.iterdir():
        if output.is_dir():
            assert [json.loads(file.read_bytes()) for file in output.glob("*.json")], output
    for terrain in archive, folder / "地球":
        assert {row["path"] for row in talus.json("info", terrain)["sources"]} == {str(source)}


def test_a_bake_keeps_millimetres_at_map_coordinates(talus, tmp_path):
    def rough(east, north):
        return ramp(east, north) + 0.03 * np.sin(east * 10 * 1.3) * np.sin(north * 10 * 1.7)

    mesh = write_obj(tmp_path / "a.obj", sheet(rough, 20, 20, 500000.1, 5199997.3, 0.1))
    baked = bake(talus, tmp_path, mesh, "--up", "z", "--spacing", 0.1)
    assert baked.heights.shape == (21, 21)
    assert baked.off_from(rough).max() < 0.001


def test_an_untidy_mesh_equals_the_clean_one_on_the_globe(tmp_path, make, ask):
    def stepped(east, north):
        return ramp(east, north) + 3 * (east > 500065)

    lower = sheet(ramp, 6, 8)
    upper = sheet(lambda east, north: ramp(east, north) + 3, 6, 8, west=500065)
    a, b, c = lower[20]
    middle = tuple((np.array(a) + c) / 2)
    untidy = [t[::-1] if i % 2 else t for i, t in enumerate(lower + upper) if i != 20]
    wall = (*lower[80][1:], upper[0][0])
    untidy += [(a, b, middle), (middle, b, c), (a, a, b), lower[3], wall]
    archive = make("globe", write_obj(tmp_path / "a.obj", untidy), "--source-crs", "EPSG:32633")
    east, north = (axis.ravel() for axis in np.mgrid[500010:500125:10, 5199010:5199085:5])
    heights, *_, up = ask(archive, east, north, "--normal")
    assert heights == pytest.approx(stepped(east, north), abs=0.051)
    assert (up > 0).all()


def test_a_folder_of_slipped_and_flipped_sheets_becomes_one_surface(talus, tmp_path, make, ask):
    (tmp_path / "sheets").mkdir()
    moves = ["file,x,y,z"]
    for i, slip in enumerate([(0, 0, 0), (3.25, 0, 0), (0.01, -2.5, 0), (1.5, 4, 0.5)]):
        triangles = np.add(sheet(ramp, 10, 10, 500000 + i % 2 * 100, 5199000 + i // 2 * 100), slip)
        write_obj(tmp_path / f"sheets/{i}.obj", triangles[:, ::-1] if i % 2 else triangles)
        moves.append(",".join(map(str, [i, *np.negative(slip)])))
    (tmp_path / "moves.csv").write_text("\n".join(moves))
    east, north = (axis.ravel() for axis in np.mgrid[500001:500200:11, 5199001:5199200:11])
    for job in LOCAL_JOBS:
        options = ["--mesh-offsets", tmp_path / "moves.csv", "--source-crs", "EPSG:32633"]
        archive = make(job, tmp_path / "sheets", *options, name=job)
        assert make.summary["faces_turned_up"] == 400
        assert make.summary["vertices_welded"] == 3 * 800 - 21 * 21
        assert ask(archive, east, north)[0] == pytest.approx(ramp(east, north), abs=0.01)


def painted(talus, archive, source):
    """The hectares that a source's areas paint, and the run's summary."""
    rules = archive.with_name("rules.toml")
    rules.write_text(
        'layer = [{ name = "bare" }, { name = "plot" }]\n'
        f'paint = [{{ layer = "plot", areas = "{source.name}" }}]\n'
    )
    summary = talus.json("paint", archive, rules)
    world = Landscape(export(talus, archive, "unreal")[0])
    return world.weights()["plot"] / 255 / 100, summary


@pytest.mark.parametrize("crs", ["OGC:CRS84", "EPSG:4326", "EPSG:31467"])
def test_areas_land_whatever_their_axis_order(crs, talus, tmp_path, make):
    drawn = write_geojson(tmp_path / "utm.geojson", [("Polygon", [SQUARE], {})])
    source = tmp_path / ("in.geojson" if crs == "OGC:CRS84" else "in.gpkg")
    gdal.VectorTranslate(str(source), str(drawn), dstSRS=crs)

    hectares, _ = painted(talus, make("bake", write(tmp_path / "a.tif")), source)
    assert (hectares.sum(), hectares[156:186, 100:130].sum()) == pytest.approx((9, 9), abs=0.05)
    talus.run("polygons", source, "-o", tmp_path / "tiles")
    corners = np.concatenate([shape.triangles for shape in shapes(tmp_path / "tiles")])
    lon, lat = moved(*np.transpose(SQUARE))
    assert corners.min((0, 1)) == pytest.approx((lon.min(), lat.min()), abs=2e-5)


def test_invalid_areas_are_painted_or_skipped_with_their_ids(talus, tmp_path, make):
    a, b, c, d = np.array(SQUARE[:4])
    rings = [[a, c, b, d, a], [a, b, c, d], [a, d, c, b, a], [a, a, b, c, c, d, a]]
    features = [
        ("Polygon", [np.add(ring, (400 * i - 800, 0)).tolist()], {}) for i, ring in enumerate(rings)
    ]
    source = write_geojson(tmp_path / "in.geojson", [*features, (None, None, {})])
    hectares, summary = painted(talus, make("bake", write(tmp_path / "a.tif")), source)
    each = [hectares[:, 15 + 40 * i : 55 + 40 * i].sum() for i in range(4)]
    assert each == pytest.approx([4.5, 9, 9, 9], abs=0.05)
    said = " ".join(summary["warnings"] + summary["notes"])
    assert "101" in said and "105" in said


def test_a_spreadsheets_points_are_draped(talus, tmp_path, make):
    table = tmp_path / "points.csv"
    text = "Messpunkte\r\nX;Y;Z\r\n500005,0;5199995,0;500,75\r\n501280,5;5198720;1\r\n"
    table.write_bytes(text.encode("utf-8-sig"))
    archive, output = make("bake", write(tmp_path / "a.tif")), tmp_path / "out.gpkg"
    talus.run("drape", archive, table, "--source-crs", "EPSG:32633", "-o", output)
    file = ogr.Open(str(output))
    points = np.array([feature.geometry().GetPoint() for feature in file.GetLayer()])
    expected = [[500005, 5199995, 500.75], [501280.5, 5198720, 692.05]]
    assert np.abs(points - expected).max() < 0.006


def test_tens_of_tiles_reach_the_horizon(talus, tmp_path):
    def hills(east, north):
        return 300 * np.sin(east / 2500) * np.cos(north / 1900) + 9 * np.sin(east / 90 + north / 70)

    grid = (0, 64, 0, 40960, 0, -64)
    source = write(tmp_path / "a.tif", hills(*centres(grid, (640, 640))), grid, None)
    archive = tmp_path / "a.talus"
    cooked = talus.json("cook", source, "-o", archive, "--max-error", 2)
    camera = ["--eye=200,200,200", "--look=40000,40000,0", "--size=32x720", "--fov=45"]
    plain = ["--show=mask", "--shadows=off", "--supersample=1"]
    drawn = talus.json("render", archive, "-o", tmp_path / "a.png", *camera, *plain)
    assert 10 <= drawn["draw_calls"] < 100 < cooked["tiles"]
