#include "talus/jobs/paint.h"

#include <fmt/core.h>
#include <gdal.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "archive/open_store.h"
#include "support/fixtures.h"
#include "support/heightfield.h"
#include "talus/runtime/instances.h"
#include "talus/runtime/splat.h"
#include "talus/runtime/terrain.h"

namespace talus {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;

constexpr std::string_view painted_names = R"(
layer = [{ name = "a" }, { name = "b" }, { name = "c" }, { name = "d" }]
kind = [{ name = "tree" }, { name = "stone" }]
)";

std::string painted_feature(std::string_view type, std::string_view coordinates,
                            std::string_view properties = "") {
  return fmt::format(
      R"({{"type":"Feature","properties":{{{}}},"geometry":{{"type":"{}","coordinates":{}}}}})",
      properties, type, coordinates);
}

double rolling_ground(double x, double y) { return 500 + 40 * std::sin(x / 90) * std::cos(y / 70); }

/// A terrain with no CRS and samples 2 m apart.
class Paint : public ::testing::Test {
 protected:
  void make_ground(glm::ivec2 size, const std::function<double(double, double)>& height,
                   glm::dvec2 south_west = {0, 0}) {
    Grid<float> heights(size.x, size.y);
    for (int y = 0; y < size.y; ++y) {
      for (int x = 0; x < size.x; ++x)
        heights(x, y) = static_cast<float>(height(south_west.x + 2 * x, south_west.y + 2 * y));
    }
    std::filesystem::remove(archive);
    layout = testing::write_heightfield(archive, heights, {south_west, {2, 2}, 0.001});
  }

  void write_features(const std::string& features) const {
    (void)folder.write(
        "map.geojson",
        R"({"type":"FeatureCollection","crs":{"type":"name","properties":{"name":"EPSG:32633"}},"features":[)" +
            features + "]}");
  }

  void write_image(int width, int bands, std::vector<uint8_t> pixels,
                   std::vector<double> transform = {}) const {
    GDALAllRegister();
    const int height = static_cast<int>(pixels.size()) / bands / width;
    GDALDatasetH image = GDALCreate(GDALGetDriverByName("GTiff"), (folder / "image.tif").c_str(),
                                    width, height, bands, GDT_Byte, nullptr);
    if (!transform.empty()) GDALSetGeoTransform(image, transform.data());
    EXPECT_EQ(GDALDatasetRasterIO(image, GF_Write, 0, 0, width, height, pixels.data(), width,
                                  height, GDT_Byte, bands, nullptr, bands, bands * width, 1),
              CE_None);
    GDALClose(image);
  }

  Summary run(const std::string& rules, int threads = 0) {
    Summary summary =
        paint(archive, {.rules = folder.write("rules.toml", std::string(painted_names) + rules)},
              {.threads = threads});
    splatmaps = Splatmaps::open(archive);
    return summary;
  }

  std::string refusal(const std::string& rules) {
    return testing::error_of([&] { run(rules); });
  }

  /// The weight at a position in metres from the first sample.
  [[nodiscard]] int weight(int layer, int x, int y) const {
    const SplatTile tile = splatmaps->read({layout.depth(), x / 512, y / 512}).value();
    return tile.weight(layer, x % 512 / 2, y % 512 / 2);
  }

  [[nodiscard]] std::vector<Instance> instances() const {
    const Instances stored = Instances::open(archive).value();
    std::vector<Instance> all;
    for (const TileEntry& entry : stored.tiles())
      std::ranges::copy(stored.read(entry.key), std::back_inserter(all));
    std::ranges::sort(
        all, {}, [](const Instance& one) { return std::pair(one.position.x, one.position.y); });
    return all;
  }

  testing::TempFolder folder;
  std::filesystem::path archive = folder / "ground.talus";
  HeightfieldLayout layout;
  std::optional<Splatmaps> splatmaps;
};

