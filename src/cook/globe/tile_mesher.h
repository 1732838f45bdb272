#pragma once

#include <algorithm>
#include <functional>

#include "cook/globe/border.h"
#include "core/bytes.h"
#include "geometry/tin/greedy_mesher.h"
#include "talus/formats/terrain_table.h"

namespace talus::globe {

/// A tile, ready to store.
struct CookedTile {
  TileEntry entry;
  Bytes bytes;
};

/// Meshes one globe tile, from a cell's pixels or from its children's vertices.
class TileMesher {
 public:
  /// Both take a tile's u and v.
  using HeightAt = std::function<double(int u, int v)>;
  using NormalAt = std::function<OctNormal(int u, int v)>;

  /// Starts with the borders and the level's regular grid. `borders` must outlive this object.
  TileMesher(TileKey key, const SampleField& field, FieldSquare square, const Borders& borders,
             const HeightAt& height_at);

  [[nodiscard]] GreedyMesher& mesher() { return mesher_; }
  [[nodiscard]] size_t sample_count() const { return contents_.count; }
  /// The largest error of the borders' thinning.
  [[nodiscard]] double border_error() const;
  /// No height between these two can be farther than this from the tile.
  [[nodiscard]] double farthest_from(double lowest, double highest) const {
    return std::max(highest - contents_.lowest, contents_.highest - lowest);
  }

  /// Encodes a mesh that `mesher` gave, and records `error` for it.
  [[nodiscard]] CookedTile finish(QuantizedTin tin, double error, const NormalAt& normal_at,
                                  std::vector<uint8_t> water_mask) const;

 private:
  void add_border(Side side, size_t first, size_t last);

  TileKey key_;
  const Borders& borders_;
  /// The heights of the grid's inner points, row by row.
  std::vector<float> grid_heights_;
  /// The samples in the tile's square. The height range includes the borders and the grid too.
  SquareContents contents_;
  GreedyMesher mesher_;
};

}  // namespace talus::globe
