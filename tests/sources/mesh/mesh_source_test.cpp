#include "inputs/crs/crs.h"
#include "loaded_mesh.h"
#include "mesh_samples.h"
#include "talus/core/error.h"

namespace talus::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// A flat grid of `side` squares each way, 10 m wide each.
std::string grid_obj(int side) {
  std::string text;
  for (int i = 0; i < (side + 1) * (side + 1); ++i)
    text += fmt::format("v {} {} 5\n", i % (side + 1) * 10, i / (side + 1) * 10);
  for (int i = 0; i < side * side; ++i) {
    const int first = i / side * (side + 1) + i % side + 1;
    text += fmt::format("f {} {} {} {}\n", first, first + 1, first + side + 2, first + side + 1);
  }
  return text;
}

TEST_F(MeshFiles, NothingDependsOnTheOrderOfFiles) {
  const std::string a = write("a.obj", "usemtl rock\n" + grid_obj(2));
  const std::string b = write("b.obj", "usemtl clay\n" + sample_obj());
  const LoadedMesh one({a, b});
  const LoadedMesh other({b, a, b});
  EXPECT_EQ(one.triangles, other.triangles);
  EXPECT_EQ(one.source.materials(), (std::vector<Material>{{"clay"}, {"rock"}}));
  EXPECT_EQ(one.materials, other.materials);
  EXPECT_EQ(one.source.mean_edge(), other.source.mean_edge());
}

TEST_F(MeshFiles, LargeFilesComeInSeveralBatches) {
  const LoadedMesh mesh = load("a.obj", grid_obj(260));
  ASSERT_GT(mesh.triangles.size(), TriangleBatch::capacity);
  EXPECT_EQ(mesh.area(), 2600.0 * 2600);
  EXPECT_NEAR(mesh.source.mean_edge(), (20 + std::sqrt(200)) / 3, 1e-6);
  EXPECT_EQ(mesh.source.fine_edge(), 8);
}

TEST_F(MeshFiles, IncludeAndExcludeChooseByAnyName) {
  const std::string text = each_corner("v {0} {1} {2}\n") +
                           "o field\nusemtl Grass\nf 1 2 3\nusemtl GrassWall\nf 1 3 4\no house\ng "
                           "roofs\nusemtl Tiles\nf 1 2 4\n";
  const auto taken = [&](std::vector<std::string> include, std::vector<std::string> exclude) {
    options.mesh.include = std::move(include);
    options.mesh.exclude = std::move(exclude);
    return load("a.obj", text).materials;
  };
  using Names = std::vector<std::string>;
  EXPECT_EQ(taken({"grass*"}, {}), (Names{"Grass", "GrassWall"}));
  EXPECT_EQ(taken({"f?eld"}, {"*Wall"}), Names{"Grass"});
  EXPECT_EQ(taken({}, {"roofs"}), (Names{"Grass", "GrassWall"}));
  options.mesh.exclude = {"rooves"};
  EXPECT_THAT(load("a.obj", text).summary.warnings(),
              Contains(HasSubstr("\"rooves\" matches no name")));
  options.mesh.include = {"sand"};
  EXPECT_THAT(refusal("a.obj", text),
              AllOf(HasSubstr("no ground"), HasSubstr("Grass, GrassWall, Tiles")));
}

TEST_F(MeshFiles, AxesUnitsAndHeightsFollowTheOptions) {
  const std::string y_up = "v 0 7 0\nv 10 7 0\nv 0 8 -20\nf 1 2 3\n";
  EXPECT_THAT(load("a.obj", y_up).summary.warnings(), Contains(HasSubstr("--up y")));
  options.mesh.up = UpAxis::y;
  options.mesh.unit = 0.5;
  options.z_scale = 4;
  options.z_offset = 1;
  const LoadedMesh mesh = load("a.obj", y_up);
  EXPECT_THAT(mesh.bounds(), are_near({0, 0, 15, 5, 10, 17}));
  EXPECT_THAT(mesh.summary.warnings(), IsEmpty());
}

