#include "talus/jobs/polygons.h"

#include "core/output_name.h"
#include "polygons/cook_polygons.h"

namespace talus {

Summary polygons(const std::vector<std::string>& sources, const std::filesystem::path& output,
                 const PolygonOptions& options, const RunOptions& run) {
  require_fitting_name(output, {NameKind::archive},
                       "polygon tiles go into a folder or a .talus archive");
  return cook_polygons(sources, output, options, run);
}

}  // namespace talus
