#pragma once

#include <cstdint>

#include "core/feature.h"

/// What a line's attributes say about it, in OpenStreetMap's words.
namespace talus {

enum class SpanKind : uint8_t { none, bridge, tunnel };

[[nodiscard]] SpanKind span_kind(const Feature& feature);

/// Metres: its `width`, or else what is usual for its kind of road, railway or waterway.
[[nodiscard]] double line_width(const Feature& feature);

}  // namespace talus
