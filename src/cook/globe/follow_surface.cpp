#include "cook/globe/follow_surface.h"

#include <algorithm>
#include <tuple>

#include "core/rounding.h"
#include "formats/mesh_tile.h"

namespace talus::globe {
namespace {

/// How far a point is above or below all the heights that the surface has close to it. It may stop
/// at a distance that is `enough`.
double distance_when_shifted(const IndexedTin& surface, const glm::dvec3& point, double enough) {
  double lowest = surface.locate(point).height;
  double highest = lowest;
  // Up to two and a half steps of the lattice each way, by half steps.
  constexpr int across = 11;
  for (int i = 0; i < across * across && std::max(lowest - point.z, point.z - highest) > enough;
       ++i) {
    const glm::dvec2 place =
        glm::dvec2(point) + glm::dvec2(glm::ivec2(i % across, i / across) - across / 2) / 2.0;
    const double height = surface.locate(glm::clamp(place, 0.0, double{tile_span})).height;
    lowest = std::min(lowest, height);
    highest = std::max(highest, height);
  }
  return std::max({lowest - point.z, point.z - highest, 0.0});
}

/// How far one triangle is from the surface along its edges.
struct TriangleGap {
  std::array<int32_t, 3> corners{};
  double vertical = 0;
  /// The widest that is left if the surface may shift.
  IndexedTin::Gap open = {};
};

/// Only gaps over `shifted_from` are tried with the surface shifted.
TriangleGap gap_of(const GreedyMesher& mesher, const IndexedTin& surface,
                   const std::array<int32_t, 3>& corners, double shifted_from) {
  TriangleGap found{corners};
  const auto keep = [&found](const IndexedTin::Gap& gap) {
    if (gap.size > found.open.size) found.open = gap;
  };
  for (int i = 0, before = 2; i < 3; before = i++) {
    const glm::dvec3 from = mesher.vertex(corners[before]);
    const glm::dvec3 to = mesher.vertex(corners[i]);
    // An inner edge is measured by one of its two triangles.
    if (corners[before] > corners[i] && from.x != to.x && from.y != to.y) continue;
    const IndexedTin::Gap widest = surface.widest_crossing(from, to);
    found.vertical = std::max(found.vertical, widest.size);
    if (widest.size <= shifted_from) {
      keep(widest);
      continue;
    }
    const double length = glm::length(glm::dvec2(to - from));
    for (const IndexedTin::Gap& gap : surface.crossings(from, to)) {
      if (gap.size <= shifted_from) {
        keep(gap);
        continue;
      }
      // A gap that a shift closes at a wall's top may still run on over the roof.
      const double crossing = glm::length(glm::dvec2(gap.at - from));
      for (const double along : {0, -4, 4, -16, 16, -64, 64}) {
        const glm::dvec3 point =
            glm::mix(from, to, std::clamp((crossing + along) / length, 0.0, 1.0));
        keep({distance_when_shifted(surface, point, shifted_from), point});
      }
    }
  }
  return found;
}

/// Adds the first of the lattice points round `point` that is not a vertex yet.
bool add_vertex_near(GreedyMesher& mesher, const IndexedTin& surface, glm::dvec2 point,
                     int32_t triangle) {
  const glm::ivec2 nearest(nearest_int(point.x), nearest_int(point.y));
  const glm::ivec2 step(point.x < nearest.x ? -1 : 1, point.y < nearest.y ? -1 : 1);
  for (int corner = 0; corner < 4; ++corner) {
    const glm::ivec2 at =
        glm::clamp(nearest + step * glm::ivec2(corner & 1, corner >> 1), 1, tile_span - 1);
    if (mesher.add_vertex(at.x, at.y, surface.locate(at).height, triangle)) return true;
  }
  return false;
}

double distance_at_vertices_of(const IndexedTin& surface, const GreedyMesher& mesher) {
  std::vector<glm::dvec3> vertices(mesher.vertex_count());
  for (uint32_t i = 0; i < vertices.size(); ++i) vertices[i] = mesher.vertex(i);
  const IndexedTin mesh(std::move(vertices), mesher.tin().indices, tile_span);
  double distance = 0;
  for (const glm::dvec3& vertex : surface.vertices())
    distance = std::max(distance, std::abs(mesh.locate(vertex).height - vertex.z));
  return distance;
}

}  // namespace

SampleField field_of(const IndexedTin& surface, SheerFaces sheer) {
  constexpr double scale = double{field_span} / tile_span;
  std::vector<FieldSample> samples;
  samples.reserve(surface.vertices().size());
  for (const glm::dvec3& vertex : surface.vertices()) {
    const glm::dvec2 place = sheer == SheerFaces::held ? vertex : glm::round(vertex);
    samples.push_back(
        {nearest_int(place.x * scale), nearest_int(place.y * scale), static_cast<float>(vertex.z)});
  }
  if (sheer == SheerFaces::shifted) {
    // Of the vertices that have come to one place, the highest stays.
    std::ranges::sort(samples, {},
                      [](const FieldSample& s) { return std::tuple(s.x, s.y, -s.height); });
    const auto repeats =
        std::ranges::unique(samples, {}, [](const FieldSample& s) { return std::pair(s.x, s.y); });
    samples.erase(repeats.begin(), repeats.end());
  }
  return {samples, static_cast<int>(std::sqrt(static_cast<double>(samples.size()))), 0};
}

std::optional<Distances> follow_surface(GreedyMesher& mesher, const IndexedTin& surface,
                                        double tolerance, SheerFaces sheer) {
  constexpr int most_rounds = 200;
  const bool shifts = sheer == SheerFaces::shifted;
  const size_t most_vertices =
      mesher.vertex_count() + surface.vertices().size() * (shifts ? 12 : 9) / 8 + 1024;
  std::vector<TriangleGap> gaps;
  for (int round = 0, added = 1; added > 0; ++round) {
    mesher.refine(tolerance, most_vertices);
    if (mesher.vertex_count() > most_vertices) return std::nullopt;
    gaps.resize(mesher.triangulation().triangle_count());
    for (int32_t i = 0; i < std::ssize(gaps); ++i) {
      const std::array<int32_t, 3>& corners = mesher.triangulation().corners(i);
      if (gaps[i].corners != corners)
        gaps[i] = gap_of(mesher, surface, corners, shifts ? tolerance : INFINITY);
    }
    added = 0;
    for (int32_t i = 0; i < std::ssize(gaps) && round < most_rounds; ++i) {
      if (gaps[i].open.size <= tolerance || mesher.triangulation().has_changed(i)) continue;
      added += static_cast<int>(add_vertex_near(mesher, surface, gaps[i].open.at, i));
    }
  }

  Distances reached{shifts ? distance_at_vertices_of(surface, mesher) : mesher.error(),
                    std::min(mesher.error(), tolerance)};
  for (const TriangleGap& gap : gaps) {
    reached.vertical = std::max(reached.vertical, gap.vertical);
    reached.shifted = std::max(reached.shifted, gap.open.size);
  }
  for (uint32_t i = 0; i < mesher.vertex_count(); ++i) {
    const glm::dvec3 vertex = mesher.vertex(i);
    const double gap = std::abs(surface.locate(vertex).height - vertex.z);
    reached.vertical = std::max(reached.vertical, gap);
    if (gap > reached.shifted)
      reached.shifted =
          std::max(reached.shifted, distance_when_shifted(surface, vertex, reached.shifted));
  }
  return reached;
}

}  // namespace talus::globe
