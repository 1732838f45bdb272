#include "export/tile_files.h"

#include "support/fixtures.h"

namespace talus {
namespace {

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
