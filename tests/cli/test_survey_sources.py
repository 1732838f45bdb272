"""Survey points, breaklines, contours and boundaries as ground."""

import gzip
import re
import zipfile
from math import nan
from pathlib import Path

import numpy as np
import pytest
from rasters import crs_of, moved, write
from survey_files import (
    POINTS,
    SOUTH,
    WEST,
    drawing,
    entity,
    flat_polyline,
    heights_at,
    landxml,
    north_first,
    on_map,
    polyline,
    put,
    ring,
    rows,
    slope,
    table,
    vectors,
)
from workbench import UTM

pytestmark = pytest.mark.usefixtures("_in_own_folder")

RIDGE = [(20, 20, 520), (80, 80, 520)]
LEVELS = range(500, 516)
CONTOURS = [[(10 * k, 0), (10 * k - 25, 50), (10 * k - 50, 100)] for k in range(16)]
DXF_POINTS = "".join(entity("POINT", "Spots", (10, point)) for point in on_map(POINTS))


def ground(talus, sources, places, *options):
    talus.run("cook", *sources, "--frame", "local", "--max-error", 0.01, *options, "-o", "a.talus")
    return list(heights_at(talus, "a.talus", on_map(places)))


def near(*heights):
    return pytest.approx(list(heights), abs=0.03, nan_ok=True)


def assert_is_the_slope(summary):
    assert summary["survey_points"] == len(POINTS)
    assert summary["extent"] == pytest.approx([WEST, SOUTH, WEST + 100, SOUTH + 100], abs=0.01)
    assert (summary["lowest_m"], summary["highest_m"]) == pytest.approx((500, 515), abs=0.001)


PLY = f"ply\nformat ascii 1.0\nelement vertex {len(POINTS)}\n" + "".join(
    f"property double {axis}\n" for axis in "xyz"
)
TABLES = {
    "bare.xyz": rows("{x} {y} {z}"),
    "coloured.xyz": rows("{x} {y} {z} 10 20 {n}"),
    "header.csv": "Point,Northing,Easting,Elevation,Code\n" + rows("{n},{y},{x},{z},TOPO"),
    "instrument.txt": rows("{n},{y},{x},{z},EDGE OF ROAD"),
    "site_penz.txt": rows("{n}\t{x}\t{y}\t{z}"),
    "coded.txt": rows("{n} 110 {y} {x} {z}"),
    "joined_words.csv": "GridNorthing,GridEasting,OrthoHeight\n" + rows("{y},{x},{z}"),
    "compass.csv": "X (North),Y (East),Ht,Code\n" + rows("{y},{x},{z},{n}"),
    "remarks.csv": "Point,Northing,Easting,Elevation,Note\n" + rows("{n},{y},{x},{z},TREE, OAK"),
    "named_points.txt": rows("P{n} {y} {x} {z} 110"),
    "dotted_numbers.txt": rows("1.{n:03} {y} {x} {z}"),
    "repeated_numbers.csv": re.sub("^9,", "8,", rows("{n},{y},{x},{z}"), flags=re.M),
    "commas.csv": rows("{n};{y};{x};{z}").replace(".", ","),
    "site_nez.txt": rows("{y} {x} {z}"),
    "feet.csv": "x,y,z (ft)\n" + rows(points=[(x, y, z / 0.3048) for x, y, z in on_map(POINTS)]),
    "voids.csv": rows() + "500050,5200050,\n500051,5200050,-9999\n500052,5200050,0\n",
    "control.csv": "0,0,0\n" + rows() + "1000,1000,505\n",
    "packed.xyz.gz": gzip.compress(rows().encode()),
    "points.ply": PLY + "end_header\n" + rows("{x} {y} {z}"),
}


@pytest.mark.parametrize("name", TABLES)
def test_points_in_a_folder(talus, name):
    put(f"in/{name}", TABLES[name])
    assert_is_the_slope(talus.json("info", "in"))


