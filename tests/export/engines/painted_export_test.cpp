#include <gdal.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <numbers>

#include "archive/working_copy.h"
#include "export/targets.h"
#include "formats/instance_tile.h"
#include "formats/splat_tile.h"
#include "support/fixtures.h"
#include "support/heightfield.h"

namespace talus {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;

/// 2048 m square at 8 m, rising from 200 m in the west to 1200 m in the east.
///
/// Its south-west corner is an even mix of layers 0 to 2 and its last column is layer 5. Elsewhere
/// layer 5 gives way to layer 3 towards the north. One tree stands at (512, 1536).
class PaintedExport : public ::testing::Test {
 protected:
  static constexpr glm::dvec2 corner{500000, 5200000};

  void paint(size_t layer_count) {
    Grid<float> heights(257, 257);
    SplatTile splat{std::vector(layer_count, Grid<uint8_t>(257, 257))};
    for (int y = 0; y < 257; ++y) {
      for (int x = 0; x < 257; ++x) {
        heights(x, y) = 200 + 1000 * static_cast<float>(x) / 256;
        const bool is_mixed = x < 8 && y < 8;
        for (const int layer : {0, 1, 2}) splat.layers[layer](x, y) = is_mixed ? 85 : 0;
        splat.layers[3](x, y) = is_mixed || x == 256 ? 0 : std::min(y, 255);
        splat.layers[5](x, y) = is_mixed ? 0 : 255 - splat.layers[3](x, y);
      }
    }
    const HeightfieldLayout layout =
        testing::write_heightfield(archive, heights, {.south_west = corner, .spacing = {8, 8}});
    std::vector<Material> layers(layer_count);
    for (size_t i = 0; i < layer_count; ++i) layers[i].name = "clay" + std::to_string(i);
    const std::vector<InstanceKind> kinds{{.name = "=\"oak\"\n"}};
    const std::vector<Instance> trees{{{corner + glm::dvec2(512, 1536), 450}, quarter_turn, 2, 0}};

    WorkingCopy working_copy(archive, {.job = Layer::splat});
    working_copy.layer(Layer::splat) = {.root = layout.root(),
                                        .details = encode_splat_details(layers)};
    working_copy.layer(Layer::instances) = {.root = layout.root(),
                                            .details = encode_instance_details(kinds)};
    const std::array tiles{
        working_copy.pack(Layer::splat, {}, encode_splat_tile(splat)),
        working_copy.pack(Layer::instances, {.count = 1}, encode_instance_tile(trees))};
    working_copy.put_cell({}, {}, tiles);
    working_copy.publish();
  }

  nlohmann::json export_to(ExportTarget engine) {
    options.height_range = glm::dvec2(200, 1200);
    export_for_engine(archive, folder / "out", {.to = engine, .engine = options}, {});
    return nlohmann::json::parse(std::ifstream(folder / "out/import.json"));
  }

  /// One channel of an image, as GDAL reads it: row 0 is the file's first.
  [[nodiscard]] Grid<int32_t> channel(const std::string& file, int index = 0) const {
    GDALAllRegister();
    GDALDatasetH image = GDALOpen((folder / "out" / file).c_str(), GA_ReadOnly);
    Grid<int32_t> values(GDALGetRasterXSize(image), GDALGetRasterYSize(image));
    EXPECT_EQ(GDALRasterIO(GDALGetRasterBand(image, index + 1), GF_Read, 0, 0, values.width(),
                           values.height(), values.values().data(), values.width(), values.height(),
                           GDT_Int32, 0, 0),
              CE_None);
    GDALClose(image);
    return values;
  }

  [[nodiscard]] std::vector<Grid<int32_t>> rgba_channels(const nlohmann::json& files) const {
    std::vector<Grid<int32_t>> channels;
    for (const auto& file : files) {
      for (int i = 0; i < 4; ++i) channels.push_back(channel(file, i));
    }
    return channels;
  }

  static bool sum_to_255(const std::vector<Grid<int32_t>>& layers) {
    std::vector<int32_t> sums(layers.at(0).values().size());
    for (const Grid<int32_t>& layer : layers) {
      std::ranges::transform(sums, layer.values(), sums.begin(), std::plus<>());
    }
    return std::ranges::all_of(sums, [](int32_t sum) { return sum == 255; });
  }

  [[nodiscard]] std::vector<double> only_instance(const nlohmann::json& described) const {
    EXPECT_EQ(described["instances"].size(), 1);
    std::ifstream table(folder / "out" / described["instances"].at(0).get<std::string>());
    std::string text;
    std::getline(table, text);
    std::vector<double> numbers;
    while (std::getline(table, text, ',')) numbers.push_back(std::stod(text));
    return numbers;
  }

