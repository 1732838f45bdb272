"""Lidar as ground: a heightfield beside PDAL's, and a hundred million points beside ten."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from measure import BUILD, DATA, ROOT, TALUS, Usage, measure, report, report_floor

sys.path.append(str(ROOT / "tests/cli"))
from clouds import write_las

TILE = 1000
POINTS_IN_TILE = 10_000_000


def write_tile(path: Path, column: int, row: int, side: float = TILE) -> Path:
    """Ten points a square metre in scan lines: hills, with roofs on a fifth, and woods."""
    random = np.random.default_rng([column, row])
    count = round(POINTS_IN_TILE * (side / TILE) ** 2)
    x = column * TILE + random.uniform(0, side, count)
    y = row * TILE + random.uniform(0, side, count)
    order = np.argsort(np.floor(y / 0.3) * 2 * TILE + x % TILE)
    x, y = x[order], y[order]
    z = 200 + 30 * np.sin(x / 310) * np.cos(y / 270) + np.sin(x / 17) * np.sin(y / 23)
    z += random.normal(0, 0.02, count)
    is_roof = (x % 47 < 24) & (y % 39 < 15)
    is_tree = ~is_roof & (np.sin(x / 90) * np.sin(y / 70) > 0.3) & (random.random(count) < 0.8)
    z += np.where(is_roof, 8, is_tree * random.uniform(1, 20, count))
    points = np.column_stack([x + 500_000, y + 5_200_000, z])
    classes = np.select([is_roof, is_tree], [6, 5], 2)
    write_las(path, points, classes, crs=32633, version="1.4", scale=0.01)
    return path


def run(job: str, source: Path, folder: Path, *options: object) -> Usage:
    """One job, with nothing kept from an earlier one."""
    shutil.rmtree(folder / "cache", ignore_errors=True)
    (folder / "out.talus").unlink(missing_ok=True)
    return measure(TALUS, job, source, "-o", folder / "out.talus", "--quiet", *options)


def bake(source: Path, spacing: float, folder: Path) -> Usage:
    """The best of three, as for PDAL."""
    runs = [run("bake", source, folder, "--spacing", spacing) for _ in range(3)]
    return min(runs, key=lambda usage: usage.cpu)


def pdal_raster(source: Path, spacing: float, folder: Path) -> Usage:
    """PDAL's way to the same heights: ground and water, Delaunay, and a raster of the faces."""
    pipeline = [
        str(source),
        {"type": "filters.range", "limits": "Classification[2:2],Classification[9:9]"},
        {"type": "filters.delaunay"},
        {"type": "filters.faceraster", "resolution": spacing},
        {"type": "writers.raster", "filename": str(folder / "pdal.tif"), "data_type": "float32"},
    ]
    (folder / "pipeline.json").write_text(json.dumps(pipeline))
    runs = [measure("pdal", "pipeline", folder / "pipeline.json") for _ in range(3)]
    return min(runs, key=lambda usage: usage.cpu)


def compare(name: str, source: Path, spacing: float, folder: Path) -> None:
    """One file's bake beside PDAL's. Its floor is reading the points."""
    ours, theirs = bake(source, spacing, folder), pdal_raster(source, spacing, folder)
    detail = (
        f"{theirs.cpu:.2f} s and {ours.cpu:.2f} s; {theirs.peak_mb:.0f} and {ours.peak_mb:.0f} MB"
    )
    report(f"{name} baked at {spacing} m: PDAL / talus", f"{theirs.cpu / ours.cpu:.1f}", detail)
    reading = float(measure(BUILD / "bench/bench_read_points", source).output)
    report_floor(ours.cpu, reading, ": reading the points")


def heightfield(folder: Path) -> None:
    """Ten million classified points as LAS and as LAZ, and a small real file."""
    if not shutil.which("pdal"):
        report("heightfield beside PDAL", "skipped", "pdal is not on PATH")
        return
    source = write_tile(folder / "tile.las", 0, 0)
    for spacing in (1, 0.5):
        compare("10 million points of LAS", source, spacing, folder)
    measure("pdal", "translate", source, folder / "tile.laz", "--writers.las.forward=all")
    compare("the same as LAZ", folder / "tile.laz", 0.5, folder)
    real = DATA / "lidar/ign/merged.copc.laz"
    if real.exists():
        measure("pdal", "translate", real, folder / "ign.las", "--writers.las.forward=all")
        compare("IGN's 0.4 million points as LAS", folder / "ign.las", 0.5, folder)


def scale(folder: Path) -> None:
    """Ten tiles beside one."""
    (folder / "tiles").mkdir()
    tiles = [write_tile(folder / f"tiles/{i}.las", i % 5, i // 5) for i in range(10)]
    for job, options in (("bake", ("--spacing", 0.5)), ("cook", ())):
        small = run(job, tiles[0], folder, *options)
        large = run(job, folder / "tiles", folder, *options)
        detail = f"{large.cpu:.1f} s and {small.cpu:.1f} s; {large.peak_mb:.0f} MB peak"
        report(f"{job}: 100 million points / 10 million", f"{large.cpu / small.cpu:.1f}", detail)


def main() -> None:
    """Runs the parts named on the command line, or all."""
    for part in (heightfield, scale):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as name:
                os.environ["TALUS_CACHE"] = str(Path(name) / "cache")
                part(Path(name))


if __name__ == "__main__":
    main()
