"""talus query, on a ramp whose heights are known."""

import csv
import io
import math

import numpy as np
import pytest
from osgeo import gdal, osr

CENTRE = "501280,5198720"
NORMAL = [part / math.hypot(0.1, 0.05, 1) for part in (-0.1, 0.05, 1)]


def write_ramp(path, bumps=0):
    """256 x 256 pixels of 10 m in UTM 33N, rising 0.1 eastward and 0.05 southward."""
    east, south = np.meshgrid(5 + 10 * np.arange(256), 5 + 10 * np.arange(256))
    raster = gdal.GetDriverByName("GTiff").Create(str(path), 256, 256, 1, gdal.GDT_Float32)
    raster.SetGeoTransform((500000, 10, 0, 5200000, 0, -10))
    raster.SetProjection(osr.GetUserInputAsWKT("EPSG:32633"))
    waves = bumps * np.sin(east / 90) * np.cos(south / 70)
    raster.GetRasterBand(1).WriteArray(500 + 0.1 * east + 0.05 * south + waves)
    raster.FlushCache()
    return path


@pytest.fixture(scope="module")
def ramps(talus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("query")
    source = write_ramp(folder / "ramp.tif")
    talus.run("bake", source, "-o", folder / "grid.talus")
    talus.run("cook", source, "-o", folder / "local.talus", "--frame", "local", "--max-error", 0.02)
    talus.run("cook", source, "-o", folder / "globe", "--max-error", 0.05, "--geoid", "none")
    return folder


def rows(talus, terrain, text, *options):
    return list(
        csv.DictReader(io.StringIO(talus.run("query", terrain, *options, input=text).stdout))
    )


@pytest.mark.parametrize("terrain", ["grid.talus", "local.talus", "globe"])
def test_every_kind_of_terrain_answers_in_any_crs(talus, ramps, terrain):
    for table, crs in [
        (f"x,y\n{CENTRE}\n400000,5198720\n", "EPSG:32633"),
        ("lat,lon\n46.942009,15.016818\n46.9,14\n", "EPSG:4326"),
    ]:
        inside, outside = rows(talus, ramps / terrain, table, "--crs", crs, "--sharp-normal")
        assert float(inside["height"]) == pytest.approx(692, abs=0.07)
        normal = [float(inside[f"normal_{axis}"]) for axis in "xyz"]
        assert normal == pytest.approx(NORMAL, abs=0.003)
        assert (outside["height"], outside["normal_z"]) == ("", "")


def test_rows_keep_their_fields_and_no_ground_is_empty(talus, ramps):
    table = (
        f'name,x,y\n"a, ""b""",{CENTRE}\nedge,500005,5199995\n'
        "out,500004,5199995\nnan,NaN,1\nnone,,\n"
    )
    done = talus.run("query", ramps / "grid.talus", input=table)
    assert done.stdout == (
        f'name,x,y,height\n"a, ""b""",{CENTRE},692\nedge,500005,5199995,500.75\n'
        "out,500004,5199995,\nnan,NaN,1,\nnone,,,\n"
    )
    assert "datum" in done.stderr


def test_smooth_normals_and_materials_are_added_on_request(talus, ramps, tmp_path):
    (row,) = rows(talus, ramps / "grid.talus", f"x,y\n{CENTRE}\n", "--normal", "--material")
    assert [float(row[f"normal_{axis}"]) for axis in "xyz"] == pytest.approx(NORMAL, abs=1e-5)
    assert row["material"] == ""
    mesh = "v 0 0 1\nv 90 0 1\nv 90 90 1\nv 0 90 1\nusemtl sand\nf 1 2 3\nusemtl turf\nf 1 3 4\n"
    (tmp_path / "a.obj").write_text(mesh)
    talus.run("cook", tmp_path / "a.obj", "-o", tmp_path / "a.talus", "--up", "z")
    found = rows(talus, tmp_path / "a.talus", "x,y\n50,49\n49,50\n", "--material")
    assert [row["material"] for row in found] == ["sand", "turf"]


def test_a_spreadsheets_table_gives_the_same_heights(talus, ramps, tmp_path):
    text = "Messpunkte\r\nX;Y;Height\r\n500005,0;5199995,0;500,75\r\n501280,5;5198720;1\r\n"
    for encoding in ("utf-8-sig", "utf-16"):
        (tmp_path / "points.csv").write_bytes(text.encode(encoding))
        found = rows(talus, ramps / "grid.talus", "", tmp_path / "points.csv")
        assert [(row["X"], row["height_2"]) for row in found] == [
            ("500005", "500.75"),
            ("501280.5", "692.05"),
        ]


def test_a_table_longer_than_one_batch_keeps_its_order(talus, ramps):
    east = np.random.default_rng(1).integers(500005, 502555, 300_000)
    table = "x,y\n" + "".join(f"{x},5199000\n" for x in east)
    output = talus.run("query", ramps / "grid.talus", input=table).stdout
    heights = np.array([line.rsplit(",", 1)[1] for line in output.splitlines()[1:]], dtype=float)
    assert np.abs(heights - (550 + 0.1 * (east - 500000))).max() < 0.011


def test_bad_input_names_its_cause(talus, ramps):
    grid = ramps / "grid.talus"
    assert "x and y" in talus.error("query", grid, input="a,b\n1,2\n")
    message = talus.error("query", grid, input=f"x,y\n{CENTRE}\nfive,6\n")
    assert "3" in message
    assert "five" in message
    assert "absent.csv" in talus.error("query", grid, "absent.csv")
    assert "EPSG:1" in talus.error("query", grid, "--crs", "EPSG:1", input="x,y\n")
    assert "talus cook" in talus.error("query", grid, "--surface", "mesh", input="x,y\n")
    assert "--crs EPSG:4326" in talus.run("query", grid, input="x,y\n15.0168,46.942\n").stderr
