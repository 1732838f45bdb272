#include "formats/height_tile.h"
#include "talus/core/error.h"
#include "verify/ranked_surfaces.h"
#include "verify/source_error.h"

namespace talus::checks {
namespace {

/// How far repairs and rounding may move a mesh before it is sampled, in metres.
constexpr double baked_mesh_reach = 0.006;

/// One finest tile, over the part of it that is in a square of the sources.
class HeightMeasure {
 public:
  HeightMeasure(const Comparison& comparison, const HeightfieldLayout& layout,
                const ReferenceSquare& square, const RankedSurfaces& meshes, TileKey key)
      : comparison_(comparison),
        layout_(layout),
        square_(square),
        meshes_(meshes),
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
  void measure(std::span<const SourcePoint> points, ErrorTally& tally) const {
    Breaches beyond(comparison_.inspection.faults, "error beyond the terrain's bound", key_);
    const glm::dvec2 first = layout_.finest_sample(key_, {0, 0});
    const glm::ivec2 quads = layout_.used_samples(key_) - 1;
    const Box2 own = Box2{{0, 0}, quads}.grown(1e-6);
    for (const auto& [point, rank, is_narrow] : points) {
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
      tally.add(point, gap, rank);
      const double bound = comparison_.bounds[rank];
      if (gap > bound + height_slack) beyond.add(point, gap, bound);
    }
    beyond.report();
  }

 private:
  [[nodiscard]] bool is_on_rim(glm::dvec2 place) const {
    return meshes_.is_on_rim(place, baked_mesh_reach);
  }

  [[nodiscard]] static double gap_to_pixels(const LoadedGround& ground, double height,
                                            const glm::dvec3& sample, double bound) {
    const double gap = std::abs(height - sample.z);
    if (gap <= bound) return gap;
    // Reprojection is interpolated.
    return gap - 4 * ground.position_error() * glm::length(ground.gradient(sample));
  }

  [[nodiscard]] double gap_to_mesh(const Surface& mesh, const glm::dvec3& sample,
                                   double bound) const {
    const double top = mesh.top_at(sample);
    if (std::abs(top - sample.z) <= bound || is_on_rim(sample)) return 0;
    // Beside a wall or on a steep face, any height that the top takes so near is right.
    double lowest = top;
    for (const glm::dvec2 place : corners_around(sample, baked_mesh_reach))
      lowest = std::min(lowest, mesh.top_at(place));
    const double highest = mesh.top_within(sample, baked_mesh_reach);
    return std::max(lowest - sample.z, sample.z - highest) - 2 * MeshOptions().weld;
  }

  /// Nothing where the sources have no ground, and the sample is a fill.
  [[nodiscard]] std::optional<double> gap_to_source(const glm::dvec3& sample, double bound) const {
    const RankedSurfaces::Entry* mesh = meshes_.owner_of(sample);
    if (const std::optional<LoadedGround>& loaded = square_.ground) {
      const HeightSample ground = loaded->at(sample);
      if (ground.measured() && comparison_.source.is_sampled(ground.rank) &&
          (mesh == nullptr || ground.rank <= mesh->rank)) {
        const double gap = gap_to_pixels(*loaded, ground.height, sample, bound);
        return gap > bound && is_on_rim(sample) ? std::nullopt : std::optional(gap);
      }
    }
    return mesh != nullptr ? std::optional(gap_to_mesh(mesh->surface, sample, bound))
                           : std::nullopt;
  }

  const Comparison& comparison_;
  const HeightfieldLayout& layout_;
  const ReferenceSquare& square_;
  const RankedSurfaces& meshes_;
  TileKey key_;
  HeightTile tile_;
};

/// Pixel centres, and the vertices of meshes that nothing hides.
std::vector<SourcePoint> top_points(const ReferenceSurface& source, const ReferenceSquare& square,
                                    const RankedSurfaces& meshes) {
  std::vector<SourcePoint> points = source.visible_pixels(square);
  for (const auto& [rank, mesh] : meshes.all()) {
    for (const glm::dvec3& vertex : mesh.set().positions) {
      if (square.box.contains(vertex) && mesh.top_at(vertex) <= vertex.z + height_slack &&
          !meshes.hide(rank, vertex, baked_mesh_reach) &&
          !source.is_under_pixels(square, rank, vertex)) {
        points.push_back({vertex, rank});
      }
    }
  }
  return points;
}

}  // namespace

ErrorTally measure_heightfield(const Comparison& comparison) {
  const TileStore& store = comparison.inspection.store;
  const HeightfieldLayout layout = heightfield_layout(store.table(), store.name());
  const int depth = layout.depth();
  std::mutex mutex;
  ErrorTally total(nullptr);
  const auto visit = [&](const ReferenceSquare& square) {
    const RankedSurfaces meshes(square.meshes, square.box.grown(baked_mesh_reach));
    const std::vector<SourcePoint> points = top_points(comparison.source, square, meshes);
    ErrorTally tally(comparison.map);
    const TileKey corner = square.key.ancestor(std::min(depth, square.key.level));
    const int across = 1 << (depth - corner.level);
    for (int i = 0; i < across * across; ++i) {
      const TileKey key{depth, corner.x * across + i % across, corner.y * across + i / across};
      if (!layout.has_tile(key)) continue;
      std::optional<HeightMeasure> measure;
      try {
        measure.emplace(comparison, layout, square, meshes, key);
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
