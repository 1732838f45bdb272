#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "geometry/survey/survey_surface.h"

/// What the names of layers, files and fields say.
namespace talus {

/// In lower case. "C-TOPO_MajorContours2" has "c", "topo", "major" and "contours".
[[nodiscard]] std::vector<std::string> words_in_name(std::string_view name);

/// Whether one of the name's words is among `words`, which are separated by spaces.
[[nodiscard]] bool name_has_word(std::string_view name, std::string_view words);

/// What lines of this name are for. Those without heights can mean less.
[[nodiscard]] std::optional<LineRole> role_in_name(std::string_view name, bool has_heights);

/// Whether lines of this name are ground even if all of them lie at zero, as a coast does.
[[nodiscard]] bool names_ground_lines(std::string_view name);

/// Whether the name is of things whose "height" is their own, as that of trees is.
[[nodiscard]] bool names_standing_things(std::string_view name);

/// Without its folders and its extension.
[[nodiscard]] std::string bare_file_name(const std::string& path);

}  // namespace talus
