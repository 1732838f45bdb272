"""The viewer's brush under an X server, and its saved edits in pictures, archives and exports."""

import contextlib
import signal
import subprocess

import numpy as np
import pytest
from heightfields import read_image
from test_viewer import SOUTH, SPACING, WEST, write_dem
from test_viewer_window import EYE, HEIGHT, START, Viewer, screen

__all__ = ["screen"]

# The ground in the middle of the picture.
AHEAD = EYE[:2] + np.array([0, 100])
RULES = """
layer = [{ name = "grass", colour = "#308030" }, { name = "clay", colour = "#e02010" }]
paint = []
scatter = []
"""


@pytest.fixture
def field(talus, tmp_path):
    dem = write_dem(tmp_path / "field.tif", np.full((257, 257), HEIGHT, dtype=np.float32))
    talus.run("bake", dem, "-o", tmp_path / "field.talus")
    (tmp_path / "rules.toml").write_text(RULES)
    talus.run("paint", tmp_path / "field.talus", tmp_path / "rules.toml")
    return tmp_path / "field.talus"


@contextlib.contextmanager
def brush(talus, archive, screen, *arguments):
    command = [talus.path, "view", archive, "--size", "480x360", "--json", *START, *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=screen, cwd=archive.parent, **pipes) as process:
        try:
            viewer = Viewer(process, screen, archive.parent)
            viewer.send("key", "Tab", "mousemove", 240, 180)
            yield viewer
        finally:
            process.kill()


def step(viewer, *arguments, title):
    """Sends input, and waits for the title that shows it was taken."""
    viewer.send(*arguments)
    viewer.wait_for(lambda: viewer.send("getwindowname", viewer.window) == f"talus: fly{title}")


def exported(talus, archive, edits):
    """The edited heights less the field's, as GDAL reads them from an export. Holes are NaN."""
    copy, image = archive.with_name("copy.talus"), archive.with_name("copy.tif")
    talus.run("edit", archive, edits, "-o", copy, "--force")
    talus.run("export", copy, "-o", image, "--to", "geotiff")
    heights = read_image(image)
    return np.where(np.abs(heights) < 1000, heights - HEIGHT, np.nan)


def test_a_crater_is_dug_painted_undone_and_saved_beside_other_files(talus, field, screen):
    folder, before = field.parent, field.read_bytes()
    (folder / "field.edits").write_text("mine")

    def middle():
        return viewer.pixels()[170:190, 230:250].mean(axis=(0, 1))

    with brush(talus, field, screen) as viewer:
        step(viewer, "key", "7", "minus", title=", crater")
        step(viewer, "click", 1, title=", crater, unsaved")
        step(viewer, "key", "8", "p", title=", paint, unsaved")
        viewer.send("mousedown", 1)
        viewer.wait_for(lambda: middle()[0] > 1.5 * middle()[1])
        step(viewer, "mouseup", 1, "key", "0", title=", unsaved")
        viewer.send("key", "ctrl+z")
        viewer.wait_for(lambda: middle()[0] < middle()[1])
        step(viewer, "key", "ctrl+s", title="")
        end = viewer.close()

    assert end["edits"] == ["field-2.edits"]
    assert end["warnings"] == []
    assert end["eye"] == pytest.approx(EYE, abs=0.01)
    assert (folder / "field.edits").read_text() == "mine"
    assert field.read_bytes() == before
    change = exported(talus, field, folder / "field-2.edits")
    radius = 8 * SPACING
    assert change.min() == pytest.approx(-0.35 * radius, abs=0.1)
    assert change.max() == pytest.approx(0.07 * radius, abs=0.1)
    row, column = np.unravel_index(change.argmin(), change.shape)
    place = np.array([WEST + SPACING * column, SOUTH + SPACING * (256 - row)])
    assert place == pytest.approx(AHEAD, abs=SPACING)

    def picture(*arguments):
        talus.run(
            "render", *arguments, "-o", folder / "a.png", "--size", "96x72", "--force", *START
        )
        return read_image(folder / "a.png").astype(int)

    loaded = picture(field, "--edits", folder / "field-2.edits")
    assert np.abs(loaded - picture(folder / "copy.talus")).mean() < 1


def test_unsaved_edits_outlive_closing_and_ctrl_c_and_replace_nothing(talus, field, screen):
    folder, named = field.parent, field.parent / "named.edits"
    with brush(talus, field, screen, "--edits", named) as viewer:
        step(viewer, "key", "4", title=", raise")
        step(viewer, "click", 1, title=", raise, unsaved")
        step(viewer, "key", "ctrl+s", title=", raise")
        saved = named.read_bytes()
        step(viewer, "key", "5", "mousemove", 60, 180, title=", lower")
        step(viewer, "click", 1, title=", lower, unsaved")
        assert "field-unsaved.edits" in viewer.close()["warnings"][0]
    change = exported(talus, field, folder / "field-unsaved.edits")
    assert change.min() < -0.3 < 0.3 < change.max()

    with brush(talus, field, screen, "--edits", named) as viewer:
        step(viewer, "key", "9", *["minus"] * 6, title=", hole")
        step(viewer, "click", 1, title=", hole, unsaved")
        viewer.process.send_signal(signal.SIGINT)
        assert b"field-unsaved-2.edits" in viewer.process.communicate(timeout=60)[1]
    assert named.read_bytes() == saved
    change = exported(talus, field, folder / "field-unsaved-2.edits")
    assert np.isnan(change).sum() > 10
    assert np.nanmin(change) == 0 < np.nanmax(change)


def test_a_file_that_is_not_these_edits_is_refused_by_name(talus, field):
    wrong, before = field.with_name("rules.toml"), field.read_bytes()
    for command in (["edit", field, wrong], ["view", field, "--edits", wrong]):
        message = talus.error(*command)
        assert "rules.toml" in message
        assert "not talus's saved edits" in message
    assert field.read_bytes() == before
    assert not list(field.parent.glob(".*"))
