#pragma once

#include "sources/stack/source_stack.h"

namespace talus {

/// One file of a stack, to be asked about a few points. Positions and heights are the stack's.
struct StackedFile {
  const SourceStack* stack = nullptr;
  const StackedSource* source = nullptr;
  /// Its place among the members of the source's mosaic, or among the files of its meshes.
  size_t index = 0;
  Box2 box;

  [[nodiscard]] const std::string& path() const;
  /// A few dozen points of its ground, spread evenly over `area`.
  [[nodiscard]] std::vector<glm::dvec3> points_in(const Box2& area) const;
  /// NaN where it has no ground.
  [[nodiscard]] std::vector<double> heights_at(std::span<const glm::dvec2> places) const;
  /// What its geoid adds to a height there.
  [[nodiscard]] double lift_at(glm::dvec2 place) const;
};

/// The stack must outlive them.
[[nodiscard]] std::vector<StackedFile> files_by_rank(const SourceStack& stack);

}  // namespace talus
