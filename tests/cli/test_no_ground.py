"""A file that is given as ground, and is none, is called what it is."""

import gzip
import json
from pathlib import Path

import pytest
from osgeo import gdal

pytestmark = pytest.mark.usefixtures("_in_own_folder")

OBJ = "v 0 0 1\nv 9 0 1\nv 0 9 1\nf 1 2 3\n"
POINTER = "version https://git-lfs.github.com/spec/v1\n" + "oid sha256:" + "0" * 64
LINE = json.dumps({"type": "LineString", "coordinates": [[0, 0, 5], [1, 1, 5]]})
PLY = "ply\nformat ascii 1.0\nelement face 1\nproperty list uchar int corners\nend_header\n3 0 1 2"


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.obj", POINTER, "git lfs pull"),
        ("a.stl", "<!DOCTYPE html>" + " " * 99, "web page"),
        ("a.stl", "Access denied. " * 9, '"solid"'),
        ("a.glb", "PK\3\4", "zip file"),
        ("a.ply", PLY, "vertex_indices"),
        ("a.xml", "<LandXML><Units a=1/></LandXML>", "not well-formed"),
        ("a.geojson", LINE, "talus drape"),
        ("a.osm", '<?xml version="1.0"?><osm version="0.6"></osm>', "(OSM)"),
        ("a.tif.aux.xml", "<PAMDataset/>", "side file"),
        ("a.prj", "GEOGCS[]", "side file"),
        ("tileset.json", '{"asset": {}}', "made for display"),
    ],
)
def test_it_stops_the_run_even_beside_real_ground(talus, name, text, words):
    Path(name).write_text(text)
    Path("real.obj").write_text(OBJ)
    message = talus.error("cook", "real.obj", name, "-o", "a.talus")
    assert words in message
    assert "cut short" not in message


def test_a_workbook(talus):
    Path("a.csv").write_text("x,y,z\n1,2,3\n")
    gdal.VectorTranslate("a.xlsx", "a.csv")
    assert "save it as CSV" in talus.error("info", "a.xlsx")


def test_a_compressed_mesh(talus):
    Path("a.obj.gz").write_bytes(gzip.compress(OBJ.encode()))
    assert "Unpack it" in talus.error("info", "a.obj.gz")


def test_info_says_why_there_is_no_ground(talus):
    Path("a.obj").write_text(OBJ)
    assert "leave no face" in " ".join(talus.json("info", "a.obj", "--exclude", "*")["warnings"])
