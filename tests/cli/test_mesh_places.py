"""A mesh lands where its side files, or its CESIUM_RTC, put it."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from gltf_files import Gltf
from osgeo import osr

pytestmark = pytest.mark.usefixtures("_in_own_folder")

CORNERS = [(-50, -50, 500), (50, -50, 500), (50, 50, 500)]
EXTENT = [500250, 5199650, 500350, 5199750]
ODM = "WGS84 UTM 33N\n500300 5199700\n"
OFFSET = "500300.000 5199700.000 0.000\n"


def crs(code):
    system = osr.SpatialReference()
    system.ImportFromEPSG(code)
    system.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return system


def moved(points, source, target):
    return np.array(osr.CoordinateTransformation(crs(source), crs(target)).TransformPoints(points))


WKT = crs(32633).ExportToWkt()


def obj(corners=CORNERS):
    return "".join(f"v {x} {y} {z}\n" for x, y, z in corners) + "f 1 2 3\n"


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    return next(iter(files))


def metadata(system, origin):
    return f"<ModelMetadata><SRS>{system}</SRS><SRSOrigin>{origin}</SRSOrigin></ModelMetadata>"


def rc_info(rows="1 0 0 500300 0 1 0 5199700 0 0 1 0 0 0 0 1", kind=2):
    return (
        '<Model globalCoordinateSystemName="epsg:32633 - WGS 84 / UTM zone 33N" '
        f'exportCoordinateSystemType="{kind}"><transformToModel>{rows}</transformToModel></Model>'
        "<ModelExport/>"
    )


WHOLE = obj(np.add(CORNERS, (500300, 5199700, 0)))
LAYOUTS = {
    "OpenDroneMap": {
        "in/odm_texturing/odm_textured_model_geo.obj": obj(),
        "in/odm_georeferencing/odm_georeferencing_model_geo.txt": ODM,
    },
    "WebODM": {
        "in/odm_texturing_25d/odm_textured_model_geo.obj": obj(),
        "in/odm_georeferencing/coords.txt": ODM + "1 2 600\n",
    },
    "Pix4D": {
        "in/2_densification/3d_mesh/my_site_simplified_3d_mesh.obj": obj(),
        "in/1_initial/params/my_site_offset.xyz": OFFSET,
        "in/1_initial/params/my_site_wkt.prj": WKT,
    },
    "Pix4D with whole coordinates": {
        "in/site_mesh.obj": WHOLE,
        "in/SITE_OFFSET.XYZ": OFFSET,
        "in/site_wkt.prj": WKT,
    },
    "ContextCapture": {
        "in/Data/Tile_+000_+000/Tile_+000_+000.obj": obj(np.subtract(CORNERS, (0, 0, 400))),
        "in/metadata.xml": metadata("EPSG:32633", "500300,5199700,400"),
    },
    "RealityCapture": {"in/a.obj": obj(), "in/a.obj.rcInfo": rc_info()},
    "RealityScan": {"in/a.obj": obj(), "in/a.obj.rsinfo": rc_info()},
    "RealityScan with y up, in centimetres": {
        "in/a.obj": obj((100 * x, 100 * z, -100 * y) for x, y, z in CORNERS),
        "in/a.obj.rsInfo": rc_info(".01 0 0 500300 0 0 -.01 5199700 0 .01 0 0 0 0 0 1"),
    },
    "RealityScan with the height first": {
        "in/a.obj": obj(),
        "in/a.obj.rsInfo": rc_info("0 0 1 0 1 0 0 500300 0 1 0 5199700 0 0 0 1"),
    },
    "a .prj file": {"in/a.obj": WHOLE, "in/a.prj": WKT, "in/metadata.xml": "<other"},
}


def assert_in_place(facts, extent=EXTENT):
    assert "32633" in facts["crs"]
    assert [*facts["extent"], facts["highest_m"]] == pytest.approx([*extent, 500], abs=1e-6)


@pytest.mark.parametrize("maker", LAYOUTS)
def test_the_place_is_read_from_side_files(talus, maker):
    mesh = Path(write(LAYOUTS[maker]))
    facts = talus.json("info", mesh.name, cwd=mesh.parent)
    assert_in_place(facts)
    assert Path(list(LAYOUTS[maker])[1]).name in " ".join(facts["notes"])


@pytest.mark.parametrize("maker", ["OpenDroneMap", "ContextCapture"])
def test_in_a_folder_or_its_archive(talus, maker):
    write(LAYOUTS[maker])
    for source in ("in", *(shutil.make_archive("in", kind, "in") for kind in ("zip", "gztar"))):
        assert_in_place(talus.json("info", source))


@pytest.mark.parametrize("kind", ["zip", "tar"])
def test_a_search_stays_in_its_archive(talus, kind):
    write({"in/a.obj": obj(), "metadata.xml": metadata("EPSG:32633", "500300,5199700,0")})
    assert talus.json("info", shutil.make_archive("in", kind, "in"))["extent"][0] == -50


def test_opendronemaps_gltf_holds_a_map_offset_and_has_z_up(talus):
    source = Gltf(CORNERS).centred([500300, 5199700, 0]).save("model.gltf")
    assert "--source-crs" in " ".join(talus.json("info", source)["warnings"])
    assert_in_place(talus.json("info", source, "--source-crs", "EPSG:32633"))
    write({"odm_georeferencing/coords.txt": ODM})
    assert_in_place(talus.json("info", source))


def height_at(talus, source, east, north):
    talus.run("cook", source, "-o", "a.talus", "--max-error", 0.001)
    write({"points.csv": f"x,y\n{east},{north}\n"})
    table = talus.run("query", "a.talus", "points.csv", "--crs", "EPSG:32633").stdout.splitlines()
    return float(dict(zip(*(row.split(",") for row in table[:2]), strict=True))["height"])


def test_cesium_rtc_is_earth_centred(talus):
    slope = [(500250, 5199650, 500), (500350, 5199650, 600), (500350, 5199750, 600)]
    earth = moved(moved(slope, 32633, 4979), 4979, 4978)
    x, y, z = (earth - earth[0]).T
    source = Gltf(np.stack([x, z, -y], axis=1)).centred(earth[0]).save()
    assert height_at(talus, source, 500330, 5199660) == pytest.approx(580, abs=0.01)
    assert talus.json("info", source)["vertical_datum"] == "ellipsoid"
    assert "CESIUM_RTC" in talus.error("info", source, "--source-crs", "EPSG:32633")


@pytest.mark.parametrize("system", ["ENU", "EPSG:4326"])
def test_metres_from_a_point_in_degrees(talus, system):
    lon, lat, _ = moved([(500300, 5199700)], 32633, 4326)[0]
    parts = (f"ENU:{lat},{lon}", "0,0,0") if system == "ENU" else (system, f"{lon},{lat},0")
    slope = [(-50, -50, 500), (50, -50, 600), (50, 50, 600)]
    source = write({"in/Block/Block.obj": obj(slope), "in/metadata.xml": metadata(*parts)})
    assert height_at(talus, source, 500330, 5199660) == pytest.approx(580, abs=0.05)


@pytest.mark.parametrize(
    ("row", "east"), [("500300,5199700", 0), ("500310,5199700", 10), ("3,0", 3)]
)
def test_a_table_replaces_the_offset_or_corrects_it(talus, row, east):
    source = write(LAYOUTS["OpenDroneMap"] | {"t.csv": f"file,x,y\nodm_textured_model_geo,{row}\n"})
    facts = talus.json("info", source, "--mesh-offsets", "t.csv", "--source-crs", "EPSG:32633")
    assert_in_place(facts, np.add(EXTENT, (east, 0, east, 0)))


def test_the_runs_crs_is_for_meshes_without_side_files_or_else_overrules(talus):
    source = write(LAYOUTS["RealityCapture"] | {"in/z.obj": WHOLE})
    assert "32634" in talus.json("info", source, "--source-crs", "EPSG:32634")["crs"]
    assert "32633" in talus.json("info", "in", "--source-crs", "EPSG:32634")["crs"]


@pytest.mark.parametrize(
    "side_files",
    [
        {"a_wkt.prj": WKT},
        {"a.obj.rsInfo": rc_info("", kind=0)},
    ],
)
def test_side_files_that_leave_the_place_open_give_no_crs(talus, side_files):
    facts = talus.json("info", write({"a.obj": obj()} | side_files))
    assert facts["crs"] == "none"
    assert "cannot place it" in " ".join(facts["warnings"])


@pytest.mark.parametrize(
    "info",
    [
        rc_info("0 0 1 500300 1 0 0 5199700 0 1 0 0 0 0 0 1").replace("5199700", "-5199700"),
        rc_info().replace("<ModelExport", '<ModelExport settingsScale="100 100 100"'),
    ],
)
def test_a_transformation_that_cannot_be_undone_is_asked_about(talus, info):
    source = write({"a.obj": obj(), "a.obj.rsInfo": info})
    assert "--mesh-unit" in talus.error("info", source)
    assert talus.json("info", source, "--mesh-unit", 0.01)["crs"] == "none"


def test_metashapes_gltf_keeps_y_up(talus):
    write({"metadata.xml": metadata("EPSG:32633", "500300,5199700,0")})
    assert_in_place(talus.json("info", Gltf([(x, z, -y) for x, y, z in CORNERS]).save()))


def test_arcinfos_prj_file(talus):
    prj = "Projection UTM\nZone 33\nDatum WGS84\nUnits METERS\nParameters\n"
    facts = talus.json("info", write({"a.obj": WHOLE, "a.prj": prj}))
    assert facts["lon_lat_extent_deg"][0] == pytest.approx(15, abs=0.01)


def test_a_prj_file_with_no_crs_is_named(talus):
    facts = talus.json("info", write({"a.obj": obj(), "a.prj": "unknown"}))
    assert "a.prj" in " ".join(facts["warnings"])


def test_a_faulty_side_file_is_named(talus):
    assert "a_offset.xyz" in talus.error("info", write({"a.obj": obj(), "a_offset.xyz": "500300"}))


def test_a_kept_survey_follows_its_side_files(talus):
    source = write({"a.obj": obj() + "# padding\n" * 60000, "t.csv": "file,x,y\na,1,0\n"})
    job = ["info", source, "--mesh-offsets", "t.csv"]
    assert talus.json(*job)["crs"] == "none"
    for code in (32633, 32634):
        write({"a_offset.xyz": OFFSET, "a_wkt.prj": crs(code).ExportToWkt()})
        for _ in range(2):
            facts = talus.json(*job)
            assert (str(code) in facts["crs"], facts["extent"][0]) == (True, 500251)
