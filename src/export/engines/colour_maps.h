#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "export/compass.h"
#include "imagery/ground_colours.h"
#include "talus/core/run_options.h"

/// Imagery as the images that engines colour their ground with.
namespace talus {

/// Each engine gives alpha a meaning of its own.
enum class ColourAlpha : uint8_t {
  /// How much of the pixel has a picture. The rest is grey.
  cover,
  /// No alpha, which Unity would take for smoothness. What has no picture is grey.
  none,
  /// A half, which leaves Terrain3D's roughness alone. What has no picture is white, which leaves
  /// its textures alone.
  half,
  /// Opaque, since HTerrain takes the rest for holes, and white likewise.
  opaque,
};

struct ColourMap {
  /// Within the export's folder.
  std::string file;
  /// The outer edges of its pixels, east and north.
  Box2 box;
  glm::ivec2 size{1};
  ColourAlpha alpha = ColourAlpha::cover;
};

/// The archive's own imagery, and over it any `pictures`. If those are "none", nothing.
[[nodiscard]] std::vector<GroundColours> open_colours(const std::shared_ptr<const TileStore>& store,
                                                      const std::string& pictures,
                                                      Summary& summary);

/// Writes PNG files in sRGB, northern row first. Memory follows their width.
void write_colour_maps(const std::vector<ColourMap>& maps, const std::vector<GroundColours>& layers,
                       const Compass& compass, const std::filesystem::path& folder,
                       const RunOptions& run);

}  // namespace talus
