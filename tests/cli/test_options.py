"""An option has one definition, so a flag and a recipe's key take the same values."""

import re

import guide_inputs
import pytest


@pytest.fixture
def folder(tmp_path):
    guide_inputs.dem(tmp_path / "dem.tif")
    return tmp_path


def recipe(folder, text):
    (folder / "world.toml").write_text('[ground]\nsources = ["dem.tif"]\n' + text)
    return folder / "world.toml"


@pytest.mark.parametrize(
    ("command", "table", "name", "value"),
    [
        ("bake", "[repair]", "fill_distance", 5000),
        ("bake", "", "fill_distance", -1),
        ("bake", "[repair]", "weld", 11),
        ("bake", "[bake]", "spacing", 0.0001),
        ("cook", "[cook]", "max_error", 0),
        ("cook", "[cook]", "sea_level", 2e6),
    ],
)
def test_a_flag_and_a_key_have_one_range(talus, folder, command, table, name, value):
    flag = "--" + name.replace("_", "-")
    by_flag = talus.error(command, folder / "dem.tif", "-o", folder / "a.talus", f"{flag}={value}")
    by_key = talus.error("build", recipe(folder, f"{table}\n{name} = {value}"))
    reason = re.search(f"{flag} (must be .*, not .*)", by_flag)[1]
    assert f"world.toml:4: {name} {reason}" in by_key


def test_ground_takes_every_source_option(talus, folder):
    text = talus.run("cook", "--help").stdout
    flags = re.findall(r"^  --([a-z-]+)", text[text.index("Source o") : text.index("Run o")], re.M)
    message = talus.error("build", recipe(folder, "unknown = 1"))
    keys = message.split("Valid here: ")[1].strip(".\n").split(", ")
    # A recipe has tables among its sources instead.
    flags.remove("for")
    assert len(flags) > 20
    assert {flag.replace("source-", "").replace("-", "_") for flag in flags} <= set(keys)


def test_a_key_means_the_same_in_ground_as_in_its_own_table(talus, folder):
    centre = talus.json("info", folder / "dem.tif")
    west, south, east, north = centre.get("lon_lat_extent_deg") or centre["extent"]
    area = f"around = [{(west + east) / 2}, {(south + north) / 2}]\nsize = 200\n"
    whole = talus.json("build", recipe(folder, ""))["bake_columns"]
    part = talus.json("build", recipe(folder, area))["bake_columns"]
    (folder / "world.talus").unlink()
    assert talus.json("build", recipe(folder, "[area]\n" + area))["bake_columns"] == part < whole
    twice = recipe(folder, "weld = 1\n[repair]\nweld = 2")
    assert "world.toml:5: weld is in [ground] too" in talus.error("build", twice)


@pytest.mark.parametrize("command", [["bake"], ["cook"], ["cook", "--frame=local"]])
def test_only_options_that_tiles_depend_on_redo_them(talus, folder, command):
    def cells_made(*options):
        summary = talus.json(*command, folder / "dem.tif", "-o", folder / "a.talus", *options)
        return summary.get("cells_made", 0)

    assert cells_made() > 0
    assert cells_made("--threads=1", "--z-scale=1", "--blend=0") == 0
    assert cells_made("--z-offset=1") > 0
    assert cells_made("--z-offset=1", "--nodata=-5") > 0


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("[[polygons]]\nbounds = [4, 4, 1, 1]", "bounds are [west"),
        ('[[drape]]\nname = "a"\nwidths = { track = 3 }', 'widths needs "width_from"'),
        ('[[drape]]\nname = "a"\nwidths = { track = -3 }', 'widths for "track" must be at least 0'),
    ],
)
def test_checking_a_recipe_finds_keys_that_do_not_fit(talus, folder, table, words):
    assert words in talus.error("build", "--check", recipe(folder, table + '\nsource = "a.gpkg"'))


def test_shards_of_different_areas_on_one_grid_do_not_merge(talus, folder):
    made = talus.json("bake", folder / "dem.tif", "-o", folder / "a.talus", "--spacing=50")
    west, south = made["south_west_m"]
    for shard, side in [(1, 200), (2, 201)]:
        bounds = f"--bounds={west},{south},{west + side},{south + side}"
        output = folder / f"{shard}.talus"
        options = ["--spacing=50", bounds, f"--shard={shard}/2"]
        assert talus.json("bake", folder / "dem.tif", "-o", output, *options)["columns"] == 5
    message = talus.error("merge", folder / "1.talus", folder / "2.talus", "-o", folder / "b.talus")
    assert "differs from" in message
