#pragma once

#include <cstdint>
#include <filesystem>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <optional>
#include <string>
#include <vector>

#include "talus/core/camera_pose.h"
#include "talus/core/option_fields.h"
#include "talus/formats/draped_feature.h"

namespace talus {

inline constexpr int max_picture_side = 8192;

/// How a heightfield's levels meet. `open` leaves the cracks that the other two close, and takes
/// the skirts off mesh tiles.
enum class Seams : uint8_t { morph, stitch, open };

/// What a picture shows. `normals` maps each world axis from -1..1 to 0..255. `mask` is white where
/// there is anything but sky.
enum class Show : uint8_t { lit, levels, albedo, normals, mask };

/// What may change from one frame to the next.
struct DrawSettings {
  /// From 0.1 up. A patch splits within this many of its widths; a mesh tile may be out by
  /// 2.5 / lod_factor pixels; vegetation reaches farther in proportion.
  double lod_factor = 2.5;
  Seams seams = Seams::morph;
  Show show = Show::lit;
  bool wireframe = false;
  /// Sun shadows and ambient occlusion. By default on, but for a window on a software driver.
  std::optional<bool> shadows;
  bool vegetation = true;
  bool water = true;
  bool roads = true;
  bool polygons = true;
  /// Multiplies the strength of detail normal maps, from 0 to 10.
  double detail = 1;
  /// The vertical field of view in degrees, from 1 to 150.
  double fov = 45;
  /// Degrees clockwise from north, and above the horizon. By default it lights the first camera's
  /// view from the side.
  std::optional<glm::dvec2> sun;
  /// Metres at which haze all but hides the lowest ground. By default it follows the scene's size.
  std::optional<double> visibility;
  bool imagery = true;
};

struct ViewerOptions {
  /// The window or picture, in pixels.
  glm::ivec2 size{1280, 720};
  /// By default one is chosen from the shape of the ground.
  std::optional<CameraPose> camera;
  DrawSettings draw;

  /// The height of endless open water, in the local frame.
  std::optional<double> water_level;
  /// The most that its waves rise or fall, in metres.
  double wave_height = 0.6;
  /// An image to stretch over each heightfield in place of its paint: red is foliage, green grass,
  /// blue sand and black rock.
  std::filesystem::path blend_map;
  /// Features whose lines are drawn as roads, railways or rivers, as their attributes suggest.
  std::vector<DrapedFeature> roads;
  /// Archives or folders of polygon tiles to drape, beside those in the terrains' own archives.
  std::vector<std::filesystem::path> polygons;
  /// The property that gives polygons their colours. By default each has its own.
  std::string colour_by;

  /// A cap on the bytes of tiles held, shared by all terrains. The ground is coarser if the view
  /// wants more. Root tiles always load.
  uint64_t cache_bytes = uint64_t{800} << 20;

  /// A picture, or a folder of them, to lay over the ground and over the terrains' own imagery.
  /// "none" leaves that out too.
  std::string imagery;

  /// Files of saved edits to load, one for each terrain in turn. The window's brush saves to them,
  /// and there they need not exist yet.
  std::vector<std::string> edits;
};
void add_fields(OptionTable& table, ViewerOptions& options);

struct RenderOptions {
  ViewerOptions viewer;
  /// Each pixel averages the square of this many samples: 1 or 2.
  int supersample = 2;
  /// Cameras to fly through, in place of `viewer.camera`. The output is then a folder of frames.
  std::vector<CameraPose> path;
  /// Frames spread along a smooth curve through the path. Zero is one for each of its cameras.
  int frames = 0;
};
void add_fields(OptionTable& table, RenderOptions& options);

}  // namespace talus