TEST_F(Paint, LaterRulesCoverEarlierOnesAndEqualSharesAreEqual) {
  make_ground({9, 9}, rolling_ground);
  run(R"(paint = [{ layer = "d" }, { layer = "a" }, { layer = "b", opacity = 0.5 }, { layer = "c", opacity = 0.3333 }])");
  EXPECT_EQ((std::array{weight(0, 4, 4), weight(1, 4, 4), weight(2, 4, 4), weight(3, 4, 4)}),
            (std::array{85, 85, 85, 0}));
  run(R"(paint = [{ layer = "b", opacity = 0.5 }])");
  EXPECT_EQ((std::array{weight(0, 4, 4), weight(1, 4, 4)}), (std::array{127, 128}));
}

TEST_F(Paint, HeightFadesAroundItsLimit) {
  make_ground({101, 5}, [](double x, double) { return x; });
  run(R"(paint = [{ layer = "b", height = { above = 100, fade = 40 } }])");
  EXPECT_EQ(weight(1, 80, 0), 0);
  EXPECT_EQ(weight(1, 90, 0), 40);
  EXPECT_EQ(weight(1, 100, 0), 128);
  EXPECT_EQ(weight(1, 120, 0), 255);
}

TEST_F(Paint, SlopeAndAspectHoldUpToTheTerrainsEdge) {
  // Downhill is 26.57 degrees north of west, and 48.19 degrees steep.
  make_ground({300, 40}, [](double x, double y) { return x - y / 2; });
  run(R"(paint = [{ layer = "b", slope = { above = 48.1, below = 48.3, fade = 0, radius = 30 } },
    { layer = "c", opacity = 0.2, aspect = { facing = 296.57, within = 0.1, fade = 0 } },
    { layer = "d", aspect = { facing = "south-east", within = 120 } }])");
  for (const glm::ivec2 at : {glm::ivec2(0, 0), {512, 40}, {598, 78}}) {
    EXPECT_EQ(weight(1, at.x, at.y), 204);
    EXPECT_EQ(weight(2, at.x, at.y), 51);
  }
}

TEST_F(Paint, CurvatureTellsRidgesFromHollows) {
  make_ground({200, 9}, [](double x, double) { return 10 * std::cos(x * 6.2832 / 200); });
  run(R"(paint = [{ layer = "b", curvature = { above = 4, radius = 50 } }, { layer = "c", curvature = { below = -4, radius = 50 } }])");
  EXPECT_EQ(weight(1, 200, 8), 255);
  EXPECT_EQ(weight(2, 100, 8), 255);
  EXPECT_EQ(weight(0, 150, 8), 255);
}

TEST_F(Paint, PatchesCoverTheShareAsked) {
  make_ground({257, 257}, rolling_ground);
  for (const double cover : {0.1, 0.5, 0.8}) {
    run(fmt::format(
        R"(paint = [{{ layer = "b", patches = {{ size = 16, cover = {}, fade = 0 }} }}])", cover));
    const SplatTile tile = splatmaps->read({}).value();
    EXPECT_NEAR(static_cast<double>(std::ranges::count(tile.layers[1].values(), 255)) / (257 * 257),
                cover, 0.04);
  }
}

TEST_F(Paint, AreasAndLinesAreChosenByFilterAndAntialiased) {
  make_ground({60, 60}, rolling_ground);
  write_features(
      painted_feature("Polygon", "[[[10.5,10],[50,10],[50,50],[10.5,50],[10.5,10]]]",
                      R"("class":"wood")") +
      "," + painted_feature("Polygon", "[[[60,10],[90,10],[90,50],[60,10]]]", R"("class":"lake")") +
      "," + painted_feature("LineString", "[[0,80],[200,80]]", R"("class":"road","metres":"9")"));
  run(R"(paint = [{ layer = "b", areas = { source = "map.geojson", where = "class = 'wood'" } },
    { layer = "c", lines = { source = "map.geojson", width_from = "metres" } }])");
  EXPECT_EQ(weight(1, 30, 30), 255);
  EXPECT_EQ(weight(1, 10, 30), 64);
  EXPECT_EQ(weight(0, 86, 20), 255);
  EXPECT_EQ(weight(2, 30, 82), 255);
  EXPECT_EQ(weight(2, 30, 84), 191);
  EXPECT_EQ(weight(2, 30, 86), 0);
}

