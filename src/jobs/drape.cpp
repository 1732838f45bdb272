#include "talus/jobs/drape.h"

#include "core/fail.h"
#include "export/drapes/drape_output.h"

namespace talus {

Summary drape(const std::filesystem::path& terrain, const std::string& vector,
              const std::filesystem::path& output, const DrapeOptions& options,
              const RunOptions& run) {
  if (std::error_code absent; std::filesystem::equivalent(vector, output, absent))
    fail("{}: is the input too. Choose another name with -o.", output.string());
  TerrainOptions terrain_options;
  if (run.memory > 0) terrain_options.cache_bytes = run.memory / 4;
  const Terrain ground = Terrain::open(terrain, terrain_options);
  DrapeOutput file(output, run.force);

  // Most formats need every column before their first row.
  std::vector<DrapedFeature> features;
  const auto keep = [&](DrapedFeature&& feature) { features.push_back(std::move(feature)); };
  Summary summary = drape_features(ground, vector, options, keep, run);
  file.publish(features, ground, options.lift, summary);
  return summary;
}

}  // namespace talus
