#include "formats/height_tile.h"
#include "talus/core/error.h"
#include "verify/source_error.h"

namespace talus::checks {
namespace {

/// How far repairs and rounding may move a mesh before it is sampled, in metres.
constexpr double baked_mesh_reach = 0.006;

/// One finest tile, over the part of it that is in a square of the sources.
class HeightMeasure {
 public:
  HeightMeasure(const Comparison& comparison, const HeightfieldLayout& layout,
                const ReferenceSquare& square, const Surface& mesh, TileKey key)
      : comparison_(comparison),
        layout_(layout),
        square_(square),
        mesh_(mesh),
        key_(key),
        tile_(decode_height_tile(comparison.inspection.bytes(Layer::height, key))) {}

  /// A sample must be the source's height there, rounded to the step.
  void check_samples() const {
    Breaches wrong(comparison_.inspection.faults, "sample differs from the source", key_);
    Breaches missing(comparison_.inspection.faults, "hole where the source has ground", key_);
    const glm::ivec2 used = layout_.used_samples(key_);
    for (int y = 0; y < used.y; ++y) {
      for (int x = 0; x < used.x; ++x) {
        const glm::dvec2 place = layout_.position(layout_.finest_sample(key_, {x, y}));
        if (!square_.box.contains(place)) continue;
        const double height = tile_.codes(x, y) * layout_.step;
        const double bound = layout_.step / 2 + height_slack + 4e-7 * std::abs(height);
        const std::optional<double> gap = gap_to_source({place, height}, bound);
        if (gap && tile_.is_hole(x, y) && !is_on_rim(place)) missing.add(place, INFINITY, 0);
        if (gap && !tile_.is_hole(x, y) && *gap > bound) wrong.add(place, *gap, bound);
      }
    }
    wrong.report();
    missing.report();
  }

  /// Measures the surface between the samples at those of `points` that are over it.
  void measure(std::span<const glm::dvec3> points, ErrorTally& tally) const {
    Breaches beyond(comparison_.inspection.faults, "error beyond the terrain's bound", key_);
    const glm::dvec2 first = layout_.finest_sample(key_, {0, 0});
    const glm::ivec2 quads = layout_.used_samples(key_) - 1;
    const Box2 own = Box2{{0, 0}, quads}.grown(1e-6);
    for (const glm::dvec3& point : points) {
      const glm::dvec2 at = (glm::dvec2(point) - layout_.south_west) / layout_.spacing - first;
      if (!own.contains(at)) continue;
      const glm::ivec2 quad = glm::min(glm::ivec2(at), quads - 1);
      const glm::dvec2 part = at - glm::dvec2(quad);
      const glm::ivec2 third = quad + (part.x >= part.y ? glm::ivec2(1, 0) : glm::ivec2(0, 1));
      if (tile_.is_hole(quad.x, quad.y) || tile_.is_hole(quad.x + 1, quad.y + 1) ||
          tile_.is_hole(third.x, third.y))
        continue;
      const auto corner = [&](int dx, int dy) {
        return tile_.codes(quad.x + dx, quad.y + dy) * layout_.step;
      };
      const double gap = std::abs(
          height_in_quad(corner(0, 0), corner(1, 0), corner(0, 1), corner(1, 1), part.x, part.y) -
          point.z);
      tally.add(point, gap);
      if (comparison_.max_error && gap > *comparison_.max_error + height_slack)
        beyond.add(point, gap, *comparison_.max_error);
    }
    beyond.report();
  }

 private:
  [[nodiscard]] static std::array<glm::dvec2, 4> around(glm::dvec2 place, double reach) {
    return {place - reach, place + reach, place + glm::dvec2(reach, -reach),
            place - glm::dvec2(reach, -reach)};
  }

  /// Whether a mesh ends so near that rounding decides if there is ground.
  [[nodiscard]] bool is_on_rim(glm::dvec2 place) const {
    return std::isfinite(mesh_.top_within(place, baked_mesh_reach)) &&
           std::ranges::any_of(around(place, baked_mesh_reach),
                               [&](glm::dvec2 p) { return std::isinf(mesh_.top_at(p)); });
  }

