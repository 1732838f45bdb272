"""`talus info` and `talus verify` on what the other commands, and other programs, write."""

import random
import shutil

import numpy as np
import pytest
from osgeo import gdal, osr

gdal.UseExceptions()


def write_hills(path, spike=0.0):
    """96 by 64 pixels of 10 m, with 12 voids."""
    north, east = np.mgrid[0:64, 0:96]
    heights = (500 + east + 20 * np.sin(east / 9) * np.cos(north / 7)).astype(np.float32)
    heights[10:13, 20:24] = np.nan
    heights[16, 72] += spike
    raster = gdal.GetDriverByName("GTiff").Create(str(path), 96, 64, 1, gdal.GDT_Float32)
    raster.SetGeoTransform((500000, 10, 0, 5200000, 0, -10))
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(32633)
    raster.SetSpatialRef(crs)
    raster.GetRasterBand(1).WriteArray(heights)
    raster.FlushCache()
    return heights


def fault_names(report):
    return {row["fault"] for row in report["faults"]}


def test_info_describes_a_raster(talus, tmp_path):
    heights = write_hills(tmp_path / "hills.tif")
    facts = talus.json("info", tmp_path / "hills.tif")
    assert (facts["kind"], facts["columns"], facts["rows"], facts["voids"]) == (
        "raster",
        96,
        64,
        12,
    )
    assert facts["extent"] == [500005, 5199365, 500955, 5199995]
    assert facts["highest_m"] == pytest.approx(np.nanmax(heights))
    assert "32633" in facts["crs"]


@pytest.mark.parametrize(
    "making",
    [
        ("cook", "--max-error", 1),
        ("cook", "--max-error", 1, "--frame", "local"),
        ("bake",),
        ("bake", "--spacing", 7, "--keep-holes"),
    ],
)
def test_verify_passes_the_true_source_and_fails_another(talus, tmp_path, making):
    source, other, terrain = (tmp_path / name for name in ("a.tif", "b.tif", "out.talus"))
    write_hills(source)
    write_hills(other, spike=3)
    talus.run(*making, source, "-o", terrain)
    assert talus.json("verify", terrain, "--source", source)["samples"] > 5500
    assert not talus.json("verify", terrain, "--source", other, status=1)["passed"]


def test_the_error_map_shows_where_the_error_is(talus, tmp_path):
    source, terrain, picture = (tmp_path / name for name in ("a.tif", "out.talus", "map.png"))
    write_hills(source)
    talus.run("cook", source, "-o", terrain, "--max-error", 1)
    write_hills(source, spike=3)
    talus.run("verify", terrain, "--source", source, "--error-map", picture, status=1)
    red, green, _, _ = gdal.Open(str(picture)).ReadAsArray()
    rows, columns = np.nonzero((red > 200) & (green < 50))
    assert rows / red.shape[0] == pytest.approx([0.25], abs=0.04)
    assert columns / red.shape[1] == pytest.approx([0.75], abs=0.04)

    facts = talus.json("info", terrain)
    assert [layer["stale"] for layer in facts["layers"]] == [True]
    assert facts["max_error_m"] == 1


def test_several_sources_follow_one_option(talus, tmp_path):
    write_hills(tmp_path / "whole.tif")
    halves = [tmp_path / "west.tif", tmp_path / "east.tif"]
    for half, first in zip(halves, (0, 48), strict=True):
        gdal.Translate(str(half), str(tmp_path / "whole.tif"), srcWin=[first, 0, 48, 64])
    talus.run("cook", *halves, "-o", tmp_path / "out.talus")
    assert talus.json("verify", tmp_path / "out.talus", "--source", *halves)["samples"] >= 6132
    talus.run("verify", tmp_path / "out.talus", *halves, status=2)


def test_a_folder_without_our_records_is_judged_too(talus, tmp_path):
    source, folder = tmp_path / "a.tif", tmp_path / "tiles"
    write_hills(source)
    talus.run("cook", source, "-o", folder, "--max-error", 2, "--gzip")
    for hidden in folder.glob(".*"):
        shutil.rmtree(hidden)
    assert talus.json("info", folder)["kind"] == "Cesium folder"
    assert 1 < talus.json("verify", folder, "--source", source)["max_error_m"] <= 2
    strict = talus.json("verify", folder, "--source", source, "--max-error", 1, status=1)
    assert fault_names(strict) == {"error beyond the terrain's bound"}

    tile = folder / "0/0/0.terrain"
    assert talus.json("info", tile)["gzipped"]
    tile.write_bytes(tile.read_bytes()[:50])
    assert fault_names(talus.json("verify", folder, status=1)) == {"mesh tile is damaged"}
    assert "0.terrain" in talus.error("info", tile)