def test_an_open_order_needs_the_setting(talus):
    source = put("a.csv", rows("{n},{y},{x},{z}", [(x + 1000, y + 5000, z) for x, y, z in POINTS]))
    assert "--columns" in talus.error("info", source)
    assert talus.json("info", source, "--columns", "PNEZ")["extent"] == [1000, 5000, 1100, 5100]
    assert talus.json("info", source, "--columns", "id,x,y,z")["extent"][:2] == [5000, 1000]
    assert "one E or X" in talus.error("info", source, "--columns", "PNZ")
    put("in/a.csv", Path(source).read_text())
    put("in/b.csv", "east,north,z\n1010,5010,501.5\n1090,5090,513.5\n")
    assert talus.json("info", "in")["extent"] == [1000, 5000, 1100, 5100]


def lattice(side):
    return [(x, y, slope(x, y)) for y in range(side) for x in range(side)]


def shifted(points, east, north):
    return [(x + east, y + north, z) for x, y, z in points]


LOCAL = shifted(POINTS, 1000, 5000)
OREGON = shifted(POINTS, 7_640_000, 680_000)
OPEN_ORDERS = {
    "state plane or UTM": rows("{n},{y},{x},{z}", OREGON),
    "three numbers": rows("{y},{x},{z}"),
    "heights first": rows("{z},{y},{x}"),
    "grid": rows("{n},{y},{x},{z},G", shifted(lattice(9), 1000, 5000)),
    "dotted numbers": rows("1.{n:03},{y},{x},{z}", LOCAL),
    "numbers in no order": rows("{n}0,{y},{x},{z}", LOCAL) + "10,5050,1050,507\n",
}


@pytest.mark.parametrize("name", OPEN_ORDERS)
def test_no_order_is_guessed(talus, name):
    assert "--columns" in talus.error("info", put("a.csv", OPEN_ORDERS[name]))


@pytest.mark.parametrize(
    ("form", "kind"), [("{n},{y},{x},{z}", "mesh"), ("{n},{x},{y},{z}", "raster")]
)
def test_a_crs_orders_a_numbered_grid(talus, form, kind):
    source = put("a.csv", rows(form, shifted(lattice(9), 1_270_000, 230_000)))
    summary = talus.json("info", source, "--source-crs", "EPSG:2285")
    assert summary["kind"] == kind
    assert summary["extent"][0] > summary["extent"][1]


def test_a_raster_lends_its_crs_to_order_a_table(talus):
    dem = write(Path("dem.tif"), np.full((30, 30), 490), (WEST - 100, 10, 0, SOUTH + 200, 0, -10))
    source = put("a.csv", rows("{n},{x},{y},{z}"))
    assert ground(talus, [dem, source], [(30, 60)]) == near(slope(30, 60))


def test_whole_metres_are_no_numbers_of_points(talus):
    points = on_map([(0, 0, 500), (100, 7, 510), (31, 100, 508), (55, 43, 507)])
    summary = talus.json("info", put("a.txt", rows("{x} {y} {z} 1", points)), *UTM)
    assert summary["extent"] == [WEST, SOUTH, WEST + 100, SOUTH + 100]


def test_measured_points_near_a_grid_are_a_survey(talus):
    random = np.random.default_rng(4)
    grid = np.array(lattice(10)) * (10, 10, 1)
    paced = grid + random.uniform(-1, 1, grid.shape)
    assert talus.json("info", table("a.csv", paced))["survey_points"] == 100
    rounded = random.uniform(0, 20, (300, 3)).round()
    assert talus.json("info", table("b.csv", rounded))["survey_points"] == 300
    checked = "Point,E,N,Z\n" + rows("{n},{x},{y},{z}", on_map([*grid, grid[55] + (0, 0, 0.05)]))
    assert talus.json("info", put("c.csv", checked))["survey_points"] == 101


@pytest.mark.parametrize("header", ["", "X,Y,Z\n"])
def test_a_crs_shows_that_north_comes_first(talus, header):
    assert_is_the_slope(talus.json("info", put("a.csv", header + rows("{y},{x},{z}")), *UTM))


def test_points_in_degrees(talus):
    east, north, heights = np.transpose(on_map(POINTS))
    points = list(zip(*moved(east, north, "EPSG:32633", "EPSG:4326"), heights, strict=True))
    source = put("a.csv", "lat,lon,alt\n" + rows("{y},{x},{z}", points))
    assert ground(talus, [source], [(30, 60)], "--crs", UTM[1]) == near(slope(30, 60))
    assert "seem to be degrees" in talus.error("info", put("b.xyz", rows("{x} {y} {z}", points)))


