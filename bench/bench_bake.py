"""Baking: the rasteriser beside Embree, the generated city's bytes, and memory on large rasters."""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from measure import BUILD, DATA, TALUS, Usage, measure, report, size_of

CITY_FRACTION = float(os.environ.get("TALUS_CITY_FRACTION", "1"))
SHARDS = 8


def bake(source: Path, output: Path, *options: object) -> tuple[Usage, Any]:
    """One bake, and its summary."""
    usage = measure(TALUS, "bake", source, "-o", output, "--quiet", "--json", *options)
    return usage, json.loads(usage.output)


def rasteriser(_: Path) -> None:
    """Two million triangles to 4097 x 4097 samples, beside the faster of Embree's two builds."""
    seconds = json.loads(measure(BUILD / "bench/bench_rasterise").output)
    embree = min(seconds["embree_low"], seconds["embree_medium"])
    detail = (
        f"{embree:.2f} s and {seconds['talus']:.3f} s; within {seconds['difference']:.1e} m;"
        f" samples lost: {seconds['embree_lost']} and {seconds['talus_lost']}"
    )
    report("mesh to 4097 x 4097: Embree / talus", f"{embree / seconds['talus']:.1f}", detail)


def city(folder: Path) -> None:
    """The city at 4 m, to 1 cm."""
    source = Path(measure(BUILD / "bench/bench_city", "folder", CITY_FRACTION).output.strip())
    usage, summary = bake(source, folder / "city.talus", "--spacing", 4)
    # The city does not fill its rectangle, and the empty corners must not flatter the figure.
    samples = summary["columns"] * summary["rows"]
    ground = samples - summary.get("samples_filled", 0) - summary.get("samples_far_from_data", 0)
    per_height = summary["bytes_per_height"] * samples / ground
    detail = f"{ground} heights; {usage.cpu:.1f} s, {usage.peak_mb:.0f} MB peak"
    report("city at 4 m: bytes a height, all levels", f"{per_height:.2f}", detail)
    archive, meshes = size_of(folder / "city.talus"), size_of(source)
    detail = f"{archive / 1e6:.1f} MB of {meshes / 1e6:.0f} MB"
    report("city at 4 m: archive / meshes", f"{archive / meshes:.3f}", detail)


def stretched(folder: Path, side: int) -> Path:
    """A VRT of real lidar ground, interpolated to `side` pixels of 1 m."""
    path = folder / f"{side}.vrt"
    options = ["-q", "-r", "bilinear", "-outsize", side, side, "-a_ullr", 0, side, side, 0]
    measure("gdal_translate", *options, DATA / "dem/slovenia_dtm_1m.tif", path)
    return path


def large(folder: Path) -> None:
    """Time, memory and shards on rasters of up to 40,000 pixels a side."""
    cpu = {}
    for side, cap in [(4111, "512M"), (13000, "512M"), (40000, "1G")]:
        usage, _ = bake(stretched(folder, side), folder / f"{side}.talus", "--memory", cap)
        cpu[side] = usage.cpu
        report(
            f"{side} x {side} within {cap}: peak", f"{usage.peak_mb:.0f} MB", f"{usage.cpu:.1f} s"
        )
    report("ten times the pixels: time", f"{cpu[13000] / cpu[4111]:.1f}")

    source = folder / "13000.vrt"
    parts = [folder / f"{index}.talus" for index in range(1, SHARDS + 1)]
    shared = sum(bake(source, part, "--shard", f"{part.stem}/{SHARDS}")[0].cpu for part in parts)
    shared += measure(TALUS, "merge", *parts, "-o", folder / "merged.talus", "--quiet").cpu
    report(f"{SHARDS} shards and their merge / one bake", f"{shared / cpu[13000]:.2f}")


def main() -> None:
    """Runs the parts named on the command line, or all."""
    for part in (rasteriser, city, large):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as name:
                os.environ["TALUS_CACHE"] = str(Path(name) / "cache")
                part(Path(name))


if __name__ == "__main__":
    main()
