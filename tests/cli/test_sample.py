import numpy as np
import pytest
from osgeo import gdal


def sample(talus, path, *options):
    talus.run("sample", path, *options)
    return gdal.Open(str(path)).ReadAsArray()


@pytest.mark.parametrize("size", [2, 300])
def test_any_size_covers_the_same_ground(talus, tmp_path, size):
    heights = sample(talus, tmp_path / "a.tif", "--size", size)
    raster = gdal.Open(str(tmp_path / "a.tif"))
    pixel = 20480 / size
    assert heights.shape == (size, size)
    assert heights.min() >= 300
    assert raster.GetSpatialRef().GetAuthorityCode(None) == "32633"
    assert raster.GetGeoTransform() == pytest.approx((500000, pixel, 0, 5200000, 0, -pixel))


def test_has_a_lake_and_mountains_that_drain(talus, tmp_path):
    heights = sample(talus, tmp_path / "a.tif", "--size", 256)
    assert 0.01 < (heights == 300).mean() < 0.1
    assert heights.max() > 1500
    # Rivers have cut their way to the lake or the edge, so a flood leaves next to no ponds.
    water = np.where(heights == 300, 300, np.inf)
    water[[0, -1], :], water[:, [0, -1]] = heights[[0, -1], :], heights[:, [0, -1]]
    for _ in range(200):
        around = [np.roll(water, (y, x), (0, 1)) for y in (-1, 0, 1) for x in (-1, 0, 1)]
        water = np.maximum(heights, np.min(around, 0))
    assert (water > heights + 15).mean() < 0.002


def test_threads_do_not_change_the_file_and_it_may_be_replaced(talus, tmp_path):
    path = tmp_path / "a.tif"
    talus.run("sample", path, "--size", 257, "--threads", 1)
    first = path.read_bytes()
    talus.run("sample", path, "--size", 257, "--threads", 3)
    assert path.read_bytes() == first
    assert sorted(tmp_path.iterdir()) == [tmp_path / ".a.tif.talus-manifest", path]


def test_refuses_a_bad_size_and_a_foreign_file(talus, tmp_path):
    path = tmp_path / "a.tif"
    assert "--size" in talus.error("sample", path, "--size", 1)
    assert "--size" in talus.error("sample", path, "--size", 100000)
    path.write_text("a survey")
    assert "--force" in talus.error("sample", path, "--size", 8)
    assert path.read_text() == "a survey"
