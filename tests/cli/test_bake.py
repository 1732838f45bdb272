"""`talus bake` on rasters and meshes."""

import numpy as np
import pytest
from heightfields import RAMP_TRANSFORM, ROUNDING, bake, centres, ramp, waves, write_raster
from osgeo import gdal, osr


def write_obj(path, triangles):
    """Every face has its own three vertices."""
    lines = [f"v {x:.4f} {y:.4f} {z:.4f}" for triangle in triangles for x, y, z in triangle]
    lines += [f"f {3 * i + 1} {3 * i + 2} {3 * i + 3}" for i in range(len(triangles))]
    path.write_text("\n".join(lines) + "\n")
    return path


def sheet(surface, columns, rows, west=500005, south=5199005, side=10, without=()):
    triangles = []
    for i, j in np.ndindex(columns, rows):
        x, y = west + side * i, south + side * j
        plan = [(x, y), (x + side, y), (x + side, y + side), (x, y + side)]
        a, b, c, d = [(e, n, surface(e, n)) for e, n in plan]
        triangles += [] if (i, j) in without else [(a, b, c), (a, c, d)]
    return triangles


def test_a_raster_in_metres_keeps_its_samples(talus, tmp_path):
    baked = bake(talus, tmp_path, write_raster(tmp_path / "a.tif", waves, (1100, 259)))
    assert baked.heights.shape == (259, 1100)
    assert (baked.east[0, 0], baked.north[0, 0]) == (500005, 5199995)
    assert baked.crs.GetAuthorityCode(None) == "32633"
    assert baked.off_from(waves).max() <= ROUNDING
    assert 0.004 < baked.summary["max_error_m"] <= 0.005001
    assert 0 < baked.summary["archive_bytes"] < baked.summary["source_bytes"]


def test_spacing_resamples_and_reports_what_that_loses(talus, tmp_path):
    # Every other pixel's centre lies on a multiple of the spacing.
    transform = (499995, 10, 0, 5200005, 0, -10)
    source = write_raster(tmp_path / "a.tif", waves, (101, 101), transform)
    baked = bake(talus, tmp_path, source, "--spacing", 20, "--height-step", 0.001)
    assert baked.heights.shape == (51, 51)
    assert baked.off_from(waves).max() < 0.0007
    truth = waves(*centres(transform, 101, 101))
    coarse = truth[::2, ::2]
    on_diagonals = np.abs((coarse[1:, :-1] + coarse[:-1, 1:]) / 2 - truth[1::2, 1::2])
    assert baked.summary["max_error_m"] == pytest.approx(on_diagonals.max(), abs=0.002)


def test_feet_become_metres(talus, tmp_path):
    transform = (1000000, 10, 0, 200000, 0, -10)
    source = write_raster(
        tmp_path / "a.tif", np.full((40, 50), 1000), None, transform, "EPSG:2263+6360"
    )
    baked = bake(talus, tmp_path, source)
    assert baked.heights.shape == (40, 50)
    assert baked.summary["spacing_m"] == pytest.approx([3.048006] * 2, abs=1e-6)
    assert np.abs(baked.heights - 304.8006).max() <= ROUNDING


def test_south_up_and_turned_rasters(talus, tmp_path):
    south_up = write_raster(tmp_path / "up.tif", transform=(500000, 10, 0, 5197440, 0, 10))
    assert bake(talus, tmp_path, south_up).off_from(ramp).max() <= ROUNDING
    c, s = 10 * np.cos(np.pi / 6), 10 * np.sin(np.pi / 6)
    turned = write_raster(tmp_path / "turned.tif", transform=(500000, c, s, 5200000, s, -c))
    off = bake(talus, tmp_path, turned, "--keep-holes").off_from(ramp)
    assert np.isfinite(off).sum() == pytest.approx(256 * 256, rel=0.01)
    assert np.nanpercentile(off, 98) <= ROUNDING
    # Beyond the last pixel centres the plane is not known, and the fill takes over.
    assert np.nanmax(off) < 2.3


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857", "EPSG:3035"])
def test_other_crs_gives_true_ground_metres(talus, tmp_path, crs):
    warped = tmp_path / "warped.tif"
    source = write_raster(tmp_path / "a.tif")
    exact = "-r bilinear -et 0 -wo XSCALE=1 -wo YSCALE=1 -dstnodata -9999"
    gdal.Warp(str(warped), str(source), options=f"-t_srs {crs} {exact}")
    baked = bake(talus, tmp_path, warped, "--keep-holes")
    middle = np.s_[60:-60, 60:-60]
    utm = osr.SpatialReference()
    utm.ImportFromEPSG(32633)
    points = np.column_stack([baked.east[middle].ravel(), baked.north[middle].ravel()])
    east, north, _ = np.array(
        osr.CoordinateTransformation(baked.crs, utm).TransformPoints(points)
    ).T
    assert np.abs(baked.heights[middle].ravel() - ramp(east, north)).max() < 0.02
    plane = np.column_stack([points - points[0], np.ones(len(points))])
    slopes = np.linalg.lstsq(plane, baked.heights[middle].ravel(), rcond=None)[0][:2]
    assert np.hypot(*slopes) == pytest.approx(np.hypot(0.1, 0.05), rel=0.01)
    if crs != "EPSG:3035":
        assert slopes == pytest.approx([0.1, -0.05], rel=0.01)
        assert np.ptp(baked.east) == pytest.approx(2560, rel=0.01)


