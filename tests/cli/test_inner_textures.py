"""Textures that are inside a glTF source."""

import base64
import shutil
from pathlib import Path

import numpy as np
import pytest
from gltf_files import Gltf
from heightfields import read_image
from osgeo import gdal

pytestmark = pytest.mark.usefixtures("_in_own_folder")


@pytest.fixture(params=["view", "uri"])
def picture(talus, request, _in_own_folder):
    """Cooks level/a.gltf into a.talus, and returns its red texture's bytes."""
    image = gdal.GetDriverByName("MEM").Create("", 4, 4, 3)
    image.GetRasterBand(1).WriteArray(np.full((4, 4), 255))
    gdal.Translate("red.png", image)
    picture = Path("red.png").read_bytes()
    Path("red.png").unlink()
    model = Gltf([(0, 0, 0), (0, 0, 90), (90, 0, 0)])
    place = {"uri": "data:image/png;base64," + base64.b64encode(picture).decode()}
    model["images"] = [{}, place if request.param == "uri" else {"bufferView": model.view(picture)}]
    model["textures"] = [{"source": 1}]
    model["materials"] = [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]
    model.primitive["material"] = 0
    talus.run("cook", model.save("level/a.gltf"), "-o", "a.talus")
    return picture


def test_an_export_finds_it_where_the_source_was_or_beside_the_archive(talus, picture):
    for _ in range(2):
        assert not talus.json("export", "a.talus", "-o", "out/a.obj")["warnings"]
        assert Path("out/a_0.png").read_bytes() == picture
        if Path("level/a.gltf").exists():
            shutil.move("level/a.gltf", "a.gltf")
    Path("a.gltf").unlink()
    assert "a.gltf" in talus.json("export", "a.talus", "-o", "out/a.obj")["warnings"][0]


@pytest.mark.usefixtures("picture")
def test_the_viewer_draws_it(talus):
    camera = "--eye=20,-20,10", "--look=20,-19,0", "--size=16x16"
    assert not talus.json("render", "a.talus", "-o", "a.png", "--show=albedo", *camera)["warnings"]
    red, green, _ = read_image("a.png")[:3, 8, 8].astype(int)
    assert red > green + 100
