"""Puts the Python package, as the build leaves it, on the path of the tests and their children.

The tests also get the writers of inputs that the program's tests have.
"""

import os
import sys
from pathlib import Path

PACKAGE = str(Path(__file__).resolve().parents[2] / "build/release/python")
sys.path.insert(0, PACKAGE)
sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))
os.environ["PYTHONPATH"] = PACKAGE