TEST_F(MeshFiles, FacesWithoutAPositionAreDroppedAndCounted) {
  for (const char* bad : {"nan", "-inf", "1.#QNAN", "3.4e38"}) {
    const LoadedMesh mesh =
        load("a.obj", sample_obj() + fmt::format("v 0 0 {}\nf 1 2 5\nf 3 4 5 1\n", bad));
    EXPECT_THAT(mesh.bounds(), are_near(sample_bounds));
    EXPECT_EQ(mesh.summary.number("faces_without_position"), 3);
  }
  EXPECT_THAT(refusal("a.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\n"), HasSubstr("no ground"));
}

TEST_F(MeshFiles, AStrayVertexIsDroppedUnlessKept) {
  for (const char* stray : {"v 3020 20 5\n", "v 20 20 -9999\n"}) {
    const std::string text = replaced(grid_obj(4), "v 20 20 5\n", stray);
    options.mesh.keep_strays = false;
    const LoadedMesh mesh = load("a.obj", text);
    EXPECT_THAT(mesh.bounds(), are_near({0, 0, 5, 40, 40, 5}));
    EXPECT_EQ(mesh.summary.number("stray_vertices_dropped"), 1);
    EXPECT_EQ(
        mesh.summary.number("stray_faces_dropped") + static_cast<double>(mesh.triangles.size()),
        32);
    options.mesh.keep_strays = true;
    EXPECT_EQ(load("a.obj", text).triangles.size(), 32);
  }
}

TEST_F(MeshFiles, CoarseGroundAroundFineGroundIsNotStray) {
  const LoadedMesh mesh =
      load("a.obj", grid_obj(4) + "v -9000 -9000 5\nv 9000 -9000 5\nf 1 26 27\nf 1 27 5\n");
  EXPECT_EQ(mesh.triangles.size(), 34);
}

TEST_F(MeshFiles, FilesInOtherSystemsJoinTheFirst) {
  const Reprojection to_next_zone("EPSG:32633", "EPSG:32634");
  std::string moved = replaced(sample_landxml(), "32633", "32634");
  for (const auto& [x, y, z] : sample_corners) {
    const glm::dvec2 there = to_next_zone.apply({x, y});
    moved = replaced(moved, fmt::format("{} {}", y, x), fmt::format("{} {}", there.y, there.x));
  }
  const LoadedMesh mesh(
      {write("a.xml", sample_landxml()), write("b.xml", moved), write("c.obj", sample_obj())});
  EXPECT_THAT(mesh.bounds(), are_near(sample_bounds, 1e-6));
  EXPECT_EQ(mesh.summary.number("files_without_crs"), 1);
}

TEST_F(MeshFiles, DegreesBecomeMetresAndAFalseClaimOfDegreesIsIgnored) {
  const std::string claim =
      replaced(sample_text_ply(), "element vertex", "comment crs: EPSG:4326\nelement vertex");
  const LoadedMesh ignored = load("a.ply", claim);
  EXPECT_EQ(ignored.source.crs(), "");
  EXPECT_THAT(ignored.summary.warnings(), Contains(HasSubstr("--source-crs")));
  options.crs = "EPSG:4326";
  EXPECT_THAT(refusal("a.ply", claim), HasSubstr("cannot be in EPSG:4326"));
  EXPECT_NEAR(load("a.obj", "v 15 60 0\nv 15.01 60 0\nv 15 60.01 0\nf 1 2 3\n").area(),
              558.0 * 1114.1 / 2, 100);
}

TEST_F(MeshFiles, AFileThatChangesUnderTheReaderIsAnError) {
  const LoadedMesh mesh = load("a.obj", grid_obj(2));
  write("a.obj", grid_obj(3));
  EXPECT_THAT(error_of([&] { mesh.source.read(0, [](const TriangleBatch&) {}); }),
              HasSubstr("changed"));
}

