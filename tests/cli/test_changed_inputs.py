"""No ordinary edit of anything that a job reads leaves its result called current."""

import os
import re
import shutil
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from painted_world import SOUTH, WEST, statuses
from rasters import checksums, crs_of, translate, write
from test_archive import table_of
from web_files import serving
from workbench import ask, dem, edit_in_secret, files, height, land, quad, traced, with_header

pytestmark = pytest.mark.usefixtures("_in_own_folder")


def made(talus, *options):
    steps = statuses(talus.json("build", "r.toml", *options))
    return [step for step, status in steps.items() if status == "made"]


def recipe(source, rest=""):
    Path("r.toml").write_text(f'[ground]\nsources = "{source}"\n{rest}')


@pytest.fixture(params=["bake", "cook --geoid none", "cook --frame local", "build"])
def update(request, talus):
    """Brings r.talus up to date with a source, and gives its height."""

    def run(source):
        if request.param == "build":
            recipe(source)
            talus.run("build", "r.toml")
        else:
            talus.run(*request.param.split(), source, "-o", "r.talus")
        return height(talus, "r.talus")

    return run


def raised(data, offset=0):
    return data[:offset] + (np.frombuffer(data, "<f4", offset=offset) + 100).tobytes()


@pytest.mark.parametrize(("header", "data"), [("a.ers", "a"), ("a.mpr", "a.mp#")])
def test_the_data_behind_a_header_changes_in_secret(talus, update, header, data):
    with_header(dem(), header)
    assert update(header) == pytest.approx(115, abs=0.1)
    edit_in_secret(data, raised)
    assert f"{data} has changed" in str(talus.json("info", "r.talus")["warnings"])
    assert update(header) == pytest.approx(215, abs=0.1)
    assert talus.json("info", "r.talus")["warnings"] == []


def assert_all_opened_are_recorded(talus, job, source, layer_name):
    options = ["-e", "trace=open,openat", "-e", "status=successful", "-y"]
    done = traced(talus, options, job, source, "-o", "a.talus")
    assert done.returncode == 0, done.stderr[-300:]
    opened = set(re.findall(rf"= \d+<{Path.cwd()}/(in/.+)>$", done.stderr, re.M))
    layer = table_of("a.talus")["layers"][layer_name]
    recorded = {os.path.normpath(file["path"]) for file in layer["sources"] + layer["other_inputs"]}
    assert source in opened <= recorded


FORMATS = """AAIGrid.asc BT.bt EHdr.bil ENVI.dat ERS.ers GPKG.gpkg GSBG.grd GTiff.tif HFA.img
ILWIS.mpr ISCE.slc ISIS3.lbl MFF.hdr MRF.mrf netCDF.nc PAux.dat PCIDSK.pix PDS4.lbl RRASTER.grd
RST.rst SAGA.sdat VICAR.vic VRT.vrt XYZ.xyz"""


@pytest.mark.parametrize("name", FORMATS.split())
def test_every_file_that_is_opened_is_recorded(talus, name):
    Path("in").mkdir()
    plain = " -co COMPRESS=NONE" if name.startswith("MRF") else ""
    translate(dem("in/part.tif"), f"in/{name}", f"-of {Path(name).stem}{plain}")
    assert_all_opened_are_recorded(talus, "bake", f"in/{name}", "height")


def test_a_new_zip_keeps_its_members_dates(update):
    for rise in 0, 100:
        with zipfile.ZipFile("a.zip", "w") as archive:
            archive.writestr(zipfile.ZipInfo("dem.tif"), Path(dem(rise=rise)).read_bytes())
        os.utime("a.zip", (1e9, 1e9))
        assert update("a.zip") == pytest.approx(115 + rise, abs=0.1)


def test_a_side_file_appears_and_goes(update):
    assert update(dem()) == pytest.approx(115, abs=0.1)
    Path("dem.tif.aux.xml").write_text(
        '<PAMDataset><PAMRasterBand band="1"><Offset>100</Offset></PAMRasterBand></PAMDataset>'
    )
    assert update("dem.tif") == pytest.approx(215, abs=0.1)
    Path("dem.tif.aux.xml").unlink()
    assert update("dem.tif") == pytest.approx(115, abs=0.1)


def test_a_file_joins_a_folder(update):
    dem("map/deep/b.tif")
    assert update("map") == pytest.approx(115, abs=0.1)
    translate(dem("new.tif", 100), "map/deep/a.tif", "-srcwin 20 20 70 70")
    assert update("map") == pytest.approx(215, abs=0.1)


def test_a_link_comes_to_mean_another_file(update):
    for rise in 0, 100:
        os.utime(dem(f"{rise}.tif", rise), (1e9, 1e9))
    for rise in 0, 100:
        Path("now.tif").unlink(missing_ok=True)
        Path("now.tif").symlink_to(f"{rise}.tif")
        assert update("now.tif") == pytest.approx(115 + rise, abs=0.1)


