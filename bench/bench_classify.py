"""The bare earth filter: its errors on labelled clouds, and its speed, beside PDAL's SMRF."""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from measure import DATA, ROOT, TALUS, Usage, measure, report, report_floor

sys.path.append(str(ROOT / "tests/cli"))
from clouds import read_las, write_las
from laz_classes import laz_classes

PDAL = shutil.which("pdal")
GROUND, WATER = 2, 9


def classify(source: Path, output: Path) -> Usage:
    return measure(TALUS, "classify", source, "-o", output, "--quiet", "--force")


def smrf(source: Path, output: Path) -> Usage:
    """With its defaults, and the classes removed."""
    settings = ["--filters.assign.value=Classification=0", "--writers.las.forward=all"]
    # PDAL's reader for COPC does not keep the order of the points.
    settings += ["--reader", "readers.las"]
    return measure(PDAL, "translate", source, output, "assign", "smrf", *settings)


def errors(source: Path, folder: Path) -> list[list[float]]:
    """For talus and then PDAL: the percent of ground lost, of the rest kept, and of all wrong."""
    truth = np.isin(laz_classes(source), (GROUND, WATER))
    rows = []
    for run in (classify, smrf) if PDAL else (classify,):
        run(source, folder / "out.las")
        wrong = (read_las(folder / "out.las").classes == GROUND) != truth
        rows.append([100 * float(part.mean()) for part in (wrong[truth], wrong[~truth], wrong)])
    return rows


def report_errors(name: str, rows: list[list[float]]) -> None:
    ours, *theirs = (", ".join(f"{value:.2f}" for value in row) for row in rows)
    report(f"{name}: type I, type II, total %", ours, "".join(f"SMRF {row}" for row in theirs))


def accuracy(folder: Path) -> None:
    samples = []
    for source in sorted((DATA / "lidar/isprs").glob("*.laz")):
        samples.append(errors(source, folder))
        report_errors(f"ISPRS {source.name.split('-')[0]}", samples[-1])
    report_errors("ISPRS mean", np.mean(samples, axis=0).tolist())
    report_errors("Delft", errors(DATA / "lidar/delft_ahn3.laz", folder))
    report_errors("IGN", errors(DATA / "lidar/ign/merged.copc.laz", folder))


def generated(path: Path, count: int, density: float) -> Path:
    """Hills with houses and woods, in the order of scan lines."""
    random = np.random.default_rng(1)
    side = (count / density) ** 0.5
    x, y = random.uniform(0, side, count), np.linspace(0, side, count)
    z = 20 * np.sin(x / 90) * np.cos(y / 130) + random.normal(0, 0.03, count)
    wooded = np.sin(x / 70) + np.sin(y / 50) > 0.6
    z += (wooded & (random.random(count) < 0.7)) * random.uniform(0.5, 25, count)
    z += 7 * (~wooded & (x % 45 < 16) & (y % 35 < 11))
    write_las(path, np.c_[x + 500_000, y + 5_000_000, z + 300], crs=32633, point_format=1)
    return path


def speed(name: str, source: Path, folder: Path) -> None:
    """CPU time, from LAS to LAS and from LAZ to LAZ."""
    plain = 0.0
    for kind in ("las", "laz"):
        given, output = folder / f"given.{kind}", folder / f"timed.{kind}"
        classify(source, given)
        ours = min((classify(given, output) for _ in range(2)), key=lambda usage: usage.cpu)
        detail = f"{ours.cpu:.2f} s, {ours.peak_mb:.0f} MB"
        if PDAL:
            theirs = smrf(given, output)
            detail = f"{theirs.cpu:.2f} s, {theirs.peak_mb:.0f} MB; and {detail}"
            report(f"{name}, {kind}: SMRF / talus", f"{theirs.cpu / ours.cpu:.1f}", detail)
        else:
            report(f"{name}, {kind}", detail)
        plain = plain or ours.cpu
    # In a small file that share is lost in the noise.
    if ours.cpu - plain > 0.1:
        report_floor(ours.cpu, ours.cpu - plain, ": LASzip's share")


def main() -> None:
    if not PDAL:
        report("PDAL's SMRF", "skipped", "pdal is not on PATH; scripts/setup --bench installs it")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        accuracy(folder)
        speed("ISPRS samp11", DATA / "lidar/isprs/samp11-utm.laz", folder)
        speed("IGN", DATA / "lidar/ign/merged.copc.laz", folder)
        speed("Brighton", DATA / "lidar/brighton_drone.laz", folder)
        for count, density in ((4_000_000, 10), (1_000_000, 1)):
            source = generated(folder / "generated.las", count, density)
            speed(f"{count:,} points, {density} a square metre", source, folder)


if __name__ == "__main__":
    main()
