#include "bake/source_samples.h"

#include <functional>

#include "core/progress.h"
#include "geometry/rasterise/top_surface.h"
#include "inputs/crs/crs.h"

namespace talus {
namespace {

/// Halves `window` until each piece holds at most `most` by the measure of `weigh`.
void for_each_piece(const Window& window, double most,
                    const std::function<double(const Window&)>& weigh,
                    const std::function<void(const Window&)>& visit) {
  if (window.empty()) return;
  if (std::max(window.width, window.height) < 2 || weigh(window) <= most) {
    visit(window);
    return;
  }
  Window first = window;
  (window.width > window.height ? first.width : first.height) /= 2;
  for_each_piece(first, most, weigh, visit);
  for_each_piece(windows_around(window, first)[0], most, weigh, visit);
}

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
void redo_cell_borders(const LoadedRasters& ground, const HeightfieldLayout& layout,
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

ResampledWindow resample_piece(const LoadedRasters& ground, const HeightfieldLayout& layout,
                               const Window& window) {
  Grid<HeightSample> points = ground.resample(layout.position({window.x, window.y}), layout.spacing,
                                              window.width, window.height);
  redo_cell_borders(ground, layout, window, points);
  ResampledWindow piece{SampledHeights(window), SampledHeights(window)};
  float* height = piece.heights.heights.values().data();
  float* weight = piece.weights.heights.values().data();
  for (const HeightSample& point : points.values()) {
    *height++ = point.height;
    *weight++ = point.measured ? ResampledWindow::measured_weight : point.weight;
  }
  return piece;
}

void add_pixel_errors(const LoadedRasters& ground, const HeightfieldLayout& layout,
                      ResampledWindow piece, const Window& own, SourceError& error) {
  // Eased heights are not final yet.
  const float* weight = piece.weights.heights.values().data();
  for (float& height : piece.heights.heights.values()) height = *weight++ < 1 ? NAN : height;
  ground.visit_pixels([&](const PixelRun& run) {
    for (size_t i = 0; i < run.x.size(); ++i) {
      const glm::dvec3 point = in_samples(layout, {run.x[i], run.y[i], run.height[i]});
      if (!lies_over(own, point)) continue;
      const double gap = piece.heights.gap_above(point, layout.step);
      if (!std::isnan(gap)) error.add(gap);
    }
  });
}

/// Rasterises one piece. With a `tally`, it also measures the piece's vertices, and leaves those
/// that need its neighbours' samples in `unmeasured`.
SampledHeights rasterise_piece(const MeshCells& meshes, const HeightfieldLayout& layout,
                               const Window& window, CellHeights* tally,
                               std::vector<glm::dvec3>& unmeasured) {
  const RepairedMesh repaired = meshes.load(ground_under(layout, window));
  const LatticeMesh& mesh = repaired.mesh;
  std::vector<glm::dvec3> positions(mesh.vertices.size());
  for (uint32_t i = 0; i < positions.size(); ++i) positions[i] = mesh.position(i);
  std::vector<glm::uvec3> triangles;
  triangles.reserve(mesh.faces.size());
  for (const Face& face : mesh.faces) {
    triangles.emplace_back(face.corners[0], face.corners[1], face.corners[2]);
  }
  TopSurface surface(layout.south_west, layout.spacing, {window.x, window.y},
                     {window.width, window.height});
  surface.add(positions, triangles);
  SampledHeights piece(window, std::move(surface).take());
  if (tally == nullptr) return piece;

  for (const auto& [key, count] : repaired.counts) tally->counts[key] += count;
  for (const glm::dvec3& position : positions) {
    const glm::dvec3 point = in_samples(layout, position);
    if (!lies_over(window, point)) continue;
    const double gap = piece.gap_above(point, layout.step);
    std::isnan(gap) ? unmeasured.push_back(point) : tally->error.add(gap);
  }
  return piece;
}

/// The mosaic's pixels that may lie under the heightfield.
Window pixels_near(const BakePlan& plan, const Mosaic& mosaic) {
  const PixelGrid& grid = mosaic.grid();
  const Window whole{0, 0, grid.width, grid.height};
  const Box2 box = Reprojection(plan.crs, grid.crs).apply(plan.layout.extent());
  if (!box.intersects(mosaic.extent())) return whole;
  const Box2 near = box.intersection(mosaic.extent());
  Box2 pixels;
  for (const double x : {near.low.x, near.high.x}) {
    for (const double y : {near.low.y, near.high.y}) pixels.add(grid.to_pixel({x, y}));
  }
  const glm::ivec2 first = glm::round(pixels.low);
  const glm::ivec2 size = glm::ivec2(glm::round(pixels.high)) - first + 1;
  return whole.intersection({first.x, first.y, size.x, size.y});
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
  SampledHeights sampled(window, plan.mosaics[0].read({window.x + first.x, window.y + first.y,
                                                       window.width, window.height}));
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

ResampledWindow resample_rasters(const BakePlan& plan, const Window& window, const Window& own,
                                 CellHeights& tally) {
  const HeightfieldLayout& layout = plan.layout;
  ResampledWindow result{{window, {window.width, window.height}},
                         {window, {window.width, window.height}}};
  if (!plan.rasters) return result;
  const RasterStack& rasters = *plan.rasters;
  const auto coverage = [&](const Window& part) {
    return rasters.coverage(ground_under(layout, part));
  };
  const auto visit = [&](const Window& part) {
    // One sample more all round makes the quads under the piece's own pixels whole.
    const Window wider = part.grown(1).intersection({0, 0, layout.size.x, layout.size.y});
    if (coverage(wider).finest_pixel == 0) return;
    const LoadedRasters ground = rasters.load(ground_under(layout, wider));
    tally.filled = tally.filled || ground.filled();
    ResampledWindow piece = resample_piece(ground, layout, wider);
    for (int y = part.y; y < part.y + part.height; ++y) {
      std::copy_n(&piece.heights.at(part.x, y), part.width, &result.heights.at(part.x, y));
      std::copy_n(&piece.weights.at(part.x, y), part.width, &result.weights.at(part.x, y));
    }
    const Window counted = own.intersection(part);
    if (!counted.empty()) add_pixel_errors(ground, layout, std::move(piece), counted, tally.error);
  };
  for_each_piece(
      window, piece_pixels, [&](const Window& part) { return coverage(part).pixels; }, visit);
  return result;
}

SampledHeights rasterise_meshes(const MeshCells& meshes, const HeightfieldLayout& layout,
                                const Window& window, const Window& own, CellHeights& tally) {
  SampledHeights sampled(window);
  std::vector<glm::dvec3> unmeasured;
  const auto triangles = [&](const Window& part) {
    return meshes.triangles_in(ground_under(layout, part));
  };
  const auto rasterise = [&](const Window& over, CellHeights* counted) {
    for_each_piece(over, piece_triangles, triangles, [&](const Window& part) {
      if (triangles(part) > 0)
        sampled.paste(rasterise_piece(meshes, layout, part, counted, unmeasured));
    });
  };
  rasterise(own, &tally);
  for (const Window& strip : windows_around(window, own)) rasterise(strip, nullptr);
  for (const glm::dvec3& point : unmeasured) {
    const double gap = sampled.gap_above(point, layout.step);
    if (!std::isnan(gap)) tally.error.add(gap);
  }
  return sampled;
}

double lowest_pixel(const BakePlan& plan, const RunOptions& run) {
  float lowest = INFINITY;
  const auto pixels = [](const Window& part) {
    return static_cast<double>(part.width) * part.height;
  };
  for (const Mosaic& mosaic : plan.mosaics) {
    const Window near = pixels_near(plan, mosaic);
    for (const Mosaic::Member& member : mosaic.members()) {
      for_each_piece(member.window.intersection(near), piece_pixels, pixels,
                     [&](const Window& part) {
                       check_cancelled(run);
                       const Grid<float> heights = mosaic.read(part);
                       for (const float height : heights.values())
                         lowest = height < lowest ? height : lowest;
                     });
    }
  }
  return lowest;
}

}  // namespace talus
