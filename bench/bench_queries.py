"""Ground queries beside Embree on two million triangles, and patch selection by terrain size."""

import json
import tempfile
from pathlib import Path

from measure import BUILD, TALUS, measure, report, report_floor


def heights(name: str, terrain: Path, target: int) -> None:
    """Random heights and rays on one terrain, beside Embree's rays at its triangles."""
    run = json.loads(measure(BUILD / "bench/bench_queries", terrain).output)
    if run["agree"] < 0.999 * run["points"]:
        raise SystemExit(f"{name}: only {run['agree']} of {run['points']} heights match Embree's")

    def rate(key: str) -> str:
        return f"{run['points'] / run[key] / 1e6:.1f} M/s"

    report(
        f"random heights on {name}, batched",
        f"{run['embree_s'] / run['batched_s']:.1f} x Embree",
        f"target {target}; {rate('batched_s')} beside {rate('embree_s')};"
        f" {run['triangles']} triangles; {run['points'] - run['agree']} answers differ by 1 cm",
    )
    report_floor(run["batched_s"], run["floor_s"])
    report("  in batches of 4096", rate("small_s"))
    report("  one at a time", rate("single_s"))
    report("  the first batch, which reads and decodes every tile", rate("first_s"))

    if run["rays_agree"] < 0.999 * run["rays"] or run["clear"]:
        raise SystemExit(f"{name}: only {run['rays_agree']} of {run['rays']} rays match Embree's")
    for label, key in (("rays with normal and material", "rays_s"), ("lines of sight", "sight_s")):
        report(
            f"{label} on {name}",
            f"{run['embree_rays_s'] / run[key]:.2f} x Embree",
            f"{run['rays'] / run[key] / 1e6:.2f} M/s",
        )
    report(
        f"a collision mesh of 64 x 64 quads on {name}",
        f"{run['piece_s'] * 1e3:.2f} ms",
        f"{run['piece_triangles']} triangles",
    )


def selection() -> None:
    """The time for each selected patch, on a small and a large heightfield."""
    per_patch = []
    for samples in (1025, 16385):
        run = json.loads(measure(BUILD / "bench/bench_selection", samples).output)
        per_patch.append(run["microseconds"] / run["patches"])
        report(
            f"selection on {samples} x {samples} samples",
            f"{run['microseconds']:.1f} us",
            f"{run['patches']:.0f} patches; {80 * per_patch[-1]:.1f} us for 80 (Strugar: 80 us)",
        )
    report(
        "  time for each patch, large over small", f"{per_patch[1] / per_patch[0]:.2f}", "target 2"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        ground, grid, mesh = (Path(folder) / n for n in ("ground.tif", "grid.talus", "mesh.talus"))
        measure(TALUS, "sample", ground, "--size", 1025, "--quiet")
        measure(TALUS, "bake", ground, "-o", grid, "--quiet")
        # A bound this tight keeps nearly every sample.
        measure(
            TALUS, "cook", ground, "-o", mesh, "--frame", "local", "--max-error", 0.002, "--quiet"
        )
        heights("a heightfield", grid, 60)
        heights("mesh tiles", mesh, 5)
    selection()


if __name__ == "__main__":
    main()