def test_a_table_that_leaves_its_grid_after_its_start(talus):
    assert talus.json("info", table("a.csv", lattice(101)))["kind"] == "raster"
    assert talus.json("info", table("a.csv", lattice(101) + POINTS[4:]))["kind"] == "mesh"


def test_the_corners_of_a_site_are_no_grid(talus):
    corners = [(0, 0, 1), (100, 3, 2), (97, 100, 3), (2, 95, 4)]
    assert talus.json("info", table("a.csv", corners))["size_m"] == [100, 100]


def test_a_grid_takes_its_breaklines(talus):
    table("in/grid.csv", [(10 * x, 10 * y, 500) for x, y, _ in lattice(11)])
    lines = vectors("in/breaklines.shp", "LineString", [[(25, 20, 520), (25, 80, 520)]])
    for sources in ["in"], ["in/grid.csv", lines]:
        assert ground(talus, sources, [(25, 45), (70, 45)]) == near(520, 500)


def test_files_of_three_kinds_make_one_surface(talus):
    sources = [
        table(),
        vectors("ridge.geojson", "LineString", [RIDGE], dstSRS="EPSG:4326"),
        drawing("boundary.dxf", flat_polyline("0", ring(10, 10, 80))),
        vectors("voids.gpkg", "Polygon", [[ring(60, 15, 20), ring(65, 20, 10)]]),
    ]
    places = [(50, 50), (5, 50), (62, 17), (70, 25)]
    found = ground(talus, sources, places)
    assert found[:3] == near(520, nan, nan)
    assert found[3] > 500
    assert talus.json("verify", "a.talus", "--source", *sources[::-1])["passed"]
    assert all(name in talus.run("info", "a.talus", "--json").stdout for name in sources)
    vectors("higher.geojson", "LineString", [[(20, 20, 530), (80, 80, 530)]])
    Path("higher.geojson").replace("ridge.geojson")
    assert ground(talus, sources, places)[0] == pytest.approx(530, abs=0.03)


@pytest.mark.parametrize("name", ["outline.shp", "site.geojson"])
def test_a_polygon_as_the_boundary(talus, name):
    corners = [(*corner, 0) if name == "outline.shp" else corner for corner in ring(10, 10, 80)]
    sources = [table(), vectors(name, "Polygon", [[corners]])]
    assert ground(talus, sources, [(11, 11), (5, 50)]) == near(slope(11, 11), nan)


@pytest.mark.parametrize("field", ["type", "Name", "Layer"])
def test_a_field_gives_polygons_with_heights_their_roles(talus, field):
    rings = [ring(10, 10, 80), ring(40, 40, 20)]
    shapes = [[[(*corner, slope(*corner)) for corner in corners]] for corners in rings]
    roles = [{field: "Outer boundary"}, {field: "Inner boundary"}]
    sources = [table(), vectors("lines.gpkg", "Polygon", shapes, roles)]
    assert ground(talus, sources, [(20, 20), (5, 50), (50, 50)]) == near(503, nan, nan)


def test_level_polygons_in_each_other_are_contours(talus):
    rings = [[[(*corner, k) for corner in ring(10 * k, 10 * k, 100 - 20 * k)]] for k in range(1, 5)]
    assert ground(talus, [vectors("hill.shp", "Polygon", rings)], [(25, 50)]) == near(2.5)
    assert talus.json("info", vectors("pads.shp", "Polygon", rings[:2]))["triangles"] == 4


def test_settings_for_one_file(talus):
    sunk = table("low.csv", [(x, y, z - 100) for x, y, z in POINTS])
    pond = vectors("pond.shp", "Polygon", [[ring(40, 40, 20)]])
    options = ["--for", sunk, "z-offset=100", "--for", pond, "lines-are=holes"]
    assert ground(talus, [sunk, pond], [(20, 20), (50, 50)], *options) == near(503, nan)


