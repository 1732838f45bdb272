"""A flight over the benchmark DEM at 1280 x 720, beside the full grid with the same shader."""

import json
import tempfile
from pathlib import Path
from statistics import mean

from measure import BUILD, DATA, TALUS, measure, report


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        terrain = Path(folder) / "benchmark.talus"
        measure(TALUS, "bake", DATA / "dem/benchmark.tif", "-o", terrain, "--quiet")
        flight = json.loads(measure(BUILD / "bench/bench_viewer", terrain).output)

    frame = mean(flight["frame_s"])
    report("driver", flight["driver"])
    report(
        "a frame of the flight, loading included",
        f"{frame:.3f} s of CPU",
        f"{mean(flight['triangles']):,.0f} triangles",
    )
    for name, key, detail in [
        ("the full grid", "full_s", f"{flight['full_triangles']:,} triangles; target 10 times"),
        ("the full grid, culled to the frustum", "culled_s", ""),
    ]:
        seconds = mean(flight[key])
        report(name, f"{seconds:.2f} s, {seconds / frame:.1f} times", detail)
    report(
        "pixels that differ between ground and sky, at worst",
        f"{max(flight['differing']):.3%}",
        f"target under 1%; {mean(flight['ground']):.0%} of the picture is ground",
    )
    report(
        "tiles held, at most",
        f"{max(flight['cache_bytes']) / 2**20:.1f} of {flight['budget_bytes'] / 2**20:.0f} MiB",
        f"{flight.get('frames_over_budget', 0)} frames wanted more",
    )


if __name__ == "__main__":
    main()
