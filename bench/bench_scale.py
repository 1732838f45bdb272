"""How cook and bake scale: with size, under a memory cap, in an update and in shards.

TALUS_BENCH_HUGE=1 adds a raster of 40,000 pixels a side, which takes many minutes.
"""

import os
import shutil
import tempfile
from pathlib import Path

from measure import TALUS, Usage, measure, report, size_of

# The ground is a map of equal sheets, so that every size has the same detail.
SHEET = 1000
SPACING = 20
JOBS: dict[str, list[object]] = {"cook": ["--max-error", 5], "bake": []}


def write_sheet(landscape: Path, folder: Path, column: int, row: int, lift: int = 0) -> None:
    """The landscape, mirrored to meet its neighbours."""
    west, north = 100_000 + column * SHEET * SPACING, 5_600_000 - row * SHEET * SPACING
    (folder / f"{column}_{row}.vrt").write_text(
        f'<VRTDataset rasterXSize="{SHEET}" rasterYSize="{SHEET}"><SRS>EPSG:32633</SRS>'
        f"<GeoTransform>{west}, {SPACING}, 0, {north}, 0, {-SPACING}</GeoTransform>"
        f'<VRTRasterBand dataType="Float32" band="1"><Offset>{lift}</Offset><SimpleSource>'
        f"<SourceFilename>{landscape}/{column % 2}{row % 2}.tif</SourceFilename>"
        "</SimpleSource></VRTRasterBand></VRTDataset>"
    )


def write_mirrors(folder: Path) -> None:
    from osgeo import gdal

    measure(TALUS, "sample", folder / "sample.tif", "--size", SHEET, "--quiet")
    sample = gdal.Open(str(folder / "sample.tif"))
    for column, row in ((0, 0), (0, 1), (1, 0), (1, 1)):
        file = gdal.GetDriverByName("GTiff").Create(
            str(folder / f"{column}{row}.tif"), SHEET, SHEET, 1, gdal.GDT_Float32, ["TILED=YES"]
        )
        file.WriteArray(sample.ReadAsArray()[:: 1 - 2 * row, :: 1 - 2 * column])
        del file


def write_map(work: Path, across: int) -> Path:
    folder = work / f"map-{across}"
    folder.mkdir()
    for index in range(across * across):
        write_sheet(work, folder, *divmod(index, across))
    return folder


def as_one_raster(sheets: Path) -> Path:
    raster = sheets.with_suffix(".vrt")
    files = sorted(sheets.iterdir())
    measure("gdalbuildvrt", "-q", raster, *files)
    return raster


def run(job: str, source: Path, output: Path, *options: object) -> Usage:
    return measure(TALUS, job, source, "-o", output, *JOBS[job], "--quiet", *options)


def measure_sizes(job: str, work: Path, small: Path, large: Path) -> None:
    out = work / "out"
    capped = run(
        job, as_one_raster(large), out / "capped.talus", "--memory", "512M", "--threads", 8
    )
    report(
        f"{job}: peak memory, 13,000 pixels a side, --memory 512M",
        f"{capped.peak_mb:.0f} MB",
        "8 threads asked for",
    )
    tenth = run(job, small, out / "small.talus")
    whole = run(job, large, out / "whole.talus")
    report(
        f"{job}: 10.6 times the pixels",
        f"{whole.cpu / tenth.cpu:.1f} times",
        f"{whole.cpu:.1f} s, {169 / whole.cpu:.1f} Mpx/s",
    )
    shutil.rmtree(out)


def measure_parts(job: str, work: Path) -> None:
    """An update and shards, on 24 x 24 sheets."""
    out, sheets = work / "out", write_map(work, 24)
    whole = run(job, sheets, out / "whole.talus")
    shards = [out / f"{index}.talus" for index in range(1, 9)]
    parts = [run(job, sheets, shard, "--shard", f"{shard.stem}/8").cpu for shard in shards]
    merge = measure(TALUS, "merge", *shards, "-o", out / "merged.talus", "--quiet")
    report(
        f"{job}: 8 shards and their merge",
        f"{(sum(parts) + merge.cpu) / whole.cpu:.2f} times one run",
        f"shards {min(parts):.1f} to {max(parts):.1f} s, merge {merge.cpu:.1f} s",
    )

    measure_update(job, sheets, whole, 3, 2)


def measure_update(job: str, sheets: Path, whole: Usage, columns: int, rows: int) -> None:
    """Lifts a block of sheets, updates the whole run's archive, and removes both."""
    work, count = sheets.parent, len(list(sheets.iterdir()))
    for index in range(columns * rows):
        write_sheet(work, sheets, 10 + index % columns, 11 + index // columns, lift=1)
    archive = work / "out/whole.talus"
    update = run(job, sheets, archive)
    report(
        f"{job}: an update of {columns * rows} of {count} sheets",
        f"{100 * update.cpu / whole.cpu:.1f}% of a full run",
        f"{update.cpu:.1f} s of {whole.cpu:.1f} s; {size_of(archive) / 1e6:.0f} MB",
    )
    shutil.rmtree(work / "out")
    shutil.rmtree(sheets)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        write_mirrors(work)
        small, large = write_map(work, 4), write_map(work, 13)
        for job in JOBS:
            measure_sizes(job, work, small, large)
            measure_parts(job, work)
        if os.environ.get("TALUS_BENCH_HUGE"):
            sheets = write_map(work, 40)
            huge = as_one_raster(sheets)
            for job in JOBS:
                usage = run(job, huge, work / f"huge-{job}.talus", "--memory", "1G", "--threads", 8)
                report(
                    f"{job}: peak memory, 40,000 pixels a side, --memory 1G",
                    f"{usage.peak_mb:.0f} MB",
                    f"{usage.cpu:.0f} s",
                )
            measure_update("cook", sheets, run("cook", sheets, work / "out/whole.talus"), 4, 4)


if __name__ == "__main__":
    main()
