#include "verify/probes.h"

#include <glm/geometric.hpp>

namespace talus::checks {
namespace {

bool is_wider_than(const std::array<glm::dvec3, 3>& corners, double width, double metres) {
  const glm::dvec3 scale(metres, metres, 1);
  const glm::dvec3 a = (corners[1] - corners[0]) * scale;
  const glm::dvec3 b = (corners[2] - corners[0]) * scale;
  const glm::dvec3 normal = glm::cross(a, b);
  const double longest = std::max({glm::dot(a, a), glm::dot(b, b), glm::dot(a - b, a - b)});
  return glm::dot(normal, normal) > longest * width * width * metres * metres;
}

/// The edges of the faces that are wide enough, as two vertex numbers, sorted and with repeats.
std::vector<uint64_t> sorted_edges(const TriangleSet& set, double width, double metres) {
  std::vector<uint64_t> edges;
  edges.reserve(3 * set.triangles.size());
  for (size_t i = 0; i < set.triangles.size(); ++i) {
    if (!is_wider_than(set.corners(i), width, metres)) continue;
    const glm::uvec3 t = set.triangles[i];
    for (int k = 0; k < 3; ++k) {
      edges.push_back(uint64_t{std::min(t[k], t[(k + 1) % 3])} << 32 |
                      std::max(t[k], t[(k + 1) % 3]));
    }
  }
  std::ranges::sort(edges);
  return edges;
}

/// The fractions of the way between which a segment is in the box. In reverse if it never is.
std::pair<double, double> part_in_box(glm::dvec2 from, glm::dvec2 to, const Box2& box) {
  std::pair<double, double> part{0, 1};
  for (int axis = 0; axis < 2; ++axis) {
    const double along = to[axis] - from[axis];
    if (along == 0) {
      if (from[axis] < box.low[axis] || from[axis] > box.high[axis]) return {1, 0};
      continue;
    }
    const double a = (box.low[axis] - from[axis]) / along;
    const double b = (box.high[axis] - from[axis]) / along;
    part = {std::max(part.first, std::min(a, b)), std::min(part.second, std::max(a, b))};
  }
  return part;
}

void probe_edges(const TriangleSet& own, std::span<const uint64_t> edges, const Surface& other,
                 const Box2& box, const Probe& probe) {
  std::vector<double> stops;
  for (size_t i = 0; i < edges.size(); ++i) {
    if (i > 0 && edges[i] == edges[i - 1]) continue;
    const glm::dvec3& from = own.positions[edges[i] >> 32];
    const glm::dvec3& to = own.positions[edges[i] & UINT32_MAX];
    const std::pair<double, double> part = part_in_box(from, to, box);
    if (part.first >= part.second) continue;
    stops = {part.first, part.second};
    other.add_crossings(from, to, stops);
    std::erase_if(stops, [&part](double stop) { return stop < part.first || stop > part.second; });
    std::ranges::sort(stops);
    stops.erase(std::unique(stops.begin(), stops.end()), stops.end());
    for (size_t k = 0; k < stops.size(); ++k) {
      if (stops[k] > 0 && stops[k] < 1) probe(from + (to - from) * stops[k]);
      if (k > 0) probe(from + (to - from) * ((stops[k - 1] + stops[k]) / 2));
    }
  }
}

}  // namespace

void probe_vertices(const TriangleSet& own, const Box2& box, double width, double metres,
                    const Probe& probe) {
  std::vector<bool> is_used(own.positions.size());
  for (size_t i = 0; i < own.triangles.size(); ++i) {
    const glm::uvec3 t = own.triangles[i];
    if ((is_used[t.x] && is_used[t.y] && is_used[t.z]) ||
        !is_wider_than(own.corners(i), width, metres))
      continue;
    is_used[t.x] = is_used[t.y] = is_used[t.z] = true;
  }
  for (size_t i = 0; i < is_used.size(); ++i) {
    if (is_used[i] && box.contains(own.positions[i])) probe(own.positions[i]);
  }
}

void probe_closely(const Surface& own, const Surface& other, const Box2& box, double width,
                   double metres, const Probe& probe) {
  const TriangleSet& set = own.set();
  probe_vertices(set, box, width, metres, probe);
  probe_edges(set, sorted_edges(set, width, metres), other, box, probe);
  for (size_t i = 0; i < set.triangles.size(); ++i) {
    const std::array<glm::dvec3, 3> corners = set.corners(i);
    const glm::dvec3 middle =
        corners[0] + (corners[1] - corners[0] + (corners[2] - corners[0])) / 3.0;
    if (box.contains(middle) && is_wider_than(corners, width, metres)) probe(middle);
  }

  const auto probe_over = [&](glm::dvec2 place) {
    if (!box.contains(place)) return;
    own.heights_at(place, [&](double height, uint32_t triangle) {
      if (is_wider_than(set.corners(triangle), width, metres)) probe({place, height});
    });
  };
  probe_over(box.centre());
  const std::vector<glm::dvec3>& theirs = other.set().positions;
  for (const glm::dvec3& vertex : theirs) probe_over(vertex);
  const std::vector<uint64_t> edges = sorted_edges(other.set(), 0, metres);
  for (size_t i = 0; i < edges.size(); ++i) {
    if ((i > 0 && edges[i] == edges[i - 1]) || (i + 1 < edges.size() && edges[i] == edges[i + 1]))
      continue;
    const glm::dvec2 from = theirs[edges[i] >> 32];
    const glm::dvec2 along = glm::dvec2(theirs[edges[i] & UINT32_MAX]) - from;
    if (along == glm::dvec2(0)) continue;
    const glm::dvec2 aside = glm::normalize(glm::dvec2(-along.y, along.x)) * (4 * width);
    probe_over(from + along / 2.0 + aside);
    probe_over(from + along / 2.0 - aside);
  }
}

}  // namespace talus::checks
