"""LandXML and DXF exports, read by other programs and cooked again."""

import csv
import os
import re
import shutil
import subprocess
import xml.etree.ElementTree as ET
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal, ogr, osr

pytestmark = pytest.mark.usefixtures("_in_own_folder")

WEST, SOUTH = 500000, 5200000
LANDXML = "{http://www.landxml.org/schema/LandXML-1.2}"


class Tin:
    """A LandXML surface, which must have each place once and be a manifold that faces up."""

    def __init__(self, path):
        self.root = ET.parse(path).getroot()
        points = list(self.root.iter(LANDXML + "P"))
        assert [int(point.get("id")) for point in points] == list(range(1, len(points) + 1))
        self.points = np.array([point.text.split() for point in points], float)[:, [1, 0, 2]]
        faces = np.array([face.text.split() for face in self.root.iter(LANDXML + "F")], int) - 1
        self.corners = self.points[faces]
        assert len(np.unique(self.points[:, :2], axis=0)) == len(np.unique(faces)) == len(points)
        assert plan_areas(self.corners).min() > 0
        self.area = plan_areas(self.corners).sum()

        starts, ends = faces.ravel(), np.roll(faces, -1, 1).ravel()
        edges = starts * len(points) + ends
        assert len(np.unique(edges)) == len(edges)
        is_open = ~np.isin(ends * len(points) + starts, edges)
        self.rim = np.hypot(*(self.points[starts] - self.points[ends])[is_open, :2].T).sum()
        # 1 for one piece, and one less for each hole.
        self.euler = len(points) - (len(edges) + is_open.sum()) // 2 + len(faces)

    def attributes(self, name):
        return self.root.find(f".//{LANDXML}{name}").attrib

    def height(self, x, y):
        """The one height at a place."""
        offsets = self.corners[..., :2] - (x, y)
        after, last = np.roll(offsets, -1, 1), np.roll(offsets, -2, 1)
        shares = after[..., 0] * last[..., 1] - after[..., 1] * last[..., 0]
        (face,) = np.flatnonzero((shares > 0).all(1))
        return shares[face] @ self.corners[face, :, 2] / shares[face].sum()


def plan_areas(corners):
    u, v = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    return (u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]) / 2


def read_dxf(path):
    """The corners and the layer of each face, as GDAL reads them."""
    gdal.SetConfigOption("DXF_ENCODING", "UTF-8")
    drawing = ogr.Open(str(path))
    faces = [
        (face.geometry().GetGeometryRef(0).GetPoints()[:3], face["Layer"]) for face in drawing[0]
    ]
    gdal.SetConfigOption("DXF_ENCODING", None)
    return np.array([corners for corners, _ in faces]), [layer for _, layer in faces]


def heights(talus, terrain, places):
    table = "x,y\n" + "".join(f"{x:.6f},{y:.6f}\n" for x, y in places)
    rows = csv.DictReader(talus.run("query", terrain, input=table).stdout.splitlines())
    return np.array([float(row["height"] or "nan") for row in rows])


def export(talus, terrain, output, *options):
    target = "dxf" if output.endswith(".dxf") else "landxml"
    return talus.json("export", terrain, "-o", output, "--to", target, *options)


def cook_quads(talus, quads, *options):
    """Cooks faces that are each a material and a list of corners."""
    lines = []
    for material, corners in quads:
        lines += [f"v {x} {y} {z}" for x, y, z in corners]
        lines += [f"usemtl {material}", "f " + " ".join(map(str, range(-len(corners), 0)))]
    Path("quads.obj").write_text("\n".join(lines))
    talus.run("cook", "quads.obj", "-o", "quads.talus", "--up", "z", *options)
    return "quads.talus"


def level(west, south, east, north, height):
    return [(x, y, height) for x, y in ((west, south), (east, south), (east, north), (west, north))]


@pytest.fixture(scope="module")
def site(talus, tmp_path_factory):
    """Bumpy ground of several tiles, 180 m square, with two materials and a hole of 20 m."""
    folder = tmp_path_factory.mktemp("site")
    side = 91
    bumps = np.random.default_rng(1).uniform(0, 0.4, (side, side))
    lines = [
        f"v {WEST + 0.001 + 2 * x:.3f} {SOUTH + 0.007 + 2 * y:.3f} {300 + 0.1 * x + bump:.3f}"
        for (y, x), bump in np.ndenumerate(bumps)
    ]
    for y, x in np.ndindex(side - 1, side - 1):
        if not (60 <= x < 70 and 20 <= y < 30):
            i = y * side + x + 1
            lines.append(f"usemtl {'grass' if y < 40 else 'rock'}")
            lines.append(f"f {i} {i + 1} {i + side + 1} {i + side}")
    (folder / "site.obj").write_text("\n".join(lines))
    options = "--max-error", 0.02, "--source-crs", "EPSG:25833+7837"
    talus.run("cook", folder / "site.obj", "-o", folder / "site.talus", *options)
    return folder / "site.talus"


