#pragma once

#include <filesystem>
#include <string>

#include "archive/staged_output.h"
#include "export/drapes/drape_files.h"
#include "export/drapes/draped_layers.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/runtime/terrain.h"

namespace talus {

/// The file that draped features go to, in the format that its extension names. It is claimed
/// before the features are draped, so that a wrong name is refused at once.
class DrapeOutput {
 public:
  /// `run` must outlive this.
  DrapeOutput(const std::filesystem::path& output, const Draping& draping, const RunOptions& run);

  /// A folder on the output's disk.
  [[nodiscard]] const std::filesystem::path& scratch_folder() const {
    return staged_.workspace().folder();
  }

  /// Whether it is a DXF file, which has a unit and a CRS of its own.
  [[nodiscard]] bool is_drawing() const { return format_ == "DXF"; }

  // These two throw an Error as soon as the features pass a limit of the format.

  /// Call it for each feature of every shard, before it is draped.
  void expect(const Feature& feature);
  /// Call it for each feature that will be added, in any order.
  void check_room_for(const DrapedFeature& feature);

  void add(const DrapedFeature& feature) { features_.add(feature); }
  /// Writes the features, and puts the file in place.
  void publish(const Terrain& ground, Summary& summary);

 private:
  void take_memory(double bytes);

  std::filesystem::path output_;
  Draping draping_;
  const RunOptions& run_;
  std::string format_;
  StagedFile staged_;
  DrapedLayers features_;
  /// The bytes that writing glTF may still take.
  double memory_left_;
  /// Each is counted only for its format: KML, and shapefiles.
  uint64_t shapes_ = 0;
  uint64_t shapefile_bytes_ = 0;
};

}  // namespace talus
