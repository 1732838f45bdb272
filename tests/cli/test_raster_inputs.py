"""Rasters as people have them, through both commands that read them."""

import itertools
import zipfile

import numpy as np
import pytest
import rasters
from osgeo import gdal
from rasters import CesiumFolder, centres, moved, ramp, translate, warp, waves, write

# Inside every variant of the ramp below, and away from its voids.
EAST, NORTH = (part.ravel() for part in np.meshgrid([500905, 501285, 501605], [5199105, 5199305]))


@pytest.fixture
def cook(talus, tmp_path):
    """Cooks to a folder, checks it against its sources, and opens it. Heights stay as the files
    have them, unless `geoid` is another choice, or None for the default."""
    numbers = itertools.count()

    def run(*sources, options=(), max_error=0.05, geoid="none"):
        options = [*options, *(["--geoid", geoid] if geoid else [])]
        folder = tmp_path / f"tiles-{next(numbers)}"
        summary = talus.json("cook", *sources, "-o", folder, "--max-error", max_error, *options)
        talus.run("verify", folder, "--source", *sources)
        terrain = CesiumFolder(folder)
        terrain.summary = summary
        return terrain

    return run


@pytest.fixture
def baked_heights(talus, tmp_path):
    """Bakes, and gives the heights at points of the ramp's CRS."""

    def run(*sources, options=(), east=EAST, north=NORTH):
        archive = tmp_path / "baked.talus"
        archive.unlink(missing_ok=True)
        talus.run("bake", *sources, "-o", archive, *options)
        rows = "x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(east, north, strict=True))
        table = talus.run("query", archive, "--crs", "EPSG:32633", input=rows).stdout
        return np.array([float(row.split(",")[-1]) for row in table.splitlines()[1:]])

    return run


def with_voids(marker):
    values = ramp(*centres())
    values[:20] = values[-20:] = values[:, :20] = values[:, -20:] = values[120:130, 120:130] = (
        marker
    )
    return values


def turned(path):
    grid = (500000, 8.660254, 5, 5199000, 5, -8.660254)
    return write(path, ramp(*centres(grid)), grid)


def zipped(path):
    write(path)
    with zipfile.ZipFile(path.with_suffix(".zip"), "w") as file:
        file.write(path, "folder/ramp.tif")
        file.writestr("readme.txt", "about")
    return path.with_suffix(".zip")


def in_feet_by_band(path, corner=1640):
    values = ramp(*centres()) / 0.3048
    values[0, 0] = corner
    file = gdal.Open(str(write(path, values)), gdal.GA_Update)
    file.GetRasterBand(1).SetUnitType("ft")
    return path


def masked(path):
    file = gdal.Open(str(write(path, with_voids(5000))), gdal.GA_Update)
    file.CreateMaskBand(gdal.GMF_PER_DATASET)
    file.GetRasterBand(1).GetMaskBand().WriteArray(255 * (with_voids(0) > 0))
    return path


def converted(suffix, options):
    return lambda path: translate(write(path), path.with_suffix(f".2{suffix}"), options)


def warped(crs):
    return lambda path: warp(write(path), path.with_suffix(".2.tif"), f"-t_srs {crs}")


