#pragma once

#include <functional>

#include "export/cad/cad_tiles.h"

namespace talus {

struct CadFace {
  /// Metres east, north and up. Counter-clockwise from above, unless it is a wall or an underside.
  std::array<glm::dvec3, 3> corners{};
  /// In a TIN: the corners' numbers, from 1, in the order in which faces first use them.
  std::array<uint64_t, 3> ids{};
  uint16_t material = 0;
};

struct CadTotals {
  Box3 extent;
  int64_t faces = 0;
  /// In square metres.
  double plan_area = 0;
  double slope_area = 0;
};

enum class CadShape : bool {
  /// One height at each place.
  tin,
  /// With walls and overhangs.
  whole,
};

/// Gives `use` the faces of one connected surface. Throws an Error if there are none.
CadTotals visit_cad_faces(const CadTiles& tiles, CadShape shape, const RunOptions& run,
                          Summary& summary, const std::function<void(const CadFace&)>& use);

}  // namespace talus
