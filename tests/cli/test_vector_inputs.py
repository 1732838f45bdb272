"""Vectors as editors, Overpass and other code pages give them, and what talus says about them."""

import gzip
import io
import json
import re
import tarfile
import zipfile
from pathlib import Path

import pytest
from osgeo import gdal
from rasters import moved, write
from workbench import UTM

pytestmark = pytest.mark.usefixtures("_in_own_folder")

TOWN = "Łódź"
LON, LAT = map(float, moved(500300, 5199700))


@pytest.fixture(scope="module")
def ground(talus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ground")
    write(folder / "dem.tif")
    talus.run("bake", folder / "dem.tif", "-o", folder / "a.talus", "--spacing", 40)
    return folder / "a.talus"


def saved(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def draped(talus, ground, source, *options):
    assert not talus.json("drape", ground, source, "-o", "out.geojson", *options)["warnings"]
    return json.loads(Path("out.geojson").read_text())["features"]


def names(talus, ground, source, *options):
    return [found["properties"]["name"] for found in draped(talus, ground, source, *options)]


def refusal(talus, ground, source, *options):
    return talus.error("drape", ground, source, "-o", "refused.geojson", *options)


# A wood with an outline in two ways and a hole, a road, a meadow and a tree. Ids repeat by kind.
CORNERS = [(0, 0), (30, 0), (30, 30), (0, 30), (10, 10), (20, 10), (20, 20), (40, 0), (40, 30)]
NODES = {
    number: {"lon": round(LON + x / 1e4, 7), "lat": round(LAT - y / 1e4, 7)}
    for number, (x, y) in enumerate([*CORNERS, (50, 15), (60, 15)], 1)
}
WAYS = {1: [1, 2, 3], 2: [3, 4, 1], 3: [5, 6, 7, 5], 4: [8, 9], 5: [8, 9, 10, 8]}
MEMBERS = {1: "outer", 2: "outer", 3: "inner"}
TAGS = {
    ("node", 11): {"natural": "tree", "name": TOWN + ' & "<b>"'},
    ("way", 4): {"highway": "track"},
    ("way", 5): {"landuse": "meadow"},
    ("relation", 1): {"type": "multipolygon", "landuse": "forest"},
}


def element(name, body="", **attributes):
    escapes = str.maketrans({"&": "&amp;", "<": "&lt;", '"': "&quot;"})
    pairs = "".join(f' {k}="{str(v).translate(escapes)}"' for k, v in attributes.items())
    return f"<{name}{pairs}>{body}</{name}>"


def osm_elements(sign=1, inline=False):
    def tagged(kind, number, body="", **attributes):
        tags = TAGS.get((kind, number), {})
        body += "".join(element("tag", k=key, v=value) for key, value in tags.items())
        return [element(kind, body, id=sign * number, **attributes)] * (bool(tags) or not inline)

    found = [text for n, place in NODES.items() for text in tagged("node", n, **place)]
    for number, nodes in WAYS.items():
        body = "".join(element("nd", ref=sign * n, **(NODES[n] if inline else {})) for n in nodes)
        found += tagged("way", number, body)
    members = ""
    for way, role in MEMBERS.items():
        body = "".join(element("nd", **NODES[n]) for n in WAYS[way] if inline)
        members += element("member", body, type="way", ref=sign * way, role=role)
    return found + tagged("relation", 1, members)


def osm(elements, encoding="UTF-8"):
    body = "\n".join(elements)
    text = f'<?xml version="1.0" encoding="{encoding}"?>\n<osm version="0.6">\n{body}\n</osm>\n'
    return text.encode(encoding)


def overpass_json(**more):
    def shape(way):
        return [NODES[node] for node in WAYS[way]]

    members = [
        {"type": "way", "ref": way, "role": role, "geometry": shape(way)}
        for way, role in MEMBERS.items()
    ]
    elements = [{"type": "relation", "id": 1, "members": members}]
    elements += [{"type": "way", "id": n, "nodes": WAYS[n], "geometry": shape(n)} for n in (4, 5)]
    elements += [{"type": "node", "id": 11, **NODES[11]}]
    for found in elements:
        found["tags"] = TAGS[found["type"], found["id"]]
    return json.dumps({"version": 0.6, "generator": "Overpass API", "elements": elements, **more})


ROAD = '<nd ref="1"/><nd ref="9"/><tag k="highway" v="motorway"/></way>'
OSM_FORMS = {
    "unsorted.osm": osm(osm_elements()[::-1]),
    "deleted.osm": osm(
        [*osm_elements()[:-1], "<way id='9' action='delete'>" + ROAD, osm_elements()[-1]]
    ),
    "history.osm": osm(
        [
            *osm_elements(),
            '<way id="9" version="1">' + ROAD,
            '<way id="9" version="2" visible="false"/>',
        ]
    ),
    "repeated.osm": osm([*osm_elements(), element("node", id=11, **NODES[11])]),
    "geom.osm": osm(osm_elements(inline=True)),
    "geom.osm.gz": gzip.compress(osm(osm_elements(inline=True))),
    "remark.osm": osm([*osm_elements(), "<remark> runtime remark: Timeout is 180 </remark>"]),
    "polish.osm": osm(osm_elements(), "windows-1250"),
    "wide.osm": osm(osm_elements(), "UTF-16"),
    "overpass.json": overpass_json(),
}


@pytest.fixture(scope="module")
def clean(talus, ground):
    source = saved(ground.parent / "clean.osm", osm(osm_elements()))
    talus.run("drape", ground, source, "-o", ground.parent / "clean.geojson")
    found = json.loads((ground.parent / "clean.geojson").read_text())["features"]
    assert sorted(int(one["properties"]["osm_id"]) for one in found) == [1, 4, 5, 11]
    return found


@pytest.mark.parametrize("name", OSM_FORMS)
def test_osm_in_any_form_gives_the_clean_result(talus, ground, clean, name):
    assert draped(talus, ground, saved(name, OSM_FORMS[name])) == clean


def test_negative_osm_ids_are_kept(talus, ground, clean):
    found = draped(talus, ground, saved("josm.osm", osm(osm_elements(sign=-1))))
    for new, old in zip(found, clean, strict=True):
        assert new["geometry"] == old["geometry"]
        assert new["properties"]["osm_id"] == "-" + old["properties"]["osm_id"]


def test_overpass_answers_that_are_not_whole(talus, ground):
    remark = 'runtime error: Query timed out in "query" at line 3 after 26 seconds.'
    for content in (
        osm([*osm_elements(), element("remark", remark)]),
        overpass_json(remark=remark),
        osm([*osm_elements(), element("error", "The connection was lost")]),
    ):
        assert "only part" in refusal(talus, ground, saved("part.osm", content))
    assert "out geom" in refusal(talus, ground, saved("bare.osm", osm(['<way id="9">' + ROAD])))
    assert "cut.osm" in refusal(talus, ground, saved("cut.osm", OSM_FORMS["geom.osm"][:-30]))


def test_a_way_that_is_too_long_is_named(talus, ground):
    way = element("way", '<nd ref="1"/>' * 10_001, id=77)
    source = saved("long.osm", osm([element("node", id=1, **NODES[1]), way]))
    assert "way 77 has more than 10000 nodes" in refusal(talus, ground, source)


def test_a_cropped_extract_gives_no_warning(talus, ground):
    beyond = element("node", element("tag", k="name", v="far"), id=12, lon=LON + 1, lat=LAT)
    elements = osm_elements()
    elements.insert(11, beyond)
    kept = [text for text in elements if not text.startswith(('<node id="8"', '<way id="2"'))]
    assert len(draped(talus, ground, saved("crop.osm", osm(kept)))) == 1


def geojson(kind='"type":"Feature",', line=((LON, LAT), (LON + 0.001, LAT)), name=TOWN):
    shape = json.dumps({"type": "LineString", "coordinates": line})
    properties = f'{{"name":"{name}","type":"a\\"}}","use":"road"}}'
    one = f'{{{kind}"properties":{properties},"geometry":{shape}}}'
    return f'{{"type":"FeatureCollection","features":[{one}]}}'


@pytest.mark.parametrize("kind", ['"type":"FEATURE",', '"Type":"feature",', ""])
def test_geojson_keeps_properties_however_features_are_typed(talus, ground, kind):
    expected = draped(talus, ground, saved("a.geojson", geojson()))
    assert draped(talus, ground, saved("a.geojson", geojson(kind))) == expected
    assert expected[0]["properties"]["name"] == TOWN


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_geojson_with_a_byte_order_mark(talus, ground, encoding):
    one = json.dumps(json.loads(geojson())["features"][0], ensure_ascii=False)
    assert names(talus, ground, saved("a.geojson", geojson().encode(encoding))) == [TOWN]
    lines = f"{one}\n{one}\n".encode(encoding)
    assert names(talus, ground, saved("a.geojsonl", lines)) == [TOWN] * 2


@pytest.mark.parametrize(
    ("ending", "encoding", "name"),
    [("gml", "windows-1250", TOWN), ("kml", "Shift_JIS", "地形"), ("gpx", "ISO-8859-2", TOWN)],
)
def test_xml_is_read_in_its_declared_encoding(talus, ground, ending, encoding, name):
    options = {"datasetCreationOptions": ["GPX_USE_EXTENSIONS=YES"]} if ending == "gpx" else {}
    gdal.VectorTranslate(f"a.{ending}", saved("a.geojson", geojson(name=name)), **options)
    body = Path(f"a.{ending}").read_text().partition("?>")[2]
    saved(f"a.{ending}", f'<?xml version="1.0" encoding="{encoding}"?>{body}'.encode(encoding))
    assert name in str(draped(talus, ground, f"a.{ending}"))
    saved(f"a.{ending}", body.encode(encoding))
    assert "--encoding" in refusal(talus, ground, f"a.{ending}")
    assert name in str(draped(talus, ground, f"a.{ending}", "--encoding", encoding))


def test_a_backslash_in_shift_jis_is_no_yen_sign(talus, ground):
    source = saved("a.geojson", geojson(name="地形表").encode("cp932"))
    assert "--encoding" in refusal(talus, ground, source)
    assert names(talus, ground, source, "--encoding", "shift_jis") == ["地形表"]


def shapefile(cpg=None, language=0):
    source = saved("a.geojson", geojson())
    gdal.VectorTranslate("a.shp", source, layerCreationOptions=["ENCODING=CP1250"])
    table = Path("a.dbf").read_bytes()
    saved("a.dbf", table[:29] + bytes([language]) + table[30:])
    Path("a.cpg").unlink()
    if cpg:
        saved("a.cpg", cpg)
    return "a.shp"


@pytest.mark.parametrize(
    ("cpg", "language"), [("1250", 87), ("\ufeff1250", 87), ("ANSI 1250\r\n", 0), (None, 200)]
)
def test_a_shapefile_is_read_in_its_declared_encoding(talus, ground, cpg, language):
    assert names(talus, ground, shapefile(cpg, language)) == [TOWN]


def test_a_shapefiles_prj_in_utf16(talus, ground):
    source = shapefile("1250")
    expected = draped(talus, ground, source)
    saved("a.prj", Path("a.prj").read_text().encode("utf-16"))
    assert draped(talus, ground, source) == expected


@pytest.mark.parametrize(("encoding", "name"), [("cp1258", "Hanoi"), ("cp1255", "עכו")])
def test_the_last_letter_of_a_table_is_kept(talus, ground, encoding, name):
    source = saved("a.csv", f"lon,lat,name\n{LON},{LAT},{name}".encode(encoding))
    assert names(talus, ground, source, "--encoding", encoding) == [name]


def test_half_a_character_at_the_end_is_not_dropped(talus, ground):
    source = saved("a.csv", f"lon,lat,name\n{LON},{LAT},café".encode("cp1252"))
    assert "is not text" in refusal(talus, ground, source, "--encoding", "shift_jis")


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_a_kmz_is_decoded_as_its_kml_is(talus, ground):
    gdal.VectorTranslate("a.kml", saved("a.geojson", geojson()))
    body = Path("a.kml").read_text().partition("?>")[2].encode("cp1250")
    saved("a.kmz", zipped({"doc.kml": b'<?xml version="1.0" encoding="cp1250"?>' + body}))
    assert TOWN in str(draped(talus, ground, "a.kmz"))
    saved("a.kmz", zipped({"doc.kml": body}))
    assert "--encoding" in refusal(talus, ground, "a.kmz")
    assert TOWN in str(draped(talus, ground, "a.kmz", "--encoding", "cp1250"))


def test_zips_and_tars_are_searched_unless_they_may_have_been_unpacked(talus, ground):
    inner = zipped({"b.geojson": geojson(name="b")})
    Path("in").mkdir()
    saved("in/a.zip", zipped({"a.geojson": geojson(name="a"), "b.zip": inner}))
    with tarfile.open("all.tar.gz", "w:gz") as archive:
        archive.add("in")
    for source in ("in/a.zip", "in", "all.tar.gz"):
        assert sorted(names(talus, ground, source)) == ["a", "b"]
    saved("in/a.geojson", geojson(name="a"))
    summary = talus.json("drape", ground, "in", "-o", "out.geojson")
    assert summary["features"] == 1
    assert "a.zip was left out" in str(summary["notes"])


UNDECLARED = {
    "shapefile": shapefile,
    "mislabelled shapefile": lambda: shapefile("UTF-8"),
    "geojson": lambda: saved("a.geojson", geojson().encode("cp1250")),
    "table": lambda: saved("a.csv", f"lon,lat,name\n{LON},{LAT},{TOWN}\n".encode("cp1250")),
}


@pytest.mark.parametrize("form", UNDECLARED)
def test_an_undeclared_encoding_is_asked_for(talus, ground, form):
    source = UNDECLARED[form]()
    message = refusal(talus, ground, source)
    assert source in message
    assert "--encoding" in message
    assert names(talus, ground, source, "--encoding", "windows-1250") == [TOWN]


def test_polygons_decode_only_the_properties_that_they_keep(talus):
    table = f'WKT,name,use\n"POLYGON((5e5 5e6,500009 5e6,5e5 5000009,5e5 5e6))",{TOWN},wood\n'
    job = ["polygons", saved("a.csv", table.encode("cp1250")), "-o", "a.talus", *UTM]
    assert "--encoding" in talus.error(*job)
    talus.run(*job, "--properties", "use")
    talus.run(*job, "--encoding", "cp1250")


def test_export_decodes_its_features(talus, ground):
    line = [(LON, LAT, 500), (LON + 0.001, LAT, 500)]
    source = saved("a.geojson", geojson(line=line).encode("cp1250"))
    job = ["export", ground, "--to", "unity", "-o", "out", "--features", source]
    assert "--encoding" in talus.error(*job)
    talus.run(*job, "--encoding", "cp1250")
    assert TOWN in str(json.loads(next(Path("out").rglob("a.json")).read_text()))


def test_query_writes_utf8(talus, ground):
    table = saved("a.csv", f"x,y,name\n500100,5199900,{TOWN}\n".encode("cp1250"))
    assert "--encoding" in talus.error("query", ground, table)
    assert TOWN in talus.run("query", ground, table, "--encoding", "cp1250").stdout


RULES = """
[[layer]]
name = "grass"
[[layer]]
name = "road"
[[paint]]
layer = "road"
lines = "roads"
[data]
roads = { source = "a.geojson", width = 9, %s }
"""
HEIGHTMAP = '[ground]\nsources = "a.r16"\nblack_white = [0, 100]\npixel_size = 10\n'


def flags_in(message):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", re.sub(r"`talus [^`]*`", "", message)))


def test_rules_decode_only_the_fields_that_they_use(talus, ground):
    saved("a.talus", ground.read_bytes())
    saved("a.geojson", geojson().encode("cp1250"))
    talus.run("paint", "a.talus", saved("a.toml", RULES % "where = 'use'"))
    by_name = f"""where = "name = '{TOWN}'" """
    message = talus.error("paint", "a.talus", saved("a.toml", RULES % by_name))
    assert '"encoding"' in message
    assert not flags_in(message)
    saved("a.toml", RULES % (by_name + ", encoding = 'cp1250'"))
    assert not talus.json("paint", "a.talus", "a.toml")["warnings"]
    saved("a.toml", RULES % (by_name + ", encoding = 'cp1252'"))
    assert "matches nothing" in str(talus.json("paint", "a.talus", "a.toml")["warnings"])


def test_a_recipe_value_that_is_not_utf8(talus):
    recipe = saved("a.toml", '# Höhen\n[ground]\nsources = "Höhen.tif"\n'.encode("cp1252"))
    assert re.search("a.toml:3: .*save as UTF-8", talus.error("build", recipe))


@pytest.mark.parametrize("line", [[(20, 300), (600, 320)], [(5, 5), (60, 40)]])
def test_a_path_on_a_heightmap_with_no_crs(talus, line):
    saved("a.r16", bytes(range(130)) * 65)
    saved("a.geojson", geojson(line=line))
    steps = '[[shape]]\nlines = "roads"\n'
    steps += '[[drape]]\nname = "a"\nsource = "roads"\noutput = "b.geojson"\n'
    saved("a.toml", HEIGHTMAP + steps + RULES % "where = 'use'")
    assert not [text for text in talus.json("build", "a.toml")["warnings"] if ".r16" not in text]
    points = json.loads(Path("b.geojson").read_text())["features"][0]["geometry"]["coordinates"]
    assert [tuple(points[0][:2]), tuple(points[-1][:2])] == line
    saved("a.geojson", geojson())
    assert "is in degrees" in talus.error("build", "a.toml")


@pytest.mark.parametrize(
    ("recipe", "words"),
    [
        ('[ground]\nsources = "odd.r16"', '"raw_size" under [ground]'),
        (HEIGHTMAP + '[cook]\nframe = "globe"', 'frame = "local" under [cook]'),
        ('include = "osm"\n' + HEIGHTMAP, "under [data]."),
        (HEIGHTMAP + '[[drape]]\nname = "a"\nsource = "a.csv"\noutput = "a.gpkg"', '"encoding"'),
    ],
)
def test_a_recipe_hears_of_keys_and_not_of_flags(talus, recipe, words):
    saved("a.r16", bytes(2 * 33 * 33))
    saved("odd.r16", bytes(2 * 33 * 35))
    saved("a.csv", f"x,y,name\n9,9,{TOWN}\n".encode("cp1250"))
    message = talus.error("build", saved("a.toml", recipe))
    assert words in message
    assert not flags_in(message)


def test_a_warning_in_a_recipe_names_its_step(talus):
    saved("a.r16", bytes(2 * 33 * 33))
    saved("a.geojson", geojson(line=[(9e3, 9e3), (1e4, 9e3)]))
    steps = '[[drape]]\nname = "far"\nsource = "a.geojson"\noutput = "a.gpkg"'
    summary = talus.json("build", saved("a.toml", HEIGHTMAP + steps))
    assert [text.partition(":")[0] for text in summary["warnings"]] == ["drape far"]
    assert not flags_in(" ".join(summary["warnings"] + summary["notes"]))


def test_a_flag_of_another_command_comes_with_that_command(talus):
    talus.run("cook", saved("a.r16", bytes(2 * 33 * 33)), "-o", "a.talus", "--black-white", "0,9")
    for target in ("cesium", "terrain-rgb"):
        message = talus.error("export", "a.talus", "--to", target, "-o", "out")
        assert "`talus cook --" in message
        assert flags_in(message) <= flags_in(talus.run("export", "--help").stdout)
