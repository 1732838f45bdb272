#pragma once

#include <filesystem>
#include <optional>

#include <vector>
#include "archive/archive_file.h"
#include "archive/manifest.h"

/// Works out what version 0.1 did not store from what it did.
namespace talus::first_release {

/// Where version 0.1 listed a folder's files. The list has no checksums.
inline constexpr std::string_view file_list = ".talus/files";

/// The files in that list. They may have been edited since, so only `force` may remove them.
[[nodiscard]] std::vector<std::string> listed_files(const std::filesystem::path& folder);

/// Fills in each layer's extent, heights and materials, which version 0.1 kept only for the terrain
/// as a whole.
void share_out_totals(TerrainTable& table, const ArchiveFile& file);

/// Builds a manifest for a Cesium folder that version 0.1 cooked, from the tile checksums in its
/// records. Returns nothing for any other folder.
[[nodiscard]] std::optional<Manifest> manifest_of_cooked_folder(
    const std::filesystem::path& folder);

}  // namespace talus::first_release
