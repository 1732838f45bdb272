#include <algorithm>

#include "core/fail.h"
#include "inputs/crs/crs.h"
#include "inputs/files/recording.h"
#include "inputs/files/side_files.h"
#include "sources/raster/declared_heights.h"
#include "sources/survey/column_order.h"
#include "sources/survey/survey_readers.h"
#include "sources/text_grid/point_table.h"

namespace talus {
namespace {

PointTable table_in(const GridSource& file) {
  const std::optional<PointTable> table = find_point_table(TextHead(file), file);
  if (!table) fail("{}: expected a table with columns of x, y and a height.", file.path);
  return *table;
}

std::string crs_of_table(const std::string& path, const PointTable& table, Summary& summary) {
  if (const std::optional<PrjFile> prj = prj_beside(path, summary)) return prj->crs;
  return table.is_in_degrees ? wgs84_crs : "";
}

/// For a column that only its place in the row makes the heights.
void check_are_heights(const SurveyLayer& layer, const SurveySink& sink) {
  constexpr double highest_in_feet = 3e4;
  if (sink.options().z_scale != 1 || sink.options().mesh.unit || layer.points.empty()) return;
  const auto is_coordinate = [](const glm::dvec3& p) { return p.z > highest_in_feet; };
  if (!std::ranges::all_of(layer.points, is_coordinate)) return;
  fail(
      "{}: it has no header that talus knows, and {} is too much for a height. Give the order of "
      "its columns, as in --columns ZEN, or their unit with --mesh-unit.",
      sink.path(), layer.points.front().z);
}

}  // namespace

void read_table_survey(SurveySink& sink) {
  const GridSource file = grid_source(sink.path(), sink.options());
  record_file(file.path);
  const PointTable table = table_in(file);
  sink.declared() = {.format = "table of points",
                     .crs = crs_of_table(file.path, table, sink.summary()),
                     .unit = table.is_in_degrees ? std::nullopt : metres_per(table.plan_unit),
                     .up = UpAxis::z};
  if (sink.declared().crs == wgs84_crs && sink.options().crs.empty()) {
    sink.summary().note(
        "Columns of longitude and latitude are taken to be in WGS 84 (--source-crs).");
  }
  sink.file().order = order_of_table(table, file.path);
  sink.file().why_no_heights = "none of its rows has a height.";

  // A table has no layers, so the patterns that choose those of other files must not drop it.
  SurveyLayer& layer = sink.select({});
  layer.is_taken = true;
  layer.height_unit = metres_per(table.unit);
  const int64_t empty = read_points(*file.open(), file, table,
                                    [&sink](glm::dvec2 at, double z) { sink.point({at, z}); });
  sink.summary().count("points_without_height_skipped", empty);
  if (!table.has_header && file.columns.empty()) check_are_heights(layer, sink);
  if (table.has_depths) turn_depths_over(layer, sink);
}

void turn_depths_over(SurveyLayer& layer, SurveySink& sink) {
  int64_t balance = 0;
  for_each_position(layer, [&](const glm::dvec3& p) { balance += int{p.z > 0} - int{p.z < 0}; });
  // Many files call their heights depths, and a negative --z-scale turns them over already.
  if (balance <= 0 || sink.options().z_scale < 0) return;
  for_each_position(layer, [](glm::dvec3& position) { position.z = 0 - position.z; });
  sink.summary().note("A column of depths that are mostly positive is taken to measure downwards.");
}

std::string declared_table_crs(const std::string& path, const SourceOptions& options) {
  Summary said_when_read;
  return crs_of_table(path, table_in(grid_source(path, options)), said_when_read);
}

}  // namespace talus
