#pragma once

#include <map>

#include "geometry/coverage/figure.h"
#include "talus/formats/span_kind.h"
#include "talus/runtime/terrain.h"

namespace talus {

/// The bridges and tunnels of a terrain's road graph, if it has a current one.
class SolvedSpans {
 public:
  explicit SolvedSpans(const Terrain& terrain);

  /// The part of the path on the terrain, with their heights. Empty unless it follows spans of that
  /// kind all the way.
  [[nodiscard]] std::vector<glm::dvec3> along(std::span<const glm::dvec2> path,
                                              SpanKind kind) const;
  /// The height of a span that ends here.
  [[nodiscard]] std::optional<double> node_height(glm::dvec2 place) const;

 private:
  struct Segment {
    glm::dvec3 a;
    glm::dvec3 b;
    SpanKind kind;
  };

  /// Of the nearest segment that runs the same way as `heading`, or against it.
  [[nodiscard]] std::optional<double> height_at(glm::dvec2 point, glm::dvec2 heading,
                                                SpanKind kind) const;

  Box2 extent_;
  std::vector<Segment> segments_;
  BoxIndex index_;
  std::map<std::pair<double, double>, double> nodes_;
};

}  // namespace talus
