#include "inputs/crs/proj_database.h"

#include <fmt/format.h>
#include <proj.h>

#include <memory>

#include "core/text.h"
#include "inputs/crs/transformation_pool.h"

namespace talus {
namespace {

using ProjContext = std::unique_ptr<PJ_CONTEXT, decltype(&proj_context_destroy)>;
using ProjObject = std::unique_ptr<PJ, decltype(&proj_destroy)>;
using ProjList = std::unique_ptr<PJ_OBJ_LIST, decltype(&proj_list_destroy)>;

ProjContext quiet_context() {
  ProjContext context(proj_context_create(), proj_context_destroy);
  proj_log_level(context.get(), PJ_LOG_NONE);
  return context;
}

/// The EPSG code of the vertical CRS with exactly this name or alias, or empty.
std::string vertical_code(PJ_CONTEXT* context, const std::string& name) {
  const PJ_TYPE type = PJ_TYPE_VERTICAL_CRS;
  const ProjList found(
      proj_create_from_name(context, "EPSG", name.c_str(), &type, 1, 0, 1, nullptr),
      proj_list_destroy);
  if (!found || proj_list_get_count(found.get()) == 0) return {};
  const ProjObject crs(proj_list_get(context, found.get(), 0), proj_destroy);
  return proj_get_id_code(crs.get(), 0);
}

GridFile grid_in(PJ_CONTEXT* context, const std::string& name) {
  const char* path = nullptr;
  const char* url = nullptr;
  proj_grid_get_info_from_database(context, name.c_str(), &path, nullptr, &url, nullptr, nullptr,
                                   nullptr);
  return {name, url != nullptr ? url : "", path != nullptr ? path : ""};
}

}  // namespace

CrsInfo datum_named(const std::string& name) {
  if (name.empty()) return {};
  if (lower_case(name).find("ellipsoid") != std::string::npos) return describe_crs("EPSG:4979");
  const ProjContext context = quiet_context();
  // Surveyors write "NAVD 88" for EPSG's "NAVD88 height".
  std::string joined = name;
  std::erase_if(joined, [](char letter) { return letter == ' ' || letter == '-'; });
  for (const std::string& spelling : {name, name + " height", joined + " height"}) {
    if (const std::string code = vertical_code(context.get(), spelling); !code.empty())
      return describe_crs(fmt::format("{}+{}", wgs84_crs, code));
  }
  return {};
}

std::optional<std::string> with_datum_named(const std::string& crs, const std::string& name) {
  const CrsInfo datum = datum_named(name);
  if (datum.vertical_name.empty()) return std::nullopt;
  return with_datum(crs, datum);
}

std::string GridFile::how_to_install() const {
  if (url.empty())
    return fmt::format("Its grid, {}, is not installed; its makers publish it.", name);
  const ProjContext context = quiet_context();
  return fmt::format("Its grid, {}, is not installed. Fetch it from {} into {}.", name, url,
                     proj_context_get_user_writable_directory(context.get(), 0));
}

GridFile find_grid(const std::string& name) { return grid_in(quiet_context().get(), name); }

std::optional<GridFile> grid_for_datum(const std::string& vertical) {
  const ProjContext owner = quiet_context();
  PJ_CONTEXT* context = owner.get();
  const ProjObject from(proj_create(context, wkt_of(compound_crs(wgs84_crs, vertical)).c_str()),
                        proj_destroy);
  const ProjObject to(proj_create(context, "EPSG:4979"), proj_destroy);
  const std::unique_ptr<PJ_OPERATION_FACTORY_CONTEXT,
                        decltype(&proj_operation_factory_context_destroy)>
      factory(proj_create_operation_factory_context(context, nullptr),
              proj_operation_factory_context_destroy);
  proj_operation_factory_context_set_grid_availability_use(context, factory.get(),
                                                           PROJ_GRID_AVAILABILITY_IGNORED);
  proj_operation_factory_context_set_spatial_criterion(context, factory.get(),
                                                       PROJ_SPATIAL_CRITERION_PARTIAL_INTERSECTION);
  const ProjList ways(proj_create_operations(context, from.get(), to.get(), factory.get()),
                      proj_list_destroy);
  std::optional<GridFile> unpublished;
  for (int i = 0; ways && i < proj_list_get_count(ways.get()); ++i) {
    const ProjObject way(proj_list_get(context, ways.get(), i), proj_destroy);
    const char* name = nullptr;
    if (proj_coordoperation_get_grid_used_count(context, way.get()) == 0 ||
        proj_coordoperation_get_grid_used(context, way.get(), 0, &name, nullptr, nullptr, nullptr,
                                          nullptr, nullptr, nullptr) == 0) {
      continue;
    }
    GridFile grid = grid_in(context, name);
    if (!grid.url.empty()) return grid;
    if (!unpublished) unpublished = grid;
  }
  return unpublished;
}

}  // namespace talus
