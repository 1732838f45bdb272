#pragma once

#include "vectors/feature_file.h"
#include "vectors/text/text_file.h"

namespace talus {

/// Whether it is OpenStreetMap data: PBF, XML, or the JSON of Overpass.
[[nodiscard]] bool is_osm_file(const TextFile& file);

[[nodiscard]] std::unique_ptr<FeatureFile> open_osm_file(TextFile file);

}  // namespace talus
