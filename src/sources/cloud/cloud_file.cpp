#include "sources/cloud/cloud_file.h"

#include <algorithm>
#include <map>

#include "core/fail.h"
#include "sources/cloud/point_classes.h"
#include "sources/mesh/placement.h"
#include "sources/source_settings.h"

namespace talus {
namespace {

/// Points are counted in squares of this many metres to find those that lie far from the rest.
constexpr double stray_square = 1000;

struct SquareOfPoints {
  Box2 bounds;
  int64_t count = 0;
};
using SquaresOfPoints = std::map<std::pair<double, double>, SquareOfPoints>;

/// One point at the origin is enough to make a header's bounds so empty.
bool may_have_strays(const CloudFile& file, glm::dvec2 metres) {
  constexpr double most_square_metres_a_point = 50;
  const glm::dvec2 size = file.bounds.size() * metres;
  return std::max(size.x, size.y) > 3 * stray_square &&
         size.x * size.y >
             most_square_metres_a_point * static_cast<double>(file.las.header().point_count);
}

SquaresOfPoints count_by_square(const LasFile& las, glm::dvec2 metres) {
  SquaresOfPoints squares;
  for (const LasPart& part : las.parts()) {
    las.read(part, [&](std::span<LasPoint> points) {
      for (const LasPoint& point : points) {
        if (point.is_withheld || is_noise(point.classification)) continue;
        const glm::dvec2 place = glm::floor(glm::dvec2(point.position) * metres / stray_square);
        SquareOfPoints& square = squares[{place.x, place.y}];
        square.bounds.add(glm::dvec2(point.position));
        ++square.count;
      }
      return true;
    });
  }
  return squares;
}

bool is_stray(const SquaresOfPoints& squares, const SquaresOfPoints::value_type& entry) {
  const auto& [place, square] = entry;
  if (square.count >= 10 && square.bounds.low != square.bounds.high) return false;
  for (int i = 0; i < 9; ++i) {
    const glm::ivec2 step(i % 3 - 1, i / 3 - 1);
    if (i != 4 && squares.contains({place.first + step.x, place.second + step.y})) return false;
  }
  return true;
}

void leave_out_strays(CloudFile& file, Summary& summary) {
  const glm::dvec2 metres = file.crs.empty()
                                ? glm::dvec2(1)
                                : metres_per_unit(describe_crs(file.crs), file.bounds.centre().y);
  if (!may_have_strays(file, metres)) return;
  const SquaresOfPoints squares = count_by_square(file.las, metres);
  SquareOfPoints body;
  SquareOfPoints strays;
  int64_t stray_squares = 0;
  for (const auto& entry : squares) {
    const bool is_far = is_stray(squares, entry);
    (is_far ? strays : body).bounds.add(entry.second.bounds);
    (is_far ? strays : body).count += entry.second.count;
    stray_squares += is_far ? 1 : 0;
  }
  // Strays must be the exception. Otherwise the cloud is just sparse.
  if (body.count == 0 || body.count < 50 * stray_squares) return;
  file.bounds = body.bounds;
  if (strays.count == 0) return;
  summary.count("stray_points_dropped", strays.count);
  summary.warn(
      fmt::format("{}: it has points a kilometre or more from all others, which were left out.",
                  file.source.path));
}

void share_cloud_crs(std::span<CloudFile> clouds, Summary& summary) {
  const auto has_crs = [](const CloudFile& file) { return !file.crs.empty(); };
  const auto declaring = std::ranges::find_if(clouds, has_crs);
  const auto lacking = std::ranges::find_if_not(clouds, has_crs);
  if (declaring == clouds.end() || lacking == clouds.end()) return;
  summary.warn(fmt::format("{}: it has no CRS, and was taken to be in {} like the other clouds.",
                           lacking->source.path, describe_crs(declaring->crs).name));
  for (CloudFile& file : clouds) {
    if (has_crs(file)) continue;
    file.crs = declaring->crs;
    summary.count("files_without_crs");
  }
}

}  // namespace

std::vector<CloudFile> open_clouds(std::span<const SourceFile> files, const SourceOptions& options,
                                   Summary& summary) {
  const InputLog lists_each_folder_once;
  const std::vector<SourceFile> sources = sources_of_kind(files, SourceKind::cloud);
  std::vector<CloudFile> clouds;
  for (const SourceFile& source : sources) {
    const InputLog log;
    CloudFile file{source, options_of(source, options), LasFile(source.path, summary)};
    const LasHeader& header = file.las.header();
    file.crs = file.options.crs.empty() ? header.crs : file.options.crs;
    file.bounds = {header.bounds.low, header.bounds.high};
    file.opened = log.inputs();
    if (header.point_count > 0) clouds.push_back(std::move(file));
  }
  if (clouds.empty() && !sources.empty() && sources.size() == files.size())
    fail("{}: has no points.", sources.front().path);
  summary.count("files_without_ground", std::ssize(sources) - std::ssize(clouds));
  share_cloud_crs(clouds, summary);
  for (CloudFile& file : clouds) leave_out_strays(file, summary);
  return clouds;
}

std::string metric_crs_of(std::span<const CloudFile> files) {
  if (files.empty() || files.front().crs.empty()) return {};
  const std::string& crs = std::ranges::min_element(files, {}, [](const CloudFile& file) {
                             return std::string_view(file.source.path);
                           })->crs;
  Box2 extent;
  for (const CloudFile& file : files) {
    if (file.crs == crs) extent.add(file.bounds);
  }
  return describe_crs(metric_crs(crs, extent)).horizontal;
}

}  // namespace talus
