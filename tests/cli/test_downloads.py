"""Folders and archives, laid out as publishers and programs hand them out."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from rasters import RAMP_GRID, centres, crs_of, ramp, translate, write

pytestmark = pytest.mark.usefixtures("_in_own_folder")

SIZE = (32, 32)
GROUND = ramp(*centres(size=SIZE))
RANGE = pytest.approx([GROUND.min(), GROUND.max()], abs=0.01)
EAST = (500320, *RAMP_GRID[1:])
NOWHERE = (0, 1, 0, 0, 0, 1)
SQUARE = "v 0 0 {0}\nv 9 0 {0}\nv 9 9 {0}\nv 0 9 {0}\nf 1 2 3\nf 1 3 4\n"
DESCRIPTION = '<DataSet xmlns:gml="http://www.opengis.net/gml/3.2"><gml:File/></DataSet>'


def text(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content)


def put(name, values=GROUND, **options):
    """A raster in the format that its name has."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    formats = {".asc": "-of AAIGrid", ".png": "-of PNG", ".bil": "-of EHdr"}
    translate(write(Path("made.tif"), values, **options), name, formats.get(name[-4:], "-of GTiff"))


def colours(name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    translate(write(Path("made.tif")), name, "-b 1 -b 1 -b 1 -ot Byte")


def heights_in(summary):
    return [summary["lowest_m"], summary["highest_m"]]


# The heights come first. The others get the same grid, as floats, so only their names can tell.
LAYOUTS = {
    "Copernicus": "T/DEM/Cop_DSM_10_N46_E015_DEM.tif T/AUXFILES/Cop_DSM_10_N46_E015_EDM.tif "
    "T/AUXFILES/Cop_DSM_10_N46_E015_HEM.tif T/PREVIEW/Cop_DSM_10_N46_E015_DEM_QL.tif",
    "TanDEM-X": "TDM1_DEM__30_N46E015_DEM.tif TDM1_DEM__30_N46E015_AM2.tif "
    "TDM1_DEM__30_N46E015_AMP.tif TDM1_DEM__30_N46E015_COV.tif",
    "ALOS": "ALPSMLC30_N046E015_DSM.tif ALPSMLC30_N046E015_MSK.tif ALPSMLC30_N046E015_STK.tif",
    "ASTER": "ASTGTMV003_N46E015_dem.tif ASTGTMV003_N46E015_num.tif",
    "ArcticDEM": "18_39_2m_v4.1_dem.tif 18_39_2m_v4.1_browse.tif 18_39_2m_v4.1_count.tif "
    "18_39_2m_v4.1_datamask.tif 18_39_2m_v4.1_mad.tif 18_39_2m_v4.1_dem_10m_shade.tif",
    "GMTED": "30n000e_gmted_mea075.tif 30n000e_gmted_bln075.tif 30n000e_gmted_max075.tif",
    "GEBCO": "gebco_2024_n47_s46.tif gebco_2024_tid_n47_s46.tif",
    "Canada": "dtm_1m_utm18_w_5_105.tif aspect_dtm_1m_utm18_w_5_105.tif dsm_1m_utm18_w_5_105.tif "
    "chm_1m_utm18_w_5_105.tif",
    "England": "SU12ne_DTM_1m.tif LIDAR/SU12ne_FZ_DSM_1m.tif",
    "France": "MNT/RGEALTI_0650_6861_MNT_LAMB93.asc DST/RGEALTI_0650_6861_DST_LAMB93.tif",
    "Germany": "dgm1_32_356_5699_1_nw.tif bdom50_32356_5699_1_nw.tif",
    "Netherlands": "M_31HZ2.TIF R_31HZ2.TIF",
    "New Zealand": "dem_1m/BQ31.tif dsm_1m/BQ31.tif",
    "OpenTopography": "output_be.tif output_hh.tif viz/viz.be_hillshade.tif",
    "Pix4D": "3_dsm_ortho/extras/dtm/site_dtm.tif 3_dsm_ortho/1_dsm/site_dsm.tif "
    "3_dsm_ortho/1_dsm/tiles/site_dsm_1_1.tif 4_index/reflectance/site_nir.tif",
    "OpenDroneMap": "odm_dem/dtm.tif odm_dem/dsm.tif odm_dem/dtm.original.tif",
    "names in words": "Digital_Terrain_Model.tif Digital_Surface_Model.tif",
    "names in capitals": "siteDTM.tif siteDSM.tif",
    "Metashape": "site_dem.tif site.files/0/0/orthomosaic/ortho0.tif",
    "a place's name": "mad_river_ortho_survey_dtm.tif mad_river_ortho_survey_dsm.tif",
}


@pytest.mark.parametrize("publisher", LAYOUTS)
def test_the_heights_are_found_among_their_companions(talus, publisher):
    heights, *others = LAYOUTS[publisher].split()
    put(f"in/{heights}")
    for other in others:
        put(f"in/{other}", GROUND * 0 + 1)
    summary = talus.json("info", "in")
    assert (summary["files"], heights_in(summary)) == (1, RANGE)
    assert all(other in str(summary["notes"]) for other in others)


@pytest.mark.parametrize("packing", ["zip", "tar", "gztar"])
def test_an_archive_is_read_like_its_folder(talus, packing):
    put("in/tile/x_dem.tif")
    put("in/tile/x_count.tif", GROUND * 0 + 3)
    archive = shutil.make_archive("downloads/tile", packing, "in")
    for source in (archive, "downloads"):
        assert heights_in(talus.json("bake", source, "-o", "a.talus")) == pytest.approx(
            RANGE.expected, abs=0.1
        )
    assert [path.name for path in Path("downloads").iterdir()] == [Path(archive).name]


def test_an_archive_that_cannot_be_opened_is_named(talus):
    text("in/RGEALTI.7z", "7z")
    assert "RGEALTI.7z" in talus.error("info", "in")
    put("in/dem.tif")
    assert "RGEALTI.7z" in str(talus.json("info", "in")["warnings"])


def test_headers_tell_where_names_do_not(talus):
    put("in/z.bil")
    put("in/a.tif", GROUND * 0 + 1, dtype=np.uint8)
    colours("in/b.tif")
    text("in/z.gml", DESCRIPTION)
    text("in/z.stx", "1 500 600 550 10\n")
    summary = talus.json("info", "in")
    assert (summary["files"], heights_in(summary)) == (1, RANGE)


@pytest.mark.parametrize("name", ["lough_mask", "north_slope", "east_dsm", "mad_river"])
def test_a_tile_beside_the_others_stays_whatever_its_name(talus, name):
    put("in/valley_dtm.tif")
    put(f"in/{name}.tif", grid=EAST)
    assert talus.json("info", "in")["columns"] == 64


@pytest.mark.parametrize("name", ["north_slope_dem", "source/dem", "dem_ortho", "lough_mask"])
def test_heights_with_a_suspect_name_do_not_give_way_to_bytes_or_colours(talus, name):
    put(f"in/{name}.tif")
    put("in/soil.tif", GROUND * 0 + 1, dtype=np.uint8)
    colours("in/aerial.tif")
    assert heights_in(talus.json("info", "in")) == RANGE


@pytest.mark.parametrize("name", ["lough_mask_dtm", "road_surface"])
def test_fine_heights_with_a_suspect_name_stay_over_coarse_ones(talus, name):
    put("in/country_dtm.tif")
    put(f"in/{name}.tif", grid=(500100, 2, 0, 5199900, 0, -2))
    assert len(talus.json("info", "in")["rasters"]) == 2


def test_a_png_with_a_place_stays_unless_other_heights_cover_it(talus):
    put("in/west.tif")
    put("in/west.png", GROUND * 100, dtype=np.uint16)
    put("in/east.png", grid=EAST, dtype=np.uint16)
    summary = talus.json("info", "in")
    assert (summary["files"], summary["columns"]) == (2, 64)


def picture(name, values, dtype=np.uint8, options=""):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    translate(write(Path("made.tif"), values, grid=NOWHERE, crs=None, dtype=dtype), name, options)


@pytest.mark.parametrize("name", ["heightmap.png", "island.png"])
def test_a_heightmap_does_not_give_way_to_a_mask_in_another_format(talus, name):
    picture(f"in/terrain/{name}", GROUND * 4, np.uint16)
    picture("in/terrain/grass.tif", GROUND * 0 + 1)
    assert heights_in(talus.json("info", "in", "--z-scale", 0.25)) == RANGE


def test_a_heightmap_beside_a_mesh_is_ground_but_its_texture_is_not(talus):
    text("in/rock.obj", SQUARE.format(7))
    picture("in/rock_height.png", GROUND, np.uint16)
    assert talus.json("info", "in")["kind"] == "mesh"
    picture("in/heightmap.png", GROUND, np.uint16)
    assert len(talus.json("info", "in")["rasters"]) == 1


def test_grey_that_was_saved_in_colour_is_not_left_out(talus):
    picture("tiles/land_x0_y0.png", GROUND - 500, options="-b 1 -b 1 -b 1")
    picture("tiles/land_x1_y0.png", GROUND - 468)
    assert talus.json("info", "tiles", "--black-white", "0,255")["files"] == 2
    picture("in/island.png", GROUND - 500, options="-b 1 -b 1 -b 1")
    picture("in/grass.png", GROUND * 0 + 1)
    assert "in/grass.png, in/island.png" in talus.error("info", "in")


def lattice(form):
    return "".join(form.format(500000 + 5 * x, 5199900 + 5 * y) + "\n" for y, x in np.ndindex(7, 7))


NO_SURFACES = {
    "dense.ply": "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\n"
    "property float z\nend_header\n0 0 0\n",
    "Contours.dxf": "0\nSECTION\n2\nENTITIES\n0\nLINE\n8\n0\n0\nENDSEC\n0\nEOF\n",
    "survey.xyz": "".join(f"{7.31 * i:.3f} {3.17 * i * i % 50:.3f} 600\n" for i in range(99)),
    "sheets.csv": "sheet,xmin,ymin,xmax,ymax\n" + lattice("a,{0},{1},{0}.9,{1}.9"),
    "soil.csv": "x,y,ph\n" + lattice("{},{},6.5"),
}


@pytest.mark.parametrize("name", NO_SURFACES)
def test_points_lines_and_other_tables_are_left_out_by_name(talus, name):
    put("in/dem.tif")
    text(f"in/{name}", NO_SURFACES[name])
    summary = talus.json("info", "in")
    assert (summary["kind"], heights_in(summary)) == ("raster", RANGE)
    assert name in str(summary["notes"])


def test_a_fine_surface_model_stays_over_coarse_bare_earth(talus):
    put("in/country_dtm.tif")
    put("in/drone_dsm.tif", grid=(500100, 0.1, 0, 5199900, 0, -0.1))
    assert len(talus.json("info", "in")["rasters"]) == 2


def test_an_open_choice_lists_the_candidates(talus):
    put("in/march.tif")
    put("in/october.tif", GROUND + 0.5)
    message = talus.error("bake", "in", "-o", "a.talus")
    assert "in/march.tif, in/october.tif" in message
    for sources in (["in", "--priority", "order"], ["in/march.tif", "in/october.tif"]):
        summary = talus.json("bake", *sources, "-o", "a.talus")
        assert summary["highest_m"] == pytest.approx(GROUND.max(), abs=0.1)


def test_copies_and_parts_of_one_tile_are_no_open_choice(talus):
    put("copies/tile.tif")
    put("copies/tile.asc")
    put("parts/2019.tif", np.where(np.arange(32) < 18, GROUND, np.nan))
    put("parts/2021.tif", np.where(np.arange(32) > 14, GROUND + 0.2, np.nan))
    for folder in ("copies", "parts"):
        assert talus.json("info", folder)["files"] == 2


PROJECTS = {
    "OpenDroneMap": (
        "odm_dem/dtm.tif",
        "odm_texturing/odm_textured_model_geo.obj odm_texturing_25d/odm_textured_model_geo.obj "
        "odm_texturing/odm_textured_model.obj odm_meshing/odm_mesh.ply opensfm/reconstruction.ply",
    ),
    "Pix4D": (
        "3_dsm_ortho/extras/dtm/site_dtm.tif",
        "2_densification/3d_mesh/site_simplified_3d_mesh.obj "
        "2_densification/3d_mesh/site_simplified_3d_mesh.fbx "
        "2_densification/point_cloud/site_group1_densified_point_cloud.ply",
    ),
    "DJI Terra": (
        "map/dsm.tif",
        "models/pc/0/terra_obj/Block/Block.obj models/pc/0/terra_ply/Block/Block.ply",
    ),
}


@pytest.mark.parametrize("program", PROJECTS)
def test_a_project_gives_its_raster_or_else_its_best_mesh(talus, program):
    raster, meshes = PROJECTS[program]
    for number, mesh in enumerate(meshes.split()):
        text(f"in/site/{mesh}", SQUARE.format(7 + number))
    colours("in/site/images/DJI_0001.tif")
    summary = talus.json("info", "in")
    assert (summary["files"], heights_in(summary)) == (1, [7, 7])
    put(f"in/site/{raster}")
    colours("in/site/map/14/8875/5765.png")
    summary = talus.json("info", "in")
    assert (summary["kind"], heights_in(summary)) == ("raster", RANGE)


def test_a_design_beside_a_survey_is_ground_but_the_surveys_own_mesh_is_not(talus):
    put("in/quarry_dtm.tif")
    put("in/quarry_dsm.tif", GROUND + 15)
    text("in/quarry_model.obj", SQUARE.format(7))
    text("in/quarry_3d_mesh.obj", SQUARE.format(7))
    text("in/Data/Tile_+000_+001/Tile_+000_+001.obj", SQUARE.format(7))
    text("in/road.obj", SQUARE.format(9))
    summary = talus.json("info", "in")
    assert (summary["files"], heights_in(summary), len(summary["rasters"])) == (1, [9, 9], 1)


def heightmap_in_tiles(name, shared, rows_count_north=False, first=0):
    """3 x 2 tiles. Returns the whole, with its northern row first."""
    south, east = np.mgrid[: 32 + shared, : 48 + shared]
    whole = (9000 + 2000 * np.sin(east / 11) + 3000 * np.cos(south / 9 + east / 40)).round()
    Path("in").mkdir()
    for x, y in np.ndindex(3, 2):
        tile = whole[16 * y : 16 * y + 16 + shared, 16 * x : 16 * x + 16 + shared]
        path = "in/" + name.format(x=first + x, y=first + (1 - y if rows_count_north else y))
        if path.endswith(".r16"):
            tile.astype("<u2").tofile(path)
        else:
            put(path, tile, grid=NOWHERE, crs=None, dtype=np.uint16)
    return whole


@pytest.mark.parametrize(
    ("name", "shared", "rows_count_north", "first"),
    [
        ("height_x{x}_y{y}.png", 1, False, 0),
        ("Height_X{x}_Y{y}.r16", 0, True, 0),
        ("Erosion2_y{y:02}_x{x:02}.png", 0, False, 9),
        ("map_1k_x{x}_y{y}.r16", 1, False, -1),
        ("land-r{y}c{x}.png", 1, False, 1),
        ("Terrain_{x}_{y}.r16", 1, True, 0),
        ("tile-{y}-{x}.png", 0, False, 0),
    ],
)
def test_a_heightmap_in_tiles_is_joined(talus, name, shared, rows_count_north, first):
    whole = heightmap_in_tiles(name, shared, rows_count_north, first)
    talus.run("bake", "in", "-o", "a.talus", "--z-scale", 0.01, "--pixel-size", 2)
    cells = list(np.ndindex(whole.shape))
    table = "x,y\n" + "".join(f"{2 * x},{2 * (len(whole) - 1 - y)}\n" for y, x in cells)
    rows = talus.run("query", "a.talus", input=table).stdout.split()[1:]
    found = [float(row.split(",")[2]) for row in rows]
    assert found == pytest.approx(whole.ravel() / 100, abs=0.02)


def test_a_heightmaps_other_layers_are_left_out(talus):
    whole = heightmap_in_tiles("land_x{x}_y{y}.png", 1)
    for layer in ("grass", "splat"):
        put(f"in/{layer}_x0_y0.png", np.ones((17, 17)), grid=NOWHERE, crs=None, dtype=np.uint8)
    summary = talus.json("info", "in", "--z-scale", 1.5)
    assert (summary["files"], summary["lowest_m"]) == (6, 1.5 * whole.min())


def test_numbered_versions_are_not_tiles(talus):
    Path("in").mkdir()
    for version in (0, 1):
        (1000 * version + np.arange(256)).astype("<u2").tofile(f"in/island_1.{version}.r16")
    message = talus.error("bake", "in", "-o", "a.talus", "--z-scale", 0.01)
    assert "island_1.0.r16, in/island_1.1.r16" in message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("mark", [".", ","])
def test_a_world_file_and_a_prj_as_notepad_saves_them(talus, encoding, mark):
    put("dem.tif", grid=NOWHERE, crs=None)
    Path("dem.tfw").write_text(
        f"10{mark}0\r\n0\r\n0\r\n-10\r\n500005{mark}0\r\n5199995\r\n", encoding
    )
    Path("dem.PRJ").write_text(crs_of("EPSG:32633").ExportToWkt(), encoding)
    clean = talus.json("info", write(Path("clean.tif"), GROUND))
    for options in ([], ["--source-crs", "dem.PRJ"]):
        summary = talus.json("info", "dem.tif", *options)
        assert (summary["crs"], summary["extent"]) == (clean["crs"], clean["extent"])


def test_a_broken_world_file_is_not_passed_over(talus):
    put("dem.tif", grid=NOWHERE, crs=None)
    text("dem.tfw", "10\n0\n0\n")
    assert "dem.tfw: a world file has six numbers" in talus.error("info", "dem.tif")
