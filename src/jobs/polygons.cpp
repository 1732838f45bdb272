#include "talus/jobs/polygons.h"

#include "polygons/cook_polygons.h"

namespace talus {

Summary polygons(const std::vector<std::string>& sources, const std::filesystem::path& output,
                 const PolygonOptions& options, const RunOptions& run) {
  return cook_polygons(sources, output, options, run);
}

}  // namespace talus
