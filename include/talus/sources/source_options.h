#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "talus/core/box.h"
#include "talus/core/option_fields.h"
#include "talus/sources/cloud_options.h"
#include "talus/sources/heightmap_options.h"
#include "talus/sources/mesh_options.h"
#include "talus/sources/survey_options.h"

namespace talus {

/// Which source counts where several have a height.
enum class Priority : uint8_t {
  /// The one with the smallest pixels; meshes come before rasters.
  finest,
  /// The one named first, which replaces later ones inside its outline.
  order,
};

/// How sources are read. The same for every job.
struct SourceOptions {
  /// The CRS of the sources that declare none, in any form that PROJ reads. If all of them declare
  /// one, it overrules them.
  std::string crs;
  /// A stored value that means "no height", beside any that the files declare.
  std::optional<double> nodata;
  /// Heights become height x z_scale + z_offset, after declared scales and units.
  double z_scale = 1;
  double z_offset = 0;
  /// What heights are above: "egm96", a grid file or "none". Empty follows the declared datum, and
  /// is EGM96 where there is none.
  std::string geoid;

  /// The area to keep, in the output's coordinates: degrees on the globe, else metres.
  std::optional<Box2> bounds;
  /// Or a square `size` metres wide around this longitude and latitude.
  std::optional<glm::dvec2> around;
  double size = 0;

  Priority priority = Priority::finest;
  /// Metres over which a raster fades into the one beneath, inwards from its edge.
  double blend = 0;
  /// A void is filled from valid pixels at most this many pixels away. By default that is 256, and
  /// on the globe the ground then runs out as far as a gentle slope needs.
  std::optional<int> fill_distance;
  /// The height that the ground eases to farther out. By default it is sea level on the globe, and
  /// elsewhere the lowest ground.
  std::optional<double> outside_height;

  MeshOptions mesh;
  HeightmapOptions heightmap;

  /// Settings for single sources, as in {"lidar/", "geoid=nl.tif"}. The first text is a source, a
  /// file or folder in one, or a pattern with * and ?. The second is as `--for` takes it.
  std::vector<std::pair<std::string, std::string>> for_sources;

  /// The encoding of text in the files, as in "windows-1250". Empty takes the one that each file
  /// declares, or else UTF-8.
  std::string encoding;

  CloudOptions cloud;
  SurveyOptions survey;
};
void add_fields(OptionTable& table, SourceOptions& options);

}  // namespace talus
