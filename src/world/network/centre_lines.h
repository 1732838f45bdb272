#pragma once

#include "world/network/network.h"

namespace talus {

/// A solved stretch, with only the points that its shape needs.
struct CentreLine {
  const Way* way = nullptr;
  /// The stations at its ends.
  uint32_t from = 0;
  uint32_t to = 0;
  std::vector<glm::dvec3> points;
};

/// Of the ways up to `last_stage`. They point into `network`.
[[nodiscard]] std::vector<CentreLine> centre_lines(const Network& network, SolveStage last_stage);

}  // namespace talus
