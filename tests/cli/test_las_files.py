"""How LAS, LAZ and COPC files are reached. tests/sources/las tests their formats."""

import os
import shutil
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
from clouds import record, write_las
from web_files import Files, serving

pytestmark = pytest.mark.usefixtures("_in_own_folder")

SMALL_LAZ = Path(__file__).parents[1] / "fuzz/corpus/las/pdal-1.4"


def slope(path, **options):
    x, y = np.random.default_rng(1).random((2, 2000)) * 40
    return write_las(Path(path), np.c_[x + 5e5, y + 5e6, x / 10], 2, crs=32633, **options)


def test_without_laszip_las_is_read_and_laz_says_what_to_install(talus):
    without = {**os.environ, "TALUS_LASZIP": "/nowhere/liblaszip.so.8"}
    talus.run("bake", slope("a.las"), "-o", "a.talus", env=without)
    shutil.copy(SMALL_LAZ, "b.laz")
    message = talus.error("bake", "b.laz", "-o", "b.talus", env=without)
    assert "b.laz: LAZ files need the LASzip library" in message
    assert "scripts/setup" in message


def test_a_cut_download_is_called_so_wherever_it_lies(talus):
    os.truncate(slope("a.las"), 20_000)
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as pack:
        pack.write("a.las")
    with serving(Path.cwd()) as server:
        for source in ("a.las", "a.zip", f"http://{server.address}/a.las"):
            message = talus.error("bake", source, "-o", "a.talus")
            assert "cut short" in message
            assert "counts 2000 points" in message


def copc_of_copies(tile, side=50, across=16):
    """A COPC file whose nodes are copies of the first chunk of a LAZ tile of format 8.

    A chunk codes its points from its first one, which is stored plainly, so that moves them all.
    """
    start = struct.unpack_from("<I", tile, 96)[0]
    count, *layers = struct.unpack_from("<12I", tile, start + 8 + 38)
    chunk = tile[start + 8 :][: 38 + 48 + sum(layers)]
    x, y = struct.unpack_from("<2i", chunk)
    step = round(side / struct.unpack_from("<d", tile, 131)[0])
    west, south = struct.unpack_from("<d8xd", tile, 187)
    scheme = bytearray(tile[tile.index(b"laszip encoded") + 52 :][:46])
    scheme[12:16] = b"\xff" * 4
    first = 375 + 54 + 160 + 54 + 46 + 8
    chunks, entries = bytearray(), b""
    for i, j in np.ndindex(across, across):
        key = (across.bit_length() - 1, i, j, 0)
        entries += struct.pack("<4iQ2i", *key, first + len(chunks), len(chunk), count)
        chunks += struct.pack("<2i", x + i * step, y + j * step) + chunk[8:]
    table, half = first + len(chunks), side * across / 2
    info = struct.pack("<5d2Q104x", west + half, south + half, 0, half, 1, table + 68, len(entries))
    header = bytearray(tile[:375])
    struct.pack_into("<2I", header, 96, first - 8, 2)
    struct.pack_into("<4d", header, 179, west + 2 * half, west, south + 2 * half, south)
    struct.pack_into("<QIQ", header, 235, table + 8, 1, count * across**2)
    records = record("copc", 1, info) + record("laszip encoded", 22204, bytes(scheme))
    hierarchy = record("copc", 1000, entries, extended=True)
    return header + records + struct.pack("<Q", table) + chunks + bytes(8) + hierarchy


def test_only_the_nodes_that_are_needed_are_fetched(talus, data, monkeypatch):
    whole = copc_of_copies((data / "lidar/ign/lidar_77050_627755.laz").read_bytes())
    Path("a.copc.laz").write_bytes(whole)
    sent, answer = [], Files.answer

    def counting(handler, status, headers=None, body=b""):
        sent.append(len(body) if handler.command == "GET" else 0)
        answer(handler, status, headers, body)

    monkeypatch.setattr(Files, "answer", counting)
    area = ("--bounds", "770720,6277720,770730,6277730")
    with serving(Path.cwd(), validator="Last-Modified") as server:
        talus.run("bake", f"http://{server.address}/a.copc.laz", *area, "-o", "a.talus")
    # The ground round the area is needed too, to bridge gaps.
    assert 0 < sum(sent) < len(whole) / 3