def test_no_crs_means_local_metres(talus, tmp_path):
    baked = bake(talus, tmp_path, write_raster(tmp_path / "a.tif", crs=None))
    assert baked.off_from(ramp).max() <= ROUNDING
    assert any("no CRS" in note for note in baked.summary["notes"])


@pytest.mark.parametrize(
    ("name", "options", "rounding"),
    [
        ("u16.tif", "-ot UInt16", 0.5),
        ("u32.tif", "-ot UInt32", 0.5),
        ("f64.tif", "-ot Float64 -co BIGTIFF=YES", 0),
        ("a.asc", "-of AAIGrid", 0),
        ("a.vrt", "-of VRT -srcwin 0 0 256 100", 0),
    ],
)
def test_sample_types_and_formats(talus, tmp_path, name, options, rounding):
    gdal.Translate(str(tmp_path / name), str(write_raster(tmp_path / "a.tif")), options=options)
    assert bake(talus, tmp_path, tmp_path / name).off_from(ramp).max() <= rounding + ROUNDING


def test_oblong_pixels_are_kept(talus, tmp_path):
    source = write_raster(tmp_path / "a.tif", ramp, (256, 100), (500000, 10, 0, 5200000, 0, -20))
    baked = bake(talus, tmp_path, source)
    assert baked.summary["spacing_m"] == [10, 20]
    assert baked.off_from(ramp).max() <= ROUNDING


def test_white_noise_is_kept(talus, tmp_path):
    noise = np.random.default_rng(1).uniform(0, 10, (1024, 1024))
    baked = bake(talus, tmp_path, write_raster(tmp_path / "a.tif", noise))
    assert np.abs(baked.heights - noise).max() <= ROUNDING


def test_voids_are_filled_smoothly_or_kept(talus, tmp_path):
    heights = ramp(*centres(RAMP_TRANSFORM, 1100, 80))
    heights[30:50, 1014:1034] = np.nan
    source = write_raster(tmp_path / "a.tif", heights)
    filled = bake(talus, tmp_path, source)
    assert filled.summary["samples_filled"] == 400
    assert filled.off_from(ramp).max() < 4
    assert max(np.abs(np.diff(filled.heights, axis=axis)).max() for axis in (0, 1)) < 3
    kept = bake(talus, tmp_path, source, "--keep-holes")
    assert (np.isnan(kept.heights) == np.isnan(heights)).all()


def test_far_from_data_follows_the_lowest_ground_through_an_update(talus, tmp_path):
    sources = tmp_path / "sources"
    sources.mkdir()
    write_raster(sources / "west.tif", np.full((20, 20), 300))
    for lowest in (100, 50):
        write_raster(
            sources / "east.tif", np.full((20, 20), lowest), None, (530000, 10, 0, 5200000, 0, -10)
        )
        baked = bake(talus, tmp_path, sources, "--fill-distance", 16)
        assert (baked.heights[:, :20] == 300).all()
        assert (baked.heights[:, 40:] == lowest).all()


