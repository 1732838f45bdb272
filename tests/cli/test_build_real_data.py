"""Three real places, each from one recipe to three engines, against GDAL's rasters of the map."""

import json
import shutil
from pathlib import Path

import numpy as np
from mapped_world import heights_over, read_glb
from painted_world import Landscape

ROOT = Path(__file__).resolve().parents[2]

ENGINES = ("unreal", "unity", "godot")
EXPORTS = "".join(f'\n[[export]]\nto = "{name}"\noutput = "{name}"\n' for name in ENGINES)


def check_exports(folder):
    for engine in ENGINES:
        about = json.loads((folder / engine / "import.json").read_text())
        assert about["layers"]
        assert about["instances"]
        assert about["features"]
        assert (folder / engine / "overview.png").stat().st_size > 10_000
    world = Landscape(folder / "unreal")
    weights = world.weights()
    assert (sum(weight.astype(int) for weight in weights.values()) == 255).all()
    return world, {name: weight / 255 for name, weight in weights.items()}


def lies_on(weight, mapped, inside, outside):
    assert mapped.sum() > 100
    assert weight[mapped].mean() > inside
    assert weight[~mapped].mean() < outside


def test_andorra(talus, data, tmp_path):
    shutil.copy(ROOT / "examples/andorra.toml", tmp_path)
    (tmp_path / "N42E001.hgt.zip").symlink_to(data / "dem/N42E001.hgt.zip")
    (tmp_path / "andorra.osm.pbf").symlink_to(data / "vector/andorra.osm.pbf")
    talus.run("build", tmp_path / "andorra.toml")
    world, weights = check_exports(tmp_path / "out/andorra")

    land, roads = data / "vector/andorra_landuse.gpkg", data / "vector/andorra_roads.gpkg"
    lies_on(
        weights["forest"],
        world.burn(land, "SELECT * FROM landuse WHERE class IN ('forest', 'wood')"),
        0.9,
        0.01,
    )
    lakes = world.burn(land, "SELECT * FROM landuse WHERE class IN ('water', 'reservoir')")
    lies_on(weights["water"], lakes, 0.8, 0.01)
    on_ground = "tunnel IS NULL AND bridge IS NULL"
    main = world.burn(roads, f"SELECT * FROM roads WHERE highway = 'primary' AND {on_ground}")
    lies_on(weights["road"], main, 0.85, 0.02)

    # Lakes are level surfaces over their beds.
    surface, _ = read_glb(tmp_path / "out/andorra/unreal/features/water.glb")["water"]
    beds, rises, depths = world.heights(), [], []
    for row, column in np.argwhere(lakes)[:: lakes.sum() // 40]:
        here, beside = (heights_over(surface, (6 * column + d, 6 * row + d)) for d in (0.1, 1.3))
        is_wet = len(here) and len(beside)
        rises.append(abs(here[-1] - beside[-1]) if is_wet else np.inf)
        depths.append(here[-1] - beds[row, column] if is_wet else 0)
    assert np.median(rises) < 1e-3 and np.median(depths) > 0.5


def test_bayreuth(talus, data, tmp_path):
    (tmp_path / "world.toml").write_text(f"""
ground.sources = ['{data}/dem/N49E011.hgt.zip', '{data}/dem/N50E011.hgt.zip']
area = {{ around = [11.55, 50.01], size = 6144 }}
bake.spacing = 6
data.osm = '{data}/vector/north-bayreuth.osm.gz'
drape = {{ name = "roads", source = "osm_roads", span = true }}
{EXPORTS}""")
    talus.run("build", tmp_path / "world.toml")
    world, weights = check_exports(tmp_path)

    land = data / "vector/bayreuth_landuse.gpkg"
    for layer, classes, outside in [
        ("forest", "'forest', 'wood'", 0.05),
        ("field", "'farmland', 'farm'", 0.15),
        ("water", "'water', 'reservoir'", 0.01),
    ]:
        lies_on(
            weights[layer],
            world.burn(land, f"SELECT * FROM landuse WHERE class IN ({classes})"),
            0.7,
            outside,
        )
    # The two elevation tiles meet without a step.
    assert np.abs(np.diff(world.heights(), axis=0)).max() < 6


def test_delft(talus, data, tmp_path):
    bgt = data / "vector/delft_bgt.gpkg"
    (tmp_path / "world.toml").write_text(f"""
ground = {{ sources = '{data}/mesh/delft/ground.obj', crs = "EPSG:28992", up = "z" }}
bake.spacing = 0.5
data.bgt = '{bgt}'
layer = [
  {{ name = "yard", colour = "#b5ab94" }},
  {{ name = "green", colour = "#5f8a42" }},
  {{ name = "road", colour = "#6b6866" }},
  {{ name = "water", colour = "#3f74a3" }},
  {{ name = "building", colour = "#a8614a" }},
]
paint = [
  {{ layer = "green", material = "Forest" }},
  {{ layer = "water", material = "Water" }},
  {{ layer = "road", areas = {{ source = "bgt", layer = "wegdeel" }} }},
  {{ layer = "building", areas = {{ source = "bgt", layer = "pand" }} }},
]
kind = {{ name = "lime", shape = "broadleaf", height = 9, colour = "#3d6b2c" }}
drape = {{ name = "canals", source = "bgt", layer = "waterdeel" }}

[[scatter]]
kind = "lime"
density = 300
layer = "green"
avoid = {{ source = "bgt", layer = "pand", distance = 2 }}
{EXPORTS}""")
    talus.run("build", tmp_path / "world.toml")
    world, weights = check_exports(tmp_path)

    for layer, table in [
        ("green", "begroeidterreindeel"),
        ("water", "waterdeel"),
        ("road", "wegdeel"),
        ("building", "pand"),
    ]:
        lies_on(weights[layer], world.burn(bgt, f"SELECT * FROM {table}"), 0.8, 0.01)
