#include "sheets.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

namespace talus::testing {
namespace {

double turn(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// The part of a convex polygon that is left of a line in plan.
std::vector<glm::dvec3> left_of(const std::vector<glm::dvec3>& polygon, const glm::dvec3& from,
                                const glm::dvec3& to) {
  std::vector<glm::dvec3> kept;
  for (size_t i = 0; i < polygon.size(); ++i) {
    const glm::dvec3& a = polygon[i];
    const glm::dvec3& b = polygon[(i + 1) % polygon.size()];
    const double here = turn(from, to, a);
    const double there = turn(from, to, b);
    if (here >= 0) kept.push_back(a);
    if (here * there < 0) kept.push_back(a + (b - a) * (here / (here - there)));
  }
  return kept;
}

std::array<LatticeRect, 4> sides_of(const LatticeRect& rect) {
  return {{{rect.low, {rect.high.x, rect.low.y}},
           {rect.low, {rect.low.x, rect.high.y}},
           {{rect.high.x, rect.low.y}, rect.high},
           {{rect.low.x, rect.high.y}, rect.high}}};
}

}  // namespace

int pick(int low, int high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

LatticeMesh rolling_ground(int seed, int roughness) {
  constexpr int quads = 8;
  constexpr int spacing = ground_area.high.x / quads;
  std::mt19937 random(seed);
  const auto even_within = [&](int reach) {
    return 2 * std::uniform_int_distribution(-reach / 2, reach / 2)(random);
  };
  const auto along = [&](int i) { return i * spacing + (i % quads == 0 ? 0 : even_within(200)); };
  LatticeMesh mesh;
  for (int row = 0; row <= quads; ++row) {
    for (int column = 0; column <= quads; ++column) {
      const int x = along(column);
      const int y = along(row);
      const double hills = 150 * std::sin(x / 2500.0 + seed) * std::cos(y / 3000.0);
      mesh.vertices.emplace_back(x, y, 2 * static_cast<int>(hills) + even_within(roughness));
      mesh.normals.emplace_back(static_cast<float>(even_within(60)) / 100, 0, 1);
      mesh.normals.back() /= std::hypot(mesh.normals.back().x, 1.F);
    }
  }
  for (uint32_t quad = 0; quad < quads * quads; ++quad) {
    const uint32_t first = quad + quad / quads;
    std::array ring{first, first + 1, first + quads + 2, first + quads + 1};
    if (random() % 2 == 0) std::ranges::rotate(ring, ring.begin() + 1);
    mesh.faces.push_back({{ring[0], ring[1], ring[2]}});
    mesh.faces.push_back({{ring[0], ring[2], ring[3]}});
  }
  return mesh;
}

LatticeMesh soup_of(const Triangles& triangles) {
  LatticeMesh mesh;
  for (const Triangle& triangle : triangles) {
    const auto first = static_cast<uint32_t>(mesh.vertices.size());
    mesh.vertices.insert(mesh.vertices.end(), triangle.begin(), triangle.end());
    const bool upright = plan_area(triangle[0], triangle[1], triangle[2]) == 0;
    mesh.faces.push_back({.corners = {first, first + 1, first + 2}, .wall = upright});
  }
  mesh.normals.assign(mesh.vertices.size(), {0, 0, 1});
  return mesh;
}

Triangles flat_rectangle(const LatticeRect& rect, int height) {
  const glm::ivec3 low(rect.low, height);
  const glm::ivec3 high(rect.high, height);
  return {{low, {high.x, low.y, height}, high}, {low, high, {low.x, high.y, height}}};
}

EditableMesh editable_of(const LatticeMesh& mesh) {
  EditableMesh editable{mesh.vertices, std::vector<uint16_t>(mesh.vertices.size(), 1)};
  for (const Face& face : mesh.faces) editable.faces.push_back({face.corners, face.material});
  return editable;
}

int64_t twice_plan_area(const Triangles& triangles) {
  int64_t sum = 0;
  for (const auto& [a, b, c] : triangles) sum += std::llround(turn(a, b, c));
  return sum;
}

bool all_face_up(const Triangles& triangles) {
  return std::ranges::all_of(triangles,
                             [](const Triangle& t) { return turn(t[0], t[1], t[2]) > 0; });
}

PointSet corners_in(const Triangles& triangles, const LatticeRect& rect) {
  PointSet points;
  for (const Triangle& triangle : triangles) {
    for (const glm::ivec3& p : triangle) {
      if (rect.contains(p)) points.insert({p.x, p.y, p.z});
    }
  }
  return points;
}

PointSet corners_on_sides(const Triangles& triangles, const LatticeRect& rect) {
  PointSet points;
  for (const LatticeRect& side : sides_of(rect)) points.merge(corners_in(triangles, side));
  return points;
}

std::string flaw_in_sheet(const Triangles& triangles, const LatticeRect& rect) {
  const glm::i64vec2 size = rect.high - rect.low;
  if (const int64_t extra = twice_plan_area(triangles) - 2 * size.x * size.y; extra != 0)
    return fmt::format("twice the area is off by {}", extra);
  std::map<std::array<int, 6>, int> surplus;
  for (const Triangle& triangle : triangles) {
    for (size_t i = 0; i < 3; ++i) {
      const glm::ivec3& a = triangle[i];
      const glm::ivec3& b = triangle[(i + 1) % 3];
      ++surplus[{a.x, a.y, a.z, b.x, b.y, b.z}];
      --surplus[{b.x, b.y, b.z, a.x, a.y, a.z}];
    }
  }
  for (const auto& [edge, count] : surplus) {
    const glm::ivec3 from(edge[0], edge[1], 0);
    const glm::ivec3 to(edge[3], edge[4], 0);
    const auto holds = [&](const LatticeRect& side) {
      return side.contains(from) && side.contains(to);
    };
    if (count != 0 && std::ranges::none_of(sides_of(rect), holds))
      return fmt::format("the edge {} is open", fmt::join(edge, " "));
  }
  return "";
}

Deviation true_deviation(const Triangle& face, const Triangles& source) {
  const glm::dvec3 a = face[0];
  const glm::dvec3 b = face[1];
  const glm::dvec3 c = face[2];
  const LatticeRect bounds = plan_bounds(face[0], face[1], face[2]);
  Deviation found;
  for (const Triangle& under : source) {
    if (!bounds.intersects(plan_bounds(under[0], under[1], under[2]))) continue;
    // Two planes are farthest apart at a corner of the ground that they share.
    const std::vector<glm::dvec3> whole(under.begin(), under.end());
    for (const glm::dvec3& p : left_of(left_of(left_of(whole, a, b), b, c), c, a)) {
      const double height =
          (turn(p, b, c) * a.z + turn(a, p, c) * b.z + turn(a, b, p) * c.z) / turn(a, b, c);
      const auto gap = static_cast<float>(p.z - height);
      found = {std::min(found.low, gap), std::max(found.high, gap)};
    }
  }
  return found;
}

float understatement(const EditableMesh& editable, const Triangles& source) {
  const Triangles faces = triangles_of(editable);
  float most = 0;
  for (size_t i = 0; i < faces.size(); ++i) {
    const Deviation truth = true_deviation(faces[i], source);
    const Deviation& claim = editable.faces[i].deviation;
    most = std::max({most, claim.low - truth.low, truth.high - claim.high});
  }
  return most;
}

}  // namespace talus::testing
