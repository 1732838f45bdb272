#include "query/query_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <ostream>

#include "core/fail.h"
#include "core/progress.h"
#include "core/text.h"
#include "core/with_origin.h"
#include "inputs/files/terrain_location.h"
#include "inputs/tables/csv_reader.h"
#include "query/query_crs.h"
#include "runtime/terrain/describe_heights.h"

namespace talus {
namespace {

struct PointCounts {
  int64_t points = 0;
  int64_t without_ground = 0;
};

/// A batch ends at whichever comes first. Large ones read each tile seldom.
constexpr size_t query_batch_rows = size_t{1} << 18;
constexpr size_t query_batch_bytes = size_t{16} << 20;

struct PositionHeadings {
  std::string_view east;
  std::string_view north;
  bool degrees;
};

constexpr auto position_headings = std::to_array<PositionHeadings>({{"x", "y", false},
                                                                    {"easting", "northing", false},
                                                                    {"lon", "lat", true},
                                                                    {"longitude", "latitude", true},
                                                                    {"lng", "lat", true},
                                                                    {"long", "lat", true}});

bool has_position(std::span<const std::string> keys) {
  return std::ranges::any_of(position_headings, [&](const PositionHeadings& pair) {
    return std::ranges::count(keys, pair.east) > 0 && std::ranges::count(keys, pair.north) > 0;
  });
}

struct PositionColumns {
  std::array<size_t, 2> columns{};
  bool degrees = false;
};

/// Of a table with both kinds, the pair that suits the CRS.
PositionColumns position_columns(const CsvReader& table, bool degrees) {
  PositionColumns found;
  for (const PositionHeadings& pair : position_headings) {
    const std::optional<size_t> east = table.column(pair.east);
    const std::optional<size_t> north = table.column(pair.north);
    if (!east || !north) continue;
    found = {{*east, *north}, pair.degrees};
    if (pair.degrees == degrees) break;
  }
  return found;
}

/// NaN for the ways in which programs write a missing number.
double coordinate(CsvReader& table, size_t column) {
  constexpr auto missing =
      std::to_array<std::string_view>({"nan", "-nan", "inf", "-inf", "na", "#n/a", "null"});
  const std::string& text = table.fields()[column];
  const double none = std::numeric_limits<double>::quiet_NaN();
  if (text.size() <= 4 && std::ranges::count(missing, lower_case(text)) > 0) return none;
  return table.number(column).value_or(none);
}

bool wants_normal(const QueryOptions& options) { return options.normal || options.sharp_normal; }

std::string query_header(const CsvReader& table, const QueryOptions& options, Summary& summary) {
  std::vector<std::string> added{"height"};
  if (wants_normal(options)) added.insert(added.end(), {"normal_x", "normal_y", "normal_z"});
  if (options.material) added.emplace_back("material");
  std::string line;
  for (size_t i = 0; i < table.header().size(); ++i) line += csv_field(table.heading(i)) + ",";
  for (const std::string& name : added) {
    std::string unused = name;
    for (int number = 2; std::ranges::count(table.header(), unused, lower_case) > 0; ++number) {
      unused = fmt::format("{}_{}", name, number);
    }
    if (unused != name) {
      summary.note(fmt::format("the table has a column {} already, so ours is {}", name, unused));
    }
    line += unused + ",";
  }
  line.back() = '\n';
  return line;
}

/// Rows that wait for their answers.
class QueryBatch {
 public:
  QueryBatch(const Terrain& terrain, const QueryOptions& options)
      : terrain_(terrain), options_(options) {}

  [[nodiscard]] bool full() const {
    return points_.size() >= query_batch_rows || rows_.size() >= query_batch_bytes;
  }

  void add(CsvReader& table, const std::array<size_t, 2>& columns) {
    const glm::dvec2 point{coordinate(table, columns[0]), coordinate(table, columns[1])};
    const std::vector<std::string>& fields = table.fields();
    for (size_t i = 0; i < fields.size(); ++i) {
      // A position with a decimal comma is rewritten with the same decimal mark as the heights.
      if ((i == columns[0] || i == columns[1]) && fields[i].find(',') != std::string::npos) {
        fmt::format_to(std::back_inserter(rows_), "{},", point[i == columns[0] ? 0 : 1]);
      } else {
        (rows_ += csv_field(table.text(i))) += ',';
      }
    }
    ends_.push_back(rows_.size());
    points_.push_back(point);
  }