def test_landxml_is_one_surface_with_its_hole(talus, site):
    summary = export(talus, site, "a&b <c>.xml")
    tin = Tin("a&b <c>.xml")
    assert summary["tiles"] > 1
    assert (summary["points"], summary["triangles"]) == (len(tin.points), len(tin.corners))
    assert (tin.area, tin.rim, tin.euler) == pytest.approx((180**2 - 20**2, 4 * 200, 0))
    assert tuple(tin.points[:, :2].min(0)) == (WEST + 0.001, SOUTH + 0.007)

    assert {"date", "time", "version"} <= set(tin.root.attrib)
    assert tin.attributes("Metric")["linearUnit"] == "meter"
    assert tin.attributes("Surface")["name"] == "a&b <c>"
    assert float(tin.attributes("Definition")["area2DSurf"]) == pytest.approx(tin.area)
    crs = tin.attributes("CoordinateSystem")
    assert (crs["epsgCode"], crs["verticalDatum"]) == ("25833", "DHHN2016 height")
    assert osr.SpatialReference(crs["ogcWktCode"]).GetUTMZone() == 33


def test_dxf_has_the_same_faces_on_the_layers_of_their_materials(talus, site):
    export(talus, site, "a.dxf")
    export(talus, site, "a.xml")
    corners, layers = read_dxf("a.dxf")
    assert sorted(corners.tolist()) == sorted(Tin("a.xml").corners.tolist())
    areas = Counter()
    for layer, area in zip(layers, plan_areas(corners), strict=True):
        areas[layer] += area
    assert areas == pytest.approx({"grass": 180 * 80 - 400, "rock": 180 * 100})

    lines = Path("a.dxf").read_text().splitlines()
    groups = list(zip(map(int, lines[::2]), lines[1::2], strict=True))
    assert groups[groups.index((9, "$INSUNITS")) + 1] == (70, "6")
    assert groups[groups.index((9, "$EXTMIN")) + 1] == (10, "500000.001")
    seed, *handles = (int(value, 16) for code, value in groups if code in (5, 105))
    assert len(set(handles)) == len(handles)
    assert max(handles) < seed
    pointers = {int(value, 16) for code, value in groups if code in (330, 340, 350, 390)}
    assert pointers <= {0, *handles}


@pytest.mark.parametrize("output", ["a.xml", "a.dxf"])
def test_an_export_cooks_to_the_same_ground(talus, site, output):
    export(talus, site, output, "--threads", 1)
    first = Path(output).read_bytes()
    export(talus, site, output)
    assert Path(output).read_bytes() == first
    assert {path.name for path in Path().glob("a.*")} <= {output, "a.prj"}

    talus.run("cook", output, "-o", "again.talus", "--max-error", 0.005)
    before, after = talus.json("info", site), talus.json("info", "again.talus")
    assert "ETRS89 / UTM zone 33N" in after["crs"]
    assert after["vertical_datum"] == before["vertical_datum"]
    places = np.random.default_rng(2).uniform(-5, 185, (500, 2)) + np.array([WEST, SOUTH])
    expected = heights(talus, site, places)
    assert heights(talus, "again.talus", places) == pytest.approx(expected, abs=0.006, nan_ok=True)


def test_an_area_and_a_level_can_be_chosen(talus, site):
    bounds = f"{WEST + 30.5},{SOUTH + 70},{WEST + 150},{SOUTH + 170.25}"
    export(talus, site, "a.xml", "--bounds", bounds)
    export(talus, site, "a.dxf", "--bounds", bounds)
    tin = Tin("a.xml")
    assert (tin.area, tin.rim, tin.euler) == pytest.approx((119.5 * 100.25, 2 * 219.75, 1))
    assert plan_areas(read_dxf("a.dxf")[0]).sum() == pytest.approx(tin.area)

    assert export(talus, site, "a.xml", "--level", 0)["tiles"] == 1
    assert Tin("a.xml").area == pytest.approx(180**2 - 20**2)
    in_hole = f"{WEST + 125},{SOUTH + 45},{WEST + 130},{SOUTH + 50}"
    for nowhere in "0,0,10,10", in_hole:
        assert "--bounds" in talus.error(
            "export", site, "-o", "b.xml", "--to", "landxml", "--bounds", nowhere
        )
    assert not list(Path().glob("*b.xml*"))


