"""Generated rasters, and a reader of cooked terrain that shares no code with talus."""

import gzip
import hashlib
import json
import sqlite3
import struct
from contextlib import closing

import numpy as np
from matplotlib.tri import LinearTriInterpolator, Triangulation
from osgeo import gdal, gdal_array, osr

gdal.UseExceptions()

RAMP_GRID = (500000, 10, 0, 5200000, 0, -10)
RAMP_CENTRE = (15.016818, 46.942009)


def ramp(east, north):
    """A plane with a different slope each way, so that any flip or shift shows."""
    return 500 + 0.1 * (east - 500000) + 0.05 * (5200000 - north)


def waves(east, north):
    return ramp(east, north) + 40 * np.sin(east / 90) * np.cos(north / 70)


def centres(grid=RAMP_GRID, size=(256, 256)):
    column, row = np.meshgrid(np.arange(size[0]) + 0.5, np.arange(size[1]) + 0.5)
    return grid[0] + column * grid[1] + row * grid[2], grid[3] + column * grid[4] + row * grid[5]


def crs_of(text):
    crs = osr.SpatialReference()
    crs.SetFromUserInput(text)
    crs.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return crs


def write(path, values=None, grid=RAMP_GRID, crs="EPSG:32633", nodata=None, dtype=np.float32):
    """Writes a GeoTIFF: by default, the ramp."""
    values = np.asarray(ramp(*centres(grid)) if values is None else values)
    values = (values if np.issubdtype(dtype, np.floating) else values.round()).astype(dtype)
    path.parent.mkdir(parents=True, exist_ok=True)
    kind = gdal_array.NumericTypeCodeToGDALTypeCode(dtype)
    file = gdal.GetDriverByName("GTiff").Create(str(path), *values.shape[::-1], 1, kind)
    file.SetGeoTransform(grid)
    if crs:
        file.SetSpatialRef(crs_of(crs))
    if nodata is not None:
        file.GetRasterBand(1).SetNoDataValue(nodata)
    file.GetRasterBand(1).WriteArray(values)
    del file
    return path


def translate(source, path, options=""):
    gdal.Translate(str(path), str(source), options=options)
    return path


def warp(source, path, options):
    gdal.Warp(str(path), str(source), options=f"-r bilinear -et 0 -dstnodata -9999 {options}")
    return path


def moved(x, y, source="EPSG:32633", target="EPSG:4326"):
    move = osr.CoordinateTransformation(crs_of(source), crs_of(target))
    points = np.array(move.TransformPoints(np.column_stack([np.ravel(x), np.ravel(y)]).tolist()))
    return points[:, 0], points[:, 1]


def checksums(archive):
    """Each tile's stored checksum, and a hash of its very bytes, by layer and key."""
    query = "SELECT layer, key, checksum, data FROM tiles JOIN bodies ON id = body ORDER BY 1, 2"
    with closing(sqlite3.connect(archive)) as database:
        return [(*row, hashlib.sha1(data).digest()) for *row, data in database.execute(query)]


class CesiumFolder:
    def __init__(self, path):
        self.layer = json.loads((path / "layer.json").read_text())
        self.files = {
            (int(file.parts[-3]), int(file.parts[-2]), int(file.stem)): file
            for file in path.glob("*/*/*.terrain")
        }
        self.deepest = max(self.files)[0]

    def tile(self, key):
        """Its u and v from 0 to 1, heights, and triangles."""
        data = self.files[key].read_bytes()
        data = gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data
        (lowest, highest), (count,) = (
            struct.unpack_from("<2f", data, 24),
            struct.unpack_from("<I", data, 88),
        )
        codes = np.frombuffer(data, "<u2", 3 * count, 92).astype(int).reshape(3, count)
        u, v, h = np.cumsum((codes >> 1) ^ -(codes & 1), axis=1) / 32767
        width = 4 if count > 65536 else 2
        at = 92 + 6 * count + -(6 * count) % width
        codes = np.frombuffer(data, f"<u{width}", 3 * struct.unpack_from("<I", data, at)[0], at + 4)
        indices = np.cumsum(codes == 0) - (codes == 0) - codes.astype(int)
        return u, v, lowest + h * (highest - lowest), indices.reshape(-1, 3)

    def edges_and_normals(self, key):
        """Its west, south, east and north edge lists, and its unit normals."""
        data = self.files[key].read_bytes()
        u, _, _, triangles = self.tile(key)
        width = 4 if len(u) > 65536 else 2
        at = 92 + 6 * len(u) + -(6 * len(u)) % width + 4 + width * triangles.size
        edges = []
        for _ in range(4):
            (count,) = struct.unpack_from("<I", data, at)
            edges.append(np.frombuffer(data, f"<u{width}", count, at + 4))
            at += 4 + width * count
        assert struct.unpack_from("<BI", data, at) == (1, 2 * len(u))
        plan = np.frombuffer(data, "u1", 2 * len(u), at + 5).reshape(-1, 2) / 127.5 - 1
        z = 1 - np.abs(plan).sum(axis=1, keepdims=True)
        normals = np.hstack([plan + np.sign(plan) * np.minimum(z, 0), z])
        return edges, normals / np.linalg.norm(normals, axis=1, keepdims=True)

    def heights(self, lon, lat, level=None):
        """From the deepest tile over each point, or the deepest down to `level`."""
        lon, lat = (np.ravel(lon) + 180.0) % 360, np.ravel(lat) + 90.0
        heights = np.full(len(lon), np.nan)
        for z in range(self.deepest if level is None else level, -1, -1):
            x, y = lon / 180 * 2**z, np.minimum(lat / 180 * 2**z, 2**z - 1e-9)
            column, row = x.astype(int), y.astype(int)
            waiting = np.isnan(heights)
            for key in {
                (z, *place) for place in zip(column[waiting], row[waiting], strict=True)
            } & self.files.keys():
                u, v, h, triangles = self.tile(key)
                own = waiting & (column == key[1]) & (row == key[2])
                inside = [np.clip(value[own] % 1, 1e-12, 1 - 1e-12) for value in (x, y)]
                heights[own] = LinearTriInterpolator(Triangulation(u, v, triangles), h)(*inside)
        return heights

    def height_range(self):
        heights = np.concatenate([self.tile(key)[2] for key in self.files])
        return heights.min(), heights.max()
