"""What the benchmark drivers share: running a program under measurement, and reporting."""

import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build/release"
TALUS = BUILD / "talus"
DATA = Path(os.environ.get("TALUS_DATA", ROOT.parent / "shared/data"))


@dataclass
class Usage:
    """What one process and its children took."""

    cpu: float
    wall: float
    peak_mb: float
    output: str


def measure(*command: object) -> Usage:
    """Runs a command, which must succeed."""
    # GNU time is small; a direct child would inherit this process's peak memory.
    with tempfile.NamedTemporaryFile("r") as log:
        timed = ["/usr/bin/time", "-o", log.name, "-f", "%U %S %M", *map(str, command)]
        start = time.perf_counter()
        done = subprocess.run(timed, stdout=subprocess.PIPE, text=True, check=True)
        wall = time.perf_counter() - start
        user, system, peak_kib = map(float, log.read().split())
    return Usage(user + system, wall, peak_kib * 1024 / 1e6, done.stdout)


def size_of(path: Path, pattern: str = "*") -> int:
    """The bytes of a file, or of the files under a folder."""
    files = [path] if path.is_file() else path.rglob(pattern)
    return sum(file.stat().st_size for file in files if file.is_file())


def report(what: str, figure: str, detail: str = "") -> None:
    """Prints one line of results."""
    print(f"{what:<58} {figure:<24} {detail}".rstrip(), flush=True)


def report_floor(seconds: float, floor: float, detail: str = "") -> None:
    """How far a job is above merely taking its input and giving its output."""
    report("  above the floor", f"{seconds / floor:.1f} times", f"floor {floor:.3g} s{detail}")


def report_cook_floor(usage: Usage, source: Path, terrain: Path) -> None:
    """A cook's floor is reading its source and compressing its tiles."""
    reading, packing = json.loads(
        measure(BUILD / "bench/bench_floor", source, terrain).output
    ).values()
    report_floor(
        usage.cpu, reading + packing, f": {reading:.2f} reading, {packing:.2f} compressing"
    )
