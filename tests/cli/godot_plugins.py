"""Models of what Terrain3D 1.0 and HTerrain 1.8 do with the calls of an import script."""

import math
from types import SimpleNamespace

import numpy as np
from gdscript import Color, Editor, Image, Node, Resource


class Terrain3DTextureAsset(Resource):
    name, uv_scale = "New Texture", 0.1
    albedo_texture = albedo_color = normal_texture = None


class Terrain3DMeshAsset(Resource):
    name, scene_file, lod_count, lod0_range = "New Mesh", None, 1, 128.0


class Terrain3DAssets:
    def __init__(self):
        self.textures, self.meshes = [], [Terrain3DMeshAsset()]
        self.get_texture_count, self.get_mesh_count = self.textures.__len__, self.meshes.__len__
        self.get_mesh_asset = self.meshes.__getitem__

    def set_texture(self, number, asset):
        self.textures[number : number + 1] = [asset]
        textures = [item.albedo_texture for item in self.textures if item.albedo_texture]
        assert len({texture.image.layout() for texture in textures}) <= 1

    def set_mesh_asset(self, number, asset):
        self.meshes[number : number + 1] = [asset]


class Terrain3DRegion:
    def __init__(self, file, corner):
        self.file, self.corner, self.instances, self.is_modified = file, corner, [], False

    def set_modified(self, is_modified):
        self.is_modified = is_modified


class Terrain3D(Node):
    """It stands for its `data` and its `instancer` too. Its arithmetic is in 32-bit floats."""

    data_directory, vertex_spacing, region_size = "res://data", 1.0, 256
    assets = material = regions = saved = None
    data = instancer = property(lambda self: self)

    def __init__(self):
        self.assets, self.material, self.regions = Terrain3DAssets(), SimpleNamespace(), {}

    def change_region_size(self, size):
        self.region_size = size

    def region_at(self, position):
        samples = position[[0, 2]] / np.float32(self.vertex_spacing)
        return tuple(np.floor(samples / np.float32(self.region_size)).astype(int))

    def import_images(self, images, position, offset, scale):
        assert (len(images), offset, scale) == (3, 0, 1)
        assert len({image.pixels.shape[:2] for image in images if image}) == 1
        spacing = np.float32(self.vertex_spacing)
        for row in range(0, images[0].get_height(), self.region_size):
            for column in range(0, images[0].get_width(), self.region_size):
                corner = position / spacing + np.array([column, 0, row], np.float32)
                place = self.region_at(corner * spacing)
                assert min(place) >= -16 and max(place) < 16
                self.regions[place] = Terrain3DRegion(images[0].file, (column, row))

    def add_transforms(self, mesh, transforms):
        if mesh < self.assets.get_mesh_count():
            for transform in transforms:
                self.regions[self.region_at(transform.origin)].instances.append((mesh, transform))

    def get_regions_active(self):
        return list(self.regions.values())

    def save_directory(self, _folder):
        self.saved = {place for place, region in self.regions.items() if region.is_modified}


def editor_with_terrain3d(project):
    editor = Editor(project, classes=[Terrain3DTextureAsset, Terrain3DMeshAsset])
    editor.selected = [Terrain3D()]
    return editor


class HTerrainData:
    CHANNEL_HEIGHT, CHANNEL_SPLAT, CHANNEL_COLOR = 0, 2, 3

    def __init__(self, editor):
        self.editor, self.heights, self.is_saved = editor, None, False
        self.maps = {self.CHANNEL_SPLAT: [], self.CHANNEL_COLOR: []}

    def _edit_import_maps(self, inputs):
        given = inputs[self.CHANNEL_HEIGHT]
        assert given["path"].endswith(".raw") and given["bit_depth"] == 16
        codes = np.fromfile(
            self.editor.path(given["path"]), ">u2" if given["big_endian"] else "<u2"
        )
        span = given["max_height"] - given["min_height"]
        self.heights = (
            given["min_height"] + span * codes.reshape(math.isqrt(len(codes)), -1) / 65535
        )
        self._edit_add_map(self.CHANNEL_SPLAT).fill(Color(1, 0, 0, 0))
        self._edit_add_map(self.CHANNEL_COLOR).fill(Color(1, 1, 1))
        return True

    def _edit_add_map(self, channel):
        self.maps[channel].append(Image.create(*self.heights.shape))
        return self.maps[channel][-1]

    def get_map_count(self, channel):
        return len(self.maps[channel])

    def get_image(self, channel, index=0):
        return self.maps[channel][index]

    def notify_full_change(self):
        images = [image for maps in self.maps.values() for image in maps]
        assert all(image.pixels.shape == (*self.heights.shape, 4) for image in images)

    def save_data(self, folder):
        self.is_saved = self.editor.path(folder).is_dir()
        return self.is_saved


class HTerrainTextureSet(Resource):
    MODE_TEXTURE_ARRAYS, TYPE_ALBEDO_BUMP = 1, 0
    mode, albedo = 0, None

    def set_mode(self, mode):
        self.mode = mode

    def set_texture_array(self, kind, array):
        assert (self.mode, kind) == (self.MODE_TEXTURE_ARRAYS, self.TYPE_ALBEDO_BUMP)
        self.albedo = array


def editor_with_hterrain(project):
    class HTerrain(Node):
        map_scale = data = texture_set = None
        shader_type, parameters = "Classic4Lite", ()

        def set(self, key, _value):
            assert key == "data_directory"
            self.data = HTerrainData(editor)

        def get_data(self):
            return self.data

        def set_shader_type(self, name):
            self.shader_type = name

        def set_texture_set(self, textures):
            self.texture_set = textures

        def set_shader_param(self, name, value):
            self.parameters = (*self.parameters, (name, value))

    plugin = "res://addons/zylann.hterrain/"
    scripts = {"hterrain.gd": HTerrain, "hterrain_texture_set.gd": HTerrainTextureSet}
    editor = Editor(project, {plugin + name: kind for name, kind in scripts.items()})
    return editor
