#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "core/fail.h"
#include "runtime/drape/ground_scale.h"
#include "runtime/terrain/convex.h"
#include "talus/runtime/draping.h"

namespace talus {
namespace {

/// A mitre reaches at most this many half widths from its bend.
constexpr double mitre_limit = 2;

glm::dvec2 plan_step(const glm::dvec3& from, const glm::dvec3& to, glm::dvec2 metres) {
  return glm::dvec2(to - from) * metres;
}

/// The ends of the line's straight runs. Draping adds points between them.
std::vector<size_t> find_bends(std::span<const glm::dvec3> line, glm::dvec2 metres) {
  constexpr double straight = 1e-5;
  std::vector<size_t> bends{0};
  for (size_t i = 1; i < line.size(); ++i) {
    const glm::dvec2 run = plan_step(line[bends.back()], line[i], metres);
    if (run == glm::dvec2(0)) continue;
    if (i + 1 < line.size()) {
      const glm::dvec2 next = plan_step(line[i], line[i + 1], metres);
      if (glm::dot(run, next) >= 0 &&
          std::abs(plan_cross(run, next)) <= straight * glm::length(run + next)) {
        continue;
      }
    }
    bends.push_back(i);
  }
  return bends;
}

/// From a bend to the ribbon's left edge, in half widths.
glm::dvec2 mitre(glm::dvec2 before, glm::dvec2 after) {
  const glm::dvec2 sum = glm::normalize(before) + glm::normalize(after);
  const double length = glm::length(sum);
  const glm::dvec2 along =
      length < 1e-9 ? glm::normalize(before) : sum / length * std::min(2 / length, mitre_limit);
  return {-along.y, along.x};
}

void add_upward(DrapedSurface& surface, uint32_t a, uint32_t b, uint32_t c) {
  const std::vector<glm::dvec3>& p = surface.positions;
  if (plan_cross(p[b] - p[a], p[c] - p[a]) < 0) std::swap(b, c);
  surface.indices.insert(surface.indices.end(), {a, b, c});
}

}  // namespace

DrapedSurface make_ribbon(std::span<const glm::dvec3> line, double width, glm::dvec2 metres) {
  if (!(width > 0 && std::isfinite(width))) fail("a ribbon cannot be {} m wide.", width);
  for (const glm::dvec3& point : line) check_draped_point(point);
  const std::vector<size_t> bends = find_bends(line, metres);
  const size_t runs = bends.size() - 1;
  DrapedSurface surface;
  if (runs == 0) return surface;

  const bool closed = glm::dvec2(line.front()) == glm::dvec2(line.back());
  const auto run = [&](size_t i) { return plan_step(line[bends[i]], line[bends[i + 1]], metres); };
  const auto offset = [&](size_t bend) {
    const size_t before = bend > 0 ? bend - 1 : (closed ? runs - 1 : 0);
    const size_t after = bend < runs ? bend : (closed ? 0 : runs - 1);
    return mitre(run(before), run(after)) * (width / 2) / metres;
  };
  for (size_t r = 0; r < runs; ++r) {
    // Turning evenly from one mitre to the next keeps points near a bend from folding its inside.
    for (size_t i = bends[r] + (r > 0 ? 1 : 0); i <= bends[r + 1]; ++i) {
      const double share =
          glm::length(plan_step(line[bends[r]], line[i], metres)) / glm::length(run(r));
      const glm::dvec3 left(glm::mix(offset(r), offset(r + 1), share), 0);
      surface.positions.insert(surface.positions.end(), {line[i] + left, line[i] - left});
    }
  }
  for (uint32_t left = 0; left + 3 < surface.positions.size(); left += 2) {
    add_upward(surface, left, left + 1, left + 3);
    add_upward(surface, left, left + 3, left + 2);
  }
  return surface;
}

DrapedSurface drape_ribbon(const Terrain& terrain, std::span<const glm::dvec3> line, double width) {
  if (line.empty()) return {};
  const glm::dvec2 metres = metres_per_unit(terrain, line.front());
  std::vector<glm::dvec3> plan;
  for (const size_t bend : find_bends(line, metres)) plan.push_back(line[bend]);
  const DrapedSurface flat = make_ribbon(plan, width, metres);
  std::vector<glm::dvec2> corners;
  corners.reserve(flat.indices.size());
  for (const uint32_t index : flat.indices) corners.emplace_back(flat.positions[index]);
  return drape_triangles(terrain, corners);
}

}  // namespace talus
