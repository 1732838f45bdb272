#include "inputs/crs/datum_named.h"

#include <fmt/format.h>
#include <proj.h>

#include <memory>

namespace talus {

CrsInfo datum_named(const std::string& name) {
  if (name.empty()) return {};
  // GDAL 3.6 looks up no names, so PROJ's database is asked directly.
  const std::unique_ptr<PJ_CONTEXT, decltype(&proj_context_destroy)> context(proj_context_create(),
                                                                             proj_context_destroy);
  const PJ_TYPE type = PJ_TYPE_VERTICAL_CRS;
  const std::unique_ptr<PJ_OBJ_LIST, decltype(&proj_list_destroy)> found(
      proj_create_from_name(context.get(), "EPSG", name.c_str(), &type, 1, 0, 1, nullptr),
      proj_list_destroy);
  if (!found || proj_list_get_count(found.get()) == 0) return {};
  const std::unique_ptr<PJ, decltype(&proj_destroy)> crs(
      proj_list_get(context.get(), found.get(), 0), proj_destroy);
  return describe_crs(fmt::format("{}+{}", wgs84_crs, proj_get_id_code(crs.get(), 0)));
}

}  // namespace talus