@pytest.mark.parametrize("validator", ["ETag", "Last-Modified", None])
def test_a_url_changes(update, tmp_path, validator):
    with serving(tmp_path, validator) as server:
        for rise in 0, 100:
            os.utime(dem(rise=rise), (1e9, 1e9 + rise))
            assert update(f"http://{server.address}/dem.tif") == pytest.approx(115 + rise, abs=0.1)


def test_the_part_of_a_remote_virtual_raster_changes(update, tmp_path):
    translate(translate(dem(), "inner.vrt", "-of VRT"), "a.vrt", "-of VRT")
    with serving(tmp_path) as server:
        for rise in 0, 100:
            dem(rise=rise)
            assert update(f"/vsicurl/http://{server.address}/a.vrt") == pytest.approx(
                115 + rise, abs=0.1
            )


@pytest.mark.parametrize("name", ['NETCDF:"in/a.nc":Band1', "NETCDF:in/a.nc:Band1"])
@pytest.mark.parametrize("kind", ["plain", "warped", "nested"])
def test_one_grid_of_a_file_changes_under_a_virtual_raster(talus, name, kind):
    recipe("in/a.vrt")
    Path("in").mkdir()
    for rise in 0, 100:
        translate(dem(rise=rise), "in/a.nc", "-of netCDF")
        if rise == 0:
            source = translate(name, "in/b.vrt", "-of VRT") if kind == "nested" else name
            (gdal.Warp if kind == "warped" else gdal.Translate)("in/a.vrt", source, format="VRT")
        talus.run("build", "r.toml")
        assert height(talus, "r.talus") == pytest.approx(115 + rise, abs=0.1)
    assert "bake_cells_made" not in talus.json("build", "r.toml")


@pytest.mark.parametrize("name", ["a.gml", "a.shp", "a.tab", "a.mif", "a.fgb", "a.gpkg", "a.kml"])
def test_every_vector_file_that_is_opened_is_recorded(talus, name):
    Path("in").mkdir()
    gdal.VectorTranslate(f"in/{name}", land(), format="GML" if name == "a.gml" else None)
    assert_all_opened_are_recorded(talus, "polygons", f"in/{name}", "polygons")


def test_the_work_of_describing_a_folder_follows_its_files(talus):
    def calls(count):
        for i in range(count):
            write(Path(f"{count}/{i}.tif"), np.ones((2, 2)), (WEST + 20 * i, 10, 0, SOUTH, 0, -10))
        log = traced(talus, ["-e", "trace=%file,getdents64"], "info", count).stderr
        return sum(f'"{count}/' in line for line in log.splitlines())

    assert calls(120) < 5 * calls(30)


def sheets(count):
    """A row of sheets, each 700 pixels of 10 m square."""
    return [
        str(
            write(
                Path(f"map/{i}.tif"),
                np.full((700, 700), 50 + i),
                (WEST + 7000 * i, 10, 0, SOUTH, 0, -10),
            )
        )
        for i in range(count)
    ]


@pytest.mark.parametrize("job", ["bake", "cook", "cook --frame local"])
def test_one_part_of_a_virtual_raster_redoes_only_its_cells(talus, job):
    gdal.BuildVRT("a.vrt", sheets(4)).FlushCache()
    command = [*job.split(), "a.vrt", "--fill-distance", 16, "-o"]
    talus.run(*command, "a.talus")
    write(Path("map/3.tif"), np.full((700, 700), 9), (WEST + 21000, 10, 0, SOUTH, 0, -10))
    summary = talus.json(*command, "a.talus")
    assert summary["cells_made"] > 0 and summary["cells_kept"] > 0
    talus.run(*command, "fresh.talus")
    assert checksums("a.talus") == checksums("fresh.talus")


def test_a_corner_of_a_remote_mosaic_asks_only_for_its_own_parts(talus, tmp_path):
    gdal.BuildVRT("a.vrt", sheets(4)).FlushCache()
    corner = f"--bounds={WEST},{SOUTH - 900},{WEST + 900},{SOUTH}"
    with serving(tmp_path) as server:
        talus.run("bake", f"http://{server.address}/a.vrt", corner, "-o", "a.talus")
        assert {path for _, path, _ in server.asked if path.endswith(".tif")} == {"/map/0.tif"}
        again = talus.json("bake", f"http://{server.address}/a.vrt", corner, "-o", "a.talus")
    assert again["cells_made"] == 0


