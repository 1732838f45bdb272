#include "archive/staged_output.h"

#include "core/files.h"
#include "support/fixtures.h"

namespace talus {
namespace {

std::string file_text(const std::filesystem::path& path) {
  return std::string(text_of(read_file(path)));
}

void publish_files(const std::filesystem::path& target, std::initializer_list<const char*> names,
                   bool force = false) {
  StagedFolder staged(target, "test", force);
  for (const char* name : names) staged.write(name, bytes_of("ours"));
  staged.publish();
}

TEST(StagedFile, ReplacesOnlyWhatTalusWrote) {
  const testing::TempFolder folder;
  const auto theirs = folder.write("a.obj", "a week of work");
  EXPECT_THAT(testing::error_of([&] { StagedFile(theirs, "test", false); }),
              ::testing::HasSubstr("--force"));
  for (const bool force : {true, false}) {
    StagedFile staged(theirs, "test", force);
    write_file(staged.path(), bytes_of("ours"));
    staged.publish();
  }
  write_file(StagedFile(theirs, "test", false).path(), bytes_of("never published"));
  EXPECT_EQ(file_text(theirs), "ours");
  EXPECT_TRUE(std::filesystem::remove(folder / ".a.obj.talus-manifest"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(StagedFolder, RemovesItsOwnOldFilesAndKeepsTheUsers) {
  // The current folder cannot be swapped, so it is published file by file.
  for (const bool is_current : {false, true}) {
    const testing::TempFolder folder;
    const auto target = folder / "site";
    const auto start = std::filesystem::current_path();
    publish_files(target, {"old/a", "both"});
    if (is_current) std::filesystem::current_path(target);
    folder.write("site/old/index.html", "theirs");
    publish_files(target, {"new/b", "both"});
    EXPECT_THAT(testing::error_of([&] { publish_files(target, {"old/index.html"}); }),
                ::testing::HasSubstr("did not write"));
    EXPECT_EQ(file_text(is_current ? "new/b" : target / "new/b"), "ours");
    std::filesystem::current_path(start);
    EXPECT_FALSE(std::filesystem::exists(target / "old/a"));
    EXPECT_EQ(file_text(target / "old/index.html"), "theirs");
  }
}

TEST(StagedFolder, NeedsForceForAFolderOfOthers) {
  const testing::TempFolder folder;
  folder.write("photos/cat.jpg", "theirs");
  EXPECT_THAT(testing::error_of([&] { publish_files(folder / "photos", {"a"}); }),
              ::testing::HasSubstr("--force"));
  folder.write("photos/alps/0/0/0.terrain", "another terrain");
  folder.write("photos/9/0/0.terrain", "another tool's tile");
  publish_files(folder / "photos", {"layer.json"}, true);
  EXPECT_TRUE(std::filesystem::exists(folder / "photos/alps/0/0/0.terrain"));
  EXPECT_FALSE(std::filesystem::exists(folder / "photos/9/0/0.terrain"));
  EXPECT_EQ(file_text(folder / "photos/cat.jpg"), "theirs");
}

}  // namespace
}  // namespace talus
