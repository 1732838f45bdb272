#include "sources/text_grid/xyz_grid.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <sstream>
#include <unordered_map>

#include "core/fail.h"
#include "sources/text_grid/grid_axis.h"

namespace talus {
namespace {

/// While a file is parsed, a point takes 12 bytes and a cell 4.
constexpr int64_t most_xyz_cells = int64_t{1} << 28;
constexpr size_t most_xyz_coordinates = size_t{1} << 20;
/// A river's corridor across its bounding box has about a hundred.
constexpr int64_t most_cells_per_point = 1000;

/// The different values of x or of y. A grid has few, so its points are stored as their numbers.
class Coordinates {
 public:
  [[nodiscard]] uint32_t number_of(double value) {
    // In the usual orders, a value is the last one or the one that first followed that.
    for (const uint32_t guess : {last_, last_ + 1}) {
      if (guess < values_.size() && values_[guess] == value) return last_ = guess;
    }
    const auto [place, is_new] = numbers_.try_emplace(value, values_.size());
    if (is_new) values_.push_back(value);
    return last_ = place->second;
  }

  [[nodiscard]] const std::vector<double>& values() const { return values_; }

  [[nodiscard]] std::optional<GridAxis> axis(bool allows_noise) const {
    std::vector<double> sorted = values_;
    std::ranges::sort(sorted);
    return fit_axis(sorted, allows_noise ? noise_among(sorted) : 0);
  }

  /// For each number.
  [[nodiscard]] std::vector<int64_t> indices_on(const GridAxis& axis) const {
    std::vector<int64_t> indices;
    for (const double value : values_) indices.push_back(axis.index_of(value));
    return indices;
  }

  /// Whether the values of one row or column differ by more than noise, as those of points that
  /// were paced out do. Rounding moves them all alike.
  [[nodiscard]] bool wander_on(const GridAxis& axis) const {
    constexpr double most_noise = 0.025;
    std::unordered_map<int64_t, double> first;
    return std::ranges::any_of(values_, [&](double value) {
      const double other = first.try_emplace(axis.index_of(value), value).first->second;
      return std::abs(value - other) > most_noise * axis.step;
    });
  }

 private:
  std::vector<double> values_;
  std::unordered_map<double, uint32_t> numbers_;
  uint32_t last_ = 0;
};

struct GridAxes {
  GridAxis x;
  GridAxis y;

  [[nodiscard]] int64_t cells() const { return x.count * y.count; }
  [[nodiscard]] bool is_line() const { return x.count == 1 || y.count == 1; }
};

class GridPoints {
 public:
  /// `is_scattered` is set just before an Error that says that the points make no grid.
  explicit GridPoints(std::string path, bool* is_scattered = nullptr)
      : path_(std::move(path)), is_scattered_(is_scattered) {}

  void add(glm::dvec2 position, double height) {
    const Point point{x_.number_of(position.x), y_.number_of(position.y), stored_height(height)};
    if (!points_.empty() && (point.x == points_.back().x || point.y == points_.back().y))
      ++in_line_;
    points_.push_back(point);
    if (std::max(x_.values().size(), y_.values().size()) > most_xyz_coordinates) fail_scattered();
    if (size() > most_xyz_cells)
      fail("{}: has more than {} points. Split it into tiles.", path_, most_xyz_cells);
  }

  [[nodiscard]] int64_t size() const { return std::ssize(points_); }

  /// Whether many points share their x or their y with others.
  [[nodiscard]] bool share_coordinates() const {
    return 2 * std::min(x_.values().size(), y_.values().size()) <= points_.size();
  }

  /// Whether the points are in no order, and only their last decimal makes a sparse grid of them.
  [[nodiscard]] bool look_like_a_cloud() const {
    const std::optional<GridAxes> exact = fitted(false);
    const auto is_last_decimal = [](double step) { return step == 0.01 || step == 0.001; };
    return 2 * in_line_ < size() && exact && exact->cells() > 2 * size() &&
           is_last_decimal(exact->x.step) && !axes(2);
  }

