#include "world/earthworks/outlines.h"

#include "geometry/polygon/clip_line.h"
#include "geometry/polygon/clip_ring.h"
#include "geometry/polygon/triangulate.h"

namespace talus {
namespace {

/// Calls `visit(a, b)` for pieces of the rings inside `area`, none longer than `step`.
template <class Visit>
void visit_outline(const Polygon& polygon, const Box2& area, double step, Visit visit) {
  for (const Ring& ring : polygon.rings) {
    for (size_t i = 0; i < ring.size(); ++i) {
      const glm::dvec2 edge = ring[(i + 1) % ring.size()] - ring[i];
      const auto shares = shares_in_box(ring[i], ring[i] + edge, area);
      if (!shares) continue;
      const glm::dvec2 first = ring[i] + edge * shares->x;
      const glm::dvec2 kept = edge * (shares->y - shares->x);
      const int parts = static_cast<int>(std::ceil(glm::length(kept) / step));
      for (int part = 0; part < parts; ++part)
        visit(first + kept * (1.0 * part / parts), first + kept * ((part + 1.0) / parts));
    }
  }
}

Polygon polygon_in_box(const Polygon& polygon, const Box2& box) {
  Polygon part;
  for (const Ring& ring : polygon.rings) {
    Ring kept = clip_ring(ring, box);
    if (std::abs(signed_area(kept)) > 1e-6) {
      part.rings.push_back(std::move(kept));
    } else if (part.rings.empty()) {
      break;
    }
  }
  return part;
}

/// Halves it along multiples of `step`, so that it is cut the same in every area.
void cover_in_squares(const Polygon& polygon, double step, const LevelAt& level,
                      std::vector<GroundFace>& faces) {
  if (polygon.rings.empty()) return;
  Box2 box;
  for (const glm::dvec2 point : polygon.rings[0]) box.add(point);
  const int axis = box.size().x > box.size().y ? 0 : 1;
  if (box.size()[axis] > step * 1.001) {
    Box2 low = box.grown(1);
    Box2 high = low;
    low.high[axis] = high.low[axis] = std::round(box.centre()[axis] / step) * step;
    for (const Box2& half : {low, high})
      cover_in_squares(polygon_in_box(polygon, half), step, level, faces);
    return;
  }
  const Triangulation flat = triangulate({&polygon, 1});
  std::vector<glm::dvec3> corners;
  for (const glm::dvec2 point : flat.vertices) corners.emplace_back(point, level(point));
  for (size_t i = 0; i < flat.indices.size(); i += 3) {
    faces.push_back(
        {{corners[flat.indices[i]], corners[flat.indices[i + 1]], corners[flat.indices[i + 2]]}});
  }
}

}  // namespace

std::vector<double> outline_heights(const Polygon& polygon, const Terrain& ground, double step) {
  std::vector<glm::dvec2> points;
  visit_outline(polygon, ground.table().extent, step,
                [&](glm::dvec2 a, glm::dvec2 /*b*/) { points.push_back(a); });
  std::vector<double> heights(points.size());
  ground.heights(points, heights);
  std::erase_if(heights, [](double height) { return std::isnan(height); });
  std::ranges::sort(heights);
  return heights;
}

void add_outline_strips(const Polygon& polygon, const Box2& area, double step, const LevelAt& level,
                        Strip like, std::vector<Strip>& strips) {
  visit_outline(polygon, area.grown(like.reach()), step, [&](glm::dvec2 a, glm::dvec2 b) {
    like.a = {a, level(a)};
    like.b = {b, level(b)};
    strips.push_back(like);
  });
}

void add_area_faces(const Polygon& polygon, const Box2& area, double step, const LevelAt& level,
                    std::vector<GroundFace>& faces) {
  cover_in_squares(polygon_in_box(polygon, area), step, level, faces);
}

}  // namespace talus
