#pragma once

#include <filesystem>
#include <functional>
#include <glm/vec2.hpp>
#include <string>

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

/// Writes `stem`.glb and `stem`.json from such a file, relative to `origin`, and returns how many
/// features they hold. The JSON is in the engine's axes and units; its importer converts the glTF.
int64_t write_feature_files(const std::filesystem::path& file, const std::string& encoding,
                            const Terrain& terrain, ExportTarget engine, glm::dvec2 origin,
                            const std::filesystem::path& stem, const RunOptions& run);

}  // namespace talus
