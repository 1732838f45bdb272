#include "cook/local/surfaces.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "archive/open_store.h"
#include "cook/cook_request.h"

namespace talus::testing {
namespace {

/// Plain arrays, because tests are not optimised.
struct ProbePolygon {
  double points[8][3] = {};
  int size = 0;
};

ProbePolygon probe_clip(const ProbePolygon& polygon, int axis, double line, double sign) {
  ProbePolygon kept;
  for (int i = 0; i < polygon.size && kept.size < 7; ++i) {
    const double* from = polygon.points[i];
    const double* to = polygon.points[(i + 1) % polygon.size];
    const double here = (from[axis] - line) * sign;
    const double there = (to[axis] - line) * sign;
    const auto add = [&](double share) {
      for (int k = 0; k < 3; ++k) kept.points[kept.size][k] = from[k] + share * (to[k] - from[k]);
      ++kept.size;
    };
    if (here >= 0) add(0);
    if (here * there < 0) add(here / (here - there));
  }
  return kept;
}

double gap_to_triangle(const GroundTriangle& triangle, const glm::dvec3& point, double reach) {
  ProbePolygon polygon;
  for (const glm::dvec3& corner : triangle.corners) {
    double* own = polygon.points[polygon.size++];
    own[0] = corner.x - point.x;
    own[1] = corner.y - point.y;
    own[2] = corner.z - point.z;
  }
  for (int side = 0; side < 4 && polygon.size > 0; ++side) {
    const double sign = side < 2 ? 1 : -1;
    polygon = probe_clip(polygon, side % 2, -sign * reach, sign);
  }
  double low = INFINITY;
  double high = -low;
  for (int i = 0; i < polygon.size; ++i) {
    low = std::fmin(low, polygon.points[i][2]);
    high = std::fmax(high, polygon.points[i][2]);
  }
  return std::fmax(0, std::fmax(low, -high));
}

Box2 plan_box(const GroundTriangle& triangle) {
  Box2 box;
  for (const glm::dvec3& corner : triangle.corners) box.add(glm::dvec2(corner));
  return box;
}

}  // namespace

SurfaceProbe::SurfaceProbe(Triangles triangles)
    : triangles_(std::move(triangles)),
      side_(static_cast<int>(std::sqrt(static_cast<double>(triangles_.size()))) + 1),
      cells_(static_cast<size_t>(side_) * side_) {
  for (const GroundTriangle& triangle : triangles_) bounds_.add(plan_box(triangle).grown(0.01));
  for (size_t i = 0; i < triangles_.size(); ++i) {
    const Box2 box = plan_box(triangles_[i]);
    const glm::ivec2 first = cell_of(box.low);
    const glm::ivec2 last = cell_of(box.high);
    for (int y = first.y; y <= last.y; ++y) {
      for (int x = first.x; x <= last.x; ++x) cells_[y * side_ + x].push_back(i);
    }
  }
}

glm::ivec2 SurfaceProbe::cell_of(glm::dvec2 point) const {
  const auto along = [&](double value, double low, double high) {
    return static_cast<int>(
        std::fmax(0, std::fmin((value - low) / (high - low) * side_, side_ - 1)));
  };
  return {along(point.x, bounds_.low.x, bounds_.high.x),
          along(point.y, bounds_.low.y, bounds_.high.y)};
}

double SurfaceProbe::gap(const glm::dvec3& point, double reach, const std::string& material) const {
  const glm::ivec2 first = cell_of({point.x - reach, point.y - reach});
  const glm::ivec2 last = cell_of({point.x + reach, point.y + reach});
  double least = INFINITY;
  for (int y = first.y; y <= last.y; ++y) {
    for (int x = first.x; x <= last.x; ++x) {
      for (const size_t i : cells_[y * side_ + x]) {
        if (!material.empty() && triangles_[i].material != material) continue;
        least = std::fmin(least, gap_to_triangle(triangles_[i], point, reach));
        if (least == 0) return 0;
      }
    }
  }
  return least;
}

std::vector<glm::dvec3> points_on(const GroundTriangle& triangle, std::mt19937& random) {
  const auto between = [&](const glm::dvec3& from, const glm::dvec3& to) {
    return from + (to - from) * std::uniform_real_distribution<double>()(random);
  };
  const auto& [a, b, c] = triangle.corners;
  return {a, b, c, between(a, b), between(b, c), between(c, a), between(a, between(b, c))};
}

double area_in_plan(const Triangles& triangles) {
  double area = 0;
  for (const GroundTriangle& triangle : triangles) {
    const auto& [a, b, c] = triangle.corners;
    area += glm::cross(b - a, c - a).z / 2;
  }
  return area;
}

std::vector<GroundEdge> unshared_edges(const Triangles& triangles) {
  using Point = std::array<double, 3>;
  std::set<std::pair<Point, Point>> odd;
  for (const GroundTriangle& triangle : triangles) {
    for (size_t i = 0; i < 3; ++i) {
      const glm::dvec3& a = triangle.corners[i];
      const glm::dvec3& b = triangle.corners[(i + 1) % 3];
      const std::pair<Point, Point> edge =
          std::minmax({Point{a.x, a.y, a.z}, Point{b.x, b.y, b.z}});
      if (odd.erase(edge) == 0) odd.insert(edge);
    }
  }
  std::vector<GroundEdge> edges;
  edges.reserve(odd.size());
  for (const auto& [a, b] : odd) edges.push_back({{{a[0], a[1], a[2]}, {b[0], b[1], b[2]}}});
  return edges;
}

DecodedTerrain::DecodedTerrain(const std::filesystem::path& archive) {
  const auto store = open_store(archive);
  for (const TileEntry& entry : store->index(Layer::mesh)) {
    DecodedTile& tile = tiles[entry.key];
    tile.entry = entry;
    tile.box = tile_box(store->table().layers.at(Layer::mesh).root, entry.key);
    if (entry.key.level > 0) tiles.at(entry.key.parent()).is_leaf = false;
    const MeshTile mesh = store->read_mesh(entry.key);
    const std::vector<glm::dvec3> at = vertex_positions(mesh, tile.box);
    for (size_t i = 0; i < mesh.indices.size(); i += 3) {
      const uint32_t* v = &mesh.indices[i];
      tile.triangles.push_back(
          {{at[v[0]], at[v[1]], at[v[2]]}, store->table().materials.at(mesh.materials[v[0]]).name});
      tile.normals.push_back({decode_normal(mesh.normals[v[0]]), decode_normal(mesh.normals[v[1]]),
                              decode_normal(mesh.normals[v[2]])});
    }
  }
}

Triangles DecodedTerrain::finest() const {
  Triangles all;
  for (const auto& [key, tile] : tiles) {
    if (tile.is_leaf) all.insert(all.end(), tile.triangles.begin(), tile.triangles.end());
  }
  return all;
}

std::vector<const DecodedTile*> DecodedTerrain::mix_of_levels(std::mt19937& random) const {
  std::vector<const DecodedTile*> chosen;
  for (std::vector<TileKey> open{{}}; !open.empty();) {
    const auto found = tiles.find(open.back());
    open.pop_back();
    if (found == tiles.end()) continue;
    if (found->second.is_leaf || (found->first.level > 0 && random() % 3 == 0)) {
      chosen.push_back(&found->second);
    } else {
      for (int quadrant = 0; quadrant < 4; ++quadrant) open.push_back(found->first.child(quadrant));
    }
  }
  return chosen;
}

std::map<TileKey, Bytes> tile_bytes(const std::filesystem::path& archive) {
  const auto store = open_store(archive);
  std::map<TileKey, Bytes> bytes;
  for (const TileEntry& entry : store->index(Layer::mesh)) {
    bytes[entry.key] = store->read(Layer::mesh, entry.key).value_or(Bytes{});
  }
  return bytes;
}

Summary cook_files(const std::vector<std::string>& sources, const std::filesystem::path& archive,
                   const CookOptions& options, const LocalSizes& sizes, const RunOptions& run) {
  Summary summary;
  const CookRequest request = request_cook(sources, archive, options, summary);
  cook_local(request.files, archive, request.options, run, summary, sizes);
  return summary;
}

std::string as_obj(const Triangles& triangles) {
  std::string text;
  for (const GroundTriangle& triangle : triangles) {
    for (const glm::dvec3& p : triangle.corners) text += fmt::format("v {} {} {}\n", p.x, p.y, p.z);
    text += fmt::format("usemtl {}\nf -3 -2 -1\n", triangle.material);
  }
  return text;
}

}  // namespace talus::testing
