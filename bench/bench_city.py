"""The local cook of a generated city, beside one meshopt_simplify of the same ground."""

import os
import shutil
import tempfile
from pathlib import Path

from measure import BUILD, TALUS, Usage, measure, report, report_cook_floor, size_of

HELPER = BUILD / "bench/bench_city"
FRACTION = float(os.environ.get("TALUS_CITY_FRACTION", "1"))
SHARDS = 8


def city(fraction: float) -> Path:
    """The folder of the city's files."""
    return Path(measure(HELPER, "folder", fraction).output.strip())


def cook(source: Path, output: Path, *options: str) -> Usage:
    """One cook at the benchmark's bound."""
    return measure(TALUS, "cook", source, "-o", output, "--max-error", 0.05, "--quiet", *options)


def report_levels(archive: Path) -> None:
    """The largest tile of each level."""
    for line in measure(HELPER, "levels", archive).output.splitlines():
        level, tiles, triangles, size, error = line.split()
        detail = f"{int(size) / 1e3:.0f} kB; {tiles} tiles; error {float(error):.2f} m"
        report(f"  largest tile of level {level}", f"{triangles} triangles", detail)


def main() -> None:
    """Runs each measurement once."""
    peer, vertices, triangles, _, relief = measure(HELPER, "simplify", FRACTION).output.split()
    detail = f"{vertices} vertices, {triangles} triangles, relief {float(relief):.2f} m"
    report("meshopt_simplify of the clean city to a quarter", f"{float(peer):.1f} s", detail)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # No run may find the surveys that an earlier benchmark left.
        os.environ["TALUS_CACHE"] = str(folder / "cache")
        source, archive = folder / "city", folder / "city.talus"
        shutil.copytree(city(FRACTION), source, copy_function=os.link)
        whole = cook(source, archive)
        detail = f"{whole.cpu:.1f} s, {whole.peak_mb:.0f} MB peak, {size_of(archive) / 1e6:.0f} MB"
        report("whole cook / meshopt_simplify", f"{whole.cpu / float(peer):.2f}", detail)
        report_cook_floor(whole, source, archive)
        report_levels(archive)

        tenth = cook(city(FRACTION / 10), folder / "tenth.talus")
        report("whole cook / cook of a tenth", f"{whole.cpu / tenth.cpu:.1f}", f"{tenth.cpu:.1f} s")

        files = sorted(source.iterdir())
        for file in files[len(files) // 2 :][: max(1, len(files) // 100)]:
            contents = file.read_bytes()
            file.unlink()
            # Files are compared by their contents, so these must differ.
            file.write_bytes(contents.replace(b"end_header", b"comment again\nend_header", 1))
        update = cook(source, archive)
        report("update of 1% of the files / whole cook", f"{update.cpu / whole.cpu:.3f}")

        os.environ["TALUS_CACHE"] = str(folder / "cache of the shards")
        parts = [folder / f"{index}.talus" for index in range(1, SHARDS + 1)]
        cpu = sum(cook(source, part, "--shard", f"{part.stem}/{SHARDS}").cpu for part in parts)
        cpu += measure(TALUS, "merge", *parts, "-o", folder / "merged.talus", "--quiet").cpu
        report(f"{SHARDS} shards and their merge / whole cook", f"{cpu / whole.cpu:.2f}")


if __name__ == "__main__":
    main()
