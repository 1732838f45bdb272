#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace talus {

struct FoundPath {
  /// As GDAL takes it.
  std::string path;
  /// Set for an export, a drape or anything else that talus made from a terrain.
  bool is_output = false;
  int depth = 0;
  /// Set for an output that is no longer as talus wrote it.
  bool has_changed = false;
};

/// The files under a folder, which may be in a zip: in name order, and without hidden ones or those
/// that talus works in. A folder that `is_whole` accepts is listed, and not entered. The search is
/// recorded as an input. Throws an Error if folders and zips are nested too deep.
[[nodiscard]] std::vector<FoundPath> search_folder(
    const FoundPath& folder, const std::function<bool(const std::string&)>& is_whole);

/// Whether `path` ends as that of a zip or tar file does.
[[nodiscard]] bool has_pack_name(const std::string& path);

/// The path by which a zip or tar file is a folder, or nothing for any other file. Throws an Error
/// if it holds nothing that can be read, which calls it `shown` if that is given.
[[nodiscard]] std::optional<std::string> inside_archive(const std::string& path,
                                                        const std::string& shown = {});

/// Removes talus's own outputs from the sources found in `folder`, so that a job does not read back
/// its own results. If the folder holds nothing else they stay, since the user must have meant
/// them. Returns a note for the user, or empty text if none was removed. Throws an Error for an
/// output that has changed, since it could be either the same data with overviews added or new
/// ground under the old name.
[[nodiscard]] std::string drop_outputs(const std::string& folder, std::vector<FoundPath>& found);

/// The names in a local folder that could change what a search of it finds.
[[nodiscard]] std::vector<std::string> names_to_search(const std::string& folder);

}  // namespace talus
