#include "serve/qgis_routes.h"

#include "core/fail.h"
#include "export/cesium/terrain_files.h"
#include "export/tilesets/plain_glb.h"

namespace talus {

bool QgisRoutes::is_client(std::string_view user_agent) {
  // As in "Mozilla/5.0 QGIS/34407/Debian". Users can change only what comes before the name.
  return user_agent.find("QGIS/") != std::string_view::npos;
}

bool QgisRoutes::changes(std::string_view name) {
  return name == "layer.json" || name.ends_with(".glb");
}

const TileFiles& QgisRoutes::full_levels() const {
  const std::scoped_lock lock(mutex_);
  if (!full_levels_) full_levels_ = terrain_files(globe_, TerrainLevels::full);
  return *full_levels_;
}

std::optional<Bytes> QgisRoutes::read(const TileFiles& usual, std::string_view name) const {
  if (globe_ && (name == "layer.json" || adds(name))) return full_levels().read(name);
  std::optional<Bytes> bytes = usual.read(name);
  if (!bytes || !name.ends_with(".glb")) return bytes;
  try {
    return plain_glb(std::move(*bytes));
  } catch (const Error& error) {
    fail("{}: cannot be unpacked for QGIS: {}.", name, error.what());
  }
}

}  // namespace talus
