"""The jobs. Each takes its command's options by name, with _ for -, and returns its summary.

True is a flag and None is the default. A tuple is one value with parts, as for `bounds`, and so is
a dict, as for `widths`; a list repeats the option, as for `include`. `progress` is called with a
stage and a fraction.
"""

import json
import os
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from talus import _core, _options
from talus._arrays import Raster, write_raster

PathLike = str | os.PathLike[str]
Source = PathLike | Raster | NDArray[Any]
Summary = dict[str, Any]
Progress = Callable[[str, float], object]


def as_text(value: object, separator: str = ",") -> str:
    if isinstance(value, Mapping):
        return ",".join(f"{key}={item}" for key, item in value.items())
    if isinstance(value, tuple | list | np.ndarray):
        return separator.join(map(as_text, value))
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


def as_arguments(command: str, options: Mapping[str, object]) -> list[str]:
    """Options as the command line has them. With "=", no value can be taken for an option."""
    arguments = []
    separators = _options.SEPARATORS[command]
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            arguments.append(flag)
        elif value is not None and value is not False:
            values = value if isinstance(value, list) and name not in separators else [value]
            if not all(texts := [as_text(item, separators.get(name, ",")) for item in values]):
                raise ValueError(f"{name} has an empty value")
            arguments += [f"{flag}={text}" for text in texts]
    return arguments


def run_arguments(arguments: Sequence[str], progress: Progress | None = None) -> Summary:
    summary: Summary = json.loads(_core.run([os.fsencode(text) for text in arguments], progress))
    return summary


def _run(
    command: str, inputs: Sequence[PathLike], given: Mapping[str, Any], **more: object
) -> Summary:
    options = {**given, **more}
    progress = options.pop("progress", None)
    summary = run_arguments(
        [command, *as_arguments(command, options), "--", *map(as_text, inputs)], progress
    )
    for warning in summary["warnings"]:
        warnings.warn(warning, stacklevel=3)
    return summary


def listed(sources: Source | Sequence[Source]) -> list[Source]:
    return list(sources) if isinstance(sources, list | tuple) else [sources]  # type: ignore[list-item]


@contextmanager
def _as_files(sources: Source | Sequence[Source]) -> Iterator[list[PathLike]]:
    with tempfile.TemporaryDirectory(prefix="talus-") as folder:
        yield [
            source
            if isinstance(source, str | os.PathLike)
            else write_raster(
                source if isinstance(source, Raster) else Raster(source), Path(folder, f"array-{i}")
            )
            for i, source in enumerate(listed(sources))
        ]


def sample(output: PathLike, **options: Unpack[_options.SampleOptions]) -> Summary:
    """Writes a generated landscape as a GeoTIFF."""
    return _run("sample", [output], options)


def cook(
    sources: Source | Sequence[Source],
    output: PathLike,
    **options: Unpack[_options.CookOptions],
) -> Summary:
    """Makes triangle tiles within `max_error` metres of rasters, meshes or arrays."""
    with _as_files(sources) as files:
        return _run("cook", files, options, output=output)


def bake(
    sources: Source | Sequence[Source],
    output: PathLike,
    **options: Unpack[_options.BakeOptions],
) -> Summary:
    """Makes a heightfield from rasters, meshes or arrays."""
    with _as_files(sources) as files:
        return _run("bake", files, options, output=output)


def paint(
    archive: PathLike, rules: PathLike | None = None, **options: Unpack[_options.PaintOptions]
) -> Summary:
    """Paints splatmaps and scatters instances on a heightfield."""
    return _run("paint", [archive] if rules is None else [archive, rules], options)


def drape(
    terrain: PathLike, vector: PathLike, output: PathLike, **options: Unpack[_options.DrapeOptions]
) -> Summary:
    """Lays points, lines and areas on the ground."""
    return _run("drape", [terrain, vector], options, output=output)


def polygons(
    vectors: PathLike | Sequence[PathLike],
    output: PathLike,
    **options: Unpack[_options.PolygonsOptions],
) -> Summary:
    """Makes polygon tiles that a client drapes."""
    with _as_files(vectors) as files:
        return _run("polygons", files, options, output=output)


def export(
    archive: PathLike, output: PathLike, **options: Unpack[_options.ExportOptions]
) -> Summary:
    """Writes a terrain as another program's files."""
    return _run("export", [archive], options, output=output)


def merge(
    shards: Sequence[PathLike], output: PathLike, **options: Unpack[_options.MergeOptions]
) -> Summary:
    """Joins the shards of a cook or a bake."""
    return _run("merge", shards, options, output=output)


def build(recipe: PathLike, **options: Unpack[_options.BuildOptions]) -> Summary:
    """Runs a recipe, redoing only what has changed."""
    return _run("build", [recipe], options)


def info(path: PathLike, **options: Unpack[_options.InfoOptions]) -> Summary:
    """Describes a source, an archive, a folder or a tile."""
    return _run("info", [path], options)


def verify(
    terrain: PathLike,
    sources: Source | Sequence[Source] = (),
    **options: Unpack[_options.VerifyOptions],
) -> Summary:
    """Checks a terrain, and with `sources` its true error. See the result's "passed"."""
    with _as_files(sources) as files:
        return _run("verify", [terrain], options, source=files)


def render(
    terrains: Source | Sequence[Source], output: PathLike, **options: Unpack[_options.RenderOptions]
) -> Summary:
    """Draws a picture of terrains, or of plain rasters and meshes, with no display."""
    with _as_files(terrains) as files:
        return _run("render", files, options, output=output)
