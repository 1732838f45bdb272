#include "archive/open_store.h"

#include <chrono>
#include <thread>

#include "archive/archive_file.h"
#include "archive/archive_store.h"
#include "archive/cesium_folder.h"
#include "archive/publication.h"
#include "archive/workspace.h"
#include "core/fail.h"
#include "core/text.h"

namespace talus {
namespace {

/// Finishes publishing a folder whose run was killed part way through. The remaining moves are made
/// here, as a database replays its journal.
void settle_folder(const std::filesystem::path& folder) {
  const OutputPlace place = OutputPlace::of_folder(folder);
  std::error_code absent;
  for (int tries = 0; std::filesystem::exists(place.next_manifest(), absent); ++tries) {
    try {
      if (finish_publication(Workspace(folder), place)) return;
      break;
    } catch (const std::runtime_error&) {
      if (tries == 40) break;
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
  }
  if (std::filesystem::exists(place.next_manifest(), absent)) fail_unfinished(folder.string());
}

}  // namespace

bool is_archive_path(const std::filesystem::path& path) {
  return lower_case(path.extension().string()) == ".talus";
}

std::shared_ptr<const TileStore> open_store_or_shard(const std::filesystem::path& path) {
  std::error_code absent;
  if (path.filename() == "layer.json")
    return open_store_or_shard(std::filesystem::absolute(path).parent_path());
  settle_folder(path);
  if (std::filesystem::exists(path / "layer.json", absent)) return open_cesium_folder(path);
  if (looks_like_archive(path)) return open_archive_store(path);
  if (Workspace::exists_for(path)) fail_unfinished(path.string());
  if (!std::filesystem::exists(path, absent)) fail("{}: no such file or folder.", path.string());
  fail(
      "{}: is neither a talus archive nor a Cesium folder with a layer.json. Make one with "
      "`talus cook` or `talus bake`.",
      path.string());
}

std::shared_ptr<const TileStore> open_store(const std::filesystem::path& path) {
  std::shared_ptr<const TileStore> store = open_store_or_shard(path);
  require_whole(*store);
  return store;
}

}  // namespace talus
