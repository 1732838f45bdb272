#pragma once

#include <functional>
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

/// Takes talus's outputs out of the sources that a search of `folder` gave, or a job would read
/// back its own results. They stay if there is nothing else, since the folder was then named for
/// their sake. Returns a note for the user, or nothing if it took none. Throws an Error for an
/// output that has changed, which may be the same with overviews added, or new ground under its
/// name.
[[nodiscard]] std::string drop_outputs(const std::string& folder, std::vector<FoundPath>& found);

/// The names in a local folder that could change what a search of it finds.
[[nodiscard]] std::vector<std::string> names_to_search(const std::string& folder);

}  // namespace talus
