#pragma once

#include <filesystem>
#include <optional>

#include <vector>
#include "archive/archive_file.h"
#include "archive/manifest.h"

/// Works out what version 0.1 did not store from what it did.
namespace talus::first_release {

/// Its list of a folder's files, which has no checksums.
inline constexpr std::string_view file_list = ".talus/files";

/// The files in that list. They may have been edited since, so only `force` may remove them.
[[nodiscard]] std::vector<std::string> listed_files(const std::filesystem::path& folder);

/// It kept an extent, heights and materials only for the terrain as a whole.
void share_out_totals(TerrainTable& table, const ArchiveFile& file);

/// A Cesium folder that it cooked has its tiles' checksums in its records. Nothing for any other.
[[nodiscard]] std::optional<Manifest> manifest_of_cooked_folder(
    const std::filesystem::path& folder);

}  // namespace talus::first_release
