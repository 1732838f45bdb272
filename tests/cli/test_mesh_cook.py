"""Real meshes and rasters, cooked into the local frame."""

import pytest

MESHES = [
    "bad_muskau.dxf",
    "delft/ground.obj",
    "delft/testarea.city.json",
    "delft/testarea.obj",
    "game_terrain.fbx",
    "landxml/m3_road_surface.xml",
    "landxml/m3_terrain.xml",
    "landxml/subdivision_feet.xml",
    "mdal_tin.ply",
    "truck_town/town_model.gltf",
    "yokosuka_tinrelief.gml",
]


@pytest.mark.parametrize("name", MESHES)
def test_a_real_mesh_holds_its_bound(talus, data, tmp_path, name):
    source, archive = data / "mesh" / name, tmp_path / "a.talus"
    summary = talus.json("cook", source, "-o", archive, "--max-error", 0.1)
    assert summary["frame"] == "local"
    assert 0 < summary["error_reached_m"] <= 0.1
    assert talus.json("verify", archive, "--source", source)["passed"]
    assert talus.json("cook", source, "-o", archive, "--max-error", 0.1)["cells_made"] == 0


def test_the_faults_of_a_real_tin_are_counted(talus, data, tmp_path):
    summary = talus.json("cook", data / "mesh/mdal_tin.ply", "-o", tmp_path / "a.talus")
    assert summary["faces_turned_up"] == 532
    assert summary["zero_area_faces_dropped"] > 7000
    assert summary["t_junctions_closed"] > 0


def test_a_raster_in_degrees_keeps_its_voids_and_its_bound(talus, data, tmp_path):
    source, archive = data / "dem/N42E001.hgt.zip", tmp_path / "a.talus"
    area = ["--around", "1.5,42.6", "--size", 20000]
    summary = talus.json("cook", source, "-o", archive, "--frame", "local", "--max-error", 20, *area)
    assert summary["void_pixels"] > 0
    assert talus.json("verify", archive, "--source", source, *area)["passed"]
