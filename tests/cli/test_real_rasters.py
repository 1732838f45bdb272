"""Real rasters, before verify and an outside judge. The large ones need TALUS_SLOW=1."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from osgeo import gdal

slow = pytest.mark.skipif("TALUS_SLOW" not in os.environ, reason="takes minutes: set TALUS_SLOW=1")

SRTM = [
    f"{name}.hgt.zip" for name in ["N41E001", "N42E001", "N43E007", "N48W125", "N49E011", "N50E011"]
]
ETOPO = "etopo_20min_global.tif"

# Each with only the options that the file cannot know.
QUICK = {
    "N43E007.hgt.zip": [],
    ETOPO: [],
    "etopo5_fiji_antimeridian.tif": [],
    "slovenia_dtm_1m_nan.tif": [],
    "formats/st_helens.dem": [],
    "formats/n43.dt0": [],
    "formats/etopo60.nc": [],
    "formats/slovenia_crop.asc": [],
    "formats/slovenia_crop.bt": [],
    "formats/slovenia_crop.xyz": ["--source-crs", "EPSG:3794"],
    "rgb/terrain-rgb": [],
    "rgb/terrarium": [],
    "rgb/terrarium_mountains.png": ["--rgb-encoding", "terrarium", "--pixel-size", 30],
    "game/heightmap_16bit.png": ["--black-white", "0,60"],
    "game/heightmap_16bit.exr": ["--black-white", "0,60"],
    "game/terrain3d_stamp.exr": ["--z-scale", 100],
    "game/yushan_513.r16": ["--black-white", "1243,3947", "--pixel-size", 21],
}
LARGER = [
    *(name for name in SRTM if name not in QUICK),
    *(
        "benchmark.tif",
        "large.tif",
        "nrw_dsm_1m.tif",
        "slovenia_dtm_1m.tif",
        "formats/n00_e006.dt1",
    ),
]


def faults(data, tiles, source, max_error):
    judge = [sys.executable, data.parent / "tools/check_terrain.py", tiles]
    options = ["--dem", source, "--max-error", str(max_error)]
    return json.loads(subprocess.run([*judge, *options], capture_output=True, check=False).stdout)[
        "faults"
    ]


@pytest.mark.parametrize("job", ["cook", "bake"])
@pytest.mark.parametrize("name", [*QUICK, *(pytest.param(name, marks=slow) for name in LARGER)])
def test_verify_finds_the_error_that_was_reported(talus, tmp_path, data, job, name):
    source, archive = [data / "dem" / name, *QUICK.get(name, [])], tmp_path / "a.talus"
    reported = talus.json(job, *source, "-o", archive)["max_error_m"]
    found = talus.json("verify", archive, "--source", *source)["max_error_m"]
    assert found <= reported if job == "cook" else found == pytest.approx(reported, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "max_error"),
    [
        ("N42E001.hgt.zip", 10),
        ("N43E007.hgt.zip", 10),
        ("slovenia_dtm_1m.tif", 0.25),
        pytest.param("nrw_dsm_1m.tif", 0.25, marks=slow),
        pytest.param("benchmark.tif", 20, marks=slow),
        pytest.param("benchmark.tif", 5, marks=slow),
    ],
)
def test_the_outside_judge_finds_no_fault(talus, tmp_path, data, name, max_error):
    source = data / "dem" / name
    talus.run("cook", source, "-o", tmp_path / "out", "--max-error", max_error, "--geoid", "none")
    assert faults(data, tmp_path / "out", source, max_error) == {}


def without_footprints(source, others, path):
    """A copy of a raster in degrees, with nodata wherever another covers or joins a pixel."""
    copy = gdal.Translate(str(path), str(source), noData=-32768)
    west, width, _, north, _, height = copy.GetGeoTransform()
    x = west + width * (np.arange(copy.RasterXSize) + 0.5)
    y = north + height * (np.arange(copy.RasterYSize) + 0.5)
    heights = copy.ReadAsArray()
    for other in others:
        corners = gdal.Info(str(other), format="json")["cornerCoordinates"]
        (left, bottom), (right, top) = corners["lowerLeft"], corners["upperRight"]
        join = -1.6 * height
        across = join / np.cos(np.radians(top))
        rows, columns = (
            (y >= bottom - join) & (y <= top + join),
            (x >= left - across) & (x <= right + across),
        )
        heights[np.ix_(rows, columns)] = -32768
    copy.WriteArray(heights)
    return path


@slow
def test_surveys_over_a_world_grid_each_hold_the_bound(talus, tmp_path, data):
    world, surveys = data / "dem" / ETOPO, [data / "dem" / n for n in [*SRTM, "benchmark.tif"]]
    talus.run("cook", world, *surveys, "-o", tmp_path / "out", "--max-error", 20, "--geoid", "none")
    for source in [without_footprints(world, surveys, tmp_path / "rest.tif"), *surveys]:
        assert faults(data, tmp_path / "out", source, 20) == {}, source
