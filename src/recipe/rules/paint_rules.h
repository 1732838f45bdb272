#pragma once

#include <filesystem>
#include <string>

#include "inputs/files/download.h"
#include "paint/rules.h"

namespace talus::recipes {

/// The rules that `talus paint` applies: those of the file, or built-in ones if it is empty, with
/// their data downloaded and checked. `osm`, if not empty, is the source that they know as "osm".
[[nodiscard]] painting::Rules load_paint_rules(const std::filesystem::path& rules_file,
                                               const std::string& osm, Downloads& downloads,
                                               Summary& summary);

}  // namespace talus::recipes
