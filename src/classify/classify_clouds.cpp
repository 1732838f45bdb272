#include "classify/classify_clouds.h"

#include <optional>
#include <vector>

#include "classify/cloud_list.h"
#include "classify/cloud_outputs.h"
#include "classify/ground_flags.h"
#include "core/option_table.h"
#include "core/progress.h"
#include "inputs/files/recording.h"
#include "inputs/files/side_files.h"
#include "schedule/parallel.h"
#include "sources/las/las_rewrite.h"
#include "sources/las/laszip_library.h"

namespace talus {
namespace {

SourceOptions source_options_for(const ClassifyOptions& options) {
  SourceOptions source;
  source.crs = read_crs_option(options.crs);
  source.mesh.unit = options.unit;
  source.z_scale = options.z_scale;
  return source;
}

/// A file to copy.
struct CloudCopy {
  LasFile las;
  /// Its place among the files that were filtered. A file with no points has none.
  std::optional<size_t> filtered;
};

std::vector<CloudCopy> copies_of(std::span<const std::string> paths,
                                 std::span<const CloudFile> clouds, Summary& summary) {
  std::vector<CloudCopy> copies;
  size_t next = 0;
  for (const std::string& path : paths) {
    if (next < clouds.size() && clouds[next].source.path == path) {
      copies.push_back({clouds[next].las, next});
      ++next;
    } else {
      copies.push_back({LasFile(path, summary), std::nullopt});
    }
  }
  return copies;
}

void write_copies(std::span<const CloudCopy> copies, const GroundFlags& flags,
                  const CloudOutputs& outputs, const RunOptions& run) {
  Progress progress(run, "writing", static_cast<double>(flags.point_count()));
  parallel_for(copies.size(), run, [&](size_t i) {
    uint64_t number = 0;
    const auto set_classes = [&](std::span<LasPoint> points) {
      for (LasPoint& point : points) {
        const bool is_ground = flags.is_ground(*copies[i].filtered, number++);
        point.classification = is_ground ? las_class::ground : las_class::unclassified;
      }
      progress.advance(static_cast<double>(points.size()));
    };
    rewrite_classes(copies[i].las, outputs.path(i), outputs.is_compressed(i), set_classes);
  });
}

}  // namespace

Summary classify_clouds(std::span<const std::string> arguments, const std::filesystem::path& output,
                        const ClassifyOptions& options, const RunOptions& run) {
  check_ranges(options);
  const InputLog lists_each_folder_once;
  Summary summary;
  summary.set("output", output.string());
  const std::vector<SourceFile> sources = list_clouds(arguments, summary);
  const std::vector<std::string> paths = paths_of(sources);
  CloudOutputs outputs(paths, output, options.format, run.force);
  const std::vector<CloudFile> clouds = open_clouds(sources, source_options_for(options), summary);
  const std::vector<CloudCopy> copies = copies_of(paths, clouds, summary);
  for (size_t i = 0; i < paths.size(); ++i) {
    if (outputs.is_compressed(i)) require_laszip(outputs.path(i).filename().string());
    if (const std::optional<PrjFile> prj = prj_beside(paths[i], summary))
      outputs.write_crs(i, prj->crs);
  }

  const GroundFlags flags(clouds, run, summary);
  write_copies(copies, flags, outputs, run);
  outputs.publish();
  summary.set("files", paths.size());
  summary.set("points", flags.point_count());
  summary.set("ground_points", flags.ground_count());
  return summary;
}

}  // namespace talus
