"""A model of how the MaSzyna simulator reads a terrain, and chooses the tiles that it draws."""

import ctypes
import ctypes.util
import io
import math
import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np

SPAN = 32767


@dataclass
class Tile:
    codes: np.ndarray
    positions: np.ndarray
    triangles: np.ndarray
    edges: list
    extensions: dict
    sphere: tuple


def unpacked(stored, size):
    if len(stored) == size:
        return stored
    zstd = ctypes.CDLL(ctypes.util.find_library("zstd"))
    plain = ctypes.create_string_buffer(size)
    sizes = ctypes.c_size_t(size), ctypes.c_size_t(len(stored))
    assert zstd.ZSTD_decompress(plain, sizes[0], stored, sizes[1]) == size
    return plain.raw


def children(key):
    level, x, z = key
    return [(level + 1, 2 * x + i, 2 * z + j) for j in (0, 1) for i in (0, 1)]


class MaszynaTerrain:
    """A packed archive or a folder. `measures` has every tile, by (level, x, z)."""

    def __init__(self, path):
        path = Path(path)
        self.bodies, self.measures, self.decoded = {}, {}, {}
        text = (path / "terrain.table").read_bytes() if path.is_dir() else self.unpack(path)
        rows = [line.split(b" ", 1) for line in text.splitlines()]
        numbers = {}
        for word, rest in rows:
            if word != b"material":
                numbers.setdefault(word.decode(), []).append([float(n) for n in rest.split()])
        assert numbers["eu07-terrain"] == [[1]] and numbers["rules"] == [[3]]
        self.materials = [rest.rsplit(b" ", 1)[0] for word, rest in rows if word == b"material"]
        ((self.west, self.north, self.side),) = numbers["square"]
        (self.heights,) = numbers["height"]
        self.levels = int(numbers["levels"][0][0])
        for file in path.rglob("*.terrain") if path.is_dir() else []:
            key = tuple(map(int, file.relative_to(path).with_suffix("").parts))
            self.bodies[key] = file.read_bytes()
            self.measures[key] = dict(numbers["error"])[key[0]], dict(numbers["edge"])[key[0]]

    def unpack(self, path):
        data = path.read_bytes()
        *kind, count, index, table, stored, plain = struct.unpack_from("<8s2I3Q2I", data)
        assert kind == [b"EU07TAR\0", 2, 3] and index + 32 * count == len(data)
        rows = list(struct.iter_unpack("<qQ2I2f", data[index:]))
        assert rows == sorted(rows)
        for packed, offset, size, whole, error, edge in rows:
            key = packed >> 58, (packed >> 29) % 2**29, packed % 2**29
            self.bodies[key] = unpacked(data[offset : offset + size], whole)
            self.measures[key] = error, edge
        return unpacked(data[table : table + stored], plain)

    def square(self, key):
        side = self.side / 2 ** key[0]
        return self.west + key[1] * side, self.north + key[2] * side, side

    def tile(self, key):
        if key not in self.decoded:
            self.decoded[key] = self.decode(key)
        return self.decoded[key]

    def decode(self, key):
        file = io.BytesIO(self.bodies[key])

        def take(kind, count):
            return np.frombuffer(file.read(count * np.dtype(kind).itemsize), kind)

        header = struct.unpack("<3d2f7dI", file.read(92))
        count, (low, high) = header[-1], header[3:5]
        deltas = take("<u2", 3 * count).astype(int).reshape(3, -1)
        codes = np.cumsum((deltas >> 1) ^ -(deltas & 1), axis=1).T
        marks = take("<u2", 3 * take("<u4", 1)[0]).astype(int)
        triangles = (np.cumsum(marks == 0) - (marks == 0) - marks).reshape(-1, 3)
        edges = [take("<u2", take("<u4", 1)[0]) for _ in range(4)]
        extensions = {}
        while head := file.read(5):
            extensions[head[0]] = file.read(struct.unpack("<I", head[1:])[0])
        # The simulator refuses a tile that fails any of these.
        assert 3 <= count <= 65536 and len(triangles) > 0 and len(extensions[64]) == 2 * count
        assert 0 <= codes.min() <= codes.max() <= SPAN
        assert 0 <= triangles.min() <= triangles.max() < count
        west, north, side = self.square(key)
        u, v, h = codes.T / SPAN
        positions = np.stack([west + u * side, low + h * (high - low), north + v * side], 1)
        return Tile(codes, positions, triangles, edges, extensions, header[5:9])

    def drawn(self, eye, key=(0, 0, 0), pixels_per_metre=1000, detail=3):
        """The tiles on show once all have loaded. Only the last level counts as a leaf."""
        if key not in self.measures:
            return []
        west, north, side = self.square(key)
        box = (west, self.heights[0], north), (west + side, self.heights[1], north + side)
        distance = math.dist(eye, np.clip(eye, *box))
        error, edge = self.measures[key]
        is_enough = max(error, 0.1 * edge) * pixels_per_metre <= detail * max(1, distance)
        if key[0] + 1 >= min(self.levels, 16) or (distance > 0 and is_enough):
            return [key]
        return [found for child in children(key) for found in self.drawn(eye, child)]

    def plan_area(self, key):
        """Counts faces that look up as positive."""
        tile = self.tile(key)
        a, b, c = tile.positions[tile.triangles].transpose(1, 0, 2)
        return np.cross(b - a, c - a)[:, 1].sum() / 2
