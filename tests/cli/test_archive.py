"""The archive as the manual describes it, read with SQLite, zstd and xxHash themselves."""

import ctypes
import json
import shutil
import sqlite3
import struct
from contextlib import closing

import numpy as np
import pytest
from painted_world import square, write_features, write_ground
from rasters import checksums

LAYERS = ["mesh", "height", "normal", "splat", "instances", "polygons"]
XXHASH, ZSTD = ctypes.CDLL("libxxhash.so.0"), ctypes.CDLL("libzstd.so.1")
XXHASH.XXH3_64bits.restype = ZSTD.ZSTD_getFrameContentSize.restype = ctypes.c_int64
COOK = ["--frame", "local", "--max-error", 0.02]


def xxh3(data):
    return XXHASH.XXH3_64bits(data, ctypes.c_size_t(len(data)))


def unpacked(frame):
    size = ZSTD.ZSTD_getFrameContentSize(frame, ctypes.c_size_t(len(frame)))
    out = ctypes.create_string_buffer(size)
    assert ZSTD.ZSTD_decompress(out, ctypes.c_size_t(size), frame, ctypes.c_size_t(len(frame))) > 0
    return out.raw


def sql(archive, statement, *values):
    with closing(sqlite3.connect(archive)) as database, database:
        return database.execute(statement, values).fetchall()


def table_of(archive):
    return json.loads(sql(archive, "SELECT value FROM properties WHERE key = 'table'")[0][0])


@pytest.fixture(scope="module")
def archive(talus, tmp_path_factory):
    """One with every layer."""
    folder = tmp_path_factory.mktemp("archive")
    ground, archive = folder / "ground.tif", folder / "all.talus"
    write_ground(ground, lambda east, north: 900 + 4 * np.sin(east / 9) * np.cos(north / 7))
    write_features(folder / "plot.geojson", [square(60, 60, 90)])
    talus.run("cook", ground, "-o", archive, *COOK)
    talus.run("bake", ground, "-o", archive)
    talus.run("paint", archive)
    talus.run("polygons", folder / "plot.geojson", "-o", archive)
    return archive


def test_each_tile_is_a_zstd_frame_with_its_checksum(archive):
    assert sql(archive, "PRAGMA application_id") == [(0x54414C53,)]
    assert sql(archive, "PRAGMA user_version") == [(1,)]
    tiles = sql(archive, "SELECT layer, checksum, data FROM tiles JOIN bodies ON id = body")
    assert {layer for layer, _, _ in tiles} == {*range(len(LAYERS))}
    for _, checksum, data in tiles:
        assert xxh3(data) == checksum
        assert unpacked(data)


def test_the_table_sums_up_the_tiles_that_the_keys_place(archive):
    table = table_of(archive)
    assert sorted(table["layers"]) == sorted(LAYERS)
    assert table["extent"] == pytest.approx([500000, 5200000, 500256, 5200256], abs=1e-3, rel=0)
    assert (table["lowest"], table["highest"]) == pytest.approx((896, 904), abs=0.03)
    assert [material["texture_repeat"] for material in table["materials"]] == [4]

    mesh = table["layers"]["mesh"]
    west, south, east, _ = mesh["root"]
    levels = [[] for _ in mesh["levels"]]
    for key, error, edge, data in sql(
        archive, "SELECT key, error, edge, data FROM tiles JOIN bodies ON id = body WHERE layer = 0"
    ):
        level, x, y = key >> 58, key >> 29 & 2**29 - 1, key & 2**29 - 1
        side = (east - west) / 2**level
        centre = struct.unpack_from("<2d", unpacked(data))
        assert np.floor(np.subtract(centre, (west, south)) / side).tolist() == [x, y]
        levels[level].append((error, edge))
    assert len(levels) > 1
    for stated, tiles in zip(mesh["levels"], levels, strict=True):
        errors, edges = zip(*tiles, strict=True)
        assert (stated["tiles"], stated["error"]) == (len(tiles), pytest.approx(max(errors)))
        assert 0 < min(edges) - 1e-6 <= stated["edge"] <= max(edges) + 1e-6


@pytest.mark.parametrize("layer", LAYERS)
def test_a_flipped_bit_in_a_tile_of_any_layer_is_caught(talus, archive, tmp_path, layer):
    query = "SELECT id, data FROM tiles JOIN bodies ON id = body WHERE layer = ?"
    body, data = sql(archive, query, LAYERS.index(layer))[-1]
    for at in (0, len(data) // 2, len(data) - 1):
        copy = shutil.copy(archive, tmp_path)
        damaged = bytearray(data)
        damaged[at] ^= 1
        sql(copy, "UPDATE bodies SET data = ? WHERE id = ?", damaged, body)
        faults = talus.json("verify", copy, status=1)["faults"]
        assert f"{layer} tile is damaged" in [row["fault"] for row in faults]


def test_a_damaged_tile_is_never_exported_and_the_next_cook_mends_it(talus, archive, tmp_path):
    copy = shutil.copy(archive, tmp_path)
    body, data = sql(copy, "SELECT id, data FROM tiles JOIN bodies ON id = body WHERE layer = 0")[
        -1
    ]
    sql(copy, "UPDATE bodies SET data = ? WHERE id = ?", data[:-1] + bytes([data[-1] ^ 1]), body)
    assert "checksum" in talus.error("export", copy, "-o", tmp_path / "a.obj", "--to", "obj")
    assert talus.json("cook", archive.with_name("ground.tif"), "-o", copy, *COOK)["cells_made"] > 0
    assert checksums(copy) == checksums(archive)
    talus.run("verify", copy)


def test_a_layer_is_stale_only_once_its_source_has_changed(talus, archive, tmp_path):
    copy, plot = shutil.copy(archive, tmp_path), tmp_path / "plot.geojson"
    write_features(plot, [square(60, 60, 90)])
    talus.run("polygons", plot, "-o", copy)
    assert talus.json("info", copy)["warnings"] == []
    write_features(plot, [square(60, 60, 90), square(0, 0, 9)])
    (warning,) = talus.json("info", copy)["warnings"]
    assert "plot.geojson has changed" in warning


def test_tiles_of_older_rules_open_and_are_stale_until_cooked_again(talus, archive, tmp_path):
    copy, table = shutil.copy(archive, tmp_path), table_of(archive)
    # 0 would mean another program's.
    table["layers"]["mesh"]["rules"] = -1
    text = json.dumps(table)
    for key, value in ("table", text), ("table_checksum", f"{xxh3(text.encode()) % 2**64:016x}"):
        sql(copy, "UPDATE properties SET value = ? WHERE key = ?", value, key)

    (warning,) = talus.json("info", copy)["warnings"]
    assert "an older method" in warning and "talus cook" in warning
    answer = talus.run("query", copy, "--surface", "mesh", input="x,y\n500000,5200000\n")
    assert float(answer.stdout.split(",")[-1]) == pytest.approx(900, abs=0.02)
    talus.run("cook", archive.with_name("ground.tif"), "-o", copy, *COOK)
    assert talus.json("info", copy)["warnings"] == []
