#include "export/drapes/drape_output.h"

#include <algorithm>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/crs/crs.h"
#include "schedule/memory_cap.h"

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

/// About how many bytes of memory it takes to write glTF, beside those of the geometry.
double gltf_node_bytes(const Feature& feature) {
  constexpr double marker = 1000;
  constexpr double mesh = 5000;
  constexpr double attribute = 150;
  const size_t meshes = feature.lines.size() + (feature.polygons.empty() ? 0 : 1);
  const double node = marker + attribute * static_cast<double>(feature.attributes.size());
  return node * static_cast<double>(std::max<size_t>(feature.points.size(), 1)) +
         mesh * static_cast<double>(meshes);
}

double gltf_geometry_bytes(const DrapedFeature& feature) {
  constexpr double triangle = 80;
  constexpr double ribbon_vertex = 6 * triangle;
  double bytes = triangle * static_cast<double>(feature.surface.indices.size()) / 3;
  for (const auto& line : feature.lines) bytes += ribbon_vertex * static_cast<double>(line.size());
  return bytes;
}

/// At least so many bytes of a shapefile hold its geometry.
uint64_t shapefile_bytes(const DrapedFeature& feature) {
  uint64_t vertices = feature.points.size() + feature.surface.indices.size() / 3 * 4;
  for (const auto& line : feature.lines) vertices += line.size();
  return vertices * sizeof(glm::dvec3);
}

/// GDAL's usual writer of KML and KMZ works in memory, and its time grows with the square of the
/// number of points, lines and triangles. Its plainer one streams, but writes no KMZ.
constexpr uint64_t most_libkml_shapes = 10'000;
constexpr uint64_t most_kmz_shapes = 100'000;

}  // namespace

DrapeOutput::DrapeOutput(const std::filesystem::path& output, const Draping& draping,
                         const RunOptions& run)
    : output_(output),
      draping_(draping),
      run_(run),
      format_(is_gltf_path(output) ? "glTF" : vector_driver_for(output)),
      staged_(output, "drape", run.force),
      features_(scratch_for(run, scratch_folder()),
                is_gltf_path(output) || holds_several_layers(format_)
                    ? ""
                    : staged_.path().stem().string()),
      memory_left_(static_cast<double>(memory_cap(run))) {
  claim_side_files(staged_);
}

void DrapeOutput::take_memory(double bytes) {
  memory_left_ -= bytes;
  if (memory_left_ >= 0) return;
  fail(
      "{}: glTF is put together in memory, and these features need more than {}. Write a .gpkg, "
      "which may be of any size, or take fewer with --where or --shard, or raise --memory.",
      output_.string(), size_in_words(memory_cap(run_)));
}

void DrapeOutput::expect(const Feature& feature) {
  if (draping_.shard.count > 1) features_.expect(feature, draping_.outlines);
  if (format_ == "glTF") take_memory(gltf_node_bytes(feature) / draping_.shard.count);
}

void DrapeOutput::check_room_for(const DrapedFeature& feature) {
  if (format_ == "glTF") take_memory(gltf_geometry_bytes(feature));
  if (format_ == "ESRI Shapefile") shapefile_bytes_ += shapefile_bytes(feature);
  if (shapefile_bytes_ > UINT32_MAX) {
    fail(
        "{}: a shapefile holds 4 GiB at most, and these features need more. Write a .gpkg, which "
        "may be of any size, or take fewer with --where or --shard.",
        output_.string());
  }
  if (format_ != "LIBKML") return;
  shapes_ += feature.points.size() + feature.lines.size() + feature.surface.indices.size() / 3;
  if (lower_case(output_.extension().string()) == ".kml") {
    if (shapes_ > most_libkml_shapes) format_ = "KML";
  } else if (shapes_ > most_kmz_shapes) {
    fail(
        "{}: a KMZ file takes {} points, lines and triangles at most. Write a .kml, which may be "
        "of any size, or take fewer with --where or --shard.",
        output_.string(), most_kmz_shapes);
  }
}

void DrapeOutput::publish(const Terrain& ground, Summary& summary) {
  if (is_gltf_path(output_)) {
    write_draped_gltf(staged_.path(), features_, ground, draping_.lift, run_, summary);
  } else if (is_drawing()) {
    write_draped_dxf(staged_, output_, features_, ground, draping_, run_, summary);
  } else {
    const bool on_globe = ground.table().frame == Frame::globe;
    write_draped_vector(staged_.path(), output_.string(), format_, features_,
                        on_globe ? wgs84_crs : ground.table().crs, run_, summary);
  }
  if (!std::filesystem::is_regular_file(staged_.path())) {
    fail("{}: {} is not written as one file. Use another format, such as .gpkg.", output_.string(),
         format_);
  }
  if (format_ == "KML" && shapes_ > most_libkml_shapes) {
    summary.note(fmt::format(
        "{} has over {} points, lines and triangles, so it comes from GDAL's plainer writer, which "
        "draws lines red and areas as red outlines.",
        output_.string(), most_libkml_shapes));
  }
  if (!is_drawing() && draping_.dxf_unit != DrawingUnit::metre)
    summary.warn("--dxf-unit has no effect, since the output is not a DXF file");
  summary.set("format", format_);
  summary.set("output_bytes", std::filesystem::file_size(staged_.path()));
  staged_.publish();
}

}  // namespace talus
