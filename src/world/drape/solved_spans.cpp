#include "world/drape/solved_spans.h"

#include <glm/geometric.hpp>

#include "geometry/polygon/clip_line.h"
#include "talus/runtime/world.h"

namespace talus {
namespace {

/// Metres. The graph's lines were thinned.
constexpr double on_the_line = 0.1;
constexpr double span_step = 5;

}  // namespace

SolvedSpans::SolvedSpans(const Terrain& terrain)
    : extent_{terrain.bounds().low, terrain.bounds().high} {
  const std::optional<World> world = World::open(terrain.store());
  if (!world || terrain.table().layers.at(Layer::world).stale) return;
  std::vector<Box2> boxes;
  for (RoadEdge& edge : world->edges()) {
    if (edge.span == SpanKind::none) continue;
    for (glm::dvec3& point : edge.points) point = terrain.placement().to_world(point);
    for (const glm::dvec3& end : {edge.points.front(), edge.points.back()})
      nodes_[{end.x, end.y}] = end.z;
    for (size_t i = 1; i < edge.points.size(); ++i) {
      const Segment& added =
          segments_.emplace_back(Segment{edge.points[i - 1], edge.points[i], edge.span});
      boxes.push_back(
          Box2{glm::min(added.a, added.b), glm::max(added.a, added.b)}.grown(on_the_line));
    }
  }
  index_ = BoxIndex(boxes);
}

std::optional<double> SolvedSpans::node_height(glm::dvec2 place) const {
  const auto found = nodes_.find({place.x, place.y});
  return found == nodes_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<double> SolvedSpans::height_at(glm::dvec2 point, glm::dvec2 heading,
                                             SpanKind kind) const {
  std::optional<double> height;
  double least = INFINITY;
  for (const uint32_t position : index_.touching({point, point})) {
    const Segment& segment = segments_[position];
    const glm::dvec3 foot =
        glm::mix(segment.a, segment.b, nearest_along(segment.a, segment.b, point));
    const double away = glm::distance(glm::dvec2(foot), point);
    const double turned =
        1 - std::abs(glm::dot(heading, glm::normalize(glm::dvec2(segment.b - segment.a))));
    if (segment.kind != kind || away > on_the_line || away + turned >= least) continue;
    least = away + turned;
    height = foot.z;
  }
  return height;
}

std::vector<glm::dvec3> SolvedSpans::along(std::span<const glm::dvec2> path, SpanKind kind) const {
  std::vector<glm::dvec3> line;
  if (segments_.empty()) return line;
  for (const std::vector<glm::dvec2>& part : clip_line(path, extent_)) {
    for (size_t i = 1; i < part.size(); ++i) {
      const glm::dvec2 step = part[i] - part[i - 1];
      const int steps = static_cast<int>(std::ceil(glm::length(step) / span_step));
      for (int k = i == 1 ? 0 : 1; k <= steps && steps > 0; ++k) {
        const glm::dvec2 point = k == steps ? part[i] : part[i - 1] + step * (1.0 * k / steps);
        const std::optional<double> height = height_at(point, glm::normalize(step), kind);
        if (!height) return {};
        line.emplace_back(point, *height);
      }
    }
  }
  return line;
}

}  // namespace talus
