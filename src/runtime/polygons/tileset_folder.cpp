#include "runtime/polygons/tileset_folder.h"

#include <algorithm>

#include "core/fail.h"
#include "core/files.h"
#include "core/text.h"
#include "store/tile_store.h"

namespace talus {

ReadTilesetFile files_in(std::filesystem::path folder) {
  return [folder = std::move(folder)](const std::string& name) {
    const std::filesystem::path path(name);
    if (path.has_root_path() || std::ranges::count(path, "..") > 0)
      fail("{}: the tile {} lies outside the folder.", folder.string(), json_quoted(name));
    return read_file(folder / path, max_tile_bytes);
  };
}

}  // namespace talus
