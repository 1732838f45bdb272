"""A small painted terrain with a hole, for the tests of the engines' import scripts."""

import json

import numpy as np
from heightfields import write_raster
from osgeo import gdal

SIZE, SPACING, HOLE = (100, 60), 2.0, (70, 20)
WEST, SOUTH = 500000.0, 5200000.0
LAYERS = [f"band{i}" for i in range(6)]
# Grass comes between the trees, so that the numbers of kinds are not those of prototypes.
KINDS = """
[[kind]]
name = "pine"
shape = "conifer"
height = 20
[[kind]]
name = "tuft"
shape = "grass"
height = 0.5
[[kind]]
name = "boulder"
shape = "rock"
height = 2
[[scatter]]
kind = ["pine", "boulder"]
density = 30
[[scatter]]
kind = "tuft"
density = 400
layer = "band1"
"""


def alps(east, north):
    """Metres from the south-west sample. It rises from 2500 m to nearly 5000 m."""
    return 2500 + 11 * east + 2 * north


def layer_at(heights):
    """The layer of each height, and whether it is well clear of the next."""
    bands = (heights - 2500) / 400
    return np.minimum(bands, 5).astype(int), abs(bands - np.rint(bands)) > 0.15


def plant(talus, folder):
    """Returns the archive. The third layer has a texture of 8 x 4 pixels."""
    north, east = np.mgrid[SIZE[1] - 1 : -1 : -1, : SIZE[0]] * SPACING
    heights = alps(east, north)
    heights[-1 - HOLE[1], HOLE[0]] = np.nan
    transform = (WEST - 1, SPACING, 0, SOUTH + SPACING * SIZE[1] - 1, 0, -SPACING)
    write_raster(folder / "dem.tif", heights, None, transform)
    texture = gdal.GetDriverByName("MEM").Create("", 8, 4, 3)
    texture.GetRasterBand(2).Fill(200)
    gdal.GetDriverByName("PNG").CreateCopy(str(folder / "moss.png"), texture)
    rules = KINDS
    for i, name in enumerate(LAYERS):
        look = 'texture = "moss.png"\nrepeat = 8' if i == 2 else f'colour = "#{40 * i:02x}8040"'
        rules += f'[[layer]]\nname = "{name}"\n{look}\n'
        rules += f'[[paint]]\nlayer = "{name}"\nheight = {{ above = {2500 + 400 * i}, fade = 1 }}\n'
    (folder / "rules.toml").write_text(rules)
    archive = folder / "planted.talus"
    talus.run("bake", folder / "dem.tif", "-o", archive, "--keep-holes")
    talus.run("paint", archive, folder / "rules.toml")
    return archive


def export_to(talus, archive, folder, engine, *options):
    """Returns import.json and the summary."""
    summary = talus.json("export", archive, "-o", folder, "--to", engine, *options)
    return json.loads((folder / "import.json").read_text()), summary


def instance_rows(folder, about):
    tables = [folder / name for name in about["instances"]]
    return np.concatenate([np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2) for path in tables])
