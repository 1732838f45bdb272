#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace talus {

/// JSON for other programs and for people, whose members stay in the order that they were added.
using OrderedJson = nlohmann::ordered_json;

/// Compact text, in which bytes that are not UTF-8 become U+FFFD, and NaN and infinities null.
[[nodiscard]] std::string compact_text(const OrderedJson& value);

}  // namespace talus
