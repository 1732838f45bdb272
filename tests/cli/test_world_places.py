"""A world's water, buildings and mapped things, in paint, in pictures and in every engine."""

import csv
import json

import numpy as np
import pytest
from mapped_world import ALL, Built, flat, heights_over, read_glb, ring
from osgeo import gdal
from painted_world import SOUTH, WEST, square, write_features

pytestmark = pytest.mark.usefixtures("_in_own_folder")

COAST = {"natural": "coastline"}


def water_at(world, east, north):
    return list(heights_over(world.triangles("water"), (east + 0.013, north + 0.007)))


@pytest.mark.parametrize("height", [0, 25, -30])
def test_the_sea_ends_at_the_coastline_whatever_the_heights(talus, height):
    harbour = [(300, 700), (300, 340), (400, 340), (400, 260), (300, 260), (300, -100)]
    ways = [(harbour[2:], COAST), (harbour[:3], COAST), (ring(100, 100, 40), COAST)]
    world = Built(talus, "a", lambda east, _: np.where(east < 450, height, 30), ways, step=30)
    for place in (20, 500), (290, 100), (380, 300):
        assert water_at(world, *place) == pytest.approx([0], abs=1e-3)
        assert world.ground(*place) < -1 and world.paint(*place) == "water"
    for place in (306, 100), (406, 300), (120, 120), (340, 500):
        assert water_at(world, *place) == []
        assert world.ground(*place) > 0.2 and world.paint(*place) != "water"


def test_a_coastline_that_breaks_off_floods_only_what_lies_off_it(talus):
    world = Built(talus, "a", flat, [([(300, 400), (300, 200)], COAST)])
    assert [len(water_at(world, 100, north)) for north in (100, 300, 500)] == [0, 1, 0]
    assert any("coastline breaks off" in note for note in world.summary["notes"])


def test_a_piece_of_coast_that_is_drawn_backwards_is_turned_and_a_whole_one_is_named(talus):
    def shore(east, _):
        return 0.1 * np.maximum(east - 300, 0)

    pieces = [[(300, 700), (300, 400)], [(300, 300), (300, 400)], [(300, 300), (300, -100)]]
    world = Built(talus, "a", shore, [(piece, COAST) for piece in pieces])
    assert [len(water_at(world, east, 350)) for east in (200, 400)] == [1, 0]
    assert world.summary["warnings"] == []
    world = Built(talus, "b", shore, [([(300, -100), (300, 700)], COAST)])
    assert "land on its left" in world.summary["warnings"][0]


@pytest.mark.parametrize(
    ("height", "streams"),
    [
        # Two mouths, two streams from one spring, and a long side arm.
        (
            lambda east, _: 100 + 0.03 * east,
            [[(590, 300), (300, 300), (10, 100)], [(300, 300), (60, 500)]],
        ),
        (
            lambda east, _: 130 - 0.1 * abs(east - 300),
            [[(300, 300), (10, 300)], [(300, 300), (590, 300)]],
        ),
        (
            lambda east, _: 100 + 0.05 * east,
            [
                [(590, 300), (450, 300), (150, 300), (10, 300)],
                [(450, 300), (440, 550), (160, 550), (150, 300)],
            ],
        ),
    ],
)
@pytest.mark.parametrize("way", [1, -1])
def test_rivers_that_fork_keep_to_the_ground(talus, height, streams, way):
    world = Built(talus, "a", height, [(line[::way], {"waterway": "stream"}) for line in streams])
    assert (
        world.summary["bake_largest_cut_m"] < 2 and world.summary.get("bake_largest_fill_m", 0) < 1
    )


@pytest.mark.parametrize(("kind", "through", "fall"), [("river", False, 15), ("lake", True, 0)])
def test_a_long_area_of_water_is_what_its_tag_says(talus, kind, through, fall):
    ways = [(ring(20, 294, 560, 12), {"natural": "water", "water": kind})]
    ways += [([(590, 300), (10, 300)], {"waterway": "stream"})] * through
    world = Built(talus, "a", lambda east, _: 100 + 0.03 * east, ways)
    assert water_at(world, 550, 303)[0] - water_at(world, 50, 303)[0] == pytest.approx(
        fall, abs=0.1
    )


