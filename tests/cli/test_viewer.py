"""`talus render`, judged by its pixels."""

import json
import os
import sqlite3

import numpy as np
import pytest
from osgeo import gdal, osr

gdal.UseExceptions()

WEST, SOUTH, SPACING, SAMPLES = 500_000, 5_200_000, 4, 513
WIDTH = SPACING * (SAMPLES - 1)
MIDDLE = np.array([WEST + WIDTH / 2, SOUTH + WIDTH / 2, 0])


def write_dem(path, heights):
    """A GeoTIFF in UTM whose south-west sample is at WEST, SOUTH. Row 0 is the southern one."""
    rows, columns = heights.shape
    dem = gdal.GetDriverByName("GTiff").Create(str(path), columns, rows, 1, gdal.GDT_Float32)
    dem.SetGeoTransform(
        [WEST - SPACING / 2, SPACING, 0, SOUTH + SPACING * (rows - 0.5), 0, -SPACING]
    )
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(32632)
    dem.SetSpatialRef(crs)
    dem.GetRasterBand(1).WriteArray(heights[::-1])
    dem.FlushCache()
    return path


def pixels(path):
    return np.moveaxis(gdal.Open(str(path)).ReadAsArray(), 0, -1).astype(int)


def camera(eye, look):
    return [f"--eye={','.join(map(str, eye))}", f"--look={','.join(map(str, look))}"]


@pytest.fixture(scope="module")
def hills():
    """From 0 to 100 m, and rough enough that levels disagree along their borders."""
    y, x = np.mgrid[:SAMPLES, :SAMPLES]
    rough = np.random.default_rng(1).uniform(0, 6, x.shape)
    return 47 + 35 * np.sin(x / 41) * np.cos(y / 33) + 12 * np.sin(x / 7 + y / 11) + rough


@pytest.fixture(scope="module")
def made(talus, hills, tmp_path_factory):
    """The hills as a DEM, a heightfield, and mesh tiles in both frames, made when first used."""
    folder = tmp_path_factory.mktemp("terrains")
    dem = write_dem(folder / "hills.tif", hills)
    jobs = {
        "baked.talus": ["bake"],
        "local.talus": ["cook", "--frame", "local", "--max-error", 4],
        "globe": ["cook", "--max-error", 4, "--geoid", "none"],
    }

    def make(name):
        if not (folder / name).exists():
            talus.run(*jobs[name], dem, "-o", folder / name)
        return folder / name

    return make


@pytest.fixture
def render(talus, tmp_path):
    """Renders a small picture, and returns its pixels."""

    def run(*arguments, size="96x64"):
        output = tmp_path / "picture.png"
        run.summary = talus.json("render", *arguments, "-o", output, "--size", size)
        return pixels(output)

    return run


def to_lon_lat(places):
    utm, wgs84 = osr.SpatialReference(), osr.SpatialReference()
    utm.ImportFromEPSG(32632)
    wgs84.ImportFromEPSG(4326)
    wgs84.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return np.array(osr.CoordinateTransformation(utm, wgs84).TransformPoints(places.tolist()))


def must_be_ground(eye, look, width, height, fov):
    """The pixels whose rays sink below the lowest ground well inside the terrain."""
    forward = (look - eye) / np.linalg.norm(look - eye)
    right = np.cross(forward, [0, 0, 1])
    right /= np.linalg.norm(right)
    y, x = np.mgrid[:height, :width] + 0.5
    focal = height / 2 / np.tan(np.radians(fov) / 2)
    rays = (
        focal * forward
        + (x - width / 2)[..., None] * right
        + (height / 2 - y)[..., None] * np.cross(right, forward)
    )
    ends = eye + rays * (eye[2] + 1) / np.maximum(-rays[..., 2:], 1e-9)
    return (np.abs(ends - MIDDLE)[..., :2] < 0.48 * WIDTH).all(axis=-1)


def background_through_ground(talus, terrain, folder, *options):
    """From 200 seeded cameras, the pixels that must show ground and do not."""
    random = np.random.default_rng(7)
    count, width, height, fov = 200, 64, 40, 60
    eyes = MIDDLE + random.uniform([-850, -850, 102], [850, 850, 260], (count, 3))
    looks = MIDDLE + random.uniform([-600, -600, -100], [600, 600, 0], (count, 3))
    ends = [to_lon_lat(eyes), to_lon_lat(looks)] if terrain.is_dir() else [eyes, looks]
    np.savetxt(folder / "path.csv", np.hstack(ends), delimiter=",")
    talus.run(
        *("render", terrain, "-o", folder / "frames", "--path", folder / "path.csv"),
        *("--size", f"{width}x{height}", "--fov", fov, "--show", "mask", "--supersample", 1),
        *options,
    )
    checked = missing = 0
    for number, (eye, look) in enumerate(zip(eyes, looks, strict=True), 1):
        ground = must_be_ground(eye, look, width, height, fov)
        checked += ground.sum()
        missing += (pixels(folder / f"frames/frame_{number:05}.png")[..., 0][ground] == 0).sum()
    assert checked > 0.5 * count * width * height
    return missing


