#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <meshoptimizer.h>

#include <assimp/Importer.hpp>
#include <cctype>

#include "inputs/crs/crs.h"
#include "loaded_mesh.h"
#include "mesh_samples.h"
#include "talus/core/error.h"

namespace talus::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::HasSubstr;

class EveryMeshFormat : public MeshFiles, public ::testing::WithParamInterface<MeshSample> {};

TEST_P(EveryMeshFormat, KeepsMillimetresAtANorthingOfFiveMillion) {
  const LoadedMesh mesh = load("Höhen daten/地形/" + GetParam().name, GetParam().content);
  EXPECT_THAT(mesh.bounds(), are_near(sample_bounds));
  EXPECT_EQ(mesh.triangles.size(), 2);
  EXPECT_NEAR(mesh.area(), sample_area, 1e-7);
}

TEST_P(EveryMeshFormat, ReadsTextAsWindowsAndOldMacsSaveIt) {
  if (!GetParam().is_text) return;
  const std::string& plain = GetParam().content;
  const std::string windows = replaced(plain, "\n", "\r\n");
  std::string utf16 = "\xff\xfe";
  for (const char byte : windows) utf16 += {byte, '\0'};
  const auto expected = load(GetParam().name, plain).triangles;
  for (const std::string& text :
       {windows, "\xef\xbb\xbf" + plain, utf16, replaced(plain, "\n", "\r"),
        plain.substr(0, plain.size() - 1), windows + "\x1a"}) {
    EXPECT_EQ(load(GetParam().name, text).triangles, expected);
  }
}

TEST_P(EveryMeshFormat, NamesTheFileWhenItIsCutShort) {
  const std::string& whole = GetParam().content;
  // An OBJ file has no count or end mark, and its last face may lose a corner unnoticed.
  for (size_t size = 0; size + 3 < whole.size() - (GetParam().name == "text.stl" ? 4 : 0);
       size += 1 + size / 64) {
    EXPECT_THAT(refusal(GetParam().name, whole.substr(0, size)), HasSubstr(GetParam().name))
        << size;
  }
}

TEST_P(EveryMeshFormat, SurvivesAnyChangedByte) {
  const std::string& whole = GetParam().content;
  for (size_t at = 0; at < whole.size(); at += 1 + at / 128) {
    std::string changed = whole;
    changed[at] = "9-\xff\x7f"[at % 4];
    const std::string outcome = refusal(GetParam().name, changed);
    EXPECT_TRUE(outcome == "no error" || outcome.find(GetParam().name) != std::string::npos)
        << outcome;
  }
}

INSTANTIATE_TEST_SUITE_P(Samples, EveryMeshFormat, ::testing::ValuesIn(mesh_samples()),
                         [](const auto& sample) { return replaced(sample.param.name, ".", "_"); });

TEST_F(MeshFiles, AnIndexOutOfRangeIsReportedWithItsPlace) {
  const auto expect = [&](const std::string& name, const std::string& text,
                          const std::string& place, const std::string& cause) {
    EXPECT_THAT(refusal(name, text), AllOf(HasSubstr(place), HasSubstr(cause)));
  };
  expect("a.obj", sample_obj() + "f 1 2 9\n", "a.obj:6:", "vertex \"9\", but there are 4");
  expect("a.obj", sample_obj() + "f 0 1 2\n", "a.obj:6:", "vertex \"0\"");
  expect("a.ply", replaced(sample_text_ply(), "2 3\n", "2 4\n"), "a.ply:15: face 1 of 1",
         "vertex 4");
  expect("b.ply", sample_binary_ply(false, -1), "b.ply: face 2 of 2", "vertex -1");
  expect("a.glb", sample_glb(sample_gltf_json(""), sample_gltf_buffer(7)),
         "a.glb: node 1: triangle 1", "vertex 7");
  expect("a.fbx", replaced(sample_text_fbx(), "2,-4", "2,-9"), "model \"hill\": face 0",
         "vertex 8");
  expect("a.dxf", dxf_drawing(replaced(dxf_polyface(), "74\n4", "74\n5")), "a.dxf:52:", "vertex 5");
  expect("a.xml", replaced(sample_landxml(), "1 3 4", "1 3 5"), "a.xml:12:", "point \"5\"");
  expect("a.json", cityjson_header() + replaced(cityjson_body(), "2, 3]", "2, 4]"),
         "object \"hill\"", "vertex 4");
}

