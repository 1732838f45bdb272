#include "formats/tileset_references.h"

#include "support/fixtures.h"

namespace talus {
namespace {

using ::testing::ElementsAre;

/// A tile's magic, version and length, then `fields`, then `body`.
std::string tile_of(std::string_view magic, std::vector<uint32_t> fields, const std::string& body) {
  fields.insert(fields.begin(), {1, static_cast<uint32_t>(12 + 4 * fields.size() + body.size())});
  std::string tile(magic);
  tile.append(reinterpret_cast<const char*>(fields.data()), 4 * fields.size());
  return tile + body;
}

std::string composite_tile() {
  const std::string json = R"({"images":[{"uri":"a.png"},{"uri":"data:image/png;base64,AA/A"}]})";
  const std::string glb = tile_of("glTF", {static_cast<uint32_t>(json.size()), 0x4e4f534a}, json);
  return tile_of(
      "cmpt", {2},
      tile_of("b3dm", {2, 0, 0, 0}, "{}" + glb) + tile_of("i3dm", {2, 0, 0, 0, 0}, "{}tree.glb  "));
}

TEST(TilesetReferences, AreFoundInEveryPartOfACompositeTile) {
  EXPECT_THAT(tileset_references(bytes_of(composite_tile())), ElementsAre("a.png", "tree.glb"));
}

TEST(TilesetReferences, ATileThatIsCutAnywhereIsReadNoFarther) {
  const std::string whole = composite_tile();
  for (size_t size = 0; size < whole.size(); ++size) {
    const Bytes cut(whole.begin(), whole.begin() + static_cast<ptrdiff_t>(size));
    EXPECT_LE(tileset_references(cut).size(), 2);
  }
}

TEST(TilesetReferences, LeaveOutOtherHostsAndTakeAnyDepth) {
  const std::string deep = std::string(100'000, '[') + R"({"uri":"a.glb"},{"uri":"https://b/c"})" +
                           std::string(100'000, ']');
  EXPECT_THAT(tileset_references(bytes_of(deep)), ElementsAre("a.glb"));
}

}  // namespace
}  // namespace talus
