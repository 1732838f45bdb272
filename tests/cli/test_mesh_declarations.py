"""What a mesh file declares is obeyed: extensions, hidden faces, units, axes and encodings."""

import base64
import json
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from gltf_files import Gltf

ROOT = Path(__file__).resolve().parents[2]
pytestmark = pytest.mark.usefixtures("_in_own_folder")

TRIANGLE = [(0, 0, 0), (10, 3, 0), (0, 7, -20)]
OBJ = "v 0 0 1\nv 9 0 1\nv 0 9 1\nf 1 2 3\n"


def write(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


def names(facts):
    return [row["name"] for row in facts["materials"] or facts["layers"]]


def test_a_required_extension_is_harmless_or_named(talus):
    model = Gltf(TRIANGLE)
    model["extensionsRequired"] = ["KHR_materials_unlit", "KHR_texture_basisu"]
    assert talus.json("info", model.save())["triangles"] == 1
    model["extensionsRequired"].append("ACME_displacement")
    assert "ACME_displacement" in talus.error("info", model.save())


def test_sparse_accessors_with_no_view(talus):
    model = Gltf()
    model.accessor(TRIANGLE, sparse=True)
    model.primitive["indices"] = model.accessor([0, 1, 2], "uint16", sparse=True)
    assert talus.json("info", model.save())["extent"] == [0, 0, 10, 20]
    model["accessors"][0]["count"] = 2**31
    assert "no buffer view" in talus.error("info", model.save())


def test_instances_are_all_placed(talus):
    model = Gltf(TRIANGLE)
    lists = {
        "TRANSLATION": model.accessor([(0, 0, 0), (100, 5, 0)]),
        "ROTATION": model.accessor([(0, 0, 0, 1), (0, 1, 0, 0)]),
    }
    model["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": lists}}
    facts = talus.json("info", model.save())
    assert (facts["extent"], facts["highest_m"]) == ([0, -20, 100, 20], 12)


def test_draco(talus):
    write("a.obj", "v 0 0 0\nv 16 0 0\nv 16 4 -16\nv 0 8 -16\nf 1 2 3\nf 1 3 4\n")
    subprocess.run(["draco_encoder", "-i", "a.obj", "-o", "a.drc"], check=True, capture_output=True)
    model = Gltf()
    model["accessors"] = [
        {"componentType": 5126, "count": 4, "type": "VEC3"},
        {"componentType": 5123, "count": 6, "type": "SCALAR"},
    ]
    packing = {"bufferView": model.view(Path("a.drc").read_bytes()), "attributes": {"POSITION": 0}}
    model.primitive.update(indices=1, extensions={"KHR_draco_mesh_compression": packing})
    facts = talus.json("info", model.save())
    assert [facts["triangles"], facts["highest_m"]] == pytest.approx([2, 8], abs=0.02)
    assert facts["extent"] == pytest.approx([0, 0, 16, 16], abs=0.02)
    model["bufferViews"][0]["byteLength"] = 20
    assert "Draco" in talus.error("info", model.save())


ENCODE_MESHOPT = """
const { MeshoptEncoder: encoder } = await import("meshoptimizer");
await encoder.ready;
const bytes = (await import("node:fs")).readFileSync(0);
const packed = [[0, 0], [0, 1], [2, 1], [3, 1]].map(([level, version]) =>
  Buffer.from(encoder.encodeVertexBufferLevel(bytes, bytes.length / 12, 12, level, version)));
console.log(JSON.stringify(packed.map((buffer) => buffer.toString("base64"))));
"""


