#pragma once

#include <filesystem>
#include <memory>

#include "archive/tile_store.h"

namespace talus {

/// Where a folder that talus cooked keeps its table, index, checksums and cells: an archive whose
/// bodies are the folder's files.
[[nodiscard]] std::filesystem::path folder_records(const std::filesystem::path& folder);

/// As in "7/41/18.terrain".
[[nodiscard]] std::filesystem::path tile_file_name(TileKey key);

[[nodiscard]] std::shared_ptr<const TileStore> open_cesium_folder(
    const std::filesystem::path& folder);

}  // namespace talus
