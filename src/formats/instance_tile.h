#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/bytes.h"
#include "talus/formats/paint_tiles.h"

/// The instances layer has tiles only at the height layer's finest level, under the same keys, and
/// only where something stands. docs/reference/formats.md gives the bytes.
namespace talus {

inline constexpr std::array instance_shapes{InstanceShape::conifer, InstanceShape::broadleaf,
                                            InstanceShape::bush, InstanceShape::rock,
                                            InstanceShape::grass};

/// Keeps the order. Rounds positions to 1 mm, turns to 1/65536 of a circle and scales to 1/1024.
[[nodiscard]] Bytes encode_instance_tile(std::span<const Instance> instances);
/// Throws Error if the bytes are damaged, or name a kind from `kind_count` on.
[[nodiscard]] std::vector<Instance> decode_instance_tile(ByteView bytes, size_t kind_count);

/// LayerInfo::details of the instances layer.
[[nodiscard]] std::string encode_instance_details(std::span<const InstanceKind> kinds);
/// Throws Error if the text is damaged.
[[nodiscard]] std::vector<InstanceKind> decode_instance_details(std::string_view details);

}  // namespace talus
