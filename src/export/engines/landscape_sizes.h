#pragma once

#include <glm/vec2.hpp>
#include <optional>

/// The sizes that Unreal's New Landscape dialog takes.
namespace talus {

/// How a Landscape is divided.
struct LandscapeSize {
  int section_quads = 63;
  /// Along each side of a component: 1 or 2.
  int sections = 2;
  glm::ivec2 components{1};

  [[nodiscard]] glm::ivec2 samples() const { return components * section_quads * sections + 1; }
  /// Whether every version's dialog keeps these numbers when they are typed in. It cuts a side to
  /// 8191 quads, and in Unreal 4 to 32 components.
  [[nodiscard]] bool can_be_typed() const;
};

/// The smallest Landscape that holds `samples` and can be typed in, if any does.
[[nodiscard]] std::optional<LandscapeSize> landscape_holding(glm::ivec2 samples);
/// Such a Landscape of exactly `samples` a side, if there is one.
[[nodiscard]] std::optional<LandscapeSize> square_landscape(int samples);

/// The height files of an export, all of one size.
struct LandscapeTiles {
  /// Each tile's if they share their edges, and otherwise the one that they make together.
  LandscapeSize landscape;
  glm::ivec2 samples{0};
  glm::ivec2 count{1};
};

/// Tiles that share their edges and are each a Landscape. `tile_size` is zero, to choose one, or
/// has a square_landscape.
[[nodiscard]] LandscapeTiles landscapes_covering(glm::ivec2 samples, int tile_size);

/// Tiles that make exactly one Landscape when they are laid side by side, of `tile_size` if that
/// does, and otherwise about as many. Nothing if no Landscape is so large.
[[nodiscard]] std::optional<LandscapeTiles> landscape_in_pieces(glm::ivec2 samples, int tile_size);

}  // namespace talus