TEST_F(MeshFiles, WhatAVisitorThrowsPassesThrough) {
  const LoadedMesh mesh = load("a.glb", sample_glb());
  EXPECT_THROW(mesh.source.read(0, [](const TriangleBatch&) { throw Cancelled(); }), Cancelled);
}

/// Two by two squares of 1000 m, each a file whose root is `slips[i]` from its corner.
class SquareFiles : public MeshFiles {
 protected:
  std::vector<std::string> squares(const std::array<glm::dvec2, 4>& slips) {
    std::vector<std::string> paths;
    for (int i = 0; i < 4; ++i) {
      const glm::dvec2 root =
          glm::dvec2(104000 + i % 2 * 1000, 193000 + (i >> 1) * 1000) + slips.at(i);
      std::string vertices;
      std::string faces;
      for (int k = 0; k < 121; ++k) {
        vertices += fmt::format("{}[{}, {}, 7]", k == 0 ? "" : ",", k % 11 * 100, k / 11 * 100);
        if (k % 11 < 10 && k < 110)
          faces += fmt::format("{}[[{}, {}, {}, {}]]", k == 0 ? "" : ",", k, k + 1, k + 12, k + 11);
      }
      paths.push_back(write(
          fmt::format("square{}.json", i),
          fmt::format(
              R"({{"type": "CityJSON", "transform": {{"scale": [1, 1, 1], "translate": [{}, {}, 0]}},
          "CityObjects": {{"a": {{"geometry": [{{"type": "MultiSurface", "boundaries": [{}]}}]}}}}, "vertices": [{}]}})",
              root.x, root.y, faces, vertices)));
    }
    return paths;
  }

  const std::array<glm::dvec2, 4> slipped{{{0, 0}, {3.25, 0}, {0, -2.5}, {1.5, 4}}};
};

TEST_F(SquareFiles, SnappingOriginsClosesTheGaps) {
  options.mesh.snap_origins = 1000;
  const LoadedMesh mesh(squares(slipped), options);
  EXPECT_THAT(mesh.bounds(), are_near({104000, 193000, 7, 106000, 195000, 7}));
  EXPECT_EQ(mesh.summary.number("files_moved"), 3);
  EXPECT_NEAR(mesh.summary.number("mismatch_before_m"), (3.25 + 2.5 + 4 + 1.5) / 4, 1e-6);
  EXPECT_NEAR(mesh.summary.number("mismatch_after_m"), 0, 1e-6);
}

TEST_F(SquareFiles, ASnapThatOpensGapsIsRefused) {
  options.mesh.snap_origins = 300;
  EXPECT_THAT(error_of([&] { LoadedMesh(squares({}), options); }), HasSubstr("from 0.000 m to"));
}

TEST_F(SquareFiles, ABoundingBoxIsNoOrigin) {
  options.mesh.snap_origins = 1000;
  EXPECT_THAT(refusal("a.obj", sample_obj()), HasSubstr("no single root translation"));
  EXPECT_THAT(load("a.glb", sample_glb()).bounds(),
              are_near({500000, 5200000, 10, 500004, 5200003, 14}));
}

TEST_F(SquareFiles, ATableOfOffsetsMovesFiles) {
  const std::vector<std::string> paths = squares(slipped);
  const std::string before = LoadedMesh(paths).source.files()[1].fingerprint;
  options.mesh.offsets =
      write("moves.csv",
            "\xef\xbb\xbfSurvey 2019\r\nFile;X;Y;Z\r\nSquare1;-3,25;0;0\r\nsquare2.json;;2,5;\r\n"
            "square3;-1,5;-4;0\r\nsquare9;1;1;1\r\n");
  const LoadedMesh mesh(paths, options);
  EXPECT_THAT(mesh.bounds(), are_near({104000, 193000, 7, 106000, 195000, 7}));
  EXPECT_THAT(mesh.summary.warnings(),
              ::testing::ElementsAre(HasSubstr("moves.csv:6: no source is named")));
  EXPECT_NE(mesh.source.files()[1].fingerprint, before);
}

