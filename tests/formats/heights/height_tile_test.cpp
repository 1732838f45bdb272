#include <map>
#include <random>

#include "formats/height_pyramid.h"
#include "formats/terrain_rgb.h"
#include "support/fixtures.h"
#include "talus/core/error.h"

namespace talus {
namespace {

using ::testing::HasSubstr;

/// Every node of a generated heightfield.
struct Pyramid {
  HeightfieldLayout layout;
  HeightWindow window;
  std::map<TileKey, HeightNode> nodes;

  Pyramid(glm::ivec2 size, const std::function<int32_t(int, int)>& code, bool with_holes = false) {
    layout = {.spacing = {2, 3}, .size = size};
    window.codes = {size.x, size.y};
    if (with_holes) window.holes = {size.x, size.y};
    for (int y = 0; y < size.y; ++y) {
      for (int x = 0; x < size.x; ++x) {
        window.codes(x, y) = code(x, y);
        if (with_holes) window.holes(x, y) = x < 40 && (x + y) % 7 == 0 ? 1 : 0;
      }
    }
    build({});
  }

  const HeightNode* build(TileKey key) {
    if (!layout.has_tile(key)) return nullptr;
    if (key.level == layout.depth()) return &(nodes[key] = make_finest_node(layout, key, window));
    const std::array children{build(key.child(0)), build(key.child(1)), build(key.child(2)),
                              build(key.child(3))};
    return &(nodes[key] = make_parent_node(layout, key, children));
  }
};

const Pyramid& rough_pyramid() {
  std::mt19937 random(7);
  static const Pyramid pyramid(
      {600, 263}, [&](int x, int y) { return 40 * x - 9 * y + static_cast<int>(random() % 900); },
      true);
  return pyramid;
}

TEST(HeightfieldLayout, CoversAnySize) {
  EXPECT_EQ((HeightfieldLayout{.size = {257, 2}}.depth()), 0);
  const HeightfieldLayout layout{.size = {258, 1025}};
  EXPECT_EQ(layout.depth(), 2);
  EXPECT_EQ(layout.tile_count(2), glm::ivec2(2, 4));
  EXPECT_EQ(layout.used_samples({2, 1, 3}), glm::ivec2(2, 257));
  EXPECT_EQ(layout.used_samples({0, 0, 0}), glm::ivec2(66, 257));
  EXPECT_EQ(decode_heightfield_layout(encode_heightfield_layout(layout)), layout);
  EXPECT_THAT(testing::error_of([] { (void)heightfield_layout({}, "a.talus"); }),
              HasSubstr("talus bake"));
}

TEST(HeightTile, RoundTripsAtEveryLevel) {
  const Pyramid& pyramid = rough_pyramid();
  for (const auto& [key, node] : pyramid.nodes) {
    EXPECT_TRUE(decode_height_tile(node.height_bytes()) == node.heights) << to_string(key);
    EXPECT_TRUE(decode_normal_tile(node.normal_bytes(), node.heights, pyramid.layout) ==
                node.normals);
  }
}

TEST(HeightTile, RoundTripsExtremesAndMultiples) {
  std::mt19937 random(1);
  for (const int32_t unit : {0, 1, 100, max_height_code}) {
    const Pyramid pyramid({31, 18}, [&](int, int) { return unit * (int(random() % 3) - 1); });
    const HeightNode& node = pyramid.nodes.at({});
    EXPECT_TRUE(decode_height_tile(node.height_bytes()) == node.heights) << unit;
    EXPECT_LE(node.height_bytes().size(), 18 + 31 * 18) << "one byte a used sample";
  }
}

TEST(HeightTile, StoredBytesKeepTheirMeaning) {
  const Bytes bytes{1, 0, 2, 0, 2, 0, 0xe8, 3, 0, 0, 5, 0, 0, 0, 0, 1, 0, 0, 0, 2, 3, 8};
  const HeightTile tile = decode_height_tile(bytes);
  EXPECT_EQ(tile.codes(0, 0), 1000);
  EXPECT_EQ(tile.codes(1, 0), 1005);
  EXPECT_EQ(tile.codes(0, 1), 990);
  EXPECT_EQ(tile.codes(256, 256), 1015);
}

TEST(HeightTile, RefusesEveryTruncation) {
  const Pyramid pyramid({5, 4}, [](int x, int y) { return x * x * 300 - y; });
  const HeightNode& node = pyramid.nodes.at({});
  const Bytes heights = node.height_bytes();
  for (auto end = heights.begin(); end != heights.end(); ++end) {
    EXPECT_THROW((void)decode_height_tile(Bytes(heights.begin(), end)), Error);
  }
  const Bytes normals = node.normal_bytes();
  for (auto end = normals.begin(); end != normals.end(); ++end) {
    EXPECT_THROW((void)decode_normal_tile(Bytes(normals.begin(), end), node.heights, {}), Error);
  }
}

TEST(HeightPyramid, CoarseLevelsAreExactSubsamples) {
  const Pyramid& pyramid = rough_pyramid();
  int wrong = 0;
  for (const auto& [key, node] : pyramid.nodes) {
    for (int y = 0; y < height_tile_samples; y += 2) {
      for (int x = 0; x < height_tile_samples; ++x) {
        const glm::ivec2 at = pyramid.layout.finest_sample(key, {x, y});
        wrong += int(node.heights.codes(x, y) != pyramid.window.codes(at.x, at.y));
        wrong += int(node.heights.is_hole(x, y) != (pyramid.window.holes(at.x, at.y) != 0));
      }
    }
  }
  EXPECT_EQ(wrong, 0);
}

TEST(HeightPyramid, RangesAndErrorsBoundTheFinestGround) {
  const Pyramid& pyramid = rough_pyramid();
  const HeightfieldLayout& layout = pyramid.layout;
  const HeightNode& root = pyramid.nodes.at({});
  const int stride = layout.stride(0);
  double worst = 0;
  int outside = 0;
  for (int y = 0; y < layout.size.y; ++y) {
    for (int x = 0; x < layout.size.x; ++x) {
      const glm::ivec2 quad = glm::min(glm::ivec2(x, y), layout.size - 2) / stride;
      const glm::dvec2 low = layout.finest_sample({}, quad);
      const glm::dvec2 part =
          (glm::dvec2(x, y) - low) / (glm::dvec2(layout.finest_sample({}, quad + 1)) - low);
      const auto corner = [&](int i) { return root.heights.codes(quad.x + i % 2, quad.y + i / 2); };
      const int32_t code = pyramid.window.codes(x, y);
      worst =
          std::max(worst, std::abs(code - height_in_quad<double>(corner(0), corner(1), corner(2),
                                                                 corner(3), part.x, part.y)));
      const CodeRange range = root.heights.ranges(quad.x / 16, quad.y / 16);
      outside += int(code < range.low || code > range.high);
    }
  }
  EXPECT_EQ(outside, 0);
  EXPECT_GE(root.entry.error, worst * layout.step);
  EXPECT_LE(root.entry.error, 2.5 * worst * layout.step);
  const auto [low, high] = std::ranges::minmax(pyramid.window.codes.values());
  EXPECT_NEAR(root.entry.lowest, low * layout.step, 1e-4);
  EXPECT_EQ(root.spans.size(), 7);
  EXPECT_EQ(root.spans.back(), high - low);
}

TEST(NormalTile, NeighboursAgreeOnTheirBorder) {
  const auto& nodes = rough_pyramid().nodes;
  for (int i = 0; i < height_tile_samples; ++i) {
    ASSERT_EQ(nodes.at({2, 0, 0}).normals(256, i), nodes.at({2, 1, 0}).normals(0, i));
    ASSERT_EQ(nodes.at({2, 2, 0}).normals(i, 256), nodes.at({2, 2, 1}).normals(i, 0));
    ASSERT_EQ(nodes.at({1, 0, 0}).normals(256, i), nodes.at({1, 1, 0}).normals(0, i));
  }
}

TEST(NormalTile, APlaneHasItsNormalEverywhere) {
  const Pyramid pyramid({300, 20}, [](int x, int y) { return 100 * x - 60 * y; });
  const OctNormal expected = encode_normal({-0.5, 0.2, 1});
  for (const auto& [key, node] : pyramid.nodes) {
    EXPECT_EQ(std::ranges::count(node.normals.values(), expected), 257 * 257);
    EXPECT_NEAR(node.entry.error, 0.005, 1e-6);
  }
}

TEST(TerrainRgb, MatchesThePublishedExamples) {
  EXPECT_EQ(encode_rgb_height(0, RgbEncoding::mapbox), (Rgb{1, 134, 160}));
  EXPECT_DOUBLE_EQ(decode_rgb_height({1, 150, 136}, RgbEncoding::mapbox), 407.2);
  EXPECT_EQ(encode_rgb_height(2523.266, RgbEncoding::terrarium), (Rgb{137, 219, 68}));
  EXPECT_EQ(decode_rgb_height({137, 219, 68}, RgbEncoding::terrarium), 2523.265625);
  EXPECT_EQ(encode_rgb_height(-1e9, RgbEncoding::mapbox), (Rgb{0, 0, 0}));
}

}  // namespace
}  // namespace talus
