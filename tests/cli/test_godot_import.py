"""The scripts and steps for Terrain3D and HTerrain, run against models of the two plugins."""

import configparser
import re

import numpy as np
import pytest
from gdscript import PackedScene, Vector3
from godot_plugins import (
    Terrain3DMeshAsset,
    Terrain3DTextureAsset,
    editor_with_hterrain,
    editor_with_terrain3d,
)
from heightfields import ramp, write_raster
from photos import COLOURS, Photo
from planted_ground import (
    HOLE,
    LAYERS,
    SIZE,
    SOUTH,
    WEST,
    alps,
    export_to,
    instance_rows,
    layer_at,
    plant,
)


@pytest.fixture(scope="module")
def planted(talus, tmp_path_factory):
    return plant(talus, tmp_path_factory.mktemp("planted"))


def strip(talus, folder, columns, spacing):
    transform = (500000, spacing, 0, 5200000, 0, -spacing)
    raster = write_raster(folder / "a.tif", ramp, (columns, 4), transform)
    talus.run("bake", raster, "-o", folder / "a.talus")
    return export_to(talus, folder / "a.talus", folder / "out", "godot", "--plugin", "terrain3d")[0]


def run_terrain3d(project, prepare=lambda editor: None):
    editor = editor_with_terrain3d(project)
    prepare(editor)
    editor.run("res://out/import_terrain3d.gd")
    return editor.selected[0], editor.errors


def test_the_model_of_terrain3d_misplaces_slices_at_other_spacings(tmp_path):
    terrain = editor_with_terrain3d(tmp_path).selected[0]
    terrain.vertex_spacing = 0.9
    places = [terrain.region_at(Vector3(256 * i, 0, 0) * np.float32(0.9))[0] for i in range(5)]
    assert places == [0, 1, 2, 2, 4]


