#include "bake/bake_plan.h"

#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "inputs/crs/crs.h"
#include "schedule/parallel.h"
#include "sources/requested_area.h"

namespace talus {
namespace {

constexpr double most_samples = 0x1p36;
/// In samples: positions this close to a sample count as on it.
constexpr double sample_tolerance = 1e-4;

/// Evenly spaced samples, without end.
struct SampleLattice {
  glm::dvec2 origin;
  glm::dvec2 spacing;
};

void require_metric_crs(const BakeOptions& options) {
  if (options.crs.empty()) return;
  const CrsInfo info = describe_crs(options.crs);
  if (info.geographic || std::abs(info.unit - 1) > 1e-12) {
    fail(
        "--crs {} is not in metres, as a heightfield must be. Name a projected CRS in metres, or "
        "leave --crs out to have one chosen.",
        info.name);
  }
}

Box2 extent_in(const std::string& crs, const std::vector<Mosaic>& mosaics) {
  Box2 extent;
  for (const Mosaic& mosaic : mosaics) {
    extent.add(Reprojection(mosaic.grid().crs, crs).apply(mosaic.extent()));
  }
  return extent;
}

/// The CRS that the rasters suggest. Nobody can give --bounds in a CRS that is yet to be chosen, so
/// for rasters in degrees they are degrees, and are converted here.
std::string crs_for_rasters(const std::vector<Mosaic>& mosaics, SourceOptions& source,
                            Summary& summary) {
  const auto placed = std::ranges::find_if(
      mosaics, [](const Mosaic& mosaic) { return !mosaic.grid().crs.empty(); });
  if (placed == mosaics.end()) return {};
  const std::string& own = placed->grid().crs;
  Box2 extent = extent_in(own, mosaics);
  const bool bounds_are_degrees =
      source.bounds && describe_crs(own).geographic && source.bounds->intersects(extent) &&
      Box2{{-360, -90}, {360, 90}}.intersection(*source.bounds) == *source.bounds;
  if (source.around || bounds_are_degrees) extent = requested_area(source, own).value_or(extent);
  std::string crs = metric_crs(own, extent);
  if (bounds_are_degrees) {
    source.bounds = Reprojection(own, crs).apply(extent);
    summary.note("--bounds was read as degrees, like the source.");
  }
  if (!same_crs(own, crs)) {
    summary.note(
        describe_crs(own).name +
        " is not in ground metres, so the heightfield got a CRS that is; --crs sets another.");
  }
  return crs;
}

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

double finest_side(const Mosaic& mosaic) {
  return std::min(mosaic.pixel_metres().x, mosaic.pixel_metres().y);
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

double spacing_for_meshes(const MeshSource& meshes, const Box2& extent) {
  double area = 0;
  for (const MeshFile& file : meshes.files()) area += file.area;
  const double per_triangle = std::sqrt(area / static_cast<double>(meshes.triangle_count()));
  const double longest = std::max(extent.size().x, extent.size().y);
  return round_figure_below(std::max(std::min(per_triangle, longest / 256), 1e-3));
}

/// The smallest spacing that is chosen by default, so that a small fine survey does not turn a
/// large coarse map into billions of samples.
double least_default_spacing(const BakePlan& plan, const Box2& extent) {
  double points = plan.meshes ? static_cast<double>(plan.meshes->triangle_count()) : 0;
  for (const Mosaic& mosaic : plan.mosaics) {
    for (const Mosaic::Member& member : mosaic.members()) {
      points += static_cast<double>(member.window.width) * member.window.height;
    }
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

Box2 ground_extent(const BakePlan& plan) {
  Box2 extent = plan.rasters ? plan.rasters->extent() : Box2{};
  if (plan.meshes) {
    // Where the repairs will put the rim, so that the first samples lie on it.
    const Box2 plan_view = plan.meshes->extent();
    for (const glm::dvec2 corner : {plan_view.low, plan_view.high}) {
      extent.add(glm::round(corner * plan.mesh_steps_per_metre) / plan.mesh_steps_per_metre);
    }
  }
  return extent;
}

void choose_layout(BakePlan& plan, const BakeOptions& options, const std::optional<Box2>& area,
                   const std::string& source, Summary& summary) {
  const Box2 extent = area ? *area : ground_extent(plan);
  const auto finest = std::ranges::min_element(plan.mosaics, {}, finest_side);
  const bool has_rasters = finest != plan.mosaics.end();
  double spacing = has_rasters ? to_two_digits(finest_side(*finest)) : INFINITY;
  std::optional<SampleLattice> own = has_rasters ? own_lattice(*finest, plan.crs) : std::nullopt;

  if (options.spacing) {
    spacing = *options.spacing;
    if (own && glm::distance(own->spacing, glm::dvec2(spacing)) > 1e-12 * spacing) own.reset();
  } else if (!own || plan.mosaics.size() > 1 || plan.meshes) {
    if (plan.meshes && spacing_for_meshes(*plan.meshes, extent) < spacing) {
      spacing = spacing_for_meshes(*plan.meshes, extent);
      own.reset();
    }
    if (const double least = least_default_spacing(plan, extent); spacing < least) {
      summary.warn(fmt::format(
          "The finest source has detail at {} m, but covers little of the area. It is sampled "
          "more coarsely; give --spacing or --bounds to keep it.",
          spacing));
      spacing = to_two_digits(least);
      own.reset();
    }
    if (!own) summary.note(fmt::format("A spacing of {} m was chosen (--spacing).", spacing));
  }

  // A mesh is covered to its rim. A pixel reaches half way to the next centre, so a resampled
  // raster may end on either side.
  double reach = sample_tolerance;
  if (!own && !area) {
    reach =
        plan.meshes ? 1 - sample_tolerance : 0.49 * std::min(1.0, finest_side(*finest) / spacing);
  }
  plan.layout = layout_over(own.value_or(SampleLattice{extent.low, glm::dvec2(spacing)}), extent,
                            reach, source);
  if (own && plan.mosaics.size() == 1) {
    plan.first_pixel = glm::round((plan.layout.south_west - own->origin) / own->spacing);
  }
  const bool is_fine = std::min(plan.layout.spacing.x, plan.layout.spacing.y) < 1;
  plan.layout.step = options.height_step.value_or(is_fine ? 0.001 : 0.01);
}

void open_meshes(BakePlan& plan, std::span<const SourceFile> files, const SourceOptions& source,
                 const RunOptions& run, Summary& summary) {
  const auto for_each = [&](size_t count, const std::function<void(size_t)>& task,
                            uint64_t memory) { parallel_for(count, run, task, memory); };
  const MeshSource& meshes =
      plan.meshes.emplace(files, source, MeshView{.crs = plan.crs, .for_each = for_each}, summary);
  if (plan.crs.empty()) plan.crs = meshes.crs();
  plan.vertical_datum = meshes.vertical_datum();
}

void open_raster_stack(BakePlan& plan, SourceOptions source, const std::optional<Box2>& area,
                       Summary& summary) {
  if (area) {
    // Samples on the area's edge need the pixels just outside it.
    double coarsest = 0;
    for (const Mosaic& mosaic : plan.mosaics) {
      coarsest = std::max({coarsest, mosaic.pixel_metres().x, mosaic.pixel_metres().y});
    }
    source.bounds = area->grown(2 * coarsest);
    source.around.reset();
    source.size = 0;
  }
  const RasterStack& rasters =
      plan.rasters.emplace(plan.mosaics, RasterStack::View{.crs = plan.crs}, source, summary);
  if (plan.vertical_datum.empty()) plan.vertical_datum = rasters.vertical_datum();
}

/// Says where the heightfield's metres may not be the ground's.
void report_scale(const BakePlan& plan, bool crs_was_given, Summary& summary) {
  // A transverse Mercator this wide stretches its edges by over 1%.
  constexpr double too_wide = 2e6;
  const Box2 extent = plan.layout.extent();
  if (plan.crs.empty()) {
    // With rasters, this was already reported when they were opened.
    if (plan.rasters) return;
    summary.note("The meshes have no CRS, so their coordinates are local metres (--source-crs).");
  } else if (crs_was_given && !same_crs(plan.crs, metric_crs(plan.crs, extent))) {
    summary.warn(
        "The metres of --crs are not true ground metres here, so sizes and slopes are off.");
  } else if (extent.size().x > too_wide) {
    summary.warn("No flat grid this wide keeps true distances. `talus cook` makes a globe.");
  }
}

}  // namespace

BakePlan plan_bake(std::span<const SourceFile> files, const BakeOptions& options,
                   const RunOptions& run, Summary& summary) {
  require_metric_crs(options);
  const std::vector<SourceFile> raster_files = sources_of_kind(files, SourceKind::raster);
  const std::vector<SourceFile> mesh_files = sources_of_kind(files, SourceKind::mesh);
  SourceOptions source = options.source;
  BakePlan plan;
  if (!raster_files.empty()) plan.mosaics = open_mosaics(raster_files, source, summary);
  plan.crs = options.crs.empty() ? crs_for_rasters(plan.mosaics, source, summary)
                                 : describe_crs(options.crs).horizontal;
  if (!mesh_files.empty()) open_meshes(plan, mesh_files, source, run, summary);
  const std::optional<Box2> area = requested_area(source, plan.crs);
  if (!raster_files.empty()) open_raster_stack(plan, source, area, summary);
  plan.rasters_first = source.priority == Priority::order && plan.rasters && plan.meshes &&
                       raster_files[0].argument < mesh_files[0].argument;
  if (options.height_step.value_or(1) < 1e-3) plan.mesh_steps_per_metre = 10000;
  choose_layout(plan, options, area, files[0].path, summary);

  report_scale(plan, !options.crs.empty(), summary);
  return plan;
}

}  // namespace talus
