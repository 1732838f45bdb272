#pragma once

#include <vector>

#include "geometry/survey/rect_tree.h"
#include "geometry/survey/survey_mesh.h"
#include "geometry/survey/survey_sketch.h"

namespace talus {

/// Reads heights from a mesh, which must have a triangle and outlive it.
class GroundFinder {
 public:
  struct Reading {
    double height = 0;
    /// Zero on the mesh.
    double distance = 0;
    /// The longest edge of the nearest triangle.
    double grain = 0;
  };

  explicit GroundFinder(const SurveyMesh& mesh);

  /// Beyond the mesh, its slope goes on for a few triangles' length, and then levels out.
  [[nodiscard]] Reading at(glm::ivec2 place) const;
  /// Where the stroke crosses the mesh's edges, in order from its start.
  [[nodiscard]] std::vector<SurveyMark> crossings(const SurveyStroke& stroke) const;

 private:
  [[nodiscard]] glm::dvec3 nearest_on(uint32_t triangle, glm::ivec2 place) const;
  [[nodiscard]] double rise_beyond(uint32_t triangle, glm::dvec2 offset) const;

  const SurveyMesh& mesh_;
  RectTree tree_;
};

}  // namespace talus
