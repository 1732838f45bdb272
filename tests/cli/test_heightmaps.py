"""Game heightmaps and tiles of encoded colours, as sources."""

import json

import numpy as np
import pytest
from heightfields import ROUNDING, bake, read_image
from osgeo import gdal

CODES = np.add.outer(np.arange(33) * 300, np.arange(33) * 7).astype("<u2")
AS_METRES = ("--black-white", "0,65535")


def write_png(path, bands):
    path.parent.mkdir(parents=True, exist_ok=True)
    kind = gdal.GDT_UInt16 if bands.dtype == np.uint16 else gdal.GDT_Byte
    image = gdal.GetDriverByName("MEM").Create("", bands.shape[2], bands.shape[1], len(bands), kind)
    for number, band in enumerate(bands, 1):
        image.GetRasterBand(number).WriteArray(band)
    gdal.GetDriverByName("PNG").CreateCopy(str(path), image)
    return path


def colours(codes):
    return np.array([codes >> 16, codes >> 8 & 255, codes & 255], dtype=np.uint8)


@pytest.mark.parametrize("white", [255, 65535])
def test_png_with_both_scales(talus, tmp_path, white):
    codes = CODES if white == 65535 else (CODES // 40).astype(np.uint8)
    source = write_png(tmp_path / "a.png", codes[None])
    baked = bake(talus, tmp_path, source, "--pixel-size", 2, "--black-white=-100,900")
    assert baked.summary["spacing_m"] == [2, 2]
    assert np.abs(baked.heights - (codes / white * 1000 - 100)).max() <= ROUNDING


@pytest.mark.parametrize(
    ("name", "stored", "options"),
    [
        ("a.r16", CODES, []),
        ("a.RAW", CODES, []),
        ("a.r32", CODES.astype("<f4"), []),
        ("a.raw", CODES.astype("<f4"), ["--raw-type", "f32"]),
        ("a.raw", CODES.astype(">u2"), ["--raw-type", "u16be"]),
        ("a.raw", CODES[::-1], ["--first-row", "south"]),
    ],
)
def test_raw(talus, tmp_path, name, stored, options):
    stored.tofile(tmp_path / name)
    baked = bake(talus, tmp_path, tmp_path / name, "--z-scale", 0.1, *options)
    assert np.abs(baked.heights - CODES * 0.1).max() < 1e-4
    assert (baked.east[-1, 0], baked.north[-1, 0]) == (0, 0)


def test_raw_of_doubtful_shape(talus, tmp_path):
    source, archive = tmp_path / "a.raw", tmp_path / "a.talus"
    CODES.astype("<f4").tofile(source)
    assert "66 x 66 of u8 or 33 x 33 of f32" in talus.error("bake", source, "-o", archive)
    CODES[:20].tofile(source)
    assert "--raw-size" in talus.error("bake", source, "-o", archive)
    assert (
        bake(talus, tmp_path, source, *AS_METRES, "--raw-size", "33x20").heights == CODES[:20]
    ).all()
    (tmp_path / "a.json").write_text("\ufeff" + json.dumps({"width": 33, "height": 20, "bbp": 16}))
    assert (bake(talus, tmp_path, source, *AS_METRES).heights == CODES[:20]).all()


def test_raw_that_looks_scrambled_gets_a_warning(talus, tmp_path):
    source = tmp_path / "a.r16"
    np.add.outer(np.arange(32), np.arange(128) * 9).astype("<u2").tofile(source)
    assert "--raw-size 128x32" in bake(talus, tmp_path, source, *AS_METRES).summary["warnings"][0]
    np.add.outer(np.arange(64), np.arange(64) * 3).astype(">u2").tofile(source)
    assert "u16be" in bake(talus, tmp_path, source, *AS_METRES).summary["warnings"][0]


def test_a_damaged_exr_is_named(talus, tmp_path):
    (tmp_path / "a.exr").write_bytes(b"v/1\x01\x02\0\0\0channels")
    assert "a.exr" in talus.error("bake", tmp_path / "a.exr", "-o", tmp_path / "a.talus")


def test_one_image_of_colours(talus, tmp_path):
    source = write_png(tmp_path / "a.png", colours(CODES.astype(int) + 100000))
    assert "--rgb-encoding" in talus.error("bake", source, "-o", tmp_path / "a.talus")
    baked = bake(talus, tmp_path, source, "--rgb-encoding", "mapbox")
    assert np.abs(baked.heights - CODES / 10).max() < 1e-4


def test_a_folder_of_terrarium_tiles(talus, tmp_path):
    for x, y in np.ndindex(2, 2):
        codes = np.full((64, 64), (32768 + 100 + 10 * x + y) * 256)
        write_png(tmp_path / f"tiles/14/{8192 + x}/{4757 + y}.png", colours(codes))
    baked = bake(talus, tmp_path, tmp_path / "tiles")
    assert baked.heights[np.ix_([9, -9], [9, -9])].tolist() == [[100, 110], [101, 111]]
    # Near 60 degrees north a Web Mercator metre is half a metre.
    assert np.ptp(baked.east) == pytest.approx(2 * 40075017 / 2**14 / 2, rel=0.02)


def test_real_heightmaps(talus, tmp_path, data):
    png = data / "dem/game/heightmap_16bit.png"
    from_png = bake(talus, tmp_path, png, "--black-white", "0,100").heights
    assert np.abs(from_png - read_image(png) / 655.35).max() <= ROUNDING
    from_exr = bake(talus, tmp_path, png.with_suffix(".exr"), "--black-white", "0,100").heights
    assert np.corrcoef(from_png.ravel(), from_exr.ravel())[0, 1] > 0.95
    yushan = bake(talus, tmp_path, data / "dem/rgb/terrain-rgb").summary
    assert yushan["lowest_m"] == pytest.approx(875, abs=10)
    assert yushan["highest_m"] == pytest.approx(3947, abs=15)


@pytest.mark.parametrize(
    "change",
    [
        {"--black-white": "0,50"},
        {"--first-row": "south"},
        {"--raw-type": "u16be"},
        {"--pixel-size": 1.01},
    ],
)
def test_another_way_of_reading_cooks_again(talus, tmp_path, change):
    source = tmp_path / "a.raw"
    CODES.tofile(source)

    def cells_made(options):
        flags = [f"{name}={value}" for name, value in options.items()]
        flags += ["--frame=local", "--max-error=1"]
        return talus.json("cook", source, "-o", tmp_path / "a.talus", *flags)["cells_made"]

    usual = {"--black-white": "0,100", "--raw-type": "u16"}
    assert cells_made(usual) > 0
    assert cells_made(usual) == 0
    assert cells_made(usual | change) > 0
