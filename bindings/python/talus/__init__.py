"""Any ground in, any engine out: cook, bake, paint, export and query terrain."""

import os
from pathlib import Path

from talus._arrays import Raster
from talus._core import Error, UsageError
from talus._core import version as __version__
from talus._jobs import (
    Source,
    bake,
    build,
    buildings,
    classify,
    cook,
    drape,
    edit,
    export,
    imagery,
    info,
    merge,
    paint,
    polygons,
    render,
    sample,
    verify,
)
from talus._terrain import Ground, HeightTile, MeshTile, Terrain

for _library in ("cesium", "maplibre"):
    if (_folder := Path(__file__).with_name(_library)).is_dir():
        os.environ.setdefault(f"TALUS_{_library.upper()}", str(_folder))

__all__ = [
    "Error",
    "Ground",
    "HeightTile",
    "MeshTile",
    "Raster",
    "Source",
    "Terrain",
    "UsageError",
    "__version__",
    "bake",
    "build",
    "buildings",
    "classify",
    "cook",
    "drape",
    "edit",
    "export",
    "imagery",
    "info",
    "merge",
    "paint",
    "polygons",
    "render",
    "sample",
    "verify",
]
