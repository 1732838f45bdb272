"""Small inputs for recipes, and a reader of the Unreal export that goes by import.json alone."""

import json

import numpy as np
from osgeo import gdal, osr

gdal.UseExceptions()

WEST, SOUTH, SIDE = 500000, 5200000, 129


def write_ground(path, height):
    """A raster with centres 2 m apart from (WEST, SOUTH). `height` takes metres east and north."""
    north, east = np.mgrid[SIDE - 1 : -1 : -1, :SIDE] * 2.0
    raster = gdal.GetDriverByName("GTiff").Create(str(path), SIDE, SIDE, 1, gdal.GDT_Float32)
    raster.SetGeoTransform((WEST - 1, 2, 0, SOUTH + 2 * SIDE - 1, 0, -2))
    raster.SetProjection("EPSG:32633")
    raster.GetRasterBand(1).WriteArray(height(east, north))
    raster.FlushCache()


def feature(kind, points, **properties):
    points = [[WEST + east, SOUTH + north] for east, north in points]
    coordinates = {"Point": points[0], "LineString": points, "Polygon": [points + points[:1]]}[kind]
    geometry = {"type": kind, "coordinates": coordinates}
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def square(west, south, side, **properties):
    corners = [(0, 0), (side, 0), (side, side), (0, side)]
    return feature("Polygon", [(west + x, south + y) for x, y in corners], **properties)


def write_features(path, features):
    crs = {"type": "name", "properties": {"name": "EPSG:32633"}}
    path.write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": features}))


def statuses(summary):
    return {step["step"]: step["status"] for step in summary["steps"]}


class Landscape:
    """Arrays are indexed [north, east] from the south-west sample, without the engine's padding."""

    def __init__(self, folder):
        self.folder = folder
        self.about = json.loads((folder / "import.json").read_text())
        (self.tile,) = self.about["tiles"]
        self.spacing = self.about["spacing"]

    def image(self, name):
        columns, rows = self.about["ground_samples"]
        return gdal.Open(str(self.folder / name)).ReadAsArray()[::-1][:rows, :columns]

    def heights(self):
        lowest, highest = self.about["lowest"], self.about["highest"]
        return lowest + self.image(self.tile["file"]) / 65535 * (highest - lowest)

    def weights(self):
        names = [layer["name"] for layer in self.about["layers"]]
        return dict(zip(names, map(self.image, self.tile["weights"]), strict=True))

    def burn(self, vector, sql):
        """The samples that GDAL itself puts inside the features."""
        columns, rows = self.about["ground_samples"]
        crs = osr.SpatialReference()
        crs.SetFromUserInput(self.about["crs"])
        moved = gdal.VectorTranslate(
            "", str(vector), format="Memory", dstSRS=crs.ExportToWkt(), SQLStatement=sql
        )
        step = self.spacing
        raster = gdal.GetDriverByName("MEM").Create("", columns, rows)
        top = self.about["south"] + (rows - 0.5) * step
        raster.SetGeoTransform((self.about["west"] - step / 2, step, 0, top, 0, -step))
        raster.SetProjection(crs.ExportToWkt())
        gdal.RasterizeLayer(raster, [1], moved.GetLayer(), burn_values=[1])
        return raster.ReadAsArray()[::-1] == 1
