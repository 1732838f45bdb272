"""talus drape, read back with GDAL."""

import json
import struct
from itertools import pairwise

import numpy as np
import pytest
from osgeo import gdal, ogr
from test_query import write_ramp

CENTRE = [15.016818, 46.942009]
ROAD = [[500100, 5199900], [502000, 5198100], [502400, 5199000]]
SQUARE = [
    [501000, 5199000],
    [501300, 5199000],
    [501300, 5199300],
    [501000, 5199300],
    [501000, 5199000],
]
COURT = [
    [501100, 5199100],
    [501100, 5199200],
    [501200, 5199200],
    [501200, 5199100],
    [501100, 5199100],
]


@pytest.fixture(scope="module")
def grounds(talus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("drape")
    talus.run("bake", write_ramp(folder / "ramp.tif"), "-o", folder / "ramp.talus")
    hills = write_ramp(folder / "hills.tif", bumps=40)
    talus.run("bake", hills, "-o", folder / "hills.talus")
    talus.run("cook", hills, "-o", folder / "globe.talus", "--max-error", 2, "--geoid", "none")
    return folder


def write_geojson(path, features, crs="EPSG:32633"):
    """Each feature is a geometry type, its coordinates and its properties."""
    collection = {
        "type": "FeatureCollection",
        "crs": {"type": "name", "properties": {"name": crs}},
        "features": [
            {
                "type": "Feature",
                "id": number,
                "properties": properties,
                "geometry": kind and {"type": kind, "coordinates": coordinates},
            }
            for number, (kind, coordinates, properties) in enumerate(features, 101)
        ],
    }
    path.write_text(json.dumps(collection))
    return path


def read(path):
    source = ogr.Open(str(path))
    return [json.loads(f.ExportToJson()) for layer in source for f in layer]


def heights(talus, terrain, points):
    table = "x,y\n" + "".join(f"{p[0]:.12f},{p[1]:.12f}\n" for p in points)
    lines = talus.run("query", terrain, input=table).stdout.splitlines()[1:]
    return np.array([line.split(",")[2] for line in lines], dtype=float)


@pytest.mark.parametrize("crs", [None, "EPSG:4326", "EPSG:31467"])
def test_points_land_whatever_their_axis_order(talus, grounds, tmp_path, crs):
    source = write_geojson(tmp_path / "in.geojson", [("Point", CENTRE, {})], "OGC:CRS84")
    if crs:
        gdal.VectorTranslate(str(tmp_path / "in.gpkg"), str(source), dstSRS=crs)
        source = tmp_path / "in.gpkg"
    talus.run("drape", grounds / "ramp.talus", source, "-o", tmp_path / "out.gpkg")
    (point,) = read(tmp_path / "out.gpkg")
    assert point["geometry"]["coordinates"] == pytest.approx([501280, 5198720, 692], abs=0.2)


@pytest.mark.parametrize("terrain", ["hills.talus", "globe.talus"])
def test_lines_stay_within_the_tolerance_all_along(talus, grounds, tmp_path, terrain):
    source = write_geojson(tmp_path / "in.geojson", [("LineString", ROAD, {})])
    counts = []
    for tolerance, options in [(0.02, []), (1, ["--tolerance", 1])]:
        talus.run(
            "drape", grounds / terrain, source, "-o", tmp_path / "out.gpkg", "--lift", 3, *options
        )
        line = np.array(read(tmp_path / "out.gpkg")[0]["geometry"]["coordinates"])
        along = np.vstack([np.linspace(a, b, 12) for a, b in pairwise(line)])
        gaps = along[:, 2] - 3 - heights(talus, grounds / terrain, along)
        assert np.abs(gaps).max() <= tolerance + 1e-4
        counts.append(len(line))
    assert counts[0] > counts[1] > len(ROAD)


def test_areas_become_surfaces_with_their_holes(talus, grounds, tmp_path):
    source = write_geojson(tmp_path / "in.geojson", [("Polygon", [SQUARE, COURT], {})])
    talus.run("drape", grounds / "hills.talus", source, "-o", tmp_path / "out.gpkg")
    geometry = read(tmp_path / "out.gpkg")[0]["geometry"]
    assert ogr.CreateGeometryFromJson(json.dumps(geometry)).GetArea() == pytest.approx(80000)
    middles = np.array(geometry["coordinates"])[:, 0, :3].mean(axis=1)
    assert np.abs(middles[:, 2] - heights(talus, grounds / "hills.talus", middles)).max() < 1e-3
    assert (
        talus.json(
            "drape", grounds / "hills.talus", source, "-o", tmp_path / "out.gpkg", "--outlines"
        )["lines"]
        == 2
    )


def test_a_bridge_of_several_lines_spans_between_its_outer_ends(talus, grounds, tmp_path):
    stops = [[500200 + 130 * i, 5199000] for i in range(5)]
    tags = [{"bridge": "yes"}, {"bridge": "viaduct"}, {"bridge": "yes"}, {"bridge": "no"}]
    features = [
        ("LineString", list(ends), tag) for ends, tag in zip(pairwise(stops), tags, strict=True)
    ]
    source = write_geojson(tmp_path / "in.geojson", features)
    summary = talus.json(
        "drape", grounds / "hills.talus", source, "-o", tmp_path / "out.gpkg", "--span"
    )
    assert summary["spans"] == 3
    *deck, road = (f["geometry"]["coordinates"] for f in read(tmp_path / "out.gpkg"))
    ground = heights(talus, grounds / "hills.talus", stops)
    grade = np.linspace(ground[0], ground[3], 4)
    assert np.abs(grade - ground[:4]).max() > 5
    assert np.array(deck)[:, :, 2] == pytest.approx(np.array(list(pairwise(grade))), abs=1e-3)
    assert len(road) > 5


@pytest.mark.parametrize("extension", ["gpkg", "geojson", "shp", "fgb", "csv"])
def test_each_format_keeps_attributes_and_can_be_written_again(talus, grounds, tmp_path, extension):
    tags = {"name": 'Höhenweg "<b>"', "lanes": 2, "width": 6.5, "fid": "a", "note": "=1+1"}
    source = write_geojson(tmp_path / "in.geojson", [("LineString", ROAD, tags)])
    output = tmp_path / f"Höhen 地形.{extension}"
    for _ in range(2):
        talus.run("drape", grounds / "ramp.talus", source, "-o", output)
    (road,) = read(output)
    assert road["geometry"]["coordinates"][0] == pytest.approx([*ROAD[0], 515])
    expected = {**tags, "ribbon_m": 6.5}
    if extension == "csv":
        expected = {key: str(value) for key, value in expected.items()} | {"note": "'=1+1"}
    assert expected.items() <= road["properties"].items()


@pytest.mark.parametrize("extension", ["kml", "gpx"])
def test_formats_that_hold_only_degrees_get_degrees(talus, grounds, tmp_path, extension):
    source = write_geojson(tmp_path / "in.geojson", [("Point", [501280, 5198720], {})])
    talus.run("drape", grounds / "ramp.talus", source, "-o", tmp_path / f"out.{extension}")
    (point,) = read(tmp_path / f"out.{extension}")
    assert point["geometry"]["coordinates"][:2] == pytest.approx(CENTRE, abs=1e-6)
    assert "692" in (tmp_path / f"out.{extension}").read_text()


def test_gltf_has_ribbons_on_the_ground_and_attributes_as_extras(talus, grounds, tmp_path):
    features = [
        (
            "LineString",
            [[500100, 5199900], [500300, 5199900]],
            {"name": "</a>", "highway": "primary"},
        ),
        ("Point", [501280, 5198720], {"name": "mast"}),
    ]
    source = write_geojson(tmp_path / "in.geojson", features)
    origin = talus.json("drape", grounds / "ramp.talus", source, "-o", tmp_path / "out.glb")[
        "origin"
    ]
    glb = (tmp_path / "out.glb").read_bytes()
    scene = json.loads(glb[20 : 20 + struct.unpack_from("<I", glb, 12)[0]])
    nodes = {node.get("name"): node for node in scene["nodes"]}
    assert nodes["</a>"]["extras"]["highway"] == "primary"

    def world(y_up):
        return np.array([y_up[0], -y_up[2], y_up[1]]) + origin

    assert world(nodes["mast"]["translation"]) == pytest.approx([501280, 5198720, 692], abs=0.01)
    box = scene["accessors"][scene["meshes"][0]["primitives"][0]["attributes"]["POSITION"]]
    corners = [world(np.add(box[key], nodes["</a>"]["translation"])) for key in ("min", "max")]
    assert corners[0] == pytest.approx([500100, 5199904.5, 514.775], abs=0.01)
    assert corners[1] == pytest.approx([500300, 5199895.5, 535.225], abs=0.01)


def test_invalid_features_are_repaired_or_skipped_with_their_ids(talus, grounds, tmp_path):
    a, b, c, d = SQUARE[:4]
    features = [
        ("Polygon", [[a, c, b, d, a]], {"what": "bow tie"}),
        ("Polygon", [[a, b, c, d]], {"what": "unclosed"}),
        ("Polygon", [[a, d, c, b, a]], {"what": "reversed"}),
        ("Polygon", [[a, a, b, c, c, d, a]], {"what": "repeated"}),
        (None, None, {"what": "null"}),
        ("LineString", [a, a], {"what": "no length"}),
        ("LineString", ROAD, {"what": "road"}),
    ]
    source = write_geojson(tmp_path / "in.geojson", features)
    summary = talus.json("drape", grounds / "ramp.talus", source, "-o", tmp_path / "out.geojson")
    areas = {
        f["properties"]["what"]: round(
            ogr.CreateGeometryFromJson(json.dumps(f["geometry"])).GetArea()
        )
        for f in read(tmp_path / "out.geojson")
        if f["geometry"]["type"] == "MultiPolygon"
    }
    assert areas == {"bow tie": 45000, "unclosed": 90000, "reversed": 90000, "repeated": 90000}
    assert summary["features"] == 5
    said = " ".join(summary["warnings"] + summary["notes"])
    assert all(str(number) in said for number in (101, 105, 106))


def test_features_that_miss_the_terrain_are_reported(talus, grounds, tmp_path):
    away = ("Point", [400000, 5000000], {})
    leaving = ("LineString", [[501000, 5199000], [510000, 5199000]], {})
    for features, kept in [([away], 0), ([away, leaving], 1)]:
        source = write_geojson(tmp_path / "in.geojson", features)
        summary = talus.json("drape", grounds / "ramp.talus", source, "-o", tmp_path / "out.gpkg")
        assert bool(summary["warnings"]) == (kept == 0)
        assert summary.get("features_off_the_ground", 0) == kept
        assert summary["features"] == summary.get("features_cut_short", 0) == kept


def test_bad_arguments_lose_nothing(talus, grounds, tmp_path):
    source = write_geojson(
        tmp_path / "in.geojson", [("LineString", ROAD, {}), ("Point", ROAD[0], {})]
    )
    command = ("drape", grounds / "ramp.talus", source, "-o")
    (tmp_path / "mine.gpkg").write_text("my work")
    assert "--force" in talus.error(*command, tmp_path / "mine.gpkg")
    assert (tmp_path / "mine.gpkg").read_text() == "my work"
    assert "input" in talus.error(*command, source, "--force")
    assert ".gpkg" in talus.error(*command, tmp_path / "out.docx")
    assert "mixture" in talus.error(*command, tmp_path / "out.shp")
    assert "--tolerance" in talus.error(*command, tmp_path / "out.gpkg", "--tolerance=-1")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["in.geojson", "mine.gpkg"]


def test_delfts_streets_lie_on_its_mesh(talus, data, tmp_path):
    ground = tmp_path / "delft.talus"
    talus.run("cook", data / "mesh/delft/ground.obj", "-o", ground, "--source-crs", "EPSG:28992")
    summary = talus.json(
        "drape", ground, data / "vector/delft_bgt.gpkg", "-o", tmp_path / "out.gpkg"
    )
    assert summary["features"] > 100
    middles = np.vstack(
        [
            np.array(f["geometry"]["coordinates"])[:20, 0, :3].mean(axis=1)
            for f in read(tmp_path / "out.gpkg")
            if f["geometry"]["type"] == "MultiPolygon"
        ]
    )
    assert np.abs(middles[:, 2] - heights(talus, ground, middles)).max() < 0.011


def test_widths_are_looked_up_before_the_width_for_all(talus, grounds, tmp_path):
    roads = [("LineString", ROAD, {"kind": kind}) for kind in ("main", "path", "other")]
    source = write_geojson(tmp_path / "in.geojson", roads)
    output = tmp_path / "out.gpkg"
    widths = ["--width-from", "kind", "--widths", "main=9, path=1.5", "--width", 3]
    talus.run("drape", grounds / "ramp.talus", source, "-o", output, *widths)
    assert [road["properties"]["ribbon_m"] for road in read(output)] == [9, 1.5, 3]
