"""Runs an editor script in Godot 4's GDScript as Python, against models of Godot's classes.

It covers the part of the language that talus's scripts use. The models have only the members that
Godot's class reference documents, so a misspelt one fails.
"""

import ast
import json
import re
import struct
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from types import SimpleNamespace

import numpy as np
from heightfields import read_image

BUILT_IN_METHODS = {
    (list, "size"): len,
    (list, "is_empty"): lambda items: not items,
    (dict, "has"): dict.__contains__,
    (str, "path_join"): lambda folder, file: f"{folder}/{file}",
    (str, "get_base_dir"): lambda path: path.rpartition("/")[0],
    (str, "get_file"): lambda path: path.rpartition("/")[2],
    (str, "get_basename"): lambda path: path.rpartition(".")[0],
    (str, "validate_node_name"): lambda name: re.sub(r'[.:@/"%]', "_", name),
    (str, "split_floats"): lambda text, mark: [float(cell) for cell in text.split(mark)],
}


def member(value, name):
    if method := BUILT_IN_METHODS.get((type(value), name)):
        return lambda *arguments: method(value, *arguments)
    return value[name] if isinstance(value, dict) else getattr(value, name)


class MemberLookups(ast.NodeTransformer):
    def visit_Attribute(self, node):
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load):
            return node
        return ast.Call(ast.Name("member", ast.Load()), [node.value, ast.Constant(node.attr)], [])


def compile_script(path):
    text = re.sub(r"^(@tool|extends \w+)$", "", path.read_text(), flags=re.M)
    text = re.sub(r"^(\s*)(var|const) ", r"\1", text, flags=re.M).replace(" := ", " = ")
    text = "from __future__ import annotations" + re.sub(r"^func ", "def ", text, flags=re.M)
    return compile(ast.fix_missing_locations(MemberLookups().visit(ast.parse(text))), path, "exec")


class Object:
    """Subclasses list their properties as class attributes. Setting any other fails."""

    def __setattr__(self, name, value):
        assert hasattr(type(self), name), f"{type(self).__name__} has no property {name}"
        super().__setattr__(name, value)

    @classmethod
    def new(cls):
        return cls()

    def is_class(self, name):
        return any(kind.__name__ == name for kind in type(self).__mro__)


class Resource(Object):
    resource_path = ""

    def take_over_path(self, path):
        self.resource_path = path


class Node(Object):
    name, owner, global_position, children = "", None, None, ()

    def add_child(self, node, _readable_name=False):
        self.children = (*self.children, node)

    def find_children(self, _pattern, kind):
        return [child for child in self.children if child.is_class(kind)]

    def free(self):
        pass


def Vector3(x, y, z):
    return np.array([x, y, z], np.float32)


Vector3.UP = Vector3(0, 1, 0)


@dataclass
class Basis:
    axis: np.ndarray = field(default_factory=lambda: Vector3.UP)
    angle: float = 0
    scale: np.ndarray = field(default_factory=lambda: Vector3(1, 1, 1))

    def scaled(self, scale):
        return Basis(self.axis, self.angle, self.scale * scale)


@dataclass
class Transform3D:
    basis: Basis
    origin: np.ndarray


@dataclass
class Color:
    r: float
    g: float
    b: float
    a: float = 1

    def linear_to_srgb(self):
        linear = np.array([self.r, self.g, self.b])
        curve = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
        return Color(*curve, self.a)


