#include "archive/open_store.h"
#include "imagery/ground_colours.h"
#include "imagery/tiling/imagery_layer.h"
#include "support/fixtures.h"
#include "support/heightfield.h"
#include "support/picture.h"
#include "talus/runtime/imagery.h"

namespace talus::imaging {
namespace {

using testing::quarter_centre;
using testing::quarter_colours;
using testing::write_quarters;

class ImageryLayer : public ::testing::Test {
 protected:
  Imagery make(const std::vector<std::string>& pictures, ImageryOptions options = {}) {
    options.format = ImageFormat::png;
    Summary summary;
    make_layer(pictures, archive, ground_of(archive, options, false), options, {}, summary);
    return Imagery::open(archive).value();
  }

  static glm::u8vec4 colour_at(const Imagery& layer, glm::dvec2 position) {
    const std::optional<TileKey> key =
        layer.tile_showing(layer.key_at(position, layer.finest_level()));
    if (!key) return glm::u8vec4(0);
    const glm::ivec2 pixel = layer.to_pixel(position, *key);
    return decode_picture(layer.read(*key).value())(pixel.x, pixel.y);
  }

  void expect_quarters(const Imagery& layer, const Box2& box) const {
    const GroundColours colours = GroundColours::of_layer(open_store(archive)).value();
    for (const int side : {20, 300}) {
      const Picture sampled = colours.sample(box, {side, side});
      for (int i = 0; i < 4; ++i) {
        EXPECT_EQ(colour_at(layer, quarter_centre(box, i)), quarter_colours[i]);
        EXPECT_EQ(sampled(side * (1 + 2 * (i % 2)) / 4, side * (1 + 2 * (i / 2)) / 4),
                  quarter_colours[i]);
      }
    }
  }

  testing::TempFolder temp;
  std::filesystem::path archive = temp / "a.talus";
};

TEST_F(ImageryLayer, IsFoundByALocalTerrainsPositions) {
  const Box2 box{{-40, 1000}, {160, 1200}};
  testing::write_heightfield(archive, Grid<float>(201, 201), {.south_west = box.low});
  EXPECT_FALSE(Imagery::open(archive));
  EXPECT_FALSE(GroundColours::of_layer(open_store(archive)));

  const Imagery layer = make({write_quarters(temp / "a.png", box, 400)});
  EXPECT_EQ(layer.extent(), box);
  EXPECT_EQ(layer.tiles().back().edge, 0.5);
  expect_quarters(layer, box);
  EXPECT_EQ(colour_at(layer, {5000, 5000}).a, 0);
  const TileKey key = layer.key_at({3, 1100}, layer.finest_level());
  EXPECT_TRUE(layer.box(key).contains({3, 1100}));
  EXPECT_EQ(layer.to_pixel(layer.box(key).low, key), glm::dvec2(0, 256));
}

TEST_F(ImageryLayer, IsFoundByDegreesAcrossTheAntimeridian) {
  const Box2 box{{179.5, -17.5}, {180.5, -16.5}};
  const Imagery layer = make({write_quarters(temp / "a.png", box, 200)}, {.source_crs = wgs84_crs});
  expect_quarters(layer, box);
  expect_quarters(layer, turned_towards(box, -180));
}

TEST_F(ImageryLayer, ACoarsePictureStandsInWhereNoFineOneIs) {
  const Box2 box{{0, 0}, {20000, 20000}};
  const Box2 detail{{100, 100}, {110, 110}};
  const Imagery layer = make({write_quarters(temp / "coarse.png", box, 100),
                              write_quarters(temp / "fine.png", detail, 100)},
                             {.frame = Frame::local});
  EXPECT_LT(layer.tiles().size(), 200U);
  expect_quarters(layer, box);
  expect_quarters(layer, detail);
  const Picture close = GroundColours::of_layer(open_store(archive))
                            ->sample({{15000, 15000}, {15001, 15001}}, {8, 8});
  EXPECT_TRUE(close == Picture(8, 8, quarter_colours[1]));
}

TEST_F(ImageryLayer, LoosePicturesGiveTheColoursOfTheLayer) {
  const Box2 box{{0, 0}, {64, 64}};
  testing::write_heightfield(archive, Grid<float>(129, 129));
  const std::vector pictures{write_quarters(temp / "a.png", box, 64)};
  make(pictures);
  Summary summary;
  const std::shared_ptr<const TileStore> store = open_store(archive);
  const Box2 terrain = store->table().extent;
  const Picture loose =
      GroundColours::of_pictures(pictures, *store, summary).sample(terrain, {64, 64});
  EXPECT_TRUE(loose == GroundColours::of_layer(store)->sample(terrain, {64, 64}));
  EXPECT_EQ(loose(0, 32), quarter_colours[0]);
  EXPECT_EQ(loose(0, 31).a, 0);
}

}  // namespace
}  // namespace talus::imaging