TEST_F(Paint, ABlendImageGivesBlackTheRemainder) {
  make_ground({11, 11}, rolling_ground);
  write_image(2, 3, {255, 0, 0, /**/ 0, 0, 0, /**/ 50, 100, 5, /**/ 255, 255, 0});
  run(R"(paint = [{ blend_map = { source = "image.tif", red = "b", green = "c", blue = "a", black = "d" } }])");
  EXPECT_EQ(weight(1, 0, 20), 255);
  EXPECT_EQ(weight(3, 20, 20), 255);
  EXPECT_EQ((std::array{weight(1, 0, 0), weight(2, 0, 0), weight(0, 0, 0), weight(3, 0, 0)}),
            (std::array{50, 100, 5, 100}));
  EXPECT_EQ(weight(1, 20, 0), 128);
  EXPECT_EQ(weight(2, 20, 0), 127);
}

TEST_F(Paint, LandCoverIsChosenByClassAndNeverAveragedIntoAnother) {
  make_ground({41, 21}, rolling_ground);
  write_image(3, 1, {10, 30, 30, /**/ 10, 30, 40}, {0, 20, 0, 40, 0, -20});
  const Summary summary =
      run(R"(paint = [{ layer = "b", land_cover = { source = "image.tif", classes = [10, 40] } },
    { layer = "c", land_cover = { source = "image.tif", classes = 20 } }])");
  EXPECT_EQ(weight(1, 10, 30), 255);
  EXPECT_EQ(weight(1, 20, 30), 128);
  EXPECT_EQ(weight(1, 50, 30), 0);
  EXPECT_EQ(weight(1, 50, 10), 255);
  EXPECT_EQ(weight(1, 70, 10), 0);
  EXPECT_THAT(summary.warnings(),
              ::testing::ElementsAre(HasSubstr("rules.toml:5: this rule matches nothing")));
}

TEST_F(Paint, MaterialsComeFromTheMesh) {
  make_ground({21, 21}, rolling_ground);
  const std::filesystem::path mesh = folder.write(
      "ground.obj",
      "v 0 0 0\nv 40 0 0\nv 40 40 0\nv 0 40 0\nusemtl Road\nf 1 2 3\nusemtl Grass\nf 1 3 4\n");
  PaintOptions options{.meshes = {mesh.string()}};
  options.source.mesh.up = UpAxis::z;
  options.rules =
      folder.write("r.toml", std::string(painted_names) +
                                 R"(paint = [{ layer = "b", material = ["Ro*", "Gras"] }])");
  EXPECT_THAT(paint(archive, options).warnings(), Contains(HasSubstr(R"(Did you mean "Grass")")));
  splatmaps = Splatmaps::open(archive);
  EXPECT_EQ(weight(1, 30, 10), 255);
  EXPECT_NEAR(weight(1, 20, 20), 127.5, 0.5);
  EXPECT_EQ(weight(1, 10, 30), 0);
}

const std::string painted_mixture = R"(
paint = [
  { layer = "b", slope = { above = 15, noise = 5, noise_size = 30 }, patches = { size = 90 } },
  { layer = "c", curvature = { above = 0.5, fade = 1, radius = 40 }, aspect = { facing = "north" } },
  { layer = "d", areas = { source = "map.geojson", fade = 20, ragged = 0.5 }, lines = { source = "map.geojson", width = 7 } },
]
scatter = [{ kind = "tree", density = 50, layer = "b" }]
)";
const std::string painted_lake =
    painted_feature("Polygon", "[[[400,410],[700,380],[530,690],[400,410]]]");

TEST_F(Paint, TilesOfEveryLevelSumTo255AndShowNoSeams) {
  make_ground({1100, 300}, rolling_ground);
  write_features(painted_lake + "," + painted_feature("LineString", "[[0,500],[2300,530]]"));
  run(painted_mixture);
  const std::vector<TileEntry> index = open_store(archive)->index(Layer::height);
  ASSERT_EQ(index.size(), 10 + 3 + 2 + 1);
  for (const TileEntry& entry : index) {
    // Decoding refuses weights above 255, and gives the first layer all that is left.
    const SplatTile tile = splatmaps->read(entry.key).value();
    const auto east = splatmaps->read({entry.key.level, entry.key.x + 1, entry.key.y});
    const auto north = splatmaps->read({entry.key.level, entry.key.x, entry.key.y + 1});
    for (int i = 0; i < 4 * 257; ++i) {
      ASSERT_TRUE(!east || tile.weight(i % 4, 256, i / 4) == east->weight(i % 4, 0, i / 4));
      ASSERT_TRUE(!north || tile.weight(i % 4, i / 4, 256) == north->weight(i % 4, i / 4, 0));
    }
  }
  EXPECT_EQ(splatmaps->read({})->weight(3, 540 / 16, 480 / 16), 255);
}

