"""A cooked Cesium folder as a client finds it, read without talus."""

import functools
import json
import struct
import threading
import urllib.request
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from rasters import CesiumFolder, centres, moved, translate, waves, write

PLACES = {
    "in UTM": ((500000, 10, 0, 5200000, 0, -10), "EPSG:32633"),
    "across longitude 0": ((-0.016, 0.000125, 0, 47, 0, -0.00009), "EPSG:4326"),
    "across the antimeridian": ((179.984, 0.000125, 0, -17, 0, -0.00009), "EPSG:4326"),
}
WEST, SOUTH, EAST, NORTH = range(4)


@pytest.fixture(scope="module", params=PLACES)
def terrain(request, talus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("globe")
    grid, crs = PLACES[request.param]
    source = write(folder / "a.tif", waves(*centres()), grid, crs)
    talus.run("cook", source, "-o", folder / "tiles", "--max-error", 0.5)
    terrain = CesiumFolder(folder / "tiles")
    terrain.path, terrain.pixels = folder / "tiles", moved(*centres(grid), crs)
    return terrain


def available(layer):
    return sorted(
        (level, x, y)
        for level, ranges in enumerate(layer["available"])
        for box in ranges
        for x in range(box["startX"], box["endX"] + 1)
        for y in range(box["startY"], box["endY"] + 1)
    )


def test_layer_json_lists_exactly_the_files_with_both_roots_and_every_parent(terrain):
    assert available(terrain.layer) == sorted(terrain.files)
    assert {(0, 0, 0), (0, 1, 0)} <= terrain.files.keys()
    assert all((z - 1, x // 2, y // 2) in terrain.files for z, x, y in terrain.files if z)

    # Rows count from the south, and the deepest tiles are at the data.
    lon, lat = terrain.pixels
    side = 180 / 2**terrain.deepest
    under = {*zip(((lon + 180) % 360) // side, (lat + 90) // side, strict=True)}
    assert terrain.layer["scheme"] == "tms" and terrain.deepest > 10
    assert under & {(x, y) for z, x, y in terrain.files if z == terrain.deepest}


def test_the_bounds_are_the_datas(terrain):
    lon, lat = terrain.pixels
    west, south, east, north = terrain.layer["bounds"]
    assert (south, north) == pytest.approx((lat.min(), lat.max()), abs=1e-3)
    if np.ptp(lon % 360) < 1 < np.ptp((lon + 180) % 360):
        # A box cannot cross the antimeridian.
        assert (west, east) == (-180, 180)
    else:
        assert (west, east) == pytest.approx((lon.min(), lon.max()), abs=1e-3)


def test_a_plain_web_server_gives_tiles_that_need_no_unpacking(terrain):
    files = functools.partial(SimpleHTTPRequestHandler, directory=terrain.path)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

        def get(path):
            with urllib.request.urlopen(f"http://127.0.0.1:{server.server_port}/{path}") as reply:
                return reply.read()

        try:
            layer = json.loads(get("layer.json"))
            for z, x, y in available(layer):
                body = get(layer["tiles"][0].format(z=z, x=x, y=y, version=layer.get("version")))
                assert struct.unpack_from("<I", body, 88) == (len(terrain.tile((z, x, y))[0]),)
        finally:
            server.shutdown()


def test_every_tile_has_its_corners_and_full_edge_lists(terrain):
    for key in terrain.files:
        u, v, _, _ = terrain.tile(key)
        assert {(0, 0), (0, 1), (1, 0), (1, 1)} <= {*zip(u, v, strict=True)}
        edges, _ = terrain.edges_and_normals(key)
        for edge, on_it in zip(edges, [u == 0, v == 0, u == 1, v == 1], strict=True):
            assert sorted(edge) == np.flatnonzero(on_it).tolist()


def test_neighbours_share_their_edges_vertices_heights_and_normals(terrain):
    def border(key, side):
        u, v, heights, _ = terrain.tile(key)
        edges, normals = terrain.edges_and_normals(key)
        along = v if side in (WEST, EAST) else u
        edge = edges[side][np.argsort(along[edges[side]])]
        step = np.ptp(struct.unpack_from("<2f", terrain.files[key].read_bytes(), 24)) / 32767
        return along[edge].tolist(), heights[edge], normals[edge], step

    compared = 0
    for z, x, y in terrain.files:
        for other, mine, theirs in [
            ((z, (x + 1) % 2 ** (z + 1), y), EAST, WEST),
            ((z, x, y + 1), NORTH, SOUTH),
        ]:
            if other in terrain.files:
                one, two = border((z, x, y), mine), border(other, theirs)
                assert one[0] == two[0]
                assert np.abs(one[1] - two[1]).max() <= max(one[3], two[3]) + 1e-4
                # One step of the encoding is under two degrees.
                assert (one[2] * two[2]).sum(axis=1).min() > np.cos(np.radians(2))
                compared += (one[1] > 400).sum()
    assert compared > 100


def test_a_pole_has_one_height_and_finite_bounding_volumes(talus, tmp_path):
    grid = (-1e5, 2000, 0, 1e5, 0, -2000)
    source = write(tmp_path / "a.tif", 2800 + centres(grid, (100, 100))[0] / 1e3, grid, "EPSG:3031")
    talus.run("cook", source, "-o", tmp_path / "tiles", "--max-error", 1)
    terrain = CesiumFolder(tmp_path / "tiles")
    geoid_at_pole = -29.53
    for (level, x, y), file in terrain.files.items():
        assert np.isfinite(struct.unpack_from("<3d2f7d", file.read_bytes())).all()
        _, v, heights, _ = terrain.tile((level, x, y))
        if y == 0:
            assert heights[v == 0] == pytest.approx(2800 + geoid_at_pole, abs=0.1)


def test_levels_and_tiles_of_a_raster_beyond_memory_are_told_before_the_run(talus, tmp_path):
    options = "-of VRT -outsize 40000 40000 -r bilinear"
    huge = translate(write(tmp_path / "a.tif"), tmp_path / "huge.vrt", options)
    plan = talus.json("cook", huge, "-o", tmp_path / "out", "--memory", "1G", "--dry-run")
    assert plan["estimated_tiles"] > 4 * plan["estimated_deepest_level"] > 40
    assert not (tmp_path / "out").exists()
