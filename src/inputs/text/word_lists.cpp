#include "inputs/text/word_lists.h"

#include <fmt/core.h>

#include <algorithm>

namespace talus {

bool is_one_of(std::string_view word, std::string_view words) {
  return !word.empty() &&
         fmt::format(" {} ", words).find(fmt::format(" {} ", word)) != std::string::npos;
}

std::string first_few(std::span<const std::string> names) {
  const size_t shown = std::min<size_t>(names.size(), 6);
  std::string text;
  for (size_t i = 0; i < shown; ++i) text += (i > 0 ? ", " : "") + names[i];
  return names.size() > shown ? fmt::format("{} and {} more", text, names.size() - shown) : text;
}

}  // namespace talus
