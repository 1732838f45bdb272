"""The heights of a network, its earthworks and meshes, and a car that drives on them."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from mapped_world import Built, flat, heights_over, read_glb, ring, write_osm
from painted_world import SOUTH, WEST, feature, statuses, write_features
from rasters import checksums
from road_graph import drive
from workbench import ask

pytestmark = pytest.mark.usefixtures("_in_own_folder")

ROAD = {"highway": "primary"}
STREET = {"highway": "residential"}
BRIDGE = {"bridge": "yes", "layer": "1"}


def hills(east, north):
    return 200 + 25 * np.sin(east / 70) * np.cos(north / 90) + 0.1 * north


def hill_and_valley(east, _):
    return 100 + 40 * np.exp(-(((east - 170) / 45) ** 2)) - 25 * np.exp(-(((east - 420) / 40) ** 2))


THROUGH_AND_OVER = [
    ([(10, 300), (110, 310)], ROAD),
    ([(110, 310), (170, 325), (230, 320)], ROAD | {"tunnel": "yes"}),
    ([(230, 320), (350, 300)], ROAD),
    ([(350, 300), (490, 300)], ROAD | BRIDGE),
    ([(490, 300), (590, 280)], ROAD),
    ([(420, 20), (420, 580)], STREET),
]


def town(seed):
    """Streets between the points of a jittered grid, each with a bend in its middle."""
    dice = random.Random(seed)
    spots = {
        (i, j): (60 + 160 * i + dice.randint(-30, 30), 60 + 160 * j + dice.randint(-30, 30))
        for i in range(4)
        for j in range(4)
    }
    ways = []
    for k, kind in enumerate(["primary", "residential", "tertiary", "service"]):
        for corners in [spots[k, j] for j in range(4)], [spots[i, k] for i in range(4)]:
            points = corners[:1]
            for x, y in corners[1:]:
                bend = (points[-1][0] + x) // 2 + dice.randint(-15, 15), (points[-1][1] + y) // 2
                points += [bend, (x, y)]
            ways.append((points, {"highway": kind}))
    return ways


@pytest.mark.parametrize("seed", [1, 2])
def test_how_ways_are_split_ordered_or_directed_changes_nothing(talus, seed):
    dice, pieces = random.Random(seed), []
    for points, tags in town(seed):
        cut = dice.randrange(1, len(points) - 1)
        pieces += [
            (part[:: dice.choice([1, -1])], tags) for part in (points[: cut + 1], points[cut:])
        ]
    dice.shuffle(pieces)
    whole, split = Built(talus, "a", hills, town(seed)), Built(talus, "b", hills, pieces)
    for east, north, up in np.concatenate([edge.points for edge in whole.edges()])[::5]:
        assert split.road(east, north) == pytest.approx(up, abs=0.07)
    assert np.percentile(np.abs(whole.heights - split.heights), 99.9) < 0.04


def test_grades_hold_curves_are_smooth_and_junctions_are_level(talus):
    world = Built(talus, "a", hills, town(3))
    steepest = {"primary": 0.1, "tertiary": 0.15, "residential": 0.2, "service": 0.25}
    for edge in world.edges():
        points = edge.every(2)
        grades = np.diff(points[:, 2]) / (edge.along[-1] / (len(points) - 1))
        assert np.abs(grades).max() < steepest[edge.kind] + 0.002
        if edge.kind == "primary":
            assert np.abs(grades[10:] - grades[:-10]).max() < 0.11
    arms = [way for edge in world.edges() for way in (edge, edge.reversed())]
    crossroads = [a for a in arms if sum(b.nodes[0] == a.nodes[0] for b in arms) > 2]
    assert len(crossroads) > 30
    for arm in crossroads:
        assert abs(arm.every(1.5)[1, 2] - arm.points[0, 2]) < 0.06
    assert "bake_conflicts" not in world.summary


def test_a_town_is_paved_once_over_ground_that_lies_just_beneath(talus):
    world = Built(talus, "a", hills, town(4))
    meshes = read_glb(world.export / "features/roads.glb")
    assert set(meshes) == {"primary", "tertiary", "residential", "service", "junction"}
    surface = world.triangles("roads")
    assert len(surface) < 2 * sum(edge.along[-1] for edge in world.edges()) / 6
    dice = np.random.default_rng(1)
    for edge in world.edges():
        for point in edge.every(1)[[2, 5, 9, 40, -9, -5, -3], :2]:
            sample = 2 * np.rint((point + dice.uniform(-0.3, 0.3, 2)) / 2)
            (height,) = heights_over(surface, sample + 1e-3)
            assert height - world.ground(*sample) == pytest.approx(0.08, abs=0.02)
    corners, uvs = meshes["primary"]
    assert (uvs[..., 0].min(), uvs[..., 0].max()) == (0, 1)
    # Along either edge, v counts metres.
    sides, steps = corners[:, 1, :2] - corners[:, 0, :2], uvs[:, 1] - uvs[:, 0]
    sides = np.concatenate([sides, corners[:, 2, :2] - corners[:, 1, :2]])
    steps = np.concatenate([steps, uvs[:, 2] - uvs[:, 1]])
    along = (steps[:, 0] == 0) & (np.abs(steps[:, 1]) > 5)
    assert along.sum() > 30
    assert np.median(np.hypot(*sides[along].T) / np.abs(steps[along, 1])) == pytest.approx(
        1, abs=0.01
    )


def test_carriageways_stay_together_on_a_hillside(talus):
    one_way = {"highway": "motorway", "oneway": "yes"}
    ways = [([(10, 290), (590, 290)], one_way), ([(590, 310), (10, 310)], one_way)]
    world = Built(talus, "a", lambda _, north: 100 + 0.4 * north, ways)
    assert world.road(300, 310) == pytest.approx(world.road(300, 290), abs=0.45)
    assert {tuple(edge.lanes) for edge in world.edges()} == {(2, 0)}


def test_paths_follow_the_roads_and_never_pull_them(talus):
    road = [([(10, 300), (300, 300), (590, 300)], ROAD)]
    paths = [
        ([(300, 300), (300, 330), (300, 500)], {"highway": "steps"}),
        ([(100, 306), (500, 306)], {"highway": "footway"}),
        ([(200, 250), (200, 290)], {"highway": "footway"}),
        ([(200, 290), (200, 302)], {"highway": "footway"} | BRIDGE),
    ]
    alone, joined = Built(talus, "a", hills, road), Built(talus, "b", hills, road + paths)
    assert np.abs(alone.heights - joined.heights).max() < 0.04
    steps = np.concatenate([edge.points for edge in joined.edges() if edge.kind == "steps"])
    assert steps[0, 2] == pytest.approx(alone.road(300, 300), abs=0.05)
    assert steps[-1, 2] == pytest.approx(joined.ground(300, 500), abs=0.05)
    footbridge = joined.triangles("roads", "path")
    assert heights_over(footbridge, (200.1, 300.1))[0] > alone.road(200, 300) + 5.4


def designed(talus, lines, kind="primary"):
    """A world on flat ground from a file of lines, whose points may have heights."""
    lines = [[[WEST + x, SOUTH + y, *up] for x, y, *up in line] for line in lines]
    shapes = [{"type": "LineString", "coordinates": line} for line in lines]
    features = [{"type": "Feature", "properties": {"use": kind}, "geometry": s} for s in shapes]
    with open("design.geojson", "w") as file:
        json.dump({"type": "FeatureCollection", "features": features}, file)
    tables = '[roads]\nsource = "../design.geojson"\ncrs = "EPSG:32633"\nclass_from = "use"\n'
    return Built(talus, "a", flat, [([(1, 1)], {"name": "x"})], tables)


def test_a_line_that_is_high_over_another_bridges_it(talus):
    world = designed(talus, [[(10, 300, 100), (590, 300, 100)], [(300, 10, 108), (300, 590, 108)]])
    assert [edge.span for edge in world.edges()].count("bridge") == 1
    lines = [[(10, 298, 100), (590, 298, 100)], [(300, 10, 108), (300, 590, 108)]]
    assert {ending["outcome"] for ending in drive(talus, world.export, lines)} == {"arrived"}


def test_a_line_keeps_its_own_heights(talus):
    world = designed(talus, [[(50, 300, 110), (550, 300, 120)]], "trunk")
    assert [edge.kind for edge in world.edges()] == ["trunk"]
    assert world.ground(300, 300) == pytest.approx(115, abs=0.1)
    # The fill falls at 2 in 3, and the summary has its top.
    assert world.ground(300, 312) - world.ground(300, 318) == pytest.approx(4, abs=0.02)
    assert world.summary["bake_largest_fill_m"] == pytest.approx(
        world.heights.max() - 100, abs=0.02
    )
    assert world.summary["bake_largest_fill_at"] == pytest.approx([WEST + 550, SOUTH + 300], abs=10)
    world.tables += "own_heights = false\n"
    world.build()
    assert world.ground(300, 300) == pytest.approx(100, abs=0.1)


def test_roads_with_no_room_between_them_get_a_wall(talus):
    ways = [([(10, north), (590, north)], STREET) for north in (294, 306)]
    world = Built(talus, "a", lambda _, north: 100 + 0.9 * north, ways)
    for north in 294, 306:
        assert np.ptp(world.ground(300, [north - 2, north, north + 2])) < 0.02
    assert world.ground(300, 304) - world.ground(300, 296) == pytest.approx(10.8, abs=0.3)


def test_a_conflict_gives_way_in_order_and_is_listed(talus):
    low, high = [(50, 300, 100), (290, 300, 100)], [(330, 300, 130), (550, 300, 130)]
    world = designed(talus, [low, [(290, 300), (330, 300)], high])
    assert (world.road(200, 300), world.road(400, 300)) == pytest.approx((100, 130), abs=0.01)
    steep = [row for row in world.summary["bake_conflicts"] if row["conflict"] == "too steep"]
    assert steep and all(290 <= row["x"] - WEST <= 330 for row in steep)


def test_neighbouring_builds_agree_along_their_border(talus):
    ways = [([(20, 100), (900, 500), (1780, 400)], {"railway": "rail"})]
    ways += [([(20, north), (1780, north + 50)], ROAD) for north in (200, 650)]
    ways += [
        ([(1700, 800), (100, 750)], {"waterway": "river"}),
        (ring(850, 20, 120), {"natural": "water"}),
    ]
    sides = []
    for name, west in ("west", 500), ("east", 900):
        area = f"[area]\nbounds = [{WEST + west}, {SOUTH}, {WEST + west + 400}, {SOUTH + 900}]\n"
        sides.append(Built(talus, name, hills, ways, area + "[roads]\n[water]\n", side=1800))
    border = np.arange(0, 901, 2)
    assert np.abs(sides[0].ground(900, border) - hills(900, border)).max() > 5
    assert sides[0].ground(900, border) == pytest.approx(sides[1].ground(900, border), abs=0.05)


@pytest.fixture(scope="module")
def crossing(talus, tmp_path_factory):
    return Built(talus, tmp_path_factory.mktemp("crossing"), hill_and_valley, THROUGH_AND_OVER)


def route_of(world):
    main = sorted((e for e in world.edges() if e.kind == "primary"), key=lambda e: e.points[0, 0])
    return np.concatenate([edge.points for edge in main]) - world.corner


def test_a_car_drives_through_a_tunnel_and_over_a_bridge(talus, crossing):
    route = route_of(crossing)
    lanes = [(route + np.array([0, side, 0]))[::way] for side, way in ((-2.3, 1), (2.3, -1))]
    beneath = next(e for e in crossing.edges() if e.kind == "residential").points - crossing.corner
    endings = drive(talus, crossing.export, [*lanes, beneath])
    assert [ending["outcome"] for ending in endings] == ["arrived"] * 3


@pytest.mark.parametrize(("missing", "outcome"), [("holes", "stuck"), ("meshes", "fell")])
def test_the_car_needs_both_the_holes_and_the_meshes(talus, missing, outcome):
    world = Built(talus, "a", hill_and_valley, THROUGH_AND_OVER)
    about = world.landscape.about
    about["tiles"][0].pop("holes") if missing == "holes" else about["features"].clear()
    (world.export / "import.json").write_text(json.dumps(about))
    assert drive(talus, world.export, [route_of(world)])[0]["outcome"] == outcome


def test_a_bridge_has_a_deck_and_piers_that_leave_the_road_beneath_free(crossing):
    concrete = crossing.triangles("roads", "concrete")
    (underside,) = heights_over(concrete, (420.3, 300.3))
    assert crossing.road(420, 300, "bridge") - underside == pytest.approx(0.9, abs=0.02)
    assert underside - crossing.road(420, 300, "none") > 5
    corners = concrete.reshape(-1, 3)
    feet = corners[(corners[:, 0] > 370) & (corners[:, 0] < 470) & (corners[:, 2] < underside - 4)]
    assert len(np.unique(np.rint(feet[:, 0] / 10))) >= 3
    assert np.abs(feet[:, 0] - 420).min() > 2.5
    assert (np.sort(feet[:, 2] - crossing.ground(*feet[:, :2].T))[: len(feet) // 2] < 0).all()
    assert crossing.paint(390, 300) != "road"


def test_a_tunnel_has_cover_a_tube_and_holes_only_at_its_portals(crossing):
    road = crossing.road(170, 325)
    assert crossing.ground(170, 324) > road + 30
    assert heights_over(crossing.triangles("roads", "tunnel"), (160.1, 322.6)) == pytest.approx(
        [road + 5], abs=0.5
    )
    north, east = np.nonzero(crossing.landscape.image(crossing.landscape.tile["holes"]))
    holes = 2 * np.column_stack([east, north]) + crossing.corner[:2]
    away = np.linalg.norm(holes[:, None] - [(110, 310), (230, 320)], axis=2)
    assert set(away.argmin(1)) == {0, 1} and away.min(1).max() < 9


def test_a_tunnel_in_flat_ground_dives_for_its_cover(talus):
    ways = [([(10, 300), (220, 300)], ROAD), ([(380, 300), (590, 300)], ROAD)]
    ways += [([(220, 300), (380, 300)], ROAD | {"tunnel": "yes"})]
    world = Built(talus, "a", flat, ways)
    assert world.road(300, 300) < 93.1
    assert world.ground(300, 300) == pytest.approx(100, abs=0.02)
    assert drive(talus, world.export, [route_of(world)])[0]["outcome"] == "arrived"


@pytest.mark.parametrize("kind", ["residential", "footway"])
def test_an_underpass_is_dug_under_the_road_that_it_crosses(talus, kind):
    way = {"highway": kind}
    ways = [([(10, 300), (590, 300)], ROAD), ([(300, 285), (300, 315)], way | {"tunnel": "yes"})]
    ways += [([(300, 10), (300, 285)], way), ([(300, 315), (300, 590)], way)]
    world = Built(talus, "a", flat, ways)
    floor, ceiling, road = heights_over(world.triangles("roads"), (300.2, 300.1))
    assert ceiling - floor > 2.6 and road - ceiling > 1
    assert world.ground(300, 276) == pytest.approx(world.road(300, 276) - 0.08, abs=0.05)
    assert drive(talus, world.export, [route_of(world)])[0]["outcome"] == "arrived"


def test_a_bridge_that_is_drawn_too_short_still_lets_the_road_beneath_through(talus):
    ways = [([(10, 300), (590, 300)], {"highway": "motorway", "oneway": "no"})]
    ways += [([(300, 10), (300, 296)], ROAD), ([(300, 304), (300, 590)], ROAD)]
    world = Built(talus, "a", flat, [*ways, ([(300, 296), (300, 304)], ROAD | BRIDGE)])
    motorway = next(edge for edge in world.edges() if edge.kind == "motorway").points - world.corner
    endings = drive(talus, world.export, [motorway + np.array([0, side, 0]) for side in (-5, 0, 5)])
    assert {ending["outcome"] for ending in endings} == {"arrived"}


def test_a_car_crosses_rails_and_passes_through_a_building(talus):
    ways = [
        ([(10, 300), (200, 300), (590, 300)], ROAD),
        (ring(400, 280, 40), {"building": "apartments"}),
    ]
    ways += [([(200, 10), (200, 300), (200, 590)], {"railway": "rail"})]
    world = Built(talus, "a", hills, ways)
    assert drive(talus, world.export, [route_of(world)])[0]["outcome"] == "arrived"
    steel = world.triangles("roads", "steel")
    assert heights_over(steel, (200.75, 280.1)) - world.road(200, 280) == pytest.approx(
        [0.15], abs=0.03
    )
    assert len(heights_over(steel, (200.75, 300.1))) == 0


def test_the_graph_has_nodes_widths_lanes_and_directions(talus):
    ways = [
        ([(10, 300), (300, 300), (590, 300)], ROAD | {"lanes": "3", "lanes:backward": "2"}),
        ([(300, 300), (300, 590)], STREET | {"oneway": "-1", "width": "13'1\""}),
    ]
    world = Built(talus, "a", flat, ways)
    found = {(edge.kind, round(edge.width, 1), *edge.lanes) for edge in world.edges()}
    assert found == {("primary", 11.2, 1, 2), ("residential", 4.0, 0, 1)}
    listed = json.loads((world.export / "features/roads.json").read_text())
    assert len(listed["nodes"]) == 4
    for edge in listed["features"]:
        assert [listed["nodes"][edge[end]] for end in ("from", "to")] == [
            edge["paths"][0][i] for i in (0, -1)
        ]


def test_a_cook_has_the_shaped_ground_its_paint_and_its_holes(talus):
    world = Built(talus, "a", hill_and_valley, THROUGH_AND_OVER, "[roads]\n[cook]\n")
    places = [(50, 304), (290, 310), (290, 322), (420, 100), (100, 100)]
    table = "x,y\n" + "".join(f"{WEST + x},{SOUTH + y}\n" for x, y in [*places, (112, 310)])
    options = ["--surface", "mesh", "--material"]
    rows = [
        row.split(",")
        for row in talus.run("query", world.archive, *options, input=table).stdout.split()[1:]
    ]
    assert [float(row[2]) for row in rows[:-1]] == pytest.approx(
        [world.ground(*p) for p in places], abs=0.06
    )
    assert [row[3] for row in rows[:-1]] == [world.paint(*place) for place in places]
    assert rows[0][3] == "road" and rows[-1][2] == ""
    talus.run("verify", world.archive)


@pytest.mark.parametrize(("more", "tilt"), [("", 0), ("shaped = false", 1)])
def test_a_shaped_cook_of_a_mesh_keeps_its_materials(talus, more, tilt):
    corners = [(0, 0), (100, 0), (100, 100), (0, 100)]
    with open("site.obj", "w") as mesh:
        mesh.writelines(f"v {WEST + x} {SOUTH + y} {y / 4}\n" for x, y in corners)
        mesh.write("usemtl gravel\nf 1 2 3\nusemtl lawn\nf 1 3 4\n")
    write_features(Path("map.geojson"), [feature("LineString", [(0, 50), (100, 50)])])
    Path("r.toml").write_text(
        'ground = { sources = "site.obj", crs = "EPSG:32633", up = "z" }\nbake.spacing = 1\n'
        f'shape.lines = {{ source = "map.geojson", width = 6 }}\n[cook]\nmax_error = 0.02\n{more}\n'
    )
    talus.run("build", "r.toml")
    south, north = (
        ask(talus, "r.talus", (WEST + x, SOUTH + y), "--surface", "mesh", "--material")
        for x, y in ((80, 48), (20, 52))
    )
    assert (south["material"], north["material"]) == ("gravel", "lawn")
    assert float(north["height"]) - float(south["height"]) == pytest.approx(tilt, abs=0.05)


def test_a_build_redoes_what_a_change_needs_and_gives_what_a_fresh_one_does(talus):
    house = ring(100, 100, 12), {"building": "yes", "height": "6"}
    world = Built(talus, "a", hill_and_valley, [*THROUGH_AND_OVER, house])
    assert set(statuses(world.build()).values()) == {"up to date"}
    taller = [*THROUGH_AND_OVER, (house[0], house[1] | {"height": "16"})]
    write_osm("a/map.osm", taller)
    assert statuses(world.build("--threads", 1))["world"] == "made"
    assert world.summary["bake_cells_kept"] == 1
    assert checksums(world.archive) == checksums(Built(talus, "b", hill_and_valley, taller).archive)

    world.tables = ""
    world.build()
    assert "world" not in [row["layer"] for row in talus.json("info", world.archive)["layers"]]
    assert not list(world.export.glob("features/*"))


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ("[roads]\nsteepest = { primery = 0.1 }", 'Did you mean "primary"?'),
        ("[water]\nsea = 1", "sea_level"),
        ("[[buildings]]", "must be a table"),
        ('[[shape]]\nlines = "osm_roads"\nbank = 5\ncut_slope = 2', '"bank" or side slopes'),
    ],
)
def test_a_slip_in_a_table_is_named(talus, tables, words):
    with open("r.toml", "w") as recipe:
        recipe.write(f'ground.sources = "dem.tif"\ndata.osm = "map.osm"\n{tables}\n')
    message = talus.error("build", "r.toml")
    assert words in message and "r.toml:" in message


def test_a_network_past_the_limit_is_refused(talus):
    world = Built(talus, "a", flat, [([(10, 10), (90, 90)], ROAD)], "")
    zigzag = [(600 * (i % 2), i / 200) for i in range(90_000)]
    write_features(world.folder / "roads.geojson", [feature("LineString", zigzag)])
    with open("a/world.toml", "a") as recipe:
        recipe.write('roads.source = "roads.geojson"')
    assert "limit is 50000" in talus.error("build", "a/world.toml")
