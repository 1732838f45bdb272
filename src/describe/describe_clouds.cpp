#include <algorithm>
#include <array>
#include <mutex>
#include <set>

#include "core/progress.h"
#include "describe/describe.h"
#include "schedule/parallel.h"
#include "sources/cloud/cloud_source.h"
#include "talus/core/error.h"

namespace talus {
namespace {

struct ClassCensus {
  std::array<int64_t, 256> by_class{};
  int64_t withheld = 0;
  int64_t read = 0;
};

/// Reads every point, or of a large cloud evenly spread parts.
ClassCensus count_classes(std::span<const CloudFile> files, const RunOptions& run) {
  constexpr size_t most_files = 16;
  constexpr uint64_t most_points = 4'000'000;
  const size_t file_count = std::min(files.size(), most_files);
  std::vector<std::pair<const LasFile*, LasPart>> parts;
  for (size_t i = 0; i < file_count; ++i) {
    const LasFile& las = files[i * files.size() / file_count].las;
    const std::vector<LasPart> own = las.parts();
    const uint64_t stride = 1 + las.header().point_count * file_count / most_points;
    for (size_t part = 0; part < own.size(); part += stride) parts.emplace_back(&las, own[part]);
  }
  ClassCensus census;
  std::mutex mutex;
  Progress progress(run, "Reading points", static_cast<double>(parts.size()));
  parallel_for(parts.size(), run, [&](size_t i) {
    parts[i].first->read(parts[i].second, [&](std::span<LasPoint> points) {
      const std::scoped_lock lock(mutex);
      for (const LasPoint& point : points)
        ++(point.is_withheld ? census.withheld : census.by_class[point.classification]);
      census.read += std::ssize(points);
      return true;
    });
    progress.advance();
  });
  return census;
}

Summary::Table class_rows(const ClassCensus& census, const CloudOptions& options) {
  const PointUses uses = uses_for(options);
  Summary::Table rows;
  for (size_t number = 0; number < census.by_class.size(); ++number) {
    if (census.by_class[number] == 0) continue;
    Summary& row = rows.emplace_back();
    row.set("class", number);
    row.set("name", std::string(name_of_class(static_cast<uint8_t>(number))));
    row.set("points", census.by_class[number]);
    row.set("taken", uses[number] == PointUse::taken || uses[number] == PointUse::water);
  }
  return rows;
}

void describe_cloud_ground(const CloudSource& cloud, Summary& summary) {
  summary.set("point_spacing_m", cloud.grain().spacing);
  summary.set("point_noise_m", cloud.grain().noise);
  summary.set("default_max_error_m", cloud.natural_bound());
}

}  // namespace

void describe_clouds(std::span<const SourceFile> sources, const SourceOptions& options,
                     const RunOptions& run, Summary& summary, Summary& remarks) {
  const std::vector<CloudFile> files = open_clouds(sources, options, remarks);
  const std::string crs = metric_crs_of(files);
  std::set<std::string> formats;
  uint64_t points = 0;
  Box2 extent;
  Box2 heights;
  for (const CloudFile& file : files) {
    const LasHeader& header = file.las.header();
    formats.insert(header.format);
    points += header.point_count;
    const CloudPlacement placement(file.las, file.bounds, file.crs, crs, file.options, remarks);
    extent.add(placement.apply(file.bounds));
    for (const double height : {header.bounds.low.z, header.bounds.high.z})
      heights.add(glm::dvec2(placement.height_of(height)));
  }
  summary.set("format", joined_formats(formats));
  summary.set("files", sources.size());
  summary.set("points", points);
  describe_place(crs, extent, summary);
  const CrsInfo declared = describe_crs(files.front().crs);
  if (!same_crs(files.front().crs, crs)) summary.set("source_crs", declared.name);
  summary.set("vertical_datum",
              declared.vertical_name.empty() ? "unknown" : declared.vertical_name);
  summary.set("size_m", std::vector{extent.size().x, extent.size().y});
  summary.set("lowest_m", heights.low.x);
  summary.set("highest_m", heights.high.x);

  const ClassCensus census = count_classes(files, run);
  summary.count("withheld_points", census.withheld);
  if (static_cast<uint64_t>(census.read) < points) {
    summary.set("points_read", census.read);
    remarks.note("The cloud is large, so its classes were counted in parts of it.");
  }
  try {
    describe_cloud_ground(
        *CloudSource::open(files, {.crs = crs, .for_each = in_parallel(run)}, remarks), summary);
  } catch (const NoCloudGround& error) {
    remarks.warn(error.what());
  }
  summary.set("classes", class_rows(census, files.front().options.cloud));
}

}  // namespace talus
