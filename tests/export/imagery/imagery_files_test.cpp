#include "export/imagery/imagery_files.h"

#include <cstdlib>

#include "archive/open_store.h"
#include "imagery/tiling/imagery_layer.h"
#include "support/fixtures.h"
#include "support/heightfield.h"
#include "support/picture.h"
#include "webmap/mercator.h"
#include "webmap/tile_json.h"

namespace talus {
namespace {

using testing::quarter_centre;
using testing::quarter_colours;
using testing::write_quarters;

class PageImagery : public ::testing::Test {
 protected:
  void SetUp() override { setenv("TALUS_CACHE", (temp / "cache").c_str(), 1); }
  void TearDown() override { unsetenv("TALUS_CACHE"); }

  void open(const std::vector<std::string>& pictures, ImageryOptions options = {}) {
    options.format = ImageFormat::png;
    imaging::make_layer(pictures, archive, imaging::ground_of(archive, options, false), options, {},
                        summary);
    store = open_store(archive);
    to_globe = placement_of(*store, "none", summary);
    files = imagery_files(store, to_globe);
  }

  [[nodiscard]] WebTileset tileset() const {
    return WebTileset::from_json(text_of(files->read("tiles.json").value()));
  }

  [[nodiscard]] glm::ivec4 colour_at(glm::dvec2 position) const {
    std::array place{glm::dvec3(position, 0)};
    if (to_globe) to_globe(place);
    const int zoom = tileset().max_zoom;
    const glm::dvec2 map = glm::fract(mercator::to_map(place[0])) * std::ldexp(1.0, zoom);
    const glm::ivec2 tile = map;
    const glm::ivec2 pixel = glm::fract(map) * 256.0;
    const Bytes file = files->read(tileset().tile_name({zoom, tile.x, tile.y})).value();
    return decode_picture(file)(pixel.x, pixel.y);
  }

  /// Also a pixel and a half from where the quarters meet.
  void expect_quarters(const Box2& box, double pixel, int tolerance = 2) const {
    for (int i = 0; i < 4; ++i) {
      const glm::dvec2 centre = quarter_centre(box, i);
      for (const glm::dvec2 point :
           {centre, box.centre() + glm::sign(centre - box.centre()) * 1.5 * pixel}) {
        const glm::ivec4 off = glm::abs(colour_at(point) - glm::ivec4(quarter_colours[i]));
        EXPECT_LE(std::max({off.r, off.g, off.b, off.a}), tolerance) << i;
      }
    }
  }

  void expect_every_tile() const {
    uint64_t inside = 0;
    for (int zoom = 0; zoom <= tileset().max_zoom; ++zoom)
      inside += mercator::tiles_over(tileset().bounds, zoom).count();
    EXPECT_EQ(files->names().size(), inside + 1);
    for (const std::string& name : files->names()) EXPECT_TRUE(files->read(name)) << name;
    EXPECT_FALSE(files->read("3/0/0.png"));
    EXPECT_FALSE(files->read("0/0/0.webp"));
  }

  testing::TempFolder temp;
  std::filesystem::path archive = temp / "a.talus";
  Summary summary;
  std::shared_ptr<const TileStore> store;
  LocalToGlobe to_globe;
  std::unique_ptr<TileFiles> files;
};

TEST_F(PageImagery, LiesWhereThePageDrawsALocalTerrain) {
  // No CRS, a turned grid in the far north, and the antimeridian.
  for (const auto& [crs, corner] : {std::pair<std::string, glm::dvec2>{"", {7, -30}},
                                    {"EPSG:32633", {300000, 7800000}},
                                    {"EPSG:32760", {819350, 8117900}}}) {
    SCOPED_TRACE(crs);
    std::filesystem::remove(archive);
    const Box2 box{corner, corner + 200.0};
    testing::write_heightfield(archive, Grid<float>(201, 201),
                               {.south_west = corner, .crs = describe_crs(crs).horizontal});
    EXPECT_EQ(imagery_files(open_store(archive), {}), nullptr);
    open({write_quarters(temp / "a.png", box.grown(100), 400)});
    expect_quarters(box, 1);
    expect_every_tile();
    // The picture is twice as wide as the ground.
    const Box2 bounds = tileset().bounds;
    EXPECT_LT(bounds.size().y * globe::metres_per_degree, 230);
  }
}

TEST_F(PageImagery, IsTransparentBetweenAGlobesPictures) {
  const Box2 west{{15, 47}, {15.01, 47.01}};
  const Box2 east{{15.1, 47}, {15.11, 47.01}};
  open({write_quarters(temp / "a.png", west, 100), write_quarters(temp / "b.png", east, 100)},
       {.source_crs = wgs84_crs});
  expect_quarters(east, 1e-4);
  EXPECT_EQ(colour_at({15.055, 47.005}).a, 0);
  expect_every_tile();
}

TEST_F(PageImagery, ListsFewTilesForPicturesFarApart) {
  const Box2 west{{15, 47}, {15.001, 47.001}};
  const Box2 east{{25, 37}, {25.001, 37.001}};
  open({write_quarters(temp / "a.png", west, 100), write_quarters(temp / "b.png", east, 100)},
       {.source_crs = wgs84_crs});
  const std::vector<std::string> names = files->names();
  EXPECT_LT(names.size(), 200U);
  for (const TileEntry& entry : store->index(Layer::imagery))
    EXPECT_THAT(names, ::testing::Contains(tileset().tile_name(with_rows_reversed(entry.key))));
  EXPECT_EQ(colour_at({20, 40}).a, 0);
}

TEST_F(PageImagery, TakesLoosePicturesAndLeavesTheTerrainAlone) {
  const Box2 box{{0, 0}, {128, 128}};
  testing::write_heightfield(archive, Grid<float>(129, 129));
  store = open_store(archive);
  to_globe = placement_of(*store, "none", summary);
  files = picture_files({write_quarters(temp / "a.png", box, 128)}, store, to_globe, summary);
  EXPECT_EQ(tileset().format, ImageFormat::webp);
  expect_quarters(box, 10, 6);
  EXPECT_FALSE(store->replaced());

  const std::string far = write_quarters(temp / "far.png", {{900, 900}, {990, 990}}, 16);
  EXPECT_THAT(
      testing::error_of([&] { std::ignore = picture_files({far}, store, to_globe, summary); }),
      ::testing::HasSubstr("far.png: misses the terrain"));
}

}  // namespace
}  // namespace talus
