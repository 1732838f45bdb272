#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "archive/staged_output.h"
#include "core/feature.h"
#include "formats/ordered_json.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/formats/draped_feature.h"
#include "talus/formats/drawing_unit.h"
#include "talus/runtime/terrain.h"

/// Files of draped features. The caller stages them.
namespace talus {

class DrapedLayers;

/// What a file needs to know of DrapeOptions.
struct Draping {
  double lift = 0;
  bool outlines = false;
  Shard shard;
  /// Whether the user has said how wide lines are.
  bool has_widths = false;
  DrawingUnit dxf_unit = DrawingUnit::metre;
};

/// The strip along one of a feature's lines, `lift` metres over the terrain. It is counted.
[[nodiscard]] DrapedSurface ribbon_of(const DrapedFeature& feature,
                                      std::span<const glm::dvec3> line, const Terrain& terrain,
                                      double lift, Summary& summary);

/// An object of the attributes that `wanted` accepts, or by default of all.
[[nodiscard]] OrderedJson attributes_json(const DrapedFeature& feature,
                                          const std::function<bool(const Attribute&)>& wanted = {});

/// Whether `path` ends in .glb or .gltf.
[[nodiscard]] bool is_gltf_path(const std::filesystem::path& path);

/// One node for each feature, with its attributes as extras and its lines as ribbons, which lie
/// `lift` metres over the terrain. A .gltf file gets a .bin beside it.
void write_draped_gltf(const std::filesystem::path& path, const DrapedLayers& features,
                       const Terrain& terrain, double lift, const RunOptions& run,
                       Summary& summary);

/// Points, 3D polylines and 3D faces, with attributes as extended data, and a .prj file beside
/// them. Lines get ribbons too if they were given widths.
void write_draped_dxf(const StagedFile& staged, const std::filesystem::path& output,
                      const DrapedLayers& features, const Terrain& terrain, const Draping& draping,
                      const RunOptions& run, Summary& summary);

/// The GDAL driver that writes files named like `path`. Throws an Error if there is none.
[[nodiscard]] std::string vector_driver_for(const std::filesystem::path& path);

/// Whether a GDAL driver's files do.
[[nodiscard]] bool holds_several_layers(const std::string& driver);

/// `crs` is that of the features, or empty. Messages call the file `name`.
void write_draped_vector(const std::filesystem::path& path, const std::string& name,
                         const std::string& driver, const DrapedLayers& features,
                         const std::string& crs, const RunOptions& run, Summary& summary);

}  // namespace talus
