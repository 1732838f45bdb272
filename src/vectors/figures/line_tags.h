#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "core/feature.h"

/// What a line's attributes say about it, in OpenStreetMap's words.
namespace talus {

enum class SpanKind : uint8_t { none, bridge, tunnel };

[[nodiscard]] SpanKind span_kind(const Feature& feature);

/// Metres: its `width`, or else what is usual for its kind of road, railway or waterway.
[[nodiscard]] double line_width(const Feature& feature);

/// Metres: the attribute `name` itself, or its entry in `widths` if that has any.
[[nodiscard]] std::optional<double> width_from_attribute(
    const Feature& feature, const std::string& name, const std::map<std::string, double>& widths);

}  // namespace talus
