#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/tile_store.h"

namespace talus {

class PackedStore;

/// An archive or a Cesium folder as the files that a TileSource hands over, each made when it is
/// asked for. They name no folder of this machine. Safe to use from several threads.
class RuntimeFiles {
 public:
  explicit RuntimeFiles(const std::shared_ptr<const TileStore>& store);

  [[nodiscard]] std::vector<std::string> names() const;
  /// Nothing for a name that `names` lacks. Throws Error if the terrain is damaged.
  [[nodiscard]] std::optional<Bytes> read(std::string_view name) const;

 private:
  [[nodiscard]] Bytes index_file(Layer layer) const;

  std::shared_ptr<const PackedStore> store_;
};

/// Whether such files were written to this folder.
[[nodiscard]] bool holds_runtime_files(const std::filesystem::path& folder);

/// Replaces the texture of each material and painted layer with what `change` makes of it.
void change_textures(TerrainTable& table, std::string (*change)(const std::string&));

}  // namespace talus
