"""A Terrain that is opened by URL, from a server that the test starts."""

import os
import signal

import numpy as np
import pytest
import talus
from web_files import serving


@pytest.mark.parametrize("name", ["files/", "ramp.talus"])
def test_a_forked_process_goes_on_fetching(tmp_path, monkeypatch, name):
    monkeypatch.setenv("no_proxy", "*")
    rough = np.random.default_rng(1).uniform(0, 100, (300, 900))
    talus.bake(talus.Raster(rough, (0, 0, 900, 300), "EPSG:32633"), tmp_path / "ramp.talus")
    talus.export(tmp_path / "ramp.talus", tmp_path / "files", to="runtime")
    points = [[10, 10], [400, 10], [800, 280]]
    wanted = talus.Terrain(tmp_path / "ramp.talus").heights(points)
    with serving(tmp_path) as server:
        terrain = talus.Terrain(f"http://{server.address}/{name}")
        assert terrain.heights(points[:1]) == wanted[0]
        if (child := os.fork()) == 0:
            status = 1
            try:
                signal.alarm(30)
                same = (terrain.heights(points) == wanted).all()
                del terrain
                status = 0 if same else 2
            finally:
                os._exit(status)
        assert os.waitpid(child, 0)[1] == 0
        assert (terrain.heights(points) == wanted).all()
