"""Compares the answers that answers.cpp wrote on two systems: compare.py EXPECTED FOUND."""

import sys
from pathlib import Path

import numpy as np

# These pass through sines and cosines, whose last bit differs between systems' libraries.
TOLERANCES = {"globe.grounds": 1e-14, "globe.rays": 1e-7}


def main():
    expected_folder, found_folder = map(Path, sys.argv[1:])
    files = sorted(expected_folder.iterdir())
    assert files, f"{expected_folder} is empty"
    same = total = faults = 0
    for file in files:
        expected, found = np.fromfile(file), np.fromfile(found_folder / file.name)
        assert np.isfinite(expected).mean() > 0.5, f"{file} has too few answers"
        total += expected.size
        if expected.size != found.size or (np.isnan(expected) != np.isnan(found)).any():
            print(f"{file.name}: has other answers")
            faults += 1
            continue
        gaps = np.nan_to_num(np.abs(expected - found))
        same += np.count_nonzero(gaps == 0)
        if gaps.any():
            print(f"{file.name}: {np.count_nonzero(gaps)} differ, by at most {gaps.max():.2g}")
            faults += gaps.max() > TOLERANCES.get(file.name, 0)
    print(f"{same} of {total} numbers are identical, and {faults} kinds of answer are wrong")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
