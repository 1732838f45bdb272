#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

#include "core/fail.h"

namespace talus::vctr {

using Json = nlohmann::json;

/// Parses an object. Throws an Error that names `what` if it is none, or nests too deep to copy.
[[nodiscard]] inline Json parse_object(std::string_view text, std::string_view what) {
  constexpr int max_nesting = 200;
  int depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') in_string = !in_string;
    if (in_string && c == '\\') ++i;
    if (in_string) continue;
    if (c == ']' || c == '}') --depth;
    if ((c == '[' || c == '{') && ++depth > max_nesting) {
      fail("the {} nests more than {} deep", what, max_nesting);
    }
  }
  Json json = Json::parse(text, nullptr, false);
  if (!json.is_object()) fail("the {} is not a JSON object", what);
  return json;
}

}  // namespace talus::vctr
