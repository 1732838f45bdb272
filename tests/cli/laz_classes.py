"""Reads the classes in a LAZ file straight from LASzip, to compare with talus's."""

import ctypes
import struct
from pathlib import Path

import numpy as np

# Where scripts/setup puts the library, if Debian has none.
FOLDERS = (Path("/usr/local/lib/talus"), Path.home() / ".cache/talus-tools/laszip/lib")
NAME = "liblaszip.so.8"


def laz_classes(path):
    with open(path, "rb") as file:
        header = file.read(255)
    count = struct.unpack_from(*(("<Q", header, 247) if header[25] >= 4 else ("<I", header, 107)))[
        0
    ]
    # The places of the class in a `laszip_point`.
    place, mask = (23, 255) if header[104] & 63 >= 6 else (15, 31)

    laszip = ctypes.CDLL(next((str(at / NAME) for at in FOLDERS if (at / NAME).exists()), NAME))
    reader, point = ctypes.c_void_p(), ctypes.POINTER(ctypes.c_uint8)()
    assert laszip.laszip_create(ctypes.byref(reader)) == 0
    assert laszip.laszip_open_reader(reader, bytes(path), ctypes.byref(ctypes.c_int())) == 0
    assert laszip.laszip_get_point_pointer(reader, ctypes.byref(point)) == 0
    classes = np.empty(count, np.uint8)
    for i in range(count):
        assert laszip.laszip_read_point(reader) == 0
        classes[i] = point[place] & mask
    laszip.laszip_close_reader(reader)
    laszip.laszip_destroy(reader)
    return classes
