#include "export/drapes/drape_files.h"
#include "runtime/drape/ground_scale.h"
#include "talus/runtime/draping.h"

namespace talus {

DrapedSurface ribbon_of(const DrapedFeature& feature, std::span<const glm::dvec3> line,
                        const Terrain& terrain, double lift, Summary& summary) {
  DrapedSurface ribbon =
      feature.spans ? make_ribbon(line, feature.width, metres_per_unit(terrain, line.front()))
                    : drape_ribbon(terrain, line, feature.width);
  // A span's line has been lifted already.
  for (glm::dvec3& point : ribbon.positions) point.z += feature.spans ? 0 : lift;
  summary.count("ribbon_triangles", std::ssize(ribbon.indices) / 3);
  return ribbon;
}

}  // namespace talus
