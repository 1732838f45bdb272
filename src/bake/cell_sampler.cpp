#include "bake/cell_sampler.h"

#include <fmt/core.h>

#include "bake/source_samples.h"
#include "core/hash.h"
#include "geometry/fill.h"
#include "geometry/pixel_shapes.h"

namespace talus {
namespace {

/// The smallest window that holds every NaN in `within`.
Window window_of_gaps(const SampledHeights& sampled, const Window& within) {
  const Window part = sampled.window.intersection(within);
  glm::ivec2 first(part.width, part.height);
  glm::ivec2 last(-1);
  const auto is_gap = [](float height) { return std::isnan(height); };
  for (int y = 0; y < part.height && !part.empty(); ++y) {
    const std::span<const float> row(&sampled.at(part.x, part.y + y), part.width);
    // Counting vectorises; searching does not.
    if (std::ranges::count_if(row, is_gap) == 0) continue;
    const auto west = std::ranges::find_if(row, is_gap) - row.begin();
    const auto east = row.rend() - std::find_if(row.rbegin(), row.rend(), is_gap) - 1;
    first = glm::min(first, glm::ivec2(west, y));
    last = glm::max(last, glm::ivec2(east, y));
  }
  if (last.y < 0) return {};
  return {part.x + first.x, part.y + first.y, last.x - first.x + 1, last.y - first.y + 1};
}

void count_gaps(CellHeights& ground, const Window& own) {
  if (ground.kinds.empty()) return;
  const Window& window = ground.sampled.window;
  int64_t measured = 0;
  int64_t eased = 0;
  for (int y = own.y; y < own.y + own.height; ++y) {
    const auto row = ground.kinds.row(y - window.y).subspan(own.x - window.x, own.width);
    measured += std::ranges::count(row, SampleKind::measured);
    eased += std::ranges::count(row, SampleKind::eased);
  }
  samples_filled.add(ground.counts, int64_t{own.width} * own.height - measured - eased);
  samples_far_from_data.add(ground.counts, eased);
}

}  // namespace

void CellHeights::mark_unmeasured(int x, int y, float weight, bool in_small_void) {
  if (kinds.empty()) kinds = {sampled.window.width, sampled.window.height};
  kinds(x, y) = weight < 1      ? SampleKind::eased
                : in_small_void ? SampleKind::in_small_void
                                : SampleKind::filled;
}

Grid<uint8_t> CellHeights::mask_from(SampleKind first) const {
  if (kinds.empty()) return {};
  Grid<uint8_t> mask(kinds.width(), kinds.height());
  std::ranges::transform(kinds.values(), mask.values().begin(),
                         [first](SampleKind kind) { return kind >= first; });
  return mask;
}

CellSampler::CellSampler(const BakePlan& plan, const std::filesystem::path& scratch,
                         const RunOptions& run)
    : plan_(plan),
      meshes_(repair_meshes(plan.stack, scratch, plan.mesh_steps_per_metre)),
      ground_(plan.stack, meshes_,
              {SampleLattice{plan.layout.south_west, plan.layout.spacing}, run}) {
  for (const StackedSource& source : plan.stack.sources()) {
    fill_distance_ = std::max(
        fill_distance_, source.settings.options.fill_distance.value_or(default_fill_distance));
  }
}

CellHeights CellSampler::sample(const Window& own, int margin) const {
  CellHeights ground{SampledHeights(own.grown(margin).intersection(terrain()))};
  if (resamples()) {
    resample_stack(plan_, ground_, meshes_, own, ground);
  } else {
    ground.sampled = measure_lone_source(ground.sampled.window, own, ground);
    fill(ground);
  }
  count_gaps(ground, own);
  return ground;
}

SampledHeights CellSampler::measure_lone_source(const Window& window, const Window& own,
                                                CellHeights& tally) const {
  const FaceCells* meshes = lone_meshes();
  return meshes != nullptr ? rasterise_meshes(*meshes, plan_.layout, window, own, tally)
                           : copy_pixels(plan_, window, own, tally);
}

// Where the sources go on beyond an area, a void on its edge is filled as in the area next door.
Window CellSampler::surroundings_of(const Window& window) const {
  const Window around = window.grown(fill_distance_);
  return plan_.stack.area() ? around : around.intersection(terrain());
}

void CellSampler::fill(CellHeights& ground) const {
  SampledHeights& sampled = ground.sampled;
  const Window gaps = window_of_gaps(sampled, sampled.window);
  if (gaps.empty()) return;
  widen(ground.reach, Reach::near);
  SampledHeights around(surroundings_of(gaps));
  around.paste(sampled);
  for (const Window& strip : windows_around(around.window, sampled.window)) {
    // The gaps along two sides of a cell need little of what lies beyond the other two.
    const Window near = window_of_gaps(sampled, strip.grown(fill_distance_));
    if (!near.empty())
      around.paste(measure_lone_source(strip.intersection(near.grown(fill_distance_)), {}, ground));
  }
  const glm::ivec2 first(around.window.x, around.window.y);
  const glm::ivec2 anchor(
      glm::mod(glm::floor(plan_.layout.south_west / plan_.layout.spacing + 0.25), 4096.0));
  const glm::ivec2 start = glm::ivec2(gaps.x, gaps.y) - first;
  const glm::ivec2 size(gaps.width, gaps.height);
  const Filled filled =
      fill_part(around.heights, anchor + first + 4096, fill_distance_, start, size);
  const Grid<uint8_t> small = small_voids(around.heights, fill_distance_, start, size);
  const glm::ivec2 corner(gaps.x - sampled.window.x, gaps.y - sampled.window.y);
  for (int y = 0; y < gaps.height; ++y) {
    for (int x = 0; x < gaps.width; ++x) {
      float& height = sampled.heights(corner.x + x, corner.y + y);
      if (!std::isnan(height)) continue;
      const float weight = filled.weight(x, y);
      height = filled.weighted(x, y);
      if (weight < 1)
        height += (1 - weight) * static_cast<float>(ground_.outside_height(ground.reach));
      ground.mark_unmeasured(corner.x + x, corner.y + y, weight, small(x, y) != 0);
    }
  }
}

uint64_t CellSampler::fingerprint(const Window& own, int margin, Reach reach) const {
  Window read = own.grown(margin + 1).intersection(terrain());
  if (!resamples() && reach != Reach::own) read = surroundings_of(read);
  const Box2 box = ground_under(plan_.layout, read);
  if (meshes_.size() > 1) return hash_text(ground_.fingerprint(box, reach));

  // Of what lies far off, a lone source's ground depends only on the height that it eases to.
  const FaceCells* meshes = lone_meshes();
  std::string text =
      meshes != nullptr
          ? plan_.stack.sources().front().fingerprint + meshes->fingerprint(box, reach)
          : ground_.fingerprint(box, resamples() ? std::min(reach, Reach::near) : Reach::own);
  if (reach == Reach::all) text += fmt::format(" {}", ground_.outside_height(reach));
  return hash_text(text);
}

double CellSampler::cost(const Window& own) const {
  constexpr double pixels_per_triangle = 20;
  const Box2 box = ground_under(plan_.layout, own);
  double cost = static_cast<double>(own.width) * own.height + ground_.coverage(box).pixels;
  for (const std::shared_ptr<const FaceCells>& meshes : meshes_) {
    if (meshes) cost += pixels_per_triangle * meshes->triangles_in(box);
  }
  return cost;
}

uint64_t CellSampler::memory(int margin) const {
  const auto square = [](double side) { return side * side; };
  const double side = bake_cell_quads + 2 * margin;
  const double filling = 20 * square(side + 2 * fill_distance_);
  const double resampling =
      resamples()
          ? 28 * square(side) + 12 * square(std::sqrt(most_loaded_pixels) + 2 * fill_distance_)
          : 0;
  double rasterising = 0;
  for (const std::shared_ptr<const FaceCells>& meshes : meshes_) {
    if (meshes)
      rasterising =
          std::max(rasterising, meshes->piece_triangles() * meshes->plain_bytes_per_triangle());
  }
  return static_cast<uint64_t>(12 * square(side) + std::max({filling, resampling, rasterising}));
}

}  // namespace talus
