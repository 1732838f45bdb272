#include "talus/jobs/drape.h"

#include "archive/staged_output.h"
#include "core/fail.h"
#include "core/text.h"
#include "export/drapes/drape_files.h"
#include "inputs/crs/crs.h"

namespace talus {
namespace {

/// Publishing finds any other, but only once the work is done.
void claim_side_files(const StagedFile& staged) {
  std::filesystem::path name = staged.path().filename();
  const std::string extension = lower_case(name.extension().string());
  if (extension == ".gltf") staged.side_file(name.replace_extension(".bin").string());
  if (extension != ".shp") return;
  for (const char* side : {".shx", ".dbf", ".prj", ".cpg"})
    staged.side_file(name.replace_extension(side).string());
}

}  // namespace

Summary drape(const std::filesystem::path& terrain, const std::string& vector,
              const std::filesystem::path& output, const DrapeOptions& options,
              const RunOptions& run) {
  const std::string format = is_gltf_path(output) ? "glTF" : vector_driver_for(output);
  if (std::error_code absent; std::filesystem::equivalent(vector, output, absent)) {
    fail("{}: is the input too. Choose another name with -o.", output.string());
  }
  TerrainOptions terrain_options;
  if (run.memory > 0) terrain_options.cache_bytes = run.memory / 4;
  const Terrain ground = Terrain::open(terrain, terrain_options);
  StagedFile staged(output, "drape", run.force);
  claim_side_files(staged);

  // Most formats need every column before their first row.
  std::vector<DrapedFeature> features;
  Summary summary = drape_features(
      ground, vector, options,
      [&](DrapedFeature&& feature) { features.push_back(std::move(feature)); }, run);
  if (is_gltf_path(output)) {
    write_draped_gltf(staged.path(), features, ground, options.lift, summary);
  } else {
    const bool on_globe = ground.table().frame == Frame::globe;
    write_draped_vector(staged.path(), output.string(), features,
                        on_globe ? wgs84_crs : ground.table().crs, summary);
  }
  if (!std::filesystem::is_regular_file(staged.path())) {
    fail("{}: {} is not written as one file. Use another format, such as .gpkg.", output.string(),
         format);
  }
  summary.set("format", format);
  summary.set("output_bytes", std::filesystem::file_size(staged.path()));
  staged.publish();
  return summary;
}

}  // namespace talus
