#pragma once

#include "talus/core/summary.h"
#include "talus/runtime/terrain.h"

namespace talus {

/// For a job that returns the terrain's heights: says which they are, and whether they are stale.
inline void describe_heights(const Terrain& terrain, Summary& summary) {
  const std::string& datum = terrain.table().vertical_datum;
  summary.set("vertical_datum", datum.empty() ? "not declared" : datum);
  summary.note(datum.empty()
                   ? "heights are in metres, from the datum of the terrain's sources, which they "
                     "did not name"
                   : "heights are in metres; their datum is: " + datum);
  for (const std::string& warning : terrain.warnings()) summary.warn(warning);
}

}  // namespace talus
