"""NumPy arrays as sources."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
from numpy.typing import ArrayLike, NDArray


def numbers(values: ArrayLike, name: str) -> NDArray[Any]:
    """`values` as an array of real numbers, with NaN where it is masked."""
    array = np.asarray(values)
    if array.dtype.kind not in "fiu":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.nan, array)
    return array


def height_grid(heights: ArrayLike) -> NDArray[np.float32]:
    array = numbers(heights, "heights")
    if array.ndim != 2 or array.size == 0:
        raise ValueError(f"heights must have rows and columns, not the shape {array.shape}")
    return np.ascontiguousarray(array, np.float32)


@dataclass(frozen=True)
class Raster:
    """Heights in metres, northern row first, with NaN or a mask for voids.

    `bounds` are the outer edges of the pixels, as west, south, east and north in `crs`.
    """

    heights: ArrayLike
    bounds: tuple[float, float, float, float] | None = None
    crs: str | None = None


def write_raster(raster: Raster, path: Path) -> Path:
    """Writes the array as raw floats, and returns a VRT that describes them."""
    heights = height_grid(raster.heights)
    rows, columns = heights.shape
    placement = ""
    if raster.bounds is not None:
        west, south, east, north = map(float, raster.bounds)
        if not (west < east and south < north):
            raise ValueError("bounds must be west, south, east and north, in that order")
        grid = (west, (east - west) / columns, 0, north, 0, (south - north) / rows)
        placement = f"<GeoTransform>{', '.join(map(repr, grid))}</GeoTransform>"
    if raster.crs is not None:
        if raster.bounds is None:
            raise ValueError("a raster with a crs needs bounds too")
        placement += f"<SRS>{escape(str(raster.crs))}</SRS>"

    heights.tofile(path.with_suffix(".bin"))
    path.with_suffix(".vrt").write_text(
        f'<VRTDataset rasterXSize="{columns}" rasterYSize="{rows}">{placement}'
        '<VRTRasterBand dataType="Float32" band="1" subClass="VRTRawRasterBand">'
        f'<SourceFilename relativeToVRT="1">{path.with_suffix(".bin").name}</SourceFilename>'
        "</VRTRasterBand></VRTDataset>",
        encoding="utf-8",
    )
    return path.with_suffix(".vrt")
