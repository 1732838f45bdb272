"""No credential is stored or printed, and a folder made for publishing names no private path."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from rasters import crs_of, translate, write
from web_files import serving
from workbench import UTM, dem, files, land, quad

pytestmark = pytest.mark.usefixtures("_in_own_folder")

SECRETS = ["bob:", "PASSW0RD", "SECRET123"]


@pytest.fixture
def url(tmp_path):
    dem("remote/dem.tif"), land("remote/land.geojson")
    with serving(tmp_path / "remote") as server:
        yield lambda name: f"http://bob:PASSW0RD@{server.address}/{name}?v=1&token=SECRET123.x"


def assert_no_secret(*finished):
    written = files() | files(os.environ["TALUS_CACHE"])
    found = b"".join(name.encode() + data for name, data in written.items() if name != "r.toml")
    found += "".join(done.stdout + done.stderr for done in finished).encode()
    assert [secret for secret in SECRETS if secret.encode() in found] == []


@pytest.mark.parametrize("as_json", [[], ["--json"]])
def test_jobs_on_urls_keep_no_credentials(talus, url, as_json):
    commands = [
        ["cook", url("dem.tif"), "-o", "site", "--water", url("land.geojson")],
        ["cook", url("dem.tif"), "-o", "globe.talus"],
        ["cook", url("dem.tif"), "-o", "tiles", "--frame", "local"],
        ["bake", url("dem.tif"), "-o", "a.talus"],
        ["polygons", url("land.geojson"), url("land.geojson"), "-o", "a.talus"],
        ["drape", "a.talus", url("land.geojson"), "-o", "a.gpkg"],
        ["verify", "a.talus", "--source", url("dem.tif")],
        ["info", url("dem.tif")],
        ["info", "a.talus"],
        ["info", "site"],
    ]
    assert_no_secret(*(talus.run(*command, *as_json) for command in commands))


@pytest.mark.parametrize("prefix", ["", "/vsicurl/"])
def test_a_recipe_keeps_none(talus, url, prefix):
    Path("r.toml").write_text(
        f'[ground]\nsources = "{prefix}{url("dem.tif")}"\n'
        f'[[polygons]]\nsource = "{url("land.geojson")}"\n'
    )
    assert_no_secret(talus.run("build", "r.toml"), talus.run("build", "r.toml", "--offline"))


def test_errors_print_none(talus, url):
    Path("remote/broken.tif").write_bytes(Path("remote/dem.tif").read_bytes()[:2000])
    Path("r.toml").write_text(f'[ground]\nsources = "{url("absent.tif")}"\n')
    Path("t.talus").touch()
    runs = [
        talus.run("cook", url("absent.tif"), "-o", "a.talus", status=1),
        talus.run("bake", url("broken.tif"), "-o", "a.talus", status=1),
        talus.run("polygons", url("absent.geojson"), "-o", "a.talus", status=1),
        talus.run("polygons", "WFS:" + url("absent"), "-o", "a.talus", status=1),
        talus.run("build", "r.toml", status=1),
        talus.run("query", url("a.talus"), status=1),
        talus.run("info", "a", url("dem.tif"), status=2),
        talus.run("cook", "a", "-o", "b", "--max-error", url("dem.tif"), status=2),
    ]
    assert all("127.0.0.1" in done.stderr for done in runs)
    assert_no_secret(*runs)


def test_a_login_is_not_written_into_a_page(talus):
    talus.run("cook", dem(), "-o", "a.talus")
    address = "https://bob:PASSW0RD@tiles.example.org/{z}/{x}/{y}.png"
    export = ["export", "a.talus", "-o", "site", "--to"]
    site = talus.run(*export, "cesium", "--site", "--imagery", address, status=1)
    rgb = talus.run(*export, "terrain-rgb", "--base-url", address, status=1)
    assert_no_secret(site, rgb)


def test_no_output_but_an_archive_names_a_private_folder(talus):
    private = Path("client-acme").resolve()
    source = translate(dem(private / "dem.tif"), private / "dem.vrt", "-of VRT")
    write(private / "geoid.tif", np.full((20, 20), 40), (0, 1.5, 0, 60, 0, -1.5), "EPSG:4326")
    (private / "zone.prj").write_text(crs_of("EPSG:32633").ExportToWkt())
    (private / "looks.mtl").write_text("newmtl grass\nmap_Kd grass.png\n")
    (private / "grass.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    (private / "rules.toml").write_text('[[layer]]\nname = "grass"\ntexture = "grass.png"\n')
    mesh, plots = quad(private / "quad.obj", library="looks.mtl"), land(private / "land.geojson")
    archive = private / "a.talus"
    options = ["--geoid", private / "geoid.tif", "--source-crs", private / "zone.prj"]

    talus.run("cook", source, mesh, *options, "--water", plots, "-o", "public/globe")
    talus.run("polygons", plots, "-o", "public/globe")
    talus.run("cook", mesh, *options, "-o", "public/local")
    talus.run("cook", source, "--shard", "1/1", "-o", private / "shard.talus")
    talus.run("merge", private / "shard.talus", "-o", "public/merged")
    talus.run("cook", mesh, *UTM, "-o", archive)
    talus.run("bake", source, "-o", archive)
    talus.run("paint", archive, private / "rules.toml")
    talus.run("polygons", plots, "-o", archive)
    talus.run("drape", archive, plots, "-o", "public/land.gpkg")
    for words in [
        "cesium site --site",
        "3dtiles tiles",
        "maszyna line",
        "obj a.obj",
        "gltf a.gltf",
        "geotiff a.tif",
        "terrain-rgb rgb",
        "terrain-rgb a.mbtiles",
        *(
            f"{engine} {engine} --features public/land.gpkg"
            for engine in ("unreal", "unity", "godot")
        ),
    ]:
        target, output, *more = words.split()
        talus.run("export", archive, "--to", target, "-o", Path("public", output).resolve(), *more)
    hints = b"client-acme", os.fsencode(Path.cwd())
    assert [name for name, data in files("public").items() if any(h in data for h in hints)] == []


def test_a_folder_is_still_found_stale_on_the_machine_that_made_it(talus):
    talus.run("cook", dem("client-acme/dem.tif"), "-o", "site")
    dem("client-acme/dem.tif", 1)
    assert "client-acme/dem.tif has changed" in str(talus.json("info", "site")["warnings"])
    shutil.rmtree(os.environ["TALUS_CACHE"])
    assert [row["path"] for row in talus.json("info", "site")["sources"]] == ["dem.tif"]
