#include "inputs/files/terrain_location.h"

#include "archive/open_store.h"
#include "archive/runtime_files.h"
#include "core/fail.h"
#include "core/text.h"
#include "http/terrain_address.h"
#include "store/source_store.h"
#include "talus/http/http_source.h"

namespace talus {
namespace {

/// The tools open textures by name, and GDAL takes a CRS that is not WKT for a file's name.
void forget_local_files(TerrainTable& table) {
  change_textures(table, [](const std::string& /*name*/) { return std::string(); });
  const size_t keyword = table.crs.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
  const bool is_wkt = keyword > 0 && keyword < table.crs.size() && table.crs[keyword] == '[';
  if (!table.crs.empty() && !is_wkt) fail("its CRS is not WKT");
}

std::shared_ptr<const TileStore> open_web_terrain(const std::string& url) {
  return open_source_store(
      terrain_address(url).names_archive() ? archive_source(http_bytes(url)) : http_source(url),
      forget_local_files);
}

/// True for "dem.tif", but not for a folder's name with a version, such as "valley-1.2".
bool looks_like_file_name(std::string_view name) {
  const size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return false;
  const std::string ending = lower_case(name.substr(dot + 1));
  const size_t digits = ending.starts_with('v') ? 1 : 0;
  return ending.find_first_not_of("0123456789", digits) != std::string::npos;
}

}  // namespace

std::shared_ptr<const TileStore> open_published_terrain(const std::filesystem::path& location) {
  if (holds_runtime_files(location))
    return open_source_store(folder_source(location), forget_local_files);
  if (!is_web_address(location.string())) return nullptr;
  const TerrainAddress address = terrain_address(location.string());
  if (address.last_part().empty() || address.names_archive() || address.names_terrain_file())
    return open_web_terrain(location.string());
  if (looks_like_file_name(address.last_part())) return nullptr;
  try {
    return open_web_terrain(location.string());
  } catch (const UnreadableTable&) {
    throw;
  } catch (const Error&) {
    return nullptr;
  }
}

std::shared_ptr<const TileStore> open_terrain_at(const std::filesystem::path& location) {
  if (is_web_address(location.string())) return open_web_terrain(location.string());
  return holds_runtime_files(location) ? open_published_terrain(location) : open_store(location);
}

}  // namespace talus
