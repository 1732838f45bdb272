"""`talus query` through each kind of tile source, beside the same archive on disk."""

import json
import os
import random
import sys
import tempfile
from pathlib import Path

from measure import ROOT, TALUS, measure, report, size_of

sys.path.append(str(ROOT / "tests/cli"))
from web_files import serving

POINTS = 20_000


def main() -> None:
    os.environ["no_proxy"] = "*"
    with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch), None) as server:
        folder = Path(scratch)
        archive, points = folder / "a.talus", folder / "points.csv"
        measure(TALUS, "sample", folder / "dem.tif", "--size", 2048)
        measure(TALUS, "bake", folder / "dem.tif", "-o", archive)
        measure(TALUS, "export", archive, "--to", "runtime", "-o", folder / "files")
        share = size_of(folder / "files") / size_of(archive)
        report("The runtime's files, against the archive", f"{share:.2f} times the bytes")

        info = json.loads(measure(TALUS, "info", archive, "--json").output)
        west, south, east, north = info["extent"]
        dice = random.Random(1)
        rows = (f"{dice.uniform(west, east)},{dice.uniform(south, north)}\n" for _ in range(POINTS))
        points.write_text("x,y\n" + "".join(rows))

        seconds = {}
        for what, terrain in {
            "the archive on disk": archive,
            "exported files on disk": folder / "files",
            "exported files on loopback": f"http://{server.address}/files/",
            "the archive on loopback": f"http://{server.address}/a.talus",
        }.items():
            server.asked.clear()
            seconds[what] = min(measure(TALUS, "query", terrain, points).cpu for _ in range(3))
            ratio = seconds[what] / seconds["the archive on disk"]
            detail = f"{seconds[what]:.2f} s, {len(server.asked) // 3} requests"
            report(f"{POINTS} heights from {what}", f"{ratio:.2f} times the CPU", detail)


if __name__ == "__main__":
    main()
