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

/// The fixed properties of one kind of layer, which the archive, its table and the jobs all
/// consult.
struct LayerKind {
  Layer layer;
  /// Its key in the table.
  std::string_view name;
  /// The command that makes it.
  std::string_view command;
  /// Identifies the job that writes this layer. It is the first of the layers that the command
  /// writes together, and their cells are stored under it.
  Layer job;
  /// The version of the algorithms that make this layer. Raise it when the same inputs give
  /// different tiles. Tiles of an older method version still open, and are remade by the next run.
  int method_version = 1;
  /// Tiles of a method version below this one are reported as stale.
  int oldest_sound_version = 1;

  /// Set for a ground layer. Such layers give a terrain its extent, heights and materials.
  bool is_ground = false;
  /// The layers that this one is made from. It becomes stale when any of them appears, changes or
  /// is removed.
  LayerSet made_from = {};
  /// Set if its tiles lie on the grid of the layer that it is made from. It needs that layer, and
  /// has no CRS of its own to keep.
  bool follows_grid = false;
  /// Set if the layer's height range is computed from its tiles' entries, rather than set by its
  /// job.
  bool heights_from_tiles = false;

  /// Its zstd level in an archive. Tiles are mostly small residuals, on which deeper searches for
  /// matches gain almost nothing.
  int compression = 1;
  /// Set if it can be made in shards, which `merge` joins cell by cell.
  bool has_shards = false;
};

/// Every kind of layer. Each is listed after the ground that it lies on.
[[nodiscard]] std::span<const LayerKind> layer_kinds();
[[nodiscard]] const LayerKind& kind_of(Layer layer);

/// The layers that are written together with `job`, which is the first of them.
[[nodiscard]] std::vector<Layer> layers_of_job(Layer job);
/// The sum of the method versions of the job's layers, which rises when any of them does.
[[nodiscard]] int method_version_of_job(Layer job);

/// Whether running the layer's command again would change it, even from the same sources.
[[nodiscard]] bool is_stale(Layer layer, const LayerInfo& info);

[[nodiscard]] bool has_ground(const TerrainTable& table);

/// Sets the table's datum, extent, heights and materials from its layers'.
void derive_totals(TerrainTable& table);

/// Marks a layer as stale if a layer that it is made from has changed since `before`, unless `job`
/// wrote both.
void mark_stale_layers(TerrainTable& table, const TerrainTable& before, Layer job);

}  // namespace talus
