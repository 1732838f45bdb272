#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "core/fail.h"

namespace talus {

/// Parses JSON and hands it to `read`. Text that is malformed, nested over 64 deep or not what
/// `read` expects gives an Error that starts with `what`.
template <class Read>
auto read_json(std::string_view text, std::string_view what, Read read) {
  const auto limit_depth = [what](int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
    if (depth > 64) fail("{} is nested more than 64 deep", what);
    return true;
  };
  try {
    return read(nlohmann::json::parse(text, limit_depth));
  } catch (const nlohmann::json::exception& error) {
    const std::string_view cause = error.what();
    fail("{} is not valid: {}", what, cause.substr(cause.find(' ') + 1));
  }
}

/// Compact text, in which bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] inline std::string json_text(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace talus
