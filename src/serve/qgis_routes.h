#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

#include "export/tile_files.h"
#include "store/tile_store.h"

namespace talus {

/// What QGIS is given in place of a scene's usual files. It draws one level of a globe at a time,
/// with no parent where a tile is absent, and it reads only plain glTF.
/// Safe to use from several threads.
class QgisRoutes {
 public:
  /// Any client gets QGIS's files under this folder.
  static constexpr std::string_view folder = "qgis/";

  /// Whether a request with this User-Agent header is from QGIS.
  [[nodiscard]] static bool is_client(std::string_view user_agent);
  /// Whether QGIS and other clients may get different bytes for a file of this name.
  [[nodiscard]] static bool changes(std::string_view name);
  /// Whether QGIS may get a file of this name where other clients get none.
  [[nodiscard]] static bool adds(std::string_view name) { return name.ends_with(".terrain"); }

  /// For a scene whose ground is this globe's Cesium terrain.
  void add_globe(std::shared_ptr<const TileStore> store) { globe_ = std::move(store); }

  /// As TileFiles::read.
  [[nodiscard]] std::optional<Bytes> read(const TileFiles& usual, std::string_view name) const;

 private:
  [[nodiscard]] const TileFiles& full_levels() const;

  std::shared_ptr<const TileStore> globe_;
  /// Made at the first request, since another program's folder may have to be read for it.
  mutable std::unique_ptr<const TileFiles> full_levels_;
  mutable std::mutex mutex_;
};

}  // namespace talus
