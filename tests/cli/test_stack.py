"""Several sources make one ground, in which each lands at its true place and height."""

import json
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from rasters import CesiumFolder, moved, write
from stacks import GEOID, SOUTH, UTM, WEST, dem, dem_in_degrees, heights, level, mesh, query

pytestmark = pytest.mark.usefixtures("_in_own_folder")

JOBS = {
    "local": ["cook", "--frame", "local", "--max-error", 0.05],
    "bake": ["bake", "--spacing", 1],
    "globe": ["cook", "--frame", "globe", "--geoid", "none", "--max-error", 0.05],
}
each_job = pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
OUT = ["-o", "a.talus"]


def slope(east, north):
    return 500 + east / 10 + north / 20


def warnings_of(talus, *arguments):
    return talus.run(*arguments, "--quiet").stderr


# Settings


@each_job
def test_each_source_takes_its_own_settings_and_verify_recalls_them(talus, job):
    dem("fine.tif", lambda east, north: 10 * slope(east, north), (200, 200), 50, 2, crs=None)
    dem("wide.tif", level(400))
    own = [f"crs={UTM}", "z-scale=0.1", "z_offset=-100"]
    talus.run(
        *job, "fine.tif", "wide.tif", *(w for s in own for w in ("--for", "fine.tif", s)), *OUT
    )
    assert heights(talus, "a.talus", [(250, 250), (50, 50)]) == pytest.approx(
        [437.5, 400], abs=0.06
    )
    report = talus.json("verify", "a.talus", "--source", "wide.tif", "fine.tif")
    assert [row["source"] for row in report["stack"]] == ["fine.tif", "wide.tif"]
    assert all(row["samples"] > 0 for row in report["stack"])
    wrong = ["--for", "fine.tif", "z-offset=-99"]
    talus.run("verify", "a.talus", "--source", "wide.tif", "fine.tif", *wrong, status=1)


