// Opening by path stands apart from the rest of the runtime, since only it needs SQLite.
#include "archive/open_store.h"
#include "archive/runtime_files.h"
#include "store/source_store.h"
#include "talus/runtime/imagery.h"
#include "talus/runtime/instances.h"
#include "talus/runtime/polygons.h"
#include "talus/runtime/splat.h"
#include "talus/runtime/terrain.h"
#include "talus/runtime/world.h"

namespace talus {
namespace {

std::shared_ptr<const TileStore> open_store_or_files(const std::filesystem::path& path) {
  return holds_runtime_files(path) ? open_source_store(folder_source(path)) : open_store(path);
}

}  // namespace

Terrain Terrain::open(const std::filesystem::path& path, const TerrainOptions& options) {
  return open(open_store_or_files(path), options);
}

std::optional<Imagery> Imagery::open(const std::filesystem::path& terrain) {
  return open(open_store_or_files(terrain));
}

std::optional<Instances> Instances::open(const std::filesystem::path& terrain) {
  return open(open_store_or_files(terrain));
}

std::optional<Splatmaps> Splatmaps::open(const std::filesystem::path& terrain) {
  return open(open_store_or_files(terrain));
}

std::optional<World> World::open(const std::filesystem::path& terrain) {
  return open(open_store_or_files(terrain));
}

std::optional<Polygons> Polygons::open(const std::filesystem::path& path) {
  return is_archive_path(path) || holds_runtime_files(path) ? open(open_store_or_files(path))
                                                            : open_folder(path);
}

}  // namespace talus
