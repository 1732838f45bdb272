"""Jobs that share an archive leave each other's layers, and the table's totals, right."""

import hashlib
import re
from pathlib import Path

import numpy as np
import pytest
from painted_world import SOUTH, WEST, square, write_features, write_ground
from pictures import write_picture
from rasters import checksums, write
from test_archive import LAYERS, sql, table_of, unpacked
from workbench import UTM, ask, dem, files, killed_at, land, quad

pytestmark = pytest.mark.usefixtures("_in_own_folder")

# The tiles that each layer's rules number stands for. When talus makes other tiles of the same
# inputs, raise the number in src/formats/layer_kinds.cpp and add a line here. Never edit a line:
# without a new number, an update would leave users' old tiles among the new.
TILES_BY_RULES = {
    ("mesh", 1): "a55c4c64047c2c8d",
    ("height", 1): "ac092a5e1dec0d9d",
    ("normal", 1): "78ae964f2d0db611",
    ("splat", 1): "62662cb8978d9612",
    ("instances", 1): "6c94ebcdb5002c37",
    ("polygons", 1): "a6f19fb84d1df459",
    ("mesh", 2): "7748b2a7c7b0ce6b",
    ("height", 2): "81d3e2c71ab9ce44",
    # What lies on the ground changes with it, so these have the ground's numbers too.
    ("normal", 1, 2, 2): "a5eeadb431c51e00",
    ("splat", 1, 2, 2): "6c0fe1ad11b1111d",
    ("instances", 1, 2, 2): "d8a650acf8dd2e05",
    ("polygons", 1, 2, 2): "7a269f15160b1587",
    # Number 3 reads other kinds of source differently, and gives these the same tiles.
    ("mesh", 3): "7748b2a7c7b0ce6b",
    ("height", 3): "81d3e2c71ab9ce44",
    ("normal", 1, 3, 3): "a5eeadb431c51e00",
    ("splat", 1, 3, 3): "6c0fe1ad11b1111d",
    ("instances", 1, 3, 3): "d8a650acf8dd2e05",
    ("polygons", 1, 3, 3): "7a269f15160b1587",
    ("polygons", 2, 3, 3): "2ad901388c4d8259",
    ("imagery", 1, 3, 3): "833de9c41f465dd6",
    ("buildings", 1, 3, 3): "f2008771108e244b",
    # Mesh 4 thins walls in coarse tiles and keeps undersides, and these inputs have neither.
    ("mesh", 4): "7748b2a7c7b0ce6b",
    ("normal", 1, 4, 3): "a5eeadb431c51e00",
    ("splat", 1, 4, 3): "6c0fe1ad11b1111d",
    ("instances", 1, 4, 3): "d8a650acf8dd2e05",
    ("polygons", 2, 4, 3): "2ad901388c4d8259",
    ("imagery", 1, 4, 3): "833de9c41f465dd6",
    ("buildings", 1, 4, 3): "f2008771108e244b",
}


def rough(east, north):
    """Whole-number arithmetic, which is the same on every machine."""
    x, y = east.astype(np.int64) // 2, north.astype(np.int64) // 2
    return 300 + (abs(x % 48 - 24) * abs(y % 36 - 18) * 4 + (x * x * 7 + y * x * 3) % 23) / 64


