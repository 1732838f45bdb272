"""Cooking a DEM for Cesium, beside cesium-terrain-builder's mesh fork."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from measure import DATA, TALUS, Usage, measure, report, report_cook_floor, size_of

BENCHMARK = DATA / "dem/benchmark.tif"
LARGE = DATA / "dem/large.tif"
# The triangles of fogleman/hmm's single mesh of the same raster, by error.
HMM_TRIANGLES = {20: 1_062_001, 5: 5_850_189}


def cook(source: Path, output: Path, max_error: float, threads: int = 1) -> Usage:
    """The fastest of three fresh cooks."""
    runs = []
    for _ in range(3):
        shutil.rmtree(output, ignore_errors=True)
        options = ["--max-error", max_error, "--gzip", "--threads", threads, "--json", "--quiet"]
        runs.append(measure(TALUS, "cook", source, "-o", output, *options))
    return min(runs, key=lambda run: run.wall)


def tiles_of(folder: Path) -> dict[Path, bytes]:
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.terrain")}


def beside_ctb(work: Path) -> None:
    peer = None
    if shutil.which("ctb-tile"):
        (work / "ctb").mkdir()
        peer = measure(
            "ctb-tile", "-q", "-f", "Mesh", "-C", "-N", "-c", 1, "-o", work / "ctb", BENCHMARK
        )
        report("ctb-tile", f"{peer.cpu:.1f} s", f"{size_of(work / 'ctb') / 1e6:.1f} MB")
    else:
        report("ctb-tile", "not on PATH")

    for max_error, hmm_triangles in HMM_TRIANGLES.items():
        output = work / str(max_error)
        one = cook(BENCHMARK, output, max_error)
        size = size_of(output)
        report(f"talus at {max_error} m", f"{one.cpu:.2f} s", f"{size / 1e6:.2f} MB")
        if peer:
            report("  faster than ctb", f"{peer.cpu / one.cpu:.1f} times")
            report("  ctb's bytes over ours", f"{size_of(work / 'ctb') / size:.1f} times")
        report_cook_floor(one, BENCHMARK, output)
        triangles = json.loads(one.output)["finest_triangles"]
        report(
            "  finest triangles over hmm's",
            f"{triangles / hmm_triangles:.3f} times",
            str(triangles),
        )
        two = cook(BENCHMARK, work / "two", max_error, threads=2)
        same = "the same bytes" if tiles_of(output) == tiles_of(work / "two") else "DIFFERENT BYTES"
        report("  two threads against one, by the clock", f"{one.wall / two.wall:.2f} times", same)


def projected(work: Path) -> None:
    """The same pixels, as a UTM grid and as degrees, over about the same ground."""
    relabel = ["gdal_translate", "-q", "-of", "VRT"]
    measure(*relabel, BENCHMARK, work / "degrees.vrt")
    corners = [260_000, 2_674_000, 343_500, 2_583_300]
    measure(*relabel, "-a_srs", "EPSG:32651", "-a_ullr", *corners, BENCHMARK, work / "utm.vrt")
    degrees, utm = (
        cook(work / f"{name}.vrt", work / "projected", 20) for name in ("degrees", "utm")
    )
    report(
        "projected against EPSG:4326, at 20 m",
        f"{utm.cpu / degrees.cpu:.2f} times",
        f"{utm.cpu:.2f} s",
    )
    report_cook_floor(utm, work / "utm.vrt", work / "projected")


def main() -> None:
    if not BENCHMARK.exists():
        sys.exit(f"{BENCHMARK} is missing; set TALUS_DATA to the folder of test data")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        beside_ctb(work)
        projected(work)
        large = measure(
            TALUS, "cook", LARGE, "-o", work / "large", "--max-error", 5, "--gzip", "--quiet"
        )
        report(
            "peak memory on large.tif at 5 m, all cores",
            f"{large.peak_mb:.0f} MB",
            f"{large.cpu:.1f} s",
        )


if __name__ == "__main__":
    main()