TEST_F(Paint, AnUpdateRedoesOnlyItsCellsAndEqualsAFreshPaint) {
  const auto digests = [&] {
    const TerrainTable table = open_store(archive)->table();
    return std::pair(table.layers.at(Layer::splat).digest,
                     table.layers.at(Layer::instances).digest);
  };
  make_ground({1100, 300}, rolling_ground);
  write_features(painted_lake);
  EXPECT_EQ(run(painted_mixture).number("cells_made"), 2);
  EXPECT_EQ(run(painted_mixture).number("cells_made"), 0);
  const auto before = digests();
  write_features(painted_lake + "," + painted_feature("LineString", "[[2120,100],[2180,300]]"));
  EXPECT_EQ(run(painted_mixture).number("cells_made"), 1);
  const auto updated = digests();
  EXPECT_NE(updated, before);
  make_ground({1100, 300}, rolling_ground);
  run(painted_mixture, 1);
  EXPECT_EQ(digests(), updated);
}

TEST_F(Paint, ScatterIsBlueNoiseOfTheDensityAskedOnTheGround) {
  make_ground({301, 301}, rolling_ground);
  run(R"(scatter = [{ kind = { tree = 3, stone = 1 }, density = 100, scale = [0.5, 2] }])");
  const std::vector<Instance> all = instances();
  EXPECT_NEAR(static_cast<double>(all.size()), 3600, 60);
  EXPECT_NEAR(static_cast<double>(std::ranges::count(all, 1, &Instance::kind)), 900, 100);
  const Terrain terrain = Terrain::open(archive);
  for (size_t i = 0; i < all.size(); ++i) {
    ASSERT_NEAR(all[i].position.z, terrain.height(all[i].position).value(), 0.001);
    ASSERT_TRUE(all[i].scale >= 0.5 && all[i].scale <= 2);
    for (size_t j = i + 1; j < all.size() && all[j].position.x < all[i].position.x + 7; ++j) {
      ASSERT_GT(glm::distance(glm::dvec2(all[i].position), glm::dvec2(all[j].position)), 6.79);
    }
  }
  EXPECT_GT(std::ranges::max(all, {}, &Instance::turn).turn, 6.2);
}

TEST_F(Paint, ScatterKeepsItsLimitsAndAvoidsHoles) {
  make_ground({200, 200},
              [](double x, double y) { return x > 300 && y < 100 ? NAN : rolling_ground(x, y); });
  write_features(painted_feature("Polygon", "[[[50,0],[390,0],[390,390],[50,390],[50,0]]]",
                                 R"("class":"wood")") +
                 "," + painted_feature("LineString", "[[0,200],[400,200]]", R"("class":"road")"));
  run(R"(scatter = [{ kind = "tree", density = 2000, areas = "map.geojson", height = { above = 490 }, slope = { below = 20 }, avoid = { source = "map.geojson", where = "class = 'road'", width = 6, distance = 4 } }])");
  const Terrain terrain = Terrain::open(archive);
  double nearest = 100;
  for (const Instance& instance : instances()) {
    ASSERT_GE(instance.position.x, 50);
    ASSERT_GE(instance.position.z, 490);
    ASSERT_GE(terrain.ground(instance.position).value().sharp_normal.z, std::cos(0.3491));
    nearest = std::min(nearest, std::abs(instance.position.y - 200));
  }
  EXPECT_GT(nearest, 7);
  EXPECT_LT(nearest, 7.2);
}

