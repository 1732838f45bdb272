#include "viewer/scene/edit_files.h"

#include <cstdio>

#include "runtime/edits/edits_file.h"
#include "store/tile_store.h"

namespace talus::viewer {
namespace {

/// Writes STEM.edits, or STEM-2.edits and so on: the first name that nothing has.
std::filesystem::path write_new_edits(const std::filesystem::path& stem, ByteView bytes) {
  for (int number = 1;; ++number) {
    std::filesystem::path path = stem;
    path += number == 1 ? ".edits" : fmt::format("-{}.edits", number);
    // "x" takes the name in one step, so that two viewers cannot choose the same.
    if (std::FILE* taken = std::fopen(path.string().c_str(), "wx")) {
      std::fclose(taken);
      replace_file(path, bytes);
      return path;
    }
    if (const int cause = errno; cause != EEXIST)
      fail("{}: cannot be written: {}.", path.string(), std::generic_category().message(cause));
  }
}

}  // namespace

void load_edit_files(const std::vector<Terrain>& terrains, const std::vector<std::string>& files,
                     bool may_be_new) {
  if (files.size() > terrains.size()) fail("--edits is given more often than there are terrains.");
  for (size_t i = 0; i < files.size(); ++i) {
    if (std::ranges::count(files, files[i]) > 1)
      fail("{}: is given for two terrains. Each needs a file of its own.", files[i]);
    const TerrainEditor editor(terrains[i]);
    if (!may_be_new || std::filesystem::exists(files[i]))
      load_edits_file(editor.terrain(), files[i]);
  }
}

EditFile::EditFile(const Terrain& terrain, std::filesystem::path named)
    : editor_(terrain),
      path_(std::move(named)),
      saved_version_(editor_.version()),
      saved_(editor_.save()) {
  if (std::error_code absent; std::filesystem::exists(path_, absent)) on_disk_ = read_file(path_);
}

std::string EditFile::stem() const {
  const auto& store = editor_.terrain().store();
  return store && !store->path().empty() ? store->path().stem().string() : "terrain";
}

void EditFile::save() {
  const uint64_t version = editor_.version();
  std::vector<uint8_t> bytes = editor_.save();
  std::error_code absent;
  if (path_.empty()) {
    path_ = write_new_edits(stem(), bytes);
  } else {
    // Another program may have written it since, and its work must not be lost either.
    if (std::filesystem::exists(path_, absent) && read_file(path_) != on_disk_) {
      fail("{}: has changed since it was read, so it is left as it is.", path_.string());
    }
    replace_file(path_, bytes);
  }
  saved_version_ = version;
  on_disk_ = bytes;
  saved_ = std::move(bytes);
}

std::string EditFile::rescue() {
  if (is_saved()) return {};
  const std::vector<uint8_t> bytes = editor_.save();
  if (bytes == saved_) return {};
  const std::string name = stem() + "-unsaved";
  std::filesystem::path kept;
  try {
    kept = write_new_edits(name, bytes);
  } catch (const Error&) {
    kept = write_new_edits(std::filesystem::temp_directory_path() / name, bytes);
  }
  saved_version_ = editor_.version();
  return fmt::format("The edits that were not saved are in {}. --edits opens them again.",
                     kept.string());
}

}  // namespace talus::viewer
