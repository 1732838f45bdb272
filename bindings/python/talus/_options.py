"""The options of each job. Written by `scripts/build update_reference`."""

# fmt: off
# ruff: noqa: E501

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict

Text = str | os.PathLike[str]
Repeated = Text | list[Any] | tuple[float, ...]


class _Callbacks(TypedDict, total=False):
    progress: Callable[[str, float], object] | None


class SourceOptions(TypedDict, total=False):
    source_crs: Text | None
    encoding: str | None
    nodata: float | None
    z_scale: float | None
    z_offset: float | None
    geoid: Text | None
    bounds: Sequence[float] | str | None
    around: Sequence[float] | str | None
    size: float | None
    priority: Literal["finest", "order"] | None
    blend: float | None
    fill_distance: int | None
    outside_height: float | None


class HeightmapOptions(TypedDict, total=False):
    pixel_size: float | None
    black_white: Sequence[float] | str | None
    raw_size: Sequence[int] | str | None
    raw_type: Literal["u8", "u16", "u16be", "i16", "f32"] | None
    first_row: Literal["north", "south"] | None
    rgb_encoding: Literal["mapbox", "terrarium", "gsi"] | None


class MeshOptions(TypedDict, total=False):
    up: Literal["y", "z"] | None
    axis_order: Literal["east-north", "north-east"] | None
    mesh_unit: float | None
    include: Repeated | None
    exclude: Repeated | None
    placed: bool | None
    keep_strays: bool | None
    weld: float | None
    snap_origins: float | None
    mesh_offsets: Text | None


class PointOptions(TypedDict, total=False):
    cloud_surface: Literal["ground", "top"] | None
    classes: Sequence[str] | None
    widest_gap: float | None


class SurveyOptions(TypedDict, total=False):
    columns: str | None
    height_field: str | None
    lines_are: Literal["breaklines", "contours", "boundary", "holes"] | None
    retriangulate: bool | None


class RunOptions(TypedDict, total=False):
    threads: int | None
    memory: str | None
    force: bool | None
    offline: bool | None
    quiet: bool | None
    json: bool | None


class SampleOptions(_Callbacks, RunOptions, total=False):
    size: int | None


class ClassifyOptions(_Callbacks, RunOptions, total=False):
    source_crs: Text | None
    unit: float | None
    z_scale: float | None
    format: Literal["las", "laz"] | None


class CookOptions(_Callbacks, SourceOptions, HeightmapOptions, MeshOptions, PointOptions, SurveyOptions, RunOptions, total=False):
    max_error: float | None
    frame: Literal["globe", "local"] | None
    crs: Text | None
    gzip: bool | None
    water: Text | None
    sea_level: float | None
    keep_holes: bool | None
    shard: Sequence[int] | str | None
    dry_run: bool | None


class BakeOptions(_Callbacks, SourceOptions, HeightmapOptions, MeshOptions, PointOptions, SurveyOptions, RunOptions, total=False):
    spacing: float | None
    crs: Text | None
    height_step: float | None
    keep_holes: bool | None
    shard: Sequence[int] | str | None


class PaintOptions(_Callbacks, SourceOptions, HeightmapOptions, MeshOptions, PointOptions, SurveyOptions, RunOptions, total=False):
    show_rules: Literal["shape", "osm"] | None
    osm: Text | None
    refresh: bool | None
    mesh: Repeated | None
    shard: Sequence[int] | str | None


class EditOptions(_Callbacks, RunOptions, total=False):
    pass


class DrapeOptions(_Callbacks, RunOptions, total=False):
    tolerance: float | None
    lift: float | None
    span: bool | None
    width: float | None
    width_from: str | None
    widths: Mapping[str, float] | str | None
    outlines: bool | None
    shard: Sequence[int] | str | None
    dxf_unit: Literal["m", "ft", "us-ft"] | None
    layer: Repeated | None
    where: str | None
    source_crs: Text | None
    encoding: str | None