TEST_F(MeshFiles, ObjTakesNamesColoursAndTheTextureRepeat) {
  write("My Looks.MTL",
        "newmtl wet grass\nKd 0.1 0.5 0.2\nmap_Kd -s 1 1 1 -clamp on maps\\wet grass.png\n");
  const LoadedMesh mesh =
      load("a.obj",
           "mtllib my looks.mtl\no hill\nv 0 0 0\nv 8 0 0\nv 8,0 8 \\\n 0\nvt 0 0\nvt 4 0\nvt 4 4\n"
           "f 1 2 3\nusemtl wet grass\nf -3/1/1 -2/2/1 -1/3/1 # the same again\n");
  EXPECT_EQ(mesh.source.materials(),
            (std::vector<Material>{{"default"},
                                   {"wet grass", 2, "maps/wet grass.png", {0.1, 0.5, 0.2}}}));
  EXPECT_EQ(mesh.materials, (std::vector<std::string>{"default", "wet grass"}));
  EXPECT_THAT(load("b.obj", "mtllib gone.mtl\n" + sample_obj()).summary.warnings(),
              Contains(HasSubstr("gone.mtl")));
}

TEST_F(MeshFiles, TexturesAreFoundFromAnyWorkingFolder) {
  const std::filesystem::path picture =
      std::filesystem::canonical(write("site/grass.png", "picture"));
  write("site/a.mtl", "newmtl grass\nmap_Kd C:\\Users\\me\\Grass.PNG\n");
  EXPECT_EQ(load("site/a.obj", "mtllib a.mtl\nusemtl grass\n" + sample_obj())
                .source.materials()[0]
                .texture,
            picture);
}

TEST_F(MeshFiles, ConcaveFacesAndHolesKeepTheirArea) {
  EXPECT_EQ(load("dart.obj", "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 4 0\nf 1 2 3 4\n").area(), 6);
  const std::string wall =
      "v 0 5 0\nv 3 5 0\nv 3 5 3\nv 2 5 3\nv 2 5 1\nv 1 5 1\nv 1 5 3\nv 0 5 3\nf 1 2 3 4 5 6 7 8\n";
  EXPECT_EQ(load("wall.obj", wall).area(), 7);
  EXPECT_EQ(load("yard.json",
                 R"({"type": "CityJSON", "CityObjects": {"a": {"type": "LandUse", "geometry": [
      {"type": "MultiSurface", "boundaries": [[[0, 1, 2, 3], [4, 5, 6]]]}]}},
      "vertices": [[0,0,1], [9,0,1], [9,9,1], [0,9,1], [2,2,1], [2,4,1], [4,2,1]]})")
                .area(),
            79);
}

TEST_F(MeshFiles, BinaryStlMayStartWithSolidAndWarnsOfItsPrecision) {
  ByteWriter out;
  out.put_array(std::string("solid") + std::string(75, ' '));
  out.put(uint32_t{1});
  out.put(std::array<float, 12>{0, 0, 1, 0, 5200000, 0, 8, 5200000, 0, 0, 5200008, 0});
  out.put(uint16_t{0});
  const std::string bytes(text_of(out.take()));
  const LoadedMesh mesh = load("a.stl", bytes);
  EXPECT_EQ(mesh.area(), 32);
  EXPECT_THAT(mesh.summary.warnings(), Contains(HasSubstr("0.5 m apart")));
  EXPECT_THAT(refusal("a.stl", bytes.substr(0, 120)), HasSubstr("facet 1 of 1"));
}

TEST_F(MeshFiles, GltfFindsItsBufferAndRefusesWhatItCannotRead) {
  const std::string text = sample_gltf_json(R"(, "uri": "my%20data.bin")");
  EXPECT_THAT(refusal("a.gltf", text), HasSubstr("my%20data.bin\" is missing"));
  write("my data.bin", sample_gltf_buffer());
  EXPECT_THAT(load("a.gltf", text).bounds(), are_near(sample_bounds));
  EXPECT_THAT(refusal("a.gltf", replaced(text, "\"mesh\": 0", "\"children\": [0]")),
              HasSubstr("its own ancestor"));
  EXPECT_THAT(refusal("a.gltf", replaced(text, "\"material\": 0",
                                         R"("extensions": {"KHR_draco_mesh_compression": {}})")),
              HasSubstr("Draco"));
  options.mesh.exclude = {"site"};
  EXPECT_THAT(refusal("a.gltf", text), HasSubstr("leave no face"));
}

