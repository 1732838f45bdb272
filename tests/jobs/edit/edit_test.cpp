#include "talus/jobs/edit.h"

#include <gdal.h>

#include <cmath>
#include <cstring>

#include "core/files.h"
#include "support/fixtures.h"
#include "talus/jobs/bake.h"
#include "talus/jobs/build.h"
#include "talus/jobs/paint.h"
#include "talus/runtime/edits.h"
#include "talus/runtime/instances.h"
#include "talus/runtime/tile_buffers.h"

namespace talus {
namespace {

using ::testing::HasSubstr;

/// A painted strip that is three of the bake's cells long, with samples 1 m apart from (0, 0). The
/// eastern file lies under the last cell alone.
class EditJob : public ::testing::Test {
 protected:
  static constexpr int rows = 60;

  EditJob() {
    write_west(0);
    write_east(0);
    bake_ground();
    paint(archive, {.rules = rules});
  }

  void write_dem(const char* name, int first, int columns, float bump) const {
    std::vector<float> heights;
    for (int y = 0; y < rows; ++y) {
      for (int x = first; x < first + columns; ++x)
        heights.push_back(100 + 9 * std::sin(x / 23.0F) + 0.1F * y);
    }
    heights[(rows + 1) * columns / 2] += bump;
    GDALAllRegister();
    GDALDatasetH raster = GDALCreate(GDALGetDriverByName("GTiff"), (folder / name).c_str(), columns,
                                     rows, 1, GDT_Float32, nullptr);
    std::array transform{first - 0.5, 1.0, 0.0, rows - 0.5, 0.0, -1.0};
    GDALSetGeoTransform(raster, transform.data());
    EXPECT_EQ(GDALDatasetRasterIO(raster, GF_Write, 0, 0, columns, rows, heights.data(), columns,
                                  rows, GDT_Float32, 1, nullptr, 0, 0, 0),
              CE_None);
    GDALClose(raster);
  }
  void write_west(float bump) const { write_dem("west.tif", 0, 2500, bump); }
  void write_east(float bump) const { write_dem("east.tif", 2500, 100, bump); }
  void bake_ground(bool force = false) const {
    bake({(folder / "west.tif").string(), (folder / "east.tif").string()}, archive, {},
         {.force = force});
  }

  /// Edits across the border between two cells, and saves that.
  TerrainEditor play() const {
    TerrainEditor editor(Terrain::open(archive));
    editor.dig({{1020, 30}, 12, 8, 1});
    editor.paint({{1022, 50}, 25}, 2);
    editor.cut_hole({{900, 30}, 9});
    write_file(saved, editor.save());
    return editor;
  }

