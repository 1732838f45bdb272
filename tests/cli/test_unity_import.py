"""Unity's editor script, compiled with Mono and run against a model of Unity's API."""

import json
import os
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from heightfields import read_image
from mapped_world import Built, flat, read_glb, ring
from planted_ground import HOLE, LAYERS, SIZE, alps, export_to, instance_rows, layer_at, plant


def run_importer(export, **environment):
    """Returns the objects of the scene, and the warnings."""
    if not shutil.which("mcs"):
        (pytest.fail if "CI" in os.environ else pytest.skip)("mono-mcs is not installed")
    project = export.with_name(f"project{len(environment)}")
    copy = shutil.copytree(export, project / "export")
    for path in copy.glob("*.png"):
        pixels = read_image(path)
        channels = np.broadcast_to(pixels, (4, *pixels.shape[-2:]))
        size = struct.pack("<2i", *pixels.shape[:-3:-1])
        path.write_bytes(size + np.moveaxis(channels, 0, -1).tobytes())
    sources = [Path(__file__).with_name("unity_model.cs"), copy / "Editor/TalusImporter.cs"]
    compiler = ["mcs", "-define:UNITY_2022_2_OR_NEWER", "-out:editor.exe", *sources]
    subprocess.run(compiler, cwd=project, check=True, timeout=120)
    printed = subprocess.check_output(
        ["mono", "editor.exe", "export/import.json"],
        cwd=project,
        env={**os.environ, **environment},
        timeout=120,
    )
    return json.loads(printed).values()


def xyz(vector):
    return np.array([vector[axis] for axis in "xyz"])


class Tile:
    def __init__(self, item):
        self.data, self.corner = item["Terrain"]["terrainData"], xyz(item["Transform"]["position"])
        self.neighbours, self.size = item["Terrain"]["neighbours"], xyz(self.data["size"])
        side = self.data["heightmapResolution"]
        levels = np.reshape(self.data["levels"], (side, side))
        self.heights = self.corner[1] + levels / 32766 * self.size[1]

    def places(self, count):
        """Metres east and north of `count` points a side, from edge to edge, as [z, x]."""
        north, east = np.indices((count, count)) / (count - 1) * self.size[0]
        return east + self.corner[0], north + self.corner[2]

    def height_at(self, fractions):
        """On quads that are split from south-west to north-east."""
        (i, u), (j, v) = (divmod(fractions[k] * (len(self.heights) - 1), 1) for k in (0, 2))
        (a, b), (c, d) = self.heights[int(j) : int(j) + 2, int(i) : int(i) + 2]
        return a + (b - a) * u + (d - b) * v if u > v else a + (c - a) * v + (d - c) * u