TEST_F(MeshFiles, GltfNamesAMemberOfTheWrongTypeAndNeverPassesOverIt) {
  const auto error = [&](const std::string& from, const std::string& to) {
    return refusal("a.glb", sample_glb(replaced(sample_gltf_json(""), from, to)));
  };
  EXPECT_THAT(error("\"byteOffset\": 48", "\"byteOffset\": -48"), HasSubstr("\"byteOffset\" has"));
  EXPECT_THAT(error("\"indices\": 1", "\"indices\": 4294967297"), HasSubstr("\"indices\" has"));
  EXPECT_THAT(error("\"mesh\": 0", "\"mesh\": [0]"), HasSubstr("\"mesh\" has"));
  EXPECT_THAT(error("\"children\": [1]", "\"children\": 1"), HasSubstr("is not a list"));
  EXPECT_THAT(error(", 10, ", ", \"10\", "), HasSubstr("\"translation\" is not a list of 3"));
  EXPECT_THAT(error("\"attributes\"", "\"other\""), HasSubstr("'attributes'"));
  EXPECT_THAT(error("\"POSITION\": 0", "\"POSITION\": 2"),
              HasSubstr("accessors[2], but there are 2"));
  EXPECT_THAT(error("\"byteOffset\": 48", "\"byteOffset\": 18446744073709551615"),
              HasSubstr("does not fit"));
  EXPECT_THAT(
      error("\"mesh\": 0", "\"extras\": " + std::string(100'000, '[') + std::string(100'000, ']')),
      HasSubstr("nested more than"));
}

TEST_F(MeshFiles, GltfTakesWholeRealsAndALongBufferAndOpensNoImage) {
  write("a+b.bin", sample_gltf_buffer() + "more");
  std::string text = sample_gltf_json(R"(, "uri": "a+b.bin")");
  text = replaced(text, "\"byteOffset\": 48", "\"byteOffset\": 4.8e1");
  text = replaced(text, "\"baseColorFactor\"",
                  R"("baseColorTexture": {"index": 0}, "baseColorFactor")");
  text = replaced(text, "\"scene\": 0,", R"("animations": [7], "textures": [{"source": 1}],
      "images": [{"uri": "data:image/png;base64,"}, {"uri": "wet%20grass.png"}],)");
  const LoadedMesh mesh = load("a.gltf", text);
  EXPECT_NEAR(mesh.area(), sample_area, 1e-7);
  EXPECT_EQ(mesh.source.materials().at(0).texture, "wet grass.png");
}

TEST_F(MeshFiles, GltfMayBeCompressedWithMeshopt) {
  const std::string plain = sample_gltf_buffer();
  Bytes packed(meshopt_encodeVertexBufferBound(5, 12));
  packed.resize(meshopt_encodeVertexBuffer(packed.data(), packed.size(), plain.data(), 5, 12));
  const std::string packed_view = fmt::format(
      R"("buffer": 1, "extensions": {{"EXT_meshopt_compression": {{"buffer": 0, "byteLength": {},
      "byteStride": 12, "count": 5, "mode": "ATTRIBUTES"}}}})",
      packed.size());
  const std::string text =
      replaced(replaced(sample_gltf_json(""), "\"buffer\": 0", packed_view), "\"buffers\": [",
               fmt::format(R"("buffers": [{{"byteLength": {}}}, )", packed.size()));
  EXPECT_EQ(load("a.glb", sample_glb(text, std::string(text_of(packed)))).triangles,
            load("b.glb", sample_glb()).triangles);
}