  static constexpr float quarter_turn = std::numbers::pi_v<float> / 2;
  testing::TempFolder folder;
  std::filesystem::path archive = folder / "world.talus";
  EngineExportOptions options;
};

TEST_F(PaintedExport, UnrealGetsAWeightMapForEachLayer) {
  paint(6);
  const nlohmann::json described = export_to(ExportTarget::unreal);
  std::vector<Grid<int32_t>> layers;
  for (const auto& file : described["tiles"][0]["weights"]) layers.push_back(channel(file));
  EXPECT_EQ(described["tiles"][0]["weights"][2], "weight_clay_2.png");
  EXPECT_TRUE(sum_to_255(layers));
  const int south = described["tiles"][0]["height"].get<int>() - 1;
  EXPECT_THAT((std::array{layers[0](0, south), layers[1](0, south), layers[2](0, south)}),
              ElementsAre(85, 85, 85));
  EXPECT_EQ(layers[3](100, south - 128), 128);
  EXPECT_EQ(layers[5](100, south - 128), 127);
  EXPECT_THAT(only_instance(described),
              Pointwise(DoubleNear(0.01), {0.0, 51200.0, -153600.0, 45000.0, 270.0, 2.0}));
  EXPECT_EQ(described["kinds"][0]["name"], "=\"oak\"\n");
}

TEST_F(PaintedExport, UnityTexelsReachTheEdgesAndTreesAreFractions) {
  paint(6);
  const nlohmann::json described = export_to(ExportTarget::unity);
  const auto layers = rgba_channels(described["tiles"][0]["alphamaps"]);
  EXPECT_TRUE(sum_to_255(layers));
  ASSERT_EQ(layers[5].width(), 256);
  EXPECT_EQ(channel("alphamap1_0_0.png", 1)(255, 0), 255) << "layer 5 is G of texture 1";
  EXPECT_EQ(layers[0](0, 255), 85);
  EXPECT_NEAR(layers[3](50, 255 - 200), 200 * 256 / 255.0, 0.6);
  EXPECT_THAT(only_instance(described),
              Pointwise(DoubleNear(5e-4), {0.0, 0.25, 0.25, 0.75, 3.0 * quarter_turn, 2.0}));
}

TEST_F(PaintedExport, UnityTreesBelongToTheirTile) {
  paint(6);
  options.tile_size = 129;
  const nlohmann::json described = export_to(ExportTarget::unity);
  EXPECT_EQ(described["instances"][0], "trees_0_1.csv");
  EXPECT_THAT(only_instance(described),
              Pointwise(DoubleNear(5e-4), {0.0, 0.5, 0.25, 0.5, 3.0 * quarter_turn, 2.0}));
}

TEST_F(PaintedExport, GodotGetsSplatmapsAndInstancesFromItsOrigin) {
  paint(6);
  const nlohmann::json described = export_to(ExportTarget::godot);
  const auto layers = rgba_channels(described["engine"]["hterrain"]["tiles"][0]["splatmaps"]);
  EXPECT_TRUE(sum_to_255(layers));
  EXPECT_EQ(layers[0](0, 256), 85) << "colour survives where alpha is zero";
  const double south = described["origin"][1].get<double>() - (corner.y + 1536);
  EXPECT_THAT(only_instance(described),
              Pointwise(DoubleNear(1e-3), {0.0, 512.0, 450.0, south, double{quarter_turn}, 2.0}));
}

TEST_F(PaintedExport, ResamplingKeepsSumsAndSeatsInstancesAgain) {
  paint(6);
  options.spacing = 7;
  options.plugin = GodotPlugin::hterrain;
  options.tile_size = 513;
  const nlohmann::json described = export_to(ExportTarget::godot);
  EXPECT_TRUE(sum_to_255(rgba_channels(described["tiles"][0]["splatmaps"])));
  std::vector<uint16_t> codes(size_t{513} * 513);
  std::ifstream(folder / "out/hterrain/height.raw", std::ios::binary)
      .read(reinterpret_cast<char*>(codes.data()), 526338);
  const double code = std::lerp(codes[73], codes[74], 512 / 7.0 - 73);
  EXPECT_NEAR(only_instance(described)[2], 200 + code / 65535 * 1000, 0.0006);
}

TEST_F(PaintedExport, MoreLayersThanTheEngineDrawsAreAnError) {
  paint(9);
  EXPECT_THAT(testing::error_of([&] { export_to(ExportTarget::unity); }),
              HasSubstr("9 layers, but Unity's HDRP draws at most 8"));
  EXPECT_FALSE(std::filesystem::exists(folder / "out"));
  options.max_layers = 12;
  EXPECT_EQ(export_to(ExportTarget::unity)["tiles"][0]["alphamaps"].size(), 3);
}

}  // namespace
}  // namespace talus