@pytest.fixture(scope="module")
def imported(talus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unity")
    about, summary = export_to(
        talus, plant(talus, folder), folder / "out", "unity", "--tile-size", 65
    )
    scene, warnings = run_importer(folder / "out")
    assert not warnings
    return [Tile(item) for item in scene if "Terrain" in item], folder / "out", about, summary


def on_ground(east, north):
    is_hole = (east == 2 * HOLE[0]) & (north == 2 * HOLE[1])
    return (east <= 2 * SIZE[0] - 2) & (north <= 2 * SIZE[1] - 2) & ~is_hole


def test_the_stated_step_is_the_one_that_unity_keeps(imported):
    tiles, _, about, summary = imported
    step = summary["height_step_m"]
    assert step == about["engine"]["height_step"] == pytest.approx(tiles[0].size[1] / 32766)
    for tile in tiles:
        east, north = tile.places(65)
        errors = abs(tile.heights - alps(east, north))[on_ground(east, north)]
        # Half of Unity's step, and half of the file's.
        assert 0.5 * step < errors.max() <= 0.75 * step + 0.001


def test_layers_holes_and_neighbours(imported):
    west, east = imported[0]
    assert [at and at["x"] for at in west.neighbours + east.neighbours] == [
        *(None, None, 128, None),
        *(0, None, None, None),
    ]
    for tile in west, east:
        weights = np.reshape(tile.data["weights"], (64, 64, len(LAYERS)))
        layer, is_clear = layer_at(alps(*tile.places(64)))
        assert (weights.argmax(axis=2) == layer)[is_clear & on_ground(*tile.places(64))].all()
        corners = on_ground(*tile.places(65))
        quads = corners[1:, 1:] & corners[1:, :-1] & corners[:-1, 1:] & corners[:-1, :-1]
        assert (np.reshape(tile.data["solid"], (64, 64)) == quads).all()
        assert tile.data["terrainLayers"][2]["diffuseTexture"]["asset"] == "layer2.png"


def mesh_height(prefab):
    heights = [vertex["y"] for vertex in prefab["MeshFilter"]["sharedMesh"]["vertices"]]
    assert min(heights) == 0
    return max(heights)


def test_trees_stand_on_the_heights_that_unity_keeps(imported):
    tiles, folder, about, _ = imported
    heights = []
    for tile in tiles:
        for tree in tile.data["trees"]:
            at = xyz(tree["position"])
            foot = tile.corner[1] + at[1] * tile.size[1]
            assert foot == pytest.approx(tile.height_at(at), abs=0.002)
            heights.append(
                mesh_height(tile.data["treePrototypes"][tree["prototypeIndex"]]["prefab"])
            )
    kinds = instance_rows(folder, about)[:, 0].tolist()
    assert sorted(heights) == [2] * kinds.count(2) + [20] * kinds.count(0)
    assert set(heights) == {2, 20}


def test_grass_becomes_details_where_it_was_scattered(imported):
    tiles, folder, about, _ = imported
    total = 0
    for tile in tiles:
        (prototype,), (counts,) = tile.data["detailPrototypes"], tile.data["details"]
        assert mesh_height(prototype["prototype"]) == 0.5 and prototype["useInstancing"]
        assert prototype["prototype"]["Renderer"]["sharedMaterial"]["enableInstancing"]
        assert tile.data["detailScatterMode"] == "InstanceCountMode"
        side = tile.data["detailResolution"]
        cells = np.argwhere(np.reshape(counts, (side, side)))
        north, east = ((cells + 0.5) * tile.size[0] / side + tile.corner[[2, 0]]).T
        assert (abs(alps(east, north) - 3100) < 230).all()
        total += sum(counts)
    assert total == instance_rows(folder, about)[:, 0].tolist().count(1) > 50


def test_models_are_turned_onto_the_terrain_and_collide(talus, tmp_path):
    ways = [
        ([(20, 30), (170, 30)], {"highway": "residential"}),
        (ring(130, 60, 20), {"building": "yes"}),
        (ring(30, 100, 40), {"natural": "water"}),
    ]
    built = Built(talus, tmp_path, flat, ways, side=200)
    export_to(talus, built.archive, tmp_path / "out", "unity")
    scene, warnings = run_importer(tmp_path / "out", GLTF_IMPORTER="glTFast")
    models = {item["asset"].removeprefix("feature_"): item for item in scene if item["asset"]}
    assert not warnings
    assert {name: "MeshCollider" in item for name, item in models.items()} == {
        "roads.glb": True,
        "water.glb": False,
        "buildings.glb": True,
    }
    meshes = read_glb(tmp_path / "out/features/buildings.glb").values()
    east, north, _ = np.concatenate([corners for corners, _ in meshes]).reshape(-1, 3).T
    # glTF's z runs south. glTFast and UnityGLTF negate x, and a yaw turns z towards x.
    x, z, yaw = -east, -north, np.radians(models["buildings.glb"]["Transform"]["yaw"])
    placed = np.array([x * np.cos(yaw) + z * np.sin(yaw), z * np.cos(yaw) - x * np.sin(yaw)])
    centre = (placed.min(axis=1) + placed.max(axis=1)) / 2
    assert centre + built.corner[:2] == pytest.approx([140, 70], abs=0.5)

    scene, warnings = run_importer(tmp_path / "out")
    assert len(warnings) == 3 and "Install glTFast" in warnings[0]
    assert any("Terrain" in item for item in scene)
