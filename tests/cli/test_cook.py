"""talus cook in the globe frame: bad input and water."""

import json
import os

import guide_inputs
import numpy as np
import pytest
import rasters
from osgeo import gdal
from rasters import CesiumFolder, centres, moved, waves, write


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def empty(path):
    path.touch()


def truncated(path):
    write(path, waves(*centres()))
    os.truncate(path, path.stat().st_size // 2)


def colour_image(path):
    image = gdal.GetDriverByName("GTiff").Create(str(path), 8, 8, 3)
    image.SetGeoTransform(rasters.RAMP_GRID)
    image.GetRasterBand(2).Fill(200)


@pytest.mark.parametrize(
    ("make", "options", "words"),
    [
        (lambda path: None, [], ["no such file"]),
        (empty, [], ["is empty"]),
        (lambda path: path.write_text("hello"), [], ["cannot be read as a raster", "it is text"]),
        (truncated, [], ["cut short"]),
        (
            lambda path: write(path, np.full((9, 9), -1), nodata=-1),
            [],
            ["no valid height", "--nodata"],
        ),
        (colour_image, [], ["colour image", "--rgb-encoding"]),
        (lambda path: write(path, crs=None), ["--frame", "globe"], ["no CRS", "--source-crs"]),
        (lambda path: write(path, crs="EPSG:4326"), [], ["not a place", "--source-crs"]),
        (write, ["--max-error", "0"], ["cannot be held", "--max-error"]),
        (write, ["--max-error", "nan"], ["cannot be held", "--max-error"]),
        (write, ["--max-error", "0.001", "--z-scale", "1000"], ["cannot be held", "--max-error"]),
        (write, ["--bounds", "0,0,1,1"], ["no pixel", "--bounds"]),
    ],
)
@pytest.mark.parametrize("output", ["out", "out.talus"])
def test_bad_input_names_file_and_cause_and_loses_nothing(
    talus, tmp_path, make, options, words, output
):
    work = tmp_path / "work"
    talus.run("cook", write(tmp_path / "good.tif", np.ones((4, 4))), "-o", work / output)
    before = contents(work)
    make(tmp_path / "bad.tif")
    message = talus.error("cook", tmp_path / "bad.tif", "-o", work / output, *options)
    assert all(word in message for word in ["bad.tif", *words]), message
    assert before.items() <= contents(work).items()
    talus.run("verify", work / output)


@pytest.mark.parametrize(
    ("theirs", "output"), [("out/thesis.tex", "out"), ("out.talus", "out.talus")]
)
def test_a_foreign_output_needs_force(talus, tmp_path, theirs, output):
    source = write(tmp_path / "a.tif")
    (tmp_path / theirs).parent.mkdir(exist_ok=True)
    (tmp_path / theirs).write_text("a year of work")
    message = talus.error("cook", source, "-o", tmp_path / output)
    assert output in message and "--force" in message
    assert (tmp_path / theirs).read_text() == "a year of work"
    talus.run("cook", source, "-o", tmp_path / output, "--force")
    talus.run("verify", tmp_path / output)


def test_an_unwritable_output_is_named(talus, tmp_path):
    source = write(tmp_path / "a.tif")
    message = talus.error("cook", source, "-o", source / "out.talus")
    assert "out.talus: cannot be written" in message and "-o" in message


def test_wrong_usage_exits_with_2(talus):
    assert (
        "--max-error" in talus.run("cook", "a.tif", "-o", "b", "--max-error", "x", status=2).stderr
    )
    assert "512M" in talus.run("cook", "a.tif", "-o", "b", "--memory", "512", status=2).stderr


def test_a_dry_run_estimates_and_writes_nothing(talus, tmp_path):
    source = write(tmp_path / "a.tif", waves(*centres()))
    command = ["cook", source, "-o", tmp_path / "out", "--max-error", 0.2, "--gzip"]
    estimate = talus.json(*command, "--dry-run")
    assert list(tmp_path.iterdir()) == [source]
    real = talus.json(*command)
    assert estimate["estimated_deepest_level"] == real["deepest_level"]
    assert 0.5 < estimate["estimated_tiles"] / real["tiles"] < 2
    assert 0.4 < estimate["estimated_size_bytes"] / real["size_bytes"] < 2.5
    assert any("Content-Encoding: gzip" in note for note in real["notes"])


def test_every_level_is_within_the_error_that_clients_assume(talus, tmp_path):
    values = waves(*centres())
    source = write(tmp_path / "a.tif", values)
    talus.run("cook", source, "-o", tmp_path / "out", "--max-error", 0.5, "--geoid", "none")
    terrain = CesiumFolder(tmp_path / "out")
    lon, lat = moved(*centres())
    for level in range(terrain.deepest + 1):
        assert (
            np.abs(terrain.heights(lon, lat, level) - values.ravel()).max() <= 77067.34 / 2**level
        )


def is_water(terrain, lon, lat):
    """By the deepest tile's mask, which is its last extension."""
    for level in range(terrain.deepest, -1, -1):
        x, y = (lon + 180) / 180 * 2**level, (lat + 90) / 180 * 2**level
        if file := terrain.files.get((level, int(x), int(y))):
            data = file.read_bytes()
            if data[-6:-1] == b"\x02\x01\0\0\0":
                return data[-1] == 255
            return data[-65536:][(255 - int(y % 1 * 256)) * 256 + int(x % 1 * 256)] == 255
    raise AssertionError


def test_of_an_openstreetmap_extract_only_the_water_is_water(talus, tmp_path):
    guide_inputs.dem(tmp_path / "dem.tif")
    guide_inputs.osm(tmp_path / "map.osm")
    talus.run("cook", "dem.tif", "-o", "out", "--water", "map.osm", cwd=tmp_path)
    terrain = CesiumFolder(tmp_path / "out")
    assert is_water(terrain, *np.mean(guide_inputs.POND[:4], axis=0))
    assert not is_water(terrain, *np.mean(guide_inputs.WOOD[:4], axis=0))


@pytest.mark.parametrize("geoid", ["none", "egm96"])
def test_water_comes_from_polygons_and_a_sea_level(talus, tmp_path, geoid):
    def square(half):
        lon, lat = rasters.RAMP_CENTRE
        return [
            [lon + half * x, lat + half * y]
            for x, y in [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]
        ]

    lake = tmp_path / "lake.geojson"
    lake.write_text(json.dumps({"type": "Polygon", "coordinates": [square(0.003), square(0.001)]}))
    options = ["--water", lake, "--sea-level", 550, "--geoid", geoid]
    talus.run("cook", write(tmp_path / "a.tif"), "-o", tmp_path / "out", *options)
    terrain = CesiumFolder(tmp_path / "out")
    assert "watermask" in terrain.layer["extensions"]
    # The lake, its island, its shore, and the ramp at 545 m and at 555 m.
    places = moved(
        [501280, 501280, 501280, 500350, 500450], [5198920, 5198720, 5199120, 5199800, 5199800]
    )
    assert [is_water(terrain, *place) for place in zip(*places, strict=True)] == [
        True,
        False,
        False,
        True,
        False,
    ]