def test_a_layers_tiles_change_only_with_its_rules_number(talus):
    write_ground("ground.tif", rough)
    heights = rough(*np.mgrid[:256:2, :256:2])
    heights[40:50, 60:90] = np.nan
    write(Path("degrees.tif"), heights, (15, 2**-12, 0, 47, 0, -(2**-12)), "EPSG:4326")
    write_features(Path("plots.geojson"), [square(9 * i, 7 * i, 30, n=i) for i in range(20)])
    local = [quad(height=330), "ground.tif", *UTM, "-o", "local.talus"]
    talus.run("cook", *local, "--frame", "local", "--max-error", 0.25)
    talus.run("bake", *local, "--spacing", 0.75)
    talus.run("paint", "local.talus")
    talus.run("polygons", "plots.geojson", "-o", "local.talus")
    talus.run("buildings", "plots.geojson", "-o", "local.talus")
    photo = np.stack([rough(*np.mgrid[:256:2, :256:2]) * k % 256 for k in (3, 5, 7)], -1).astype(
        "u1"
    )
    write_picture("photo.tif", photo, (WEST, 2, 0, SOUTH + 256, 0, -2))
    talus.run("imagery", "photo.tif", "-o", "local.talus", "--image-format", "png")
    talus.run("cook", "degrees.tif", "-o", "globe.talus", "--max-error", 1, "--geoid", "none")

    rules = {name: layer["rules"] for name, layer in table_of("local.talus")["layers"].items()}
    query = "SELECT key, data FROM tiles JOIN bodies ON id = body WHERE layer = ? ORDER BY key"
    found = {}
    ground = {name: rules[name] for name in ("mesh", "height")}
    for number, name in [*enumerate(LAYERS), (7, "imagery"), (8, "buildings")]:
        tiles = [*sql("local.talus", query, number), *sql("globe.talus", query, number)]
        assert tiles
        text = b"".join(b"%d %s" % (key, unpacked(data)) for key, data in tiles)
        beneath = () if name in ground else ground.values()
        found[name, rules.pop(name), *beneath] = hashlib.sha256(text).hexdigest()[:16]
    assert not rules
    assert found == {key: TILES_BY_RULES.get(key) for key in found}


def test_a_merge_keeps_the_other_layers_materials(talus):
    job = [quad(), *UTM]
    talus.run("cook", *job, "-o", "a.talus")
    for shard in 1, 2:
        talus.run("bake", *job, "--spacing", 1, "-o", f"{shard}.talus", "--shard", f"{shard}/2")
    talus.run("merge", "1.talus", "2.talus", "-o", "a.talus")
    talus.run("verify", "a.talus")
    answer = ask(talus, "a.talus", (WEST + 90, SOUTH + 10), "--surface", "mesh", "--material")
    assert answer["material"] == "road"


@pytest.mark.parametrize(
    "other", ["polygons land.geojson --frame local", "cook dem.tif --frame local"]
)
@pytest.mark.parametrize("by_merge", [False, True])
def test_layers_are_never_relabelled_with_another_crs(talus, other, by_merge):
    dem(), land()
    talus.run(*other.split(), "-o", "a.talus")
    command = ["bake", "dem.tif", "--crs", "EPSG:32632", "-o"]
    if by_merge:
        talus.run(*command, "shard.talus", "--shard", "1/1")
        command = ["merge", "shard.talus", "-o"]
    before = Path("a.talus").read_bytes()
    assert "another CRS" in talus.error(*command, "a.talus")
    assert Path("a.talus").read_bytes() == before

    talus.run(*command, "a.talus", "--force")
    talus.run(*command, "fresh.talus")
    assert checksums("a.talus") == checksums("fresh.talus")
    assert table_of("a.talus") == table_of("fresh.talus")


def test_a_recipe_may_change_its_crs_but_not_split_it(talus):
    text = f'[ground]\nsources = "{dem()}"\n[bake]\nBAKE\n[cook]\nCOOK\n'
    text += f'[[polygons]]\nsource = "{land()}"\n'
    crs = 'crs = "EPSG:32632"'
    for line in "", crs:
        Path("r.toml").write_text(re.sub("BAKE|COOK", line, text))
        talus.run("build", "r.toml")
    facts = talus.json("info", "r.talus")
    assert "32N" in facts["crs"] and facts["warnings"] == [] and len(facts["layers"]) == 4
    before = Path("r.talus").read_bytes()
    Path("r.toml").write_text(text.replace("BAKE", crs).replace("COOK", ""))
    assert "another CRS" in talus.error("build", "r.toml")
    assert Path("r.talus").read_bytes() == before