def test_surveys_in_order_keep_their_own_lines(talus):
    new = table("new.csv", [(*corner, 600) for corner in [*ring(0, 0, 40), (13, 17)]])
    edge = drawing("boundary.dxf", flat_polyline("0", ring(5, 5, 20)))
    sources = [new, edge, table("old.csv")]
    assert ground(talus, sources, [(15, 15), (32, 32)], "--priority", "order") == near(600, 504.8)


@pytest.mark.parametrize("job", ["bake", "cook"])
def test_a_survey_over_a_raster(talus, job):
    dem = write(Path("dem.tif"), np.full((30, 30), 490), (WEST - 100, 10, 0, SOUTH + 200, 0, -10))
    sources = [dem, table(), vectors("ridge.gpkg", "LineString", [RIDGE])]
    talus.run(job, *sources, *UTM, "--geoid", "none", "-o", "a.talus")
    assert talus.json("verify", "a.talus", "--source", *sources)["passed"]
    assert talus.json("info", "a.talus")["highest_m"] == pytest.approx(520, abs=0.5)


FIELDS = {
    "a.shp": lambda z: {"ID": 3, "ELEV": z},
    "b.gpkg": lambda z: {"ContourElevation": z, "ContourInterval": 1},
    "c.geojson": lambda z: {"Höhe": f"{z},0"},
    "d.fgb": lambda z: {"elev_ft": round(z / 0.3048), "elev_m": z + 1e-6},
    "e.gpkg": lambda z: {"height_ft": z / 0.3048, "Elevation": 0},
    "contours.gml": lambda z: {"PROP_VALUE": z},
}


@pytest.mark.parametrize("name", FIELDS)
def test_contours_with_heights_in_a_field(talus, name):
    lines = [[(*place, 0) for place in line] for line in CONTOURS] if name < "b" else CONTOURS
    summary = talus.json("info", vectors(name, "LineString", lines, [*map(FIELDS[name], LEVELS)]))
    assert summary["survey_contours"] == 16
    assert (summary["lowest_m"], summary["highest_m"]) == pytest.approx((500, 515), abs=0.001)


def test_fields_that_disagree_or_have_no_known_name(talus):
    fields = [{"elevation": z, "height": 12} for *_, z in POINTS]
    source = vectors("a.gpkg", "Point", [point[:2] for point in POINTS], fields)
    assert "--height-field" in talus.error("info", source)
    assert_is_the_slope(talus.json("info", source, "--height-field", "ELEVATION"))
    source = vectors("b.shp", "LineString", CONTOURS, [{"wert": z} for z in LEVELS])
    assert '--height-field, of "wert"' in talus.error("info", source)


def test_filled_contours_are_not_lines(talus):
    bands = [[ring(10 * k, 0, 10)] for k in range(4)]
    source = vectors("a.gpkg", "Polygon", bands, [{"elevation": z} for z in LEVELS[:4]])
    assert "filled contours" in talus.error("info", source)


def test_a_folder_with_more_than_its_survey(talus):
    vectors("in/spots.shp", "Point", POINTS)
    vectors("in/cover.gpkg", "Polygon", [[ring(0, 0, 50)], [ring(50, 0, 50)]])
    vectors("in/parcels.shp", "Polygon", [[[(*corner, 0) for corner in ring(0, 0, 50)]]])
    vectors("in/trees.geojson", "Point", [(5, 5), (9, 9)], [{"height": 12}] * 2)
    put("in/costs.csv", "item,hours,rate,sum\n" + rows("a,{n},{z},{z}"))
    put("in/photo.ppm", b"P6 2 1 255\n\xff\0\0\0\xff\0")
    with zipfile.ZipFile("in.zip", "w") as archive:
        for file in Path("in").iterdir():
            archive.write(file)
    for source in "in", "in.zip":
        summary = talus.json("info", source)
        assert_is_the_slope(summary)
        assert "cover" in str(summary["notes"])
    write(Path("in/dem.tif"), np.ones((9, 9)))
    drawing("in/plan.dxf", DXF_POINTS)
    assert talus.json("info", "in")["kind"] == "raster"