def test_an_update_redoes_only_what_changed(talus, tmp_path):
    sources = tmp_path / "sources"
    sources.mkdir()
    for part in range(4):
        write_raster(
            sources / f"{part}.tif",
            waves,
            (1000, 8),
            (500000 + 10000 * part, 10, 0, 5200000, 0, -10),
        )
    assert bake(talus, tmp_path, sources).summary["cells_made"] == 4
    assert bake(talus, tmp_path, sources).summary["cells_made"] == 0
    write_raster(sources / "3.tif", ramp, (1000, 8), (530000, 10, 0, 5200000, 0, -10))
    updated = bake(talus, tmp_path, sources)
    assert updated.summary["cells_made"] == 2
    assert (updated.heights == bake(talus, tmp_path, sources, name="fresh").heights).all()
    scaled = bake(talus, tmp_path, sources, "--z-scale", 2)
    assert scaled.summary["cells_made"] == 4
    assert any("baked again" in note for note in scaled.summary["notes"])


def test_an_area_is_cut_out(talus, tmp_path):
    source = write_raster(tmp_path / "a.tif")
    cut = bake(talus, tmp_path, source, "--bounds", "500500,5198000,501000,5198300")
    assert cut.heights.shape == (30, 50)
    assert cut.off_from(ramp).max() <= ROUNDING
    around = bake(
        talus, tmp_path, source, "--around", "15.016818,46.942009", "--size", 1000, "--spacing", 4
    )
    assert around.heights.shape == (251, 251)
    assert around.heights[125, 125] == pytest.approx(692, abs=0.02)
    assert around.off_from(ramp).max() <= ROUNDING


def test_an_untidy_mesh_equals_the_clean_one(talus, tmp_path):
    def stepped(east, north):
        return ramp(east, north) + 3

    lower, upper = sheet(ramp, 6, 8), sheet(stepped, 6, 8, west=500065)
    clean = bake(
        talus,
        tmp_path,
        write_obj(tmp_path / "clean.obj", lower + upper),
        "--up",
        "z",
        "--spacing",
        2.5,
    )
    a, b, c = lower[20]
    middle = tuple((np.array(a) + c) / 2)
    untidy = [t[::-1] if i % 2 else t for i, t in enumerate(lower + upper) if i != 20]
    foot, far_foot = (
        (500065, 5199005, ramp(500065, 5199005)),
        (500065, 5199015, ramp(500065, 5199015)),
    )
    untidy += [(a, b, middle), (middle, b, c), (a, a, b), lower[3], (foot, far_foot, upper[0][0])]
    source = write_obj(tmp_path / "untidy.obj", untidy)
    baked = bake(talus, tmp_path, source, "--up", "z", "--spacing", 2.5, "--keep-holes")
    assert baked.heights.shape == (33, 49)
    assert (baked.heights == clean.heights).all()
    assert baked.off_from(lambda e, n: ramp(e, n) + 3 * (e >= 500065)).max() <= ROUNDING


def test_a_mesh_across_cells_has_only_its_own_hole(talus, tmp_path):
    source = write_obj(tmp_path / "a.obj", sheet(ramp, 22, 3, without=[(10, 1)]))
    baked = bake(talus, tmp_path, source, "--up", "z", "--spacing", 0.1, "--keep-holes")
    assert baked.heights.shape == (301, 2201)
    assert np.isnan(baked.heights).sum() == baked.summary["holes"] == 99 * 99
    assert np.nanmax(baked.off_from(ramp)) < 0.0006


def test_a_mesh_lies_over_a_raster_unless_the_order_says_otherwise(talus, tmp_path):
    def raised(east, north):
        return ramp(east, north) + 5

    raster = write_raster(tmp_path / "a.tif")
    mesh = write_obj(tmp_path / "a.obj", sheet(raised, 4, 5))
    both = bake(talus, tmp_path, raster, mesh, "--up", "z", "--spacing", 10)
    assert (both.off_from(raised) <= ROUNDING).sum() == 5 * 6
    # The raster rises to meet the mesh, within a pixel and a half of it.
    near = (np.abs(both.east - 500025) < 40) & (np.abs(both.north - 5199030) < 45)
    assert both.off_from(ramp)[~near].max() <= ROUNDING
    ordered = bake(
        talus, tmp_path, raster, mesh, "--up", "z", "--spacing", 5, "--priority", "order"
    )
    assert ordered.off_from(ramp).max() <= ROUNDING


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--spacing", "0"], "--spacing"),
        (["--spacing", "9000"], "smaller --spacing"),
        (["--spacing", "0.001"], "more than a heightfield holds"),
        (["--crs", "EPSG:4326"], "not in metres"),
        (["--height-step", "0.000001"], "larger --height-step"),
        (["--bounds", "0,0,100,100"], "--bounds"),
    ],
)
def test_bad_options_leave_the_earlier_archive(talus, tmp_path, options, message):
    source = write_raster(tmp_path / "a.tif")
    archive = bake(talus, tmp_path, source).archive
    before = archive.read_bytes()
    assert message in talus.error("bake", source, "-o", archive, *options)
    assert archive.read_bytes() == before


