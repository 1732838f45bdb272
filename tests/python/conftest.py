"""Puts the Python package, as the build leaves it, on the path of the tests and their children."""

import os
import sys
from pathlib import Path

PACKAGE = str(Path(__file__).resolve().parents[2] / "build/release/python")
sys.path.insert(0, PACKAGE)
os.environ["PYTHONPATH"] = PACKAGE
