"""What a raster declares is obeyed, and what it leaves out is asked for."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from heightfields import bake, write_raster
from osgeo import gdal, gdal_array
from rasters import RAMP_GRID, write

pytestmark = pytest.mark.usefixtures("_in_own_folder")

ROW, COLUMN = np.mgrid[:12, :16]
SLOPE = 500.0 + 3 * COLUMN + 10 * ROW
LAT = ("lat", 56 + np.arange(12) / 120, {"units": "degrees_north"})
LON = ("lon", -9 + np.arange(16) / 120, {"units": "degrees_east"})


def netcdf(axes, variables, path="a.nc"):
    """From (name, values, attributes) for each axis and variable."""
    file = gdal.GetDriverByName("netCDF").CreateMultiDimensional(path)
    group, number = file.GetRootGroup(), gdal.ExtendedDataType.Create(gdal.GDT_Float64)

    def add(name, values, attributes, dimensions):
        array = group.CreateMDArray(name, dimensions, number)
        array.Write(np.ascontiguousarray(values, float))
        for key, text in attributes.items():
            array.CreateAttribute(key, [], gdal.ExtendedDataType.CreateString()).Write(text)

    dimensions = [group.CreateDimension(axis[0], None, None, len(axis[1])) for axis in axes]
    for axis, dimension in zip(axes, dimensions, strict=True):
        add(*axis, [dimension])
    for variable in variables:
        add(*variable, dimensions)
    return path


def image(path, bands, driver="PNG", options=()):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    gdal.GetDriverByName(driver).CreateCopy(
        path, gdal_array.OpenArray(np.array(bands)), options=list(options)
    )
    return path


def heights_of(talus, *arguments):
    facts = talus.json("info", *arguments)
    return facts["lowest_m"], facts["highest_m"], facts["voids"]


def ground(talus, source, points, *options, crs=()):
    Path("a.talus").unlink(missing_ok=True)
    talus.run("bake", source, "-o", "a.talus", *options)
    rows = "x,y\n" + "".join(f"{x},{y}\n" for x, y in points)
    table = talus.run("query", "a.talus", *crs, input=rows).stdout
    return [float(row.split(",")[-1]) for row in table.splitlines()[1:]]


def reverse(axis):
    return axis[0], axis[1][::-1], axis[2]


@pytest.mark.parametrize(
    ("axes", "values", "attributes"),
    [
        ([LAT, LON], SLOPE, {}),
        ([reverse(LAT), reverse(LON)], SLOPE[::-1, ::-1], {}),
        ([LON, reverse(LAT)], SLOPE[::-1].T, {}),
        ([("latitude", LAT[1], {}), ("longitude", LON[1] + 360, {})], SLOPE, {}),
        ([LAT, LON], -SLOPE / 1000, {"positive": "down", "units": "km"}),
        ([LAT, LON], -SLOPE, {"standard_name": "sea_floor_depth_below_geoid"}),
        ([LAT, LON], SLOPE * 9.80665, {"units": "m**2 s**-2"}),
    ],
)
def test_netcdf_in_degrees(talus, axes, values, attributes):
    source = netcdf(axes, [("z", values, attributes)])
    found = ground(talus, source, [(LON[1][4], LAT[1][3])], crs=["--crs", "EPSG:4326"])
    assert found == pytest.approx([SLOPE[3, 4]], abs=0.1)


@pytest.mark.parametrize("options", [[], ["--source-crs", "EPSG:32633"]])
def test_netcdf_in_kilometres(talus, options):
    y, x = 5200 - np.arange(12) / 10, 500 + np.arange(16) / 10
    source = netcdf([("y", y, {"units": "km"}), ("x", x, {"units": "km"})], [("z", SLOPE, {})])
    assert ground(talus, source, [(500400, 5199700)], *options) == pytest.approx(
        [SLOPE[3, 4]], abs=0.01
    )


def test_netcdf_that_gdal_wrote_keeps_its_place(talus):
    for crs in "EPSG:32633", "EPSG:2263", None:
        gdal.Translate("a.nc", str(write(Path("a.tif"), SLOPE, crs=crs)))
        assert talus.json("info", "a.nc")["extent"] == pytest.approx(
            [500005, 5199885, 500155, 5199995]
        )


def test_netcdf_with_uneven_axes_is_refused(talus):
    uneven = ("lat", 56 + np.arange(12) ** 1.3 / 120, LAT[2])
    assert "lat is not evenly" in talus.error("info", netcdf([uneven, LON], [("z", SLOPE, {})]))


@pytest.mark.parametrize(
    ("others", "name", "attributes"),
    [
        (["sid", "elevation_max"], "elevation", {}),
        (["mask", "surface", "thickness"], "bed", {}),
        (["count"], "h", {"standard_name": "surface_altitude"}),
    ],
)
def test_the_heights_among_several_grids(talus, others, name, attributes):
    variables = [*((other, 0 * SLOPE, {}) for other in others), (name, SLOPE, attributes)]
    facts = talus.json("info", netcdf([LAT, LON], variables))
    assert facts["lowest_m"] == 500
    assert any(others[0] in note for note in facts["notes"])


def test_several_grids_with_no_clear_heights_are_listed(talus):
    source = netcdf([LAT, LON], [("first", 0 * SLOPE, {}), ("second", SLOPE, {})])
    assert "first, second" in talus.error("info", source)
    assert talus.json("info", 'NETCDF:"a.nc":second')["lowest_m"] == 500


def test_a_variable_named_depth_lies_under_water(talus):
    for sign in 1, -1:
        assert heights_of(talus, netcdf([LAT, LON], [("depth", sign * SLOPE, {})]))[1] == -500


def test_a_crs_of_depths_turns_values_over_except_in_a_bag(talus):
    source = write(Path("a.tif"), SLOPE, crs="EPSG:32633+5715")
    assert talus.json("info", source)["highest_m"] == -500
    gdal.Translate("a.bag", str(write(Path("b.tif"), -SLOPE, crs="EPSG:32633+5715")))
    assert talus.json("info", "a.bag")["highest_m"] == -500


@pytest.mark.parametrize("dtype", [np.float32, np.int16, np.uint16])
def test_an_alpha_band_of_any_type(talus, dtype):
    source = str(write(Path("a.tif"), SLOPE, dtype=dtype))
    gdal.Warp("b.tif", source, options="-te 499980 5199880 500160 5200000 -tr 10 10 -dstalpha")
    assert heights_of(talus, "b.tif") == (500, SLOPE.max(), 24)


def test_gaps_in_virtual_rasters(talus):
    values = SLOPE.copy()
    values[5, 5] = 0
    write(Path("a.tif"), values, dtype=np.int16)
    write(Path("b.tif"), SLOPE, (500200, *RAMP_GRID[1:]), dtype=np.int16)
    gdal.BuildVRT("both.vrt", ["a.tif", "b.tif"])
    gdal.BuildVRT("nested.vrt", ["both.vrt"])
    gdal.Warp("warped.vrt", "a.tif", options="-te 499960 5199880 500160 5200000 -tr 10 10")
    for source in "both.vrt", "nested.vrt", "warped.vrt":
        assert heights_of(talus, source) == (0, SLOPE.max(), 48)


@pytest.mark.parametrize("dtype", [np.int16, np.float32])
def test_voids_inside_a_part_of_a_virtual_raster(talus, dtype):
    source = str(write(Path("a.tif"), np.where(ROW == 5, -77, SLOPE), dtype=dtype))
    gdal.BuildVRT("a.vrt", [source], srcNodata=-77, VRTNodata="None")
    text = Path("a.vrt").read_text()
    assert heights_of(talus, "a.vrt") == (500, SLOPE.max(), 16)
    assert Path("a.vrt").read_text() == text


@pytest.mark.parametrize("marker", [1e6, -999, -999.9, -9998, -99999, -32767, 9999, 32767, 65535])
def test_undeclared_markers_are_voids(talus, marker):
    values = SLOPE.copy()
    values[:3] = values[6, 6] = marker
    assert heights_of(talus, write(Path("a.tif"), values, crs=None)) == (530, SLOPE.max(), 49)


def test_real_heights_at_a_markers_value_are_kept(talus):
    # The level patch and the void both cross the edge of the windows that are read.
    floor = np.tile(-999.0 + np.clip(np.arange(1100) - 1030, -1030, 0), (80, 1))
    floor[:, 1060:] += 40 * np.arange(40)
    assert heights_of(talus, write(Path("a.tif"), floor, dtype=np.int16))[2] == 0
    floor[:] = -3000
    floor[10:20, 1020:1030] = -999
    assert heights_of(talus, write(Path("a.tif"), floor)) == (-3000, -3000, 100)
    in_feet = write(Path("b.tif"), SLOPE + 9999 - SLOPE[5, 5])
    assert heights_of(talus, in_feet, "--z-scale", 0.3048)[2] == 0


def test_a_heightmap_with_no_scale_is_described_but_not_cooked(talus):
    codes = (SLOPE[:, :12] * 50).astype("<u2")
    codes.tofile("a.r16")
    (codes / 65535).astype("<f4").tofile("a.r32")
    sources = [image("a.png", codes), image("b.png", (codes >> 8).astype(np.uint8))]
    for source in *sources, image("a.tif", codes, "GTiff"), "a.r16", "a.r32":
        assert "--black-white" in talus.error("bake", source, "-o", "a.talus")
    assert "--black-white 0,65535" in talus.json("info", "a.png")["warnings"][0]
    assert heights_of(talus, "a.tif", "--black-white", "0,655.35")[0] == 250


def test_a_png_with_a_world_file_is_in_metres_only_if_it_can_be(talus):
    Path("a.pgw").write_text("10\n0\n0\n-10\n5\n115\n")
    assert ground(talus, image("a.png", SLOPE.astype(np.uint16)), [(5, 115)]) == [500]
    image("a.png", (SLOPE * 100).astype(np.uint16))
    assert "--black-white" in talus.error("bake", "a.png", "-o", "b.talus")


def test_a_heightmap_whose_rows_start_in_the_south(talus):
    source = image("a.png", SLOPE.astype(np.uint16))
    options = ["--black-white", "0,65535", "--first-row", "south"]
    assert ground(talus, source, [(4, 3)], *options) == [SLOPE[3, 4]]


def test_engine_exports_are_read_back_at_their_own_scale(talus, tmp_path):
    baked = bake(talus, tmp_path, write_raster("a.tif", size=(33, 33)))
    point, expected = (50, 70), baked.heights[-8, 5]
    for engine, file in (
        ("unreal", "height.png"),
        ("unity", "height_0_0.raw"),
        ("godot", "hterrain/height.raw"),
    ):
        talus.run("export", baked.archive, "-o", engine, "--to", engine)
        assert ground(talus, f"{engine}/{file}", [point]) == pytest.approx([expected], abs=0.02)


GREY = (17 * COLUMN).astype(np.uint8)


def paletted(path):
    picture, palette = gdal_array.OpenArray((15 - COLUMN).astype(np.uint8)), gdal.ColorTable()
    palette.CreateColorRamp(0, (255, 255, 255), 15, (0, 0, 0))
    palette.SetColorEntry(16, (255, 0, 0))
    picture = gdal.GetDriverByName("MEM").CreateCopy("", picture)
    picture.GetRasterBand(1).SetColorTable(palette)
    gdal.Translate(path, picture)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.png", lambda path: image(path, [GREY] * 3)),
        ("a.png", lambda path: image(path, [GREY * np.uint16(257)] * 3)),
        ("a.png", lambda path: image(path, GREY // 17, options=["NBITS=4"])),
        ("a.png", paletted),
        ("a.bmp", paletted),
        ("a.jpg", lambda path: image(path, [GREY] * 3, "JPEG", ["QUALITY=100"])),
        ("a.tif", lambda path: image(path, [GREY] * 3, "GTiff")),
    ],
)
def test_grey_in_any_colour_type(talus, name, save):
    save(name)
    found = ground(talus, name, [(0, 3), (4, 3), (15, 3)], "--black-white", "0,15")
    assert found == pytest.approx([0, 4, 15], abs=0.1)


@pytest.mark.parametrize("channels", [1, 3])
def test_transparent_grey_is_void(talus, channels):
    source = image("a.png", [*[GREY] * channels, np.where(COLUMN < 2, 0, 255).astype(np.uint8)])
    assert heights_of(talus, source, "--black-white", "0,15") == (2, 15, 24)


def test_one_coloured_pixel_makes_a_colour_image(talus):
    bands = np.array([GREY] * 3)
    bands[2, -1, -1] = 0
    assert "--rgb-encoding" in talus.error("info", image("a.png", bands))


FUJI, ALPS = "14/14505/6469", "12/2194/1409"
CODES = {
    "mapbox": lambda heights: (heights + 10000) * 10,
    "terrarium": lambda heights: (heights + 32768) * 256,
    "gsi": lambda heights: heights * 100 % 2**24,
}


def tiles(place, encoding, heights=SLOPE[:, :12], corner=None):
    codes = CODES[encoding](heights).astype(int)
    if corner is not None:
        codes[0, 0] = corner
    image(f"in/{place}.png", np.array([codes >> 16, codes >> 8 & 255, codes & 255], np.uint8))
    return "in"


def test_japanese_tiles(talus):
    heights = SLOPE[:, :12] - 503
    source = tiles(FUJI, "gsi", heights, corner=2**23)
    assert heights_of(talus, source, "--rgb-encoding", "gsi") == (0, heights.max(), 1)
    assert heights_of(talus, tiles(FUJI, "gsi", heights - 20), "--rgb-encoding", "gsi")[0] == -23
    assert heights_of(talus, tiles(FUJI, "gsi", heights + 3003))[0] == 3000


@pytest.mark.parametrize(("place", "encoding"), [(FUJI, "gsi"), (FUJI, "mapbox"), (ALPS, "gsi")])
def test_where_several_encodings_fit_one_must_be_given_or_declared(talus, place, encoding):
    message = talus.error("info", tiles(place, encoding))
    assert "--rgb-encoding mapbox" in message and "--rgb-encoding gsi" in message
    Path("in/tiles.json").write_text(json.dumps({"tiles": [], "encoding": encoding}), "utf-16")
    assert heights_of(talus, "in")[0] == 500


@pytest.mark.parametrize("encoding", ["mapbox", "terrarium"])
def test_extreme_codes_are_voids(talus, encoding):
    for code in 0, 0xFFFF00, 0xFFFFFF, CODES[encoding](-9999):
        assert heights_of(talus, tiles(ALPS, encoding, corner=code)) == (503, 643, 1)


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("tilemapresource.xml", '<TileMap><TileSets profile="mercator"/></TileMap>', []),
        ("tile.json", '{"scheme": "tms"}', []),
        ("metadata.json", '{"minzoom": "12", "bounds": "12,48,14,49"}', []),
        ("readme.txt", "", ["--first-row", "south"]),
    ],
)
def test_tiles_counted_from_the_south(talus, name, text, options):
    expected = talus.json("info", tiles(ALPS, "terrarium"))["extent"]
    Path(f"in/{ALPS}.png").rename(f"in/12/2194/{4095 - 1409}.png")
    Path("in", name).write_text(text)
    assert (
        talus.json("info", shutil.make_archive("in", "zip", "in"), *options)["extent"] == expected
    )


def test_an_unknown_scheme_or_encoding_is_refused(talus):
    tiles(ALPS, "terrarium")
    for key in "scheme", "encoding":
        Path("in/tile.json").write_text(json.dumps({"tiles": [], key: "custom"}))
        assert key in talus.error("info", "in")


def test_tiles_that_are_not_in_web_mercator_are_refused(talus):
    tiles(ALPS, "terrarium")
    Path("in/tilemapresource.xml").write_text('<TileMap><TileSets profile="geodetic"/></TileMap>')
    assert "geodetic" in talus.error("info", "in")
