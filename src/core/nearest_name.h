#pragma once

#include <span>
#include <string>
#include <string_view>

namespace talus {

/// How many letters must be added, dropped, changed or swapped to turn one name into the other.
/// Case does not count.
[[nodiscard]] size_t name_distance(std::string_view a, std::string_view b);

/// The first of the valid names that is most like `name`. Empty only if there are none.
[[nodiscard]] std::string nearest_name(std::string_view name, std::span<const std::string> valid);

}  // namespace talus
