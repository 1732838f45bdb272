#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "export/features/feature_tileset.h"
#include "export/scene/placement.h"
#include "export/scene/scene.h"
#include "export/tile_files.h"
#include "store/tile_store.h"
#include "talus/export/tile_options.h"

namespace talus {

/// As --imagery, it leaves out the archive's own.
inline constexpr std::string_view no_imagery = "none";

struct SceneOptions {
  PageOptions page;
  /// As in TileExportOptions.
  std::string geoid;
  bool uncompressed = false;
  /// Vector files whose lines and points the page is to show, and the encoding of their text.
  std::vector<std::string> features;
  std::string encoding;
  /// For tiling pictures.
  RunOptions run;
  /// As in TileExportOptions.
  bool full_levels = false;
};

/// A scene, and the files that it names. Only here is it decided what a terrain shows on the web.
class SceneFiles {
 public:
  /// Which ground an archive gives.
  enum class Ground : uint8_t {
    /// Cesium terrain for a globe, and 3D Tiles otherwise: the heightfield if there is one.
    for_page,
    /// 3D Tiles in either frame: the mesh if there is one.
    tileset,
  };

  /// For an archive or a Cesium folder. Choices and warnings go to `summary`.
  SceneFiles(std::shared_ptr<const TileStore> store, const SceneOptions& options, Summary& summary,
             Ground ground = Ground::for_page);
  /// For a scene whose ground the caller knows, and whose files it adds.
  explicit SceneFiles(Scene scene) : scene_(std::move(scene)) {}

  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] JoinedFiles& files() { return files_; }
  [[nodiscard]] const JoinedFiles& files() const { return files_; }

  /// Takes in the layers that talus wrote into subfolders of an export.
  void add_layers_in(const std::filesystem::path& folder);
  void add_polygons(std::unique_ptr<const TileFiles> files);
  /// Adds the page and what only it shows. Returns false if CesiumJS is not installed.
  [[nodiscard]] bool add_page(const SceneOptions& options, Summary& summary);

 private:
  /// Does nothing for null `files`.
  void add_layer(SceneLayer layer, std::unique_ptr<const TileFiles> files);
  [[nodiscard]] FeatureGround feature_ground() const;
  /// What only the page needs of the ground, and takes some reading to find.
  void measure_ground();
  void add_ground(const SceneOptions& options, Ground wanted, Summary& summary);

  /// Null for a folder of 3D Tiles or Terrain-RGB.
  std::shared_ptr<const TileStore> store_;
  LocalToGlobe to_globe_;
  Scene scene_;
  JoinedFiles files_;
};

/// The layer for an --imagery that names a server, or nothing if it names pictures, which are
/// looked for from `folder`. Throws Error for anything else, and for an address with a login.
[[nodiscard]] std::optional<SceneLayer> imagery_server(const std::string& address,
                                                       const std::filesystem::path& folder = {});

}  // namespace talus
