"""`talus view` in a real window, under an X server of the test's own, by keys and mouse."""

import json
import os
import subprocess
import time

import numpy as np
import pytest
from mapped_world import ALL, Built, flat, ring
from painted_world import SOUTH, WEST
from test_viewer import MIDDLE, camera, write_dem

HEIGHT = 40
EYE = MIDDLE + np.array([-512, -700, HEIGHT + 100])
START = camera(EYE, EYE + np.array([0, 100, -100]))


@pytest.fixture(scope="module")
def plain(talus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    dem = write_dem(folder / "plain.tif", np.full((257, 257), HEIGHT, dtype=np.float32))
    talus.run("bake", dem, "-o", folder / "plain.talus")
    return folder / "plain.talus"


@pytest.fixture
def screen(tmp_path):
    """The environment for a new X server, which keeps its screen in a file."""
    command = [
        "Xvfb",
        "-noreset",
        "-displayfd",
        "1",
        "-nolisten",
        "tcp",
        "-screen",
        "0",
        "480x360x24",
    ]
    with subprocess.Popen(
        [*command, "-fbdir", tmp_path], stdout=subprocess.PIPE, text=True
    ) as server:
        yield {**os.environ, "DISPLAY": f":{server.stdout.readline().strip()}"}
        server.terminate()


class Viewer:
    def __init__(self, process, screen, folder):
        self.process, self.screen, self.folder = process, screen, folder
        self.window = self.wait_for(lambda: self.send("search", "--name", "^talus: fly$"))
        self.send(
            "windowmove", self.window, 0, 0, "windowfocus", self.window, "mousemove", 400, 180
        )

    def send(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        done = subprocess.run(command, env=self.screen, capture_output=True, text=True, check=False)
        return done.stdout.strip()

    def wait_for(self, answer):
        deadline = time.monotonic() + 60
        while not (found := answer()):
            assert self.process.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return found

    def travel(self, name):
        """Switches by key. Once the title has changed, all earlier input has been drawn."""
        self.send("key", ["fly", "orbit", "walk"].index(name) + 1)
        self.wait_for(lambda: self.send("getwindowname", self.window) == f"talus: {name}")

    def pixels(self):
        data = np.fromfile(self.folder / "Xvfb_screen0", np.uint8)[-480 * 360 * 4 :]
        return data.reshape(360, 480, 4)[..., 2::-1].astype(int)

    def close(self):
        self.send("key", "Escape")
        summary = json.loads(self.process.communicate(timeout=120)[0])
        assert self.process.returncode == 0
        for place in ("eye", "look"):
            summary[place] = np.array(summary[place].split(","), dtype=float)
        return summary


@pytest.fixture
def viewer(talus, plain, screen, tmp_path):
    command = [talus.path, "view", plain, "--size", "480x360", "--json", *START]
    with subprocess.Popen(command, env=screen, stdout=subprocess.PIPE) as process:
        try:
            yield Viewer(process, screen, tmp_path)
        finally:
            process.kill()


def test_keys_and_mouse_fly_turn_and_walk(viewer):
    viewer.send("key", "w", "bracketright")
    viewer.travel("walk")
    viewer.send("mousedown", 1, "mousemove", 470, 200, "mouseup", 1)
    viewer.travel("fly")
    end = viewer.close()

    assert end["eye"][0] == pytest.approx(EYE[0], abs=0.01)
    assert end["eye"][1] > EYE[1] + 0.05
    assert end["eye"][2] == pytest.approx(HEIGHT + 1.7, abs=0.02)
    east, north, up = end["look"] - end["eye"]
    assert np.arctan2(east, north) == pytest.approx(70 * 0.004, abs=0.01)
    assert up < 0
    assert end["lod_factor"] > 2.5


def test_a_walk_starts_on_a_survey_with_no_ground_in_its_middle(talus, screen, tmp_path):
    corners = "v 0 0 5\nv 100 0 5\nv 100 10 5\nv 0 100 9\nv 0 90 9\nv 10 100 9\n"
    (tmp_path / "strips.obj").write_text(corners + "f 1 2 3\nf 4 5 6\n")
    start = camera([50, -100, 200], [50, 50, 7])
    command = [talus.path, "view", tmp_path / "strips.obj", "--size", "480x360", "--json", *start]
    with subprocess.Popen(command, env=screen, stdout=subprocess.PIPE) as process:
        try:
            viewer = Viewer(process, screen, tmp_path)
            viewer.travel("walk")
            eye = viewer.close()["eye"]
        finally:
            process.kill()
    assert 0 < eye[1] < eye[0] / 10
    assert eye[2] == pytest.approx(5 + 1.7, abs=0.02)


def test_the_window_shows_a_worlds_roads_water_and_buildings(talus, screen, tmp_path):
    ways = [
        (ring(100, 140, 20), {"natural": "water"}),
        ([(150, 10), (150, 290)], {"highway": "residential", "width": "16"}),
        (ring(180, 140, 20), {"building": "house"}),
    ]
    # The ground is all green, so any other colour is a mesh.
    tables = ALL + '[[layer]]\nname = "grass"\ncolour = "#508030"\n'
    world = Built(talus, tmp_path / "a", flat, ways, tables, side=300)
    start = camera([WEST + 150, SOUTH + 149, 220], [WEST + 150, SOUTH + 150, 100])
    command = [talus.path, "view", world.archive, "--size", "480x360", "--json", *start]

    def shows_all(pixels):
        lake, road, roof = (pixels[175:185, x : x + 4].mean(axis=(0, 1)) for x in (85, 238, 385))
        return lake[2] > 1.3 * lake[0] and np.ptp(road) < 20 < road[0] and roof[0] > 1.2 * roof[1]

    with subprocess.Popen(command, env=screen, stdout=subprocess.PIPE) as process:
        try:
            viewer = Viewer(process, screen, tmp_path)
            viewer.send("key", "Tab")
            viewer.travel("orbit")
            viewer.wait_for(lambda: shows_all(viewer.pixels()))
        finally:
            process.kill()


def test_orbit_zooms_on_the_ground_and_the_cursor_finds_it(viewer):
    viewer.send("key", "Tab")
    viewer.travel("orbit")
    before = viewer.pixels()[:, 340:]
    viewer.send("mousemove", 240, 180, "click", 4)
    viewer.wait_for(lambda: np.abs(viewer.pixels()[:, 340:] - before).mean() > 2)
    for name in ("fly", "orbit", "fly"):
        viewer.travel(name)
    end = viewer.close()

    pivot = EYE + np.array([0, 100, -100])
    assert end["eye"] == pytest.approx(pivot + (EYE - pivot) / 1.25, abs=0.05)
    assert end["cursor"] == pytest.approx(pivot, abs=0.05)


def test_panel_takes_clicks_and_the_picture_follows(viewer):
    def ground():
        return viewer.pixels()[100:300, 340:470]

    viewer.wait_for(lambda: ground()[..., 1].mean() > ground()[..., 2].mean() + 15)
    before = ground()
    viewer.send("key", "l")
    viewer.wait_for(lambda: np.abs(ground() - before).mean() > 15)

    viewer.send("mousemove", 200, 44, "click", 1)
    viewer.wait_for(lambda: viewer.send("getwindowname", viewer.window) == "talus: walk")

    viewer.send("windowsize", viewer.window, 1, 1)
    viewer.travel("fly")
    viewer.send("windowsize", viewer.window, 480, 360)
    viewer.travel("walk")
    assert viewer.close()["warnings"] == []


def test_no_display_points_to_render(talus, plain):
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    assert "talus render" in talus.error("view", plain, env=bare)


def test_old_driver_is_told_what_is_needed(talus, plain, screen):
    old = {**screen, "MESA_GL_VERSION_OVERRIDE": "3.3"}
    assert "OpenGL 4.5" in talus.error("view", plain, env=old)
