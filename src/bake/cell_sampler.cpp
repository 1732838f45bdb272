#include "bake/cell_sampler.h"

#include "bake/source_samples.h"
#include "core/fail.h"
#include "core/hash.h"
#include "geometry/fill.h"

namespace talus {
namespace {

/// The smallest window that holds every NaN of the window.
Window window_of_gaps(const SampledHeights& sampled) {
  glm::ivec2 first(sampled.window.width, sampled.window.height);
  glm::ivec2 last(-1);
  const auto is_gap = [](float height) { return std::isnan(height); };
  for (int y = 0; y < sampled.window.height; ++y) {
    const std::span<const float> row = sampled.heights.row(y);
    // Counting vectorises; searching does not.
    if (std::ranges::count_if(row, is_gap) == 0) continue;
    const auto west = std::ranges::find_if(row, is_gap) - row.begin();
    const auto east = row.rend() - std::find_if(row.rbegin(), row.rend(), is_gap) - 1;
    first = glm::min(first, glm::ivec2(west, y));
    last = glm::max(last, glm::ivec2(east, y));
  }
  return {sampled.window.x + first.x, sampled.window.y + first.y, last.x - first.x + 1,
          last.y - first.y + 1};
}

/// How each sample of a window came to be, in CellHeights::gaps until the cell is counted.
enum GapKind : uint8_t { no_gap, filled_gap, eased_gap };

void count_gaps(CellHeights& ground, const Window& own) {
  if (ground.gaps.empty()) return;
  const Window& window = ground.sampled.window;
  int64_t filled = 0;
  int64_t eased = 0;
  for (int y = own.y; y < own.y + own.height; ++y) {
    const auto row = ground.gaps.row(y - window.y).subspan(own.x - window.x, own.width);
    filled += std::ranges::count(row, filled_gap);
    eased += std::ranges::count(row, eased_gap);
  }
  samples_filled.add(ground.counts, filled);
  samples_far_from_data.add(ground.counts, eased);
  for (uint8_t& gap : ground.gaps.values()) gap = gap == no_gap ? 0 : 1;
}

/// Finishes the samples that no source measured, given the weight of data in each.
class GapFinisher {
 public:
  GapFinisher(CellHeights& ground, const CellSampler& sampler)
      : ground_(ground), sampler_(sampler) {}

  /// `weighted` is the filled height times `weight`, and x and y count within the window.
  void set(int x, int y, float weighted, float weight) {
    Grid<float>& heights = ground_.sampled.heights;
    if (ground_.gaps.empty()) ground_.gaps = {heights.width(), heights.height()};
    if (weight < 1 && !ground_.eased) {
      outside_ = static_cast<float>(sampler_.outside_height());
      ground_.eased = true;
    }
    ground_.gaps(x, y) = weight < 1 ? eased_gap : filled_gap;
    heights(x, y) = weight < 1 ? weighted + outside_ * (1 - weight) : weighted;
  }

