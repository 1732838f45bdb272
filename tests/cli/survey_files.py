"""Writes small surveys. Places are metres east and north of a corner in UTM zone 33."""

import csv
import io
import json
from pathlib import Path

import numpy as np
from osgeo import gdal

WEST, SOUTH = 500_000, 5_200_000


def slope(east, north):
    return 500 + 0.1 * east + 0.05 * north


def ring(east, north, side):
    return [(east, north), (east + side, north), (east + side, north + side), (east, north + side)]


PLACES = [*ring(0, 0, 100), *np.random.default_rng(2).uniform(1, 99, (80, 2)).round(3)]
POINTS = [(east, north, round(slope(east, north), 4)) for east, north in PLACES]


def on_map(points):
    return [(WEST + east, SOUTH + north, *height) for east, north, *height in points]


def put(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def rows(form="{x:.3f},{y:.3f},{z}", points=None):
    placed = on_map(POINTS) if points is None else points
    return "".join(form.format(x=x, y=y, z=z, n=n) + "\n" for n, (x, y, z) in enumerate(placed, 1))


def table(path="points.csv", points=POINTS):
    return put(path, "easting,northing,height\n" + rows(points=on_map(points)))


def vectors(path, kind, shapes, fields=None, **options):
    """In the format that the path's ending names. `fields` has one dict for each shape."""

    def coordinates(shape):
        if kind == "Polygon":
            return [on_map([*part, part[0]]) for part in shape]
        return on_map([shape])[0] if kind == "Point" else on_map(shape)

    features = [
        {
            "type": "Feature",
            "properties": own,
            "geometry": {"type": kind, "coordinates": coordinates(shape)},
        }
        for shape, own in zip(shapes, fields or [{}] * len(shapes), strict=True)
    ]
    crs = {"type": "name", "properties": {"name": "EPSG:32633"}}
    text = json.dumps({"type": "FeatureCollection", "crs": crs, "features": features})
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    gdal.VectorTranslate(str(path), text, **{"layerName": Path(path).stem, **options})
    return path


def entity(kind, layer, *groups):
    """Each group is a code and its value; a point's value is its coordinates."""
    text = f"0\n{kind}\n8\n{layer}\n"
    for code, value in groups:
        parts = value if isinstance(value, tuple) else (value,)
        text += "".join(f"{code + 10 * axis}\n{part}\n" for axis, part in enumerate(parts))
    return text


def flat_polyline(layer, places, elevation=0, closed=True):
    corners = [(10, place) for place in on_map(places)]
    return entity("LWPOLYLINE", layer, (70, int(closed)), (38, elevation), *corners)


def polyline(layer, points):
    vertices = "".join(entity("VERTEX", layer, (10, point), (70, 32)) for point in on_map(points))
    return entity("POLYLINE", layer, (70, 8)) + vertices + entity("SEQEND", layer)


def drawing(path, entities, header="", tables="", blocks=""):
    sections = {"HEADER": header, "TABLES": tables, "BLOCKS": blocks, "ENTITIES": entities}
    text = "".join(f"0\nSECTION\n2\n{name}\n{body}0\nENDSEC\n" for name, body in sections.items())
    return put(path, text + "0\nEOF\n")


def north_first(points):
    return " ".join(" ".join(map(str, (y, x, *z))) for x, y, *z in on_map(points))


def landxml(path, body):
    head = '<Units><Metric linearUnit="meter"/></Units><CoordinateSystem epsgCode="32633"/>'
    return put(path, f"<LandXML>{head}{body}</LandXML>")


def heights_at(talus, terrain, places):
    """At places on the map, with NaN where there is no ground."""
    asked = "x,y\n" + "".join(f"{x},{y}\n" for x, y in places)
    answers = csv.DictReader(io.StringIO(talus.run("query", terrain, input=asked).stdout))
    return np.array([float(row["height"] or "nan") for row in answers])