  testing::TempFolder folder;
  std::filesystem::path archive = folder / "a.talus";
  std::filesystem::path saved = folder / "a.edits";
  std::filesystem::path rules = folder.write("rules.toml", R"(
layer = [{ name = "grass" }, { name = "rock" }, { name = "scorch" }]
kind = [{ name = "tree" }]
paint = [{ layer = "rock", slope = { above = 15 } }]
scatter = [{ kind = "tree", density = 400 }]
)");
};

int largest_weight_gap(const SplatTile& a, const SplatTile& b) {
  int gap = 0;
  for (size_t layer = 0; layer < a.layers.size(); ++layer) {
    for (int y = 0; y < 70; ++y) {
      for (int x = 0; x < SplatTile::side; ++x)
        gap = std::max(gap, std::abs(a.weight(layer, x, y) - b.weight(layer, x, y)));
    }
  }
  return gap;
}

TEST_F(EditJob, TheArchiveThenHoldsWhatThePlayerSaw) {
  const TerrainEditor played = play();
  const Bytes before = read_file(archive);
  edit(archive, saved, {.output = folder / "b.talus"});
  EXPECT_TRUE(read_file(archive) == before);
  EXPECT_THAT(testing::error_of([&] { edit(archive, saved, {.output = folder / "b.talus"}); }),
              HasSubstr("exists"));

  const Terrain written = Terrain::open(folder / "b.talus");
  EXPECT_THAT(written.warnings(), ::testing::IsEmpty());
  for (const TileEntry& entry : written.index()) {
    const HeightBuffers tile = read_height_buffers(written, entry.key, {.splat = true});
    const HeightBuffers seen = read_height_buffers(played.terrain(), entry.key, {.splat = true});
    EXPECT_EQ(std::memcmp(tile.heights.data(), seen.heights.data(), 4 * tile.heights.size()), 0);
    EXPECT_LE(largest_weight_gap(tile.splat, seen.splat), entry.key.level == 4 ? 0 : 3);
  }
  EXPECT_FALSE(written.height({900, 30}));
  EXPECT_EQ(written.ground({1024, 50})->material, 2);

  const Instances trees = Instances::open(folder / "b.talus").value();
  int in_crater = 0;
  for (const Instance& tree : trees.read({4, 3, 0})) {
    ASSERT_NEAR(tree.position.z, written.height(tree.position).value_or(0), 0.002);
    in_crater += std::hypot(tree.position.x - 1020, tree.position.y - 30) < 10 ? 1 : 0;
  }
  EXPECT_GT(in_crater, 2);
}

TEST_F(EditJob, FilesGoInOneAfterAnotherUnlessTheyOverlapAndNoneGoesInTwice) {
  const auto save_crater = [&](const char* name, glm::dvec2 centre) {
    TerrainEditor editor(Terrain::open(archive));
    editor.dig({centre, 10});
    write_file(folder / name, editor.save());
    return editor.terrain().height(centre);
  };
  const std::optional<double> floor = save_crater("apart.edits", {970, 30});
  save_crater("over.edits", {1015, 30});
  const std::optional<double> first_floor = play().terrain().height({1020, 30});
  edit(archive, saved);
  edit(archive, folder / "apart.edits");
  const Bytes both = read_file(archive);
  EXPECT_EQ(Terrain::open(archive).height({970, 30}), floor);
  EXPECT_EQ(Terrain::open(archive).height({1020, 30}), first_floor);

  EXPECT_THAT(testing::error_of([&] { edit(archive, folder / "over.edits"); }),
              HasSubstr("other ground"));
  edit(archive, saved);
  EXPECT_TRUE(read_file(archive) == both);
  EXPECT_THAT(
      testing::error_of([&] { TerrainEditor(Terrain::open(archive)).load(read_file(saved)); }),
      HasSubstr("already"));
}

TEST_F(EditJob, ARecipeKeepsEditedGroundThatNoStepMakesAnyMore) {
  const std::string ground = "[ground]\nsources = \"east.tif\"\n";
  const std::filesystem::path recipe = folder.write("b.toml", ground);
  build(recipe);
  TerrainEditor editor(Terrain::open(folder / "b.talus"));
  editor.dig({{2550, 30}, 10});
  write_file(saved, editor.save());
  edit(folder / "b.talus", saved);
  build(recipe);
  const Summary summary = build(folder.write("b.toml", ground + "[cook]\nframe = \"local\"\n"));
  EXPECT_THAT(summary.warnings(), ::testing::Contains(HasSubstr("no step makes its height")));
  EXPECT_EQ(Terrain::open(folder / "b.talus", {.surface = Layer::height}).height({2550, 30}),
            editor.terrain().height({2550, 30}));
}

TEST_F(EditJob, LaterJobsKeepTheEditsOrStopUnlessForced) {
  const TerrainTable original = Terrain::open(archive).table();
  const double floor = play().terrain().height({1020, 30}).value();
  edit(archive, saved);
  EXPECT_THAT(testing::error_of([&] { paint(archive, {.rules = rules}); }),
              HasSubstr("holds edits"));
  write_east(500);
  bake_ground();
  EXPECT_GT(Terrain::open(archive).bounds().high.z, 500);
  write_west(5);
  EXPECT_THAT(testing::error_of([&] { bake_ground(); }), HasSubstr("holds edits"));
  EXPECT_EQ(Terrain::open(archive).height({1020, 30}), floor);
  EXPECT_EQ(Terrain::open(archive).ground({1024, 50})->material, 2);

  write_west(0);
  write_east(0);
  bake_ground(true);
  paint(archive, {.rules = rules}, {.force = true});
  const TerrainTable again = Terrain::open(archive).table();
  for (const auto& [layer, info] : original.layers)
    EXPECT_EQ(again.layers.at(layer).digest, info.digest) << to_string(layer);
}

}  // namespace
}  // namespace talus
