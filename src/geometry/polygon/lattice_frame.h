#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "core/feature.h"
#include "geometry/polygon/sweep.h"

namespace talus {

/// The finest lattice that Sweep allows over some polygons.
class LatticeFrame {
 public:
  explicit LatticeFrame(std::span<const Polygon> polygons) {
    Box2 box;
    for (const Polygon& polygon : polygons) {
      for (const Ring& ring : polygon.rings) {
        for (const glm::dvec2& point : ring) box.add(point);
      }
    }
    if (box.empty()) return;
    origin_ = box.low;
    // With a power of two as the scale, collinear points at round coordinates stay collinear.
    int exponent = 0;
    std::frexp(std::max(box.size().x, box.size().y), &exponent);
    scale_ = std::ldexp(max_lattice_coordinate, -std::max(exponent, -900));
  }

  void round(std::span<const Polygon> polygons, LatticeRings& rings) const {
    rings.clear();
    for (const Polygon& polygon : polygons) {
      for (const Ring& ring : polygon.rings) {
        for (const glm::dvec2& p : ring) rings.points.emplace_back((p - origin_) * scale_ + 0.5);
        rings.end_ring();
      }
    }
  }

  [[nodiscard]] glm::dvec2 position(glm::ivec2 point) const {
    return origin_ + glm::dvec2(point) / scale_;
  }

 private:
  glm::dvec2 origin_{0};
  double scale_ = 1;
};

}  // namespace talus
