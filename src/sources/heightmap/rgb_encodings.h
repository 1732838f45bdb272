#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "sources/heightmap/colour_image.h"
#include "talus/formats/rgb_encoding.h"

namespace talus {

/// As --rgb-encoding takes it.
[[nodiscard]] std::string_view name_of_encoding(RgbEncoding encoding);
[[nodiscard]] std::optional<RgbEncoding> encoding_named(std::string_view name);
/// As `talus info` shows it.
[[nodiscard]] std::string_view title_of_encoding(RgbEncoding encoding);

/// NaN for a transparent pixel, and for the codes that stand for no height.
[[nodiscard]] float height_of_colour(Rgba colour, RgbEncoding encoding);

/// The one encoding in which `tiles` hold heights on Earth. `middle` is their longitude and
/// latitude. Throws an Error that asks for --rgb-encoding if several fit, or none.
[[nodiscard]] RgbEncoding encoding_that_fits(std::span<const std::string> tiles, glm::dvec2 middle,
                                             const std::string& folder);

}  // namespace talus