# Each makes a file of the ramp, and says how far its own rounding may be off.
VARIANTS = {
    "plain": (write, 0),
    "nodata -9999": (lambda path: write(path, with_voids(-9999), nodata=-9999), 0),
    "nodata lowest float": (
        lambda path: write(path, with_voids(-3.4028235e38), nodata=-3.4028235e38),
        0,
    ),
    "nodata NaN": (lambda path: write(path, with_voids(np.nan), nodata=np.nan), 0),
    "undeclared -32768": (lambda path: write(path, with_voids(-32768), dtype=np.int16), 0.5),
    "undeclared -9999": (lambda path: write(path, with_voids(-9999)), 0),
    "undeclared -9999 in feet": (lambda path: in_feet_by_band(path, -9999), 0),
    "undeclared NaN": (lambda path: write(path, with_voids(np.nan)), 0),
    "mask band": (masked, 0),
    "scale and offset": (
        converted(".tif", "-ot Int16 -scale 100 1100 0 10000 -a_scale 0.1 -a_offset 100"),
        0.05,
    ),
    "unit on the band": (in_feet_by_band, 0),
    "south up": (lambda path: write(path, grid=(500000, 10, 0, 5197440, 0, 10)), 0),
    "turned": (turned, 0),
    "degrees": (warped("EPSG:4326"), 0.02),
    "web mercator": (warped("EPSG:3857"), 0.02),
    "equal area": (warped("EPSG:3035"), 0.02),
    "pixel is point": (converted(".tif", "-mo AREA_OR_POINT=Point"), 0),
    "uint16": (lambda path: write(path, dtype=np.uint16), 0.5),
    "uint32": (lambda path: write(path, dtype=np.uint32), 0.5),
    "float64": (lambda path: write(path, dtype=np.float64), 0),
    "bigtiff": (converted(".tif", "-co BIGTIFF=YES -co TILED=YES"), 0),
    "ascii grid": (converted(".asc", "-of AAIGrid"), 0),
    "vrt": (converted(".vrt", "-of VRT"), 0),
    "oblong pixels": (lambda path: write(path, grid=(500000, 10, 0, 5200000, 0, -20)), 0),
    "oblong raster": (converted(".tif", "-srcwin 0 0 256 100"), 0),
    "zipped": (zipped, 0),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_form_of_the_ramp_is_the_ramp(variant, tmp_path, cook, baked_heights):
    make, rounding = VARIANTS[variant]
    source = make(tmp_path / "Höhen daten" / "地形" / "ramp.tif")
    max_error = max(0.05, 2 * rounding)
    terrain = cook(source, max_error=max_error)
    assert terrain.heights(*moved(EAST, NORTH)) == pytest.approx(
        ramp(EAST, NORTH), abs=max_error + rounding + 0.001
    )
    lowest, highest = terrain.height_range()
    assert lowest >= 0 and highest < 1100
    assert baked_heights(source) == pytest.approx(ramp(EAST, NORTH), abs=rounding + 0.011)


def test_a_void_is_bridged_counted_and_an_undeclared_one_is_warned_of(tmp_path, cook):
    terrain = cook(write(tmp_path / "a.tif", with_voids(-32768), dtype=np.int16), max_error=1)
    assert terrain.summary["void_pixels_filled"] == (with_voids(0) == 0).sum()
    assert "--nodata -32768" in terrain.summary["warnings"][0]
    assert terrain.heights(*moved(501250, 5198750)) == pytest.approx(ramp(501250, 5198750), abs=2)


def test_of_two_undeclared_markers_the_lowest_is_named(tmp_path, talus):
    values = ramp(*centres())
    values[10, 10] = values[200, 10] = -32768
    values[100, 10] = -99999
    summary = talus.json("bake", write(tmp_path / "a.tif", values), "-o", tmp_path / "a.talus")
    assert "--nodata -99999" in summary["warnings"][0]


def test_a_real_depth_of_9999_metres_is_kept(tmp_path, cook):
    values = np.full((8, 8), -9900)
    values[0, 0] = values[4, 4] = -9999
    terrain = cook(write(tmp_path / "trench.tif", values, dtype=np.int16), max_error=1)
    assert terrain.height_range()[0] == -9999
    assert terrain.summary["warnings"] == []


def test_the_ground_eases_to_the_outside_height_with_no_detail_there(tmp_path, cook):
    options = ["--outside-height", 100, "--fill-distance", 256]
    terrain = cook(write(tmp_path / "a.tif"), options=options)
    east = np.arange(502555, 506000, 10)
    heights = terrain.heights(*moved(east, np.full(len(east), 5198720)))
    assert np.abs(np.diff(heights)).max() < 15
    assert heights[-50:] == pytest.approx(100, abs=0.05)
    assert len(terrain.files) < 150


def test_heights_above_sea_level_go_to_the_ellipsoid(talus, tmp_path, cook):
    tagged, untagged = write(tmp_path / "a.tif", crs="EPSG:32633+5773"), write(tmp_path / "b.tif")
    assumed = cook(untagged, geoid=None)
    for terrain in cook(tagged, geoid=None), cook(untagged, geoid="egm96"), assumed:
        assert terrain.heights(*rasters.RAMP_CENTRE) == pytest.approx(739.74, abs=0.07)
    assert any("--geoid none" in note for note in assumed.summary["notes"])
    assert cook(untagged).heights(*rasters.RAMP_CENTRE) == pytest.approx(692, abs=0.07)

    grid = write(
        tmp_path / "geoid model.tif",
        np.full((9, 9), 12.5),
        (14, 0.25, 0, 48, 0, -0.25),
        "EPSG:4326",
    )
    assert cook(tagged, geoid=grid).heights(*rasters.RAMP_CENTRE) == pytest.approx(704.5, abs=0.07)


def test_a_missing_geoid_is_never_a_silent_zero(talus, tmp_path):
    out = tmp_path / "out.talus"
    message = talus.error("cook", write(tmp_path / "a.tif", crs="EPSG:32633+3855"), "-o", out)
    assert "a.tif" in message and "EGM2008" in message and "--geoid" in message
    assert "gone.gtx" in talus.error("cook", tmp_path / "a.tif", "-o", out, "--geoid", "gone.gtx")
    elsewhere = write(tmp_path / "far.tif", np.ones((3, 3)), (0, 1, 0, 3, 0, -1), "EPSG:4326")
    assert "no value at" in talus.error("cook", tmp_path / "a.tif", "-o", out, "--geoid", elsewhere)


def test_feet_become_metres(tmp_path, cook):
    grid = (1000000, 10, 0, 200000, 0, -10)
    source = write(tmp_path / "a.tif", np.full((64, 64), 1000), grid, "EPSG:2263+6360")
    terrain = cook(source)
    assert terrain.heights(*moved(1000300, 199700, "EPSG:2263")) == pytest.approx(
        304.8006, abs=0.05
    )
    unsaid = cook(write(tmp_path / "b.tif", np.full((64, 64), 1000), grid, "EPSG:2263"))
    assert "--z-scale 0.3048" in unsaid.summary["warnings"][0]


@pytest.mark.parametrize(
    ("crs", "grid"),
    [
        ("EPSG:4326", (179.5, 0.01, 0, -16.5, 0, -0.01)),
        ("EPSG:4326", (250, 0.01, 0, 40, 0, -0.01)),
        ("EPSG:4326", (-0.5, 0.01, 0, 0.5, 0, -0.01)),
        ("EPSG:32760", (809452, 200, 0, 8127998, 0, -200)),
    ],
)
def test_longitudes_wrap(crs, grid, tmp_path, cook):
    column, row = centres((0, 1, 0, 0, 0, 1), (100, 100))
    values = 300 + 2 * column + 40 * np.sin(column / 4) * np.cos(row / 3)
    terrain = cook(write(tmp_path / "a.tif", values, grid, crs), max_error=1)
    assert terrain.heights(*moved(*centres(grid, (100, 100)), crs)) == pytest.approx(
        values.ravel(), abs=1.001
    )
    assert len(terrain.files) < 200


def test_a_pole_is_covered_at_every_longitude(tmp_path, cook):
    source = write(
        tmp_path / "a.tif", np.full((100, 100), 2800), (-1e5, 2000, 0, 1e5, 0, -2000), "EPSG:3031"
    )
    lon, lat = np.meshgrid(np.arange(-180, 180, 15), [-90, -89.9, -89.3])
    assert cook(source, max_error=1).heights(lon, lat) == pytest.approx(2800, abs=1)


def test_no_crs_stops_the_globe_and_names_the_option(talus, tmp_path, cook):
    source = write(tmp_path / "a.tif", crs=None)
    message = talus.error("cook", source, "-o", tmp_path / "out", "--frame", "globe")
    assert "a.tif" in message and "--source-crs" in message
    terrain = cook(source, options=["--source-crs", "EPSG:32633"])
    assert terrain.heights(*rasters.RAMP_CENTRE) == pytest.approx(692, abs=0.07)


@pytest.mark.parametrize("convention", ["Area", "Point"])
def test_a_raised_pixel_peaks_at_its_centre(convention, tmp_path, cook, baked_heights):
    values = ramp(*centres())
    values[100, 100] += 50
    source = translate(
        write(tmp_path / "a.tif", values), tmp_path / "b.tif", f"-mo AREA_OR_POINT={convention}"
    )
    assert cook(source).heights(*moved(501005, 5198995)) == pytest.approx(
        values[100, 100], abs=0.051
    )
    assert baked_heights(source, east=[501005], north=[5198995]) == pytest.approx(
        values[100, 100], abs=0.011
    )


def quarters(folder, whole, margin):
    folder.mkdir()
    for x, y in itertools.product((0, 128 - margin), repeat=2):
        translate(whole, folder / f"{x}_{y}.tif", f"-srcwin {x} {y} {128 + margin} {128 + margin}")
    return folder


def test_quarters_give_the_very_tiles_of_the_whole(tmp_path, cook, baked_heights):
    whole = write(tmp_path / "whole.tif", waves(*centres()))
    expected = {key: file.read_bytes() for key, file in cook(whole, max_error=1).files.items()}
    for margin in (0, 5):
        terrain = cook(quarters(tmp_path / f"overlap {margin}", whole, margin), max_error=1)
        assert {key: file.read_bytes() for key, file in terrain.files.items()} == expected

    apart = quarters(tmp_path / "apart", write(tmp_path / "ramp.tif"), -1)
    east, north = np.full(5, 501280), np.arange(5198000, 5200000, 400)
    assert cook(apart).heights(*moved(east, north)) == pytest.approx(ramp(east, north), abs=0.5)
    assert baked_heights(apart, east=east, north=north) == pytest.approx(ramp(east, north), abs=0.5)


def test_the_finer_source_wins_and_its_voids_show_what_is_beneath(tmp_path, cook, baked_heights):
    grid = (501000, 1, 0, 5199000, 0, -1)
    values = ramp(*centres(grid)) + 5
    values[100:150, 100:150] = -9999
    sources = (
        write(tmp_path / "coarse.tif"),
        write(tmp_path / "fine.tif", values, grid, nodata=-9999),
    )
    # Beside the patch, just inside it, well inside it, and in its void.
    east, north = (
        np.array([500905, 501002.5, 501050.5, 501125]),
        np.array([5198875, 5198875.5, 5198875.5, 5198875]),
    )

    def lift(*options):
        return cook(*sources, options=options).heights(*moved(east, north)) - ramp(east, north)

    assert lift() == pytest.approx([0, 5, 5, 0], abs=0.06)
    assert lift("--priority", "order") == pytest.approx([0, 0, 0, 0], abs=0.06)
    assert lift("--blend", 40) == pytest.approx([0, 0.08, 5, 0], abs=0.1)
    assert baked_heights(*sources, east=east, north=north) - ramp(east, north) == pytest.approx(
        [0, 5, 5, 0], abs=0.02
    )


def test_a_survey_over_very_coarse_ground_keeps_its_own_precision(tmp_path, cook):
    coarse = write(
        tmp_path / "coarse.tif", np.full((8, 8), 500), (400000, 25000, 0, 5300000, 0, -25000)
    )
    grid = (501000, 4, 0, 5199000, 0, -4)
    values = np.random.default_rng(1).uniform(500, 510, (8, 8))
    terrain = cook(coarse, write(tmp_path / "fine.tif", values, grid))
    assert terrain.heights(*moved(*centres(grid, (8, 8)))) == pytest.approx(
        values.ravel(), abs=0.051
    )


def test_an_area_keeps_only_its_own_ground(tmp_path, cook):
    options = [
        "--around",
        "{},{}".format(*rasters.RAMP_CENTRE),
        "--size",
        500,
        "--fill-distance",
        16,
    ]
    terrain = cook(write(tmp_path / "a.tif"), options=options)
    heights = terrain.heights(*moved([501280, 501480, 502200], [5198720] * 3))
    assert heights == pytest.approx([692, 712, 0], abs=0.06)


def test_flat_ground_stops_early(tmp_path, cook):
    world = write(
        tmp_path / "a.tif",
        np.full((1100, 2200), 100),
        (-180, 360 / 2200, 0, 90, 0, -180 / 1100),
        "EPSG:4326",
    )
    terrain = cook(world, options=["--outside-height", 100])
    assert terrain.deepest == 0
    assert terrain.height_range() == pytest.approx((100, 100), abs=1e-4)


def test_white_noise_needs_32_bit_indices_and_holds_its_bound(tmp_path, cook):
    grid = (15, 1.375 / 400, 0, 46.4, 0, -1.375 / 400)
    values = np.random.default_rng(1).uniform(0, 4000, (400, 400))
    terrain = cook(write(tmp_path / "a.tif", values, grid, "EPSG:4326"), max_error=500)
    assert max(len(terrain.tile(key)[0]) for key in terrain.files) > 65536
