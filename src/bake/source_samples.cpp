#include "bake/source_samples.h"

#include <functional>

#include "geometry/rasterise/top_surface.h"
#include "sources/raster/windows.h"

namespace talus {
namespace {

glm::dvec3 in_samples(const HeightfieldLayout& layout, const glm::dvec3& position) {
  return {(glm::dvec2(position) - layout.south_west) / layout.spacing, position.z};
}

/// Whether a point, in samples, lies in the area that `ground_under` gives for `window`.
bool lies_over(const Window& window, const glm::dvec3& point) {
  const glm::dvec2 from_corner = glm::dvec2(point) + 0.5 - glm::dvec2(window.x, window.y);
  return from_corner.x >= 0 && from_corner.y >= 0 && from_corner.x < window.width &&
         from_corner.y < window.height;
}

/// Recomputes the samples that two cells share, and those that their normals need, so that both
/// cells get the same values. `resample` steps from the window's corner, which rounds differently
/// in each window.
void redo_cell_borders(const LoadedGround& ground, const HeightfieldLayout& layout,
                       const Window& window, Grid<HeightSample>& points) {
  const auto is_near_border = [](int sample) { return (sample + 1) % bake_cell_quads <= 2; };
  const auto redo = [&](int x, int y) {
    points(x, y) = ground.at(layout.position({window.x + x, window.y + y}));
  };
  for (int y = 0; y < window.height; ++y) {
    for (int x = 0; is_near_border(window.y + y) && x < window.width; ++x) redo(x, y);
  }
  for (int x = 0; x < window.width; ++x) {
    for (int y = 0; is_near_border(window.x + x) && y < window.height; ++y) redo(x, y);
  }
}

/// The heights of those points that `counts` accepts, and NaN for the others.
template <class Counts>
SampledHeights heights_where(const Window& window, const Grid<HeightSample>& points,
                             Counts counts) {
  SampledHeights sampled(window);
  std::ranges::transform(
      points.values(), sampled.heights.values().begin(),
      [&](const HeightSample& point) { return counts(point) ? point.height : NAN; });
  return sampled;
}

void add_point_error(const HeightfieldLayout& layout, const SampledHeights& sampled,
                     const Window& own, const glm::dvec3& position, SourceError& error) {
  const glm::dvec3 point = in_samples(layout, position);
  if (!lies_over(own, point)) return;
  const double gap = sampled.gap_above(point, layout.step);
  if (!std::isnan(gap)) error.add(gap);
}

void add_counts(const PlainTriangles& repaired, CellHeights& tally) {
  for (const auto& [key, count] : repaired.counts) tally.counts[key] += count;
}

/// One piece of a cell, resampled.
struct StackPiece {
  const LoadedGround& ground;
  Window window;
  Grid<HeightSample> points;
};

void tally_piece(const HeightfieldLayout& layout, const RepairedSources& meshes,
                 const StackPiece& piece, const Window& own, CellHeights& tally) {
  const SampledHeights near_data = heights_where(
      piece.window, piece.points, [](const HeightSample& point) { return point.weight >= 1; });
  piece.ground.visit_pixels([&](const PixelRun& run) {
    for (size_t i = 0; i < run.x.size() && !meshes[run.rank]; ++i)
      add_point_error(layout, near_data, own, {run.x[i], run.y[i], run.height[i]}, tally.error);
  });
  const Box2 box = ground_under(layout, own);
  for (int rank = 0; rank < std::ssize(meshes); ++rank) {
    if (!meshes[rank] || meshes[rank]->triangles_in(box) == 0) continue;
    const PlainTriangles repaired = meshes[rank]->load_plain(box);
    add_counts(repaired, tally);
    const SampledHeights visible =
        heights_where(piece.window, piece.points,
                      [rank](const HeightSample& point) { return point.rank == rank; });
    for (const glm::dvec3& position : repaired.positions)
      add_point_error(layout, visible, own, position, tally.error);
  }
}

void set_sample(CellHeights& cell, int x, int y, const HeightSample& point) {
  cell.sampled.at(x, y) = point.height;
  if (point.measured()) return;
  cell.mark_unmeasured(x - cell.sampled.window.x, y - cell.sampled.window.y, point.weight,
                       point.in_small_void);
}

/// Rasterises `window`, and measures the vertices over `own`, which lies in it and may be empty.
/// Those that need other pieces' samples are left in `unmeasured`.
SampledHeights rasterise_piece(const FaceCells& meshes, const HeightfieldLayout& layout,
                               const Window& window, const Window& own, CellHeights& tally,
                               std::vector<glm::dvec3>& unmeasured) {
  const Box2 box = ground_under(layout, window);
  const PlainTriangles repaired =
      meshes.load_plain(box, own.empty() ? box : ground_under(layout, own));
  widen(tally.reach, repaired.reach);
  TopSurface surface(layout.south_west, layout.spacing, {window.x, window.y},
                     {window.width, window.height});
  surface.add(repaired.positions, repaired.triangles);
  SampledHeights piece(window, std::move(surface).take());
  if (own.empty()) return piece;

  add_counts(repaired, tally);
  for (const glm::dvec3& position : repaired.positions) {
    const glm::dvec3 point = in_samples(layout, position);
    if (!lies_over(own, point)) continue;
    const double gap = piece.gap_above(point, layout.step);
    std::isnan(gap) ? unmeasured.push_back(point) : tally.error.add(gap);
  }
  return piece;
}

}  // namespace

Box2 ground_under(const HeightfieldLayout& layout, const Window& window) {
  const glm::dvec2 first(window.x, window.y);
  const glm::dvec2 end = first + glm::dvec2(window.width, window.height);
  return {layout.south_west + layout.spacing * (first - 0.5),
          layout.south_west + layout.spacing * (end - 0.5)};
}

std::vector<Window> windows_around(const Window& whole, const Window& known) {
  const Window in = whole.intersection(known);
  if (in.empty()) return {whole};
  const int east = in.x + in.width;
  const int north = in.y + in.height;
  std::vector<Window> parts{{whole.x, whole.y, whole.width, in.y - whole.y},
                            {whole.x, north, whole.width, whole.y + whole.height - north},
                            {whole.x, in.y, in.x - whole.x, in.height},
                            {east, in.y, whole.x + whole.width - east, in.height}};
  std::erase_if(parts, [](const Window& part) { return part.empty(); });
  return parts;
}

SampledHeights copy_pixels(const BakePlan& plan, const Window& window, const Window& own,
                           CellHeights& tally) {
  const glm::ivec2 first = plan.first_pixel.value_or(glm::ivec2(0));
  SampledHeights sampled(
      window, finest_mosaic(plan.stack)
                  ->read({window.x + first.x, window.y + first.y, window.width, window.height}));
  const double step = plan.layout.step;
  const double per_metre = 1 / step;
  SourceError error;
  for (int y = own.y; y < own.y + own.height; ++y) {
    for (const float height : std::span(&sampled.at(own.x, y), own.width)) {
      if (!std::isnan(height)) error.add(nearest_whole(height * per_metre) * step - height);
    }
  }
  tally.error.add(error);
  return sampled;
}

void resample_stack(const BakePlan& plan, const GroundSamples& ground,
                    const RepairedSources& meshes, const Window& own, CellHeights& cell) {
  const HeightfieldLayout& layout = plan.layout;
  const auto load_of = [&](const Window& part) {
    const Box2 box = ground_under(layout, part);
    double of_faces = 0;
    for (const auto& source : meshes)
      of_faces += source ? source->triangles_in(box) / source->piece_triangles() : 0;
    return std::max(ground.coverage(box).pixels / most_loaded_pixels, of_faces);
  };
  for_each_piece(cell.sampled.window, 1, load_of, [&](const Window& part) {
    // One sample more all round makes the quads under the piece's own pixels whole.
    const Window wider = part.grown(1).intersection({0, 0, layout.size.x, layout.size.y});
    const LoadedGround loaded = ground.load(ground_under(layout, wider));
    StackPiece piece{loaded, wider,
                     loaded.resample(layout.position({wider.x, wider.y}), layout.spacing,
                                     wider.width, wider.height)};
    redo_cell_borders(loaded, layout, wider, piece.points);
    for (int y = part.y; y < part.y + part.height; ++y) {
      for (int x = part.x; x < part.x + part.width; ++x)
        set_sample(cell, x, y, piece.points(x - wider.x, y - wider.y));
    }
    if (const Window counted = own.intersection(part); !counted.empty())
      tally_piece(layout, meshes, piece, counted, cell);
    widen(cell.reach, loaded.reach());
  });
}

SampledHeights rasterise_meshes(const FaceCells& meshes, const HeightfieldLayout& layout,
                                const Window& window, const Window& own, CellHeights& tally) {
  SampledHeights sampled(window);
  std::vector<glm::dvec3> unmeasured;
  const auto triangles = [&](const Window& part) {
    return meshes.triangles_in(ground_under(layout, part));
  };
  for_each_piece(window, meshes.piece_triangles(), triangles, [&](const Window& part) {
    if (triangles(part) > 0)
      sampled.paste(
          rasterise_piece(meshes, layout, part, own.intersection(part), tally, unmeasured));
  });
  for (const glm::dvec3& point : unmeasured) {
    const double gap = sampled.gap_above(point, layout.step);
    if (!std::isnan(gap)) tally.error.add(gap);
  }
  return sampled;
}

}  // namespace talus
