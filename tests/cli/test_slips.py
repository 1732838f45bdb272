"""A beginner's slips each get a message that leads to the right command."""

import guide_inputs
import pytest


@pytest.fixture(scope="module")
def folder(talus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("slips")
    guide_inputs.dem(folder / "dem.tif")
    guide_inputs.osm(folder / "map.osm")
    talus.run("bake", "dem.tif", "-o", "world.talus", cwd=folder)
    return folder


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("cok dem.tif", 2, 'no command "cok". Did you mean cook?'),
        ("cook dem.tif -o a --max-eror 2", 2, "no option --max-eror. Did you mean --max-error?"),
        ("cook dem.tif -o a --bogus=2", 2, "cook has no option --bogus.\n"),
        ("cook dem.tif -o a --scheduler there", 2, "The Python package"),
        ("cook world.talus -o a", 1, "is a talus archive, not a source"),
        ("cook dem.tif -o a --bounds 42,1,43,2", 1, "longitude or east comes first"),
        ("paint world.talus map.osm", 2, "put --osm before"),
        ("build dem.tif", 1, "dem.tif: is not text"),
        ("polygons map.osm -o a --layer landuse", 1, "multipolygons"),
    ],
)
def test_the_message_says_what_to_do(talus, folder, line, status, words):
    assert words in talus.run(*line.split(), status=status, cwd=folder).stderr


@pytest.mark.parametrize("command", [[], ["cook"]])
def test_help_is_also_a_word(talus, command):
    assert talus.run("help", *command).stdout == talus.run(*command, "--help").stdout
