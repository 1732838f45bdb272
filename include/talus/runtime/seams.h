#pragma once

#include <functional>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <vector>

#include "talus/runtime/patches.h"
#include "talus/runtime/streaming.h"

/// Closing the gap between two terrains whose drawn edges differ: because their spacings or their
/// heights do, or because one has yet to load. Neighbours whose samples coincide need this only
/// while they load.
namespace talus {

/// One of the two terrains, as last selected.
struct SeamSide {
  explicit SeamSide(const HeightStream& stream);
  /// Both must outlive it.
  template <PatchSource S>
  SeamSide(const PatchSelector& selector, const S& source)
      : selection(&selector), vertex([&selector, &source](const Patch& patch, glm::ivec2 v) {
          return selector.vertex(source, patch, v);
        }) {}

  const PatchSelector* selection;
  std::function<glm::dvec3(const Patch&, glm::ivec2)> vertex;
};

/// Appends the upright triangles that fill the gap along the edge that the two share, as three
/// corners each, counter-clockwise from the lower side. Call it after each selection. It appends
/// nothing where the edges agree, beside a hole, or if the terrains do not touch.
void append_seam(const SeamSide& a, const SeamSide& b, std::vector<glm::dvec3>& corners);

}  // namespace talus