class SceneryFiles : public MeshFiles {
 protected:
  void SetUp() override {
    options.encoding = "windows-1250";
    write("Teren/ŁĄKA.scm",
          "/* two\nlines */ NODE -1 0 Pole triangles material ambient: 1 1 1 diffuse: 0 255 0 "
          "endmaterial (p1)_dry\n"
          "0 (p2) 0 0 1 0 0 0 end;8 (p2) 0 0 1 0 2 0 end\n0 (p2) -8 0 1 0 0 2 endtri// done\n");
    write(
        "bank.inc",
        "origin (p1) 0 40 rotate 0 90 0\nnode -1 0 none triangle_strip rock\n0 0 0 0 1 0 0 0 end\n"
        "0 0 8 0 1 0 0 2 end\n8 0 0 0 1 0 2 0 end\n8 0 8 0 1 0 2 2 endtri\nrotate 0 0 0 "
        "endorigin\n");
  }

  const std::string line =
      "description a node of 5\" origin enddescription\n"
      "node -1 0 t1 track normal 100 endtrack\n"
      "include bank.inc 120 end\n"
      "include teren\\\xb3\xb9ka.SCM Tr\xf3j 3 end\n";
};

TEST_F(SceneryFiles, GroundIsFoundThroughIncludesAndListed) {
  const LoadedMesh mesh = load("line.scn", line);
  EXPECT_THAT(mesh.bounds(), are_near({0, 0, 3, 8, 8, 3}));
  EXPECT_EQ(mesh.source.materials(),
            (std::vector<Material>{{"trój_dry", 4, "trój_dry", {0, 1, 0}}}));
  EXPECT_EQ(mesh.summary.number("placed_triangles_skipped"), 2);
  EXPECT_EQ(mesh.summary.number("other_nodes_skipped"), 1);
  EXPECT_THAT(
      mesh.summary.to_json(),
      HasSubstr(
          R"("nodes_taken": [{"file": "Teren/ŁĄKA.scm", "line": 2, "included_from": "line.scn:4"}])"));
}

TEST_F(SceneryFiles, PlacedTrianglesAreTurnedAndMoved) {
  options.mesh.placed = true;
  options.mesh.include = {"bank.inc"};
  EXPECT_THAT(load("line.scn", line).bounds(), are_near({120, -40, 0, 128, -32, 0}));
}

TEST_F(SceneryFiles, AChangedIncludeChangesTheFingerprint) {
  const std::string path = write("line.scn", line);
  const std::string before = LoadedMesh({path}, options).source.files()[0].fingerprint;
  EXPECT_EQ(LoadedMesh({path}, options).source.files()[0].fingerprint, before);
  write("bank.inc", "// gone");
  EXPECT_NE(LoadedMesh({path}, options).source.files()[0].fingerprint, before);
}

TEST_F(SceneryFiles, FaultsNameTheLineAndTheIncludes) {
  EXPECT_THAT(
      refusal("line.scn", replaced(line, " 3 end", " end")),
      AllOf(HasSubstr("ŁĄKA.scm:3: expected a number for the vertex height, found \"none\""),
            HasSubstr("line.scn:4 with 1 parameters; this line uses (p2)")));
  EXPECT_THAT(refusal("line.scn", "\ninclude gone.inc end"),
              AllOf(HasSubstr("line.scn:2:"), HasSubstr("gone.inc")));
  write("loop.inc", "include LINE.scn end");
  EXPECT_THAT(refusal("line.scn", "include loop.inc end"),
              AllOf(HasSubstr("loop.inc:1:"), HasSubstr("cycle")));
  write("grow.inc", "include grow.inc (p1)(p1) end");
  EXPECT_THAT(refusal("line.scn", "include grow.inc x end"), HasSubstr("grow.inc:1:"));
  EXPECT_THAT(refusal("line.scn", "include bank.inc 1 end"), HasSubstr("--placed"));
}

}  // namespace
}  // namespace talus::testing
