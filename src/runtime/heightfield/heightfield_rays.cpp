#include "runtime/heightfield/heightfield_rays.h"

#include <cmath>

namespace talus {
namespace {

/// Metres within which a ray touches the ground. Two quads round their shared edge differently,
/// and this keeps a ray from slipping between them.
constexpr double touch_height = 1e-7;

/// `rise_over` at a grid position that has ground, which may be the very rim of a hole.
glm::dvec2 rise_at(SampleReader& reader, glm::dvec2 position) {
  constexpr double nudge = 4 * Heightfield::edge_slack;
  // One step into each of the six triangles that meet at a sample.
  for (const glm::dvec2 step :
       {glm::dvec2(0), {2, 1}, {1, 2}, {-1, 1}, {-2, -1}, {-1, -2}, {1, -1}}) {
    const glm::dvec2 beside = position + step * nudge;
    const glm::ivec2 quad = glm::min(glm::ivec2(beside), reader.quads() - 1);
    const glm::dvec2 rise = rise_over(reader.corners(quad), beside - glm::dvec2(quad));
    if (!std::isnan(rise.x + rise.y)) return rise;
  }
  return {0, 0};
}

/// Walks a stretch in grid positions down the min/max pyramid, nearest part first.
class PyramidWalk {
 public:
  explicit PyramidWalk(SampleReader& reader) : reader_(reader) {}

  /// That of the last triangle tried, which after a hit is the one that was hit.
  [[nodiscard]] glm::dvec2 rise() const { return rise_; }

  /// `stretch` lies over the square that starts at `first` and is `quads` wide.
  std::optional<double> hit(const Stretch& stretch, glm::ivec2 first, int quads) {
    if (quads == 1) return hit_quad(stretch, first);
    if (quads >= height_block_quads && !may_touch(stretch, range(first, quads)))
      return std::nullopt;

    const glm::ivec2 middle = first + quads / 2;
    const auto crossing = [&](int axis) {
      if (stretch.direction[axis] == 0) return stretch.end;
      return std::clamp((middle[axis] - stretch.origin[axis]) / stretch.direction[axis],
                        stretch.start, stretch.end);
    };
    const double a = crossing(0);
    const double b = crossing(1);
    const std::array cuts{stretch.start, std::min(a, b), std::max(a, b), stretch.end};
    for (int i = 0; i < 3; ++i) {
      if (cuts[i] == cuts[i + 1]) continue;
      const glm::dvec3 inside = stretch.at((cuts[i] + cuts[i + 1]) / 2);
      glm::ivec2 child = first;
      for (const int axis : {0, 1}) {
        const bool beyond = inside[axis] >= middle[axis] && middle[axis] < reader_.quads()[axis];
        if (beyond) child[axis] = middle[axis];
      }
      if (const auto t = hit(stretch.between(cuts[i], cuts[i + 1]), child, quads / 2)) return t;
    }
    return std::nullopt;
  }

 private:
  static bool may_touch(const Stretch& stretch, const HeightRange& range) {
    const double a = stretch.at(stretch.start).z;
    const double b = stretch.at(stretch.end).z;
    return std::min(a, b) <= range.high + touch_height &&
           std::max(a, b) >= range.low - touch_height;
  }

  HeightRange range(glm::ivec2 first, int quads) {
    if (quads < height_tile_quads) {
      return reader_.tile_over(first).ranges.around(first % height_tile_quads, quads);
    }
    const HeightTiles& tiles = reader_.ground().field().tiles();
    const int above = std::countr_zero(static_cast<unsigned>(quads / height_tile_quads));
    return reader_.ground().range(tiles.tile_over(first, tiles.depth - above));
  }

  /// The ray's height over the ground is linear on each side of the quad's diagonal.
  std::optional<double> hit_quad(const Stretch& stretch, glm::ivec2 quad) {
    const std::array<double, 4> h = reader_.corners(quad);
    const Stretch local{stretch.origin - glm::dvec3(quad, 0), stretch.direction};
    const double closing = local.direction.y - local.direction.x;
    const double diagonal = closing == 0 ? stretch.end
                                         : std::clamp((local.origin.x - local.origin.y) / closing,
                                                      stretch.start, stretch.end);
    for (const auto& [from, to] : {std::pair(stretch.start, diagonal), {diagonal, stretch.end}}) {
      if (from == to) continue;
      const glm::dvec3 inside = local.at((from + to) / 2);
      const glm::dvec2 slope = rise_over(h, inside);
      rise_ = slope;
      const auto clearance = [&](const glm::dvec3& p) {
        return p.z - (h[0] + slope.x * p.x + slope.y * p.y);
      };
      const double before = clearance(local.at(from));
      const double after = clearance(local.at(to));
      if (std::abs(before) <= touch_height) return from;
      if (before * after <= 0) return from + (to - from) * before / (before - after);
      if (std::abs(after) <= touch_height) return to;
    }
    return std::nullopt;
  }

  SampleReader& reader_;
  glm::dvec2 rise_{0};
};

}  // namespace

std::optional<HeightfieldHit> hit_heightfield(const GroundSnapshot& ground,
                                              const Stretch& stretch) {
  const Heightfield& field = ground.field();
  const HeightTiles& tiles = field.tiles();
  SampleReader reader(ground);
  const HeightRange all = ground.range({});
  if (all.empty()) return std::nullopt;
  const Stretch on_grid{{field.to_grid(stretch.origin), stretch.origin.z},
                        stretch.direction / glm::dvec3(tiles.layout.spacing, 1),
                        stretch.start,
                        stretch.end};
  const Stretch inside = on_grid.within(Box2{{0, 0}, field.quads()}.grown(Heightfield::edge_slack))
                             .within(2, all.low - 1, all.high + 1);
  if (inside.empty()) return std::nullopt;
  if (inside.direction.x == 0 && inside.direction.y == 0) {
    const double t = (reader.height_at(inside.origin) - inside.origin.z) / inside.direction.z;
    if (!(t >= inside.start && t <= inside.end)) return std::nullopt;
    return HeightfieldHit{t, inside.origin, rise_at(reader, inside.origin)};
  }
  PyramidWalk walk(reader);
  const std::optional<double> t = walk.hit(inside, {0, 0}, height_tile_quads << tiles.depth);
  if (!t) return std::nullopt;
  return HeightfieldHit{*t, inside.at(*t), walk.rise()};
}

HitFace face_of(const GroundSnapshot& ground, const HeightfieldHit& hit) {
  return {{-hit.rise / ground.field().tiles().layout.spacing, 1}, ground.material_at(hit.position)};
}

std::optional<double> Heightfield::first_hit(const Stretch& stretch) const {
  const std::optional<HeightfieldHit> found = hit_heightfield(now(), stretch);
  return found ? std::optional(found->t) : std::nullopt;
}

}  // namespace talus
