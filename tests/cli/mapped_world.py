"""Small maps on small ground, built into worlds. Places are metres east and north of a corner."""

import json
import struct
from collections import defaultdict
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np
from osgeo import gdal, osr
from painted_world import SOUTH, WEST, Landscape
from road_graph import read_edges

ALL = "[roads]\n[water]\n[buildings]\n"


def flat(*_):
    return 100


def write_dem(path, height, side, step):
    count = side // step + 1
    north, east = np.mgrid[count - 1 : -1 : -1, :count] * float(step)
    raster = gdal.GetDriverByName("GTiff").Create(str(path), count, count, 1, gdal.GDT_Float32)
    raster.SetGeoTransform((WEST - step / 2, step, 0, SOUTH + side + step / 2, 0, -step))
    raster.SetProjection("EPSG:32633")
    raster.GetRasterBand(1).WriteArray(height(east, north) + 0 * east)
    raster.FlushCache()


def write_osm(path, ways):
    """Each is (points, tags), and one point makes a node."""
    utm, degrees = osr.SpatialReference(), osr.SpatialReference()
    utm.ImportFromEPSG(32633)
    degrees.SetFromUserInput("OGC:CRS84")
    to_degrees = osr.CoordinateTransformation(utm, degrees)
    numbers, node_tags, lines = {}, {}, []
    for number, (points, tags) in enumerate(ways, 1):
        text = "".join(f"<tag k={quoteattr(k)} v={quoteattr(v)}/>" for k, v in tags.items())
        nodes = [numbers.setdefault(tuple(point), len(numbers) + 1) for point in points]
        if len(nodes) == 1:
            node_tags[nodes[0]] = text
        else:
            references = "".join(f'<nd ref="{node}"/>' for node in nodes)
            lines.append(f'<way id="{number}">{references}{text}</way>')
    nodes = []
    for (east, north), node in numbers.items():
        lon, lat, _ = to_degrees.TransformPoint(WEST + east, SOUTH + north)
        nodes.append(
            f'<node id="{node}" lon="{lon:.7f}" lat="{lat:.7f}">{node_tags.get(node, "")}</node>'
        )
    Path(path).write_text("\n".join(['<osm version="0.6">', *nodes, *lines, "</osm>"]))


def ring(west, south, width, depth=None):
    east, north = west + width, south + (depth or width)
    return [(west, south), (east, south), (east, north), (west, north), (west, south)]


def glb_parts(data):
    (size,) = struct.unpack_from("<I", data, 12)
    return json.loads(data[20 : 20 + size]), data[28 + size :]


def accessor_values(gltf, buffer, number):
    accessor = gltf["accessors"][number]
    view = gltf["bufferViews"][accessor["bufferView"]]
    kind = {5123: "<u2", 5125: "<u4", 5126: "<f4"}[accessor["componentType"]]
    parts = {"SCALAR": 1, "VEC2": 2, "VEC3": 3}[accessor["type"]]
    start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
    return np.frombuffer(buffer, kind, accessor["count"] * parts, start).reshape(-1, parts)


def read_glb(path):
    """By material: triangles' corners in metres east, north and up, and their UVs."""
    gltf, buffer = glb_parts(Path(path).read_bytes())

    def values(number):
        return accessor_values(gltf, buffer, number)

    corners, uvs = defaultdict(list), defaultdict(list)
    for node in gltf.get("nodes", []):
        for part in gltf["meshes"][node["mesh"]]["primitives"] if "mesh" in node else []:
            triangles = values(part["indices"]).reshape(-1, 3)
            points = values(part["attributes"]["POSITION"]) + node.get("translation", np.zeros(3))
            name = gltf["materials"][part["material"]]["name"]
            corners[name].append((points[:, [0, 2, 1]] * (1, -1, 1))[triangles])
            uvs[name].append(values(part["attributes"]["TEXCOORD_0"])[triangles])
    return {name: (np.concatenate(corners[name]), np.concatenate(uvs[name])) for name in corners}


def heights_over(triangles, point):
    """Of every triangle over or under a point, from the lowest."""
    a, b, c = (triangles[:, i, :2] - point for i in range(3))
    shares = np.column_stack([np.cross(b, c), np.cross(c, a), np.cross(a, b)])
    whole = shares.sum(1)
    inside = (np.abs(whole) > 1e-6) & (shares * np.sign(whole)[:, None] > 0).all(1)
    return np.sort((shares[inside] * triangles[inside, :, 2]).sum(1) / whole[inside])


class Built:
    """A world in `folder`, as its Unreal export has it."""

    def __init__(self, talus, folder, height, ways, tables=ALL, side=600, step=4):
        self.talus, self.folder, self.tables = talus, Path(folder), tables
        self.folder.mkdir(exist_ok=True)
        write_dem(self.folder / "dem.tif", height, side, step)
        write_osm(self.folder / "map.osm", ways)
        self.archive, self.export = self.folder / "world.talus", self.folder / "unreal"
        self.build()

    def build(self, *options):
        (self.folder / "world.toml").write_text(
            'ground.sources = "dem.tif"\nbake.spacing = 2\ndata.osm = "map.osm"\n'
            f'export = {{ to = "unreal", output = "unreal" }}\n{self.tables}'
        )
        self.summary = self.talus.json("build", self.folder / "world.toml", *options)
        self.landscape = Landscape(self.export)
        self.heights = self.landscape.heights()
        about = self.landscape.about
        self.corner = np.array([about["west"] - WEST, about["south"] - SOUTH, 0])
        return self.summary

    def ground(self, east, north):
        """At samples."""
        x, y = ((np.asarray(at) - self.corner[i]) / 2 for i, at in enumerate((east, north)))
        return self.heights[np.rint(y).astype(int), np.rint(x).astype(int)]

    def paint(self, east, north):
        x, y = np.rint(((east, north) - self.corner[:2]) / 2).astype(int)
        weights = self.landscape.weights()
        return max(weights, key=lambda name: weights[name][y, x])

    def edges(self):
        edges = read_edges(self.export)
        for edge in edges:
            edge.points = edge.points + self.corner
        return edges

    def road(self, east, north, span=None):
        """The height of the nearest centre line."""
        points = np.concatenate([e.every(0.5) for e in self.edges() if span in (None, e.span)])
        return points[np.hypot(*(points[:, :2] - (east, north)).T).argmin(), 2]

    def triangles(self, part, *materials):
        meshes = read_glb(self.export / f"features/{part}.glb")
        return np.concatenate([meshes[name][0] for name in materials or meshes]) + self.corner
