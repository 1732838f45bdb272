"""The cache holds only what can be had again, and only so much of it."""

import fcntl
import os
import time
from pathlib import Path

import pytest
from workbench import files, quad

pytestmark = pytest.mark.usefixtures("_in_own_folder")


def entries():
    return set(Path(os.environ["TALUS_CACHE"]).glob("cooks/*"))


def cook(talus, output):
    """Returns the entries that it added."""
    before = entries()
    talus.run("cook", quad(), "-o", output)
    return entries() - before


def test_what_was_used_longest_ago_goes_first(talus, monkeypatch):
    (first,), (second,) = cook(talus, "first"), cook(talus, "second")
    size = sum(map(len, files(first).values())) + 4096
    monkeypatch.setenv("TALUS_CACHE_GB", str(2.5 * size / 1e9))
    assert talus.json("cook", "quad.obj", "-o", "first")["cells_made"] == 0
    (third,) = cook(talus, "third")
    assert entries() == {first, third}

    before = files("second")
    assert cook(talus, "second") == {second}
    assert files("second") == before


def test_nothing_stays_for_ever(talus):
    (old,) = cook(talus, "old")
    os.utime(old, (0, time.time() - 31 * 86400))
    assert cook(talus, "new") == entries()


def test_what_is_in_use_and_what_is_not_talus_stay(talus, monkeypatch):
    (busy,) = cook(talus, "busy")
    theirs = [busy.with_name("holiday.jpg"), busy.with_name("0123456789abcdef.jpg")]
    for file in theirs:
        file.write_text("mine")
    monkeypatch.setenv("TALUS_CACHE_GB", "0")
    with open(busy / ".lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        cook(talus, "other")
        assert entries() == {busy, *theirs}
    cook(talus, "other")
    assert entries() == {*theirs}


def test_a_limit_that_is_no_number_is_an_error(talus, monkeypatch):
    monkeypatch.setenv("TALUS_CACHE_GB", "5G")
    assert "TALUS_CACHE_GB" in talus.error("cook", quad(), "-o", "out")
