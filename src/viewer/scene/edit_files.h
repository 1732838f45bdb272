#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "talus/runtime/edits.h"

namespace talus::viewer {

/// Loads ViewerOptions::edits, one file for each terrain in turn. With `may_be_new`, a file that
/// does not exist is passed over. Throws an Error that names any that cannot be loaded.
void load_edit_files(const std::vector<Terrain>& terrains, const std::vector<std::string>& files,
                     bool may_be_new);

/// Where one heightfield's edits are saved. It replaces only the file that the user named, and only
/// when asked to save.
class EditFile {
 public:
  /// Without a `named` file, the first save makes a new one in the current folder.
  EditFile(const Terrain& terrain, std::filesystem::path named);

  [[nodiscard]] bool is_saved() const { return editor_.version() == saved_version_; }
  /// Throws an Error that names the file if it cannot be written.
  void save();
  /// Puts any unsaved edits in a new file, and returns a sentence that says where, or nothing.
  [[nodiscard]] std::string rescue();
  /// Empty until it is named or first saved.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  [[nodiscard]] std::string stem() const;

  TerrainEditor editor_;
  std::filesystem::path path_;
  uint64_t saved_version_;
  /// The edits and the file, as they were when last loaded or saved.
  std::vector<uint8_t> saved_;
  std::vector<uint8_t> on_disk_;
};

}  // namespace talus::viewer