def test_both_versions_of_khr_meshopt(talus):
    step, noise = np.arange(903), np.random.default_rng(1).random(903)
    columns = [1000 + step * 0.25 + (noise > 0.9), 50 + noise, 64 + (step % 2) * 8 + step // 40]
    corners = np.stack(columns, axis=1).astype("float32")
    model = Gltf(corners)
    expected = talus.json("info", model.save())
    command = ["node", "--input-type=module", "-e", ENCODE_MESHOPT]
    done = subprocess.run(
        command, input=corners.tobytes(), cwd=ROOT, capture_output=True, check=True
    )
    for packed in map(base64.b64decode, json.loads(done.stdout)):
        packing = model["bufferViews"][model.view(packed)] | {"mode": "ATTRIBUTES"}
        packing |= {"byteStride": 12, "count": len(corners)}
        model["bufferViews"][0]["extensions"] = {"KHR_meshopt_compression": packing}
        model["buffers"][0] = {"byteLength": corners.nbytes}
        facts = talus.json("info", model.save())
        for key in ("extent", "lowest_m", "highest_m", "mean_edge_m"):
            assert facts[key] == expected[key]
    packing["byteLength"] -= 1
    assert "meshopt is damaged" in talus.error("info", model.save())


def test_an_invisible_gltf_node_hides_its_children(talus):
    model = Gltf(TRIANGLE)
    hidden = {"KHR_node_visibility": {"visible": False}}
    model["scenes"][0]["nodes"] = [1, 0]
    model["nodes"] += [
        {"name": "old", "children": [2], "extensions": hidden},
        {"mesh": 0, "translation": [0, 100, 0]},
    ]
    assert talus.json("info", model.save())["highest_m"] == 7
    assert talus.json("info", "a.gltf", "--include", "old")["lowest_m"] == 100


@pytest.mark.parametrize("setting", ["Visibility", "Show"])
def test_a_hidden_fbx_model(talus, setting):
    write(
        "a.fbx",
        'Objects: {\nGeometry: 1, "Geometry::", "Mesh" {\nVertices: *9 {\na: 0,0,0,9,0,0,0,0,9\n}\n'
        'PolygonVertexIndex: *3 {\na: 0,1,-3\n}\n}\nModel: 2, "Model::new", "Mesh" {\n}\n'
        f'Model: 3, "Model::old", "Mesh" {{\n'
        f'Properties70: {{\nP: "{setting}", "", "", "A",0\n}}\n}}\n'
        '}\nConnections: {\nC: "OO",3,0\nC: "OO",2,0\nC: "OO",1,2\nC: "OO",1,3\n}\n',
    )
    facts = talus.json("info", "a.fbx")
    assert (facts["triangles"], facts["hidden_faces_skipped"]) == (1, 1)


def pairs(*words):
    return "".join(f"{word}\n" for word in words)


def face(layer, height, *more):
    heights = pairs(30, height, 31, height, 32, height)
    return pairs(0, "3DFACE", 8, layer, *more, 10, 0, 11, 9, 22, 9) + heights


def drawing(entities, header="", block=""):
    layers = [("Ground", 4, 3), ("Frozen", 1, 1), ("Off", 0, -1)]
    sections = {
        "HEADER": header,
        "TABLES": "".join(pairs(0, "LAYER", 2, n, 70, f, 62, c) for n, f, c in layers),
        "BLOCKS": pairs(0, "BLOCK", 2, "Slab") + block + pairs(0, "ENDBLK"),
        "ENTITIES": entities,
    }
    parts = [pairs(0, "SECTION", 2, k) + v + pairs(0, "ENDSEC") for k, v in sections.items()]
    return "".join(parts) + pairs(0, "EOF")


def insert(layer, *more):
    return pairs(0, "INSERT", 8, layer, 2, "Slab", *more)


@pytest.mark.parametrize(
    ("entity", "name", "visible"),
    [
        (face("FROZEN", 9), "frozen", 1),
        (face("Off", 9), "off", 1),
        (face("Ground", 9, 60, 1), "invisible", 1),
        (insert("Ground", 60, 1), "invisible", 1),
        (insert("Frozen"), "frozen", 1),
        # A layer that is only off leaves a block's own layers visible.
        (insert("Off"), "off", 2),
    ],
)
def test_what_a_drawing_hides_is_no_ground(talus, entity, name, visible):
    write("a.dxf", drawing(entity + face("Ground", 1), block=face("0", 9) + face("Ground", 2)))
    facts = talus.json("info", "a.dxf")
    assert facts["highest_m"] == visible
    assert f'"{name}"' in " ".join(facts["notes"]).lower()
    assert talus.json("info", "a.dxf", "--include", "*")["highest_m"] == visible
    assert talus.json("info", "a.dxf", "--include", name)["highest_m"] == 9


def test_a_drawing_that_hides_everything_says_so(talus):
    assert "hidden" in talus.error("cook", write("a.dxf", drawing(face("Off", 1))), "-o", "a.talus")


@pytest.mark.parametrize(
    ("comment", "metres"),
    [
        ("File units = feet", 0.3048),
        ("This file uses centimeters as units for non-parametric coordinates.", 0.01),
    ],
)
def test_the_unit_in_an_obj_comment(talus, comment, metres):
    assert talus.json("info", write("a.obj", f"# {comment}\n{OBJ}"))["highest_m"] == pytest.approx(
        metres
    )


def relief(crs, first, second):
    corners = [(first, second), (first + 0.001, second), (first, second + 0.001), (first, second)]
    numbers = " ".join(f"{a} {b} 5" for a, b in corners)
    return write(
        "a.gml",
        f'<CityModel><Envelope srsName="{crs}"/><TINRelief><tin><Triangle><exterior><posList>'
        f"{numbers}</posList></exterior></Triangle></tin></TINRelief></CityModel>",
    )


@pytest.mark.parametrize(
    ("crs", "east", "north"),
    [
        ("urn:ogc:def:crs:EPSG::25832", 900_000, 5_700_000),
        ("urn:ogc:def:crs,crs:EPSG::25832,crs:EPSG::5783", 500_000, 5_700_000),
        ("urn:ogc:def:crs:EPSG::3879", 25_497_000, 6_673_000),
        ("EPSG:31467", 3_500_000, 5_400_000),
        ("http://www.opengis.net/gml/srs/epsg.xml#31467", 3_500_000, 5_400_000),
        ("urn:adv:crs:DE_DHDN_3GK3*DE_DHHN92_NH", 3_500_000, 5_400_000),
        ("http://www.opengis.net/def/crs/EPSG/0/6697", 139.6, 35.3),
        ("urn:ogc:def:crs:EPSG::4258", 13.4, 52.5),
    ],
)
def test_citygml_in_either_order(talus, crs, east, north):
    usual = talus.json("info", relief(crs, east, north), "--axis-order", "east-north")
    for numbers in ((east, north), (north, east)):
        facts = talus.json("info", relief(crs, *numbers))
        assert (facts["crs"], facts["extent"]) == (usual["crs"], usual["extent"])


def test_the_user_says_the_order_where_both_fit(talus):
    source = relief("urn:ogc:def:crs:EPSG::6677", -30_000, -10_000)
    assert talus.json("info", source)["extent"][0] == -10_000
    assert talus.json("info", source, "--axis-order", "east-north")["extent"][0] == -30_000


NODE = "node -1 0 {} triangles {} 0 1 0 0 1 0 0 0 end 8 1 0 0 1 0 2 0 end 0 1 8 0 1 0 0 2 endtri\n"


@pytest.mark.parametrize(
    "directive",
    [
        "trainset test origin 0 0 assignment en time endassignment endtrainset",
        "isolated light node scale endisolated",
        "area camera sky endarea",
        "lua event",
    ],
)
def test_arguments_in_a_scenery_are_not_keywords(talus, directive):
    source = write("a.scn", f"{directive}\n{NODE.format('none', 'grass')}")
    assert talus.json("info", source)["triangles"] == 1


def landxml(name, declaration=""):
    return (
        f'{declaration}<LandXML><Surfaces><Surface name="{name}"><Definition><Pnts>'
        '<P id="1">0 0 0</P><P id="2">0 9 0</P><P id="3">9 0 1</P></Pnts>'
        "<Faces><F>1 2 3</F></Faces></Definition></Surface></Surfaces></LandXML>"
    )


def code_page(version):
    return pairs(9, "$ACADVER", 1, version, 9, "$DWGCODEPAGE", 3, "ANSI_1250")


@pytest.mark.parametrize(
    ("file", "text", "encoding"),
    [
        ("a.xml", landxml("łąka", '<?xml version="1.0" encoding="ISO-8859-2"?>'), "iso8859-2"),
        ("a.xml", landxml("łąka", '<?xml version="1.0" encoding="utf-16"?>'), "utf-8"),
        ("a.xml", landxml("łąka", '<?xml version="1.0" encoding="utf-16"?>'), "utf-16"),
        ("a.dxf", drawing(face("łąka", 1), code_page("AC1015")), "cp1250"),
        ("a.dxf", drawing(face("łąka", 1), code_page("AC1015")), "utf-8-sig"),
        ("a.dxf", drawing(face("łąka", 1), code_page("AC1021")), "utf-8"),
    ],
    ids=lambda value: value[:9],
)
def test_a_declared_encoding(talus, file, text, encoding):
    assert names(talus.json("info", write(file, text, encoding))) == ["łąka"]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("a.obj", "usemtl łąka\n" + OBJ),
        ("a.xml", landxml("łąka")),
        ("a.dxf", drawing(face("łąka", 1))),
        ("a.scn", NODE.format("none", "łąka")),
    ],
    ids=lambda value: value[:5],
)
def test_a_stored_name_needs_its_encoding(talus, file, text):
    message = talus.error("info", write(file, text, "cp1250"))
    assert file in message
    assert "--encoding" in message
    assert names(talus.json("info", file, "--encoding", "cp1250")) == ["łąka"]


