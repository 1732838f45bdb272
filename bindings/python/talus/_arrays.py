"""NumPy arrays as sources."""

from collections.abc import Sequence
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


def crs_text(crs: object) -> str:
    """A CRS as talus takes it, from text, an EPSG number, or an object of pyproj or rasterio."""
    if hasattr(crs, "to_wkt"):
        return str(crs.to_wkt())
    return f"EPSG:{crs}" if isinstance(crs, int | np.integer) else str(crs)


_EAST_NAMES = ("x", "lon", "longitude", "easting")
_NORTH_NAMES = ("y", "lat", "latitude", "northing")


def _axes(heights: Any) -> tuple[Any, Any] | None:
    """The dimensions that run east and north, if `heights` is an xarray with such coordinates."""
    named = {str(dim).lower(): dim for dim in getattr(heights, "dims", ()) if dim in heights.coords}
    east, north = ([named[n] for n in names if n in named] for names in (_EAST_NAMES, _NORTH_NAMES))
    return (east[0], north[0]) if east and north else None


def north_up(heights: Any) -> Any:
    """An xarray with its northern row and western column first. Other arrays stay as they are."""
    if (axes := _axes(heights)) is None:
        return heights
    east, north = axes
    single = [dim for dim in heights.dims if dim not in axes and heights.sizes[dim] == 1]
    ordered = heights.squeeze(single).sortby(east).sortby(north, ascending=False)
    return ordered.transpose(..., north, east)


def _edge_and_step(coordinate: Any) -> tuple[float, float]:
    centres = np.asarray(coordinate, np.float64)
    step = (centres[-1] - centres[0]) / max(len(centres) - 1, 1)
    slip = np.abs(centres - centres[0] - step * np.arange(len(centres))).max()
    if not slip < 0.1 * abs(step):
        raise ValueError(f"the coordinate {coordinate.name} must have two or more even steps")
    return float(centres[0] - step / 2), float(step)


def _declared_crs(heights: Any, east: object) -> object:
    """As rioxarray and the CF conventions keep it."""
    for coordinate in heights.coords.values():
        for key in ("crs_wkt", "spatial_ref"):
            if key in coordinate.attrs:
                return coordinate.attrs[key]
    in_degrees = str(east).lower().startswith("lon")
    return heights.attrs.get("crs", "EPSG:4326" if in_degrees else None)


@dataclass(frozen=True)
class Raster:
    """Heights in metres, with NaN or a mask for voids.

    `bounds` are the outer edges of the pixels, as west, south, east and north in `crs`, and the
    northern row comes first. In their place, `transform` takes a column and a row to a pixel's
    corner: it is rasterio's Affine, or GDAL's six numbers. An xarray needs neither.
    """

    heights: ArrayLike
    bounds: tuple[float, float, float, float] | None = None
    crs: object = None
    transform: Any = None


def _geotransform(raster: Raster, heights: Any) -> Sequence[float] | None:
    """GDAL's six numbers."""
    if raster.transform is not None:
        if raster.bounds is not None:
            raise ValueError("a raster has either bounds or a transform")
        given = raster.transform
        six = tuple(map(float, given.to_gdal() if hasattr(given, "to_gdal") else given))
        if len(six) != 6 or not abs(six[1] * six[5] - six[2] * six[4]) > 0:
            raise ValueError("transform must be an Affine, or the six numbers of a geotransform")
        return six
    if raster.bounds is not None:
        west, south, east, north = map(float, raster.bounds)
        if not (west < east and south < north):
            raise ValueError("bounds must be west, south, east and north, in that order")
        rows, columns = np.shape(heights)
        return (west, (east - west) / columns, 0, north, 0, (south - north) / rows)
    if (axes := _axes(heights)) is None:
        return None
    (west, across), (north, down) = (_edge_and_step(heights.coords[axis]) for axis in axes)
    return (west, across, 0, north, 0, down)


def write_raster(raster: Raster, path: Path) -> Path:
    """Writes the array as raw floats, and returns a VRT that describes them."""
    given: Any = north_up(raster.heights) if raster.transform is None else raster.heights
    heights = height_grid(given)
    rows, columns = heights.shape
    crs = raster.crs
    if (axes := _axes(given)) is not None:
        crs = _declared_crs(given, axes[0]) if crs is None else crs
        heights = np.where(
            heights == np.float32(given.attrs.get("_FillValue", np.nan)), np.nan, heights
        )
    placement = ""
    if (grid := _geotransform(raster, given)) is not None:
        placement = f"<GeoTransform>{', '.join(map(repr, grid))}</GeoTransform>"
    if crs is not None:
        if grid is None:
            raise ValueError("a raster with a crs needs bounds or a transform too")
        placement += f"<SRS>{escape(crs_text(crs))}</SRS>"

    heights.tofile(path.with_suffix(".bin"))
    path.with_suffix(".vrt").write_text(
        f'<VRTDataset rasterXSize="{columns}" rasterYSize="{rows}">{placement}'
        '<VRTRasterBand dataType="Float32" band="1" subClass="VRTRawRasterBand">'
        f'<SourceFilename relativeToVRT="1">{path.with_suffix(".bin").name}</SourceFilename>'
        "</VRTRasterBand></VRTDataset>",
        encoding="utf-8",
    )
    return path.with_suffix(".vrt")
