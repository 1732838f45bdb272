#include "cook/local/local_sources.h"

#include <algorithm>
#include <cmath>

#include "core/option_table.h"
#include "core/with_origin.h"
#include "schedule/parallel.h"
#include "sources/stack/relief.h"

namespace talus {
namespace {

SourceMeasures measure_stack(const SourceStack& stack) {
  SourceMeasures measures{stack.extent(), stack.area()};
  double triangles = 0;
  double covered = 0;
  double most = -1;
  const auto add = [&](const Box2& whole, double count, double surface, double edge) {
    const Box2 part = whole.intersection(measures.extent);
    if (part.empty()) return;
    const glm::dvec2 shares = (part.size() + 1e-3) / (whole.size() + 1e-3);
    triangles += count * shares.x * shares.y;
    covered += surface * shares.x * shares.y;
    if (count * shares.x * shares.y > most) measures.fine_edge = edge;
    most = std::max(most, count * shares.x * shares.y);
  };
  for (size_t rank = 0; rank < stack.sources().size(); ++rank) {
    const StackedSource& source = stack.sources()[rank];
    if (const std::optional<FaceMeasures>& own = source.faces) {
      add({own->bounds.low, own->bounds.high}, own->triangles, own->area, own->fine_edge);
      measures.farthest = std::max({measures.farthest, -own->bounds.low.z, own->bounds.high.z});
    } else if (source.raster) {
      const RasterFaces faces(stack, rank, *source.raster);
      const double count = faces.triangles_in(faces.extent());
      const double pixel = faces.mosaic().shortest_side() * faces.mosaic().longest_side();
      add(faces.extent(), count, count * pixel / 2, std::sqrt(pixel));
    }
  }
  measures.triangles = triangles;
  measures.mean_edge = std::sqrt(2 * covered / std::max(triangles, 1e-9));
  return measures;
}

/// Rounding a pixel's centre to the lattice matters only where it does not lie on it.
void add_rasters_relief(const SourceStack& stack, SourceMeasures& measures) {
  const double usual_steps = steps_for_error(stack.tightest_bound(), 0);
  for (size_t rank = 0; rank < stack.sources().size(); ++rank) {
    const std::optional<PlacedMosaic>& raster = stack.sources()[rank].raster;
    if (!raster || RasterFaces(stack, rank, *raster).lies_on_lattice(usual_steps)) continue;
    const Relief relief = survey_relief(stack, *raster);
    // Such a height is a marker for voids, and gets its own message when it is read.
    if (2 * relief.farthest * usual_steps >= lattice_reach) continue;
    const glm::dvec2 slopes = relief.largest_step / raster->mosaic().pixel_metres();
    measures.steepest = std::max(measures.steepest, slopes.x + slopes.y);
    measures.farthest = std::max(measures.farthest, relief.farthest);
  }
}

LocalPlan plan_for_stack(SourceStack& stack, const CookOptions& options, const LocalSizes& sizes,
                         Summary& summary) {
  SourceMeasures measures = measure_stack(stack);
  add_rasters_relief(stack, measures);
  for (size_t rank = 0; rank < stack.sources().size(); ++rank) {
    stack.require_bound(rank, least_local_error(measures, sizes),
                        "positions are rounded, and the ground is too steep, wide or high for "
                        "finer steps",
                        summary);
  }
  LocalPlan plan = with_origin(stack.sources().front().files.front().path, [&] {
    return plan_local(measures, {stack.tightest_bound(), stack.loosest_bound()},
                      stack.widest_weld(), sizes);
  });
  plan.source_options = tile_choices_text(options);
  return plan;
}

}  // namespace

LocalSources::LocalSources(std::span<const SourceFile> files, const CookOptions& options,
                           const LocalSizes& sizes, const std::filesystem::path& scratch,
                           const RunOptions& run, Summary& summary)
    : stack_(files, {options.source, options.max_error},
             {.crs = options.crs, .for_each = in_parallel(run)}, summary),
      plan_(plan_for_stack(stack_, options, sizes, summary)),
      ground_(stack_, {LatticeMesh{plan_.steps_per_metre, {plan_.origin, 0}}, scratch,
                       options.keep_holes, run}) {}

Box2 LocalSources::kept_box(TileKey key) const {
  return plan_.box(key).intersection(stack_.extent().grown(2 / plan_.steps_per_metre));
}

double LocalSources::triangles_in(TileKey key) const {
  const Box2 box = kept_box(key);
  return box.empty() ? 0 : ground_.triangles_in(box);
}

bool LocalSources::may_have_ground(TileKey key) const {
  const Box2 box = kept_box(key);
  return !box.empty() && ground_.may_have_ground(box);
}

std::string LocalSources::fingerprint(TileKey key, Reach reach) const {
  return ground_.fingerprint(kept_box(key), reach) +
         (paint_ ? paint_->fingerprint(kept_box(key)) : "") +
         stack_.bounds_fingerprint(plan_.box(key).grown(plan_.cell / plan_.steps_per_metre));
}

RepairedMesh LocalSources::load(TileKey key, Reach& reach) const {
  const LatticeRect rect = plan_.rect(key);
  const LatticeRect counted{glm::max(rect.low, plan_.area.low),
                            glm::min(rect.high - 1, plan_.area.high)};
  RepairedMesh loaded = ground_.load(kept_box(key), rect, counted, reach);
  if (paint_) paint_->apply(loaded.mesh);
  return loaded;
}

}  // namespace talus