class Image(Resource):
    """`pixels` has rows, columns and channels. Of an EXR file, only the size is read."""

    FORMAT_RGBA8, INTERPOLATE_LANCZOS = 5, 4
    pixels, file, has_mipmaps = None, None, False

    @staticmethod
    def create(width, height, _mipmaps=False, _format=FORMAT_RGBA8):
        image = Image()
        image.pixels = np.zeros((height, width, 4), np.uint8)
        return image

    @staticmethod
    def load_from_file(path):
        if path.suffix == ".exr":
            window = path.read_bytes().split(b"dataWindow\0box2i\0")[1]
            image = Image.create(*np.add(struct.unpack_from("<2i", window, 12), 1))
        else:
            image = Image()
            image.pixels = np.moveaxis(read_image(path), 0, -1)
        image.file = path.name
        return image

    def get_width(self):
        return self.pixels.shape[1]

    def get_height(self):
        return self.pixels.shape[0]

    def fill(self, colour):
        self.pixels[:] = np.rint(255 * np.array([colour.r, colour.g, colour.b, colour.a]))

    def convert(self, _format):
        missing = 4 - self.pixels.shape[2]
        self.pixels = np.pad(self.pixels, [(0, 0), (0, 0), (0, missing)], constant_values=255)

    def resize(self, width, height, _interpolation):
        rows = np.arange(height) * self.get_height() // height
        self.pixels = self.pixels[rows][:, np.arange(width) * self.get_width() // width]

    def generate_mipmaps(self):
        self.has_mipmaps = True

    def copy_from(self, other):
        self.pixels = other.pixels.copy()

    def duplicate(self):
        copy = Image()
        copy.copy_from(self)
        return copy

    def blit_rect_mask(self, source, mask, rect, corner):
        assert (rect, corner) == ((0, 0, source.get_width(), source.get_height()), (0, 0))
        self.pixels = np.where(mask.pixels[..., 3:] != 0, source.pixels, self.pixels)

    def fix_alpha_edges(self):
        """It changes only the colours of transparent pixels."""

    def layout(self):
        return self.pixels.shape, self.has_mipmaps


class ImageTexture(Resource):
    image = None

    @staticmethod
    def create_from_image(image):
        texture = ImageTexture()
        texture.image = image
        return texture


class Texture2DArray(Resource):
    images = ()

    def create_from_images(self, images):
        assert len({image.layout() for image in images}) == 1
        self.images = images


class SphereMesh(Resource):
    radius = height = rings = radial_segments = None


class CylinderMesh(Resource):
    top_radius = bottom_radius = height = rings = radial_segments = None


class StandardMaterial3D(Resource):
    albedo_color = None


class SurfaceTool(Object):
    span = material = None

    def append_from(self, shape, _surface, transform):
        """Godot's primitives lie about their centre."""
        self.span = transform.origin[1] + np.array([-0.5, 0.5]) * shape.height

    def set_material(self, material):
        self.material = material

    def commit(self):
        return SimpleNamespace(span=self.span, material=self.material)


class MeshInstance3D(Node):
    mesh = None


class PackedScene(Resource):
    node = None

    def pack(self, node):
        self.node = node

    def instantiate(self):
        return self.node


class MultiMesh(Resource):
    TRANSFORM_3D = 1
    transform_format, mesh, instance_count, transforms = 0, None, 0, ()

    def set_instance_transform(self, index, transform):
        assert self.transform_format == self.TRANSFORM_3D
        assert index == len(self.transforms) < self.instance_count
        self.transforms = (*self.transforms, transform)


class MultiMeshInstance3D(Node):
    multimesh = None


class TextFile:
    def __init__(self, path):
        self.lines, self.position = path.read_text().splitlines(), 0

    def get_line(self):
        self.position += 1
        return self.lines[self.position - 1]

    def get_position(self):
        return self.position

    def get_length(self):
        return len(self.lines)


class Editor:
    """A project in `folder`. `resources` and `classes` are what its plugins and assets provide."""

    def __init__(self, folder, resources=None, classes=()):
        self.folder, self.resources = Path(folder), dict(resources or {})
        self.classes = {kind.__name__: kind for kind in classes}
        self.root, self.selected, self.errors = Node(), [], []

    def path(self, name):
        return self.folder / PurePosixPath(name.removeprefix("res://"))

    def save(self, resource, name):
        assert self.path(name).parent.is_dir()
        self.resources[name] = resource
        return 0

    def run(self, script):
        space = SimpleNamespace
        names = {
            **globals(),
            **{"true": True, "false": False, "null": None, "OK": 0},
            **{"mini": min, "maxi": max, "maxf": max},
            "nearest_po2": lambda value: 1 << (value - 1).bit_length(),
            "Rect2i": lambda *numbers: numbers,
            "Vector2i": lambda *numbers: numbers,
            "push_error": self.errors.append,
            "load": self.resources.__getitem__,
            "get_script": lambda: space(resource_path=script),
            "JSON": space(parse_string=lambda text: json.loads(text, parse_int=float)),
            "ClassDB": space(instantiate=lambda name: self.classes[name]()),
            "ProjectSettings": space(globalize_path=self.path),
            "ResourceSaver": space(save=self.save),
            "ResourceLoader": space(exists=lambda name, _kind="": name in self.resources),
            "FileAccess": space(
                READ=1,
                open=lambda name, _mode: TextFile(self.path(name)),
                get_file_as_string=lambda name: self.path(name).read_text(),
            ),
            "DirAccess": space(
                dir_exists_absolute=lambda name: self.path(name).is_dir(),
                make_dir_recursive_absolute=lambda name: self.path(name).mkdir(parents=True),
            ),
            "EditorInterface": space(
                get_selection=lambda: space(get_selected_nodes=lambda: self.selected),
                get_edited_scene_root=lambda: self.root,
                get_resource_filesystem=lambda: space(scan=lambda: None),
                mark_scene_as_unsaved=lambda: None,
            ),
        }
        exec(compile_script(self.path(script)), names)
        names["_run"]()
