"""A crater 20 m in radius, with samples 1 m apart, beside rebuilding the terrain, by its size."""

import json
import tempfile
from pathlib import Path

from measure import BUILD, TALUS, measure, report

TILE_TEXELS = 257 * 257


def craters(name: str, terrain: Path | int) -> None:
    run = json.loads(measure(BUILD / "bench/bench_edits", terrain).output)

    def ms(key: str) -> str:
        return f"{1000 * run[key]:.2f} ms"

    report(
        f"a crater on {name}",
        ms("dig_s"),
        f"target 1 ms; {run['rebuild_s'] / run['dig_s']:.0f} times faster than reading back and"
        f" rebuilding, {ms('rebuild_s')}; 99th percentile {ms('dig_p99_s')}",
    )
    report("  on a corner of four tiles at every level", ms("corner_s"), "target 1 ms")
    report("  there, before any tile has been read", ms("cold_s"))
    report("  the next query there", ms("first_query_s"))
    report(
        "  the stream's next update",
        ms("update_s"),
        f"{ms('idle_s')} with no edit; {run['tiles']:.1f} of {run['tiles_held']} tiles and"
        f" {100 * run['texels'] / (run['tiles_held'] * TILE_TEXELS):.3f}% of their texels change",
    )
    report(
        "  time for heights among 200 craters, over unedited",
        f"{run['batch_slowdown']:.2f} batched",
        f"{run['single_slowdown']:.2f} one at a time",
    )
    report("  saved", f"{run['saved_bytes']} bytes each")


def main() -> None:
    for samples in (1025, 4097, 8193):
        with tempfile.TemporaryDirectory() as folder:
            wide, ground, archive = (Path(folder) / n for n in ("wide.tif", "a.vrt", "a.talus"))
            measure(TALUS, "sample", wide, "--size", samples, "--quiet")
            measure("gdal_translate", "-q", "-a_ullr", 0, samples, samples, 0, wide, ground)
            measure(TALUS, "bake", ground, "-o", archive, "--quiet")
            craters(f"an archive of {samples} x {samples}", archive)
    for samples in (1025, 8193):
        craters(f"an array of {samples} x {samples}", samples)


if __name__ == "__main__":
    main()
