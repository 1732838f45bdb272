"""Stacks of real sources."""

import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
from stacks import query

pytestmark = pytest.mark.usefixtures("_in_own_folder")


def srtm(path):
    with zipfile.ZipFile(path) as archive:
        return np.frombuffer(archive.read(archive.namelist()[0]), ">i2").reshape(1201, 1201)


def test_a_road_design_has_its_true_cut_and_fill(talus, data):
    road, terrain = (data / f"mesh/landxml/m3_{name}.xml" for name in ("road_surface", "terrain"))
    talus.run("cook", road, terrain, "--priority", "order", "-o", "after.talus")
    talus.run("cook", terrain, "-o", "before.talus")
    talus.run("verify", "after.talus", "--source", road, terrain)

    # Squares of 0.25 m, in every block of 8 m that is near a point of the road.
    points = re.findall(r"<P id=[^>]*>(\S+) (\S+)", Path(road).read_text("latin-1"))
    blocks = np.unique(np.floor(np.array(points, float)[:, ::-1] / 8), axis=0)
    around = np.mgrid[-1:2, -1:2].reshape(2, -1).T
    blocks = np.unique((blocks[:, None] + around).reshape(-1, 2), axis=0)
    within = (np.mgrid[:32, :32].reshape(2, -1).T + 0.5) / 4
    places = (8 * blocks[:, None] + within).reshape(-1, 2)
    rise = query(talus, "after.talus", places) - query(talus, "before.talus", places)
    assert -rise[rise < 0].sum() / 16 == pytest.approx(4066, rel=0.005)
    assert rise[rise > 0].sum() / 16 == pytest.approx(6787, rel=0.005)


def test_the_sea_is_level_up_to_monacos_shore(talus, data):
    source = data / "dem/N43E007.hgt.zip"
    area = ["--bounds", "7.3,43.65,7.55,43.8"]
    talus.run("cook", source, *area, "--sea-level", 0, "--geoid", "none", "-o", "a.talus")
    is_sea = srtm(source)[250:410, 370:650] == 0
    quads = is_sea[1:, 1:] & is_sea[:-1, 1:] & is_sea[1:, :-1] & is_sea[:-1, :-1]
    rows, columns = np.nonzero(quads)
    assert len(rows) > 10_000
    places = np.column_stack([7 + (columns + 370.5) / 1200, 44 - (rows + 250.5) / 1200])
    assert np.abs(query(talus, "a.talus", places)).max() < 0.5


def test_srtm_over_the_sea_floor_holds_each_bound_at_every_level(talus, data):
    sources = [data / "dem/N43E007.hgt.zip", data / "dem/etopo_20min_global.tif"]
    made = talus.json("cook", *sources, "-o", "a.talus")
    assert [row["max_error_m"] for row in made["stack"]] == [20, 100]
    assert made.get("tiles_beyond_level_error", 0) == 0
    talus.run("verify", "a.talus", "--source", *sources)
    assert query(talus, "a.talus", [(7.9, 43.1), (8.1, 43.1)]).max() < -2000


def test_a_local_cook_of_srtm_has_no_hole(talus, data):
    source = data / "dem/N42E001.hgt.zip"
    talus.run("cook", source, "--frame", "local", "--max-error", 20, "-o", "a.talus")
    rows, columns = np.nonzero(srtm(source)[2:-2, 2:-2] == -32768)
    assert len(rows) > 7000
    places = np.column_stack([1 + (columns + 2) / 1200, 43 - (rows + 2) / 1200])
    assert np.isfinite(query(talus, "a.talus", places, columns="lon,lat")).all()
