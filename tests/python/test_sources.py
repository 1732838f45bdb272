"""Arrays lie where their coordinates say, and each source may have settings of its own."""

import numpy as np
import pytest
import talus
import xarray
from affine import Affine
from osgeo import osr

UTM = "EPSG:32633"
EAST, NORTH = 500005 + 10.0 * np.arange(30), 5000005 + 10.0 * np.arange(20)
# The southern row is first.
HEIGHTS = 500 + 0.1 * (EAST - 500000) + 0.05 * (NORTH[:, None] - 5000000)
PLACE, HEIGHT = (500100, 5000040), 512


def baked(tmp_path, sources, **options):
    talus.bake(sources, tmp_path / "a.talus", **options)
    return talus.Terrain(tmp_path / "a.talus")


def in_degrees(x, y):
    source, target = osr.SpatialReference(), osr.SpatialReference()
    source.SetFromUserInput(UTM)
    target.SetFromUserInput("OGC:CRS84")
    return osr.CoordinateTransformation(source, target).TransformPoint(x, y)[:2]


@pytest.mark.parametrize(
    ("heights", "transform"),
    [
        (HEIGHTS[::-1], Affine(10, 0, 500000, 0, -10, 5000200)),
        (HEIGHTS[::-1], (500000, 10, 0, 5000200, 0, -10)),
        (HEIGHTS, Affine(10, 0, 500000, 0, 10, 5000000)),
        (HEIGHTS.T, Affine(0, 10, 500000, 10, 0, 5000000)),
    ],
)
def test_a_transform_places_an_array(tmp_path, heights, transform):
    terrain = baked(tmp_path, talus.Raster(heights, transform=transform, crs=32633))
    assert terrain.heights(PLACE) == pytest.approx(HEIGHT, abs=0.01)


@pytest.mark.parametrize(
    "arrange",
    [
        lambda array: array,
        lambda array: array[::-1],
        lambda array: array[:, ::-1].T,
        lambda array: array.expand_dims("band"),
    ],
    ids=["south first", "north first", "turned", "one band"],
)
def test_an_xarray_lies_at_its_coordinates(tmp_path, arrange):
    array = xarray.DataArray(HEIGHTS, {"y": NORTH, "x": EAST}, ["y", "x"])
    array.coords["spatial_ref"] = xarray.DataArray(0, attrs={"crs_wkt": UTM})
    terrain = baked(tmp_path, arrange(array))
    assert terrain.heights(in_degrees(*PLACE), crs="EPSG:4326") == pytest.approx(HEIGHT, abs=0.01)
    plain = talus.Terrain.from_heights(arrange(array), 10)
    assert plain.heights((95, 35)) == pytest.approx(HEIGHT, abs=0.01)


def test_an_xarray_of_longitude_and_latitude_is_on_the_globe(tmp_path):
    coordinates = {"lat": 45 + np.arange(20) / 1000, "lon": 15 + np.arange(30) / 1000}
    array = xarray.DataArray(HEIGHTS, coordinates, ["lat", "lon"])
    talus.cook(array, tmp_path / "a.talus", max_error=0.01, geoid="none")
    found = talus.Terrain(tmp_path / "a.talus").heights((15.003, 45.002))
    assert found == pytest.approx(HEIGHTS[2, 3], abs=0.011)


def test_uneven_coordinates_are_refused(tmp_path):
    array = xarray.DataArray(HEIGHTS, {"y": NORTH**2 % 977, "x": EAST}, ["y", "x"])
    with pytest.raises(ValueError, match="even steps"):
        baked(tmp_path, array)


@pytest.mark.parametrize("job", [talus.bake, talus.cook])
def test_queries_take_a_crs(tmp_path, job):
    raster = talus.Raster(HEIGHTS[::-1], (500000, 5000000, 500300, 5000200), UTM)
    job(
        raster,
        tmp_path / "a.talus",
        geoid="none",
        **({} if job is talus.bake else {"max_error": 0.01}),
    )
    terrain = talus.Terrain(tmp_path / "a.talus")
    for crs, place in [(UTM, PLACE), (4326, in_degrees(*PLACE))]:
        assert terrain.heights([place], crs=crs) == pytest.approx([HEIGHT], abs=0.011)
        assert terrain.ground(place, crs=crs).height == pytest.approx(HEIGHT, abs=0.011)
    ends = [(500250, 5000040, 530), (500250, 5000040, 520)]
    assert terrain.line_of_sight((*PLACE, 515), ends, crs=UTM).tolist() == [True, False]
    with pytest.raises(talus.Error, match="has no CRS"):
        talus.Terrain.from_heights(HEIGHTS).heights(PLACE, crs=UTM)


def test_a_source_has_settings_of_its_own(tmp_path):
    fine = talus.Raster(np.full((20, 20), 5120), (500080, 5000020, 500120, 5000060))
    wide = talus.Raster(HEIGHTS[::-1], (500000, 5000000, 500300, 5000200), UTM)
    sources = [talus.Source(fine, crs=UTM, z_scale=0.1, max_error=0.05), wide]
    made = talus.cook(sources, tmp_path / "a.talus", frame="local")
    assert [row["max_error_m"] for row in made["stack"]] == [0.05, 1]
    assert talus.Terrain(tmp_path / "a.talus").heights((500085, 5000025)) == pytest.approx(
        512, abs=0.05
    )
    assert talus.verify(tmp_path / "a.talus", [fine, wide])["passed"]
    with pytest.raises(talus.Error, match="z-scale"):
        talus.cook(talus.Source(wide, zscale=2), tmp_path / "b.talus")