class PolygonsOptions(_Callbacks, RunOptions, total=False):
    layer: Repeated | None
    where: str | None
    properties: Sequence[str] | None
    source_crs: Text | None
    encoding: str | None
    bounds: Sequence[float] | str | None
    layout: Literal["cesium", "draft"] | None
    terrain: Text | None
    shown_levels: bool | None
    height_range: Sequence[float] | str | None
    precision: float | None
    max_level: int | None
    frame: Literal["globe", "local"] | None
    shard: Sequence[int] | str | None


class ImageryOptions(_Callbacks, RunOptions, total=False):
    image_format: Literal["webp", "jpeg", "png"] | None
    quality: int | None
    level: int | None
    bounds: Sequence[float] | str | None
    attribution: str | None
    base_url: str | None
    frame: Literal["globe", "local"] | None
    crs: Text | None
    shard: Sequence[int] | str | None
    source_crs: Text | None
    priority: Literal["finest", "order"] | None
    bands: Sequence[str] | None
    stretch: Sequence[float] | str | None
    nodata: float | None
    keep_collars: bool | None


class BuildingsOptions(_Callbacks, RunOptions, total=False):
    layer: Repeated | None
    where: str | None
    properties: Sequence[str] | None
    source_crs: Text | None
    encoding: str | None
    height_from: str | None
    storey_height: float | None
    lod: float | None
    model_heights: Literal["checked", "own", "ground"] | None
    geoid: Text | None
    z_scale: float | None
    z_offset: float | None
    axis_order: Literal["east-north", "north-east"] | None


class ExportOptions(_Callbacks, RunOptions, total=False):
    to: Literal["cesium", "3dtiles", "unreal", "unity", "godot", "geotiff", "terrain-rgb", "gltf", "obj", "maszyna", "landxml", "dxf", "runtime"] | None
    gzip: bool | None
    full_levels: bool | None
    site: bool | None
    imagery: str | None
    attribution: str | None
    geoid: Text | None
    uncompressed: bool | None
    level: int | None
    bounds: Sequence[float] | str | None
    dxf_unit: Literal["m", "ft", "us-ft"] | None
    rgb_encoding: Literal["mapbox", "terrarium"] | None
    image_format: Literal["png", "webp"] | None
    tile_pixels: Literal[256, 512] | None
    base_url: str | None
    origin: Sequence[float] | str | None
    spacing: float | None
    whole_ground: bool | None
    tile_size: int | None
    height_range: Sequence[float] | str | None
    height_format: Literal["png", "r16"] | None
    edges: Literal["shared", "separate"] | None
    plugin: Literal["both", "terrain3d", "hterrain"] | None
    max_layers: int | None
    colour_scale: Literal[1, 2, 4, 8, 16] | None
    features: Repeated | None
    encoding: str | None


class MergeOptions(_Callbacks, RunOptions, total=False):
    pass


class BuildOptions(_Callbacks, RunOptions, total=False):
    check: bool | None
    refresh: bool | None


class InfoOptions(_Callbacks, SourceOptions, HeightmapOptions, MeshOptions, PointOptions, SurveyOptions, RunOptions, total=False):
    pass


class VerifyOptions(_Callbacks, SourceOptions, HeightmapOptions, MeshOptions, PointOptions, SurveyOptions, RunOptions, total=False):
    max_error: float | None
    error_map: Text | None