def test_a_lake_is_level_in_its_bed(talus):
    world = Built(
        talus, "a", lambda east, _: 100 + 0.1 * east, [(ring(200, 200, 100), {"natural": "water"})]
    )
    surface = world.triangles("water")
    level = surface[0, 0, 2]
    assert np.ptp(surface[..., 2]) < 1e-3 and 119 < level < 126
    along = np.arange(204, 298, 2)
    assert (world.ground(along, 250) < level - 0.5).all()
    for bank in (along, 198), (along, 302), (198, along), (302, along):
        assert (world.ground(*bank) > level + 0.2).all()


@pytest.mark.parametrize("way", [1, -1])
def test_a_river_falls_all_the_way_through_a_lake_and_its_banks(talus, way):
    def valley(east, north):
        return 100 + 0.03 * east + 4 * np.sin(east / 25) + 0.1 * abs(north - 300)

    ways = [
        ([(590, 300), (300, 300), (10, 300)][::way], {"waterway": "river"}),
        ([(300, 300), (310, 550)][::way], {"waterway": "stream"}),
        (ring(400, 270, 60), {"natural": "water"}),
        (ring(50, 280, 200, 40), {"waterway": "riverbank"}),
    ]
    world = Built(talus, "a", valley, ways)
    along = np.arange(14, 588, 6)
    levels = np.array([water_at(world, east, 300)[-1] for east in along])
    assert np.diff(levels).min() > -1e-3 and levels[-1] - levels[0] > 10
    assert (world.ground(along, 300) < levels - 0.5).all()
    assert np.ptp(levels[(along > 402) & (along < 458)]) < 1e-3
    assert water_at(world, 150, 316) == pytest.approx(water_at(world, 150, 300), abs=0.2)
    assert water_at(world, 309, 525)[0] > water_at(world, 302, 350)[0] + 10


def test_roads_stay_above_the_water_that_they_cross(talus):
    road = {"highway": "secondary"}
    ways = [([(10, 300), (590, 310)], {"waterway": "river"})]
    ways += [([(200, 10), (200, 290)], road), ([(200, 316), (200, 590)], road)]
    world = Built(talus, "a", flat, [*ways, ([(200, 290), (200, 316)], road | {"bridge": "yes"})])
    (level,) = water_at(world, 200, 303)
    assert world.road(200, 303) - level > 1.85
    assert world.ground(200, 304) < level - 0.5


@pytest.mark.parametrize(
    ("tags", "at_ridge", "at_side", "at_end"),
    [
        ({"height": "12 m"}, 12, 12, 12),
        ({"height": "40'"}, 12.19, 12.19, 12.19),
        ({"building:levels": "4"}, 12, 12, 12),
        ({"height": "10", "roof:shape": "gabled", "roof:height": "4"}, 10, 6, 10),
        (
            {
                "height": "10",
                "roof:shape": "gabled",
                "roof:height": "4",
                "roof:orientation": "across",
            },
            10,
            10,
            6,
        ),
        ({"building:levels": "2", "roof:shape": "hipped", "roof:levels": "1"}, 9, 6, 6),
        ({"height": "10", "roof:shape": "half-hipped", "roof:height": "4"}, 10, 6, 8.2),
        ({"height": "10", "roof:shape": "pyramidal", "roof:height": "4"}, 10, 6, 6),
        ({"height": "10", "roof:shape": "dome", "roof:height": "4"}, 10, 6, 6),
        ({"height": "10", "roof:shape": "mansard", "roof:height": "4"}, 10, 6, 6),
        (
            {"height": "10", "roof:shape": "skillion", "roof:height": "4", "roof:direction": "S"},
            8,
            6,
            8,
        ),
    ],
)
def test_a_building_is_as_its_tags_say(talus, tags, at_ridge, at_side, at_end):
    world = Built(talus, "a", flat, [(ring(40, 40, 30, 12), {"building": "yes"} | tags)], side=120)
    solid = world.triangles("buildings")
    found = [
        heights_over(solid, at)[-1] - 100 for at in ((55.03, 46.02), (55.01, 40.03), (40.03, 46.02))
    ]
    assert found == pytest.approx([at_ridge, at_side, at_end], abs=0.15)