def test_walls_lean_and_only_the_top_of_an_overhang_stays(talus):
    house = level(10, 10, 20.5, 20, 6)
    walls = [
        [a, b, (*b[:2], 0), (*a[:2], 0)] for a, b in zip(house, house[1:] + house[:1], strict=True)
    ]
    fence = [(30, 5, 0), (45, 8, 0), (45, 8, 2), (30, 5, 2)]
    bridge = [(25, 30, 4), (45, 35, 4), (44, 39, 4), (24, 34, 4)]
    faces = level(0, 0, 50, 50, 0), house, *walls, fence, bridge
    terrain = cook_quads(talus, [("ground", face) for face in faces])

    summary = export(talus, terrain, "a.xml")
    tin = Tin("a.xml")
    assert (tin.area, tin.rim, tin.euler) == pytest.approx((2500, 200, 1))
    assert summary["vertical_faces_replaced"] >= 10
    assert summary["covered_area_left_out_m2"] == pytest.approx(105 + 85, abs=0.2)
    expected = {(10.004, 13.1): 6, (9.996, 13.1): 0, (35.1, 34.2): 4, (37.5, 6.5001): 0}
    assert {place: tin.height(*place) for place in expected} == pytest.approx(expected)
    volume = plan_areas(tin.corners) @ tin.corners[..., 2].mean(1)
    assert volume == pytest.approx(105 * 6 + 85 * 4, rel=1e-3)

    export(talus, terrain, "a.dxf")
    corners, _ = read_dxf("a.dxf")
    assert (plan_areas(corners) == 0).sum() >= 10
    assert plan_areas(corners).sum() == pytest.approx(2500 + 105 + 85, abs=0.1)
    assert not Path("a.prj").exists()


def test_layer_names_are_legal_and_differ(talus):
    names = {
        "0": "0",
        "EOF": "EOF",
        "Łąka 草地": "Łąka 草地_2",
        "a/b": "a_b",
        "a|b": "a_b_2",
        "ŁĄKA 草地": "ŁĄKA 草地",
        "\\U+0041^J": "_U+0041_J",
        "é" * 300: "é" * 120,
    }
    quads = [(name, level(i, 0, i + 1, 1, 0)) for i, name in enumerate(names)]
    export(talus, cook_quads(talus, quads), "a.dxf")
    corners, layers = read_dxf("a.dxf")
    found = dict(zip(corners[..., 0].min(1), layers, strict=True))
    assert found == dict(enumerate(names.values()))


def through_libredwg(talus):
    """What `talus info` finds in the DWG file that LibreDWG makes of a.dxf."""
    if not shutil.which("dxf2dwg"):
        (pytest.fail if "CI" in os.environ else pytest.skip)("LibreDWG is not on the PATH")
    subprocess.run(["dxf2dwg", "-o", "whole.dwg", "a.dxf"], check=True, capture_output=True)
    # LibreDWG 0.11 misreads the DWG headers that it writes, and with some extents it then gives up.
    corner = r"(\$EXTM(?:IN|AX)\n)(?:.*\n){6}"
    text, corners = re.subn(corner, r"\1 10\n0\n 20\n0\n 30\n0\n", Path("a.dxf").read_text())
    assert corners == 2
    Path("b.dxf").write_text(text)
    subprocess.run(["dxf2dwg", "-o", "b.dwg", "b.dxf"], check=True, capture_output=True)
    return talus.json("info", "b.dwg")


def test_libredwg_makes_a_drawing_of_the_dxf(talus, site):
    summary = export(talus, site, "a.dxf", "--bounds", f"0,0,{WEST + 30},{SOUTH + 30}")
    assert through_libredwg(talus)["triangles"] == summary["triangles"]


@pytest.mark.parametrize("is_folder", [False, True])
def test_a_drawing_cannot_take_the_name_of_its_prj(talus, site, is_folder):
    if is_folder:
        Path("a.prj").mkdir()
    assert "a.prj" in talus.error("export", site, "-o", "a.prj", "--to", "dxf", "--force")
    assert [path for path in Path().rglob("*") if path.is_file()] == []


