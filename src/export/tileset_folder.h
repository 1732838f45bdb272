#pragma once

#include <deque>
#include <filesystem>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "export/tile_files.h"

namespace talus {

/// The files of a 3D Tiles folder that belong to its tileset: those that tileset.json leads to, and
/// those that talus wrote with it. Anything else there may be private.
///
/// A tile is read for its references only when a file is asked for that nothing has named yet.
class TilesetFolder final : public TileFiles {
 public:
  explicit TilesetFolder(const std::filesystem::path& folder);

  [[nodiscard]] std::vector<std::string> names() const override;
  [[nodiscard]] std::optional<Bytes> read(std::string_view name) const override;

 private:
  [[nodiscard]] bool belongs(const std::string& name) const;
  void add(const std::string& name) const;
  void follow(const std::string& name) const;

  FolderFiles files_;
  mutable std::mutex mutex_;
  mutable std::set<std::string> known_;
  /// The files in `known_` whose own references have not been followed yet.
  mutable std::deque<std::string> unread_;
};

}  // namespace talus
