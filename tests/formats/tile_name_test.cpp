#include "formats/tile_name.h"

#include <gtest/gtest.h>

namespace talus {
namespace {

TEST(TileNames, OnlyTheExactSpellingNamesATile) {
  EXPECT_EQ(parse_tile_name("7/41/18.terrain", ".terrain"), (TileKey{7, 41, 18}));
  EXPECT_EQ(parse_tile_name("0/1/0.glb", ".glb"), (TileKey{0, 1, 0}));
  for (const char* name :
       {"", ".glb", "1/1.glb", "1/1/1/1.glb", "01/1/1.glb", "1/-1/1.glb", "1.1.1.glb", "1/4/0.glb",
        "1/0/2.glb", "64/0/0.glb", "1/99999999999/0.glb", "1/1/1.png"}) {
    EXPECT_FALSE(parse_tile_name(name, ".glb")) << name;
  }
}

}  // namespace
}  // namespace talus