@pytest.mark.parametrize(("columns", "spacing"), [(1100, 0.9), (4400, 0.7)])
def test_terrain3d_gets_each_slice_in_its_own_region(talus, tmp_path, columns, spacing):
    about = strip(talus, tmp_path, columns, spacing)
    terrain, errors = run_terrain3d(tmp_path)
    assert not errors and terrain.vertex_spacing == pytest.approx(spacing)
    assert len(terrain.regions) == -(-columns // 256)
    for (x, z), region in terrain.regions.items():
        (tile,) = about["tiles"]
        east = about["origin"][0] + 256 * x * spacing
        north = about["origin"][1] - 256 * z * spacing
        assert east == pytest.approx(tile["west"] + region.corner[0] * spacing, abs=1e-6)
        assert north == pytest.approx(tile["south"] + 255 * spacing, abs=1e-6)
    assert terrain.saved == set(terrain.regions)


def test_terrain3d_is_not_given_a_spacing_that_it_would_clamp(talus, tmp_path):
    strip(talus, tmp_path, 10, 0.1)
    terrain, errors = run_terrain3d(tmp_path)
    assert "--spacing" in errors[0] and not terrain.regions


def check_instances(placed, rows):
    """`placed` has each instance's kind and transform."""
    found = [[kind, *at.origin, at.basis.angle, at.basis.scale[1]] for kind, at in placed]
    assert len(rows) > 100
    assert np.allclose(sorted(found), sorted(rows.tolist()), atol=1e-3)


def test_terrain3d_gets_its_textures_meshes_and_instances(talus, planted, tmp_path):
    about, _ = export_to(talus, planted, tmp_path / "out", "godot")
    terrain, errors = run_terrain3d(tmp_path)
    textures, meshes = terrain.assets.textures, terrain.assets.meshes
    assert not errors and [asset.name for asset in textures] == LAYERS
    assert all(asset.albedo_texture.resource_path for asset in textures)
    colours = [asset.albedo_texture.image.pixels[0, 0].tolist() for asset in textures]
    assert colours[1:4] == [[40, 128, 64, 255], [0, 200, 0, 255], [120, 128, 64, 255]]
    # The shader takes metres, times a half, times uv_scale.
    assert 8 * 0.5 * textures[2].uv_scale == 1
    assert [asset.name for asset in meshes] == ["pine", "tuft", "boulder"]
    assert [list(asset.scene_file.node.mesh.span) for asset in meshes] == [
        [0, 20],
        [0, 0.5],
        [0, 2],
    ]
    placed = [item for region in terrain.regions.values() for item in region.instances]
    check_instances(placed, instance_rows(tmp_path / "out", about))


def test_godot_is_told_that_the_tables_are_not_translations(talus, planted, tmp_path):
    export_to(talus, planted, tmp_path / "out", "godot")
    (table,) = (tmp_path / "out").rglob("*.csv")
    settings = configparser.ConfigParser()
    settings.read(f"{table}.import")
    assert settings["remap"]["importer"] == '"keep"'


def test_terrain3d_keeps_the_assets_that_it_has(talus, planted, tmp_path):
    export_to(talus, planted, tmp_path / "out", "godot")
    texture, mesh = Terrain3DTextureAsset(), Terrain3DMeshAsset()
    mesh.name, mesh.scene_file = "spruce", PackedScene()

    def prepare(editor):
        editor.selected[0].assets.set_texture(0, texture)
        editor.selected[0].assets.set_mesh_asset(0, mesh)

    assets = run_terrain3d(tmp_path, prepare)[0].assets
    assert (assets.textures[0], assets.meshes[0]) == (texture, mesh)
    assert (len(assets.textures), len(assets.meshes)) == (6, 3)


def ground_of(about, corner, scale, shape):
    """Each pixel's metres from the south-west sample, and whether it is on the terrain."""
    row, column = np.indices(shape)
    east = about["origin"][0] + float(corner[0]) + column * scale[0] - WEST
    north = about["origin"][1] - (float(corner[2]) + row * scale[2]) - SOUTH
    is_hole = (east == 2 * HOLE[0]) & (north == 2 * HOLE[1])
    return east, north, (east < 2 * SIZE[0]) & (north < 2 * SIZE[1]) & ~is_hole


@pytest.mark.parametrize("has_photo", [False, True])
def test_hterrain_gets_any_height_every_layer_and_holes(talus, planted, tmp_path, has_photo):
    photo = Photo(WEST - 11, SOUTH - 11, side=240, square=30)
    options = ["--imagery", photo.write(tmp_path / "photo.tif", 1)] if has_photo else []
    about, _ = export_to(talus, planted, tmp_path / "out", "godot", "--tile-size", 65, *options)
    editor = editor_with_hterrain(tmp_path)
    editor.run("res://out/import_hterrain.gd")
    terrains = editor.root.find_children("*", "HTerrain")
    assert not editor.errors and len(terrains) == 2
    layers_seen = set()
    for terrain in terrains:
        data = terrain.data
        assert data.is_saved and terrain.owner is editor.root
        east, north, solid = ground_of(about, terrain.global_position, terrain.map_scale, (65, 65))
        assert abs(data.heights - alps(east, north))[solid].max() < 0.025
        colours = data.get_image(data.CHANNEL_COLOR).pixels
        assert ((colours[..., 3] >= 128) == solid).all()
        plain = solid & photo.is_plain(east + WEST, north + SOUTH, 3)
        expected = COLOURS[photo.square_at(east + WEST, north + SOUTH)][plain] if has_photo else 255
        assert abs(colours[plain, :3].astype(int) - expected).max() <= 2

        assert terrain.shader_type == "MultiSplat16Lite"
        assert len(terrain.texture_set.albedo.images) == len(LAYERS)
        weights = np.dstack([image.pixels for image in data.maps[data.CHANNEL_SPLAT]])
        assert weights.shape[2] == 16 and (weights.sum(axis=2) == 255).all()
        layer, is_clear = layer_at(alps(east, north))
        assert (weights.argmax(axis=2) == layer)[solid & is_clear].all()
        layers_seen |= set(layer[solid & is_clear])
    assert len(layers_seen) == len(LAYERS)

    names = [kind["name"] for kind in about["kinds"]]
    groups = editor.root.find_children("*", "MultiMeshInstance3D")
    placed = [(names.index(node.name), at) for node in groups for at in node.multimesh.transforms]
    check_instances(placed, instance_rows(tmp_path / "out", about))


def test_hterrains_dialog_can_take_the_steps_numbers(talus, planted, tmp_path):
    about, _ = export_to(talus, planted, tmp_path / "out", "godot", "--plugin", "hterrain")
    text = " ".join(about["steps"])
    typed = np.array(re.search(r"heights from (\S+) to ([\d.]+)", text).groups(), float)
    low, high = np.clip(typed, -2000, 2000).round(2)
    scale = np.array(re.search(r"map scale \((.*?)\)", text)[1].split(","), float)
    lift = re.search(r"at Y ([-\d.]+)", text)
    for tile in about["tiles"]:
        codes = np.fromfile(tmp_path / "out" / tile["file"], "<u2").reshape(tile["height"], -1)
        heights = (float(lift[1]) if lift else 0) + scale[1] * (low + (high - low) * codes / 65535)
        east, north, solid = ground_of(about, tile["position"], scale, codes.shape)
        assert abs(heights - alps(east, north))[solid].max() < 0.035
