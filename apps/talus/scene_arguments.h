#pragma once

#include "command.h"
#include "talus/core/frame.h"
#include "talus/runtime/terrain.h"
#include "talus/sources/source_options.h"
#include "talus/viewer/viewer_options.h"

namespace talus::cli {

/// What `view` and `render` are told to show, beyond ViewerOptions.
struct SceneArguments {
  std::vector<std::string> terrains;
  /// "X,Y,Z" for each terrain in turn.
  std::vector<std::string> offsets;
  double exaggeration = 1;
  std::optional<Layer> surface;
  std::optional<glm::dvec3> eye;
  std::optional<glm::dvec3> look;
  std::vector<std::string> roads;
  std::vector<std::string> polygons;
  /// For what is no terrain yet.
  std::optional<Frame> frame;
  SourceOptions source;
};
void add_fields(OptionTable& table, SceneArguments& scene);

/// Opens and places the terrains, making them in the cache from plain DEMs and meshes, and
/// completes `options`.
[[nodiscard]] std::vector<Terrain> open_scene(const SceneArguments& scene, ViewerOptions& options,
                                              const RunOptions& run, Summary& summary);

}  // namespace talus::cli