def bytes_read(talus, *arguments):
    """From each of the map's sheets."""
    log = traced(talus, ["-y", "-e", "trace=read,pread64"], *arguments, "--threads", 1).stderr
    totals = dict.fromkeys(os.listdir("map"), 0)
    for name, count in re.findall(r"/map/(\d\.tif)>.* = (\d+)$", log, re.M):
        totals[name] += int(count)
    return totals


def test_a_shard_reads_the_edge_of_a_map_but_not_its_middle(talus):
    for x, y in np.ndindex(3, 3):
        grid = (WEST + 12000 * x, 10, 0, SOUTH - 12000 * y, 0, -10)
        write(Path(f"map/{3 * y + x}.tif"), np.full((1200, 1200), 50), grid, dtype=np.uint8)
    shard = bytes_read(talus, "cook", "map", "-o", "1.talus", "--shard", "1/40")
    assert shard["0.tif"] > 10 * shard["4.tif"]


def test_files_are_read_only_where_they_are_needed_and_once(talus):
    size = os.path.getsize(sheets(6)[0])
    # A checksum is only remembered once the file's time can no longer hide a second write.
    time.sleep(2.1)
    # Without a fill distance, the ground round the map would follow all of its edge.
    share = ["--shard", "1/4", "--fill-distance", 256]
    shard = bytes_read(talus, "cook", "map", "-o", "1.talus", *share)
    assert shard["0.tif"] >= size > 10 * shard["5.tif"]
    talus.run("cook", "map", "-o", "a.talus")
    assert 0 < max(bytes_read(talus, "cook", "map", "-o", "a.talus").values()) < size / 10

    edit_in_secret("map/2.tif", lambda data: data.replace(np.float32(52).tobytes() * 9, bytes(36)))
    summary = talus.json("cook", "map", "-o", "a.talus")
    assert summary["cells_made"] > 0 and summary["cells_kept"] > 0


def test_a_touched_or_copied_file_is_the_same_file(talus):
    talus.run("bake", dem(), "-o", "a.talus")
    talus.run("polygons", land(), "-o", "a.talus")
    os.utime("dem.tif"), os.utime("land.geojson")
    assert talus.json("info", "a.talus")["warnings"] == []
    Path("moved").mkdir()
    assert talus.json("bake", shutil.copy("dem.tif", "moved"), "-o", "a.talus")["cells_made"] == 0


def test_a_file_too_large_to_compare_cannot_hide_an_edit(talus):
    translate(dem(), "a.bil", "-of EHdr")
    os.truncate("a.bil", 300 << 20)
    talus.run("bake", "a.bil", "-o", "a.talus")
    assert talus.json("bake", "a.bil", "-o", "a.talus")["cells_made"] == 0
    before = os.stat("a.bil")
    np.memmap("a.bil", "<f4", "r+", shape=129 * 129)[:] += 100
    os.utime("a.bil", ns=(before.st_atime_ns, before.st_mtime_ns))
    talus.run("bake", "a.bil", "-o", "a.talus")
    assert height(talus, "a.talus") == pytest.approx(215, abs=0.1)


def test_shards_of_different_versions_do_not_merge(talus):
    with_header(dem(), "a.ers")
    talus.run("cook", "a.ers", "-o", "1.talus", "--shard", "1/2")
    Path("a").write_bytes(raised(Path("a").read_bytes()))
    talus.run("cook", "a.ers", "-o", "2.talus", "--shard", "2/2")
    assert "its sources" in talus.error("merge", "1.talus", "2.talus", "-o", "a.talus")


def test_a_crs_file_changes(talus):
    command = ["cook", dem(), "--source-crs", "zone.prj", "-o"]
    for zone in 32, 33:
        Path("zone.prj").write_text(crs_of(f"EPSG:326{zone}").ExportToWkt())
        talus.run(*command, "a.talus")
    talus.run(*command, "fresh.talus")
    assert checksums("a.talus") == checksums("fresh.talus")


def test_a_recipe_notices_its_geoid(talus):
    recipe(dem(), 'geoid = "geoid.tif"\n[cook]\nmax_error = 0.1\n')
    for separation in 40, 50:
        write(
            Path("geoid.tif"), np.full((20, 20), separation), (0, 1.5, 0, 60, 0, -1.5), "EPSG:4326"
        )
        if separation == 50:
            assert "geoid.tif has changed" in str(talus.json("info", "r.talus")["warnings"])
        assert made(talus) == ["cook"]
        assert height(talus, "r.talus") == pytest.approx(115 + separation, abs=0.15)


