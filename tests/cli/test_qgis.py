"""What QGIS draws: by a model of its choice of tiles, and by QGIS itself if it is installed."""

import contextlib
import json
import os
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from rasters import RAMP_GRID, CesiumFolder, centres, moved, ramp, waves, write
from test_globe_tiles import available
from test_serve import Served

QGIS = {"User-Agent": "Mozilla/5.0 QGIS/34407/Debian GNU/Linux 12 (bookworm)"}
# The glTF extensions that QGIS 3.44 can be required to know.
KNOWN_TO_QGIS = {"KHR_draco_mesh_compression", "CESIUM_RTC"}
PLACES = {
    "utm": (RAMP_GRID, "EPSG:32633"),
    "antimeridian": ((179.984, 0.000125, 0, -17, 0, -0.00009), "EPSG:4326"),
}
ERROR = 0.2


def ground(east, north):
    """Smooth, but for one corner, which alone needs the deepest levels."""
    rough = np.clip((east - 502000) / 200, 0, 1) * np.clip((north - 5199400) / 200, 0, 1)
    return ramp(east, north) + rough * (waves(4 * east, 4 * north) - ramp(4 * east, 4 * north))


@pytest.fixture(scope="module")
def made(talus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("qgis")
    for place, (grid, crs) in PLACES.items():
        source = write(folder / f"{place}.tif", ground(*centres()), grid, crs)
        archive = folder / f"{place}.talus"
        talus.run("cook", source, "-o", archive, "--max-error", ERROR, "--geoid", "none")
        talus.run("export", archive, "--to", "cesium", "-o", folder / f"{place}-sparse")
        full = talus.json(
            "export", archive, "--to", "cesium", "--full-levels", "-o", folder / place
        )
        (folder / f"{place}.json").write_text(json.dumps(full))
    talus.run("bake", "utm.tif", "-o", "baked.talus", cwd=folder)
    talus.run("cook", "utm.tif", "--frame", "local", "-o", "local.talus", cwd=folder)
    talus.run("export", "local.talus", "--to", "3dtiles", "-o", "packed", cwd=folder)
    for name in "local", "baked":
        plain = "--to", "3dtiles", "--uncompressed", "-o", f"{name}-plain"
        talus.run("export", f"{name}.talus", *plain, cwd=folder)
    return folder


@contextlib.contextmanager
def serving(talus, terrain):
    command = [talus.path, "serve", terrain, "--port", "0", "--quiet"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Served(process)
        finally:
            process.terminate()


def tiles_drawn(layer, metres_per_pixel):
    """QGIS takes the first zoom whose supposed error is under 3 mm of the screen, and only that."""
    zoom = layer["minzoom"]
    while zoom < layer["maxzoom"] and 400000 / 2**zoom > 3 * 96 / 25.4 * metres_per_pixel:
        zoom += 1
    return zoom, {(x, y) for z, x, y in available(layer) if z == zoom}


def share_drawn(layer, lon, lat):
    """Of these places, at the worst of all scales."""
    shares = []
    for metres_per_pixel in 2.0 ** np.arange(-4, 17):
        zoom, tiles = tiles_drawn(layer, metres_per_pixel)
        side = 180 / 2**zoom
        under = zip((lon + 180) % 360 // side, (lat + 90) // side, strict=True)
        shares.append(np.mean([tile in tiles for tile in under]))
    return min(shares)


def some_pixels(place):
    grid, crs = PLACES[place]
    east, north = (values[::15, ::15] for values in centres(grid))
    return [np.ravel(values) for values in moved(east, north, crs)]


@pytest.mark.parametrize("place", PLACES)
def test_full_levels_cover_the_data_at_every_scale_with_the_same_ground(made, place):
    sparse, full = CesiumFolder(made / f"{place}-sparse"), CesiumFolder(made / place)
    lon, lat = some_pixels(place)
    assert share_drawn(sparse.layer, lon, lat) < 0.9
    assert share_drawn(full.layer, lon, lat) == 1

    assert available(full.layer) == sorted(full.files)
    assert all((z - 1, x // 2, y // 2) in full.files for z, x, y in full.files if z)
    assert all(full.files[key].read_bytes() == f.read_bytes() for key, f in sparse.files.items())
    assert full.heights(lon, lat) == pytest.approx(sparse.heights(lon, lat), abs=ERROR / 20)
    for key in full.files.keys() - sparse.files.keys():
        u, v, _, _ = full.tile(key)
        edges, _ = full.edges_and_normals(key)
        rims = [np.flatnonzero(rim) for rim in (u == 0, v == 0, u == 1, v == 1)]
        assert [sorted(edge) for edge in edges] == [list(rim) for rim in rims]


@pytest.mark.parametrize("place", PLACES)
def test_full_levels_have_no_seam_and_keep_the_bound_that_is_stated(talus, made, place):
    stated = json.loads((made / f"{place}.json").read_text())
    assert stated["error_bound_m"] == pytest.approx(ERROR + stated["added_error_m"])
    assert 0 < stated["added_error_m"] < ERROR / 2
    against = "--source", made / f"{place}.tif", "--geoid", "none"
    found = talus.json("verify", made / place, *against, "--max-error", stated["error_bound_m"])
    assert found["faults"] == []


@pytest.mark.parametrize("terrain", ["utm.talus", "utm-sparse", "antimeridian.talus"])
def test_the_server_fills_the_levels_for_qgis_alone(talus, made, terrain):
    place = terrain.split(".")[0].split("-")[0]
    sparse, full = CesiumFolder(made / f"{place}-sparse"), CesiumFolder(made / place)
    with serving(talus, made / terrain) as server:
        for folder, headers in ("", QGIS), ("/qgis", {}):
            layer = server.get(folder + "/layer.json", headers)
            assert available(json.loads(layer.body)) == sorted(full.files)
            for (z, x, y), file in full.files.items():
                tile = server.get(f"{folder}/{z}/{x}/{y}.terrain?v=1", headers)
                assert tile.body == file.read_bytes()
            for absent in f"/{full.deepest}/7/7.terrain", f"/{full.deepest + 1}/0/0.terrain":
                assert server.get(folder + absent, headers).status == 404

        # A shared cache must not give QGIS the refusal that another client got.
        cut = "/{}/{}/{}.terrain".format(*min(full.files.keys() - sparse.files.keys()))
        for headers, status in (QGIS, 200), ({}, 404):
            reply = server.get(cut, headers)
            assert reply.status == status and "User-Agent" in reply.headers["Vary"]
        assert "User-Agent" not in server.get("/0/0/0.terrain").headers["Vary"]

        usual = server.get("/layer.json")
        assert available(json.loads(usual.body)) == sorted(sparse.files)
        assert "User-Agent" in usual.headers["Vary"]
        assert usual.headers["ETag"] != layer.headers["ETag"]


def test_levels_that_would_not_fit_a_disk_are_refused_but_served(talus, made, tmp_path):
    wide = shutil.copytree(made / "utm-sparse", tmp_path / "wide")
    layer = json.loads((wide / "layer.json").read_text())
    (wide / "layer.json").write_text(json.dumps(layer | {"bounds": [0, 0, 90, 80]}))
    message = talus.error("export", wide, "--to", "cesium", "--full-levels", "-o", tmp_path / "out")
    assert "--full-levels would add" in message and "talus serve" in message
    assert not (tmp_path / "out").exists()
    with serving(talus, wide) as server:
        zoom = layer["maxzoom"]
        far = f"/{zoom}/{int(1.4 * 2**zoom)}/{int(0.6 * 2**zoom)}.terrain"
        assert server.get(far, QGIS).status == 200


def read_plain_glb(file):
    """Its document, and its triangles' positions and normals, which must be as QGIS needs them."""
    (length,) = struct.unpack_from("<I", file, 12)
    document, buffer = json.loads(file[20 : 20 + length]), file[28 + length :]
    assert struct.unpack_from("<I", file, 8) == (len(file),)
    assert {*document.get("extensionsRequired", [])} <= KNOWN_TO_QGIS
    assert [own["byteLength"] for own in document["buffers"]] == [len(buffer)]

    def values(number, width):
        accessor = document["accessors"][number]
        view = document["bufferViews"][accessor["bufferView"]]
        kind = {5123: "<u2", 5125: "<u4", 5126: "<f4"}[accessor["componentType"]]
        found = np.frombuffer(buffer, kind, accessor["count"] * width, view["byteOffset"])
        return found.reshape(-1, width)

    ((primitive,),) = (mesh["primitives"] for mesh in document["meshes"])
    # meshopt keeps the triangles' order, but may start each at another corner.
    corners = np.sort(values(primitive["indices"], 1).reshape(-1, 3))
    return [values(primitive["attributes"][name], 3)[corners] for name in ("POSITION", "NORMAL")]


@pytest.mark.parametrize(
    ("terrain", "plain"),
    [("local.talus", "local-plain"), ("packed", "local-plain"), ("baked.talus", "baked-plain")],
)
def test_the_server_unpacks_3d_tiles_for_qgis_alone(talus, made, terrain, plain):
    files = sorted((made / plain).rglob("*.glb"))
    assert len(files) > 1
    with serving(talus, made / terrain) as server:
        for file in files:
            path = f"/{file.relative_to(made / plain)}"
            usual, unpacked = server.get(path), server.get(path, QGIS)
            assert b"EXT_meshopt_compression" in usual.body
            assert "User-Agent" in usual.headers["Vary"]
            assert server.get("/qgis" + path).body == unpacked.body
            positions, normals = read_plain_glb(unpacked.body)
            exact_positions, exact_normals = read_plain_glb(file.read_bytes())
            assert np.abs(positions - exact_positions).max() < 1e-3
            assert np.abs(normals - exact_normals).max() < 0.03
            assert np.abs(np.linalg.norm(normals, axis=-1) - 1).max() < 1e-6


def test_a_damaged_tile_fails_alone(talus, made, tmp_path):
    folder = shutil.copytree(made / "packed", tmp_path / "packed")
    root = folder / "0/0/0.glb"
    root.write_bytes(root.read_bytes()[:-100])
    with serving(talus, folder) as server:
        assert server.get("/0/0/0.glb", QGIS).status == 500
        assert server.get("/1/0/0.glb", QGIS).status == 200


@pytest.fixture
def draw_in_qgis(tmp_path):
    """TALUS_QGIS_PYTHON names a Python that has QGIS's bindings, if the system's lacks them."""
    python = os.environ.get("TALUS_QGIS_PYTHON", "/usr/bin/python3")
    environment = os.environ | {
        "QT_QPA_PLATFORM": "offscreen",
        "PROJ_NETWORK": "OFF",
        "QGIS_CUSTOM_CONFIG_PATH": str(tmp_path),
        "XDG_CACHE_HOME": str(tmp_path),
    }
    probe = subprocess.run([python, "-c", "import qgis.core"], capture_output=True, env=environment)
    if probe.returncode != 0:
        outcome = pytest.fail if "TALUS_QGIS_PYTHON" in os.environ else pytest.skip
        outcome(f"{python} has no QGIS; TALUS_QGIS_PYTHON names another")

    def draw(*layers):
        box = [500100, 5197540, 502460, 5199900]
        views = [
            {"provider": provider, "source": source, "crs": "EPSG:32633", "box": box}
            | {"png": str(tmp_path / f"{number}.png")}
            for number, (provider, source) in enumerate(layers)
        ]
        command = [python, Path(__file__).with_name("qgis_draw.py")]
        options = {"capture_output": True, "text": True, "env": environment, "timeout": 300}
        done = subprocess.run(command, input=json.dumps(views), **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return draw


def test_qgis_itself_draws_every_pixel(draw_in_qgis, talus, made):
    with (
        serving(talus, made / "utm.talus") as globe,
        serving(talus, made / "packed") as packed,
        serving(talus, made / "baked.talus") as baked,
    ):
        rgb = "type=xyz&interpretation=terrariumterrain&tilePixelRatio=2&zmax=13"
        sparse, *whole = draw_in_qgis(
            ("quantizedmesh", f"url={(made / 'utm-sparse/layer.json').as_uri()}"),
            ("quantizedmesh", f"url={(made / 'utm/layer.json').as_uri()}"),
            ("quantizedmesh", f"url={globe.url}layer.json"),
            ("cesiumtiles", str(made / "local-plain/tileset.json")),
            ("cesiumtiles", f"url={packed.url}tileset.json"),
            ("cesiumtiles", f"url={baked.url}tileset.json"),
            ("wms", f"{rgb}&url={baked.url}terrarium/{{z}}/{{x}}/{{y}}.png"),
        )
    assert sparse["drawn"] < 0.9
    assert [(view["drawn"], view["errors"]) for view in whole] == [(1, [])] * len(whole)
    assert whole[-1]["value"] == pytest.approx(ramp(501280, 5198720), abs=1)