def test_names_matter_only_once_they_are_matched(talus):
    model = Gltf(TRIANGLE)
    model["nodes"][0]["name"] = model["asset"]["copyright"] = "Łódź"
    for source in (
        model.save(encoding="cp1250"),
        write("a.obj", f"#Łódź\no Łódź\n{OBJ}", "cp1250"),
    ):
        assert talus.json("info", source)["triangles"] == 1
        job = ["info", source, "--include", "Łódź"]
        assert "--encoding" in talus.error(*job)
        assert talus.json(*job, "--encoding", "cp1250")["triangles"] == 1


def test_an_encoding_leaves_binary_data_alone(talus):
    header = (
        "ply\nformat binary_little_endian 1.0\ncomment Łódź\nelement vertex 3\nproperty float x\n"
        "property float y\nproperty float z\nelement face 1\n"
        "property list uchar int vertex_indices\nend_header\n"
    )
    body = struct.pack("<9fB3i", 0, 0, 1, 9, 0, 1, 0, 9, 1, 3, 0, 1, 2)
    Path("a.ply").write_bytes(header.encode("cp1250") + body)
    assert talus.json("info", "a.ply", "--encoding", "cp1250")["extent"] == [0, 0, 9, 9]


def test_the_table_of_offsets_has_the_runs_encoding(talus):
    table = write("moves.csv", "file,x,y\nłąka,5,0\n", "cp1250")
    job = ["info", write("łąka.obj", OBJ), "--mesh-offsets", table]
    assert "--encoding" in talus.error(*job)
    assert talus.json(*job, "--encoding", "cp1250")["extent"][0] == 5
