#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "archive/open_store.h"
#include "archive/runtime_files.h"
#include "export/scene/scene_files.h"
#include "serve/http_server.h"
#include "serve/qgis_routes.h"
#include "serve/rgb_routes.h"
#include "talus/serve/server.h"

namespace talus {

/// All that is served of one version of a terrain. Safe to use from several threads.
class Site {
 public:
  /// Throws an Error that names the terrain if there is nothing in it to serve.
  Site(const std::filesystem::path& terrain, const ServeOptions& options, Summary& summary);

  /// Whether another version has been put at the terrain's path.
  [[nodiscard]] bool replaced() const { return replaced_(); }
  /// Null when the reply has yet to be made.
  [[nodiscard]] SharedReply cached(const FileRequest& request);
  /// Throws Error if the terrain is damaged.
  [[nodiscard]] SharedReply make(const FileRequest& request);

 private:
  [[nodiscard]] std::optional<Bytes> read(std::string_view name, bool for_qgis) const;
  void open_store(const std::filesystem::path& path, const SceneOptions& options, Summary& summary);
  void open_rgb_export(const std::filesystem::path& path, WebTiles tiles, const PageOptions& page);
  void open_tileset_folder(const std::filesystem::path& path);

  std::unique_ptr<SceneFiles> scene_;
  RgbRoutes rgb_;
  QgisRoutes qgis_;
  std::optional<RuntimeFiles> runtime_;
  std::function<bool()> replaced_;
  ReplyCache cache_;
};

}  // namespace talus
