#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include "vectors/text/json_part.h"

namespace talus::servers {

/// Keeps the order of a feature's fields.
using Json = nlohmann::ordered_json;

/// An object. Throws a Refusal if the answer is none, or reports an error. `wanted` is what it
/// should be, as in "a list of layers".
[[nodiscard]] Json parse_json_answer(std::string_view answer, std::string_view wanted);

/// Text as it is, a number in figures, and anything else as empty.
[[nodiscard]] std::string json_words(const Json& value);

/// The address of the answer's link to its next page, or empty.
[[nodiscard]] std::string next_link(const Json& answer);

}  // namespace talus::servers
