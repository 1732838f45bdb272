#include "archive/working_copy.h"

#include "archive/open_store.h"
#include "archive/sqlite.h"
#include "core/files.h"
#include "formats/layer_kinds.h"
#include "support/fixtures.h"

namespace talus {
namespace {

using testing::error_of;
using ::testing::HasSubstr;
using testing::TempFolder;

void put_text(WorkingCopy& working_copy, TileKey key, std::string_view text) {
  const PackedTile tile =
      working_copy.pack(working_copy.job(), {key, 1, 2, 3, 4, 5}, bytes_of(text));
  working_copy.put_cell({key, 9}, bytes_of("summary"), {&tile, 1});
}

void publish_text(const std::filesystem::path& path, Layer layer, std::string_view text) {
  WorkingCopy working_copy(path, {layer, Frame::globe});
  put_text(working_copy, {}, text);
  working_copy.publish();
}

std::string stored_text(const TileStore& store, Layer layer) {
  return std::string(text_of(store.read(layer, {}).value_or(Bytes())));
}

class BothOutputs : public ::testing::TestWithParam<const char*> {
 protected:
  TempFolder folder;
  std::filesystem::path path = folder / GetParam();
};
INSTANTIATE_TEST_SUITE_P(Draft, BothOutputs, ::testing::Values("a.talus", "tiles"),
                         [](const auto& test) { return test.index == 0 ? "Archive" : "Folder"; });

TEST_P(BothOutputs, KeepsTilesAndMeasuresAndLeavesNothingElse) {
  publish_text(path, Layer::mesh, "first");
  const auto store = open_store(path);
  EXPECT_EQ(stored_text(*store, Layer::mesh), "first");
  EXPECT_EQ(store->index(Layer::mesh).at(0).highest, 4);
  EXPECT_EQ(store->read(Layer::mesh, {1, 0, 0}), std::nullopt);
  EXPECT_THAT(store->container_faults(), ::testing::IsEmpty());
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST_P(BothOutputs, AnUnfinishedRunLeavesTheEarlierOutputAndIsTakenUp) {
  publish_text(path, Layer::mesh, "first");
  {
    WorkingCopy working_copy(path, {Layer::mesh, Frame::globe});
    put_text(working_copy, {}, "second");
    EXPECT_THAT(error_of([&] { publish_text(path, Layer::mesh, "rival"); }),
                HasSubstr("another talus is writing it"));
  }
  const auto before = open_store(path);
  EXPECT_EQ(stored_text(*before, Layer::mesh), "first");
  EXPECT_FALSE(before->replaced());
  EXPECT_TRUE(WorkingCopy(path, {Layer::mesh, Frame::globe}).publish());
  EXPECT_TRUE(before->replaced());
  EXPECT_EQ(stored_text(*open_store(path), Layer::mesh), "second");
  EXPECT_FALSE(WorkingCopy(path, {Layer::mesh, Frame::globe}).publish());
}

TEST_P(BothOutputs, AFirstRunThatStoppedIsCalledUnfinished) {
  {
    WorkingCopy working_copy(path, {Layer::mesh, Frame::globe});
    put_text(working_copy, {}, "part");
  }
  EXPECT_THAT(error_of([&] { static_cast<void>(open_store(path)); }), HasSubstr("is unfinished"));
}

TEST_P(BothOutputs, AnyFlippedByteInATileIsCaughtAndTheCellIsDropped) {
  const std::string text = "a tile too short to compress";
  publish_text(path, Layer::mesh, text);
  const std::filesystem::path file = is_archive_path(path) ? path : path / "0/0/0.terrain";
  const Bytes sound = read_file(file);
  const size_t size = open_store(path)->index(Layer::mesh).at(0).stored_size;
  const size_t end = text_of(sound).find(text) + text.size();
  for (size_t i = end - size; i < end; ++i) {
    Bytes damaged = sound;
    damaged.at(i) ^= 0x10;
    write_file(file, damaged);
    EXPECT_THAT(error_of([&] { stored_text(*open_store(path), Layer::mesh); }),
                HasSubstr("tile 0/0/0: it fails its checksum"));
  }
  // In a folder, a damaged tile cannot be told from an edited one.
  const WorkingCopyOptions mending{.frame = Frame::globe, .force = !is_archive_path(path)};
  EXPECT_THAT(WorkingCopy(path, mending).cells(), ::testing::IsEmpty());
}

TEST(Archive, AnOpenReaderKeepsSeeingTheOldTerrain) {
  const TempFolder folder;
  publish_text(folder / "a.talus", Layer::mesh, "old");
  const auto store = open_store(folder / "a.talus");
  publish_text(folder / "a.talus", Layer::mesh, "new");
  EXPECT_EQ(stored_text(*store, Layer::mesh), "old");
}

TEST(Archive, KeepsOtherLayersAndMarksDependentOnesStale) {
  const TempFolder folder;
  const auto path = folder / "a.talus";
  publish_text(path, Layer::height, "ground");
  publish_text(path, Layer::splat, "paint");
  publish_text(path, Layer::height, "ground");
  EXPECT_FALSE(open_store(path)->table().layers.at(Layer::splat).stale);
  publish_text(path, Layer::height, "other ground");
  const auto store = open_store(path);
  EXPECT_TRUE(is_stale(Layer::splat, store->table().layers.at(Layer::splat)));
  EXPECT_EQ(stored_text(*store, Layer::splat), "paint");
  EXPECT_THAT(error_of([&] { WorkingCopy(path, {Layer::mesh, Frame::local}); }),
              HasSubstr("is in the globe frame"));
}

TEST(Archive, NoticesAChangedIndexAndANewerFormat) {
  const TempFolder folder;
  const auto path = folder / "a.talus";
  publish_text(path, Layer::mesh, "tile");
  sql::Database(path, sql::Database::Mode::write, "").run("UPDATE tiles SET error = 0");
  EXPECT_THAT(open_store(path)->container_faults(),
              ::testing::ElementsAre(HasSubstr("index of the mesh layer")));
  sql::Database(path, sql::Database::Mode::write, "").run("PRAGMA user_version = 2");
  EXPECT_THAT(error_of([&] { static_cast<void>(open_store(path)); }),
              HasSubstr("Use a newer talus"));
}

}  // namespace
}  // namespace talus
