"""Grids that run west or south come out with north up, like their twins that run east and north."""

import json

import numpy as np
import pytest
from heightfields import read_image
from mapped_world import accessor_values, glb_parts, read_glb
from maszyna import MaszynaTerrain
from osgeo import gdal, osr
from planted_ground import export_to, instance_rows

SIZE = np.array([300, 40])
RULES = """
[[layer]]
name = "low"
[[layer]]
name = "high"
[[paint]]
layer = "high"
height = { above = 600 }
[[kind]]
name = "post"
[[scatter]]
kind = "post"
density = 5
turn = [30, 30]
"""
# Each CRS, its twin, the twin's place for the south-west sample, and the compass bearing of what
# lies 30 degrees from the CRS's x towards its y.
GRIDS = {
    "Lo29": ("EPSG:2053", "+proj=tmerc +lon_0=29 +ellps=WGS84", (20000, -2900000), 240),
    "Krovak": ("EPSG:5513", "EPSG:5514", (-740000, -1050000), 210),
}


def reference(text):
    crs = osr.SpatialReference()
    crs.SetFromUserInput(text)
    crs.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return crs


def moved(points, source, target):
    """By PROJ, to the centimetre."""
    shift = osr.CoordinateTransformation(reference(source), reference(target))
    return np.array(shift.TransformPoints(np.array(points, float).tolist()))[:, :2].round(2)


def slope(east, north):
    return 500 + 0.25 * east + 0.5 * north


