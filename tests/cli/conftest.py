"""Fixtures for the tests that run the talus program as a user would."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


class Talus:
    path = Path(os.environ.get("TALUS", ROOT / "build/release/talus"))

    def run(self, *arguments, status=0, **options):
        """Runs the program, checks its exit status, and returns the finished process."""
        command = [self.path, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        """The summary of a run."""
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def error(self, *arguments, **options):
        """The message of a run that must fail on its input."""
        return self.run(*arguments, status=1, **options).stderr


@pytest.fixture(scope="session")
def talus():
    return Talus()


@pytest.fixture(scope="session")
def data():
    """The folder of real data. Without it a test is skipped, or fails in CI."""
    folder = Path(os.environ.get("TALUS_DATA", ROOT.parent / "shared/data"))
    if not folder.is_dir():
        (pytest.fail if "CI" in os.environ else pytest.skip)(f"no test data at {folder}")
    return folder


@pytest.fixture(autouse=True)
def _private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TALUS_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