@pytest.mark.parametrize("seams", ["morph", "stitch"])
def test_no_background_shows_through_a_heightfield(talus, made, tmp_path, seams):
    options = ["--seams", seams, "--lod-factor", 1]
    assert background_through_ground(talus, made("baked.talus"), tmp_path, *options) == 0


def test_background_shows_with_stitching_off(talus, made, tmp_path):
    options = ["--seams", "open", "--lod-factor", 1]
    assert background_through_ground(talus, made("baked.talus"), tmp_path, *options) > 10


@pytest.mark.parametrize("name", ["local.talus", "globe"])
def test_no_background_shows_through_mesh_tiles(talus, made, tmp_path, name):
    assert background_through_ground(talus, made(name), tmp_path) == 0


@pytest.mark.parametrize("name", ["baked.talus", "local.talus", "globe"])
def test_default_camera_shows_ground(render, made, name):
    assert (render(made(name), "--show", "mask") > 127).mean() > 0.3
    assert render.summary["warnings"] == []


@pytest.mark.parametrize("name", ["baked.talus", "local.talus"])
def test_moved_5000_km_looks_the_same(render, made, name):
    eye, look = MIDDLE + np.array([3, 7, 110]), MIDDLE + np.array([200, 90, 40])
    offset = np.array([3_000_000.37, 4_000_000.91, 250])
    home = render(made(name), *camera(eye, look))
    moved = render(
        made(name), *camera(eye + offset, look + offset), "--offset", "3000000.37,4000000.91,250"
    )
    assert home.std() > 10
    assert np.abs(home - moved).mean() < 0.1


def test_terrains_stand_at_their_offsets(render, made):
    terrain = made("baked.talus")
    above = camera(
        MIDDLE + np.array([1.5 * WIDTH, 0, 9000]), MIDDLE + np.array([1.5 * WIDTH, 0, 0])
    )
    offsets = ["--offset", "0,0,0", "--offset", f"{3 * WIDTH},0,0"]
    row = render(terrain, terrain, *offsets, *above, "--show", "mask")[32, :, 0]
    assert list(row[[3, 21, 48, 74, 93]]) == [0, 255, 0, 255, 0]


def test_a_small_terrain_keeps_its_rim_beside_a_large_one(talus, render, tmp_path):
    """From afar its one patch is wider than its tile, whose last texel must then be read again."""
    plateaus = [tmp_path / "large.talus", tmp_path / "small.talus"]
    for plateau, samples in zip(plateaus, (SAMPLES, 129), strict=True):
        dem = write_dem(plateau.with_suffix(".tif"), np.full((samples, samples), 800.0))
        talus.run("bake", dem, "-o", plateau)
    rim = np.array([WEST + WIDTH + 512, SOUTH + 256, 800])
    view = [*camera(rim + np.array([40_000, 0, 700]), rim), "--fov", 2, "--show", "mask"]
    mask = render(*plateaus, "--offset", "0,0,0", "--offset", f"{WIDTH},0,0", *view)[..., 0]
    assert mask[30:32, 48].any()
    assert not mask[34:].any()


def square(reach):
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]
    return [[MIDDLE[0] + reach * x, MIDDLE[1] + reach * y] for x, y in corners]


def write_feature(path, kind, coordinates, **properties):
    geometry = {"type": kind, "coordinates": coordinates}
    crs = {"type": "name", "properties": {"name": "EPSG:32632"}}
    feature = {"type": "Feature", "properties": properties, "geometry": geometry}
    path.write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": [feature]}))
    return path


@pytest.mark.parametrize("name", ["baked.talus", "globe"])
def test_polygon_colours_the_ground_inside_it_and_not_its_hole(talus, render, made, tmp_path, name):
    ring = write_feature(
        tmp_path / "ring.geojson", "Polygon", [square(600), square(200)], use="wood"
    )
    tiles = tmp_path / "ring.talus"
    talus.run("polygons", ring, "-o", tiles, "--terrain", made(name))

    def coloured(eye, look):
        places = np.array([MIDDLE + eye, MIDDLE + look])
        view = [
            made(name),
            "--show",
            "albedo",
            *camera(*(to_lon_lat(places) if name == "globe" else places)),
        ]
        return np.abs(render(*view, "--polygons", tiles) - render(*view)).sum(axis=-1) > 0

    # A pixel is 26 m of ground.
    from_above = coloured([0, 0, 2060], [0, 0, 0])
    assert from_above[12:52, 28:38].all()
    assert from_above[12:22, 28:68].all()
    assert not from_above[27:37, 43:53].any()
    assert not from_above[:, :22].any()

    # The ground here is under 30 m, so the eye is inside the polygon's volume.
    assert coloured([-260, -270, 60], [-262, -272, 0]).all()
    assert not coloured([0, 0, 105], [1, 1, 0]).any()


