"""Small glTF files, made from arrays."""

import base64
import json
from pathlib import Path

import numpy as np

COMPONENTS = {"float32": 5126, "uint16": 5123, "uint32": 5125}
TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}


class Gltf(dict):
    """One node with one mesh, if `corners` (three for each triangle) are given."""

    def __init__(self, corners=None):
        super().__init__(asset={"version": "2.0"}, scenes=[{"nodes": [0]}], nodes=[{"mesh": 0}])
        self.update(accessors=[], bufferViews=[], buffers=[])
        self.primitive = {"attributes": {"POSITION": 0}}
        self["meshes"] = [{"primitives": [self.primitive]}]
        if corners is not None:
            self.accessor(corners)

    def view(self, data):
        self["buffers"].append({"uri": "data:;base64," + base64.b64encode(data).decode()})
        self["bufferViews"].append({"buffer": len(self["buffers"]) - 1, "byteLength": len(data)})
        return len(self["bufferViews"]) - 1

    def accessor(self, rows, kind="float32", sparse=False):
        values = np.array(rows, kind).reshape(len(rows), -1)
        data = {"bufferView": self.view(values.tobytes())}
        if sparse:
            places = np.flatnonzero(values.any(axis=1)).astype("uint16")
            indices = {"bufferView": self.view(places.tobytes()), "componentType": 5123}
            others = {"bufferView": self.view(values[places].tobytes())}
            data = {"sparse": {"count": len(places), "indices": indices, "values": others}}
        shape = {"count": len(values), "type": TYPES[values.shape[1]]}
        self["accessors"].append(data | shape | {"componentType": COMPONENTS[kind]})
        return len(self["accessors"]) - 1

    def centred(self, centre):
        self.update(extensionsRequired=["CESIUM_RTC"])
        self.update(extensions={"CESIUM_RTC": {"center": list(centre)}})
        return self

    def save(self, name="a.gltf", encoding="utf-8"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(json.dumps(self, ensure_ascii=False), encoding)
        return name
