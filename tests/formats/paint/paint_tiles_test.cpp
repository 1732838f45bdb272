#include <random>

#include "formats/instance_tile.h"
#include "formats/splat_tile.h"
#include "support/fixtures.h"
#include "talus/core/error.h"

namespace talus {
namespace {

using testing::error_of;
using ::testing::HasSubstr;

SplatTile random_splat_tile() {
  std::mt19937 random(1);
  SplatTile tile{std::vector<Grid<uint8_t>>(16)};
  for (const int layer : {2, 9, 15}) tile.layers[layer] = Grid<uint8_t>(257, 257);
  for (size_t i = 0; i < tile.layers[2].values().size(); ++i) {
    const unsigned first = random() % 256;
    const unsigned second = random() % (256 - first);
    tile.layers[2].values()[i] = first;
    tile.layers[9].values()[i] = second;
    tile.layers[15].values()[i] = 255 - first - second;
  }
  return tile;
}

TEST(SplatTileCodec, KeepsEveryWeight) {
  const SplatTile tile = random_splat_tile();
  EXPECT_TRUE(decode_splat_tile(encode_splat_tile(tile)) == tile);
}

TEST(SplatTileCodec, OneLayerTakesFourBytes) {
  const SplatTile tile{{{}, Grid<uint8_t>(257, 257, 255), {}}};
  EXPECT_EQ(encode_splat_tile(tile), (Bytes{1, 3, 2, 0}));
  EXPECT_TRUE(decode_splat_tile(Bytes{1, 3, 2, 0}) == tile);
}

TEST(SplatTileCodec, RefusesDamage) {
  const Bytes whole = encode_splat_tile(random_splat_tile());
  for (const size_t size : {size_t{0}, size_t{3}, size_t{4}, whole.size() / 2, whole.size() - 1}) {
    const Bytes cut(whole.begin(), whole.begin() + static_cast<ptrdiff_t>(size));
    EXPECT_THROW((void)decode_splat_tile(cut), Error);
  }
  Bytes overdrawn = whole;
  overdrawn[4] = overdrawn[4 + 257 * 257] = 200;
  EXPECT_THAT(error_of([&] { (void)decode_splat_tile(overdrawn); }), HasSubstr("more than 255"));
  EXPECT_THROW((void)decode_splat_tile(Bytes{1, 2, 4, 0}), Error);
  EXPECT_THROW((void)decode_splat_tile(Bytes{1, 17, 1, 0}), Error);
}

TEST(InstanceTileCodec, KeepsMillimetresFarFromTheOrigin) {
  const std::vector<Instance> instances{{{500000.001, 5200123.456, -3.21}, 1.5F, 0.75F, 1},
                                        {{500511.999, 5200000.002, 2940.5}, 6.2F, 2.5F, 0}};
  const Bytes bytes = encode_instance_tile(instances);
  const std::vector<Instance> decoded = decode_instance_tile(bytes, 2);
  ASSERT_EQ(decoded.size(), 2);
  for (size_t i = 0; i < 2; ++i) {
    EXPECT_TRUE(decoded[i].position == instances[i].position);
    EXPECT_NEAR(decoded[i].turn, instances[i].turn, 1e-4);
    EXPECT_EQ(decoded[i].scale, instances[i].scale);
    EXPECT_EQ(decoded[i].kind, instances[i].kind);
  }
  EXPECT_THAT(error_of([&] { (void)decode_instance_tile(bytes, 1); }), HasSubstr("kind 1"));
  for (auto end = bytes.begin(); end != bytes.end(); ++end) {
    EXPECT_THROW((void)decode_instance_tile(Bytes(bytes.begin(), end), 2), Error);
  }
}

TEST(PaintDetails, KeepNamesAsText) {
  const std::vector<Material> layers{{"\"Höhe\"</b>", 2.5, "a b.png", {0.1, 0.2, 0.3}}};
  EXPECT_TRUE(decode_splat_details(encode_splat_details(layers)) == layers);
  const std::vector<InstanceKind> kinds{
      {"oak\n", InstanceShape::broadleaf, 12, {0, 1, 0}, "/Game/Oak"}};
  EXPECT_TRUE(decode_instance_details(encode_instance_details(kinds)) == kinds);
  EXPECT_THROW((void)decode_splat_details(R"({"layers":[{"name":3}]})"), Error);
}

}  // namespace
}  // namespace talus