def test_roads_are_draped_where_the_file_has_them(render, made, tmp_path):
    line = [[WEST, MIDDLE[1] + 260], [WEST + WIDTH, MIDDLE[1] + 260]]
    roads = write_feature(tmp_path / "roads.geojson", "LineString", line, width=60)
    view = [
        made("baked.talus"),
        "--show",
        "albedo",
        *camera(MIDDLE + np.array([0, 0, 2060]), MIDDLE),
    ]
    changed = np.abs(render(*view, "--roads", roads) - render(*view)).sum(axis=-1) > 0
    assert changed[21:23, 12:84].any(axis=0).all()
    assert not changed[:19].any()
    assert not changed[25:].any()


def painted(talus, made, folder, rules):
    archive = folder / "painted.talus"
    archive.write_bytes(made("baked.talus").read_bytes())
    (folder / "rules.toml").write_text(rules)
    talus.run("paint", archive, folder / "rules.toml")
    return archive


def test_twelve_layers_show_with_the_rules_own_texture(talus, render, made, tmp_path):
    colours = [(r, g, b) for r in (0, 255) for g in (0, 128, 255) for b in (0, 255)]
    rules = ""
    for number, colour in enumerate(colours):
        image = gdal.GetDriverByName("MEM").Create("", 4, 4, 3)
        for band, value in enumerate(colour, 1):
            image.GetRasterBand(band).Fill(value)
        gdal.GetDriverByName("PNG").CreateCopy(str(tmp_path / f"{number}.png"), image)
        rules += f'[[layer]]\nname = "l{number}"\ntexture = "{number}.png"\n'
        strip = [[WEST + 170 * number, SOUTH + y] for y in (0, WIDTH)]
        corners = [*strip, *([WEST + WIDTH, y] for _, y in strip[::-1]), strip[0]]
        write_feature(tmp_path / f"{number}.geojson", "Polygon", [corners])
        rules += f'[[paint]]\nlayer = "l{number}"\nareas.source = "{number}.geojson"\n'
    archive = painted(talus, made, tmp_path, rules)

    # A pixel is 26 m of ground.
    row = render(archive, "--show", "albedo", *camera(MIDDLE + np.array([0, 0, 2060]), MIDDLE))[32]
    for number, colour in enumerate(colours):
        # A picture's albedo is half of its brightness.
        expected = np.array(colour) * 0.5**0.5
        assert row[int(48 + (170 * number + 85 - WIDTH / 2) / 26)] == pytest.approx(
            expected, abs=20
        )


def test_trees_stand_on_the_ground_and_thin_out_with_distance(talus, render, made, tmp_path):
    rules = """
        layer = [{ name = "grass" }]
        kind = [{ name = "fir", shape = "conifer", height = 20, colour = "#ff0000" }]
        scatter = [{ kind = "fir", density = 30 }]
    """
    archive = painted(talus, made, tmp_path, rules)

    def trees_from(height):
        view = [
            archive,
            "--show",
            "albedo",
            *camera(MIDDLE + np.array([0, -height, height]), MIDDLE),
        ]
        picture = render(*view)
        triangles = render.summary["triangles"]
        render(*view, "--vegetation", "off")
        return (picture[..., 0] > 2 * picture[..., 1] + 20).mean(), triangles - render.summary[
            "triangles"
        ]

    assert trees_from(120)[0] > 0.03
    share, triangles = trees_from(700)
    assert share > 0
    assert 0 < triangles < 0.25 * 2 * 30 * WIDTH**2 / 10_000
    assert trees_from(3000) == (0, 0)


def test_plain_dem_is_baked_to_the_cache_once(render, made):
    first = render(made("hills.tif"))
    archive = render.summary["notes"][-1].split(" in ")[-1]
    assert archive.startswith(os.environ["TALUS_CACHE"])
    written = os.stat(archive).st_mtime_ns
    assert (render(made("hills.tif")) == first).all()
    assert os.stat(archive).st_mtime_ns == written


