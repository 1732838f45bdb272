"""Ways in which exporters bend glTF, none of which may change or lose the ground."""

import base64
import json
import struct

import pytest

POSITIONS = struct.pack("<12f", 0, 0, 0, 10, 0, 0, 10, 1, -10, 0, 1, -10)
RAISED_CORNER = struct.pack("<3f", 0, 7, 0)
BUFFER = POSITIONS + struct.pack("<6H", 0, 1, 2, 0, 2, 3) + RAISED_CORNER
DRACO = {"attributes": {"POSITION": 0}, "extensions": {"KHR_draco_mesh_compression": {}}}


def model(whole=int, surface=None, stride=None, primitives=(), meshes=()):
    sparse = {
        "count": whole(1),
        "indices": {"bufferView": whole(1), "componentType": whole(5123)},
        "values": {"bufferView": whole(1), "byteOffset": whole(12)},
    }
    ground = {"attributes": {"POSITION": whole(0), "NORMAL": None}, "indices": 1, "material": 0}
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [ground, *primitives]}, *meshes],
        "materials": [{"name": "grass", "pbrMetallicRoughness": surface}],
        "textures": [{}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "sparse": sparse},
            {"bufferView": 2, "componentType": 5123, "count": 6, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": 48},
            {"buffer": 0, "byteOffset": 48, "byteLength": 24},
            {"buffer": 0, "byteOffset": 48, "byteLength": 12, "byteStride": stride},
        ],
        "buffers": [{"uri": "data:;base64," + base64.b64encode(BUFFER).decode()}],
    }


@pytest.mark.parametrize(
    "habit",
    [
        {},
        {"whole": float},
        {"stride": 2},
        {"surface": {"baseColorFactor": [1, 1, 1], "metallicRoughnessTexture": {}}},
        {"surface": {"baseColorTexture": None}},
        {"surface": {"baseColorTexture": {"index": 0.0}}},
        {"primitives": [DRACO | {"mode": 0}]},
        {"meshes": [{"primitives": [DRACO]}]},
    ],
)
def test_the_ground_is_the_same(talus, tmp_path, habit):
    (tmp_path / "a.gltf").write_text(json.dumps(model(**habit)))
    summary = talus.json("info", tmp_path / "a.gltf")
    assert (summary["triangles"], summary["highest_m"]) == (2, 7)
