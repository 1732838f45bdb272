"""`talus classify`: what it takes for bare earth, and what it does with files."""

import gzip
import os
import zipfile
from pathlib import Path

import numpy as np
import pytest
from clouds import read_las, write_las
from laz_classes import laz_classes
from osgeo import osr
from workbench import dem

pytestmark = pytest.mark.usefixtures("_in_own_folder")

CORNER = np.array([500_100, 5_000_100, 300])


def scene(side, density, ground, above=None, noise=0.03):
    """Points on `ground`, lifted by `above`, and which of them were not lifted."""
    random = np.random.default_rng(1)
    x, y = random.uniform(0, side, (2, int(side * side * density)))
    lift = above(x, y, random) if above else 0 * x
    z = ground(x, y) + lift + random.normal(0, noise, len(x))
    return np.c_[x, y, z] + CORNER, lift == 0


def level(x, y):
    return 0.02 * x


def inside(x, y, middle, half_width, half_depth):
    return (abs(x - middle) < half_width) & (abs(y - middle) < half_depth)


def strewn(share, low, high):
    return lambda x, y, random: random.uniform(low, high, len(x)) * (random.random(len(x)) < share)


def clusters(x, y, random):
    return -6.0 * (inside(x, y, 20, 1.5, 1.5) | inside(x, y, 50, 3, 3))


def block(middle, half_width, half_depth, height):
    return lambda x, y, _: height * inside(x, y, middle, half_width, half_depth)


def together(*parts):
    return lambda *given: sum(part(*given) for part in parts)


def gable(x, y, random):
    return inside(x, y, 80, 55, 35) * (26 - 0.6 * abs(y - 80))


def dug_in(x, y, random):
    """A flat roof that is 1.5 m above the ground on its upper side."""
    return inside(x, y, 40, 12, 12) * (1.5 + 0.5 * (52 - x))


def village(side=60):
    def above(x, y, random):
        return 6.0 * inside(x, y, side / 2, 12, 8) + strewn(0.3, 0.1, 9)(x, y, random)

    return scene(side, 3, lambda x, y: 0.2 * x + np.sin(y / 6), above)[0]


def classes_of(talus, xyz, *options, **written):
    write_las("in.las", xyz, **written)
    talus.run("classify", "in.las", "-o", "out.las", *options)
    return read_las("out.las").classes


