#pragma once

#include "bake/bake_plan.h"
#include "bake/sampled_heights.h"
#include "core/counts.h"
#include "sources/stack/ground_samples.h"

namespace talus {

/// The side of a cell, in finest quads.
inline constexpr int bake_cell_quads = 4 * height_tile_quads;

/// Samples with no ground in any source: those that were filled, and those too far from data for
/// it.
inline constexpr Counter samples_filled("samples_filled");
inline constexpr Counter samples_far_from_data("samples_far_from_data");

/// How a sample came to have its height. Each kind is farther from the data than the one before.
enum class SampleKind : uint8_t { measured, in_small_void, filled, eased };

/// The ground in and around a cell. The counts and the error are of the cell's own samples.
struct CellHeights {
  /// Filled, so every height is finite.
  SampledHeights sampled;
  /// For each sample of the window. Empty if all are measured.
  Grid<SampleKind> kinds = {};
  SourceError error = {};
  Counts counts = {};
  Reach reach = Reach::own;

  /// x and y count within the window. `weight` is as in HeightSample.
  void mark_unmeasured(int x, int y, float weight, bool in_small_void);
  /// Empty, or 1 for each sample of this kind or a later one.
  [[nodiscard]] Grid<uint8_t> mask_from(SampleKind first) const;
};

/// Turns a plan's sources into heights at its samples. A sample's height is the same whichever cell
/// asks for it. Safe to use from several threads.
class CellSampler {
 public:
  /// `plan` must outlive it. `scratch` is a folder for temporary files.
  CellSampler(const BakePlan& plan, const std::filesystem::path& scratch, const RunOptions& run);

  /// The samples of `own` and, as far as the terrain reaches, `margin` more all round.
  [[nodiscard]] CellHeights sample(const Window& own, int margin) const;
  /// Changes when the sources that `sample` would read do, if it turns out to have this reach.
  [[nodiscard]] uint64_t fingerprint(const Window& own, int margin, Reach reach) const;
  /// Roughly the work of `sample`, in pixels.
  [[nodiscard]] double cost(const Window& own) const;
  /// The most memory that `sample` takes.
  [[nodiscard]] uint64_t memory(int margin) const;

 private:
  /// False where the only source can give its heights at the samples by itself, which is faster.
  [[nodiscard]] bool resamples() const { return !plan_.first_pixel && lone_meshes() == nullptr; }
  [[nodiscard]] const FaceCells* lone_meshes() const {
    return meshes_.size() == 1 ? meshes_.front().get() : nullptr;
  }
  [[nodiscard]] SampledHeights measure_lone_source(const Window& window, const Window& own,
                                                   CellHeights& tally) const;
  void fill(CellHeights& ground) const;
  /// The samples from which the gaps in `window` are filled.
  [[nodiscard]] Window surroundings_of(const Window& window) const;
  [[nodiscard]] Window terrain() const { return {0, 0, plan_.layout.size.x, plan_.layout.size.y}; }

  const BakePlan& plan_;
  /// The largest of the sources'.
  int fill_distance_ = 0;
  RepairedSources meshes_;
  GroundSamples ground_;
};

}  // namespace talus
