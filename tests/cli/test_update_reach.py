"""An update must redo every cell that a changed file reaches, and should leave the others."""

import itertools
import random

import numpy as np
import pytest
from rasters import centres, checksums, write

JOBS = {
    "cook": ["cook", "--max-error", 3],
    "bake": ["bake"],
    "resample": ["bake", "--spacing", 10.1],
}


class Map:
    """Sheets side by side. The third starts a few dozen pixels past the first cell of a bake."""

    edges = (0, 550, 1100, 1500)
    rows = 400

    def __init__(self, talus, folder, *options):
        self.talus, self.folder, self.options = talus, folder, options
        self.runs = itertools.count()
        for index in range(3):
            self.write(index)

    def write(self, index, lift=0, void=None):
        first, end = self.edges[index : index + 2]
        grid = (500000 + 10 * first, 10, 0, 5200000, 0, -10)
        east, north = centres(grid, (end - first, self.rows))
        heights = 900 + lift + 200 * np.sin(east / 700) * np.cos(north / 500)
        if void:
            heights[20:-20, void] = np.nan
        write(self.folder / f"sheets/{index}.tif", heights, grid)

    def run(self, name):
        return self.talus.json(*self.options, self.folder / "sheets", "-o", self.folder / name)

    def update(self):
        """The cells that it made, once it has been found equal to a fresh run."""
        fresh = f"{next(self.runs)}.talus"
        made = self.run("updated.talus")["cells_made"]
        self.run(fresh)
        assert checksums(self.folder / "updated.talus") == checksums(self.folder / fresh)
        return made


def test_only_a_void_makes_a_cell_depend_on_its_surroundings(talus, tmp_path):
    sheets = Map(talus, tmp_path, "bake")
    sheets.update()
    sheets.write(2, lift=30)
    assert sheets.update() == 1
    sheets.write(1, void=slice(250, None))
    sheets.update()
    sheets.write(2, lift=60)
    assert sheets.update() == 2


def test_a_blend_reaches_past_the_fill_distance(talus, tmp_path):
    sheets = Map(talus, tmp_path, "bake", "--fill-distance", 4, "--blend", 3000)
    write(tmp_path / "sheets/base.tif", np.full((48, 160), 500), (499500, 100, 0, 5200400, 0, -100))
    sheets.update()
    sheets.write(2, void=slice(0, 50))
    sheets.update()


@pytest.mark.parametrize("job", JOBS)
def test_random_changes_end_as_a_fresh_run_does(talus, tmp_path, job):
    sheets = Map(talus, tmp_path, *JOBS[job])
    sheets.update()
    chance = random.Random(1)
    for _ in range(6):
        width = chance.randrange(1, 200)
        void = chance.choice([None, slice(0, width), slice(-width, None)])
        sheets.write(chance.randrange(3), chance.uniform(0, 50), void)
        sheets.update()


def test_a_mesh_added_beside_a_cell_changes_how_its_gap_is_filled(talus, tmp_path):
    def add_strip(west, east, height):
        corners = [(west, 0), (east, 0), (east, 200), (west, 200)]
        lines = [f"v {x} {y} {height}" for x, y in corners]
        (tmp_path / f"{west}.obj").write_text("\n".join([*lines, "f 1 2 3 4"]))

    def bake(name):
        meshes = sorted(tmp_path.glob("*.obj"))
        talus.run("bake", *meshes, "-o", tmp_path / name, "--up", "z", "--spacing", 1)
        return checksums(tmp_path / name)

    for west, east in ((0, 980), (1015, 1030), (1400, 1500)):
        add_strip(west, east, 10)
    bake("updated.talus")
    add_strip(1035, 1400, 80)
    assert bake("updated.talus") == bake("fresh.talus")


def test_a_coarse_raster_far_away_widens_the_margin_of_the_bounds(talus, tmp_path):
    bounds = "500500,5197000,502000,5199500"
    sheets = Map(talus, tmp_path, "bake", "--spacing", 7, "--blend", 100, "--bounds", bounds)
    write(tmp_path / "sheets/base.tif", np.full((256, 256), 500), (499500, 20, 0, 5200400, 0, -20))
    sheets.update()
    write(tmp_path / "sheets/far.tif", np.full((8, 8), 500), (700000, 200, 0, 5200000, 0, -200))
    sheets.update()