/// Assimp's triangles, turned from y up to z up.
std::vector<glm::dvec3> corners_by_assimp(const std::string& path, double unit, bool y_up) {
  Assimp::Importer importer;
  const aiScene* scene =
      importer.ReadFile(path, aiProcess_Triangulate | aiProcess_PreTransformVertices);
  std::vector<glm::dvec3> corners;
  if (scene == nullptr) throw Error(importer.GetErrorString());
  for (const aiMesh* mesh : std::span(scene->mMeshes, scene->mNumMeshes)) {
    for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) {
      for (const unsigned index : std::span(face.mIndices, face.mNumIndices)) {
        const aiVector3D p = mesh->mVertices[index];
        corners.push_back((y_up ? glm::dvec3(p.x, -p.z, p.y) : glm::dvec3(p.x, p.y, p.z)) * unit);
      }
    }
  }
  return corners;
}

void expect_same_as_assimp(const std::string& path, double unit, bool y_up, double tolerance) {
  const LoadedMesh mesh({path});
  const std::vector<glm::dvec3> corners = corners_by_assimp(path, unit, y_up);
  Box3 box;
  double area = 0;
  for (size_t i = 0; i < corners.size(); ++i) {
    box.add(corners[i]);
    if (i % 3 == 0)
      area += glm::length(glm::cross(corners[i + 1] - corners[i], corners[i + 2] - corners[i])) / 2;
  }
  EXPECT_EQ(mesh.triangles.size() * 3, corners.size());
  EXPECT_THAT(
      mesh.bounds(),
      are_near({box.low.x, box.low.y, box.low.z, box.high.x, box.high.y, box.high.z}, tolerance));
  EXPECT_NEAR(mesh.area(), area, area * 1e-4);
}

TEST_F(MeshFiles, FbxTransformsAgreeWithAssimp) {
  std::string settings = "P: \"RotationOrder\", \"enum\", \"\", \"\",4\n";
  settings += "P: \"GeometricRotation\", \"Vector3D\", \"Vector\", \"\",0,30,0\n";
  int seed = 0;
  for (const char* name : {"Lcl Translation", "Lcl Rotation", "Lcl Scaling", "PreRotation",
                           "RotationPivot", "RotationOffset", "ScalingPivot", "ScalingOffset",
                           "GeometricTranslation", "GeometricScaling"}) {
    ++seed;
    settings += fmt::format("P: \"{}\", \"Vector3D\", \"Vector\", \"\",{},{},{}\n", name,
                            1 + seed % 3, 2 + seed % 5, 1 + seed % 7);
  }
  const std::string text = replaced(replaced(sample_text_fbx(settings), "520000", ""), "50000", "");
  expect_same_as_assimp(write("a.fbx", text), 1, false, 1e-3);
}

// Assimp 5.2 is no judge of this one: Autodesk describes it as an inverse.
TEST_F(MeshFiles, AnFbxPostRotationUndoesTheSameRotation) {
  const std::string settings =
      "P: \"Lcl Rotation\", \"\", \"\", \"A\",10,20,30\nP: \"PostRotation\", \"\", \"\", "
      "\"\",10,20,30\n";
  EXPECT_THAT(load("a.fbx", sample_text_fbx(settings)).bounds(), are_near(sample_bounds));
}

using RealDataMeshes = RealData;

TEST_F(RealDataMeshes, FbxAndGltfAgreeWithAssimp) {
  expect_same_as_assimp(data("mesh/game_terrain.fbx"), 0.01, true, 1e-3);
  expect_same_as_assimp(data("mesh/truck_town/town_model.gltf"), 1, true, 1e-2);
}

TEST_F(MeshFiles, DxfPlacesBlocksAndObeysItsUnit) {
  const std::string face =
      "0\n3DFACE\n8\n0\n10\n1\n20\n0\n11\n2\n21\n0\n12\n1\n22\n1\n13\n1\n23\n1\n";
  const std::string before =
      dxf_section("HEADER", "9\n$INSUNITS\n70\n2\n9\n$DWGCODEPAGE\n3\nANSI_1250\n") +
      dxf_section("BLOCKS", "0\nBLOCK\n2\nSlab\n10\n1\n" + face + "0\nENDBLK\n");
  const LoadedMesh mesh =
      load("a.dxf", dxf_drawing("0\nLINE\n0\nINSERT\n8\n\xb3\\U+0105ka\n2\nSLAB\n10\n100\n30\n10\n"
                                "41\n2\n50\n90\n70\n2\n44\n5\n" +
                                    face + "67\n1\n",
                                before));
  EXPECT_THAT(mesh.bounds(), are_near({99 * 0.3048, 0, 3.048, 100 * 0.3048, 7 * 0.3048, 3.048}));
  EXPECT_EQ(mesh.materials, (std::vector<std::string>{"łąka", "łąka"}));
  EXPECT_EQ(mesh.summary.number("other_entities_skipped"), 2);
}

