#include "runtime/selection/mesh_selection.h"

#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "core/globe.h"
#include "core/reused.h"
#include "runtime/selection/checks.h"
#include "runtime/terrain/terrain_data.h"
#include "talus/runtime/streaming.h"

namespace talus {
namespace {

/// A tile's edges may span ten times the pixels that its error may.
constexpr double edge_weight = 0.1;

/// The longitude, latitude and height in `box` that is nearest to `eye`.
glm::dvec3 nearest_on_globe(const Box3& box, const glm::dvec3& eye) {
  const double east = std::remainder(eye.x - box.centre().x, 360.0);
  const double within = std::clamp(east, -box.size().x / 2, box.size().x / 2);
  // The nearest point of another meridian lies toward the pole.
  const double latitude = glm::degrees(
      std::atan2(std::sin(glm::radians(eye.y)),
                 std::cos(glm::radians(eye.y)) * std::cos(glm::radians(east - within))));
  return {box.centre().x + within, std::clamp(latitude, box.low.y, box.high.y),
          std::clamp(eye.z, box.low.z, box.high.z)};
}

double horizon_distance(double height) {
  // The radius of curvature is largest at the poles, where it is 0.4% over the equator's radius.
  return std::sqrt(std::max(height, 0.0) * (2.02 * globe::equatorial_radius + height));
}

}  // namespace

MeshSelection::MeshSelection(const Terrain& terrain, const View& view)
    : tree_(terrain.data().need_mesh().tree()), placement_(terrain.placement()), view_(view) {
  check_view(view);
  if (!tree_.on_globe()) return;
  eye_ = globe::from_ecef(Ecef(view.eye));
  for (const int root : tree_.roots()) {
    if (root == TileTree::none) continue;
    floor_ = std::min(floor_, placement_.to_world({0, 0, tree_.range(root).low}).z);
  }
  // Flat triangles sag below the ellipsoid, and show ground beyond its horizon.
  constexpr double sag = 1000;
  floor_ = std::min(floor_, eye_.z) - sag;
}

MeshCandidate MeshSelection::measure(TileKey key, int node) const {
  const Box2 plan = tree_.box(key);
  const Box3 box{placement_.to_world({plan.low, tree_.range(node).low}),
                 placement_.to_world({plan.high, tree_.range(node).high})};
  MeshCandidate tile{key, node};
  if (tree_.on_globe()) {
    measure_on_globe(box, tile);
  } else {
    tile.distance = view_.distance_to(box);
    tile.visible = view_.sees(box);
  }
  return tile;
}

void MeshSelection::measure_on_globe(const Box3& box, MeshCandidate& tile) const {
  tile.distance = glm::distance(globe::to_ecef(Geodetic(nearest_on_globe(box, eye_))), view_.eye);
  const double horizon = horizon_distance(eye_.z - floor_) + horizon_distance(box.high.z - floor_);
  tile.visible = tile.distance <= std::min(horizon, view_.far_distance);
  // Below level 2, the corners are not a tile's farthest points.
  if (!tile.visible || tile.key.level < 2) return;
  const glm::dvec3 centre = globe::to_ecef(Geodetic(box.centre()));
  double radius = 0;
  for (const double latitude : {box.low.y, box.high.y}) {
    for (const double height : {box.low.z, box.high.z}) {
      radius = std::max(
          radius, glm::distance(centre, globe::to_ecef(Geodetic({box.low.x, latitude, height}))));
    }
  }
  tile.visible = view_.sees(centre, radius);
}

bool MeshSelection::suffices(const MeshCandidate& tile) const {
  const TileEntry& entry = tree_.index()[tile.node];
  if (entry.key != tile.key || tree_.is_leaf(tile.node)) return true;
  const glm::dvec3& scale = placement_.scale;
  const double error =
      std::max(entry.error * scale.z, edge_weight * entry.edge * std::max(scale.x, scale.y));
  return error * view_.focal_pixels <= view_.pixel_error * tile.distance;
}

void select_mesh_tiles(const Terrain& terrain, const View& view, std::vector<TileKey>& tiles) {
  Reused<std::vector<MeshCandidate>> room;
  std::vector<MeshCandidate>& drawn = *room;
  drawn.clear();
  MeshSelection(terrain, view)
      .run([](const MeshCandidate&) { return true; }, [](const MeshCandidate&) {},
           [&](const MeshCandidate& tile) { drawn.push_back(tile); });
  std::ranges::sort(drawn, {}, &MeshCandidate::distance);
  tiles.resize(drawn.size());
  std::ranges::transform(drawn, tiles.begin(), &MeshCandidate::key);
}

}  // namespace talus
