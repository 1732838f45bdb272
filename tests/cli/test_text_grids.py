"""Grids of heights as text: XYZ tables, ASCII grids and Japan's JPGIS DEMs."""

import gzip
import os
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest
from rasters import centres, checksums, crs_of, ramp, write
from workbench import UTM

pytestmark = pytest.mark.usefixtures("_in_own_folder")

GRID = (500000, 10, 0, 5200000, 0, -10)
EAST, NORTH = centres(GRID, (12, 9))
HEIGHTS = (ramp(EAST, NORTH) + np.random.default_rng(1).integers(0, 64, EAST.shape) / 8).round(3)
WITH_LAKE = np.where((abs(EAST - 500055) < 15) & (abs(NORTH - 5199955) < 5), np.nan, HEIGHTS)
WITH_LAKE[0, :2] = np.nan


def put(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def rows(form="{x:.1f} {y:.1f} {z:.3f}", heights=HEIGHTS, order=list):
    points = order(zip(EAST.flat, NORTH.flat, heights.flat, strict=True))
    return "".join(form.format(x=x, y=y, z=z, n=n) + "\n" for n, (x, y, z) in enumerate(points))


def shuffled(points):
    points = list(points)
    random.Random(1).shuffle(points)
    return points


def baked(talus, *arguments, archive="a.talus"):
    """All that a job makes of the sources: where its grid lies, and its tiles."""
    summary = talus.json("bake", *arguments, "-o", archive)
    place = [summary[key] for key in ("crs", "columns", "rows", "south_west_m", "spacing_m")]
    return place, checksums(archive)


@pytest.fixture(scope="module")
def clean(talus, tmp_path_factory):
    """What GeoTIFFs of the same heights give."""
    folder = tmp_path_factory.mktemp("clean")
    return {
        name: baked(talus, write(folder / f"{name}.tif", values, GRID), archive=folder / name)
        for name, values in (("whole.talus", HEIGHTS), ("lake.talus", WITH_LAKE))
    }


TABLES = {
    "northing_first.csv": "ELEV,UTMN,UTME\n" + rows("{z},{y},{x}"),
    "with_errors.csv": "x,y,z_error,level,elevation\n" + rows("{x},{y},0.1,2,{z}"),
    "by_columns.xyz": rows(order=sorted),
    "shuffled.txt": rows("  {x:.0f}\t {y:.0f}  {z:.3f} ", order=shuffled).replace("\n", "\r"),
    "quoted.csv": '"x","y","z"\r\n' + rows('"{x}","{y}","{z}"\r'),
    "titled.csv": "Survey 2024, 10 m\n\n# 1 2 3\nx, y, z\n" + rows("{x}, {y}, {z}") + ",,\nEnd\n",
    "labelled.dat": rows("{x} {y} {z} bare earth"),
    "numbered.xyz": rows("{n} {x} {y} {z}"),
    "intensity.xyz": rows("{x} {y} {z} {n}"),
    "survey.csv": "Point,Northing,Easting,Elevation,Note\n" + rows("P{n},{y},{x},{z},TOPO"),
    "counted.csv": "n,x,y,z\n" + rows("{n},{x},{y},{z}") + "Total,54006480,561595140,55000\n",
    "two_words.txt": "Point ID North East Ground level\n" + rows("{n} {y} {x} {z}"),
    "sentence.txt": "Northing and easting are in metres\n" + rows(),
    "erddap.csv": "y,x,altitude\n-,m,m\n" + rows("{y},{x},{z}"),
    "from_r.txt": '"y" "x" "layer"\n' + rows('"{n}" {y} {x} {z}'),
    "units.xyz": "# Z [m] Y [m] X [m]\n" + rows("{z} {y} {x}"),
    "centimetres.csv": "x,y,z (cm)\n" + rows("{x},{y},{z}", HEIGHTS * 100),
    "commas.xyz": rows("{x:.0f} {y:.0f} {z:.3f}").replace(".", ","),
    "german.csv": (
        "Hochwert;Rechtswert;Höhe;Ort\n" + rows("{y};{x};{z};Köln").replace(".", ",")
    ).encode("cp1252"),
    "grouped.tsv": ("X\tY\tZ\n" + rows("{x:,.1f}\t{y:,.1f}\t{z}")).encode("utf-16"),
    "repeated.asc": "\ufeff" + 2 * ("x y z\n" + rows()),
    "zipped.xyz.gz": gzip.compress(rows().encode()),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_gives_its_grid(talus, clean, name):
    put(f"in/{name}", TABLES[name])
    put(f"in/{name.split('.')[0]}.prj", crs_of("EPSG:32633").ExportToWkt())
    assert baked(talus, "in") == clean["whole.talus"]


@pytest.mark.parametrize("void", ["left out", "", "NaN", "-5"])
def test_a_table_with_voids(talus, clean, void):
    lines = rows("{x},{y},{z}", WITH_LAKE, sorted).splitlines(keepends=True)
    text = "".join(line for line in lines if void != "left out" or "nan" not in line)
    source = put("a.csv", text.replace("nan", void))
    assert baked(talus, source, *UTM, "--nodata", -5) == clean["lake.talus"]


def test_points_that_stray_by_a_millimetre(talus, clean):
    noise = iter(np.random.default_rng(3).integers(-1, 2, (EAST.size, 2)) / 1000)
    text = rows("{x:.3f} {y:.3f} {z}", order=lambda all: [p + np.r_[next(noise), 0] for p in all])
    assert baked(talus, put("a.xyz", text), *UTM) == clean["whole.talus"]


def test_tiles_in_rounded_degrees_join(talus):
    lon, lat = centres((15, 1 / 3600, 0, 47, 0, -1 / 3600), (40, 20))
    for name, part in ("west", np.s_[:, :17]), ("east", np.s_[:, 17:]):
        points = zip(lon[part].flat, lat[part].flat, strict=True)
        put(
            f"in/{name}.csv",
            "lat,lon,depth\n" + "".join(f"{y:.6f},{x:.6f},30\n" for x, y in points),
        )
    whole = write(
        Path("whole.tif"), np.full(lon.shape, -30), (15, 1 / 3600, 0, 47, 0, -1 / 3600), "EPSG:4326"
    )
    assert baked(talus, "in") == baked(talus, whole, archive="b.talus")


def test_text_that_is_no_ground_in_a_folder(talus, clean):
    write(Path("in/dem.tif"), HEIGHTS, GRID)
    put("in/a_offset.xyz", "500300.000 5199700.000 0.000\n")
    put("in/cloud.xyz", SCATTERED)
    put("in/coords.txt", "WGS84 UTM 33N\n500300 5199700\n" + SCATTERED)
    put("in/control.csv", "".join(f"{i % 3 * 50},{i // 3 * 50},7\n" for i in range(9)))
    put("in/profile.csv", "".join(f"{i},0,7\n" for i in range(90)))
    lidar = np.random.default_rng(5).uniform(0, 10, (20000, 3))
    np.savetxt("in/lidar.txt", lidar, "%.2f")
    put("in/about.txt", "Heights of 2024.\n")
    assert baked(talus, "in") == clean["whole.talus"]


SCATTERED = "".join(
    f"{x:.2f} {y:.2f} 5\n" for x, y in np.random.default_rng(2).uniform(0, 100, (80, 2))
)
HEADER = "ncols 12\nnrows 9\nxllcorner 500000\nyllcorner 5199910\ncellsize 10\n"


def cells(heights=HEIGHTS, between=" "):
    return "".join(between.join(f"{z:g}" for z in row) + "\n" for row in heights)


REFUSED = {
    "offset.xyz": ("500300 5199700 0\n", "a single point"),
    "layers.xyz": (rows() + rows(heights=HEIGHTS + 1), "two heights at (500005, 5199995)"),
    "typo.xyz": (rows() + "500005 5199905 5x\n", "typo.xyz:109: expected a number for the height"),
    "first.xyz": ("500005 x 5\n" + rows(), "first.xyz:1: expected a number for y"),
    "open.csv": ("x,y,first,second\n" + rows("{x},{y},{z},{z}"), '"first", "second"'),
    "words.txt": ("Heights of 2024.\n", "expected a grid of heights"),
    "short.asc": (HEADER + cells(HEIGHTS[:8]), "holds 96 heights"),
    "long.asc": (HEADER + cells() + "1\n", "long.asc:15: there are more heights"),
    "typo.asc": (HEADER + "5x " + cells(), 'typo.asc:6: expected a height, found "5x"'),
    "vast.asc": (HEADER.replace(" 12", " 9000000") + cells(), "too small"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_gives_the_cause(talus, name):
    text, cause = REFUSED[name]
    message = talus.error("bake", put(name, text), "-o", "a.talus")
    assert name in message
    assert cause in message
    assert "damaged" not in message


@pytest.mark.parametrize(
    "text",
    [SCATTERED, "".join(f"{i},{i * 37 % 101},5\n" for i in range(99)), rows() + "5 5 0\n"],
    ids=["scattered", "whole metres", "stray"],
)
def test_points_on_no_grid_are_a_survey(talus, text):
    assert talus.json("info", put("a.xyz", text))["survey_points"] >= 80


def test_columns_that_cannot_be_told_apart(talus):
    put("a.csv", "x,y,canopy_height,ground_elevation\n" + rows("{x},{y},15,{z}"))
    assert "canopy_height" in talus.error("info", "a.csv")
    put("a.xyz", rows("open ground {x} {y} {z}") + "lake 500005 5199905 500\n")
    assert "a.xyz:109: the words" in talus.error("info", "a.xyz")


def test_a_gzip_file_that_is_cut_short(talus):
    source = put("a.xyz.gz", gzip.compress(rows().encode())[:-60])
    assert "cut short" in talus.error("bake", source, "-o", "a.talus")


def test_an_encoding_without_a_mark(talus, clean):
    source = put("a.csv", rows("{x},{y},{z}").encode("utf-16-le"))
    assert "--encoding" in talus.error("bake", source, "-o", "a.talus")
    assert baked(talus, source, *UTM, "--encoding", "utf-16le") == clean["whole.talus"]


LAKE = cells(WITH_LAKE)
ASCII_GRIDS = {
    "nan.asc": HEADER + "NODATA_value -9999\n" + LAKE,
    "declared.txt": HEADER.upper() + "NODATA_value nan\n" + LAKE.replace("nan", "-NaN"),
    "windows.asc": "\ufeff" + (HEADER + "\n" + cells(WITH_LAKE, "\t")).replace("\n", "\r\n\r\n"),
    "commas.asc": (HEADER + "nodata_value -1.5\n" + LAKE.replace("nan", "-1.50")).replace(".", ","),
    "sheet.csv": HEADER.replace(" ", ",").replace("\n", ",,\n") + cells(WITH_LAKE, ","),
    "wrapped.grd": "nrows 9\nncols 12\nxllcenter 500005\nyllcenter 5199915\ndx 10\ndy 10\n"
    + LAKE.replace(" ", "\n").replace("nan", "null"),
    "lowest.asc": HEADER + "NODATA_value -1.79e308\n" + LAKE.replace("nan", "-1.79e308"),
    "geoclaw.asc": "12 ncols\n9 nrows\n500005 xlower\n5199915 ylower\n10 cellsize\n" + LAKE,
    "grass.txt": "north: 5200000\nsouth: 5199910\neast: 500120\nwest: 500000\nrows: 9\ncols: 12\n"
    + LAKE.replace("nan", "*"),
}


@pytest.mark.parametrize("name", ASCII_GRIDS)
def test_an_ascii_grid_as_people_save_it(talus, clean, name):
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr(name, ASCII_GRIDS[name])
        archive.writestr(f"{Path(name).stem}.prj", crs_of("EPSG:32633").ExportToPrettyWkt())
    assert baked(talus, "a.zip") == clean["lake.talus"]


def test_a_scale_beside_an_ascii_grid(talus, clean):
    band = '<PAMRasterBand band="1"><Offset>500</Offset></PAMRasterBand>'
    put("a.asc.aux.xml", f"<PAMDataset>{band}</PAMDataset>")
    assert baked(talus, put("a.asc", HEADER + cells(HEIGHTS - 500)), *UTM) == clean["whole.talus"]


def test_a_large_grid_is_kept_in_the_cache_until_it_changes(talus):
    header = HEADER.replace("12", "400").replace("9\n", "400\n", 1)
    for last in 7.5, 8.5:
        put("a.asc", header + "7 " * (400 * 400 - 1) + f"{last}\n")
        os.utime("a.asc", (1e9, 1e9))
        for archive in "a.talus", "b.talus":
            assert talus.json("bake", "a.asc", "-o", archive)["highest_m"] == pytest.approx(last)
        assert len(list(Path(os.environ["TALUS_CACHE"], "conversions").iterdir())) == 1


def jpgis(heights, west, north, system="jgd2011", encoding="UTF-8"):
    """A tile of 0.2" cells, which leaves out the voids at its start and its end, as GSI's do."""
    count, width = heights.shape
    listed = np.flatnonzero(~np.isnan(heights))
    tuples = "".join(
        "内水面,-9999.\n" if np.isnan(z) else f"地表面,{z}\n"
        for z in heights.flat[listed[0] : listed[-1] + 1]
    )
    return f"""<?xml version="1.0" encoding="{encoding}"?>
<Dataset xmlns:gml="http://www.opengis.net/gml/3.2"
  xmlns="http://fgd.gsi.go.jp/spec/2008/FGD_GMLSchema">
<DEM gml:id="DEM001"><type>5mメッシュ（標高）</type><coverage>
<gml:boundedBy><gml:Envelope srsName="fguuid:{system}.bl">
<gml:lowerCorner>{north - count / 18000:.9f} {west:.9f}</gml:lowerCorner>
<gml:upperCorner>{north:.9f} {west + width / 18000:.9f}</gml:upperCorner>
</gml:Envelope></gml:boundedBy>
<gml:gridDomain><gml:Grid dimension="2"><gml:limits><gml:GridEnvelope>
<gml:low>0 0</gml:low><gml:high>{width - 1} {count - 1}</gml:high>
</gml:GridEnvelope></gml:limits></gml:Grid></gml:gridDomain>
<gml:rangeSet><gml:DataBlock><gml:tupleList>
{tuples}</gml:tupleList></gml:DataBlock></gml:rangeSet>
<gml:coverageFunction><gml:GridFunction><gml:sequenceRule order="+x-y">Linear</gml:sequenceRule>
<gml:startPoint>{listed[0] % width} {listed[0] // width}</gml:startPoint>
</gml:GridFunction></gml:coverageFunction></coverage></DEM></Dataset>
""".encode(encoding)


def test_jpgis_tiles_join(talus):
    heights = np.random.default_rng(4).integers(800, 900, (20, 28)) / 8
    heights[0], heights[1, :3], heights[5, 5:9], heights[-1, -6:] = (np.nan,) * 4
    west, north = 138.7, 35 + 1 / 3
    kinds = [("jgd2011", "UTF-8"), ("jgd2024", "Shift_JIS")]
    with zipfile.ZipFile("FG-GML-5238-75-DEM5A.zip", "w") as archive:
        archive.writestr("fmdid15-3101.xml", "<MD_Metadata/>")
        for y, x in np.ndindex(2, 2):
            part = heights[10 * y : 10 * y + 10, 14 * x : 14 * x + 14]
            tile = jpgis(part, west + 14 * x / 18000, north - 10 * y / 18000, *kinds[x])
            archive.writestr(f"FG-GML-5238-75-{y}{x}-DEM5A-20161001.xml", tile)
    grid = (west, 1 / 18000, 0, north, 0, -1 / 18000)
    whole = write(Path("whole.tif"), heights, grid, "EPSG:6668")
    assert baked(talus, archive.filename) == baked(talus, whole, archive="b.talus")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"jgd2011.bl", b"tokyo.bl", "srsName"),
        (b"+x-y", b"+y-x", "order"),
        (b"<gml:startPoint>0", b"<gml:startPoint>1", "more heights"),
        (b"</coverage></DEM></Dataset>", b"", "cut short"),
    ],
)
def test_a_jpgis_tile_that_is_refused(talus, old, new, cause):
    source = put("a.xml", jpgis(HEIGHTS, 138, 35).replace(old, new))
    assert cause in talus.error("bake", source, "-o", "a.talus")