@pytest.fixture
def textured_mesh(tmp_path):
    """A 64 m square whose texture, red in the west and blue in the east, repeats every 16 m."""
    corners = "v 0 0 0\nv 64 0 0\nv 64 64 0\nv 0 64 0\nvt 0 0\nvt 4 0\nvt 4 4\nvt 0 4\n"
    (tmp_path / "yard.obj").write_text(
        f"mtllib yard.mtl\n{corners}usemtl tiles\nf 1/1 2/2 3/3 4/4\n"
    )
    (tmp_path / "yard.mtl").write_text("newmtl tiles\nmap_Kd stripes.png\n")
    image = gdal.GetDriverByName("MEM").Create("", 16, 16, 3)
    west = np.tile(np.arange(16) < 8, (16, 1))
    image.GetRasterBand(1).WriteArray(255 * west)
    image.GetRasterBand(3).WriteArray(255 * ~west)
    gdal.GetDriverByName("PNG").CreateCopy(str(tmp_path / "stripes.png"), image)
    return [
        tmp_path / "yard.obj",
        "--up",
        "z",
        "--show",
        "albedo",
        *camera([32, 32, 50], [32, 32, 0]),
    ]


def test_mesh_texture_repeats_in_world_space(render, textured_mesh):
    row = render(*textured_mesh)[32]
    red = row[:, 0] > row[:, 2]
    # The picture is 62 m wide, and the stripes 8 m.
    assert (red[1:] != red[:-1]).sum() == 7


def test_missing_texture_is_a_warning_and_a_default(talus, render, textured_mesh, tmp_path):
    talus.run("cook", tmp_path / "yard.obj", "--up", "z", "-o", tmp_path / "yard.talus")
    (tmp_path / "stripes.png").unlink()
    picture = render(tmp_path / "yard.talus", *textured_mesh[1:])
    assert "stripes.png" in render.summary["warnings"][0]
    assert picture.min() > 20


@pytest.mark.parametrize("name", ["baked.talus", "local.talus"])
def test_corrupt_tiles_leave_their_parent(render, made, tmp_path, name):
    damaged = tmp_path / name
    damaged.write_bytes(made(name).read_bytes())
    with sqlite3.connect(damaged) as archive:
        level_1 = "SELECT body FROM tiles WHERE key >> 58 = 1"
        archive.execute(f"UPDATE bodies SET data = zeroblob(length(data)) WHERE id IN ({level_1})")
    mask = render(damaged, "--show", "mask", *camera(MIDDLE + np.array([0, 0, 300]), MIDDLE))
    assert (mask == 255).all()
    assert any(name in warning and "1/" in warning for warning in render.summary["warnings"])


def test_frames_follow_a_smooth_path(talus, made, tmp_path):
    rows = [
        [*(MIDDLE + np.array([x, 0, 300])), *(MIDDLE + np.array([x, 500, 0]))] for x in (-300, 300)
    ]
    np.savetxt(tmp_path / "path.csv", rows, delimiter=",", header="ex,ey,ez,lx,ly,lz", comments="")
    arguments = ["--path", tmp_path / "path.csv", "--frames", 5, "--size", "48x32"]
    talus.run("render", made("baked.talus"), "-o", tmp_path / "frames", *arguments)
    frames = [pixels(path).tobytes() for path in (tmp_path / "frames").glob("*.png")]
    assert len(set(frames)) == 5


@pytest.mark.parametrize("name", ["picture.png", "picture.jpg"])
def test_only_its_own_pictures_are_overwritten(talus, made, tmp_path, name):
    command = [
        "render",
        made("baked.talus"),
        "-o",
        tmp_path / name,
        "--size",
        "24x16",
        "--show",
        "mask",
    ]
    (tmp_path / name).write_text("a photograph")
    assert "--force" in talus.error(*command)
    talus.run(*command, "--force")
    talus.run(*command)
    assert pixels(tmp_path / name).shape == (16, 24, 3)


@pytest.mark.parametrize("size", ["0x0", "100000x100000", "1e30x5", "-4x4", "1.5x2", "640"])
def test_absurd_size_is_refused(talus, made, tmp_path, size):
    done = talus.run(
        "render", made("hills.tif"), "-o", tmp_path / "a.png", f"--size={size}", status=2
    )
    assert "--size" in done.stderr


def test_old_driver_is_told_what_is_needed(talus, made, tmp_path):
    old = {**os.environ, "MESA_GL_VERSION_OVERRIDE": "3.3"}
    assert "OpenGL 4.5" in talus.error(
        "render", made("baked.talus"), "-o", tmp_path / "a.png", env=old
    )
    assert list(tmp_path.iterdir()) == []


def test_frames_cannot_be_mixed(talus, made, tmp_path):
    assert "--frame" in talus.error(
        "render", made("globe"), made("baked.talus"), "-o", tmp_path / "a.png"
    )