def test_the_totals_follow_the_layers_in_any_order(talus):
    talus.run("cook", quad(), *UTM, "-o", "a.talus")
    talus.run("bake", dem(), "-o", "a.talus")
    both = table_of("a.talus")
    assert both["extent"] == pytest.approx([WEST, SOUTH, WEST + 256, SOUTH + 256], abs=0.01)
    assert (both["lowest"], both["highest"]) == pytest.approx((5, 138.4))

    talus.run("bake", "dem.tif", "-o", "b.talus")
    talus.run("cook", "quad.obj", *UTM, "-o", "b.talus")
    for key in "extent", "lowest", "highest", "materials", "layers":
        assert table_of("b.talus")[key] == both[key]

    talus.run("bake", "quad.obj", *UTM, "--spacing", 4, "-o", "a.talus")
    small = table_of("a.talus")
    assert small["extent"] == pytest.approx([WEST, SOUTH, WEST + 100, SOUTH + 100], abs=0.01)
    assert (small["lowest"], small["highest"]) == pytest.approx((5, 5))


def test_paint_does_not_depend_on_whether_a_mesh_came_first(talus):
    Path("rules.toml").write_text(
        '[[layer]]\nname = "grass"\n[[layer]]\nname = "sand"\n'
        '[[paint]]\nlayer = "sand"\nheight = { below = 10, from_lowest = true }\n'
    )
    talus.run("bake", dem(), "-o", "a.talus")
    alone = talus.json("paint", "a.talus", "rules.toml")["layers"]
    assert alone[1]["percent"] > 5
    talus.run("cook", quad(), *UTM, "-o", "a.talus")
    assert talus.json("paint", "a.talus", "rules.toml")["layers"] == alone


def test_new_ground_and_moved_ground_make_what_lies_on_it_stale(talus):
    talus.run("polygons", land(), "--frame", "local", "-o", "a.talus")
    flat = write(Path("flat.tif"), np.full((64, 64), 7), (WEST, 4, 0, SOUTH + 256, 0, -4))
    assert talus.json("bake", flat, "-o", "a.talus")["polygon_tiles_refitted"] == 1
    talus.run("paint", "a.talus")
    talus.run("polygons", "land.geojson", "-o", "a.talus")
    assert "stale_layers" not in talus.json("bake", flat, "-o", "a.talus")

    write(flat, np.full((64, 64), 7), (WEST + 8, 4, 0, SOUTH + 256, 0, -4))
    stale = talus.json("bake", flat, "-o", "a.talus")["stale_layers"]
    assert stale == ["splat", "instances"]


def test_a_stale_layer_is_not_exported_as_current(talus):
    talus.run("bake", dem(), "-o", "a.talus")
    talus.run("paint", "a.talus")
    talus.run("bake", dem(rise=50), "-o", "a.talus")
    export = ["export", "a.talus", "-o", "out", "--to", "unity"]
    assert "splat layer is stale" in talus.error(*export)
    assert "splat layer is stale" in str(talus.json(*export, "--force")["warnings"])
    talus.run("export", "a.talus", "--to", "geotiff", "-o", "a.tif")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("bake", "bake --shard 1/2"),
        ("bake", "cook --frame local --shard 1/2"),
        ("bake --shard 1/2", "bake --shard 2/2"),
        ("bake --shard 1/2", "cook --frame local --shard 1/2"),
        ("bake --shard 1/2", "cook --frame local"),
    ],
)
def test_a_shard_shares_its_file_with_nothing(talus, first, second):
    talus.run(*first.split(), dem(), "-o", "a.talus")
    before = files()
    assert "--force" in talus.error(*second.split(), "dem.tif", "-o", "a.talus")
    assert files() == before
    talus.run(*second.split(), "dem.tif", "-o", "a.talus", "--force")
    talus.run(*second.split(), "dem.tif", "-o", "fresh.talus")
    assert table_of("a.talus") == table_of("fresh.talus")


@pytest.mark.parametrize("forced", [["--shard", "1/2"], ["--crs", "EPSG:32632"]])
def test_a_forced_run_that_was_killed_does_not_force_the_next(talus, forced):
    talus.run("bake", dem(), "-o", "a.talus")
    talus.run("polygons", land(), "-o", "a.talus")
    before = checksums("a.talus")
    for count in 1, 3, 5, 7:
        if killed_at(
            talus, "fdatasync", count, "bake", "dem.tif", "-o", "a.talus", *forced, "--force"
        ):
            talus.run("bake", "dem.tif", "-o", "a.talus")
            assert checksums("a.talus") == before
        else:
            assert count > 1
            break
