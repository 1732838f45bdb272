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
from talus._arrays import Raster, crs_text, write_raster

PathLike = str | os.PathLike[str]
Summary = dict[str, Any]
Progress = Callable[[str, float], object]


class Source:
    """A path or an array with settings of its own: any source option, `crs` and `max_error`."""

    def __init__(self, path: PathLike | Raster | NDArray[Any], **settings: Any) -> None:
        self.path = path
        self.settings = settings

    def __repr__(self) -> str:
        settings = "".join(f", {name}={value!r}" for name, value in self.settings.items())
        return f"Source({self.path!r}{settings})"


AnySource = PathLike | Raster | NDArray[Any] | Source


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
    command: str,
    inputs: Sequence[PathLike],
    given: Mapping[str, Any],
    settings: Sequence[str] = (),
    **more: object,
) -> Summary:
    options = {**given, **more}
    progress = options.pop("progress", None)
    summary = run_arguments(
        [command, *as_arguments(command, options), *settings, "--", *map(as_text, inputs)], progress
    )
    for warning in summary["warnings"]:
        warnings.warn(warning, stacklevel=3)
    return summary


def listed(sources: AnySource | Sequence[AnySource]) -> list[AnySource]:
    return list(sources) if isinstance(sources, list | tuple) else [sources]  # type: ignore[list-item]


def _paths(given: PathLike | Sequence[PathLike]) -> Sequence[PathLike]:
    return [given] if isinstance(given, str | os.PathLike) else given


def settings_of(source: AnySource, path: PathLike) -> list[str]:
    """The arguments that give the file at `path` the settings of `source`."""
    if not isinstance(source, Source):
        return []
    settings = {
        name: crs_text(value) if name in ("crs", "source_crs") and value is not None else value
        for name, value in source.settings.items()
    }
    texts = [text.removeprefix("--") for text in as_arguments("cook", settings)]
    texts += [f"{name}=false" for name, value in settings.items() if value is False]
    return [word for text in texts for word in (f"--for={as_text(path)}", text)]


@contextmanager
def _as_files(
    sources: AnySource | Sequence[AnySource],
) -> Iterator[tuple[list[PathLike], list[str]]]:
    """The sources' paths, and the arguments for their own settings."""
    with tempfile.TemporaryDirectory(prefix="talus-") as folder:
        files: list[PathLike] = []
        settings: list[str] = []
        for i, source in enumerate(listed(sources)):
            given = source.path if isinstance(source, Source) else source
            if not isinstance(given, str | os.PathLike):
                raster = given if isinstance(given, Raster) else Raster(given)
                given = write_raster(raster, Path(folder, f"array-{i}"))
            files.append(given)
            settings += settings_of(source, given)
        yield files, settings


def sample(output: PathLike, **options: Unpack[_options.SampleOptions]) -> Summary:
    """Writes a generated landscape as a GeoTIFF."""
    return _run("sample", [output], options)


def classify(
    clouds: PathLike | Sequence[PathLike],
    output: PathLike,
    **options: Unpack[_options.ClassifyOptions],
) -> Summary:
    """Copies LAS or LAZ files, with their bare earth as class 2 and the rest as class 1."""
    return _run("classify", _paths(clouds), options, output=output)


def cook(
    sources: AnySource | Sequence[AnySource],
    output: PathLike,
    **options: Unpack[_options.CookOptions],
) -> Summary:
    """Makes triangle tiles within `max_error` metres of rasters, meshes or arrays."""
    with _as_files(sources) as (files, settings):
        return _run("cook", files, options, settings, output=output)


def bake(
    sources: AnySource | Sequence[AnySource],
    output: PathLike,
    **options: Unpack[_options.BakeOptions],
) -> Summary:
    """Makes a heightfield from rasters, meshes or arrays."""
    with _as_files(sources) as (files, settings):
        return _run("bake", files, options, settings, output=output)


def paint(
    archive: PathLike,
    rules: PathLike | None = None,
    *,
    output: PathLike | None = None,
    **options: Unpack[_options.PaintOptions],
) -> Summary:
    """Paints splatmaps and scatters instances on a heightfield."""
    return _run("paint", [archive] if rules is None else [archive, rules], options, output=output)


def edit(
    archive: PathLike,
    edits: PathLike,
    *,
    output: PathLike | None = None,
    **options: Unpack[_options.EditOptions],
) -> Summary:
    """Writes a file of saved edits into a heightfield's archive, or into a copy at `output`."""
    return _run("edit", [archive, edits], options, output=output)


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
    with _as_files(vectors) as (files, settings):
        return _run("polygons", files, options, settings, output=output)


def imagery(
    pictures: PathLike | Sequence[PathLike],
    output: PathLike,
    **options: Unpack[_options.ImageryOptions],
) -> Summary:
    """Tiles orthophotos into an archive, PMTiles, MBTiles or a folder."""
    return _run("imagery", _paths(pictures), options, output=output)


def buildings(
    sources: PathLike | Sequence[PathLike],
    archive: PathLike,
    **options: Unpack[_options.BuildingsOptions],
) -> Summary:
    """Stands city models and footprints on a terrain, as 3D Tiles."""
    return _run("buildings", _paths(sources), options, output=archive)


def export(
    archive: PathLike, output: PathLike, **options: Unpack[_options.ExportOptions]
) -> Summary:
    """Writes a terrain as another program's files."""
    return _run("export", [archive], options, output=output)


def merge(
    shards: Sequence[PathLike], output: PathLike, **options: Unpack[_options.MergeOptions]
) -> Summary:
    """Joins the shards of a job."""
    return _run("merge", shards, options, output=output)


def build(recipe: PathLike, **options: Unpack[_options.BuildOptions]) -> Summary:
    """Runs a recipe, redoing only what has changed."""
    return _run("build", [recipe], options)


def info(path: PathLike, **options: Unpack[_options.InfoOptions]) -> Summary:
    """Describes a source, an archive, a folder or a tile."""
    return _run("info", [path], options)


def verify(
    terrain: PathLike,
    sources: AnySource | Sequence[AnySource] = (),
    **options: Unpack[_options.VerifyOptions],
) -> Summary:
    """Checks a terrain, and with `sources` its true error. See the result's "passed"."""
    with _as_files(sources) as (files, settings):
        return _run("verify", [terrain], options, settings, source=files)


def render(
    terrains: AnySource | Sequence[AnySource],
    output: PathLike,
    **options: Unpack[_options.RenderOptions],
) -> Summary:
    """Draws a picture of terrains, or of plain rasters and meshes, with no display."""
    with _as_files(terrains) as (files, settings):
        return _run("render", files, options, settings, output=output)
