// Programs that were compiled with smaller or larger structs than the library's.
#include <array>
#include <cstring>

#include "c_api/runtime/c_support.h"

namespace talus::testing {
namespace {

using ::testing::Each;

constexpr uint8_t untouched = 0xab;

template <class T>
T filled_with_rubbish() {
  T value;
  std::memset(&value, untouched, sizeof value);
  return value;
}

template <class T>
std::vector<uint8_t> bytes_from(const T& value, size_t offset) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(&value);
  return {bytes + offset, bytes + sizeof value};
}

TEST(CSizes, NothingIsWrittenPastASmallerStruct) {
  const talus_terrain terrain = c_slope(5);
  auto details = filled_with_rubbish<talus_terrain_details>();
  const size_t size = details.struct_size = offsetof(talus_terrain_details, vertical_datum);
  TALUS_EXPECT_OK(talus_terrain_detail(terrain, &details));
  EXPECT_EQ(details.struct_size, size);
  EXPECT_EQ(details.scale[2], 1);
  EXPECT_THAT(bytes_from(details, size), Each(untouched));
}

TEST(CSizes, WhatASmallerStructLacksHasItsDefault) {
  auto options = filled_with_rubbish<talus_terrain_options>();
  const talus_terrain_options moved{offsetof(talus_terrain_options, scale), 0, 0, {100, 0, 7}};
  std::memcpy(&options, &moved, moved.struct_size);
  talus_terrain_info info{sizeof info};
  TALUS_EXPECT_OK(talus_terrain_describe(c_slope(11, &options), &info));
  EXPECT_EQ(glm::make_vec3(info.high), glm::dvec3(110, 10, 8));
}

TEST(CSizes, ItemsLieAtTheCallersSize) {
  const talus_terrain terrain = c_slope(11);
  const std::array<talus_ray, 2> rays{{{{0, 5, 9}, {0, 0, -1}}, {{10, 5, 9}, {0, 0, -1}}}};

  auto distances = filled_with_rubbish<std::array<double, 4>>();
  TALUS_EXPECT_OK(talus_terrain_ray_hits(
      terrain, rays.data(), 2, reinterpret_cast<talus_hit*>(distances.data()), sizeof(double), 2));
  EXPECT_NEAR(distances[0], 9, 1e-6);
  EXPECT_NEAR(distances[1], 8, 1e-6);
  EXPECT_THAT(bytes_from(distances, 2 * sizeof(double)), Each(untouched));

  struct LaterHit {
    talus_hit hit;
    double added;
  };
  auto later = filled_with_rubbish<std::array<LaterHit, 2>>();
  TALUS_EXPECT_OK(
      talus_terrain_ray_hits(terrain, rays.data(), 2, &later[0].hit, sizeof(LaterHit), 2));
  EXPECT_NEAR(later[1].hit.distance, 8, 1e-6);
  EXPECT_EQ(later[1].added, 0);

  CList<talus_tile_key> keys;
  TALUS_EXPECT_OK(
      talus_terrain_tiles(c_slope(300), TALUS_LAYER_SURFACE, sizeof(talus_tile_key), keys.out()));
  ASSERT_EQ(keys.size(), 5U);
  EXPECT_EQ(keys[4], (int64_t{1} << 58) | (1 << 29) | 1);
}

TEST(CSizes, ItemsAreReadAtTheCallersSize) {
  const std::array<float, 4> heights{};
  const std::array<const char*, 4> names_and_textures{"sand", nullptr, "clay", "clay.png"};
  const talus_grid grid{sizeof grid,
                        heights.data(),
                        4,
                        {2, 2},
                        {},
                        reinterpret_cast<const talus_material*>(names_and_textures.data()),
                        2 * sizeof(char*),
                        2};
  talus_terrain terrain{};
  TALUS_EXPECT_OK(talus_terrain_from_grid(&grid, nullptr, &terrain));
  CList<talus_material> materials;
  TALUS_EXPECT_OK(talus_terrain_materials(terrain, sizeof(talus_material), materials.out()));
  ASSERT_EQ(materials.size(), 2U);
  EXPECT_STREQ(materials[1].texture, "clay.png");
  EXPECT_EQ(materials[1].texture_repeat, 4);
}

TEST(CSizes, SizesThatNoStructHasAreRefused) {
  const talus_terrain terrain = c_slope(5);
  for (const size_t size : {size_t{0}, sizeof(void*), size_t{21}, ~size_t{0} - 7}) {
    talus_terrain_details details{size};
    EXPECT_EQ(talus_terrain_detail(terrain, &details), TALUS_INVALID_ARGUMENT) << size;
  }
  auto list = filled_with_rubbish<talus_list>();
  EXPECT_EQ(talus_terrain_tiles(terrain, 0, 0, &list), TALUS_INVALID_ARGUMENT);
  EXPECT_THAT(bytes_from(list, 0), Each(0));
}

TEST(CLists, OneOutlivesItsTerrainAndIsFreedOnce) {
  talus_terrain terrain{};
  TALUS_EXPECT_OK(talus_terrain_open(every_layer, nullptr, &terrain));
  talus_list list{};
  TALUS_EXPECT_OK(talus_terrain_materials(terrain, sizeof(talus_material), &list));
  TALUS_EXPECT_OK(talus_terrain_close(terrain));
  EXPECT_STREQ(static_cast<const talus_material*>(list.items)[2].name, "forest");
  talus_list copy = list;
  TALUS_EXPECT_OK(talus_list_free(&list));
  TALUS_EXPECT_OK(talus_list_free(&list));
  EXPECT_EQ(talus_list_free(&copy), TALUS_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace talus::testing