def test_a_drawing_with_flat_and_hidden_linework(talus):
    entities = (
        DXF_POINTS
        + polyline("Ridge", RIDGE)
        + flat_polyline("Frame", ring(-50, -50, 200))
        + flat_polyline("Spots", [(0, 30), (100, 30)], closed=False)
        + flat_polyline("Old", ring(5, 60, 10), 400)
        + entity("POINT", "Labels", (10, (WEST + 9, SOUTH + 30, 0)))
        + entity("POINT", "Spots", (67, 1), (10, (5, 5, 505)))
    )
    frozen = entity("LAYER", "", (2, "Old"), (70, 1), (62, 7))
    source = drawing("a.dxf", entities, "9\n$INSUNITS\n70\n1\n", frozen)
    summary = talus.json("info", source)
    assert (summary["survey_breaklines"], summary["lowest_m"]) == (1, 500)
    assert "Frame" in [layer["name"] for layer in summary["layers"]]
    assert ground(talus, [source], [(50, 50)]) == near(520)
    assert_is_the_slope(talus.json("info", source, "--include", "Spots"))
    assert "no ground" in talus.error("cook", source, "--include", "Frame", "-o", "b.talus")


def test_curves_in_a_drawing(talus):
    def at(east, north, *height):
        return (WEST + east, SOUTH + north, *height)

    half = 0.5**0.5
    square = [(10, 0), (10, 10), (0, 10), (-10, 10), (-10, 0), (-10, -10), (0, -10), (10, -10)]
    spline = [(71, 2), *((40, knot) for knot in (0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4))]
    for i, place in enumerate([*square, square[0]]):
        spline += [(10, at(*place, 4)), (41, half if i % 2 else 1)]
    bulged = [(70, 1), (38, 1), (10, at(-40, 0)), (42, 1), (10, at(40, 0)), (42, 1)]
    mirrored = [(10, (-WEST, SOUTH, -2)), (40, 30), (210, (0, 0, -1))]
    entities = (
        entity("CIRCLE", "C", (10, at(0, 0, 0)), (40, 50))
        + entity("LWPOLYLINE", "C", *bulged)
        + "".join(entity("ARC", "C", *mirrored, (50, a), (51, b)) for a, b in [(0, 200), (200, 0)])
        + entity("ELLIPSE", "C", (10, at(0, 0, 3)), (11, (20, 0, 0)), (40, 1))
        + entity("SPLINE", "C", *spline)
    )
    places = [(0.6 * radius, -0.8 * radius) for radius in (49.9, 40, 30, 20, 10)]
    assert ground(talus, [drawing("a.dxf", entities)], places) == near(0, 1, 2, 3, 4)


@pytest.mark.parametrize("habit", ["symbols", "attributes", "whole block"])
def test_blocks_in_a_drawing(talus, habit):
    cross = entity("LINE", "0", (10, (-1, 0, 0)), (11, (1, 0, 0)))
    inside = DXF_POINTS if habit == "whole block" else cross
    blocks = entity("BLOCK", "0", (2, "B")) + inside + entity("ENDBLK", "0")
    entities = {
        "symbols": "".join(entity("INSERT", "P", (2, "B"), (10, p)) for p in on_map(POINTS)),
        "attributes": "".join(
            entity("INSERT", "P", (2, "B"), (10, (x, y, 0)))
            + entity("ATTRIB", "P", (2, "ELEV"), (1, z))
            + entity("SEQEND", "P")
            for x, y, z in on_map(POINTS)
        ),
        "whole block": entity("INSERT", "P", (2, "B")),
    }
    assert_is_the_slope(talus.json("info", drawing("a.dxf", entities[habit], blocks=blocks)))


def test_a_drawing_with_faces_stays_a_mesh(talus):
    corners = zip((10, 11, 12), on_map([(0, 0, 7), (9, 0, 7), (0, 9, 7)]), strict=True)
    source = drawing("a.dxf", DXF_POINTS + entity("3DFACE", "TIN", *corners))
    assert talus.json("info", source)["triangles"] == 1
    assert_is_the_slope(talus.json("info", source, "--retriangulate"))


def surface(inside, name="EG"):
    return f'<Surfaces><Surface name="{name}">{inside}</Surface></Surfaces>'


def listed(points, tag="P"):
    return "".join(f'<{tag} id="{i}">{north_first([p])}</{tag}>' for i, p in enumerate(points))


