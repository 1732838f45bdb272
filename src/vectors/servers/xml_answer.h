#pragma once

#include <cstdint>
#include <optional>
#include <pugixml.hpp>
#include <string_view>
#include <vector>

namespace talus::servers {

/// Throws a Refusal if the answer is not XML, has a root of another name, or reports an error.
/// `wanted` is what it should be, as in "a list of layers".
[[nodiscard]] pugi::xml_document parse_xml_answer(std::string_view answer, std::string_view root,
                                                  std::string_view wanted);

/// Without the prefix of its namespace.
[[nodiscard]] std::string_view local_name(std::string_view name);

/// The elements with this local name, at any depth.
[[nodiscard]] std::vector<pugi::xml_node> elements_named(pugi::xml_node within,
                                                         std::string_view name);

/// Nothing for "unknown", or anything else that is no count.
[[nodiscard]] std::optional<int64_t> count_in_text(std::string_view text);

}  // namespace talus::servers
