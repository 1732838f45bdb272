#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "talus/formats/terrain_table.h"

namespace talus {

class LayerSet {
 public:
  constexpr LayerSet(std::initializer_list<Layer> layers = {}) {
    for (const Layer layer : layers) bits_ |= 1U << static_cast<unsigned>(layer);
  }
  [[nodiscard]] constexpr bool contains(Layer layer) const {
    return ((bits_ >> static_cast<unsigned>(layer)) & 1U) != 0;
  }

 private:
  uint32_t bits_ = 0;
};

/// All that the archive, its table and the jobs round them know of one kind of layer.
struct LayerKind {
  Layer layer;
  /// Its key in the table.
  std::string_view name;
  /// The command that makes it.
  std::string_view command;
  /// The first of the layers that the command writes together, which names their cells.
  Layer job;
  /// Raise it when the same inputs give other tiles. Tiles of older rules still open, but are
  /// reported as stale and remade by the next run.
  int method_version = 1;

  /// Ground gives a terrain its extent, heights and materials.
  bool is_ground = false;
  /// When one of these appears, changes or goes, this layer becomes stale.
  LayerSet made_from = {};
  /// Set if its tiles lie on the grid of the layer that it is made from. It needs that layer, and
  /// has no CRS of its own to keep.
  bool follows_grid = false;
  /// Set if its height range is that of its tiles' entries, and not for its job to state.
  bool heights_from_tiles = false;

  /// Its zstd level in an archive. Tiles are mostly small residuals, on which deeper searches for
  /// matches gain almost nothing.
  int compression = 1;
  /// Set if it can be made in shards, which `merge` joins cell by cell.
  bool has_shards = false;
};

/// Each comes after those that it is made from.
[[nodiscard]] std::span<const LayerKind> layer_kinds();
[[nodiscard]] const LayerKind& kind_of(Layer layer);

/// The layers that are written together with `job`, which is the first of them.
[[nodiscard]] std::vector<Layer> layers_of_job(Layer job);
/// A number that rises with the rules of any of those.
[[nodiscard]] int method_version_of_job(Layer job);

/// Whether running the layer's command again would change it, even from the same sources.
[[nodiscard]] bool is_stale(Layer layer, const LayerInfo& info);

[[nodiscard]] bool has_ground(const TerrainTable& table);

/// Sets the table's datum, extent, heights and materials from its layers'.
void derive_totals(TerrainTable& table);

/// Marks as stale each layer made from one that is not as it was `before`, unless `job` wrote both.
void mark_stale_layers(TerrainTable& table, const TerrainTable& before, Layer job);

}  // namespace talus
