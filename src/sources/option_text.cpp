#include "sources/option_text.h"

#include <fmt/format.h>

#include <cmath>

namespace talus {
namespace {

template <class Choice>
int number_of_choice(const std::optional<Choice>& choice) {
  return choice ? static_cast<int>(*choice) : -1;
}

}  // namespace

std::string option_text(const HeightmapOptions& options) {
  const glm::dvec2 black_white = options.black_white.value_or(glm::dvec2(NAN));
  const glm::ivec2 raw_size = options.raw_size.value_or(glm::ivec2(0));
  return fmt::format("{} {} {} {} {} {} {} {}", options.pixel_size, black_white.x, black_white.y,
                     raw_size.x, raw_size.y, number_of_choice(options.raw_type),
                     static_cast<int>(options.first_row), number_of_choice(options.rgb_encoding));
}

std::string option_text(const MeshOptions& options) {
  std::string text =
      fmt::format("{} {} {} {} {} {} {:?}", number_of_choice(options.up), options.unit.value_or(0),
                  options.placed, options.keep_strays, options.weld, options.snap_origins,
                  options.offsets.filename().string());
  for (const std::string& pattern : options.include) text += fmt::format(" +{:?}", pattern);
  for (const std::string& pattern : options.exclude) text += fmt::format(" -{:?}", pattern);
  return text;
}

}  // namespace talus
