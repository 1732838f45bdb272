#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/feature.h"

/// Attributes, read as OpenStreetMap's mappers write them.
namespace talus {

/// In lower case. Empty if the feature lacks it.
[[nodiscard]] std::string tag_text(const Feature& feature, std::string_view key);
/// Whether the tag is there, and says anything but no.
[[nodiscard]] bool has_tag(const Feature& feature, std::string_view key);

/// Metres, from text such as `3.5`, `3,5 m`, `350cm`, `10 ft`, `11'6"` or `~4`. A range or a list
/// gives its mean. Nothing for text that is no length, such as `narrow`.
[[nodiscard]] std::optional<double> parse_length(std::string_view text);
/// The first of `keys` that holds a length above zero and no more than `most`. Counts, such as of
/// lanes or storeys, are spelt the same way.
[[nodiscard]] std::optional<double> length_tag(const Feature& feature,
                                               std::initializer_list<std::string_view> keys,
                                               double most);

/// Whether its tags put it under the ground without calling it a tunnel.
[[nodiscard]] bool is_underground(const Feature& feature);
/// Whether the feature is underground, indoors or roofed over. Tags in `ignored` do not count.
[[nodiscard]] bool is_out_of_sight(const Feature& feature,
                                   std::span<const std::string> ignored = {});

}  // namespace talus
