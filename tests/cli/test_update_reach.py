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
