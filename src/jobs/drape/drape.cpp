#include "talus/jobs/drape.h"

#include "archive/hash.h"
#include "archive/staged_output.h"
#include "core/fail.h"
#include "core/files.h"
#include "core/platform.h"
#include "core/text.h"
#include "export/drapes/drape_files.h"
#include "sources/crs.h"

namespace talus {
namespace {

/// Formats such as the shapefile have no place for talus's mark. A hidden file beside one holds it
/// instead, with a hash, so that running again needs no --force unless the file was edited.
std::filesystem::path receipt_path(const std::filesystem::path& file) {
  return file.parent_path() / ("." + file.filename().string() + ".receipt");
}

std::string receipt_for(const std::filesystem::path& file) {
  return fmt::format("{} {:016x}\n", made_by_talus, hash_bytes(platform::MappedFile(file).bytes()));
}

bool has_receipt(const std::filesystem::path& file) {
  return std::filesystem::is_regular_file(file) &&
         std::filesystem::is_regular_file(receipt_path(file)) &&
         text_of(read_file(receipt_path(file))) == receipt_for(file);
}

bool carries_mark(const std::filesystem::path& file) {
  const std::string extension = lower_case(file.extension().string());
  return is_gltf_path(file) || extension == ".gpkg" || extension == ".geojson" ||
         extension == ".json";
}

/// Side files, such as a shapefile's .dbf, are talus's own only if the output itself was.
void check_side_files(const std::filesystem::path& staged, const std::filesystem::path& output) {
  if (std::filesystem::exists(output)) return;
  for (const auto& file : std::filesystem::directory_iterator(staged.parent_path())) {
    const std::filesystem::path target = output.parent_path() / file.path().filename();
    if (!std::filesystem::exists(target)) continue;
    fail("{}: exists, and {} would replace it. Choose another name with -o, or pass --force.",
         target.string(), output.string());
  }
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
  StagedFile staged(output, run.force || has_receipt(output));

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
  if (!run.force) check_side_files(staged.path(), output);
  if (!carries_mark(output)) {
    write_file(receipt_path(staged.path()), bytes_of(receipt_for(staged.path())));
  }
  summary.set("format", format);
  summary.set("output_bytes", std::filesystem::file_size(staged.path()));
  staged.publish();
  return summary;
}

}  // namespace talus