  [[nodiscard]] std::optional<double> gap_to_raster(const glm::dvec3& sample, double bound) const {
    if (!square_.ground) return std::nullopt;
    const HeightSample ground = square_.ground->at(sample);
    if (!ground.measured) return std::nullopt;
    const double gap = std::abs(ground.height - sample.z);
    if (gap <= bound) return gap;
    // Reprojection is interpolated.
    return gap -
           4 * square_.ground->position_error() * glm::length(square_.ground->gradient(sample));
  }

  /// Nothing where the sources have no ground, and the sample is a fill.
  [[nodiscard]] std::optional<double> gap_to_source(const glm::dvec3& sample, double bound) const {
    const std::optional<double> to_raster = gap_to_raster(sample, bound);
    const double top = mesh_.top_at(sample);
    if (std::isinf(top) && to_raster && *to_raster > bound && is_on_rim(sample))
      return std::nullopt;
    if (std::isinf(top) || (to_raster && comparison_.source.rasters_first())) return to_raster;
    if (std::abs(top - sample.z) <= bound || is_on_rim(sample)) return 0;
    // Beside a wall or on a steep face, any height that the top takes so near is right.
    double lowest = top;
    for (const glm::dvec2 place : around(sample, baked_mesh_reach))
      lowest = std::min(lowest, mesh_.top_at(place));
    const double highest = mesh_.top_within(sample, baked_mesh_reach);
    return std::max(lowest - sample.z, sample.z - highest) - 2 * MeshOptions().weld;
  }

  const Comparison& comparison_;
  const HeightfieldLayout& layout_;
  const ReferenceSquare& square_;
  const Surface& mesh_;
  TileKey key_;
  HeightTile tile_;
};

/// Pixel centres, and the vertices of the mesh that nothing hides.
std::vector<glm::dvec3> top_points(const ReferenceSquare& square, const Surface& mesh,
                                   bool rasters_first) {
  std::vector<glm::dvec3> points = visible_pixels(square, rasters_first);
  for (const glm::dvec3& vertex : square.mesh.positions) {
    if (!square.box.contains(vertex) || mesh.top_at(vertex) > vertex.z + height_slack) continue;
    if (!rasters_first || !square.ground || !square.ground->at(vertex).measured)
      points.push_back(vertex);
  }
  return points;
}

}  // namespace

ErrorTally measure_heightfield(const Comparison& comparison) {
  const TileStore& store = comparison.inspection.store;
  const HeightfieldLayout layout = heightfield_layout(store.table(), store.path().string());
  const int depth = layout.depth();
  std::mutex mutex;
  ErrorTally total(nullptr);
  const auto visit = [&](const ReferenceSquare& square) {
    const Surface mesh(square.mesh, square.box.grown(baked_mesh_reach));
    const std::vector<glm::dvec3> points =
        top_points(square, mesh, comparison.source.rasters_first());
    ErrorTally tally(comparison.map);
    const TileKey corner = square.key.ancestor(std::min(depth, square.key.level));
    const int across = 1 << (depth - corner.level);
    for (int i = 0; i < across * across; ++i) {
      const TileKey key{depth, corner.x * across + i % across, corner.y * across + i / across};
      if (!layout.has_tile(key)) continue;
      std::optional<HeightMeasure> measure;
      try {
        measure.emplace(comparison, layout, square, mesh, key);
      } catch (const Error&) {
        continue;  // Reported as damaged already.
      }
      measure->check_samples();
      measure->measure(points, tally);
    }
    const std::scoped_lock lock(mutex);
    total.merge(tally);
  };
  const std::array<TileKey, 1> roots{};
  comparison.source.each_square(layout.root(), roots, std::max(depth - 2, 0), 2 * baked_mesh_reach,
                                visit);
  return total;
}

}  // namespace talus::checks