def test_parts_stand_for_their_building_and_a_field_may_give_heights(talus):
    ways = [
        (ring(40, 40, 40, 20), {"building": "yes", "height": "50"}),
        (ring(40, 40, 20), {"building:part": "yes", "height": "50"}),
        (ring(60, 40, 20), {"building:part": "yes", "height": "10", "min_height": "6"}),
    ]
    world = Built(talus, "a", flat, ways, side=120)
    assert heights_over(world.triangles("buildings"), (50.1, 52)) == pytest.approx([150], abs=0.02)
    assert heights_over(world.triangles("buildings"), (70.1, 52)) == pytest.approx(
        [106, 110], abs=0.02
    )
    write_features(world.folder / "plots.geojson", [square(40, 40, 20, Hoehe=17.5)])
    world.tables = '[buildings]\nsource = "plots.geojson"\nheight_from = "hoehe"\n'
    world.build()
    assert heights_over(world.triangles("buildings"), (50.1, 52)) == pytest.approx(
        [117.5], abs=0.02
    )


def test_parts_that_do_not_fill_their_outline_leave_it_standing(talus):
    ways = [
        (ring(40, 40, 40), {"building": "yes", "building:levels": "3"}),
        (ring(40, 40, 40), {"building:part": "roof", "min_height": "9", "height": "10"}),
        (ring(40, 40, 25), {"building:part": "yes", "height": "20"}),
        (ring(40, 40, 25, 24), {"building:part": "yes", "height": "30"}),
    ]
    walls = Built(talus, "a", flat, ways, side=120).triangles("buildings", "wall").reshape(-1, 3)
    assert walls[walls[:, 0] > 79, 2].min() < 100


def test_nothing_is_scattered_on_what_is_built(talus):
    lake, house = ring(20, 20, 30), ring(70, 20, 30)
    ways = [(lake, {"natural": "water"}), (house, {"building": "yes"})]
    ways += [([(5, 90), (115, 90)], {"highway": "primary"})]
    rules = '[[layer]]\nname = "a"\n[[kind]]\nname = "b"\n[[scatter]]\nkind = "b"\ndensity = 2000\n'
    world = Built(talus, "a", flat, ways, ALL + rules, side=120)
    rows = np.loadtxt(world.export / "instances.csv", delimiter=",", skiprows=1)
    east, north = rows[:, 1] / 100, rows[:, 2] / -100
    assert len(rows) > 2000
    assert not ((abs(north - 35) < 14.9) & (abs(abs(east - 60) - 25) < 14.9)).any()
    assert not ((abs(north - 90) < 4.4) & (abs(east - 60) < 54)).any()


def test_on_a_slope_no_building_floats_or_is_buried(talus):
    houses = [ring(100 + 14 * i, 90 + 25 * j, 14, 16) for i in range(6) for j in range(4)]
    ways = [(house, {"building": "house"}) for house in houses]
    ways += [([(10, 135), (290, 135)], {"highway": "service"})]
    world = Built(talus, "a", lambda east, north: 100 + 0.5 * east + 0.6 * north, ways, side=300)
    walls, roofs = (world.triangles("buildings", name) for name in ("wall", "roof"))
    corners = walls.reshape(-1, 3)
    for (west, south), _, (east, north), *_ in houses:
        x, y = np.meshgrid(np.arange(west, east + 1, 2), np.arange(south + south % 2, north + 1, 2))
        ground = world.ground(x, y)
        near = np.abs(corners[:, :2] - (west, south)).max(1) < 0.05
        assert corners[near, 2].min() < ground.min()
        assert heights_over(roofs, (west + 0.2, south + 0.3))[-1] > ground.max() + 2.5
        assert np.ptp(ground[3:-3, 2:-2]) < 0.02


def test_paint_follows_what_mappers_mean(talus):
    ways = [
        ([(10, 50), (290, 50)], {"highway": "track"}),
        ([(10, 80), (290, 80)], {"railway": "rail"}),
        ([(10, 110), (290, 110)], {"highway": "residential", "covered": "yes"}),
        ([(10, 150), (290, 150)], {"highway": "residential", "width": "65 ft"}),
        (ring(100, 200, 40), {"highway": "pedestrian", "area": "yes"}),
        ([(51, 253)], {"natural": "tree", "height": "32 m"}),
        ([(11, 281), (21, 281)], {"natural": "tree_row"}),
        ([(71, 253)], {"natural": "tree", "leaf_type": "needleleaved"}),
    ]
    world = Built(talus, "a", flat, ways, "", side=300)
    found = [world.paint(120, north) for north in (50, 80, 110, 158, 220)]
    assert found == ["track", "rail", "grass", "road", "road"]
    kinds = [kind["name"] for kind in world.landscape.about["kinds"]]
    with open(world.export / "instances.csv") as file:
        rows = [row for row in csv.DictReader(file) if kinds[int(row["kind"])] != "tuft"]
    placed = {(round(float(r["x"]) / 100), -round(float(r["y"]) / 100)): r for r in rows}
    assert set(placed) == {(51, 253), (71, 253), (11, 281), (19, 281)}
    assert [kinds[int(placed[east, 253]["kind"])] for east in (51, 71)] == ["broadleaf", "conifer"]
    assert float(placed[51, 253]["scale"]) == 2


