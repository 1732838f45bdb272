"""Generated ground for the tests of bake and of the engine exports, and ways to read it back."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from osgeo import gdal, osr

gdal.UseExceptions()

RAMP_TRANSFORM = (500000, 10, 0, 5200000, 0, -10)
# Half a step of the archive, and float32's own rounding.
ROUNDING = 0.0052


def ramp(east, north):
    return 500 + 0.1 * (east - 500000) + 0.05 * (5200000 - north)


def waves(east, north):
    return ramp(east, north) + 40 * np.sin(east / 90) * np.cos(north / 70)


def centres(transform, width, height):
    column, row = np.meshgrid(np.arange(width) + 0.5, np.arange(height) + 0.5)
    t = transform
    return t[0] + t[1] * column + t[2] * row, t[3] + t[4] * column + t[5] * row


def write_raster(path, heights=ramp, size=(256, 256), transform=RAMP_TRANSFORM, crs="EPSG:32633"):
    """`heights` is an array, north first, or a function of east and north."""
    values = heights(*centres(transform, *size)) if callable(heights) else heights
    rows, columns = values.shape
    file = gdal.GetDriverByName("GTiff").Create(str(path), columns, rows, 1, gdal.GDT_Float32)
    file.SetGeoTransform(transform)
    if crs:
        reference = osr.SpatialReference()
        reference.SetFromUserInput(crs)
        file.SetSpatialRef(reference)
    file.GetRasterBand(1).WriteArray(values)
    file.FlushCache()
    return path


def read_image(path):
    return gdal.Open(str(path)).ReadAsArray()


@dataclass
class Baked:
    """A heightfield as GDAL reads its GeoTIFF export, north first."""

    archive: Path
    summary: dict
    heights: np.ndarray
    east: np.ndarray
    north: np.ndarray
    crs: osr.SpatialReference

    def off_from(self, surface):
        return np.abs(self.heights - surface(self.east, self.north))


def bake(talus, folder, *arguments, name="baked"):
    archive, image = folder / f"{name}.talus", folder / f"{name}.export.tif"
    summary = talus.json("bake", *arguments, "-o", archive)
    talus.run("export", archive, "-o", image, "--to", "geotiff", "--whole-ground")
    file = gdal.Open(str(image))
    east, north = centres(file.GetGeoTransform(), file.RasterXSize, file.RasterYSize)
    heights = file.ReadAsArray().astype(float)
    return Baked(archive, summary, heights, east, north, file.GetSpatialRef())