class RenderOptions(_Callbacks, HeightmapOptions, MeshOptions, PointOptions, SurveyOptions, RunOptions, total=False):
    path: Text | None
    frames: int | None
    supersample: int | None
    fov: float | None
    size: Sequence[int] | str | None
    water_level: float | None
    wave_height: float | None
    colour_by: str | None
    imagery: Text | None
    blend_map: Text | None
    edits: Repeated | None
    sun: Sequence[float] | str | None
    visibility: float | None
    shadows: Literal["on", "off"] | None
    vegetation: Literal["on", "off"] | None
    detail: float | None
    lod_factor: float | None
    seams: Literal["morph", "stitch", "open"] | None
    show: Literal["lit", "levels", "albedo", "normals", "mask"] | None
    wireframe: bool | None
    cache: str | None
    eye: Sequence[float] | str | None
    look: Sequence[float] | str | None
    offset: Repeated | None
    exaggerate: float | None
    surface: Literal["height", "mesh"] | None
    roads: Repeated | None
    polygons: Repeated | None
    frame: Literal["globe", "local"] | None
    source_crs: Text | None
    encoding: str | None
    nodata: float | None
    z_scale: float | None
    z_offset: float | None
    geoid: Text | None
    priority: Literal["finest", "order"] | None
    blend: float | None
    fill_distance: int | None
    outside_height: float | None


# For each job, the options whose one value has parts, and what stands between the parts.
SEPARATORS: dict[str, dict[str, str]] = {
    "sample": {},
    "classify": {},
    "cook": {"shard": "/", "bounds": ",", "around": ",", "black_white": ",", "raw_size": "x", "classes": ",", },
    "bake": {"shard": "/", "bounds": ",", "around": ",", "black_white": ",", "raw_size": "x", "classes": ",", },
    "paint": {"shard": "/", "bounds": ",", "around": ",", "black_white": ",", "raw_size": "x", "classes": ",", },
    "edit": {},
    "drape": {"shard": "/", },
    "polygons": {"properties": ",", "bounds": ",", "height_range": ",", "shard": "/", },
    "imagery": {"bounds": ",", "shard": "/", "bands": ",", "stretch": ",", },
    "buildings": {"properties": ",", },
    "export": {"bounds": ",", "origin": ",", "height_range": ",", },
    "merge": {},
    "build": {},
    "info": {"bounds": ",", "around": ",", "black_white": ",", "raw_size": "x", "classes": ",", },
    "verify": {"bounds": ",", "around": ",", "black_white": ",", "raw_size": "x", "classes": ",", },
    "render": {"size": "x", "sun": ",", "eye": ",", "look": ",", "black_white": ",", "raw_size": "x", "classes": ",", },
}

# For each job, the options that take no value.
FLAGS: dict[str, list[str]] = {
    "sample": ["--force", "--offline", "--quiet", "--json", ],
    "classify": ["--force", "--offline", "--quiet", "--json", ],
    "cook": ["--gzip", "--keep-holes", "--dry-run", "--placed", "--keep-strays", "--retriangulate", "--force", "--offline", "--quiet", "--json", ],
    "bake": ["--keep-holes", "--placed", "--keep-strays", "--retriangulate", "--force", "--offline", "--quiet", "--json", ],
    "paint": ["--refresh", "--placed", "--keep-strays", "--retriangulate", "--force", "--offline", "--quiet", "--json", ],
    "edit": ["--force", "--offline", "--quiet", "--json", ],
    "drape": ["--span", "--outlines", "--force", "--offline", "--quiet", "--json", ],
    "polygons": ["--shown-levels", "--force", "--offline", "--quiet", "--json", ],
    "imagery": ["--keep-collars", "--force", "--offline", "--quiet", "--json", ],
    "buildings": ["--force", "--offline", "--quiet", "--json", ],
    "export": ["--gzip", "--full-levels", "--site", "--uncompressed", "--whole-ground", "--force", "--offline", "--quiet", "--json", ],
    "merge": ["--force", "--offline", "--quiet", "--json", ],
    "build": ["--check", "--refresh", "--force", "--offline", "--quiet", "--json", ],
    "info": ["--placed", "--keep-strays", "--retriangulate", "--force", "--offline", "--quiet", "--json", ],
    "verify": ["--placed", "--keep-strays", "--retriangulate", "--force", "--offline", "--quiet", "--json", ],
    "render": ["--wireframe", "--placed", "--keep-strays", "--retriangulate", "--force", "--offline", "--quiet", "--json", ],
}
