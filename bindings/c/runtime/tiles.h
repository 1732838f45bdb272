#pragma once

#include <variant>

#include "lists.h"
#include "talus/runtime/tile_buffers.h"
#include "talus/runtime/view.h"

/// Tiles to draw, and the cameras that choose them.
namespace talus::c {

using AnyTile =
    std::variant<std::shared_ptr<const HeightBuffers>, std::shared_ptr<const MeshBuffers>>;

/// It points into `tile`.
[[nodiscard]] talus_tile tile_of(const AnyTile& tile);
void add_buffers(const AnyTile& tile, Items<talus_tile_buffers>& items);

[[nodiscard]] BufferOptions buffer_options(const talus_stream_settings& settings);
[[nodiscard]] View view_of(const talus_camera& camera);

}  // namespace talus::c
