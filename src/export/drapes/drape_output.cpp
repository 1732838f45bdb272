#include "export/drapes/drape_output.h"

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

DrapeOutput::DrapeOutput(const std::filesystem::path& output, bool force)
    : output_(output),
      format_(is_gltf_path(output) ? "glTF" : vector_driver_for(output)),
      staged_(output, "drape", force) {
  claim_side_files(staged_);
}

void DrapeOutput::publish(std::span<const DrapedFeature> features, const Terrain& ground,
                          double lift, Summary& summary) {
  if (is_gltf_path(output_)) {
    write_draped_gltf(staged_.path(), features, ground, lift, summary);
  } else {
    const bool on_globe = ground.table().frame == Frame::globe;
    write_draped_vector(staged_.path(), output_.string(), features,
                        on_globe ? wgs84_crs : ground.table().crs, summary);
  }
  if (!std::filesystem::is_regular_file(staged_.path())) {
    fail("{}: {} is not written as one file. Use another format, such as .gpkg.", output_.string(),
         format_);
  }
  summary.set("format", format_);
  summary.set("output_bytes", std::filesystem::file_size(staged_.path()));
  staged_.publish();
}

}  // namespace talus
