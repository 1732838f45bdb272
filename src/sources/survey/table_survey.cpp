#include "core/fail.h"
#include "inputs/crs/crs.h"
#include "inputs/files/recording.h"
#include "inputs/files/side_files.h"
#include "sources/raster/declared_heights.h"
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
  sink.file().order = table.is_order_known ? PlanOrder::known
                      : table.is_numbered  ? PlanOrder::open
                                           : PlanOrder::presumed;
  sink.file().why_no_heights = "none of its rows has a height.";

  // A table has no layers, so the patterns that choose those of other files must not drop it.
  SurveyLayer& layer = sink.select({});
  layer.is_taken = true;
  layer.height_unit = metres_per(table.unit);
  const int64_t empty = read_points(*file.open(), file, table,
                                    [&sink](glm::dvec2 at, double z) { sink.point({at, z}); });
  sink.summary().count("points_without_height_skipped", empty);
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