def test_a_damaged_archive_fails(talus, tmp_path):
    source, terrain = tmp_path / "a.tif", tmp_path / "out.talus"
    write_hills(source)
    talus.run("cook", source, "-o", terrain, "--max-error", 0.1)
    whole = terrain.read_bytes()
    terrain.write_bytes(whole[: len(whole) // 2])
    talus.run("verify", terrain, status=1)
    terrain.write_bytes(whole.replace(b"\x28\xb5\x2f\xfd", b"\x28\xb5\x2f\xfc"))
    assert "mesh tile is damaged" in fault_names(talus.json("verify", terrain, status=1))


def test_a_mesh_on_the_globe_keeps_a_peak_between_its_samples(talus, tmp_path):
    source, terrain = tmp_path / "tent.obj", tmp_path / "out.talus"
    corners = [(0, 0, 0), (64, 0, 0), (64, 64, 0), (0, 64, 0), (30.5, 30.5, 40)]
    source.write_text(
        "".join(f"v {500000 + x} {5200000 + y} {z}\n" for x, y, z in corners)
        + "f 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\n"
    )
    place = ("--source-crs", "EPSG:32633", "--geoid", "none")
    talus.run("cook", source, "-o", terrain, "--frame", "globe", "--max-error", 0.1, *place)
    report = talus.json("verify", terrain, "--source", source, *place)
    assert max(report["max_error_m"], report["error_between_samples_m"]) <= 0.1
    assert talus.json("info", terrain)["highest_m"] == pytest.approx(40, abs=0.1)

    level = tmp_path / "level.obj"
    square = "".join(f"v {500000 + x} {5200000 + y} 50\n" for x, y, _ in corners[:4])
    level.write_text(square + "f 1 2 3 4\n")
    # A shaft that passes between the samples is kept too.
    rim = [(20.4, 20.4), (21.2, 20.4), (21.2, 21.2), (20.4, 21.2)]
    corners = [*corners[:4], *((x, y, z) for z in (0, -30) for x, y in rim)]
    rings = [(a, a % 4 + 1, a % 4 + 5, a + 4) for a in range(1, 5)]
    source.write_text(
        "".join(f"v {500000 + x} {5200000 + y} {50 + z}\n" for x, y, z in corners)
        + "".join("f {} {} {} {}\n".format(*ring) for ring in rings)
        + "f 9 10 11 12\n"
    )
    talus.run("cook", source, "-o", terrain, "--frame", "globe", "--max-error", 0.5, *place)
    report = talus.json("verify", terrain, "--source", source, *place)
    assert max(report["max_error_m"], report["error_between_samples_m"]) <= 0.5
    floor = talus.run("query", terrain, "--crs", "EPSG:32633", input="x,y\n500020.8,5200020.8\n")
    assert float(floor.stdout.split(",")[-1]) == pytest.approx(20, abs=0.5)

    talus.run("cook", level, "-o", terrain, "--frame", "globe", "--max-error", 0.5, *place)
    report = talus.json("verify", terrain, "--source", source, status=1)
    assert report["error_between_samples_m"] == pytest.approx(30, abs=0.5)
    assert "walls" in report["warnings"][0]


def test_info_reads_other_programs_tiles(talus, data):
    facts = talus.json("info", data / "qmesh/here/tile-with-extensions.terrain")
    assert (facts["vertices"], facts["triangles"]) == (627, 1175)
    assert facts["extensions"] == ["1 (normals)", "2 (water mask)"]
    assert talus.json("info", data / "vctr/VectorTilePolygons")["tiles"] == 5
    assert talus.json("info", data / "vctr/VectorTilePolygons/parent.vctr")["polygons"] == 1


def write_scraps(path, seed):
    """Small faces on whole metres, which overlap, and many of which are slivers or lines."""
    dice = random.Random(seed)
    count, side = dice.choice([3000, 9000]), dice.choice([200, 600])
    nudge, usual = dice.choice([1, 0.5, 0.001]), dice.choice([1, 2, 3])
    lines = []
    for i in range(count):
        west, south = (dice.randrange(side // (4 if i % 4 else 1)) for _ in range(2))
        size = usual if dice.random() < 0.995 else 80
        for _ in range(3):
            x = west + dice.randint(0, size) + dice.randint(0, 1) * nudge
            y = south + dice.randint(0, size)
            lines.append(f"v {x:.4f} {y:.4f} {dice.randint(0, 1) * nudge:.4f}")
        lines += [f"usemtl m{dice.randrange(2)}", "f -1 -2 -3"]
    path.write_text("\n".join(lines))


@pytest.mark.parametrize(("seed", "weld"), [(2, 0.001), (3, 0.001), (5, 0.05)])
def test_lines_and_welded_slivers_are_no_faults(talus, tmp_path, seed, weld):
    source, terrain = tmp_path / "a.obj", tmp_path / "a.talus"
    write_scraps(source, seed)
    talus.run("cook", source, "-o", terrain, "--up", "z", "--weld", weld)
    assert talus.json("verify", terrain, "--source", source, "--up", "z")["passed"]