class Ground:
    """A painted slope with a hole and a photo, at 2 m in `crs`."""

    def __init__(self, talus, folder, crs, twin, corner, bearing):
        self.crs, self.twin, self.corner, self.bearing = crs, twin, np.array(corner), bearing
        ends = self.in_crs([(0, 0), 2 * (SIZE - 1)])
        x, y = (np.arange(low, high + 1, 2) for low, high in np.sort(ends, axis=0).T)
        cells = np.dstack(np.meshgrid(x, y[::-1]))
        east, north = (moved(cells.reshape(-1, 2), crs, twin) - corner).T.reshape(2, len(y), -1)
        heights = np.where((east == 20) & (north == 10), np.nan, slope(east, north))
        rasters = {
            "dem.tif": (heights[None], gdal.GDT_Float32),
            "photo.tif": (np.array([east // 4, north, 0 * east + 150]), gdal.GDT_Byte),
        }
        for name, (bands, kind) in rasters.items():
            file = gdal.GetDriverByName("GTiff").Create(
                str(folder / name), len(x), len(y), len(bands), kind
            )
            file.SetGeoTransform((x[0] - 1, 2, 0, y[-1] + 1, 0, -2))
            file.SetSpatialRef(reference(crs))
            file.WriteArray(bands)
            file = None
        (folder / "rules.toml").write_text(RULES)
        self.folder, self.archive = folder, folder / "a.talus"
        talus.run("bake", folder / "dem.tif", "-o", self.archive, "--keep-holes")
        talus.run("paint", self.archive, folder / "rules.toml")

    def in_crs(self, points):
        return moved(self.corner + points, self.twin, self.crs)

    def write_feature(self, path, kind, shape, points, **properties):
        corners = [[*at, 700] for at in self.in_crs(points)]
        geometry = {"type": kind, "coordinates": shape(corners)}
        feature = {"type": "Feature", "properties": properties, "geometry": geometry}
        crs = {"type": "name", "properties": {"name": self.crs}}
        path.write_text(
            json.dumps({"type": "FeatureCollection", "crs": crs, "features": [feature]})
        )
        return path


@pytest.fixture(scope="module", params=GRIDS)
def ground(request, talus, tmp_path_factory):
    return Ground(talus, tmp_path_factory.mktemp("turned"), *GRIDS[request.param])


def south_first(folder, name):
    return read_image(folder / name)[..., ::-1, :][..., : SIZE[1], : SIZE[0]].astype(int)


def test_unreals_images_instances_and_coordinates(talus, ground, tmp_path):
    photo = ("--imagery", ground.folder / "photo.tif")
    about, summary = export_to(talus, ground.archive, tmp_path / "out", "unreal", *photo)
    assert "north up" in str(summary["notes"]) and not summary["warnings"]
    assert about["ground_samples"] == SIZE.tolist()
    assert about["origin"] == [about["west"], about["south"]] == ground.corner.tolist()
    assert (moved([about["origin"]], about["crs"], ground.crs) == ground.in_crs([(0, 0)])).all()

    (tile,) = about["tiles"]
    north, east = 2 * np.indices(SIZE[::-1])
    holes = south_first(tmp_path / "out", tile["holes"]) > 0
    assert np.argwhere(holes).tolist() == [[5, 10]]
    assert read_image(tmp_path / "out" / tile["holes"])[0].all(), "the padding is in the north"
    step = (about["highest"] - about["lowest"]) / 65535
    heights = about["lowest"] + step * south_first(tmp_path / "out", tile["file"])
    assert abs(heights - slope(east, north))[~holes].max() <= step
    is_high = south_first(tmp_path / "out", tile["weights"][1]) > 127
    assert (is_high == (heights > 600))[abs(heights - 600) > 20].all()
    red, green, *_ = south_first(tmp_path / "out", tile["colour"])
    assert max(abs(red - east // 4).max(), abs(green - north).max()) <= 1

    _, x, y, z, yaw, _ = instance_rows(tmp_path / "out", about).T
    assert len(x) == summary["instances"] > 10 and "instances_off_the_edge" not in summary
    assert z / 100 == pytest.approx(slope(x / 100, -y / 100), abs=0.02)
    # A yaw runs clockwise from east.
    assert yaw + 90 == pytest.approx(ground.bearing, abs=0.1)


@pytest.mark.parametrize("engine", ["unity", "godot"])
def test_resampled_tiles_rise_to_the_north_east(talus, ground, tmp_path, engine):
    about, _ = export_to(
        talus, ground.archive, tmp_path / "out", engine, "--spacing", 3, "--tile-size", 65
    )
    tile = about["engine"].get("hterrain", about)["tiles"][1]
    codes = np.fromfile(tmp_path / "out" / tile["file"], "<u2").reshape(65, 65)
    codes = (codes if engine == "unity" else codes[::-1])[: about["ground_samples"][1]]
    north, east = 3 * np.indices(codes.shape)
    west, south = (tile["west"], tile["south"]) - ground.corner
    heights = about["lowest"] + codes / 65535 * (about["highest"] - about["lowest"])
    assert abs(heights - slope(west + east, south + north)).max() < 0.011


def test_features_are_turned_and_still_face_up(talus, ground, tmp_path):
    triangle = [(100, 10), (160, 10), (100, 50), (100, 10)]
    plot = ground.write_feature(tmp_path / "plot.geojson", "Polygon", lambda ring: [ring], triangle)
    export_to(talus, ground.archive, tmp_path / "out", "unity", "--features", plot)
    (area,) = json.loads((tmp_path / "out/features/plot.json").read_text())["features"]
    assert {(x, z) for x, _, z in area["vertices"]} == set(triangle)
    first, second, third = np.array(area["vertices"])[area["triangles"]]
    assert np.cross(second - first, third - first)[1] > 0


def test_buildings_are_turned_and_their_roofs_face_up(talus, ground, tmp_path):
    plan = [(100, 20), (120, 20), (120, 50), (100, 50), (100, 20)]
    ground.write_feature(
        tmp_path / "house.geojson", "Polygon", lambda ring: [[at[:2] for at in ring]], plan
    )
    (tmp_path / "world.toml").write_text(
        f'ground.sources = "{ground.folder}/dem.tif"\nbake.spacing = 2\n'
        'buildings.source = "house.geojson"\nexport = { to = "godot", output = "out" }\n'
    )
    talus.run("build", tmp_path / "world.toml")
    about = json.loads((tmp_path / "out/import.json").read_text())
    meshes = read_glb(tmp_path / "out/features/buildings.glb").values()
    faces = np.concatenate([corners for corners, _ in meshes])
    points = faces.reshape(-1, 3)[:, :2] + about["origin"] - ground.corner
    assert [*points.min(axis=0), *points.max(axis=0)] == pytest.approx([100, 20, 120, 50], abs=1)
    top = faces[faces[..., 2].mean(axis=1).argmax()]
    assert np.cross(top[1] - top[0], top[2] - top[0])[2] > 0


@pytest.fixture(scope="module")
def cooked(talus, ground):
    archive = ground.folder / "mesh.talus"
    talus.run("cook", ground.folder / "dem.tif", "-o", archive, "--frame", "local", "--keep-holes")
    return archive


def glb_faces(path):
    """Triangles' corners as eastings, northings and heights, and what the file says of itself."""
    extras = glb_parts(path.read_bytes())[0]["asset"]["extras"]
    return np.concatenate([faces for faces, _ in read_glb(path).values()]) + extras[
        "origin"
    ], extras


def check_upright(ground, faces):
    a, b, c = faces.transpose(1, 0, 2)
    areas = np.cross(b - a, c - a)[:, 2] / 2
    east, north, up = (faces.reshape(-1, 3) - [*ground.corner, 0]).T
    assert areas.min() > -0.01
    # The rim may be level, since it lies beyond the outermost samples.
    assert abs(up - slope(east, north)).max() < 1
    return areas.sum()


def test_models_have_north_up_and_their_faces_up(talus, ground, cooked, tmp_path):
    whole = pytest.approx(4 * SIZE.prod(), rel=0.04)
    assert "north up" in str(talus.json("export", cooked, "-o", tmp_path / "a.glb")["notes"])
    faces, extras = glb_faces(tmp_path / "a.glb")
    assert check_upright(ground, faces) == whole
    assert (moved([ground.corner], extras["crs"], ground.crs) == ground.in_crs([(0, 0)])).all()

    talus.run("export", cooked, "-o", tmp_path / "a.obj")
    rows = [line.split() for line in (tmp_path / "a.obj").read_text().splitlines()]
    points, normals = (np.array([r[1:] for r in rows if r[0] == w], float) for w in ("v", "vn"))
    corners = [[int(word.split("/")[0]) - 1 for word in r[1:]] for r in rows if r[0] == "f"]
    assert check_upright(ground, points[corners]) == whole
    assert np.median(normals / normals[:, 2:], axis=0) == pytest.approx([-0.25, -0.5, 1], abs=0.1)

    origin = talus.json("export", cooked, "-o", tmp_path / "a.ehf")["origin_m"]
    terrain = MaszynaTerrain(tmp_path / "a.ehf")
    tiles = [terrain.tile(key) for key in terrain.measures if key[0] == terrain.levels - 1]
    faces = np.concatenate([tile.positions[tile.triangles] for tile in tiles])
    assert len(tiles) > 1
    assert check_upright(ground, faces[..., [0, 2, 1]] * (1, -1, 1) + [*origin, 0]) == whole


def test_a_draped_model_lies_on_the_turned_ground(talus, ground, cooked, tmp_path):
    triangle = [(100, 10), (160, 10), (100, 50), (100, 10)]
    plot = ground.write_feature(
        tmp_path / "plot.geojson", "Polygon", lambda ring: [[at[:2] for at in ring]], triangle
    )
    talus.run("drape", cooked, plot, "-o", tmp_path / "plot.glb")
    talus.run("export", cooked, "-o", tmp_path / "a.glb")
    faces, extras = glb_faces(tmp_path / "plot.glb")
    assert check_upright(ground, faces) == pytest.approx(1200, abs=1)
    assert extras["crs"] == glb_faces(tmp_path / "a.glb")[1]["crs"]


def test_3d_tiles_face_up(talus, cooked, tmp_path):
    options = "--to", "3dtiles", "--uncompressed", "--geoid=none"
    talus.run("export", cooked, "-o", tmp_path / "out", *options)
    data = max((path.read_bytes() for path in (tmp_path / "out").rglob("*.glb")), key=len)
    gltf, buffer = glb_parts(data)
    ((part,),) = (mesh["primitives"] for mesh in gltf["meshes"])
    corners = accessor_values(gltf, buffer, part["indices"]).reshape(-1, 3)
    points, normals = (
        accessor_values(gltf, buffer, part["attributes"][name]) for name in ("POSITION", "NORMAL")
    )
    a, b, c = points[corners].transpose(1, 0, 2)
    facing = np.cross(b - a, c - a).sum(axis=0)
    assert facing[1] > 0
    assert np.median(normals, axis=0) == pytest.approx(facing / np.linalg.norm(facing), abs=0.1)
