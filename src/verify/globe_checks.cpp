#include <fmt/core.h>

#include <algorithm>
#include <glm/trigonometric.hpp>

#include "core/globe.h"
#include "verify/border_cache.h"

namespace talus::checks {
namespace {

struct BorderVertex {
  int along = 0;
  double height = 0;
  /// Its tile's height step.
  double quantum = 0;
  std::optional<OctNormal> normal;
};

BorderCache<BorderVertex>::Borders globe_borders(const MeshTile& tile) {
  BorderCache<BorderVertex>::Borders borders;
  const double quantum = (double{tile.highest} - tile.lowest) / tile_span;
  for (size_t i = 0; i < tile.vertex_count(); ++i) {
    const auto add = [&](Side side, int along) {
      borders[static_cast<size_t>(side)].push_back(
          {along, tile.lowest + tile.h[i] * quantum, quantum,
           tile.normals.empty() ? std::nullopt : std::optional(tile.normals[i])});
    };
    if (tile.u[i] == 0 || tile.u[i] == tile_span)
      add(tile.u[i] == 0 ? Side::west : Side::east, tile.v[i]);
    if (tile.v[i] == 0 || tile.v[i] == tile_span)
      add(tile.v[i] == 0 ? Side::south : Side::north, tile.u[i]);
  }
  for (std::vector<BorderVertex>& side : borders)
    std::ranges::stable_sort(side, {}, &BorderVertex::along);
  return borders;
}

struct SeamWidth {
  double gap = 0;
  double degrees = 0;
};

/// Widens `width` by how far the vertices of `one` are from the line through those of `other`.
void measure_seam(std::span<const BorderVertex> one, std::span<const BorderVertex> other,
                  SeamWidth& width) {
  for (const BorderVertex& vertex : one) {
    const auto after = std::ranges::lower_bound(other, vertex.along, {}, &BorderVertex::along);
    double height = after == other.end() ? other.back().height : after->height;
    if (after != other.end() && after->along == vertex.along) {
      if (vertex.normal && after->normal) {
        width.degrees = std::max(width.degrees, degrees_between(*vertex.normal, *after->normal));
      }
    } else if (after != other.end() && after != other.begin()) {
      const BorderVertex& before = after[-1];
      height = std::lerp(
          before.height, after->height,
          static_cast<double>(vertex.along - before.along) / (after->along - before.along));
    }
    width.gap = std::max(width.gap, std::abs(height - vertex.height));
  }
}

/// Whether some vertex can be seen from a place where the tile's occlusion point cannot.
bool horizon_point_is_too_low(const glm::dvec3& point, std::span<const glm::dvec3> ecef) {
  const double reach = glm::length(point);
  if (!std::isfinite(reach) || reach == 0) return true;
  const glm::dvec3 radii(globe::equatorial_radius, globe::equatorial_radius, globe::polar_radius);
  // The cosine of the angle from the point's direction to a vertex, and on to that one's horizon.
  double least_cosine = 1;
  for (const glm::dvec3& position : ecef) {
    const double length = glm::length(position / radii);
    const glm::dvec3 direction = position / radii / length;
    const double apart = glm::dot(direction, point) / reach;
    if (apart <= 0) return false;
    const double dip = 1 / std::max(length, 1.0);
    least_cosine = std::min(least_cosine, apart * dip - glm::length(glm::cross(direction, point)) /
                                                            reach * std::sqrt(1 - dip * dip));
  }
  // Near a right angle no finite point serves, as on the root tiles.
  return least_cosine > std::cos(1.5) && reach < (1 - 1e-7) / least_cosine;
}

void check_globe_triangles(const MeshTile& tile, TileKey key, Faults& faults) {
  int64_t covered = 0;
  bool all_face_up = true;
  for (size_t i = 0; i < tile.indices.size(); i += 3) {
    const auto from_first = [&](const std::vector<uint16_t>& axis, size_t corner) {
      return int64_t{axis[tile.indices[i + corner]]} - axis[tile.indices[i]];
    };
    const int64_t area = from_first(tile.u, 1) * from_first(tile.v, 2) -
                         from_first(tile.u, 2) * from_first(tile.v, 1);
    all_face_up = all_face_up && area > 0;
    covered += std::abs(area);
  }
  faults.expect(all_face_up, "clockwise or zero-area triangle", key);
  faults.expect(covered == int64_t{2} * tile_span * tile_span,
                "triangles do not cover the tile once", key);
}

void check_globe_tile(const Inspection& inspection, const TileEntry& entry, const MeshTile& tile) {
  std::vector<glm::dvec3> positions = vertex_positions(tile, tile_box(globe::root(), entry.key));
  bool normals_point_up = true;
  for (size_t i = 0; i < positions.size(); ++i) {
    const glm::dvec3 ecef = globe::to_ecef(Geodetic(positions[i]));
    // The ellipsoid's normal is within a fifth of a degree of this.
    if (!tile.normals.empty() &&
        glm::dot(decode_normal(tile.normals[i]), glm::normalize(ecef)) < -0.034) {
      normals_point_up = false;
    }
    positions[i] = ecef;
  }
  check_mesh_tile(inspection, entry, tile, positions);
  check_globe_triangles(tile, entry.key, inspection.faults);
  inspection.faults.expect(normals_point_up, "normal points into the ground", entry.key);
  inspection.faults.expect(!horizon_point_is_too_low(tile.horizon_point, positions),
                           "horizon occlusion point too low", entry.key);
}

SeamWidth check_globe_seam(std::span<const BorderVertex> one, std::span<const BorderVertex> other,
                           TileKey key, TileKey beside, Faults& faults) {
  SeamWidth width;
  // A side without vertices is reported as a tile that is not covered.
  if (one.empty() || other.empty()) return width;
  measure_seam(one, other, width);
  measure_seam(other, one, width);
  if (width.gap > std::max(one[0].quantum, other[0].quantum) + 1e-3) {
    faults.add("seam wider than one height step", key,
               fmt::format("{:.3f} m from {}", width.gap, to_string(beside)));
  }
  if (width.degrees > widest_normal_seam) {
    faults.add("normals differ across a seam", key,
               fmt::format("{:.1f} degrees from {}", width.degrees, to_string(beside)));
  }
  return width;
}

}  // namespace

void check_globe_mesh(const Inspection& inspection, const TileTree& tree) {
  for (const TileKey root : {TileKey{0, 0, 0}, TileKey{0, 1, 0}}) {
    inspection.faults.expect(tree.find(root) != nullptr, "root tile missing", root);
  }
  BorderCache<BorderVertex> borders(inspection, globe_borders);
  std::mutex mutex;
  SeamWidth widest;
  inspection.each_tile(Layer::mesh, tree, [&](const TileEntry& entry) {
    const TileKey key = entry.key;
    const MeshTile tile = inspection.store.read_mesh(key);
    check_globe_tile(inspection, entry, tile);
    const auto own = borders.get(key, &tile);
    for (const Side side : {Side::east, Side::north}) {
      const TileKey beside = side == Side::east
                                 ? TileKey{key.level, (key.x + 1) % (2 << key.level), key.y}
                                 : TileKey{key.level, key.x, key.y + 1};
      const auto other = tree.find(beside) == nullptr ? nullptr : borders.get(beside);
      if (!other) continue;
      const auto index = static_cast<size_t>(side);
      const SeamWidth width =
          check_globe_seam((*own)[index], (*other)[index - 2], key, beside, inspection.faults);
      const std::scoped_lock lock(mutex);
      widest = {std::max(widest.gap, width.gap), std::max(widest.degrees, width.degrees)};
    }
  });
  inspection.summary.set("widest_seam_m", widest.gap);
  inspection.summary.set("widest_normal_seam_deg", widest.degrees);
}

}  // namespace talus::checks
