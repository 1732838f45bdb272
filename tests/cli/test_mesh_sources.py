"""Meshes as users bring them: real files, zips and DWG, through info, cook and verify."""

import os
import shutil
import struct
import subprocess
import zipfile
from pathlib import Path

import pytest
from osgeo import gdal
from workbench import edit_in_secret

CORNERS = [
    (500000.001, 5200000.002, 10),
    (500004.001, 5200000.002, 10),
    (500004.001, 5200003.002, 14),
]
EXTENT = pytest.approx([500000.001, 5200000.002, 500004.001, 5200003.002], abs=1e-6, rel=0)
OBJ = "".join(f"v {x} {y} {z}\n" for x, y, z in CORNERS) + "f 1 2 3\n"

# The triangles and heights that the files' publishers or other readers give.
REAL_MESHES = {
    "bad_muskau.dxf": (668, 139.49, 158.73),
    "delft/ground.obj": (22285, -0.47, 1.91),
    "delft/testarea.obj": (28619, -0.47, 13.58),
    "delft/testarea.city.json": None,
    "game_terrain.fbx": (8320, -0.28, 2.76),
    "landxml/m3_road_surface.xml": (11959, 15.30, 21.77),
    "landxml/m3_terrain.xml": (36067, 14.82, 22.81),
    "landxml/subdivision_feet.xml": (1284 + 5241, 230 * 0.3048, 1403.57 * 0.3048),
    "mdal_tin.ply": (76294, 178.64, 465.04),
    "truck_town/town_model.gltf": None,
    "yokosuka_tinrelief.gml": (1066, -0.02, 24.20),
}


FACE = [(0, "3DFACE"), (5, "A0"), (330, "1F"), (100, "AcDbEntity"), (8, "0"), (100, "AcDbFace")] + [
    (10 * (axis + 1) + corner, float(value))
    for corner, point in enumerate([*CORNERS, CORNERS[-1]])
    for axis, value in enumerate(point)
]


@pytest.mark.parametrize("name", REAL_MESHES)
def test_real_meshes_cook_and_pass_verify(talus, data, tmp_path, name):
    source = data / "mesh" / name
    facts = talus.json("info", source)
    if REAL_MESHES[name]:
        triangles, lowest, highest = REAL_MESHES[name]
        assert facts["triangles"] == triangles
        assert (facts["lowest_m"], facts["highest_m"]) == pytest.approx((lowest, highest), abs=0.01)
    talus.run("cook", source, "-o", tmp_path / "out.talus")
    report = talus.json("verify", tmp_path / "out.talus", "--source", source)
    assert report["samples"] > facts["triangles"]
    assert report["max_error_m"] <= report["error_bound_m"]


def test_info_lists_the_names_that_choose_the_ground(talus, data):
    facts = talus.json("info", data / "mesh/bad_muskau.dxf", "--exclude", "wald")
    assert facts["layers"] == [
        {"name": "Graben", "triangles": 248, "taken": 248},
        {"name": "Wald", "triangles": 420, "taken": 0},
    ]


def test_meshes_in_a_zip_find_their_side_files(talus, tmp_path):
    with zipfile.ZipFile(tmp_path / "site.zip", "w") as packed:
        packed.writestr("site/ground.obj", "mtllib Looks.mtl\nusemtl grass\n" + OBJ)
        packed.writestr("site/looks.MTL", "newmtl grass\nmap_Kd grass.png\n")
    facts = talus.json("info", tmp_path / "site.zip")
    assert facts["extent"] == EXTENT
    assert facts["materials"][0]["texture"] == "grass.png"


def test_binary_dxf(talus, tmp_path):
    body = b"".join(
        struct.pack("<Hd", code, value)
        if isinstance(value, float)
        else struct.pack("<H", code) + value.encode() + b"\0"
        for code, value in [(0, "SECTION"), (2, "ENTITIES"), *FACE, (0, "ENDSEC"), (0, "EOF")]
    )
    (tmp_path / "site.dxf").write_bytes(b"AutoCAD Binary DXF\r\n\x1a\0" + body)
    assert talus.json("info", tmp_path / "site.dxf")["extent"] == EXTENT


def test_dwg_is_read_through_libredwg(talus, tmp_path):
    if not shutil.which("dxf2dwg"):
        (pytest.fail if "CI" in os.environ else pytest.skip)("LibreDWG is not on the PATH")
    # LibreDWG needs a drawing's tables, which GDAL writes.
    dxf = tmp_path / "site.dxf"
    gdal.GetDriverByName("DXF").Create(str(dxf), 0, 0, 0, gdal.GDT_Unknown).CreateLayer("entities")
    face = "".join(f"{code:3}\n{value}\n" for code, value in FACE)
    dxf.write_text(dxf.read_text().replace("\nENTITIES\n", "\nENTITIES\n" + face))
    dwg = tmp_path / "site.dwg"
    subprocess.run(["dxf2dwg", "-o", dwg, dxf], check=True, capture_output=True)
    facts = talus.json("info", dwg)
    assert (facts["format"], facts["triangles"], facts["extent"]) == ("DWG", 1, EXTENT)
    talus.run("cook", dwg, "-o", tmp_path / "site.talus")
    talus.run("verify", tmp_path / "site.talus", "--source", dxf, "--mesh-unit", 1)

    dwg.write_bytes(dwg.read_bytes()[:100])
    assert "site.dwg" in talus.error("info", dwg)


def test_dwg_without_libredwg_says_how_to_get_it(talus, tmp_path):
    (tmp_path / "site.dwg").write_bytes(b"AC1015")
    message = talus.error("info", tmp_path / "site.dwg", env={**os.environ, "PATH": str(tmp_path)})
    assert "conda-forge libredwg" in message


def test_a_large_files_survey_is_kept_until_it_or_a_side_file_changes(talus, tmp_path):
    source = tmp_path / "ground.obj"
    text = "mtllib looks.mtl\nusemtl grass\n" + OBJ + "# padding\n" * 60000
    source.write_text(text)
    (tmp_path / "looks.mtl").write_text("newmtl grass\nmap_Kd one.png\n")
    first = talus.json("info", source, "--source-crs", "EPSG:2263")

    def records():
        """A survey that is made again replaces its record."""
        return {
            file.stat().st_ino for file in Path(os.environ["TALUS_CACHE"]).glob("mesh-surveys/*")
        }

    kept = records()
    assert talus.json("info", source, "--source-crs", "EPSG:2263") == first
    assert records() == kept != set()
    edit_in_secret(source, lambda data: data.replace(b" 14", b" 15"))
    assert talus.json("info", source, "--source-crs", "EPSG:2263") != first
    assert records() != kept
    assert talus.json("info", source)["highest_m"] == 15

    (tmp_path / "looks.mtl").write_text("newmtl grass\nmap_Kd other.png\n")
    assert talus.json("info", source)["materials"][0]["texture"] == "other.png"
    source.write_text(text)
    assert talus.json("info", source)["highest_m"] == 14
    for entry in Path(os.environ["TALUS_CACHE"]).glob("mesh-surveys/*"):
        entry.write_bytes(entry.read_bytes()[:-9])
    assert talus.json("info", source)["highest_m"] == 14