SCENES = {
    "steep slope": (50, 6, lambda x, y: 2 * x + 0.5 * y),
    "sparse slope": (200, 0.1, lambda x, y: 0.8 * x + 0.3 * y),
    "ridge": (80, 2, lambda x, y: -abs(x - 40 + 0.2 * y)),
    "cliff": (120, 1, lambda x, y: 20.0 * (x + 0.3 * y > 80)),
    "terraces": (120, 1, lambda x, y: 3.0 * (np.minimum(x + 0.2 * y, 80) // 12)),
    "embankment": (100, 2, lambda x, y: np.clip((13 - abs(x - 50 + 0.1 * y)) / 1.5, 0, 6)),
    "quarry": (160, 1, lambda x, y: 8.0 * np.minimum(np.hypot(x - 80, y - 80) // 15, 3)),
    "flat-topped mound": (140, 1, lambda x, y: np.clip(45 - np.hypot(x - 70, y - 70), 0, 5)),
    "wide roof": (220, 0.6, level, lambda x, y, _: 5.0 * inside(x, y, 110, 80, 55)),
    "sparse roof": (300, 0.1, level, lambda x, y, _: 8.0 * inside(x, y, 150, 100, 60)),
    "wide roof and low noise": (
        140,
        3,
        level,
        together(block(70, 40, 40, 8.0), strewn(0.01, -30, -10)),
    ),
    "tower": (120, 1, level, block(60, 32, 32, 80.0)),
    "tower on a podium": (
        200,
        0.6,
        level,
        together(block(100, 75, 60, 8.0), block(100, 55, 40, 8.0)),
    ),
    "wide gable": (160, 1, level, gable),
    # Across a line between tiles, from which its far end is out of the usual window.
    "long hall": (560, 0.2, level, block(280, 240, 50, 10.0)),
    "butte": (160, 1, lambda x, y: 60.0 * (np.hypot(x - 80, y - 80) < 45)),
    "quays": (160, 1, lambda x, y: 2.5 * inside(x, y, 80, 50, 50)),
    "house on a slope": (80, 2, lambda x, y: 0.6 * x, block(40, 15, 15, 4.0)),
    "house dug into a slope": (80, 2, lambda x, y: 0.5 * x, dug_in),
    "smooth canopy": (40, 15, lambda x, y: 0.4 * x, strewn(0.9, 15, 15)),
    "low noise in most squares": (40, 30, lambda x, y: 0.3 * x, strewn(0.03, -5, -1)),
    "low noise at one depth": (40, 20, level, strewn(0.015, -8, -8)),
    "noisy lidar": (40, 30, level, None, 0.07),
    "forest": (80, 5, lambda x, y: 0.7 * x + 3 * np.sin(y / 9), strewn(0.9, 1.5, 25)),
    "low noise": (80, 4, level, strewn(0.01, -15, -1)),
    "low noise on a slope": (80, 4, lambda x, y: 0.6 * x, strewn(0.005, -15, -1.5)),
    "low clusters": (80, 4, lambda x, y: 0.2 * x, clusters),
    "drone": (15, 500, level, strewn(0.01, -5, -0.7)),
    "noisy drone": (15, 300, level, None, 0.08),
}


@pytest.mark.parametrize("name", SCENES)
def test_one_setting_serves_all_ground(talus, name):
    xyz, is_ground = scene(*SCENES[name])
    found = classes_of(talus, xyz) == 2
    assert found[is_ground].mean() > 0.99
    assert found[~is_ground].sum() <= 0.002 * (~is_ground).sum()


def test_the_isprs_samples(talus, data):
    errors = []
    for sample in sorted((data / "lidar/isprs").glob("*.laz")):
        talus.run("classify", sample, "-o", "out.las")
        errors.append(np.mean((read_las("out.las").classes == 2) != (laz_classes(sample) == 2)))
    assert len(errors) >= 8 and np.mean(errors) < 0.045


@pytest.mark.parametrize(("version", "point_format"), [("1.2", 3), ("1.4", 8)])
def test_only_the_classes_change(talus, version, point_format):
    xyz = village()
    old = np.random.default_rng(2).integers(0, 19, len(xyz))
    kind = {"version": version, "point_format": point_format, "extra_bytes": 3, "filler": 5}
    expected = classes_of(talus, xyz)
    assert set(expected) == {1, 2}
    assert np.array_equal(classes_of(talus, xyz, classes=old, crs=32633, **kind), expected)
    before, after = read_las("in.las"), read_las("out.las")
    assert np.array_equal(before.other_fields, after.other_fields) and before.head == after.head


def test_laz_gives_the_same(talus):
    expected = classes_of(talus, village())
    summary = talus.json("classify", "in.las", "-o", "packed.laz")
    assert (summary["points"], summary["ground_points"]) == (len(expected), sum(expected == 2))
    assert Path("packed.laz").stat().st_size < Path("in.las").stat().st_size / 2
    talus.run("classify", "packed.laz", "-o", "again.las")
    assert Path("again.las").read_bytes() == Path("out.las").read_bytes()


def test_withheld_points_and_earlier_returns_are_not_ground_and_do_not_shape_it(talus):
    xyz = village()
    expected = classes_of(talus, xyz)
    both, is_added = np.r_[xyz, xyz - [0, 0, 0.3]], np.arange(2 * len(xyz)) >= len(xyz)
    for marks in ({"withheld": is_added}, {"returns": (1, 1 + is_added)}):
        classes = classes_of(talus, both, **marks)
        assert np.array_equal(classes[~is_added], expected) and set(classes[is_added]) == {1}


def test_order_threads_and_strays_do_not_count(talus):
    xyz = village() - [390, 0, 0]  # across a line between tiles
    expected = classes_of(talus, xyz, "--threads", 1)
    order = np.random.default_rng(3).permutation(len(xyz))
    stray = xyz[:1] + np.array([1e6, 1e6, 0])
    classes = classes_of(talus, np.r_[xyz[order], stray], "--threads", 5)
    assert np.array_equal(classes, np.r_[expected[order], 1])


@pytest.mark.parametrize("given", ["tiles", "tiles.zip"])
def test_files_are_each_others_context(talus, given):
    xyz = village()
    expected = classes_of(talus, xyz, offset=CORNER)
    tile_of = (xyz[:, 0] - CORNER[0]) // 30 * 2 + (xyz[:, 1] - CORNER[1]) // 30
    names = ["a.las", "b.las", "north/c.las", "south/d.las"]
    with zipfile.ZipFile("tiles.zip", "w") as packed:
        for tile, name in enumerate([*names, "empty.las"]):
            path = Path("tiles", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            packed.write(write_las(path, xyz[tile_of == tile], offset=CORNER))
    assert talus.json("classify", given, "-o", "out")["files"] == 5
    for tile, name in enumerate(names):
        classes = read_las(Path("out", Path(name).name)).classes
        assert np.array_equal(classes, expected[tile_of == tile])
    assert len(read_las("out/empty.las").xyz) == 0


def test_clouds_are_taken_whatever_lies_beside_them(talus):
    Path("download").mkdir()
    write_las("download/tile.las", village(), crs=32633)
    dem(Path("download/tile_dtm.tif"))
    assert talus.json("classify", "download", "-o", "out", "--format", "laz")["files"] == 1
    assert talus.json("cook", "out", "--frame", "local", "-o", "a.talus")


def test_a_gzipped_cloud_keeps_its_name(talus):
    Path("a.las.gz").write_bytes(gzip.compress(write_las(Path("in.las"), village(10)).read_bytes()))
    talus.run("classify", "a.las.gz", "-o", "out")
    assert len(read_las("out/a.las").xyz) == 300


def test_laszip_is_missed_before_any_point_is_read(talus):
    path = write_las(Path("in.las"), village(10))
    path.write_bytes(path.read_bytes()[:-20] + b"\x7f" * 20)
    without = {**os.environ, "TALUS_LASZIP": "/nowhere/liblaszip.so.8"}
    assert "LASzip" in talus.error("classify", path, "-o", "out.laz", env=without)


def test_files_of_one_name_keep_their_folders(talus):
    for year in ("2019", "2024"):
        Path(year).mkdir()
        write_las(f"{year}/tile.las", village(10))
    talus.run("classify", "2019", "2024", "-o", "out")
    assert Path("out/2019/tile.las").exists() and Path("out/2024/tile.las").exists()


def reprojected(xyz, code):
    source, target = osr.SpatialReference(), osr.SpatialReference()
    for crs, number in ((source, 32633), (target, code)):
        crs.ImportFromEPSG(number)
        crs.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return np.array(osr.CoordinateTransformation(source, target).TransformPoints(xyz))


def test_units_become_metres(talus):
    xyz = village()
    expected = classes_of(talus, xyz)
    feet = xyz / 0.3048
    for classes in (
        classes_of(talus, feet, crs="EPSG:2992+8228"),
        classes_of(talus, feet, "--source-crs", "EPSG:2992"),
        classes_of(talus, feet, "--unit", 0.3048),
        classes_of(talus, xyz * [1, 1, 100], "--z-scale", 0.01),
    ):
        assert np.mean(classes == expected) > 0.998
    for classes in (
        classes_of(talus, reprojected(xyz, 4326), crs=4326, scale=(1e-8, 1e-8, 1e-3)),
        classes_of(talus, reprojected(xyz, 3857), crs=3857),
    ):
        assert np.mean(classes == expected) > 0.99


def test_a_prj_file_goes_with_the_copy(talus):
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(32633)
    Path("in.prj").write_text(crs.ExportToWkt())
    classes_of(talus, village(10))
    assert osr.SpatialReference(Path("out.prj").read_text()).IsSame(crs)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("tiles/a.las -o tiles/a.las --force", "is the input too"),
        ("tiles/a.las -o link.las --force", "is the input too"),
        ("tiles -o tiles --force", "holds the input"),
        ("tiles/a.las -o tiles/b.las", "--force"),
        ("tiles -o out.laz", "Name a folder"),
        ("tiles/a.las -o out.copc.laz", "does not write COPC"),
        ("tiles/a.las -o out.ply", ".las or .laz"),
        ("tiles/a.las -o out.las --format laz", "--format"),
        ("tiles/a.las notes.txt -o out", "notes.txt"),
        ("tiles/a.las cut.las -o out", "cut.las"),
        ("absent.las -o out.las", "no such file"),
    ],
)
def test_refusals_lose_nothing(talus, words, cause):
    Path("tiles").mkdir()
    for name in ("a", "b"):
        write_las(f"tiles/{name}.las", village(10))
    Path("link.las").symlink_to("tiles/a.las")
    Path("notes.txt").write_text("flown in May")
    Path("cut.las").write_bytes(Path("tiles/a.las").read_bytes()[:-100])

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    before = contents()
    assert cause in talus.error("classify", *words.split())
    assert contents() == before
