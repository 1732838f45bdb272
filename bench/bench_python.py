"""Ten million heights from NumPy, beside the same call in C++."""

import importlib
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
from measure import BUILD, measure, report


def main() -> None:
    sys.path.insert(0, str(BUILD / "python"))
    talus = importlib.import_module("talus")
    with tempfile.TemporaryDirectory() as folder:
        source, archive, file = (Path(folder, name) for name in ("a.tif", "a.talus", "points"))
        talus.sample(source)
        talus.bake(source, archive)
        terrain = talus.Terrain(archive)
        low, high = terrain.bounds[:, :2]
        points = np.random.default_rng(1).uniform(low, high, (10_000_000, 2))
        points.tofile(file)
        python = min(
            timeit.repeat(lambda: terrain.heights(points), timer=time.process_time, number=1)
        )
        native = float(measure(BUILD / "bench/bench_python_heights", archive, file).output)
    report(
        "ten million heights, NumPy against C++",
        f"{python / native:.2f} times",
        f"{python:.3f} s and {native:.3f} s",
    )


if __name__ == "__main__":
    main()
