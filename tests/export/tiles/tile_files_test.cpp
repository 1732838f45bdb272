#include "export/tile_files.h"

#include "support/fixtures.h"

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

TEST(FolderFiles, ReadsNothingHiddenOrOutside) {
  const testing::TempFolder temp;
  const auto outside = temp.write("site-private/notes.txt", "private");
  temp.write("site/a/b.txt", "public");
  temp.write("site/.hidden", "private");
  std::filesystem::create_symlink(outside, temp / "site/link.txt");
  const FolderFiles files(temp / "site/");

  EXPECT_EQ(files.read("a/b.txt"), bytes_from("public"));
  EXPECT_THAT(files.names(), ::testing::ElementsAre("a/b.txt"));
  for (const std::string& name : std::vector<std::string>{
           "../site-private/notes.txt", "a/../../site-private/notes.txt", outside.string(),
           ".hidden", "link.txt", "a", "", std::string("a/b.txt\0x", 9)}) {
    EXPECT_FALSE(files.read(name)) << name;
  }
}

}  // namespace
}  // namespace talus
