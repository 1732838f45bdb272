#pragma once

#include <string_view>

#include "core/fail.h"
#include "formats/json.h"

namespace talus::vctr {

using Json = nlohmann::json;

/// Parses an object. Throws an Error that names `what` if it is none, or nests too deep to copy.
[[nodiscard]] inline Json parse_object(std::string_view text, std::string_view what) {
  constexpr int max_nesting = 200;
  Json json = parse_json(text, fmt::format("the {}", what), max_nesting);
  if (!json.is_object()) fail("the {} is not a JSON object", what);
  return json;
}

}  // namespace talus::vctr
