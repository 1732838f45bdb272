#include <gtest/gtest.h>

#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "core/files.h"
#include "studio.h"
#include "support/fixtures.h"

namespace talus::testing {
namespace {

using viewer::Image;

ViewerOptions showing(Show show) {
  return {.size = {64, 48}, .draw = {.show = show, .shadows = false}};
}

glm::dvec3 normal_in(const glm::u8vec4& pixel) { return glm::dvec3(pixel) / 127.5 - 1.0; }

double degrees_between(const glm::dvec3& a, const glm::dvec3& b) {
  return glm::degrees(std::acos(std::min(glm::dot(glm::normalize(a), glm::normalize(b)), 1.0)));
}

glm::u8vec4 middle_of(const Image& image) { return image(image.width() / 2, image.height() / 2); }

/// The colour at shares of the width and height.
glm::ivec3 colour_at(const Image& image, double x, double y) {
  return image(static_cast<int>(x * image.width()), static_cast<int>(y * image.height()));
}

TEST(Shading, IsTheSameWhateverLevelIsDrawn) {
  // Only the finest level has the ripples: every second sample misses them.
  const auto ripples = [](double x, double) { return 0.5 * x + 0.2 * std::sin(x * 1.5707963); };
  ViewerOptions options = showing(Show::lit);
  options.draw.fov = 2;
  options.draw.sun = glm::dvec2(270, 25);
  options.draw.detail = 0;
  Studio studio({terrain_of(257, ripples)}, options);
  const CameraPose pose{{128, 128, 700}, {128, 128, 64}};

  studio.shot.settings.lod_factor = 1;
  const Image coarse = studio.take(pose);
  studio.shot.settings.show = Show::levels;
  const Image coarse_levels = studio.take(pose);
  studio.shot.settings.lod_factor = 100;
  EXPECT_GT(mean_difference(coarse_levels, studio.take(pose)), 10);
  studio.shot.settings.show = Show::lit;
  EXPECT_LT(mean_difference(coarse, studio.take(pose)), 0.5);

  studio.shot.settings.lod_factor = 1;
  studio.shot.settings.show = Show::normals;
  const Image normals = studio.take(pose);
  double widest = 0;
  for (const glm::u8vec4& pixel : normals.row(20)) {
    widest = std::max(widest, degrees_between(normal_in(pixel), {-0.5, 0, 1}));
  }
  EXPECT_NEAR(widest, 9, 2) << "the ripples must shade although no triangle has them";
}

TEST(Shading, SlopeHoldsUnderAStrongDetailMap) {
  for (const glm::dvec2 slope : {glm::dvec2(0.6, 0), glm::dvec2(-1, 0.7), glm::dvec2(0.5, -3)}) {
    ViewerOptions options = showing(Show::normals);
    options.draw.detail = 6;
    options.size = {256, 192};  // Several repeats of the texture.
    Studio studio({terrain_of(129, [&](double x, double y) { return slope.x * x + slope.y * y; })},
                  options);
    const glm::dvec3 normal = glm::normalize(glm::dvec3(-slope, 1));
    const glm::dvec3 middle(64, 64, 64 * (slope.x + slope.y));
    const Image picture = studio.take({middle + 6.0 * normal, middle});

    glm::dvec3 mean(0);
    double scatter = 0;
    for (const glm::u8vec4& pixel : picture.values()) {
      mean += normal_in(pixel);
      scatter += degrees_between(normal_in(pixel), normal) / (256 * 192);
    }
    EXPECT_GT(scatter, 10) << "the detail must be strong";
    EXPECT_LT(degrees_between(mean, normal), 3);
  }
}

TEST(Shading, HillCastsAShadowAwayFromTheSun) {
  const auto ridge = [](double x, double) { return std::max(30 - 3 * std::abs(x - 64), 0.0); };
  ViewerOptions options = showing(Show::lit);
  options.draw.sun = glm::dvec2(270, 30);
  Studio studio({terrain_of(129, ridge)}, options);
  const CameraPose above{{64, 64, 110}, {64, 64, 0}};
  const Image plain = studio.take(above);
  studio.shot.settings.shadows = true;
  const Image shadowed = studio.take(above);
  EXPECT_NEAR(colour_at(shadowed, 0.2, 0.5).g, colour_at(plain, 0.2, 0.5).g, 5);
  EXPECT_LT(colour_at(shadowed, 0.8, 0.5).g, colour_at(plain, 0.8, 0.5).g - 25);
}

TEST(Precision, TerrainMoved5000KmLooksTheSame) {
  const auto picture_at = [](const glm::dvec3& offset, double nudge) {
    ViewerOptions options{.size = {128, 72}, .water_level = 20 + offset.z};
    options.draw.sun = glm::dvec2(120, 30);
    const Terrain hills = rough_hills(257);
    Studio studio({hills.placed({offset})}, options);
    const glm::dvec3 eye = offset + glm::dvec3(60.3 + nudge, 50.7, *hills.height({60.3, 50.7}) + 4);
    return studio.take({eye, eye + glm::dvec3(10, 8, -2)});
  };
  const Image home = picture_at({0, 0, 0}, 0);
  EXPECT_LT(mean_difference(home, picture_at({3000000.37, 4000000.91, 1000}, 0)), 0.05);
  // A float out there has steps of 25 cm, and this test would see far less.
  EXPECT_GT(mean_difference(home, picture_at({0, 0, 0}, 0.03)), 0.5);
}

TEST(Precision, DepthSeparatesAFootstepAndTheHorizon) {
  // The lower of two sheets is drawn last, and is steep enough to tell by its normal.
  const Terrain upper = terrain_of(33, [](double, double) { return 0; });
  const Terrain lower = terrain_of(33, [](double x, double) { return -0.5 * x; });
  for (const double distance : {0.3, 100000.0}) {
    const glm::dvec3 scale(distance / 8);
    ViewerOptions options = showing(Show::normals);
    options.draw.detail = 0;
    Studio studio(
        {upper.placed({{0, 0, 0}, scale}), lower.placed({{0, 0, -1e-5 * distance}, scale})},
        options);
    const Image picture = studio.take({{0, 2 * distance, distance}, {0, 2 * distance, 0}});
    for (int x = 32; x < 64; ++x)
      EXPECT_LT(degrees_between(normal_in(picture(x, 24)), {0, 0, 1}), 1);
  }
}

TEST(Heightfield, HolesShowTheBackground) {
  const auto pierced = [](double x, double y) {
    return std::hypot(x - 32, y - 32) < 10 ? std::nan("") : 0;
  };
  Studio studio({terrain_of(65, pierced)}, showing(Show::mask));
  const Image mask = studio.take({{32, 32, 50}, {32, 32, 0}});
  EXPECT_EQ(middle_of(mask).r, 0);
  EXPECT_EQ(colour_at(mask, 0.1, 0.5).r, 255);
}

TEST(Heightfield, BlendMapPaintsFoliageGrassSandAndRock) {
  Image map(64, 64, {0, 0, 0, 255});
  for (int y = 0; y < 64; ++y) {
    for (int x = 0; x < 64; ++x) {
      const int quadrant = x / 32 + 2 * (y / 32);
      if (quadrant < 3) map(x, y)[quadrant] = 255;
    }
  }
  const TempFolder folder;
  write_file(folder / "map.png", viewer::encode_png(map, "test"));
  ViewerOptions options = showing(Show::albedo);
  options.blend_map = folder / "map.png";
  Studio studio({terrain_of(65, [](double, double) { return 0; })}, options);
  const Image picture = studio.take({{32, 32, 55}, {32, 32, 0}});

  const glm::ivec3 foliage = colour_at(picture, 0.25, 0.25);
  const glm::ivec3 grass = colour_at(picture, 0.75, 0.25);
  const glm::ivec3 sand = colour_at(picture, 0.25, 0.75);
  const glm::ivec3 rock = colour_at(picture, 0.75, 0.75);
  EXPECT_GT(foliage.g, foliage.r);
  EXPECT_GT(grass.g, std::max(grass.r, foliage.g));
  EXPECT_GT(sand.r, std::max(sand.b + 30, 160));
  EXPECT_NEAR(rock.r, rock.b, 20);
}

TEST(Heightfield, FrozenCullingKeepsTheEarlierSelection) {
  Studio studio({terrain_of(513, [](double, double) { return 0; })}, showing(Show::mask));
  const CameraPose north{{256, 256, 30}, {256, 400, 0}};
  const CameraPose south{{256, 256, 30}, {256, 112, 0}};
  EXPECT_EQ(middle_of(studio.take(south)).r, 255);
  EXPECT_EQ(middle_of(studio.take(north)).r, 255);
  studio.shot.frozen = studio.renderer.camera_view();
  EXPECT_EQ(middle_of(studio.take(south)).r, 0);
}

TEST(Heightfield, SmallCacheGivesCoarserGroundAndSaysSo) {
  ViewerOptions options = showing(Show::mask);
  options.cache_bytes = 3 << 20;
  Studio studio({rough_hills(700)}, options);
  const Image mask = studio.take({{300, 300, 200}, {300, 301, 0}});
  EXPECT_TRUE(studio.renderer.stats().over_budget);
  EXPECT_LE(studio.renderer.stats().cache_bytes, options.cache_bytes);
  for (const glm::u8vec4& pixel : mask.values()) ASSERT_EQ(pixel.r, 255);
}

TEST(Water, ReachesTheHorizonWithNoGapAndMoves) {
  ViewerOptions options = showing(Show::mask);
  options.water_level = 5;
  options.wave_height = 2;
  Studio studio({terrain_of(33, [](double, double) { return 0; })}, options);
  const CameraPose pose{{900, -700, 12}, {1000, -650, 0}};
  const Image mask = studio.take(pose);
  for (int y = 0; y < mask.height(); ++y) {
    for (int x = 0; x < mask.width(); ++x) {
      const double rise = glm::normalize(studio.ray(x, y)).z;
      if (std::abs(rise) < 0.002) continue;
      ASSERT_EQ(mask(x, y).r, rise < 0 ? 255 : 0) << x << ", " << y;
    }
  }
  studio.shot.settings.show = Show::lit;
  const Image before = studio.take(pose);
  studio.shot.seconds = 1.5;
  EXPECT_GT(mean_difference(before, studio.take(pose)), 0.5);
}

TEST(Roads, LieOnCoarseGroundAndHideBehindHills) {
  const auto ridge = [](double, double y) { return std::max(40 - std::abs(y - 128), 0.0); };
  ViewerOptions options = showing(Show::albedo);
  options.roads = {{.lines = {{{0, 60, -0.3}, {256, 60, -0.3}}}, .width = 12}};
  Studio studio({terrain_of(257, ridge)}, options);
  const CameraPose south{{128, 0, 50}, {128, 60, 0}};
  const CameraPose north{{128, 250, 30}, {128, 60, 0}};
  const Image seen = studio.take(south);
  const Image hidden = studio.take(north);
  studio.shot.settings.roads = false;
  EXPECT_NEAR(middle_of(seen).g, middle_of(seen).b, 4);
  EXPECT_GT(mean_difference(seen, studio.take(south)), 1);
  EXPECT_EQ(mean_difference(hidden, studio.take(north)), 0);
}

}  // namespace
}  // namespace talus::testing
