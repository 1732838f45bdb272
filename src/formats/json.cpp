#include "formats/json.h"

namespace talus {
namespace {

/// The parser's callback could tell, but would make its time grow with the square of a list's
/// length.
bool nests_deeper_than(std::string_view text, int max_depth) {
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i) {
        if (text[i] == '\\') ++i;
      }
    }
    if (c == ']' || c == '}') --depth;
    if ((c == '[' || c == '{') && ++depth > max_depth) return true;
  }
  return false;
}

}  // namespace

nlohmann::json parse_json(std::string_view text, std::string_view what, int max_depth) {
  if (nests_deeper_than(text, max_depth)) fail("{} is nested more than {} deep", what, max_depth);
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    fail("{} is not valid: {}", what, json_complaint(error));
  }
}

std::string json_complaint(const nlohmann::json::exception& error) {
  constexpr size_t longest = 200;
  const std::string_view text = error.what();
  return std::string(text.substr(text.find(' ') + 1, longest));
}

const nlohmann::json& json_member(const nlohmann::json& object, const char* key) {
  static const nlohmann::json nothing;
  const auto found = object.find(key);
  return found == object.end() ? nothing : *found;
}

std::string json_text(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace talus
