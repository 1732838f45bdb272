#pragma once

#include <glm/vec2.hpp>
#include <optional>
#include <string>
#include <vector>

#include "talus/formats/rgb_encoding.h"
#include "talus/sources/source_options.h"

namespace talus {

/// The deepest zoom of a folder of z/x/y images in Web Mercator.
struct TileFolder {
  int zoom = 0;
  /// Each tile's column, its row from the south, and its file.
  std::vector<glm::ivec2> places;
  std::vector<std::string> paths;
  /// Whether the files' names count rows from the south, as TMS does.
  bool counts_from_south = false;
  /// As the options give it, or else as the folder declares it.
  std::optional<RgbEncoding> encoding;

  /// The longitude and latitude of the middle of the tiles.
  [[nodiscard]] glm::dvec2 middle() const;
};

/// Obeys a tilemapresource.xml, a TileJSON or a metadata.json in the folder. Nothing for a folder
/// with no z/x/y images.
[[nodiscard]] std::optional<TileFolder> list_tile_folder(const std::string& folder,
                                                         const SourceOptions& options);

}  // namespace talus
