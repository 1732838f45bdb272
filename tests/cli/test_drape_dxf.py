"""Features draped to DXF, read by GDAL and LibreDWG, and group by group."""

from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal, ogr, osr
from rasters import crs_of, moved, ramp, write
from test_cad_exports import plan_areas, read_dxf, through_libredwg
from test_drape import COURT, ROAD, SQUARE, write_geojson

pytestmark = pytest.mark.usefixtures("_in_own_folder")

PLOT = ("Polygon", [SQUARE, COURT], {"name": "plot", "layer": "-1"})
STREET = ("LineString", ROAD, {"Layer": "C-ROAD", "lanes": 2})
MAST = ("Point", SQUARE[0], {})


@pytest.fixture(scope="module")
def made(talus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dxf")
    source = write(folder / "ramp.tif")
    talus.run("bake", source, "-o", folder / "baked.talus")
    talus.run("cook", source, "-o", folder / "globe.talus", "--max-error", 0.05)
    talus.run("cook", source, "-o", folder / "local.talus", "--frame", "local")
    return folder


def drape(talus, terrain, features, *options):
    source = write_geojson(Path("site.geojson"), features)
    return talus.json("drape", terrain, source, "-o", "a.dxf", *options)


def groups(path="a.dxf"):
    lines = Path(path).read_text().split("\n")[:-1]
    return [(int(code), value) for code, value in zip(lines[::2], lines[1::2], strict=True)]


def header(name):
    found = groups()
    return found[found.index((9, name)) + 1][1]


def shapes(path="a.dxf"):
    """The class, layer and points of each entity."""
    drawing = ogr.Open(path)
    found = []
    for entity in drawing[0]:
        shape = entity.geometry()
        points = (shape.GetGeometryRef(0) if shape.GetGeometryCount() else shape).GetPoints()
        found.append((entity["SubClasses"].split(":")[1], entity["Layer"], np.array(points)))
    return found


def points_of(found):
    return np.concatenate([points for _, _, points in found])


@pytest.mark.parametrize("terrain", ["baked.talus", "globe.talus"])
def test_areas_are_faces_and_lines_are_3d_polylines_in_metres(talus, made, terrain):
    summary = drape(talus, made / terrain, [PLOT, STREET, MAST])
    found = shapes()
    assert {(kind, layer) for kind, layer, _ in found} == {
        ("AcDbFace", "site"),
        ("AcDb3dPolyline", "C-ROAD"),
        ("AcDbPoint", "site"),
    }
    # A globe's degrees and ellipsoidal heights are taken back to the zone and to sea level.
    x, y, z = points_of(found).T
    assert z == pytest.approx(ramp(x, y), abs=0.06)
    faces = np.array([points[:3] for kind, _, points in found if kind == "AcDbFace"])
    assert len(faces) == summary["triangles"]
    assert plan_areas(faces).sum() == pytest.approx(300**2 - 100**2, rel=1e-4)
    assert header("$INSUNITS") == "6" and summary["unit"] == "metre"
    assert "UTM_Zone_33N" in Path("a.prj").read_text()

    handles = [int(value, 16) for code, value in groups()[30:] if code in (5, 105)]
    assert len({*handles}) == len(handles) and max(handles) < int(header("$HANDSEED"), 16)


@pytest.mark.parametrize(
    ("unit", "code", "metres"), [("ft", "2", 0.3048), ("us-ft", "21", 1200 / 3937)]
)
def test_feet_are_said_by_the_header_and_the_prj(talus, made, unit, code, metres):
    for command in (
        ("drape", made / "globe.talus", write_geojson(Path("site.geojson"), [PLOT])),
        ("export", made / "local.talus", "--to", "dxf"),
    ):
        talus.run(*command, "-o", "a.dxf", "--dxf-unit", unit, "--force")
        assert (header("$INSUNITS"), header("$MEASUREMENT")) == (code, "0")
        x, y, z = read_dxf("a.dxf")[0].reshape(-1, 3).T
        assert z * metres == pytest.approx(ramp(x * metres, y * metres), abs=0.06)
        crs = crs_of(Path("a.prj").read_text())
        assert crs.GetLinearUnits() == pytest.approx(metres, rel=1e-12)
        crs.StripVertical()
        back = osr.CoordinateTransformation(crs, crs_of("EPSG:32633")).TransformPoint(x[0], y[0])
        assert back[:2] == pytest.approx((x[0] * metres, y[0] * metres), abs=1e-3)
        assert talus.json("info", "a.dxf")["lowest_m"] == pytest.approx(z.min() * metres, abs=1e-2)


def test_a_state_plane_in_feet_comes_back_at_its_own_coordinates(talus):
    grid = (1_000_000, 30, 0, 200_000, 0, -30)
    talus.run(
        "bake", write(Path("a.tif"), np.full((32, 32), 12), grid, "EPSG:2263"), "-o", "a.talus"
    )
    source = write_geojson(Path("in.json"), [("Point", [1_000_400, 199_700], {})], "EPSG:2263")
    talus.run("drape", "a.talus", source, "-o", "a.dxf", "--dxf-unit", "us-ft")
    assert points_of(shapes())[0] == pytest.approx([1_000_400, 199_700, 12 * 3937 / 1200], abs=0.01)
    assert moved(1_000_400, 199_700, Path("a.prj").read_text(), "EPSG:2263") == pytest.approx(
        np.array([[1_000_400], [199_700]]), abs=0.01
    )


def test_a_wide_globe_gets_the_zone_of_its_features(talus):
    world = write(Path("a.tif"), np.full((18, 37), 70), (-185, 10, 0, 90, 0, -10), "EPSG:4326")
    talus.run("cook", world, "-o", "a.talus", "--geoid", "none", "--max-error", 5000)
    near = [("Point", [lon, -17], {}) for lon in (179.2, -179.9)]
    source = write_geojson(Path("in.json"), near, "OGC:CRS84")
    assert "zone 60S" in talus.json("drape", "a.talus", source, "-o", "a.dxf")["crs"]
    assert np.ptp(points_of(shapes())[:, 0]) == pytest.approx(95_900, abs=200)

    before = Path("a.dxf").read_bytes()
    write_geojson(source, [*near, ("Point", [10, 50], {})], "OGC:CRS84")
    assert "more than 40 degrees" in talus.error("drape", "a.talus", source, "-o", "a.dxf")
    assert Path("a.dxf").read_bytes() == before


def test_lines_with_a_width_get_ribbons_and_outlines_are_closed(talus, made):
    straight = ("LineString", [[500500, 5199000], [500700, 5199000]], {})
    drape(talus, made / "baked.talus", [straight], "--width", 6, "--lift", 0.5)
    faces = np.array([points[:3] for _, layer, points in shapes() if layer == "site_ribbons"])
    assert plan_areas(faces).sum() == pytest.approx(200 * 6)
    x, y, z = points_of(shapes()).T
    assert z == pytest.approx(ramp(x, y) + 0.5, abs=0.01)

    drape(talus, made / "baked.talus", [PLOT], "--outlines")
    assert groups().count((70, "9")) == len(shapes()) == 2
    assert all((points[0] == points[-1]).all() for _, _, points in shapes())


def test_attributes_are_extended_data_and_stay_text(talus, made):
    awkward = {"Layer": "a/b\n0\nEOF", "note": "x^2\n0\nEOF", "long": "é" * 200, "n": 1.5}
    features = [("Point", SQUARE[0], awkward), ("Point", SQUARE[1], {"Layer": "A_B_0_EOF"})]
    assert drape(talus, made / "baked.talus", features)["attributes_cut_short"] == 1
    assert [layer for _, layer, _ in shapes()] == ["a_b_0_EOF", "A_B_0_EOF_2"]
    assert [value for code, value in groups() if code == 1000][1:4] == [
        "note=x^ 2^J0^JEOF",
        "long=" + "é" * 125,
        "n=1.5",
    ]
    assert groups().count((0, "EOF")) == 1 and (2, "TALUS") in groups()


def test_an_escape_is_kept_or_left_out_whole(talus, made):
    awkward = {"a": "\x1e" * 3, "b": "x" * 252 + "\n", "c": "\x1e" * 200}
    summary = drape(talus, made / "baked.talus", [("Point", SQUARE[0], awkward)])
    written = [value for code, value in groups() if code == 1000]
    assert written == ["a=" + "^^" * 3, "b=" + "x" * 252, "c=" + "^^" * 126]
    assert summary["attributes_cut_short"] == 2


def test_a_drawing_keeps_its_own_layers(talus, made):
    source = write_geojson(Path("in.geojson"), [("LineString", ROAD, {"Layer": "12"})])
    gdal.VectorTranslate("plan.dxf", str(source)).FlushCache()
    talus.run("drape", made / "baked.talus", "plan.dxf", "-o", "a.dxf")
    assert [layer for _, layer, _ in shapes()] == ["12"]


def test_the_prj_of_a_shapefile_is_left_alone(talus, made):
    source = write_geojson(Path("in.geojson"), [STREET])
    gdal.VectorTranslate("a.shp", str(source), dstSRS="EPSG:4326").FlushCache()
    before = Path("a.prj").read_text()
    for force in [], ["--force"]:
        done = talus.run("drape", made / "baked.talus", "a.shp", "-o", "a.dxf", *force)
        assert "the CRS was not written" in done.stderr
        assert Path("a.prj").read_text() == before and len(shapes()) == 1


def drawing_commands(made):
    source = write_geojson(Path("in.geojson"), [STREET])
    return {
        "drape": ("drape", made / "baked.talus", source, "-o", "a.dxf"),
        "export": ("export", made / "local.talus", "--to", "dxf", "-o", "a.dxf"),
    }


@pytest.mark.parametrize("job", ["drape", "export"])
def test_a_prj_that_a_shapefile_has_come_to_share_is_kept(talus, made, job):
    command = drawing_commands(made)[job]
    talus.run(*command)
    before = Path("a.prj").read_text()
    Path("a.shp").touch()
    assert "the CRS was not written" not in talus.run(*command).stderr
    assert Path("a.prj").read_text() == before
    assert "the CRS was not written" in talus.run(*command, "--dxf-unit", "ft", "--force").stderr
    assert Path("a.prj").read_text() == before


@pytest.mark.parametrize("job", ["drape", "export"])
def test_other_data_is_not_given_the_crs_of_the_drawing(talus, made, job):
    for other in Path("a.SHP"), Path("a.bil"):
        other.touch()
        assert f"since {other} is there" in talus.run(*drawing_commands(made)[job]).stderr
        assert not Path("a.prj").exists()
        other.unlink()


def test_features_that_miss_the_ground_give_an_empty_drawing(talus, made):
    drape(talus, made / "globe.talus", [("Point", [400000, 5000000], {})])
    assert shapes() == [] and header("$EXTMIN") == "0"


def test_libredwg_makes_a_drawing_of_it(talus, made):
    summary = drape(talus, made / "baked.talus", [PLOT, STREET, MAST])
    drawing = through_libredwg(talus)
    assert drawing["triangles"] == summary["triangles"]
    assert drawing["highest_m"] == pytest.approx(ramp(*SQUARE[1]), abs=0.01)
