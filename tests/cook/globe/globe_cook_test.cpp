#include "cook/globe/globe_cook.h"

#include <gdal.h>

#include "archive/open_store.h"
#include "core/globe.h"
#include "geometry/tin/indexed_tin.h"
#include "inputs/crs/crs.h"
#include "inputs/gdal/gdal_session.h"
#include "support/fixtures.h"
#include "talus/core/grid.h"

#include <rapidcheck/gtest.h>

#include <random>

namespace talus {
namespace {

struct RandomDem {
  Grid<float> heights;
  std::array<double, 6> transform{};
  std::string crs;

  /// Longitude and latitude, straight from PROJ.
  [[nodiscard]] glm::dvec2 centre(int x, int y) const {
    const glm::dvec2 at(transform[0] + (x + 0.5) * transform[1] + (y + 0.5) * transform[2],
                        transform[3] + (x + 0.5) * transform[4] + (y + 0.5) * transform[5]);
    return Reprojection(crs, wgs84_crs).apply(at);
  }
};

/// Hills with cliffs, one-pixel spikes and voids, on a grid whose centres may lie on tile borders,
/// just beside them, or turned across them.
RandomDem random_dem(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&random](int limit) { return static_cast<int>(random() % limit); };
  RandomDem dem{Grid<float>(1 + below(50), 1 + below(50))};
  const double pixel = 180.0 / (1 << 20) * (1 + below(3));
  const double nudge = std::array{0.0, 1e-7, 1e-3, 0.3}[below(4)];
  dem.crs = below(3) == 0 ? "EPSG:32633" : wgs84_crs;
  dem.transform = dem.crs == wgs84_crs ? std::array{11.25 - pixel * (10.5 + nudge), pixel, 0.0,
                                                    45 + pixel * (7.5 - nudge),     0.0,   -pixel}
                                       : std::array{648'000.0, 8.66, 5.0, 4'984'700.0, 5.0, -8.66};
  const int cliff = below(300);
  for (int y = 0; y < dem.heights.height(); ++y) {
    for (int x = 0; x < dem.heights.width(); ++x) {
      float& height = dem.heights(x, y);
      height = static_cast<float>(800 + 30 * std::sin(x / 5.0) * std::cos(y / 7.0) +
                                  (x + y / 3 > 10 ? cliff : 0));
      if (below(40) == 0) height += static_cast<float>(below(600) - 300);
      if (x + y > 0 && (below(30) == 0 || (x > 30 && y > 30))) height = -9999;
    }
  }
  return dem;
}

std::string write_dem(RandomDem dem, const std::filesystem::path& path) {
  const GdalSession session;
  const int width = dem.heights.width();
  const int height = dem.heights.height();
  GDALDatasetH file = GDALCreate(GDALGetDriverByName("GTiff"), path.c_str(), width, height, 1,
                                 GDT_Float32, nullptr);
  GDALSetGeoTransform(file, dem.transform.data());
  GDALSetProjection(file, describe_crs(dem.crs).horizontal.c_str());
  GDALRasterBandH band = GDALGetRasterBand(file, 1);
  GDALSetRasterNoDataValue(band, -9999);
  EXPECT_EQ(GDALRasterIO(band, GF_Write, 0, 0, width, height, dem.heights.values().data(), width,
                         height, GDT_Float32, 0, 0),
            CE_None);
  GDALClose(file);
  return path.string();
}

IndexedTin decoded_surface(const TileStore& store, TileKey key) {
  const MeshTile tile = store.read_mesh(key);
  return {vertex_positions(tile, {{0, 0}, {1, 1}}), tile.indices, 1};
}

RC_GTEST_PROP(GlobeCook, EveryTileHoldsItsOwnErrorAndEveryLeafTheBound, ()) {
  const RandomDem dem =
      random_dem(*rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<unsigned>())));
  CookOptions options{.max_error = *rc::gen::element(0.05, 0.5, 5.0, 50.0)};
  options.source.fill_distance = 16;
  options.source.geoid = "none";
  const testing::TempFolder folder;
  Summary summary;
  cook_globe(std::vector<SourceFile>{{write_dem(dem, folder / "a.tif")}}, folder / "a.talus",
             options, {.threads = 1}, summary);

  std::vector<glm::dvec3> pixels;
  for (int y = 0; y < dem.heights.height(); ++y) {
    for (int x = 0; x < dem.heights.width(); ++x) {
      if (dem.heights(x, y) != -9999) pixels.emplace_back(dem.centre(x, y), dem.heights(x, y));
    }
  }
  const auto store = open_store(folder / "a.talus");
  RC_ASSERT(store->table().lowest >= 0);
  size_t leaf_checks = 0;
  for (const TileEntry& entry : store->index(Layer::mesh)) {
    const Box2 box = tile_box(globe::root(), entry.key);
    const bool is_leaf = !store->read(Layer::mesh, entry.key.child(0));
    RC_ASSERT(!is_leaf || entry.error <= *options.max_error * (1 + 1e-6));
    RC_ASSERT(entry.error <= globe::level_error(entry.key.level) ||
              summary.number("tiles_beyond_level_error") > 0);
    std::optional<IndexedTin> surface;
    for (const glm::dvec3& pixel : pixels) {
      if (!box.contains(pixel)) continue;
      if (!surface) surface = decoded_surface(*store, entry.key);
      const double error =
          std::abs(surface->locate((glm::dvec2(pixel) - box.low) / box.size()).height - pixel.z);
      if (error > entry.error)
        RC_FAIL(to_string(entry.key) + " is off by " + std::to_string(error));
      leaf_checks += static_cast<size_t>(is_leaf);
    }
  }
  RC_ASSERT(leaf_checks >= pixels.size());
}

}  // namespace
}  // namespace talus
