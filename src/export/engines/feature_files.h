#pragma once

#include <filesystem>
#include <functional>
#include <glm/vec2.hpp>
#include <nlohmann/json.hpp>
#include <string>

#include "export/compass.h"
#include "export/gltf/glb_writer.h"
#include "formats/ordered_json.h"
#include "talus/core/run_options.h"
#include "talus/export/export_options.h"
#include "talus/formats/draped_feature.h"
#include "talus/runtime/terrain.h"

namespace talus {

/// Visits the features of a vector file that has heights, moved into `crs`. Throws an Error that
/// names the file if it cannot be read or is flat.
void read_draped_features(const std::filesystem::path& file, const std::string& crs,
                          const std::string& encoding,
                          const std::function<void(const DrapedFeature&)>& visit);

/// How the terrain's positions become an engine's.
struct EngineFrame {
  ExportTarget engine;
  Compass compass;
  /// The terrain's position that lies at the engine's world origin.
  glm::dvec3 origin{0};
};

/// One item of a feature list, in the engine's axes and units.
[[nodiscard]] OrderedJson engine_feature_json(const DrapedFeature& feature,
                                              const EngineFrame& frame);

/// The node with its vertices east and north, and its faces still outwards.
[[nodiscard]] GlbNode turned_node(GlbNode node, const Compass& compass);

/// Writes such a list a feature at a time, since it may be too long to hold as values.
class FeatureListFile {
 public:
  explicit FeatureListFile(std::filesystem::path path);

  void add(const OrderedJson& feature);
  /// `more` holds the file's other members.
  void finish(const OrderedJson& more = OrderedJson::object());
  [[nodiscard]] int64_t count() const { return count_; }

 private:
  void flush();

  std::filesystem::path path_;
  std::string text_ = R"({"features":[)";
  uint64_t written_ = 0;
  int64_t count_ = 0;
};

/// Writes `stem`.glb and `stem`.json from such a file, and returns how many features they hold. The
/// JSON is in the engine's axes and units; its importer converts the glTF.
int64_t write_feature_files(const std::filesystem::path& file, const std::string& encoding,
                            const Terrain& terrain, const EngineFrame& frame,
                            const std::filesystem::path& stem, const RunOptions& run);

}  // namespace talus