def test_a_foreign_prj_is_not_replaced(talus, site):
    Path("a.prj").write_text("mine")
    assert "a.prj" in talus.error("export", site, "-o", "a.dxf", "--to", "dxf")
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]


def test_a_crs_in_feet_does_not_lend_its_code_to_metres(talus):
    quads = [("ground", level(1_000_000, 200_000, 1_000_100, 200_100, 30))]
    export(talus, cook_quads(talus, quads, "--source-crs", "EPSG:2263"), "a.xml")
    crs = Tin("a.xml").attributes("CoordinateSystem")
    assert crs.get("epsgCode") in (None, "32118")
    assert osr.SpatialReference(crs["ogcWktCode"]).GetLinearUnits() == 1


@pytest.mark.parametrize(("west", "north", "epsg"), [(15, 47, 32633), (179.97, -17, 32701)])
def test_a_globe_goes_to_utm_and_sea_level_without_gaps(talus, west, north, epsg):
    def ground(column, row):
        return (
            200 + 0.05 * row + np.where(column < 120, 8 * np.sin(column / 2) * np.sin(row / 2), 0)
        )

    side, pixel = 260, 0.0003
    raster = gdal.GetDriverByName("GTiff").Create("dem.tif", side, side, 1, gdal.GDT_Float32)
    raster.SetGeoTransform((west, pixel, 0, north, 0, -pixel))
    raster.SetProjection("EPSG:4326")
    raster.WriteArray(ground(*np.meshgrid(np.arange(side), np.arange(side))))
    del raster
    talus.run("cook", "dem.tif", "-o", "globe.talus", "--max-error", 0.2)

    export(talus, "globe.talus", "a.xml")
    tin = Tin("a.xml")
    crs = tin.attributes("CoordinateSystem")
    assert (crs["epsgCode"], crs["verticalDatum"], tin.euler) == (str(epsg), "EGM96 height", 1)
    degrees, utm = osr.SpatialReference(), osr.SpatialReference()
    degrees.ImportFromEPSG(4326)
    utm.ImportFromEPSG(epsg)
    to_utm = osr.CoordinateTransformation(degrees, utm)
    for column, row in np.random.default_rng(3).integers(2, side - 2, (30, 2)):
        x, y, _ = to_utm.TransformPoint(north - pixel * (row + 0.5), west + pixel * (column + 0.5))
        assert tin.height(x, y) == pytest.approx(ground(column, row), abs=0.25)

    assert export(talus, "globe.talus", "a.xml", "--geoid", "none")["vertical_datum"] == "ellipsoid"


def test_a_part_of_the_whole_world_may_cross_the_antimeridian(talus):
    raster = gdal.GetDriverByName("GTiff").Create("world.tif", 36, 18, 1, gdal.GDT_Float32)
    raster.SetGeoTransform((-180, 10, 0, 90, 0, -10))
    raster.SetProjection("EPSG:4326")
    del raster
    talus.run("cook", "world.tif", "-o", "world.talus", "--max-error", 5000)
    assert "--bounds" in talus.error("export", "world.talus", "-o", "a.dxf", "--to", "dxf")
    export(talus, "world.talus", "a.xml", "--bounds", "174,0,-174,1")
    tin = Tin("a.xml")
    assert (tin.area, tin.euler) == pytest.approx((12 * 111_320 * 110_570, 1), rel=0.02)


def test_a_recipe_exports_to_cad(talus):
    cook_quads(talus, [("ground", level(0, 0, 10, 10, 3))])
    Path("world.toml").write_text(
        '[ground]\nsources = ["quads.obj"]\n[cook]\n'
        '[[export]]\nto = "landxml"\noutput = "a.xml"\nbounds = [0, 0, 5, 10]\n'
        '[[export]]\nto = "dxf"\noutput = "a.dxf"\n'
    )
    talus.run("build", "world.toml")
    assert (Tin("a.xml").area, plan_areas(read_dxf("a.dxf")[0]).sum()) == (50, 100)


@pytest.mark.parametrize("name", ["landxml/m3_terrain.xml", "bad_muskau.dxf", "delft/testarea.obj"])
def test_real_surfaces_go_back_to_landxml(talus, data, name):
    talus.run("cook", data / "mesh" / name, "-o", "a.talus")
    export(talus, "a.talus", "a.xml")
    tin = Tin("a.xml")
    roomy = tin.corners[plan_areas(tin.corners) > 0.5]
    middles = roomy.mean(1)[:: len(roomy) // 300]
    assert heights(talus, "a.talus", middles[:, :2]) == pytest.approx(middles[:, 2], abs=0.01)
