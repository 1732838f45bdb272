#pragma once

#include <cmath>
#include <concepts>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/fail.h"

namespace talus {

/// Text that is malformed or nested too deep gives an Error that starts with `what`. Depth is
/// limited because copying and printing a value recurse.
[[nodiscard]] nlohmann::json parse_json(std::string_view text, std::string_view what,
                                        int max_depth = 64);

/// What the JSON library's exception says, without its code.
[[nodiscard]] std::string json_complaint(const nlohmann::json::exception& error);

/// Parses JSON and hands it to `read`. Text that is malformed, nested over 64 deep or not what
/// `read` expects gives an Error that starts with `what`.
template <class Read>
auto read_json(std::string_view text, std::string_view what, Read read) {
  try {
    return read(parse_json(text, what));
  } catch (const nlohmann::json::exception& error) {
    fail("{} is not valid: {}", what, json_complaint(error));
  }
}

/// The member `key`, or null.
[[nodiscard]] const nlohmann::json& json_member(const nlohmann::json& object, const char* key);

/// Compact text, in which bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string json_text(const nlohmann::json& value);

/// The value, if it is a whole number that `T` holds. Read every integer through this, because
/// the library's own conversion is a bare cast: it wraps, and is undefined for a huge real number.
template <std::integral T>
[[nodiscard]] std::optional<T> json_integer_if(const nlohmann::json& value) {
  const auto if_it_fits = [](auto whole) {
    return std::in_range<T>(whole) ? std::optional(static_cast<T>(whole)) : std::nullopt;
  };
  if (value.is_number_unsigned()) return if_it_fits(value.get<uint64_t>());
  if (value.is_number_integer()) return if_it_fits(value.get<int64_t>());
  if (!value.is_number_float()) return std::nullopt;
  const auto real = value.get<double>();
  // Beyond 2^53, the number that was written may have been rounded.
  if (!(std::abs(real) < 0x1p53) || real != std::floor(real)) return std::nullopt;
  return if_it_fits(static_cast<int64_t>(real));
}

/// As json_integer_if, but anything else gives an Error that names the member `key`.
template <std::integral T>
[[nodiscard]] T json_integer(const nlohmann::json& value, std::string_view key) {
  const std::optional<T> whole = json_integer_if<T>(value);
  if (!whole) {
    fail("\"{}\" has {:.40}, which is not a whole number from {} to {}", key, json_text(value),
         std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
  }
  return *whole;
}

}  // namespace talus