  /// The exact grid, or else the one that the points stray a little from. Nothing if that too is
  /// nearly empty.
  [[nodiscard]] std::optional<GridAxes> axes(int64_t cells_per_point) const {
    for (const bool allows_noise : {false, true}) {
      const std::optional<GridAxes> found = fitted(allows_noise);
      if (!found || found->cells() / cells_per_point > size()) continue;
      // Patches that lie far apart would each pass for one noisy point.
      if (!allows_noise || (2 * found->cells() > size() && !found->is_line())) return found;
    }
    return std::nullopt;
  }

  /// Points that `are_numbered` were measured one by one, and some perhaps twice.
  GridShape write(const HeightSink& sink, bool are_numbered) const {
    if (points_.empty()) fail("{}: has no row with x, y and a height.", path_);
    const std::optional<GridAxes> found = axes(most_cells_per_point);
    if (!found || found->is_line() || fit_by_chance(*found)) fail_scattered();
    const auto& [x, y] = *found;
    if (found->cells() > most_xyz_cells) {
      if (!share_coordinates()) fail_scattered();
      fail("{}: its points make a grid of {} by {} cells, and the most is {}. Split it into tiles.",
           path_, x.count, y.count, most_xyz_cells);
    }
    if (x_.wander_on(x) || y_.wander_on(y)) fail_scattered();
    sink(heights_on(*found, are_numbered));
    const double north = y.first + static_cast<double>(y.count - 1) * y.step;
    return {x.count, y.count, {x.first - x.step / 2, north + y.step / 2}, {x.step, y.step}};
  }

 private:
  struct Point {
    uint32_t x;
    uint32_t y;
    float height;
  };

  [[nodiscard]] std::optional<GridAxes> fitted(bool allows_noise) const {
    if (points_.empty()) return std::nullopt;
    const std::optional<GridAxis> x = x_.axis(allows_noise);
    const std::optional<GridAxis> y = y_.axis(allows_noise);
    return x && y ? std::optional(GridAxes{*x, *y}) : std::nullopt;
  }

  /// Any four corners of a site lie roughly on a grid, and any three may lie exactly on one.
  [[nodiscard]] bool fit_by_chance(const GridAxes& axes) const {
    const auto strays = [](const Coordinates& own, const GridAxis& axis) {
      return std::ranges::any_of(own.values(), [&axis](double value) {
        return std::abs(std::remainder(value - axis.first, axis.step)) > axis.step / 200;
      });
    };
    return size() < 4 || (size() < 16 && (strays(x_, axes.x) || strays(y_, axes.y)));
  }

  [[nodiscard]] std::vector<float> heights_on(const GridAxes& axes, bool are_numbered) const {
    // Tiles that were joined may have rounded their shared edge differently.
    constexpr float same_height = 0.011F;
    const std::vector<int64_t> columns = x_.indices_on(axes.x);
    const std::vector<int64_t> rows = y_.indices_on(axes.y);
    const int64_t width = axes.x.count;
    const auto cell_of = [&](const Point& point) {
      return (axes.y.count - 1 - rows[point.y]) * width + columns[point.x];
    };
    // Scattered points with few decimals lie on a fine grid too, but seldom side by side.
    std::vector<bool> is_listed(axes.cells() + width);
    for (const Point& point : points_) is_listed[cell_of(point)] = true;
    const auto has_neighbour = [&](const Point& point) {
      return is_listed[cell_of(point) + 1] || is_listed[cell_of(point) + width];
    };
    if (2 * std::ranges::count_if(points_, has_neighbour) < size()) fail_scattered();

    std::vector<float> heights(axes.cells(), std::numeric_limits<float>::quiet_NaN());
    for (const Point& point : points_) {
      float& height = heights[cell_of(point)];
      if (std::abs(height - point.height) > same_height) {
        // A cloud that was rounded to whole metres is in no order, and leaves gaps.
        const bool has_gaps = 100 * std::ranges::count(is_listed, true) < 99 * axes.cells();
        if (are_numbered || (2 * in_line_ < size() && has_gaps)) fail_scattered();
        fail(
            "{}: has two heights at ({}, {}): {} and {}. Keep one for each point of the grid, or "
            "give --retriangulate to have them read as a survey.",
            path_, x_.values()[point.x], y_.values()[point.y], height, point.height);
      }
      if (std::isnan(height)) height = point.height;
    }
    return heights;
  }