def test_a_recipe_notices_materials_textures_and_offsets(talus):
    Path("offsets.csv").write_text("file,x,y,z\nquad.obj,0,0,0\n")
    recipe(
        quad(library="looks.mtl"),
        'crs = "EPSG:32633"\n[repair]\nmesh_offsets = "offsets.csv"\n[cook]\n'
        '[[export]]\nto = "gltf"\noutput = "a.glb"\n',
    )
    png = b"\x89PNG\r\n\x1a\n"
    changes = [
        ("LOOKS.MTL", b"newmtl grass\nKd 1 0 0\n"),
        ("LOOKS.MTL", b"newmtl grass\nKd 0 0 1\nmap_Kd grass.png\n"),
        ("grass.png", png + b"first"),
        ("grass.png", png + b"other"),
        ("offsets.csv", b"file,x,y,z\nquad.obj,0,0,7\n"),
    ]
    talus.run("build", "r.toml")
    for name, content in changes:
        before = Path("a.glb").read_bytes()
        Path(name).write_bytes(content)
        assert "export gltf" in made(talus)
        assert Path("a.glb").read_bytes() != before
        assert made(talus) == []


def test_a_recipe_notices_a_shapefiles_attributes(talus):
    gdal.VectorTranslate("land.shp", land()).FlushCache()
    recipe(
        dem(),
        '[[layer]]\nname = "grass"\n[[layer]]\nname = "wood"\n[[paint]]\nlayer = "wood"\n'
        """areas = { source = "land.shp", where = "use = 'wood'" }\n""",
    )
    for material in "wood", "grass":
        talus.run("build", "r.toml")
        assert ask(talus, "r.talus", (WEST + 70, SOUTH + 70), "--material")["material"] == material
        edit_in_secret("land.dbf", lambda data: data.replace(b"wood", b"moor"))


def test_a_build_with_nothing_changed_runs_no_step(talus):
    dem("data/dem.tif"), quad("data/quad.obj"), land()
    translate("data/dem.tif", "data/same.vrt", "-of VRT")
    recipe(
        ".",
        'crs = "EPSG:32633"\n[bake]\nspacing = 2\n[cook]\n[[drape]]\nname = "land"\n'
        'source = "land.geojson"\n[[export]]\nto = "unreal"\noutput = "unreal"\n'
        '[[export]]\nto = "gltf"\noutput = "data/quad.glb"\n',
    )
    talus.run("build", "r.toml")
    assert set(talus.json("build", "r.toml")) == {"steps", "notes", "warnings"}


@pytest.mark.parametrize(
    "export", ["geotiff baked.tif", "unity unity", "terrain-rgb rgb", "obj a.obj", "3dtiles tiles"]
)
def test_a_search_does_not_find_talus_own_outputs(talus, export):
    target, output = export.split()
    recipe(".", f'[bake]\n[cook]\n[[export]]\nto = "{target}"\noutput = "{output}"\n')
    for rise in 0, 100:
        dem(rise=rise)
        talus.run("build", "r.toml")
    assert height(talus, "r.talus") == pytest.approx(215, abs=0.02)
    assert "since talus wrote" in str(talus.json("bake", ".", "-o", "a.talus")["notes"])
    assert [row["path"] for row in talus.json("info", "a.talus")["sources"]] == ["./dem.tif"]


def test_a_search_stops_at_an_export_that_has_changed(talus):
    talus.run("bake", Path(dem("map/dem.tif")).parent, "-o", "a.talus")
    talus.run("export", "a.talus", "--to", "geotiff", "-o", "map/a.tif")
    dem("map/a.tif", 100)
    assert "map/a.tif: talus wrote it" in talus.error("bake", "map", "-o", "a.talus")
    os.rename("map/a.tif", "map/b.tif")
    talus.run("bake", "map", "-o", "a.talus", "--priority", "order")
    assert height(talus, "a.talus") == pytest.approx(215, abs=0.02)


def test_a_search_for_vectors_does_not_find_a_drape(talus):
    talus.run("bake", dem(), "-o", "a.talus")
    land()
    for output in "a.gpkg", "a.gpkg", "b.shp":
        assert talus.json("drape", "a.talus", ".", "-o", output)["features"] == 1


def test_outputs_are_read_when_they_are_what_was_asked_for(talus):
    talus.run("bake", dem(), "-o", "a.talus")
    talus.run("export", "a.talus", "--to", "geotiff", "-o", "exports/a.tif")
    for source in "exports", "exports/a.tif":
        talus.run("bake", source, "-o", "b.talus")
        assert height(talus, "b.talus") == pytest.approx(115, abs=0.02)
    talus.run("sample", "map/hills.tif", "--size", 16)
    assert talus.json("cook", Path(dem("map/dem.tif")).parent, "-o", "c.talus")["sources"] == 2


def test_a_recipe_never_reads_an_output_even_when_forced(talus):
    dem()
    recipe(".", '[[export]]\nto = "geotiff"\noutput = "baked.tif"\n')
    talus.run("build", "r.toml")
    Path("dem.tif").unlink()
    before = files()
    assert "both ground and an output" in talus.error("build", "r.toml", "--force")
    assert files() == before
