"""The MaSzyna export, as a model of the simulator sees it."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from heightfields import write_raster
from maszyna import SPAN, MaszynaTerrain, children

pytestmark = pytest.mark.usefixtures("_in_own_folder")

SIDE = 1024


def hills(x, y):
    """Gentle slopes, with rough and steep ground in one corner."""
    rough = np.exp(-((x - 500) ** 2 + (y - 250) ** 2) / 150**2)
    return 300 + 0.2 * x + 20 * np.sin(y / 200) + 25 * rough * np.sin(x / 9) * np.cos(y / 7)


def write_obj(path, vertices, faces, more=()):
    lines = [f"v {x:.3f} {y:.3f} {z:.3f}" for x, y, z in vertices]
    Path(path).write_text(
        "\n".join([*lines, *more, *("f " + " ".join(map(str, f)) for f in faces)])
    )
    return path


def grid(xs, ys, height, first=1):
    vertices = [(x, y, height(x, y)) for y in ys for x in xs]
    n = len(xs)
    corners = [first + j * n + i for j in range(len(ys) - 1) for i in range(n - 1)]
    return vertices, [(i, i + 1, i + n + 1, i + n) for i in corners]


@pytest.fixture(scope="module")
def folder(talus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("maszyna")
    steps = np.linspace(0, SIDE, 257)
    source = write_obj(folder / "a.obj", *grid(steps, steps, hills))
    talus.run("cook", source, "-o", folder / "a.talus", "--up", "z", "--max-error", 0.1)
    # Leaves at several levels are what the simulator cannot take.
    talus.run("export", folder / "a.talus", "-o", folder / "leaves.obj")
    names = [line for line in (folder / "leaves.obj").read_text().splitlines() if line[:2] == "o "]
    assert len({name[2] for name in names}) > 1
    talus.run("export", folder / "a.talus", "-o", folder / "loose", "--to", "maszyna")
    talus.run("export", folder / "a.talus", "-o", folder / "packed.ehf")
    return folder


@pytest.fixture(scope="module")
def terrain(folder):
    return MaszynaTerrain(folder / "packed.ehf")


def test_the_packed_archive_holds_the_loose_tiles_in_less_room(folder, terrain):
    loose = MaszynaTerrain(folder / "loose")
    assert loose.bodies == terrain.bodies
    assert (folder / "packed.ehf").stat().st_size < sum(map(len, loose.bodies.values()))


@pytest.mark.parametrize("name", ["loose", "packed.ehf"])
def test_no_ground_vanishes_wherever_the_camera_is(folder, name):
    terrain = MaszynaTerrain(folder / name)
    random = np.random.default_rng(1)
    eyes = [*random.uniform((0, 300, -SIDE), (SIDE, 500, 0), (20, 3)), (0, 300, 1e6)]
    eyes += [*random.uniform((-3000, 300, -3000), (3000, 3000, 3000), (20, 3))]
    levels = set()
    for eye in eyes:
        drawn = terrain.drawn(eye)
        levels |= {level for level, _, _ in drawn}
        assert sum(map(terrain.plan_area, drawn)) == pytest.approx(SIDE**2, rel=1e-6)
    assert levels >= {0, terrain.levels - 1}


def test_every_tile_keeps_to_the_ground_and_to_its_sphere(terrain):
    for key, (error, _) in terrain.measures.items():
        tile = terrain.tile(key)
        assert (
            np.linalg.norm(tile.positions - tile.sphere[:3], axis=1).max() <= tile.sphere[3] + 1e-6
        )
        inside = ((tile.codes[:, :2] > 0) & (tile.codes[:, :2] < SPAN)).all(1)
        x, y, z = tile.positions[inside].T
        # The source's own triangles are up to 0.1 m from the formula where the vertices were cut.
        assert (abs(y - hills(x, -z)) < error + 0.25).all()


def rim(terrain, key, axis, is_high):
    """The edges of the ground on one side, and the faces that hang there, as (along, height)."""
    tile = terrain.tile(key)
    on_side = (tile.codes[:, axis] == (SPAN if is_high else 0))[tile.triangles]
    flat = tile.positions[:, [2 - 2 * axis, 1]]
    one_edge = on_side.sum(1) == 2
    edges = flat[tile.triangles[one_edge][on_side[one_edge]]].reshape(-1, 2, 2)
    a, b, c = tile.positions[tile.triangles].transpose(1, 0, 2)
    # The simulator draws only the front of a face.
    faces_out = np.cross(b - a, c - a)[:, 2 * axis] * (1 if is_high else -1) > 0
    return edges[edges[:, 0, 0] != edges[:, 1, 0]], flat[tile.triangles[on_side.all(1) & faces_out]]


def heights_on(edges, places):
    """For each place and edge, its height there, or NaN."""
    (t0, y0), (t1, y1) = edges.transpose(1, 2, 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        share = (places[:, None] - t0) / (t1 - t0)
    return np.where((share >= 0) & (share <= 1), y0 + np.clip(share, 0, 1) * (y1 - y0), np.nan)


def neighbours(terrain):
    """Each pair of tiles, of any levels, that share part of a side, and the axis across it."""
    for low, high, axis in itertools.product(terrain.measures, terrain.measures, (0, 1)):
        a, b = terrain.square(low), terrain.square(high)
        start = max(a[1 - axis], b[1 - axis])
        end = min(a[1 - axis] + a[2], b[1 - axis] + b[2])
        if a[axis] + a[2] == b[axis] and start < end:
            yield low, high, axis, (start, end)


def test_tiles_of_one_level_meet_exactly_and_skirts_close_the_rest(terrain):
    widest = 0
    for low, high, axis, (start, end) in neighbours(terrain):
        sides = rim(terrain, low, axis, True), rim(terrain, high, axis, False)
        if low[0] == high[0]:
            first, second = ({*map(tuple, np.round(edges, 9).reshape(-1, 2))} for edges, _ in sides)
            assert first == second
            continue
        ends = np.concatenate([edges[..., 0].ravel() for edges, _ in sides])
        places = np.unique([ends - 1e-7, ends + 1e-7])
        places = places[(places > start) & (places < end)]
        tops = [np.nanmax(heights_on(edges, places), 1) for edges, _ in sides]
        widest = max(widest, abs(tops[0] - tops[1]).max())
        for (_, skirt), own, other in zip(sides, tops, tops[::-1], strict=True):
            outline = np.concatenate([skirt[:, [0, 1]], skirt[:, [1, 2]], skirt[:, [2, 0]]])
            hem = np.nanmin(heights_on(outline, places), 1)
            assert (hem <= np.minimum(own, other) + 1e-9).all()
            assert (own - hem).max() < 0.5
    assert widest > 0.005


def test_a_flat_leaf_is_cut_only_where_the_camera_is(terrain):
    plain = [key for key, (_, edge) in terrain.measures.items() if edge == 0]
    leaf = min(plain)
    assert leaf[0] < terrain.levels - 1
    west, north, side = terrain.square(leaf)
    assert leaf in terrain.drawn((west + side / 2, terrain.heights[1] + 50, north + side / 2))


def test_one_detailed_place_does_not_multiply_the_tiles_of_a_wide_plain(talus):
    heights = np.zeros((2100, 2100))
    heights[:128, :128] = np.random.default_rng(1).uniform(0, 1, (128, 128))
    write_raster("a.tif", heights, transform=(0, 1, 0, 2100, 0, -1), crs=None)
    talus.run("cook", "a.tif", "-o", "a.talus", "--max-error", 0.05)
    depth = talus.json("export", "a.talus", "-o", "a.glb")["level"]
    summary = talus.json("export", "a.talus", "-o", "a.ehf")
    assert summary["levels"] - 1 < depth and summary["tiles"] < (2100 / 64) ** 2 / 2
    terrain = MaszynaTerrain("a.ehf")
    leaves = [key for key in terrain.measures if not {*children(key)} & {*terrain.measures}]
    assert {level for level, _, _ in leaves} == {terrain.levels - 1}
    whole = terrain.plan_area((0, 0, 0))
    assert whole == pytest.approx(2100**2, rel=2e-3)
    assert sum(map(terrain.plan_area, leaves)) == pytest.approx(whole, rel=2e-4)


def test_wide_tiles_are_cut_until_they_hold_the_vertices(talus):
    corners = np.array([(0.3, 0.3, 0), (9000.3, 0.7, 0), (0.7, 9000.3, 5)])
    write_obj("a.obj", corners, [(1, 2, 3)])
    talus.run("cook", "a.obj", "-o", "a.ehf", "--up", "z", "--max-error", 0.02)
    terrain = MaszynaTerrain("a.ehf")
    for x, y, z in corners:
        near = np.concatenate([terrain.tile(key).positions for key in terrain.drawn((x, z, -y))])
        assert np.linalg.norm(near - (x, z, -y), axis=1).min() < 0.03


def test_a_wall_on_the_line_of_a_cut_is_kept_once(talus):
    vertices, faces = grid([0, 2048, 4096], [0, 4096], lambda x, y: 0)
    vertices += [(2048, 100, 0), (2048, 200, 0), (2048, 200, 10), (2048, 100, 10)]
    write_obj("a.obj", vertices, [*faces, (7, 8, 9, 10)])
    talus.run("cook", "a.obj", "-o", "a.ehf", "--up", "z", "--max-error", 0.02)
    terrain = MaszynaTerrain("a.ehf")
    assert terrain.levels > 1
    area = 0
    for tile in map(
        terrain.tile, [key for key in terrain.measures if key[0] == terrain.levels - 1]
    ):
        corners = tile.positions[tile.triangles]
        a, b, c = corners[corners[..., 1].max(1) > 1].transpose(1, 0, 2)
        area += np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
    assert area == pytest.approx(1000, rel=0.01)


def test_map_coordinates_get_an_origin_within_the_world(talus):
    write_raster("dem.tif", np.full((64, 64), 500.0))
    talus.run("cook", "dem.tif", "-o", "a.talus", "--frame", "local")
    done = talus.run("export", "a.talus", "-o", "a.ehf")
    east, north = talus.json("export", "a.talus", "-o", "a.ehf")["origin_m"]
    assert east % 1000 == north % 1000 == 0 and f"--origin={east:.0f},{north:.0f}" in done.stderr
    assert "terrain scenery/a.ehf endterrain" in done.stderr
    chosen = MaszynaTerrain("a.ehf").tile((0, 0, 0)).positions
    assert abs(chosen[:, [0, 2]]).max() < 2000

    talus.run("export", "a.talus", "-o", "a.ehf", f"--origin={east - 7000},{north - 9000}")
    moved = MaszynaTerrain("a.ehf").tile((0, 0, 0)).positions
    assert moved == pytest.approx(chosen + np.array([7000, 0, -9000]))
    assert "250 km" in talus.error("export", "a.talus", "-o", "a.ehf", "--origin=0,0")


def test_ground_wider_than_the_world_is_refused(talus):
    write_obj("a.obj", [(0, 0, 0), (520e3, 0, 0), (0, 9000, 0)], [(1, 2, 3)])
    assert "--bounds" in talus.error("cook", "a.obj", "-o", "a.ehf", "--up", "z", "--keep-strays")


def node(texture, x):
    corners = [(x, 5, -9000), (x, 5, -8900), (x + 100, 5, -9000)]
    vertices = " end\n".join(f"{x} {y} {z} 0 1 0 0 0" for x, y, z in corners)
    return f"node -1 0 none triangles {texture}\n{vertices} endtri\n"


def test_a_scenery_keeps_its_place_and_the_bytes_of_its_names(talus):
    Path("a.scn").write_bytes(node('"łąka/wet  grass"', 240000).encode("cp1250"))
    summary = talus.json("cook", "a.scn", "-o", "a.ehf", "--encoding", "windows-1250")
    terrain = MaszynaTerrain("a.ehf")
    assert summary["origin_m"] == [0, 0]
    assert terrain.materials == ["łąka/wet  grass".encode("cp1250")]
    positions = terrain.tile((0, 0, 0)).positions
    assert positions.min(0) == pytest.approx((240000, 5, -9000), abs=0.05)


def test_the_advice_on_trees_keeps_them_out_of_the_ground_and_in_the_scenery(talus):
    ground = node("grass", 0) + f"origin 0 0 0\n{node('grass', 200)}endorigin\n"
    Path("a.scn").write_text(ground + node("tree", 400))
    summary = talus.json("cook", "a.scn", "-o", "a.talus", "--exclude", "tree")
    assert summary["world_nodes_left_out"] == 1
    assert any("origin 0 0.001 0" in note for note in summary["notes"])

    trees = f"origin 0 0.001 0\n{node('tree', 400)}endorigin\n"
    Path("a.scn").write_text("terrain a.ehf endterrain\n" + ground + trees)
    summary = talus.json("cook", "a.scn", "-o", "a.ehf")
    # The simulator hides the nodes whose origin is zero, so the tiles must hold both of them.
    assert len(summary["nodes_taken"]) == 2 and summary["placed_nodes_skipped"] == 1
    assert not summary["warnings"] and MaszynaTerrain("a.ehf").materials == [b"grass"]