@pytest.mark.parametrize("name", ["in", "in/", "./in/a.tif", "a.tif", "*.tif", "in/a.*"])
def test_a_source_is_named_by_its_path_folder_name_or_pattern(talus, name):
    talus.run("bake", dem("in/a.tif", level(5)), "--for", name, "z-offset=2", *OUT)
    assert heights(talus, "a.talus", [(100, 100)]) == pytest.approx([7])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["b.tif", "z-scale=2"], "no source is named so"),
        (["a.tif", "z-scal=2"], "Did you mean z-scale"),
        (["a.tif", "z-scale"], "needs a value"),
        (["a.tif", "z-scale=big"], "big"),
        (["a.tif", "max-error=-1"], "max-error"),
        (["a.tif", "outside-height=3"], "whole run"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(talus, words, cause):
    assert cause in talus.error("cook", dem("a.tif", slope), "--for", *words, *OUT)
    assert not Path("a.talus").exists()


def test_a_source_that_misses_its_own_area_gets_a_warning(talus):
    sources = dem("fine.tif", slope, pixel=2), dem("wide.tif", slope)
    in_metres = ["--for", "fine.tif", f"bounds={WEST},{SOUTH},{WEST + 50},{SOUTH + 50}"]
    assert "fine.tif: none of it lies" in warnings_of(talus, "cook", *sources, *in_metres, *OUT)


def test_a_changed_setting_remakes_the_terrain(talus):
    for offset in (1, 2):
        setting = ["--for", "a.tif", f"z-offset={offset}"]
        talus.run("cook", dem("a.tif", level(5)), *setting, "--max-error", 0.05, *OUT)
        assert heights(talus, "a.talus", [(100, 100)]) == pytest.approx(
            [5 + offset + GEOID], abs=0.1
        )


@each_job
def test_the_runs_crs_is_only_for_sources_that_declare_none(talus, job):
    sources = mesh("site.obj", level(505)), dem_in_degrees("wide.tif", level(500), 12)
    talus.run(*job, *sources, "--source-crs", UTM, *OUT)
    assert heights(talus, "a.talus", [(50, 50), (-300, -300)]) == pytest.approx(
        [505, 500], abs=0.06
    )


def test_the_runs_crs_overrules_with_a_warning_if_all_declare_one(talus):
    dem("a.tif", level(5), crs="EPSG:32632")
    assert "overrules" in warnings_of(talus, "bake", "a.tif", "--source-crs", UTM, *OUT)
    assert heights(talus, "a.talus", [(100, 100)]) == pytest.approx([5])
    assert (
        warnings_of(talus, "bake", "a.tif", "--for", "a.tif", f"crs={UTM}", "-o", "b.talus") == ""
    )
    assert heights(talus, "b.talus", [(100, 100)]) == pytest.approx([5])


def test_a_recipe_gives_a_source_its_settings_in_a_table(talus):
    dem("job/fine.tif", level(5000), crs=None)
    dem_in_degrees("job/wide.tif", level(500))
    table = (
        f'{{ path = "fine.tif", crs = "{UTM}", z_scale = 0.1, geoid = "none", max_error = 0.1 }}'
    )
    Path("job/r.toml").write_text(f'[ground]\nsources = [{table}, "wide.tif"]\n[cook]\n')
    talus.run("build", "job/r.toml")
    found = heights(talus, "job/r.talus", [(300, 300), (-2000, 0)])
    assert found[0] == pytest.approx(500, abs=0.1)
    assert found[1] == pytest.approx(500 + GEOID, abs=20)
    report = talus.json("verify", "job/r.talus", "--source", "job/fine.tif", "job/wide.tif")
    assert [row["error_bound_m"] for row in report["stack"]] == [0.1, 20]

    Path("job/r.toml").write_text('[ground]\nsources = [{ path = "fine.tif", zscale = 2 }]\n')
    assert "r.toml:2" in (message := talus.error("build", "job/r.toml"))
    assert "z_scale" in message


@pytest.mark.parametrize("frame", ["globe", "local"])
def test_a_coarse_source_is_not_held_to_a_fine_ones_bound(talus, frame):
    def hills(east, north):
        return 500 + 30 * np.sin(east / 300) * np.cos(north / 200)

    dem("fine.tif", hills, pixels=100, pixel=0.5)
    dem("wide.tif", hills, (-5000, -5000), 200, 50)
    job = ["cook", "fine.tif", "wide.tif", "--frame", frame]
    own = talus.json(*job, *OUT)
    fine, coarse = (row["max_error_m"] for row in own["stack"])
    assert coarse == 100 * fine == own["max_error_m"]
    same = talus.json(*job, "--max-error", fine, "-o", "b.talus")
    assert own["finest_triangles"] < same["finest_triangles"] / 3
    report = talus.json("verify", "a.talus", "--source", "fine.tif", "wide.tif")
    assert report["stack"][0]["max_error_m"] <= fine < report["stack"][1]["max_error_m"] <= coarse


# Heights


@pytest.mark.parametrize(
    ("crs", "options", "rise"),
    [
        ("EPSG:4326", [], GEOID),
        ("EPSG:4326", ["--geoid", "none"], 0),
        ("EPSG:4326+5773", [], GEOID),
        ("EPSG:4979", [], 0),
        ("EPSG:4979", ["--geoid", "egm96"], 0),
    ],
)
def test_heights_on_the_globe_follow_their_datum(talus, crs, options, rise):
    dem_in_degrees("a.tif", level(122), crs=crs)
    talus.run("cook", "a.tif", *options, "--max-error", 0.05, *OUT)
    assert heights(talus, "a.talus", [(0, 0)]) == pytest.approx([122 + rise], abs=0.1)
    talus.run("verify", "a.talus", "--source", "a.tif")


@pytest.mark.parametrize("job", [JOBS["local"], ["bake", "--spacing", 5], ["cook"]], ids=JOBS)
def test_a_survey_on_the_ellipsoid_meets_a_map_above_the_sea(talus, job):
    dem_in_degrees("survey.tif", level(75 + GEOID), 40, 2e-5, "EPSG:4979")
    dem_in_degrees("map.tif", level(75), 20)
    assert warnings_of(talus, *job, "survey.tif", "map.tif", *OUT) == ""
    assert heights(talus, "a.talus", [(0, 0), (60, 0), (500, 0)]) == pytest.approx(
        75 + GEOID, abs=0.2
    )


def test_a_local_terrain_brings_different_geoids_to_one(talus):
    (longitude,), (latitude,) = moved(WEST, SOUTH)
    grid = (longitude - 0.02, 0.01, 0, latitude + 0.02, 0, -0.01)
    write(Path("national.tif"), np.full((4, 4), 10), grid, "EPSG:4326")
    sources = dem("lidar.tif", level(490 + GEOID), pixel=2), dem("wide.tif", level(500))
    job = [*JOBS["local"], *sources, "--for", "lidar.tif", "geoid=national.tif", *OUT]
    assert warnings_of(talus, *job) == ""
    assert heights(talus, "a.talus", [(50, 50), (500, 500)]) == pytest.approx(500, abs=0.1)
    assert "EGM96" in talus.json("export", "a.talus", "--to", "3dtiles", "-o", "tiles")["geoid"]


def test_landxml_names_its_datum(talus):
    points = [(0, 0), (100, 0), (0, 100)]
    Path("a.xml").write_text(
        '<LandXML><Units><Metric linearUnit="meter"/></Units>'
        '<CoordinateSystem epsgCode="32633" verticalCoordinateSystemName="EGM2008 height"/>'
        '<Surfaces><Surface name="a"><Definition surfType="TIN"><Pnts>'
        + "".join(f'<P id="{i}">{SOUTH + y} {WEST + x} 5</P>' for i, (x, y) in enumerate(points, 1))
        + "</Pnts><Faces><F>1 2 3</F></Faces></Definition></Surface></Surfaces></LandXML>"
    )
    assert "EGM2008" in talus.error("cook", "a.xml", "--frame", "globe", *OUT)


def test_a_national_geoid_is_asked_only_about_its_own_source(talus):
    (longitude,), (latitude,) = moved(WEST, SOUTH)
    grid = (longitude - 0.02, 0.01, 0, latitude + 0.02, 0, -0.01)
    write(Path("national.tif"), np.full((4, 4), 40), grid, "EPSG:4326")
    sources = (
        dem("lidar.tif", level(100), pixel=2),
        dem_in_degrees("wide.tif", level(92), 100, 0.01),
    )
    talus.run(
        "cook", *sources, "--for", "lidar.tif", "geoid=national.tif", "--max-error", 0.1, *OUT
    )
    assert heights(talus, "a.talus", [(50, 50), (-3000, 0)]) == pytest.approx(
        [140, 92 + GEOID], abs=0.3
    )
    talus.run("verify", "a.talus", "--source", *sources)


def test_a_missing_geoid_grid_is_named_with_its_address(talus):
    message = talus.error("cook", dem("a.tif", level(1), crs="EPSG:32633+3855"), *OUT)
    assert "us_nga_egm08_25.tif" in message
    assert "https://cdn.proj.org" in message


@each_job
def test_a_guessed_datum_shift_gets_a_warning(talus, job):
    dem("old.tif", level(5), crs="+proj=utm +zone=33 +ellps=bessel")
    other = [] if "globe" in job else ["--crs", UTM]
    assert "datum" in warnings_of(talus, *job, "old.tif", *other, *OUT)


@pytest.mark.parametrize("columns", ["lon,lat", "Longitude,Latitude"])
def test_columns_of_longitude_and_latitude_are_degrees(talus, columns):
    talus.run("bake", dem("a.tif", slope), *OUT)
    places = np.column_stack(moved(WEST + 300, SOUTH + 200))
    assert query(talus, "a.talus", places, columns=columns) == pytest.approx([540], abs=0.01)


# Rank


@each_job
@pytest.mark.parametrize("upper", ["mesh", "raster"])
@pytest.mark.parametrize("lower", ["mesh", "raster"])
def test_an_earlier_source_cuts_into_a_later_one(talus, job, upper, lower):
    design = mesh("design.obj", level(97), (40, 40), 20)
    if upper == "raster":
        design = dem("design.tif", level(97), (40, 40), 5, 4)
    ground = (
        mesh("ground.obj", level(100)) if lower == "mesh" else dem("g.tif", level(100), pixel=2)
    )
    crs = [] if upper == lower == "raster" else ["--source-crs", UTM]
    talus.run(*job, design, ground, "--priority", "order", *crs, *OUT)
    assert heights(talus, "a.talus", [(50, 50), (43, 57), (10, 10)]) == pytest.approx(
        [97, 97, 100], abs=0.06
    )
    across = np.column_stack([np.linspace(30, 70, 801), np.full(801, 50.3)])
    assert not np.isnan(heights(talus, "a.talus", across)).any()
    talus.run("verify", "a.talus", "--source", design, ground)


def test_verify_finds_a_lost_cutting(talus):
    sources = mesh("design.obj", level(97), (40, 40), 20), mesh("ground.obj", level(100))
    talus.run("cook", *sources, *OUT)
    talus.run("verify", "a.talus", "--source", *sources)
    talus.run("verify", "a.talus", "--source", *sources, "--priority", "order", status=1)


@each_job
def test_a_hidden_source_gets_a_warning(talus, job):
    dem("in/2019.tif", slope)
    dem("in/2024.tif", slope)
    assert "2024.tif: it is hidden under in/2019.tif" in warnings_of(talus, *job, "in", *OUT)


@pytest.mark.parametrize(("rise", "warns"), [(0.5, False), (30, True)])
def test_sources_that_disagree_get_a_warning(talus, rise, warns):
    dem("fine.tif", lambda east, north: slope(east, north) + rise, (100, 100), pixel=2)
    warnings = warnings_of(talus, "bake", "fine.tif", dem("wide.tif", slope), *OUT)
    assert ("differ by about 30.0 m" in warnings) == warns == bool(warnings)


# Joins


@each_job
def test_the_difference_at_a_join_is_spread_over_the_coarse_ground(talus, job):
    dem("fine.tif", level(110), (280, 280), 40, 2)
    dem("wide.tif", level(100), pixels=16, pixel=40)
    talus.run(*job, "fine.tif", "wide.tif", *OUT)
    for way in [(1, 0), (0, -1), (0.7071, 0.7071)]:
        line = heights(talus, "a.talus", 320 + np.outer(np.arange(0, 200, 2), way))
        assert line[:20] == pytest.approx(110, abs=0.06)
        assert line[-25:] == pytest.approx(100, abs=0.06)
        assert np.abs(np.diff(line)).max() / 2 < 0.4


def test_no_long_slivers_fan_out_from_a_fine_source(talus):
    rough = np.random.default_rng(1).normal(500, 0.5, (200, 200))
    dem("fine.tif", lambda east, north: rough, pixels=200, pixel=1)
    dem_in_degrees("wide.tif", level(500), 60, 0.001)
    talus.run("cook", "fine.tif", "wide.tif", "--geoid", "none", "-o", "tiles")
    longest = 0
    tiles = CesiumFolder(Path("tiles"))
    for z, x, y in tiles.files:
        if (z + 1, 2 * x, 2 * y) in tiles.files or z < 10:
            continue
        u, v, _, triangles = tiles.tile((z, x, y))
        size = 180 / 2**z
        east, north = moved((x + u) * size - 180, (y + v) * size - 90, "EPSG:4326", UTM)
        is_fine = np.maximum(np.abs(east - WEST - 100), np.abs(north - SOUTH - 100)) < 100
        corners = triangles[is_fine[triangles].any(axis=1)]
        sides = np.hypot(*(axis[corners] - axis[np.roll(corners, 1, 1)] for axis in (east, north)))
        longest = max(longest, sides.max(initial=0))
    assert 1 < longest < 25


@pytest.mark.parametrize("job", [["bake"], ["cook", "--frame", "local"], JOBS["globe"]])
def test_a_level_sea_shows_the_floor_beneath(talus, job):
    dem("land.tif", lambda east, north: np.maximum(0, (200 - east) / 5))
    dem("floor.tif", level(-80), (-2000, -2000), 50, 100)
    talus.run(*job, "land.tif", "floor.tif", *OUT)
    found = heights(talus, "a.talus", [(105, 305), (500, 300), (630, 300), (900, 300)])
    assert found == pytest.approx([19, -80, -80, -80], abs=1)


def test_an_area_within_one_coarse_pixel_still_has_its_sea_floor(talus):
    dem("land.tif", lambda east, north: np.maximum(0, (200 - east) / 100))
    dem("floor.tif", level(-80), (-4800, -4800), 10, 1000)
    (longitude,), (latitude,) = moved(WEST + 320, SOUTH + 320)
    around = ["--around", f"{longitude},{latitude}", "--size", 600]
    talus.run(*JOBS["globe"], "land.tif", "floor.tif", *around, "-o", "tiles")
    assert heights(talus, "tiles", [(600, 300)])[0] < -5
    west, _, east, _ = json.loads(Path("tiles/layer.json").read_text())["bounds"]
    assert east - west < 0.01


@pytest.mark.parametrize("height", [40, 1000])
def test_ground_runs_out_gently_to_the_sea(talus, height):
    talus.run("cook", dem("a.tif", level(height), pixels=200, pixel=0.5), "-o", "tiles")
    reach = 100 + 8 * height + 2000
    for way in [(1, 0), (-0.6, 0.8)]:
        distances = np.linspace(0, reach, 300)
        east, north = (50 + np.outer(distances, way) + (WEST, SOUTH)).T
        line = CesiumFolder(Path("tiles")).heights(*moved(east, north))
        assert np.abs(np.diff(line) / np.diff(distances)).max() <= 1 / 4
        assert line[-1] == pytest.approx(GEOID, abs=1 + height / 50)


def test_a_mesh_on_the_globe_has_its_own_bounds(talus):
    site = mesh("a.obj", level(500))
    talus.run(
        "cook", site, "--source-crs", UTM, "--frame", "globe", "--max-error", 1, "-o", "tiles"
    )
    west, south, east, north = json.loads(Path("tiles/layer.json").read_text())["bounds"]
    xs, ys = moved([west, east], [south, north], "EPSG:4326", UTM)
    assert [*(xs - WEST), *(ys - SOUTH)] == pytest.approx([0, 100, 0, 100], abs=1)


# Real and invented ground


def with_voids(east, north):
    small = (np.abs(east - 300) < 20) & (np.abs(north - 300) < 20)
    return np.where(small | (east > 1000), np.nan, slope(east, north))


@pytest.mark.parametrize("options", [[], ["--spacing", 7]], ids=["own grid", "resampled"])
def test_a_geotiff_has_only_measured_ground_and_small_voids(talus, options):
    talus.run("bake", dem("a.tif", with_voids, pixels=200), *options, *OUT)
    assert not np.isnan(heights(talus, "a.talus", [(1500, 300)])).any()

    def exported(*more):
        talus.run("export", "a.talus", "--to", "geotiff", "-o", "out.tif", *more)
        file = gdal.Open("out.tif")
        to_pixel = gdal.InvGeoTransform(file.GetGeoTransform())
        places = [gdal.ApplyGeoTransform(to_pixel, WEST + x, SOUTH + 303) for x in (303, 950, 1050)]
        return [bool(np.isnan(file.ReadAsArray(int(x), int(y), 1, 1))) for x, y in places]

    assert exported() == [False, False, True]
    assert exported("--whole-ground") == [False, False, False]


def test_a_local_cook_fills_voids_unless_holes_are_kept(talus):
    job = ["cook", dem("a.tif", with_voids), "--frame", "local", *OUT]
    talus.run(*job)
    assert heights(talus, "a.talus", [(300, 300)]) == pytest.approx([545], abs=1.5)
    talus.run(*job, "--keep-holes")
    assert np.isnan(heights(talus, "a.talus", [(300, 300)])).all()


@pytest.mark.parametrize("kind", ["raster", "degrees", "mesh"])
def test_adjacent_bakes_agree_on_their_edge(talus, kind):
    def ground(east, north):
        return with_voids(east, north) + 9 * np.sin(east / 31) * np.cos(north / 47)

    source = {
        "raster": lambda: [dem("a.tif", ground)],
        "degrees": lambda: [dem_in_degrees("a.tif", ground, 100, 0.0002), "--crs", UTM],
        "mesh": lambda: [mesh("a.obj", slope, (0.3, 0.7), 640, 9), "--source-crs", UTM],
    }[kind]()
    edges = []
    for name, west, east in [("west", 101, 301), ("east", 301, 502)]:
        bounds = f"{WEST + west},{SOUTH + 103},{WEST + east},{SOUTH + 500}"
        made = talus.json(
            "bake", *source, "--spacing", 4, "--bounds", bounds, "-o", f"{name}.talus"
        )
        assert np.remainder(made["south_west_m"], 4).tolist() == [0, 0]
        edges.append(heights(talus, f"{name}.talus", [(300, y) for y in range(104, 500, 4)]))
    assert np.isfinite(edges).all()
    assert edges[0] == pytest.approx(edges[1], abs=0.0101)


def test_upsampling_is_smooth_and_does_not_overshoot(talus):
    def ground(east, north):
        return np.where(north > 600, np.where(east > 450, 200, 0), 50 * np.sin(east / 200))

    talus.run("bake", dem("a.tif", ground, pixels=12, pixel=90), "--spacing", 5, *OUT)
    along = np.arange(150, 900, 5)
    cliff = heights(talus, "a.talus", [(x, 900) for x in along])
    assert (cliff.min(), cliff.max()) == (0, 200)
    assert (np.diff(cliff) >= 0).all()
    # Straight lines between the pixels would bend by 0.55 m at a time.
    assert np.abs(np.diff(heights(talus, "a.talus", [(x, 200) for x in along]), 2)).max() < 0.15


# The guarantee


def drone_surface(path, rise=0):
    values = np.random.default_rng(3).normal(1090 + rise, 0.02, (50, 50))
    values[15:35, 20:40] += 14
    grid = (WEST + 0.111968, 0.193248, 0, SOUTH + 0.603792, 0, -0.193248)
    write(Path(path), values, grid)
    rows, columns = np.mgrid[1:49, 1:49].reshape(2, -1)
    places = np.column_stack(
        [grid[0] + grid[1] * (columns + 0.5), grid[3] + grid[5] * (rows + 0.5)]
    )
    return places, values.astype(np.float32)[rows, columns]


def test_the_error_printed_holds_at_walls_in_the_local_frame(talus):
    places, values = drone_surface("dsm.tif")
    made = talus.json("cook", "dsm.tif", "--frame", "local", *OUT)
    assert made["error_reached_m"] <= made["max_error_m"] == 0.01
    assert np.abs(query(talus, "a.talus", places) - values).max() <= made["error_reached_m"] + 2e-4


@pytest.mark.parametrize("frame", ["local", "globe"])
def test_a_bound_out_of_reach_is_refused_with_one_that_is_not(talus, frame):
    drone_surface("dsm.tif", 3000)
    job = ["cook", "dsm.tif", "--frame", frame, *OUT, "--max-error"]
    message = talus.error(*job, 0.001)
    assert "cannot be held" in message
    least = message.split("--max-error ")[1].strip().removesuffix(".")
    assert talus.json(*job, least)["error_reached_m"] <= float(least)
    talus.run("verify", "a.talus", "--source", "dsm.tif")


@pytest.mark.parametrize("beneath", [False, True])
def test_coarse_tiles_hold_their_levels_error_at_cliffs_and_joins(talus, beneath):
    def cliffs(east, north):
        return 500 + 12 * ((east // 150 + north // 190) % 2) + np.sin(east / 7)

    sources = [dem("fine.tif", cliffs, pixels=1300, pixel=1)]
    sources += [dem_in_degrees("wide.tif", slope, 200)] * beneath
    made = talus.json("cook", *sources, *OUT)
    measured = talus.json("verify", "a.talus", "--source", *sources)
    assert "tiles_beyond_level_error" not in made | measured
    for row in talus.json("info", "a.talus")["levels"]:
        assert row["error_m"] <= 77067.34 / 2 ** row["level"]


def test_a_narrow_slot_in_a_mesh_survives_on_the_globe(talus):
    profile = [(0, 50), (40.11, 50), (40.112, 47), (40.31, 47), (40.312, 50), (100, 50)]
    lines = [f"v {WEST + x} {SOUTH + y} {z}" for x, z in profile for y in (0, 100)]
    lines += [f"f {i} {i + 2} {i + 3} {i + 1}" for i in range(1, 2 * len(profile) - 2, 2)]
    Path("slot.obj").write_text("\n".join(lines) + "\n")
    talus.run(*JOBS["globe"], "slot.obj", "--source-crs", UTM, *OUT)
    for north in range(5, 100, 13):
        across = heights(talus, "a.talus", [(east, north) for east in np.arange(39, 41.5, 0.005)])
        assert (across[0], across.min(), across[-1]) == pytest.approx((50, 47, 50), abs=0.2)