  /// The rows with their answers. The batch is then empty.
  [[nodiscard]] std::string answer(const Reprojection& to_terrain) {
    to_terrain.apply(points_);
    const std::vector<std::optional<GroundPoint>> grounds = find_grounds();
    std::string text;
    for (size_t i = 0, start = 0; i < grounds.size(); start = ends_[i++]) {
      text.append(rows_, start, ends_[i] - start);
      append_answer(grounds[i], text);
    }
    counts_.points += std::ssize(grounds);
    counts_.without_ground +=
        std::ranges::count_if(grounds, [](const auto& ground) { return !ground; });
    rows_.clear();
    ends_.clear();
    points_.clear();
    return text;
  }

  /// Of all the batches answered so far.
  [[nodiscard]] PointCounts counts() const { return counts_; }

 private:
  [[nodiscard]] std::vector<std::optional<GroundPoint>> find_grounds() const {
    std::vector<std::optional<GroundPoint>> grounds(points_.size());
    if (wants_normal(options_) || options_.material) {
      terrain_.grounds(points_, grounds);
      return grounds;
    }
    std::vector<double> heights(points_.size());
    terrain_.heights(points_, heights);
    for (size_t i = 0; i < heights.size(); ++i) {
      if (!std::isnan(heights[i])) grounds[i] = GroundPoint{.height = heights[i]};
    }
    return grounds;
  }

  void append_answer(const std::optional<GroundPoint>& ground, std::string& text) const {
    const auto out = std::back_inserter(text);
    // The shortest form of a rounded number has no trailing zeros; adding zero removes a sign.
    const auto rounded = [](double value) { return std::round(value * 1e4) / 1e4 + 0.0; };
    if (ground) fmt::format_to(out, "{}", rounded(ground->height));
    if (wants_normal(options_) && ground) {
      const glm::dvec3& n = options_.sharp_normal ? ground->sharp_normal : ground->smooth_normal;
      fmt::format_to(out, ",{:.6f},{:.6f},{:.6f}", n.x + 0.0, n.y + 0.0, n.z + 0.0);
    } else if (wants_normal(options_)) {
      text += ",,,";
    }
    if (options_.material) text += ',';
    if (options_.material && ground && ground->material >= 0) {
      const std::string& name = terrain_.materials()[ground->material].name;
      text += csv_field(name.find_first_of("=+-@") == 0 ? "'" + name : name);
    }
    text += '\n';
  }

  const Terrain& terrain_;
  const QueryOptions& options_;
  std::string rows_;
  std::vector<size_t> ends_;
  std::vector<glm::dvec2> points_;
  PointCounts counts_;
};

void report_points(PointCounts counts, const Terrain& terrain, const QueryOptions& options,
                   Summary& summary) {
  summary.set("points", counts.points);
  summary.count("points_without_ground", counts.without_ground);
  if (counts.points == 0 || counts.without_ground < counts.points) return;
  const Box2& extent = terrain.table().extent;
  summary.warn(fmt::format(
      "{}: no point has ground. The terrain reaches from {:.9g}, {:.9g} to {:.9g}, {:.9g}. For "
      "positions in another CRS give --crs, as in --crs EPSG:4326 for degrees in x and y.",
      options.table_name, extent.low.x, extent.low.y, extent.high.x, extent.high.y));
}

}  // namespace

Summary query_table(const std::filesystem::path& terrain, std::istream& points,
                    std::ostream& output, const QueryOptions& options, const RunOptions& run) {
  TerrainOptions terrain_options{.surface = options.surface};
  if (run.memory > 0) terrain_options.cache_bytes = run.memory / 2;
  const Terrain ground = Terrain::open(open_terrain_at(terrain), terrain_options);
  Summary summary;
  CsvReader table(points, options.table_name, has_position, "x and y, or lon and lat",
                  options.encoding);
  const bool wants_degrees = options.crs.empty() ? ground.table().frame == Frame::globe
                                                 : describe_crs(options.crs).geographic;
  const auto [columns, in_degrees] = position_columns(table, wants_degrees);
  const std::string crs = options.crs.empty() && in_degrees ? wgs84_crs : options.crs;
  const Reprojection to_terrain =
      with_origin(terrain.string(), [&] { return way_to_terrain(crs, ground.table()); });
  warn_of_guessed_shift(crs, crs_of_queries(ground.table()), options.table_name, summary);
  QueryBatch batch(ground, options);
  // The header waits for the first batch, so that a short table with a fault prints nothing.
  std::string header = query_header(table, options, summary);
  const auto flush = [&] {
    check_cancelled(run);
    const std::string rows = batch.answer(to_terrain);
    if (!(output << std::exchange(header, {}) << rows << std::flush)) {
      fail("the answers cannot be written. Is the disk full?");
    }
  };
  while (table.next()) {
    batch.add(table, columns);
    if (batch.full()) flush();
  }
  flush();
  report_points(batch.counts(), ground, options, summary);
  describe_heights(ground, summary);
  return summary;
}

}  // namespace talus
