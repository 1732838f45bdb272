#pragma once

#include <filesystem>
#include <functional>
#include <map>

#include "export/cesium/cesium_files.h"
#include "export/terrain_rgb/rgb_tiles.h"
#include "serve/http_server.h"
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
  Scene add_store(const std::filesystem::path& path, const ServeOptions& options, Summary& summary);
  Scene add_rgb_export(const std::filesystem::path& path, RgbExport tiles, const PageOptions& page);
  Scene add_tileset_folder(const std::filesystem::path& path);

  JoinedFiles files_;
  /// By prefix. A TileJSON holds the server's address, so it is made for each request.
  std::map<std::string, RgbExport, std::less<>> rgb_;
  std::function<bool()> replaced_;
  ReplyCache cache_;
};

}  // namespace talus