  [[noreturn]] void fail_scattered() const {
    if (is_scattered_ != nullptr) *is_scattered_ = true;
    fail(
        "{}: its points do not lie on a regular grid. Remove any stray point, or give "
        "--retriangulate to have them read as a survey.",
        path_);
  }

  std::string path_;
  bool* is_scattered_;
  Coordinates x_;
  Coordinates y_;
  std::deque<Point> points_;
  /// Those in the row or the column of the point before.
  int64_t in_line_ = 0;
};

/// Whether most of the values are above zero, leaving out what may be void markers.
bool is_mostly_positive(const ParsedHeights& heights) {
  int64_t balance = 0;
  for (const float value : heights.values()) {
    if (std::abs(value) < 9999) balance += int{value > 0} - int{value < 0};
  }
  heights.release_pages();
  return balance > 0;
}

GridShape parse_xyz_grid(const GridSource& file, const PointTable& table, const HeightSink& sink,
                         bool* is_scattered = nullptr) {
  GridPoints points(file.path, is_scattered);
  read_points(*file.open(), file, table,
              [&points](glm::dvec2 at, double height) { points.add(at, height); });
  return points.write(sink, table.is_numbered);
}

}  // namespace

bool are_scattered(const GridSource& file, const TextHead& head, const PointTable& table) {
  bool is_scattered = false;
  const auto parse = [&](const HeightSink& sink) {
    return parse_xyz_grid(file, table, sink, &is_scattered);
  };
  try {
    const ParsedHeights kept_for_opening(file, parse, head.is_whole);
  } catch (const Error&) {
    if (!is_scattered) throw;
  }
  return is_scattered;
}

PointPattern pattern_of(const TextHead& head, const PointTable& table) {
  // More than a list of control points has, even if they were set out in rows.
  constexpr int64_t many = 36;
  GridPoints points("");
  const size_t end = head.is_whole ? head.text.size() : head.text.find_last_of("\r\n");
  std::istringstream text(head.text.substr(0, end));
  bool has_fault = false;
  try {
    read_points(text, {}, table, [&](glm::dvec2 at, double height) { points.add(at, height); });
  } catch (const Error&) {
    has_fault = true;
  }
  // The start of a shuffled grid fills little of it, and that of a wide one is a single row.
  const bool is_all = head.is_whole && !has_fault;
  const std::optional<GridAxes> axes = points.axes(is_all ? 20 : 5 * most_cells_per_point);
  if (points.size() < many) {
    const bool is_grid = axes && !axes->is_line();
    return is_grid || has_fault ? PointPattern::possible_grid : PointPattern::few_points;
  }
  if ((axes && axes->is_line() && is_all) || points.look_like_a_cloud())
    return PointPattern::no_grid;
  const bool is_dense = axes && axes->cells() <= 2 * points.size();
  if (is_dense || (axes && points.share_coordinates() && !axes->is_line()))
    return PointPattern::clear_grid;
  return points.share_coordinates() ? PointPattern::possible_grid : PointPattern::no_grid;
}

TextGrid open_xyz_grid(const GridSource& file, const TextHead& head, const PointTable& table,
                       const SourceOptions& options, Summary& summary) {
  TextGrid grid{.format = "XYZ grid", .unit = table.unit};
  grid.parse = [file, table](const HeightSink& sink) { return parse_xyz_grid(file, table, sink); };
  grid.parsed = std::make_shared<const ParsedHeights>(file, grid.parse, head.is_whole);
  grid.shape = grid.parsed->shape();
  // Many files call their heights depths, and a negative --z-scale turns them over already.
  if (table.has_depths && options.z_scale > 0 && is_mostly_positive(*grid.parsed)) {
    grid.scale = -1;
    summary.note("A column of depths that are mostly positive is taken to measure downwards.");
  }
  return grid;
}

}  // namespace talus
