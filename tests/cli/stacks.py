"""Small sources to stack, in the current folder. Places are metres east and north of one corner."""

import csv
import io
from pathlib import Path

import numpy as np
from rasters import centres, moved, write

UTM = "EPSG:32633"
WEST, SOUTH = 500_000, 5_199_000
# EGM96 at that corner. It changes by under 0.1 m within a few kilometres.
GEOID = 47.74


def level(height):
    return lambda east, north: height + 0 * east


def dem(path, height, corner=(0, 0), pixels=64, pixel=10, crs=UTM, **options):
    """`height` is a function of east and north, and gives NaN for a void."""
    grid = (WEST + corner[0], pixel, 0, SOUTH + corner[1] + pixels * pixel, 0, -pixel)
    east, north = centres(grid, (pixels, pixels))
    write(Path(path), height(east - WEST, north - SOUTH), grid, crs, **options)
    return path


def dem_in_degrees(path, height, pixels=100, pixel=0.001, crs="EPSG:4326"):
    """It has the corner in its middle."""
    (longitude,), (latitude,) = moved(WEST, SOUTH)
    grid = (longitude - pixels * pixel / 2, pixel, 0, latitude + pixels * pixel / 2, 0, -pixel)
    east, north = moved(*centres(grid, (pixels, pixels)), "EPSG:4326", UTM)
    write(Path(path), height(east - WEST, north - SOUTH).reshape(pixels, pixels), grid, crs)
    return path


def mesh(path, height, corner=(0, 0), side=100, quads=1):
    """An OBJ file, which has no CRS."""
    north, east = np.mgrid[: quads + 1, : quads + 1].reshape(2, -1) * side / quads
    east, north = east + corner[0], north + corner[1]
    points = np.column_stack([WEST + east, SOUTH + north, height(east, north)])
    lines = ["v {:.3f} {:.3f} {:.3f}".format(*point) for point in points]
    for first in (
        row * (quads + 1) + column + 1 for row in range(quads) for column in range(quads)
    ):
        lines.append(f"f {first} {first + 1} {first + quads + 2}")
        lines.append(f"f {first} {first + quads + 2} {first + quads + 1}")
    Path(path).write_text("\n".join(lines) + "\n")
    return path


def query(talus, terrain, points, *options, columns="x,y"):
    table = columns + "\n" + "".join(f"{float(x)!r},{float(y)!r}\n" for x, y in points)
    answer = talus.run("query", terrain, *options, input=table).stdout
    return np.array([float(row["height"] or "nan") for row in csv.DictReader(io.StringIO(answer))])


def heights(talus, terrain, places):
    return query(talus, terrain, np.add(places, (WEST, SOUTH)), "--crs", UTM)
