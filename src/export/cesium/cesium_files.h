#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "archive/tile_store.h"
#include "export/tile_files.h"
#include "talus/export/tile_options.h"
#include "talus/runtime/terrain.h"

namespace talus {

/// layer.json and "Z/X/Y.terrain". Throws Error unless the terrain is a globe of mesh tiles.
[[nodiscard]] std::unique_ptr<const TileFiles> terrain_files(
    std::shared_ptr<const TileStore> store);

/// What the page is to show. It reads this as site.json.
struct Scene {
  enum class Ground : uint8_t { none, terrain, tileset, terrain_rgb };

  std::filesystem::path source;
  Ground ground = Ground::none;
  bool has_polygons = false;
  /// In degrees. Where these are empty, the page asks the tiles.
  Box2 extent;
  HeightRange heights;
  /// For a terrain with no CRS: its point that the page puts at longitude 0, latitude 0, height 0.
  std::optional<glm::dvec3> anchor;
};

/// Adds what CesiumJS draws of a terrain: its mesh tiles, as terrain or as 3D Tiles, and its
/// polygons under "polygons/". Returns the scene that they make.
Scene add_cesium_layers(JoinedFiles& files, const std::shared_ptr<const TileStore>& store,
                        const TileExportOptions& options, Summary& summary);

/// Adds a terrain's polygons under "polygons/", where its 3D Tiles stand. False if it has none.
bool add_polygons(JoinedFiles& files, const std::shared_ptr<const TileStore>& store,
                  const std::string& geoid, Summary& summary);

/// Throws Error for an imagery address of an unknown kind.
void check_imagery(const std::string& address);

/// Adds the page, and CesiumJS under "cesium/". Returns false if CesiumJS is not installed.
/// Throws Error for an imagery address of an unknown kind.
[[nodiscard]] bool add_page(JoinedFiles& files, const Scene& scene, const PageOptions& options);

inline constexpr std::string_view missing_cesium =
    "CesiumJS was not found. Run scripts/setup, or set TALUS_CESIUM to the Build/Cesium folder of "
    "the npm package cesium.";

/// Both are defined by the build: the files of web/, and where CesiumJS was or will be put.
struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};
[[nodiscard]] std::span<const EmbeddedFile> page_sources();
[[nodiscard]] std::span<const std::string_view> built_in_cesium_folders();

}  // namespace talus
