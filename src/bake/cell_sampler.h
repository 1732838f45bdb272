#pragma once

#include <map>
#include <mutex>

#include "bake/bake_plan.h"
#include "bake/sampled_heights.h"
#include "core/counts.h"
#include "sources/mesh_cells/mesh_cells.h"

namespace talus {

/// The side of a cell, in finest quads.
inline constexpr int bake_cell_quads = 4 * height_tile_quads;

/// Samples with no ground in any source: those that were filled, and those too far from data for
/// it.
inline constexpr Counter samples_filled("samples_filled");
inline constexpr Counter samples_far_from_data("samples_far_from_data");

/// The ground in and around a cell. The counts and the error are of the cell's own samples.
struct CellHeights {
  /// Filled, so every height is finite.
  SampledHeights sampled;
  /// Empty, or 1 for each sample of the window that no source has ground at.
  Grid<uint8_t> gaps;
  SourceError error;
  Counts counts;
  /// Whether any height depends on CellSampler::outside_height.
  bool eased = false;
  /// Whether a void was filled, in the samples or in the pixels under them.
  bool filled = false;
};

/// Turns a plan's sources into heights at its samples. A sample's height is the same whichever cell
/// asks for it. Safe to use from several threads.
class CellSampler {
 public:
  /// `plan` and `run` must outlive it. `scratch` is a folder for temporary files.
  CellSampler(const BakePlan& plan, const SourceOptions& options,
              const std::filesystem::path& scratch, const RunOptions& run);

  /// The samples of `own` and, as far as the terrain reaches, `margin` more all round.
  [[nodiscard]] CellHeights sample(const Window& own, int margin) const;
  /// Changes when the sources that `sample` would read do. Reads none of them.
  [[nodiscard]] uint64_t fingerprint(const Window& own, int margin, Fill fill) const;
  /// Roughly the work of `sample`, in pixels.
  [[nodiscard]] double cost(const Window& own) const;
  /// The most memory that `sample` takes.
  [[nodiscard]] uint64_t memory(int margin) const;

  /// The height that the ground eases towards far from any data. Unless the options give it, the
  /// first call reads every raster to find the lowest ground.
  [[nodiscard]] double outside_height() const;

 private:
  [[nodiscard]] SampledHeights measure(const Window& window, const Window& own,
                                       CellHeights& tally) const;
  void fill(CellHeights& ground) const;
  [[nodiscard]] Window terrain() const { return {0, 0, plan_.layout.size.x, plan_.layout.size.y}; }
  /// Resampled rasters are filled on their own pixels, where --fill-distance is counted.
  [[nodiscard]] bool fills_on_pixels() const { return !plan_.first_pixel && !meshes_; }

  const BakePlan& plan_;
  const RunOptions& run_;
  int fill_distance_;
  std::optional<MeshCells> meshes_;
  mutable std::mutex mutex_;
  mutable std::optional<double> outside_height_;
};

}  // namespace talus