def test_a_raster_of_voids_is_refused(talus, tmp_path):
    source = write_raster(tmp_path / "a.tif", np.full((9, 9), np.nan))
    assert "no valid height" in talus.error("bake", source, "-o", tmp_path / "a.talus")
    assert ".talus" in talus.error("bake", source, "-o", tmp_path / "folder")


@pytest.mark.parametrize("kind", ["raster", "mesh"])
def test_merged_shards_equal_one_run(talus, tmp_path, kind):
    if kind == "mesh":
        source = [
            write_obj(tmp_path / "a.obj", sheet(waves, 22, 2, without=[(10, 1)])),
            "--up",
            "z",
        ]
        source += ["--spacing", 0.1]
    else:
        source = [write_raster(tmp_path / "a.tif", waves, (1500, 9)), "--spacing", 7]
    whole = bake(talus, tmp_path, *source, "--threads", 1)
    # There are three cells, so one shard is empty.
    shards = [tmp_path / f"{index}.talus" for index in (3, 1, 4, 2)]
    for shard in shards:
        talus.run("bake", *source, "-o", shard, "--shard", f"{shard.stem}/4")
    merged = talus.json("merge", *shards, "-o", tmp_path / "merged.talus")
    assert merged["max_error_m"] == whole.summary["max_error_m"]
    whole_ground = ["--to", "geotiff", "--whole-ground"]
    talus.run("export", tmp_path / "merged.talus", "-o", tmp_path / "merged.tif", *whole_ground)
    assert (tmp_path / "merged.tif").read_bytes() == (tmp_path / "baked.export.tif").read_bytes()


def test_a_cooked_archive_keeps_its_mesh_tiles(talus, tmp_path):
    source, archive = write_raster(tmp_path / "a.tif", waves, (40, 40)), tmp_path / "baked.talus"
    talus.run("cook", source, "-o", archive, "--frame", "local")
    assert "another CRS" in talus.error("bake", source, "-o", archive, "--crs", "EPSG:32632")
    assert bake(talus, tmp_path, source).off_from(waves).max() <= ROUNDING
    talus.run("verify", archive, "--source", source)
    talus.run("export", archive, "-o", tmp_path / "a.obj", "--to", "obj")


@pytest.mark.parametrize(("spacing", "samples"), [(4, 4), (5, 4), (10, 3)])
def test_the_grid_covers_a_meshs_rim(talus, tmp_path, spacing, samples):
    mesh = write_obj(tmp_path / "a.obj", sheet(ramp, 11, 11, side=1))
    baked = bake(talus, tmp_path, mesh, "--up", "z", "--spacing", spacing)
    assert baked.heights.shape == (samples, samples)
    assert baked.summary["south_west_m"] == [at // spacing * spacing for at in (500005, 5199005)]
    talus.run("verify", baked.archive, "--source", mesh)


def test_cooking_keeps_a_heightfields_extent_and_heights(talus, tmp_path):
    archive = bake(talus, tmp_path, write_raster(tmp_path / "a.tif")).archive
    before = talus.json("info", archive)
    mesh = write_obj(tmp_path / "a.obj", sheet(ramp, 4, 5))
    talus.run("cook", mesh, "-o", archive, "--up", "z", "--crs", "EPSG:32633", "--frame", "local")
    after = talus.json("info", archive)
    for key in ("extent", "lowest_m", "highest_m"):
        assert after[key] == pytest.approx(before[key], abs=0.001, rel=0)
    talus.run("verify", archive)


@pytest.mark.parametrize("job", [("bake",), ("cook", "--frame", "local")])
@pytest.mark.parametrize("option", [("--priority", "order"), ("--source-crs", "EPSG:32633")])
def test_shards_that_read_the_sources_differently_do_not_merge(talus, tmp_path, job, option):
    source = write_raster(tmp_path / "a.tif", size=(20, 20))
    first, second = tmp_path / "1.talus", tmp_path / "2.talus"
    talus.run(*job, source, "-o", first, "--shard", "1/2")
    talus.run(*job, source, "-o", second, "--shard", "2/2", *option)
    assert "its options" in talus.error("merge", first, second, "-o", tmp_path / "all.talus")
