#pragma once

#include <vector>

#include "verify/error_tally.h"
#include "verify/reference_surface.h"

namespace talus::checks {

/// Metres allowed beyond a bound, for the rounding of heights to 32 bits.
inline constexpr double height_slack = 2.5e-4;

/// What measuring one layer against its sources needs.
struct Comparison {
  const Inspection& inspection;
  const TileTree& tree;
  const ReferenceSurface& source;
  /// For each source: what the finest tiles must hold, which may be infinite.
  std::vector<double> bounds;
  /// May be null.
  ErrorMap* map = nullptr;
};

/// Counts the points of one tile that break one limit, and keeps the worst.
class Breaches {
 public:
  Breaches(Faults& faults, const char* kind, TileKey key)
      : faults_(faults), kind_(kind), key_(key) {}

  /// `error` is infinite where there is nothing to measure to.
  void add(glm::dvec2 position, double error, double bound);
  void report() const;

 private:
  Faults& faults_;
  const char* kind_;
  TileKey key_;
  int64_t count_ = 0;
  glm::dvec2 position_{0};
  double error_ = -1;
  double bound_ = 0;
};

/// Measures every level against the sources. Seams where the source has a step of its own are not
/// cracks, and are removed from `open_seams`.
[[nodiscard]] ErrorTally measure_mesh_layer(const Comparison& comparison,
                                            std::vector<OpenSeam>& open_seams);

/// Checks each finest sample, and measures the surface between them at the source's own points.
[[nodiscard]] ErrorTally measure_heightfield(const Comparison& comparison);

}  // namespace talus::checks
