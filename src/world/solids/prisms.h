#pragma once

#include "geometry/coverage/figure.h"
#include "world/solids/facet.h"

namespace talus {

/// The space over a triangle that faces up, between two heights above it.
struct Prism {
  Corners3 base;
  double from = 0;
  double to = 0;
};

/// Space to be kept free, such as that over roads. Safe to use from several threads.
class Prisms {
 public:
  Prisms() = default;
  explicit Prisms(std::vector<Prism> prisms);

  [[nodiscard]] bool meets(const Facet& facet) const;
  /// What is left of the facet outside the first `count` prisms. One that only touches it leaves it
  /// whole.
  [[nodiscard]] std::vector<Facet> outside(Facet facet, size_t count = SIZE_MAX) const;
  /// The bounds of those that reach into the box.
  [[nodiscard]] std::vector<Box3> near(const Box2& box) const;

 private:
  std::vector<Prism> prisms_;
  BoxIndex index_;
};

}  // namespace talus