TEST_F(Paint, ScatterFollowsTheSeedAndNotTheTiles) {
  const std::string rules = R"(
paint = [{ layer = "b", patches = { size = 70 } }]
scatter = [{ kind = "tree", density = 60, layer = "b" }])";
  const auto in_common = [&] {
    std::vector<Instance> some = instances();
    std::erase_if(
        some, [](const Instance& one) { return !Box2{{0, 0}, {590, 590}}.contains(one.position); });
    return some;
  };
  make_ground({300, 300}, rolling_ground);
  run(rules);
  const std::vector<Instance> first = in_common();
  EXPECT_GT(first.size(), 500);
  make_ground({400, 400}, rolling_ground, {-154, -38});
  run(rules);
  EXPECT_TRUE(in_common() == first);
  run("seed = 2" + rules);
  EXPECT_FALSE(in_common() == first);
}

TEST_F(Paint, TooManyInstancesAreThinnedWithAWarning) {
  make_ground({101, 101}, rolling_ground);
  const Summary summary =
      run("instance_limit = 1000\nscatter = [{ kind = 'tree', density = 900000 }]");
  EXPECT_THAT(summary.warnings(), Contains(HasSubstr("instance_limit")));
  EXPECT_NEAR(summary.number("instances"), 750, 250);
}

TEST_F(Paint, MistakesAreReportedWithTheirLineAndTheNearestName) {
  make_ground({5, 5}, rolling_ground);
  write_features(painted_feature("Point", "[1,1]", R"("class":"x")"));
  const auto at_line = [](int line, const char* text) {
    return AllOf(HasSubstr(fmt::format("rules.toml:{}: ", line)), HasSubstr(text));
  };
  EXPECT_THAT(refusal("[[paint]]\nlayer = 'b'\nslop = { above = 3 }"),
              at_line(6, R"(Did you mean "slope"?)"));
  EXPECT_THAT(refusal("[[paint]]\nlayer = 'bb'"), at_line(5, R"(Did you mean "b"?)"));
  EXPECT_THAT(refusal("[[paint]]\nlayer = 'b'\nopacity = '1'"), at_line(6, "must be a number"));
  EXPECT_THAT(refusal("[[paint]]\nlayer = 'b'\nopacity = nan"), at_line(6, "from 0 to 1"));
  EXPECT_THAT(refusal("[[scatter]]\nkind = 'tree'"), at_line(4, R"(needs the key "density")"));
  EXPECT_THAT(refusal("[[paint]]\nlayer = 'b'\nlines = 'map.geojson'"), at_line(6, "width"));
  const std::string areas = "[[paint]]\nlayer = 'b'\nareas.source = 'map.geojson'\n";
  EXPECT_THAT(refusal(areas + "areas.where = 'clas = 1'"), at_line(7, "class"));
  EXPECT_THAT(refusal(areas + "areas.where = 'class = '"), at_line(7, "expected"));
  EXPECT_THAT(refusal("include = 'rules.toml'"), HasSubstr("circle"));
  EXPECT_THAT(refusal("data = { x = 'y', y = 'x' }\npaint = [{ layer = 'b', areas = 'x' }]"),
              HasSubstr("circle"));
  EXPECT_THAT(refusal("include = 'osm'"), HasSubstr("--osm"));
  EXPECT_THAT(refusal(R"(include = "C:\maps\x.toml")"), at_line(4, "backslash"));
  EXPECT_FALSE(Splatmaps::open(archive).has_value());
}

TEST_F(Paint, SixteenLayersAreTheMost) {
  make_ground({5, 5}, rolling_ground);
  std::string rules;
  for (int i = 0; i < 16; ++i)
    rules += fmt::format("[[layer]]\nname = 'l{0}'\n[[paint]]\nlayer = 'l{0}'\nopacity = 0.1\n", i);
  paint(archive, {.rules = folder.write("many.toml", rules)});
  EXPECT_EQ(Splatmaps::open(archive)->read({})->weight(15, 0, 0), 26);
  EXPECT_THAT(testing::error_of([&] {
                paint(archive,
                      {.rules = folder.write("many.toml", rules + "[[layer]]\nname = 'more'")});
              }),
              HasSubstr("at most 16"));
}

}  // namespace
}  // namespace talus
