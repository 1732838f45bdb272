"""Baking: the rasteriser beside Embree, and the generated city's bytes."""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from measure import BUILD, TALUS, Usage, measure, report, report_floor, size_of

CITY_FRACTION = float(os.environ.get("TALUS_CITY_FRACTION", "1"))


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
    report_floor(seconds["talus"], seconds["floor"])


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


def main() -> None:
    """Runs the parts named on the command line, or all."""
    for part in (rasteriser, city):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as name:
                os.environ["TALUS_CACHE"] = str(Path(name) / "cache")
                part(Path(name))


if __name__ == "__main__":
    main()
