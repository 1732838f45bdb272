"""Writes and reads uncompressed LAS files with numpy, after the ASPRS specification 1.4."""

import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from osgeo import osr

POINT_SIZES = (20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67)
HEADER_SIZES = (227, 227, 227, 235, 375)


def record(owner, number, data, *, extended=False):
    """A variable-length record, for `records` or `extended_records`."""
    layout = "<H16sHQ32s" if extended else "<H16sHH32s"
    return struct.pack(layout, 0, owner.encode(), number, len(data), b"") + data


def geo_keys(keys):
    """The record of GeoTIFF keys for a dict of codes, as in {3072: 32633, 4099: 9002}."""
    rows = [(1, 1, 0, len(keys)), *((key, 0, 1, code) for key, code in sorted(keys.items()))]
    return record("LASF_Projection", 34735, np.array(rows, "<u2").tobytes())


def crs_record(crs, as_wkt):
    """Returns the record, and whether it is WKT, which it is too where EPSG has no code."""
    parsed = osr.SpatialReference()
    parsed.SetFromUserInput(crs if isinstance(crs, str) else f"EPSG:{crs}")
    projected = parsed.IsProjected()
    nodes = {3072: "PROJCS"} if projected else {2048: "GEOGCS"}
    if parsed.IsCompound():
        nodes[4096] = "VERT_CS"
    codes = {key: parsed.GetAuthorityCode(node) for key, node in nodes.items()}
    if as_wkt or None in codes.values():
        return record("LASF_Projection", 2112, parsed.ExportToWkt().encode() + b"\0"), True
    keys = {key: int(code) for key, code in codes.items()}
    return geo_keys({1024: 1 if projected else 2, **keys}), False


def point_type(point_format, size):
    wide = point_format >= 6
    return np.dtype(
        {
            "names": ["xyz", "returns", "flags", "classes"],
            "formats": [("<i4", 3), "u1", "u1", "u1"],
            "offsets": [0, 14, 15, 16 if wide else 15],
            "itemsize": size,
        }
    )


def write_las(
    path,
    xyz,
    classes=None,
    *,
    crs=None,
    version="1.2",
    point_format=None,
    scale=0.001,
    offset=None,
    withheld=None,
    returns=(1, 1),
    extra_bytes=0,
    records=(),
    extended_records=(),
    filler=None,
):
    """Writes rows of x, y and z, and returns the path.

    `classes`, `withheld` and each of `returns` (a point's number, and its pulse's count) are one
    value or one for each point. `crs` is an EPSG code or any text that GDAL reads, and becomes WKT
    in version 1.4 and GeoTIFF keys before it. The point format is 6 in 1.4, and else 0. `filler` is
    a seed for random bytes in all other fields.
    """
    minor = int(version[2])
    if point_format is None:
        point_format = 6 if minor >= 4 else 0
    wide = point_format >= 6
    xyz = np.asarray(xyz, float).reshape(-1, 3)
    count = len(xyz)
    scale = np.broadcast_to(np.asarray(scale, float), 3)
    if offset is None:
        offset = np.floor(xyz.min(axis=0)) if count else np.zeros(3)
    stored = np.round((xyz - offset) / scale)
    assert np.all(np.abs(stored) < 2**31), "the scale is too fine for this extent"

    size = POINT_SIZES[point_format] + extra_bytes
    raw = np.zeros(count * size, np.uint8)
    if filler is not None:
        raw = np.random.default_rng(filler).integers(0, 256, count * size, np.uint8)
    points = raw.view(point_type(point_format, size))
    points["xyz"] = stored
    number, total = (np.broadcast_to(value, count).astype(np.uint8) for value in returns)
    points["returns"] = number | total << (4 if wide else 3)
    points["flags"] = 0
    points["classes"] = 0 if classes is None else classes
    if withheld is not None:
        points["flags"] |= np.asarray(withheld, np.uint8) * np.uint8(4 if wide else 128)

    records, is_wkt = list(records), minor >= 4
    if crs is not None:
        found, is_wkt = crs_record(crs, is_wkt)
        records.insert(0, found)
    header = bytearray(HEADER_SIZES[minor])
    start = len(header) + sum(map(len, records))
    ends = [stored.max(axis=0), stored.min(axis=0)] if count else np.zeros((2, 3))
    bounds = (np.array(ends) * scale + offset).T.ravel()
    by_return = np.bincount(number, minlength=16)[1:16]
    struct.pack_into("<4sHH", header, 0, b"LASF", 0, 16 if is_wkt and minor >= 4 else 0)
    struct.pack_into("<BB", header, 24, 1, minor)
    struct.pack_into("<HIIBH", header, 94, len(header), start, len(records), point_format, size)
    if not wide:
        struct.pack_into("<6I", header, 107, count, *by_return[:5])
    struct.pack_into("<12d", header, 131, *scale, *offset, *bounds)
    if minor >= 4:
        after = start + raw.size if extended_records else 0
        struct.pack_into("<QI16Q", header, 235, after, len(extended_records), count, *by_return)
    with open(path, "wb") as file:
        file.writelines([header, *records, raw.data, *extended_records])
    return path


@dataclass
class Cloud:
    xyz: np.ndarray
    classes: np.ndarray
    withheld: np.ndarray
    version: str
    point_format: int
    # A row of bytes for each point, with its class set to zero.
    other_fields: np.ndarray
    # The header and the records before the points, and the bytes after them.
    head: bytes
    tail: bytes


def read_las(path):
    data = Path(path).read_bytes()
    minor = data[25]
    start, _, point_format, size, count = struct.unpack_from("<IIBHI", data, 96)
    assert data[:4] == b"LASF" and point_format <= 10, f"{path} is not uncompressed LAS"
    if minor >= 4:
        count = count or struct.unpack_from("<Q", data, 247)[0]
    scale, offset = np.frombuffer(data, "<f8", 6, 131).reshape(2, 3)
    raw = np.frombuffer(data, np.uint8, count * size, start).copy()
    points = raw.view(point_type(point_format, size))
    wide = point_format >= 6
    classes = points["classes"] & (255 if wide else 31)
    points["classes"] ^= classes
    return Cloud(
        xyz=points["xyz"] * scale + offset,
        classes=classes,
        withheld=points["flags"] & (4 if wide else 128) != 0,
        version=f"1.{minor}",
        point_format=point_format,
        other_fields=raw.reshape(count, size),
        head=data[:start],
        tail=data[start + raw.size :],
    )