TEST_F(MeshFiles, AMapDrawnInInchesGetsAWarning) {
  const std::string text = dxf_drawing(dxf_face(), dxf_section("HEADER", "9\n$INSUNITS\n70\n1\n"));
  EXPECT_THAT(load("a.dxf", text).summary.warnings(), Contains(HasSubstr("--mesh-unit 1")));
  options.mesh.unit = 1;
  EXPECT_THAT(load("a.dxf", text).bounds(), are_near(sample_bounds));
}

TEST_F(MeshFiles, DxfRefusesBlocksWithoutEnd) {
  const auto drawing = [](const std::string& inner) {
    return dxf_drawing("0\nINSERT\n2\nA\n70\n30000\n71\n30000\n",
                       dxf_section("BLOCKS", "0\nBLOCK\n2\nA\n" + inner + "0\nENDBLK\n"));
  };
  EXPECT_THAT(refusal("a.dxf", drawing("0\nINSERT\n2\nA\n")), HasSubstr("holds itself"));
  EXPECT_THAT(refusal("a.dxf", drawing(dxf_face())), HasSubstr("expand to more than"));
}

TEST_F(MeshFiles, LandXmlObeysFeetAndSkipsInvisibleFaces) {
  const LoadedMesh metric = load("a.xml", sample_landxml());
  EXPECT_EQ(metric.summary.number("invisible_faces_skipped"), 1);
  EXPECT_THAT(describe_crs(metric.source.crs()).name, HasSubstr("32633"));
  const std::string feet = replaced(sample_landxml(), "Metric linearUnit=\"meter\"",
                                    "Imperial linearUnit=\"USSurveyFoot\"");
  for (const char* crs : {"epsgCode=\"2263\"", ""}) {
    const LoadedMesh mesh = load("a.xml", replaced(feet, "epsgCode=\"32633\"", crs));
    EXPECT_NEAR(mesh.source.bounds().size().x, 4 * 1200.0 / 3937, 1e-5);
    EXPECT_NEAR(mesh.source.bounds().low.z, 10 * 1200.0 / 3937, 1e-9);
  }
}

TEST_F(MeshFiles, XmlEntitiesAreNeverExpanded) {
  std::string entities = "<!ENTITY e0 \"1\">";
  for (int i = 1; i < 40; ++i) entities += fmt::format("<!ENTITY e{0} \"&e{1};&e{1};\">", i, i - 1);
  const std::string text = replaced(sample_landxml(), "<LandXML>",
                                    "<!DOCTYPE LandXML [" + entities + "]><LandXML>&e39;");
  EXPECT_THAT(refusal("a.xml", text), AllOf(HasSubstr("a.xml:2:"), HasSubstr("entities")));
}

TEST_F(MeshFiles, CityGmlFollowsTheAxisOrderOfItsCrs) {
  const std::string text =
      replaced(replaced(replaced(sample_citygml(), "520000", "13"), "50000", "3"), "32633", "6697");
  const LoadedMesh mesh({write("a.gml", text)}, {}, {.crs = wgs84_crs});
  EXPECT_THAT(mesh.bounds(), are_near({130.002, 30.001, 10, 133.002, 34.001, 14}, 1e-6));
}

TEST_F(MeshFiles, OtherTinsAreReadThroughGdal) {
  const auto triangle = [](const std::vector<int>& which) {
    return "((" + each_corner("{0} {1} {2},", which) + each_corner("{0} {1} {2}))", {0});
  };
  const LoadedMesh mesh =
      load("hill.csv", "WKT,id\n\"TIN Z (" + triangle({0, 1, 2}) + "," + triangle({0, 2, 3}) +
                           ")\",1\n\"POLYGON ((0 0,1 0,1 1,0 0))\",2\n");
  EXPECT_THAT(mesh.bounds(), are_near(sample_bounds));
  EXPECT_THAT(mesh.materials, Each("hill"));
  EXPECT_EQ(mesh.summary.number("other_geometries_skipped"), 1);
}

}  // namespace
}  // namespace talus::testing
