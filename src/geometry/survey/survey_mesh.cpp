#include "geometry/survey/survey_mesh.h"

#include <utility>

#include "geometry/mesh/buckets.h"
#include "geometry/scattered/delaunay_triangles.h"
#include "geometry/survey/force_edges.h"

namespace talus {

void SurveyMesh::triangulate(std::span<const SurveyPiece> pieces) {
  std::vector<glm::ivec3> points;
  points.reserve(places.size());
  for (const glm::ivec2 place : places) points.emplace_back(place, 0);
  std::vector<glm::uvec3> triangles = delaunay_triangles(points);
  // Where vertices are added between contours depends on this order.
  sort_triangles(triangles, points.size());
  corners.reserve(3 * triangles.size());
  for (const glm::uvec3& triangle : std::exchange(triangles, {})) {
    corners.insert(corners.end(), {triangle.x, triangle.y, triangle.z});
  }
  find_twins();
  if (!corners.empty() && !pieces.empty()) force_edges(*this, pieces);
}

void SurveyMesh::find_twins() {
  twins.assign(corners.size(), no_index);
  kinds.assign(corners.size(), SurveyEdge::loose);
  using Far = std::pair<uint32_t, uint32_t>;
  Buckets<Far> edges(
      corners.size(), places.size(), [&](uint32_t edge) { return least(from(edge), to(edge)); },
      [&](uint32_t edge) { return Far(greatest(from(edge), to(edge)), edge); });
  edges.sort_each(std::less<>());
  for (size_t vertex = 0; vertex < edges.size(); ++vertex) {
    const std::span<const Far> own = edges[vertex];
    for (size_t i = 1; i < own.size(); ++i) {
      if (own[i].first != own[i - 1].first) continue;
      link(own[i].second, own[i - 1].second, SurveyEdge::loose);
    }
  }
}

void SurveyMesh::keep_only(const std::vector<bool>& kept) {
  std::vector<uint32_t> numbers(kept.size());
  uint32_t count = 0;
  for (size_t i = 0; i < kept.size(); ++i) numbers[i] = kept[i] ? count++ : no_index;
  const auto renumbered = [&](uint32_t edge) {
    return edge == no_index || !kept[edge / 3] ? no_index : 3 * numbers[edge / 3] + edge % 3;
  };
  for (uint32_t edge = 0; edge < edge_count(); ++edge) {
    if (!kept[edge / 3]) continue;
    const uint32_t moved = renumbered(edge);
    corners[moved] = corners[edge];
    twins[moved] = renumbered(twins[edge]);
    kinds[moved] = kinds[edge];
  }
  corners.resize(3 * size_t{count});
  twins.resize(corners.size());
  kinds.resize(corners.size());
}

bool SurveyMesh::split(uint32_t edge) {
  const uint32_t twin = twins[edge];
  const glm::ivec2 a = places[from(edge)];
  const glm::ivec2 b = places[to(edge)];
  glm::ivec2 middle = (a + b) / 2;
  // An outer edge bends inwards, where it cannot come to overlap other ground.
  if (twin == no_index && twice_area(a, b, middle) < 0) middle = a + b - middle;
  const auto has_room = [&](uint32_t side) {
    return side == no_index || (twice_area(middle, places[to(side)], places[apex(side)]) > 0 &&
                                twice_area(places[from(side)], middle, places[apex(side)]) > 0);
  };
  if (!has_room(edge) || !has_room(twin)) return false;

  const uint32_t vertex = vertex_count();
  places.push_back(middle);
  heights.push_back((heights[from(edge)] + heights[to(edge)]) / 2);
  const SurveyEdge kind = kinds[edge];
  std::vector<uint32_t> suspects;
  link(split_side(edge, vertex, suspects), twin, kind);
  if (twin != no_index) link(split_side(twin, vertex, suspects), edge, kind);
  restore_circles(suspects);
  return true;
}

// Shortens `edge` to end at the vertex, and returns the new edge that is the rest of it.
uint32_t SurveyMesh::split_side(uint32_t edge, uint32_t vertex, std::vector<uint32_t>& suspects) {
  const uint32_t rest = edge_count();
  const uint32_t after = next(edge);
  corners.insert(corners.end(), {vertex, to(edge), apex(edge)});
  twins.resize(corners.size());
  kinds.resize(corners.size());
  corners[after] = vertex;
  link(rest + 1, twins[after], kinds[after]);
  link(rest + 2, after, SurveyEdge::loose);
  suspects.insert(suspects.end(), {edge, after, rest, rest + 1, previous(edge)});
  return rest;
}

// The new vertex's own edges are suspect too, since rounding may have put it beside the old edge.
void SurveyMesh::restore_circles(std::vector<uint32_t>& suspects) {
  while (!suspects.empty()) {
    const uint32_t edge = suspects.back();
    suspects.pop_back();
    const uint32_t twin = twins[edge];
    if (twin == no_index || kinds[edge] != SurveyEdge::loose) continue;
    const uint32_t own = apex(edge);
    const uint32_t other = apex(twin);
    if (!lies_in_circle(places[from(edge)], places[to(edge)], places[own], places[other])) continue;
    corners[edge] = other;
    corners[twin] = own;
    link(edge, twins[previous(twin)], kinds[previous(twin)]);
    link(twin, twins[previous(edge)], kinds[previous(edge)]);
    link(previous(edge), previous(twin), SurveyEdge::loose);
    suspects.insert(suspects.end(), {edge, next(edge), twin, next(twin)});
  }
}

}  // namespace talus
