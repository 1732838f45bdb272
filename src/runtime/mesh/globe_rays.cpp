#include "runtime/mesh/globe_rays.h"

#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "core/globe.h"

namespace talus {
namespace {

/// A piece of a ray that bends less than this, in metres, is straight in longitude and latitude.
constexpr double straight_enough = 0.0005;
/// The bounds in `may_touch` hold for pieces up to this long.
constexpr double longest_piece = 200000;
/// Less than any radius of curvature near the ground.
constexpr double least_radius = 6e6;

/// Halves a ray until each piece is clear of the ground or straight.
class GlobeMarch {
 public:
  GlobeMarch(const MeshSurface& ground, const Placement& placement, const Stretch& ray)
      : ground_(ground), placement_(placement), ray_(ray) {}

  struct Stop {
    double t;
    glm::dvec3 position;
  };

  [[nodiscard]] Stop stop(double t) const { return {t, globe::from_ecef(Ecef(ray_.at(t)))}; }

  [[nodiscard]] std::optional<MeshHit> hit(const Stop& from, const Stop& to) const {
    const double length = to.t - from.t;
    const Stop middle = stop((from.t + to.t) / 2);
    if (length <= longest_piece) {
      if (!may_touch(from, middle, to)) return std::nullopt;
      glm::dvec3 change = to.position - from.position;
      change.x = std::remainder(change.x, 360.0);
      const glm::dvec3 halfway = globe::to_ecef(Geodetic(from.position + change / 2.0));
      if (length < straight_enough || glm::distance(halfway, ray_.at(middle.t)) < straight_enough) {
        std::optional<MeshHit> found = hit_straight(from.position, change);
        if (found) found->t = from.t + found->t * length;
        return found;
      }
    }
    if (std::optional<MeshHit> found = hit(from, middle)) return found;
    return hit(middle, to);
  }

 private:
  [[nodiscard]] bool may_touch(const Stop& from, const Stop& middle, const Stop& to) const {
    const double length = to.t - from.t;
    const double north = glm::degrees(length / 2 / least_radius);
    const double nearest_pole = std::abs(middle.position.y) + north;
    const double east =
        nearest_pole >= 90 ? 180 : std::min(north / std::cos(glm::radians(nearest_pole)), 180.0);
    const glm::dvec2 centre(middle.position);
    const HeightRange own =
        ground_.rough_range({centre - glm::dvec2(east, north), centre + glm::dvec2(east, north)});
    // Height along a straight line is convex: greatest at an end, and sagging only so far between.
    const double top = std::max(from.position.z, to.position.z) + 1;
    const double bottom =
        std::min(from.position.z, to.position.z) - length * length / (8 * least_radius) - 1;
    return placement_.to_own({0, 0, bottom}).z <= own.high &&
           placement_.to_own({0, 0, top}).z >= own.low;
  }

  [[nodiscard]] std::optional<MeshHit> hit_straight(const glm::dvec3& start,
                                                    const glm::dvec3& change) const {
    Stretch piece{placement_.to_own(start), change / placement_.scale, 0, 1};
    std::optional<MeshHit> found = ground_.hit(piece);
    const double end = start.x + change.x;
    if (found || std::abs(end) <= 180) return found;
    piece.origin.x -= std::copysign(360.0, end);
    return ground_.hit(piece);
  }

  const MeshSurface& ground_;
  const Placement& placement_;
  Stretch ray_;
};

}  // namespace

std::optional<MeshHit> first_hit_on_globe(const MeshSurface& ground, const Placement& placement,
                                          const Stretch& stretch) {
  const HeightRange all = ground.rough_range({{-180, -90}, {180, 90}});
  if (all.empty()) return std::nullopt;
  const double radius = globe::equatorial_radius + placement.to_world({0, 0, all.high}).z + 1;
  const double nearest = -glm::dot(stretch.origin, stretch.direction);
  const double miss = glm::length(stretch.at(nearest));
  if (!(miss <= radius)) return std::nullopt;
  const double half_chord = std::sqrt(radius * radius - miss * miss);
  // Counted from the point nearest the Earth's centre, halving stays exact however far the origin.
  const Stretch inside{stretch.at(nearest), stretch.direction,
                       std::max(stretch.start - nearest, -half_chord),
                       std::min(stretch.end - nearest, half_chord)};
  if (inside.empty()) return std::nullopt;
  const GlobeMarch march(ground, placement, inside);
  std::optional<MeshHit> found = march.hit(march.stop(inside.start), march.stop(inside.end));
  if (found) found->t = std::max(found->t + nearest, stretch.start);
  return found;
}

glm::dvec3 normal_on_globe(const glm::dvec3& gradient, const glm::dvec3& position) {
  // Degrees are longer above the ellipsoid than on it.
  const glm::dvec2 degree =
      globe::degree_size(position.y) * (1 + position.z / globe::equatorial_radius);
  return globe::east_north_up(LonLat(glm::dvec2(position))) *
         (gradient / glm::dvec3(glm::max(degree, 1e-6), 1));
}

}  // namespace talus
