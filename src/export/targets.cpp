#include "export/targets.h"

#include <array>

namespace talus {

std::string export_job(ExportTarget target) {
  constexpr std::array names{"cesium",      "3dtiles", "gltf",  "obj",   "maszyna",
                             "terrain-rgb", "unreal",  "unity", "godot", "geotiff"};
  return std::string("export --to ") + names.at(static_cast<size_t>(target));
}

}  // namespace talus
