#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <optional>
#include <string>

#include "talus/core/box.h"
#include "talus/core/option_fields.h"
#include "talus/sources/heightmap_options.h"
#include "talus/sources/mesh_options.h"

namespace talus {

/// Which source counts where several have a height.
enum class Priority : uint8_t {
  /// The one with the smallest pixels; meshes come before rasters.
  finest,
  /// The one named first.
  order,
};

/// How sources are read. The same for every job.
struct SourceOptions {
  /// The sources' CRS, in any form that PROJ reads. Overrides what the files declare.
  std::string crs;
  /// A stored value that means "no height", beside any that the files declare.
  std::optional<double> nodata;
  /// Heights become height x z_scale + z_offset, after declared scales and units.
  double z_scale = 1;
  double z_offset = 0;
  /// "egm96", a grid file or "none". Empty follows the declared datum. Only the globe uses it.
  std::string geoid;

  /// The area to keep, in the output's coordinates: degrees on the globe, else metres.
  std::optional<Box2> bounds;
  /// Or a square `size` metres wide around this longitude and latitude.
  std::optional<glm::dvec2> around;
  double size = 0;

  Priority priority = Priority::finest;
  /// Metres over which a raster fades into the one beneath, inwards from its edge.
  double blend = 0;
  /// A void is filled from valid pixels at most this many pixels away.
  int fill_distance = 256;
  /// The height that the ground eases to farther out. By default 0 on the globe, else the lowest.
  std::optional<double> outside_height;

  MeshOptions mesh;
  HeightmapOptions heightmap;
};
void add_fields(OptionTable& table, SourceOptions& options);

}  // namespace talus
