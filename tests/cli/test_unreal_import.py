"""The printed steps, followed in a model of Unreal's New Landscape dialog."""

import json
import math
import re

import numpy as np
import pytest
from heightfields import ramp, read_image, write_raster
from planted_ground import export_to


class Dialog:
    """From LandscapeImportHelper.cpp, LandscapeEditorObject.h and the dialog's own source."""

    def __init__(self, resolution, is_unreal_4):
        self.is_unreal_4 = is_unreal_4
        self.most_components = 32 if is_unreal_4 else 256
        quads = np.array(resolution) - 1
        fits = [
            (size, sections)
            for size in (255, 127, 63, 31, 15, 7)
            for sections in (1, 2)
            if not (quads % (size * sections)).any()
            and quads.max() // (size * sections) <= self.most_components
        ]
        assert fits, f"no Landscape has {resolution} samples"
        self.section_size, self.sections = fits[0]
        self.components = quads // (self.section_size * self.sections)

    def type_in(self, field, value):
        """The other fields stay as they are, but for a limit on the whole."""
        setattr(self, field, value)
        most = min(self.most_components, 8191 // (self.section_size * self.sections))
        self.components = np.minimum(self.components, most)

    def quads(self):
        return self.components * self.section_size * self.sections

    def actor_location(self, centre, scale):
        half = self.quads() // 2 if self.is_unreal_4 else self.quads() / 2
        return np.array(centre) - np.append(half, 0) * scale


def xyz(label, text):
    found = re.search(label + r" X (\S+), Y (\S+), Z ([-\d.e+]*\d)", text)
    return found and np.array(found.groups(), float)


def file_resolution(path):
    if path.suffix == ".png":
        return read_image(path).shape[::-1]
    if path.with_suffix(".json").exists():
        shape = json.loads(path.with_suffix(".json").read_text())
        assert shape["width"] * shape["height"] * shape["bpp"] == 8 * path.stat().st_size
        return shape["width"], shape["height"]
    side = math.isqrt(path.stat().st_size // 2)
    assert 2 * side**2 == path.stat().st_size, "without a side file, only a square is read"
    return side, side


def follow_steps(folder, about, tile, is_unreal_4):
    """Returns the Landscape's quads, its actor's location and its scale."""
    text = " ".join(about["steps"])
    resolution = np.array(file_resolution(folder / tile["file"]))
    if "accept the tiled import" in text:
        places = [re.findall(r"_[xy](\d+)", other["file"]) for other in about["tiles"]]
        resolution *= np.array(places, int).max(axis=0) + 1
    dialog = Dialog(resolution, is_unreal_4)
    fields = {
        "Section Size": "section_size",
        "Sections Per Component": "sections",
        "Number of Components": "components",
    }
    for label, x, y in re.findall(rf"({'|'.join(fields)}) (\d+) ?x ?(\d+)", text):
        value = np.array([x, y], int) if fields[label] == "components" else int(x)
        if "Leave Section Size" in text:
            assert np.array_equal(getattr(dialog, fields[label]), value)
        else:
            dialog.type_in(fields[label], value)
    assert (dialog.quads() + 1 == resolution).all(), "the file does not fill the Landscape"

    scale = xyz("Scale", text)
    before, _, after = text.partition("Afterwards")
    centre = tile["centre"] if 'tile\'s "centre"' in before else xyz("Location", before)
    location = dialog.actor_location(centre, scale)
    if after:
        typed = tile["location"] if 'tile\'s "location"' in after else xyz("Location", after)
        assert abs(location - typed).max() <= scale[0] / 2
        location = typed
    return dialog.quads(), np.array(location), scale


@pytest.mark.parametrize(
    ("size", "options", "is_for_unreal_4"),
    [
        ((1009, 1009), [], True),
        ((2017, 127), [], True),
        ((190, 316), ["--height-format", "r16"], True),
        ((300, 300), ["--tile-size", 190], True),
        ((9000, 8), [], True),
        ((300, 200), ["--tile-size", 127, "--edges", "separate"], False),
        ((1010, 40), ["--tile-size", 505, "--edges", "separate", "--height-format", "r16"], False),
        ((9000, 8), ["--edges", "separate"], False),
    ],
)
def test_the_steps_give_a_landscape_of_the_right_size_and_place(
    talus, tmp_path, size, options, is_for_unreal_4
):
    talus.run("bake", write_raster(tmp_path / "a.tif", ramp, size), "-o", tmp_path / "a.talus")
    about, _ = export_to(talus, tmp_path / "a.talus", tmp_path / "out", "unreal", *options)
    is_one_landscape = "separate" in options
    for tile in about["tiles"][: 1 if is_one_landscape else None]:
        for is_unreal_4 in {False, is_for_unreal_4}:
            quads, location, scale = follow_steps(tmp_path / "out", about, tile, is_unreal_4)
            north_west = about["origin"] + location[:2] * (1, -1) / 100
            north = tile["south"] + (tile["height"] - 1) * 10
            assert north_west == pytest.approx([tile["west"], north], abs=1e-3)
            assert location[2] - 256 * scale[2] == pytest.approx(100 * about["lowest"], abs=0.01)
            assert not is_one_landscape or (quads + 1 >= size).all()


def test_a_tile_size_that_had_to_change_is_reported(talus, tmp_path):
    talus.run(
        "bake", write_raster(tmp_path / "a.tif", ramp, (250, 250)), "-o", tmp_path / "a.talus"
    )
    export = (talus, tmp_path / "a.talus", tmp_path / "out", "unreal", "--edges", "separate")
    about, summary = export_to(*export, "--tile-size", 127)
    assert about["engine"]["resolution"] == [256, 256]
    assert "so they have 128 x 128" in str(summary["notes"])
    about, summary = export_to(*export, "--tile-size", 158)
    assert about["engine"]["resolution"] == [316, 316]
    assert "so they have" not in str(summary["notes"])
    assert "8129" in talus.error(
        "export", export[1], "-o", export[2], "--to", "unreal", "--tile-size", 16321
    )
