#pragma once

#include <string>
#include <string_view>

namespace talus {

/// The text of the built-in rules "shape" or "osm", as a rules file. Throws Error for other names.
[[nodiscard]] std::string built_in_rules(std::string_view name);

}  // namespace talus