def test_the_built_in_layers_leave_room_for_eight_of_the_users(talus):
    layers = "".join(f'[[layer]]\nname = "own{i}"\n' for i in range(8))
    ways = [([(10, 50), (110, 50)], {"highway": "track"})]
    world = Built(talus, "a", flat, ways, f'include = "osm"\n{layers}', side=120)
    assert world.paint(60, 50) == "field"


@pytest.fixture(scope="module")
def village(talus, tmp_path_factory):
    ways = [
        ([(10, 100), (290, 100)], {"highway": "primary"}),
        ([(10, 40), (290, 40)], {"railway": "rail"}),
        (ring(40, 160, 60), {"natural": "water"}),
        (ring(200, 160, 40), {"building": "house"}),
    ]
    return Built(talus, tmp_path_factory.mktemp("village"), flat, ways, side=300)


@pytest.mark.parametrize("engine", ["unity", "godot"])
def test_every_engine_gets_it_all(talus, village, engine, tmp_path):
    talus.run("export", village.archive, "--to", engine, "-o", "out")
    about = json.loads((tmp_path / "out/import.json").read_text())
    assert [item["part"] for item in about["features"]] == ["roads", "water", "buildings"]
    assert len(about["layers"]) == (8 if engine == "unity" else 10)
    origin = np.array([about["origin"][0] - WEST, about["origin"][1] - SOUTH, 0])
    for item in about["features"]:
        meshes = read_glb(tmp_path / "out" / item["gltf"])
        found = np.concatenate([corners for corners, _ in meshes.values()]) + origin
        assert found == pytest.approx(village.triangles(item["part"]), abs=1e-3)
    (road, _) = json.loads((tmp_path / "out/features/roads.json").read_text())["features"]
    start = np.array(road["paths"][0][0])[[0, 2, 1]] * (1, 1 if engine == "unity" else -1, 1)
    assert start + origin == pytest.approx((10, 100, 100), abs=0.05)
    assert (b"-col" in (tmp_path / "out/features/roads.glb").read_bytes()) == (engine == "godot")


def test_a_picture_shows_roads_water_and_buildings_with_no_flags(talus, village):
    def colour(east, north, eye_height=125):
        eye, look = (
            f"--{flag}={WEST + east},{SOUTH + north},{up}"
            for flag, up in (("eye", eye_height), ("look", 0))
        )
        talus.run(
            "render",
            village.archive,
            "-o",
            "a.png",
            eye,
            look,
            "--size=16x16",
            "--fov=2",
            "--force",
        )
        return gdal.Open("a.png").ReadAsArray()[:3].mean(axis=(1, 2))

    red, green, blue = colour(220, 170)
    assert red > 1.2 * green > 1.2 * blue
    red, green, blue = colour(70, 190)
    assert blue > 1.3 * red
    # A white line runs along the edge of the asphalt.
    assert colour(150, 104.1, 104).min() > 1.2 * colour(150, 102, 104).max()


def test_a_passage_is_open_where_its_road_forks_at_the_wall(talus):
    street = {"highway": "secondary"}
    fork = (60, 59.6)
    ways = [([start, fork], street) for start in ((45, 10), (52, 10))]
    ways += [([fork, (100, 110)], street), (ring(20, 60, 60, 20), {"building": "apartments"})]
    walls = Built(talus, "a", flat, ways, side=120).triangles("buildings", "wall")
    # Seen from the south, at the height of a bonnet.
    from_south = walls[walls[..., 1].max(1) < 61][..., [0, 2, 1]]
    closed = [len(heights_over(from_south, (x, 101))) > 0 for x in np.arange(55, 66, 0.01)]
    assert np.count_nonzero(np.diff(closed)) == 2
