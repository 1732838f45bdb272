#include "bake/bake_plan.h"

#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "inputs/crs/crs.h"
#include "schedule/parallel.h"
#include "sources/stack/mesh_mosaic.h"

namespace talus {
namespace {

constexpr double most_samples = 0x1p36;
/// In samples: positions this close to a sample count as on it.
constexpr double sample_tolerance = 1e-4;

/// The mosaic's pixels, if they are a lattice along the axes of `crs`. Feet may have become metres.
std::optional<SampleLattice> own_lattice(const Mosaic& mosaic, const std::string& crs) {
  const PixelGrid& grid = mosaic.grid();
  const glm::dvec2 steps(grid.steps[0][0], grid.steps[1][1]);
  if (grid.steps[0][1] != 0 || grid.steps[1][0] != 0 || steps.x <= 0 || steps.y <= 0) return {};
  const Reprojection to_crs(grid.crs, crs);
  if (to_crs.is_identity()) return SampleLattice{grid.origin, steps};
  const CrsInfo info = describe_crs(grid.crs);
  if (info.geographic) return {};
  const SampleLattice lattice{to_crs.apply(grid.origin), steps * info.unit};
  for (const glm::dvec2 pixel : {glm::dvec2(grid.width, 0), glm::dvec2(0, grid.height)}) {
    const glm::dvec2 slip = (to_crs.apply(grid.to_crs(pixel)) - lattice.origin) / lattice.spacing;
    if (!(glm::distance(slip, pixel) < sample_tolerance)) return {};
  }
  return lattice;
}

double to_two_digits(double value) {
  const double digits = 1 - std::floor(std::log10(value));
  const double scale = std::pow(10, std::abs(digits));
  return digits > 0 ? std::round(value * scale) / scale : std::round(value / scale) * scale;
}

/// The largest of 1, 2 and 5 times a power of ten that is at most `value`.
double round_figure_below(double value) {
  const double power = std::pow(10, std::floor(std::log10(value)));
  return to_two_digits(power * (value >= 5 * power ? 5 : value >= 2 * power ? 2 : 1));
}

/// Infinite where there is no mesh or cloud.
double spacing_for_meshes(const SourceStack& stack, const Box2& extent) {
  double area = 0;
  double triangles = 0;
  for (const StackedSource& source : stack.sources()) {
    if (!source.faces) continue;
    area += source.faces->area;
    triangles += source.faces->triangles;
  }
  if (triangles == 0) return INFINITY;
  const double per_triangle = std::sqrt(area / triangles);
  const double longest = std::max(extent.size().x, extent.size().y);
  return round_figure_below(std::max(std::min(per_triangle, longest / 256), 1e-3));
}

/// The smallest spacing that is chosen by default, so that a small fine survey does not turn a
/// large coarse map into billions of samples.
double least_default_spacing(const SourceStack& stack, const Box2& extent) {
  double points = 0;
  for (const StackedSource& source : stack.sources()) {
    if (source.faces) points += source.faces->triangles;
    if (!source.raster) continue;
    for (const Mosaic::Member& member : source.raster->mosaic().members())
      points += static_cast<double>(member.window.width) * member.window.height;
  }
  return std::sqrt(extent.size().x * extent.size().y / std::max(16 * points, 0x1p24));
}

/// The samples of `lattice` within `extent`, or up to `reach` samples beyond it.
HeightfieldLayout layout_over(const SampleLattice& lattice, const Box2& extent, double reach,
                              const std::string& source) {
  const glm::dvec2 first = glm::ceil((extent.low - lattice.origin) / lattice.spacing - reach);
  const glm::dvec2 last = glm::floor((extent.high - lattice.origin) / lattice.spacing + reach);
  const glm::dvec2 size = last - first + 1.0;
  if (!(size.x >= 2 && size.y >= 2)) {
    fail(
        "{}: {:.6g} x {:.6g} m of ground has no room for 2 x 2 samples {} m apart. Give a smaller "
        "--spacing or a larger area.",
        source, extent.size().x, extent.size().y, lattice.spacing.x);
  }
  if (std::max(size.x, size.y) > max_heightfield_samples || size.x * size.y > most_samples) {
    fail(
        "{}: {:.0f} x {:.0f} samples are more than a heightfield holds. Give a larger --spacing, "
        "or an area with --bounds.",
        source, size.x, size.y);
  }
  return {.south_west = lattice.origin + first * lattice.spacing,
          .spacing = lattice.spacing,
          .size = glm::ivec2(size)};
}

/// How many samples beyond the extent a resampled grid may end.
double reach_beyond(const SourceStack& stack, const Mosaic* finest, double spacing) {
  // The areas on both sides of an edge then take the same samples for it.
  if (stack.area()) return 0.5;
  // A mesh is covered to its rim, where the repairs will put it.
  if (std::ranges::any_of(stack.sources(),
                          [](const StackedSource& source) { return source.faces.has_value(); }))
    return 1 - std::clamp(0.0005 / spacing, sample_tolerance, 0.5);
  // A pixel reaches half way to the next centre.
  return 0.49 * std::min(1.0, finest->shortest_side() / spacing);
}

void choose_layout(BakePlan& plan, const BakeOptions& options, Summary& summary) {
  const SourceStack& stack = plan.stack;
  const Box2 extent = stack.area().value_or(stack.extent());
  const Mosaic* finest = finest_mosaic(stack);
  double spacing = finest != nullptr ? to_two_digits(finest->shortest_side()) : INFINITY;
  std::optional<SampleLattice> own =
      finest != nullptr ? own_lattice(*finest, stack.crs()) : std::nullopt;

  if (options.spacing) {
    spacing = *options.spacing;
    if (own && glm::distance(own->spacing, glm::dvec2(spacing)) > 1e-12 * spacing) own.reset();
  } else if (!own || stack.sources().size() > 1) {
    if (const double of_meshes = spacing_for_meshes(stack, extent); of_meshes < spacing) {
      spacing = of_meshes;
      own.reset();
    }
    if (const double least = least_default_spacing(stack, extent); spacing < least) {
      summary.warn(fmt::format(
          "The finest source has detail at {} m, but covers little of the area. It is sampled "
          "more coarsely; give --spacing or --bounds to keep it.",
          spacing));
      spacing = to_two_digits(least);
      own.reset();
    }
    if (!own) summary.note(fmt::format("A spacing of {} m was chosen (--spacing).", spacing));
  }

  const StackedSource& top = stack.sources().front();
  plan.layout = layout_over(own.value_or(SampleLattice{{0, 0}, glm::dvec2(spacing)}), extent,
                            own ? sample_tolerance : reach_beyond(stack, finest, spacing),
                            top.files.front().path);
  if (own && stack.sources().size() == 1 && !top.area)
    plan.first_pixel = glm::round((plan.layout.south_west - own->origin) / own->spacing);
  const bool is_fine = std::min(plan.layout.spacing.x, plan.layout.spacing.y) < 1;
  plan.layout.step = options.height_step.value_or(is_fine ? 0.001 : 0.01);
}

/// Says where the heightfield's metres may not be the ground's.
void report_scale(const BakePlan& plan, bool crs_was_given, Summary& summary) {
  // A transverse Mercator this wide stretches its edges by over 1%.
  constexpr double too_wide = 2e6;
  const Box2 extent = plan.layout.extent();
  const std::string& crs = plan.stack.crs();
  if (crs.empty()) return;
  if (crs_was_given && !same_crs(crs, metric_crs(crs, extent))) {
    summary.warn(
        "The metres of --crs are not true ground metres here, so sizes and slopes are off.");
  } else if (extent.size().x > too_wide) {
    summary.warn("No flat grid this wide keeps true distances. `talus cook` makes a globe.");
  }
}

}  // namespace

const Mosaic* finest_mosaic(const SourceStack& stack) {
  const Mosaic* finest = nullptr;
  for (const StackedSource& source : stack.sources()) {
    if (!source.raster) continue;
    const Mosaic& mosaic = source.raster->mosaic();
    if (finest == nullptr || mosaic.shortest_side() < finest->shortest_side()) finest = &mosaic;
  }
  return finest;
}

BakePlan plan_bake(std::span<const SourceFile> files, const BakeOptions& options,
                   const RunOptions& run, Summary& summary) {
  BakePlan plan{SourceStack(files, {options.source},
                            {.crs = options.crs, .for_each = in_parallel(run)}, summary)};
  if (options.height_step.value_or(1) < 1e-3) plan.mesh_steps_per_metre = 10000;
  choose_layout(plan, options, summary);
  report_scale(plan, !options.crs.empty(), summary);
  return plan;
}

}  // namespace talus