DATA_POINTS = f"<DataPoints><PntList3D>{north_first(POINTS)}</PntList3D></DataPoints>"
LANDXML = {
    "loose": f"<CgPoints><CgPoints>{listed([*POINTS, (5, 5)], 'CgPoint')}</CgPoints></CgPoints>",
    "source": surface(f"<SourceData>{DATA_POINTS}</SourceData>"),
    "definition": surface(f"<Definition><Pnts>{listed(POINTS)}</Pnts></Definition>"),
}


@pytest.mark.parametrize("name", LANDXML)
def test_points_in_landxml(talus, name):
    assert_is_the_slope(talus.json("info", landxml("a.xml", LANDXML[name])))


def test_contours_and_boundaries_in_landxml(talus):
    contours = "".join(
        f'<Contour elev="{z}"><PntList2D>{north_first(line)}</PntList2D></Contour>'
        for z, line in zip(LEVELS, CONTOURS, strict=True)
    )
    rings = {"outer": ring(10, 10, 80), "void": ring(30, 30, 40), "island": ring(45, 45, 10)}
    boundaries = "".join(
        f'<Boundary bndType="{kind}"><PntList2D>{north_first(corners)}</PntList2D></Boundary>'
        for kind, corners in rings.items()
    )
    data = f"<Contours>{contours}</Contours><Boundaries>{boundaries}</Boundaries>"
    source = landxml("a.xml", surface(f"<SourceData>{data}</SourceData>"))
    places = [(5, 50), (20, 50), (35, 50), (50, 50)]
    assert ground(talus, [source], places) == near(nan, 504.5, nan, 507.5)


def test_faults_in_landxml(talus):
    both = LANDXML["source"] + LANDXML["source"].replace("EG", "FG")
    assert "--include" in talus.error("info", landxml("a.xml", both))
    assert_is_the_slope(talus.json("info", "a.xml", "--include", "FG"))
    short = LANDXML["source"].replace("</PntList3D>", " 1</PntList3D>")
    assert "a.xml:1: <PntList3D> has" in talus.error("info", landxml("a.xml", short))


def test_a_side_file_gives_a_table_its_crs(talus):
    put("points.prj", crs_of("EPSG:32633").ExportToWkt())
    assert "32633" in talus.json("info", table())["crs"]


@pytest.mark.parametrize("cut", ["nothing", "Faces", "Definition"])
def test_a_real_survey_gives_the_surface_that_cad_made(talus, data, cut):
    text = (data / "survey/m3_rockbed_survey.xml").read_text("latin-1")
    points = {i: at.split() for i, at in re.findall(r'<P id="(\d+)">([^<]+)', text)}
    faces = [[points[i] for i in face.split()] for face in re.findall(r"<F [^>]*>([^<]+)", text)]
    corners = np.array(faces, float)[..., [1, 0, 2]]
    (ax, ay), (bx, by) = ((corners[:, i, :2] - corners[:, 0, :2]).T for i in (1, 2))
    areas = abs(ax * by - ay * bx)
    random = np.random.default_rng(1)
    chosen = corners[random.choice(len(areas), 20000, p=areas / areas.sum())]
    samples = np.einsum("ij,ijk->ik", random.dirichlet([1, 1, 1], len(chosen)), chosen)

    source = put("a.xml", re.sub(f"<{cut}.*</{cut}>", "", text, flags=re.S).encode("latin-1"))
    options = ["--retriangulate"] if cut == "nothing" else []
    summary = talus.json("cook", source, *options, "--max-error", 0.005, "-o", "a.talus")
    assert summary["survey_breaklines"] == 67
    apart = abs(heights_at(talus, "a.talus", samples[:, :2]) - samples[:, 2])
    assert np.mean(apart < 0.05) > 0.95


def test_real_contours_as_a_folder_and_as_files(talus, data):
    folder = data / "survey/chatham"
    whole = talus.json("cook", folder, "-o", "a.talus")
    named = talus.json("cook", *folder.glob("se-island-*.gpkg"), "-o", "b.talus")
    assert (whole["survey_contours"], whole["survey_points"]) == (18, 5)
    assert whole["triangles"] == named["triangles"]
    assert "no heights" in talus.error("cook", folder / "se-island.gpkg", "-o", "c.talus")