 private:
  CellHeights& ground_;
  const CellSampler& sampler_;
  float outside_ = 0;
};

SampledHeights measured_only(ResampledWindow sampled) {
  const float* weight = sampled.weights.heights.values().data();
  for (float& height : sampled.heights.heights.values()) {
    height = *weight++ == ResampledWindow::measured_weight ? height : NAN;
  }
  return std::move(sampled.heights);
}

}  // namespace

CellSampler::CellSampler(const BakePlan& plan, const SourceOptions& options,
                         const std::filesystem::path& scratch, const RunOptions& run)
    : plan_(plan),
      run_(run),
      fill_distance_(options.fill_distance),
      outside_height_(options.outside_height) {
  if (!plan.meshes) return;
  meshes_.emplace(*plan.meshes, MeshCellOptions{.scratch = scratch,
                                                .steps_per_metre = plan.mesh_steps_per_metre,
                                                .weld = options.mesh.weld});
}

CellHeights CellSampler::sample(const Window& own, int margin) const {
  const Window window = own.grown(margin).intersection(terrain());
  CellHeights ground{SampledHeights({})};
  if (fills_on_pixels()) {
    ResampledWindow resampled = resample_rasters(plan_, window, own, ground);
    ground.sampled = std::move(resampled.heights);
    GapFinisher finisher(ground, *this);
    for (int y = 0; y < window.height; ++y) {
      const std::span<const float> weights = resampled.weights.heights.row(y);
      for (int x = 0; x < window.width; ++x) {
        if (weights[x] <= 1) finisher.set(x, y, ground.sampled.heights(x, y), weights[x]);
      }
    }
  } else {
    ground.sampled = measure(window, own, ground);
    fill(ground);
  }
  ground.filled = ground.filled || !ground.gaps.empty();
  count_gaps(ground, own);
  return ground;
}

SampledHeights CellSampler::measure(const Window& window, const Window& own,
                                    CellHeights& tally) const {
  const auto from_rasters = [&] {
    return plan_.first_pixel ? copy_pixels(plan_, window, own, tally)
                             : measured_only(resample_rasters(plan_, window, own, tally));
  };
  if (!meshes_) return from_rasters();
  SampledHeights upper = rasterise_meshes(*meshes_, plan_.layout, window, own, tally);
  if (!plan_.rasters) return upper;
  SampledHeights lower = from_rasters();
  if (plan_.rasters_first) std::swap(upper, lower);
  const float* beneath = lower.heights.values().data();
  for (float& height : upper.heights.values()) {
    height = std::isnan(height) ? *beneath : height;
    ++beneath;
  }
  return upper;
}

void CellSampler::fill(CellHeights& ground) const {
  SampledHeights& sampled = ground.sampled;
  const Window gaps = window_of_gaps(sampled);
  if (gaps.empty()) return;
  SampledHeights around(gaps.grown(fill_distance_).intersection(terrain()));
  around.paste(sampled);
  for (const Window& strip : windows_around(around.window, sampled.window)) {
    around.paste(measure(strip, {}, ground));
  }
  const glm::ivec2 first(around.window.x, around.window.y);
  const Filled filled = fill_part(around.heights, first, fill_distance_,
                                  glm::ivec2(gaps.x, gaps.y) - first, {gaps.width, gaps.height});
  const glm::ivec2 corner(gaps.x - sampled.window.x, gaps.y - sampled.window.y);
  GapFinisher finisher(ground, *this);
  for (int y = 0; y < gaps.height; ++y) {
    for (int x = 0; x < gaps.width; ++x) {
      if (!std::isnan(sampled.heights(corner.x + x, corner.y + y))) continue;
      finisher.set(corner.x + x, corner.y + y, filled.weighted(x, y), filled.weight(x, y));
    }
  }
}

uint64_t CellSampler::fingerprint(const Window& own, int margin, Fill fill) const {
  const int reach = margin + 1 + (fill == Fill::none || fills_on_pixels() ? 0 : fill_distance_);
  const Box2 box = ground_under(plan_.layout, own.grown(reach).intersection(terrain()));
  const uint64_t of_rasters = plan_.rasters ? hash_text(plan_.rasters->fingerprint(box, fill)) : 0;
  return meshes_ ? hash_text(meshes_->fingerprint(box), of_rasters) : of_rasters;
}

double CellSampler::cost(const Window& own) const {
  constexpr double pixels_per_triangle = 20;
  const Box2 box = ground_under(plan_.layout, own);
  return static_cast<double>(own.width) * own.height +
         (plan_.rasters ? plan_.rasters->coverage(box).pixels : 0) +
         (meshes_ ? pixels_per_triangle * meshes_->triangles_in(box) : 0);
}

uint64_t CellSampler::memory(int margin) const {
  const auto square = [](double side) { return side * side; };
  const double side = bake_cell_quads + 2 * margin;
  const double filling = 20 * square(side + 2 * fill_distance_);
  const double resampling =
      plan_.rasters && !plan_.first_pixel
          ? 28 * square(side) + 12 * square(std::sqrt(piece_pixels) + 2 * fill_distance_)
          : 0;
  const double rasterising = meshes_ ? piece_triangles * (MeshCells::bytes_per_triangle + 24) : 0;
  return static_cast<uint64_t>(12 * square(side) + std::max({filling, resampling, rasterising}));
}

double CellSampler::outside_height() const {
  const std::scoped_lock lock(mutex_);
  if (outside_height_) return *outside_height_;
  const double lowest = std::min<double>(lowest_pixel(plan_, run_),
                                         plan_.meshes ? plan_.meshes->bounds().low.z : INFINITY);
  if (!std::isfinite(lowest)) {
    fail("{}: there is no valid height in the area. Check --nodata and --bounds.",
         plan_.mosaics[0].members()[0].source.path);
  }
  return outside_height_.emplace(lowest);
}

}  // namespace talus
