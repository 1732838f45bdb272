#include "cook/globe/border.h"

#include <algorithm>
#include <glm/trigonometric.hpp>
#include <set>

#include "cook/globe/level_settings.h"
#include "core/rounding.h"

namespace talus::globe {
namespace {

struct ProfilePoint {
  /// In the border's coordinates, not rounded.
  double along = 0;
  BorderVertex vertex;
  bool kept = false;
  /// Filled ground is followed too, but no bound is promised for it.
  bool measured = true;
};

/// Keeps the point farthest from the line between two kept ones, until none is over `tolerance`:
/// Douglas and Peucker's method, measured against the positions as they will be stored.
Border thin(std::vector<ProfilePoint> profile, double tolerance) {
  Border border{{profile.front().vertex}};
  std::vector<size_t> ahead;
  for (size_t i = profile.size() - 1; i > 0; --i) {
    if (profile[i].kept) ahead.push_back(i);
  }
  for (size_t start = 0; !ahead.empty();) {
    const BorderVertex from = profile[start].vertex;
    const BorderVertex to = profile[ahead.back()].vertex;
    const double slope = (double{to.height} - from.height) / (to.along - from.along);
    double error = 0;
    double mendable = tolerance;
    size_t farthest = start;
    for (size_t i = start; i <= ahead.back(); ++i) {
      const ProfilePoint& point = profile[i];
      const double gap =
          std::abs(from.height + slope * (point.along - from.along) - point.vertex.height);
      if (point.measured) error = std::max(error, gap);
      if (gap > mendable && point.vertex.along > from.along && point.vertex.along < to.along) {
        mendable = gap;
        farthest = i;
      }
    }
    if (farthest != start) {
      ahead.push_back(farthest);
      continue;
    }
    border.error = std::max(border.error, error);
    border.vertices.push_back(to);
    start = ahead.back();
    ahead.pop_back();
  }
  return border;
}

/// `levels` are the points' heights as their sources have them.
void keep_ends_of_flats(std::span<ProfilePoint> profile, std::span<const float> levels,
                        double least_length) {
  std::set<int> taken;
  for (const ProfilePoint& point : profile) {
    if (point.kept) taken.insert(point.vertex.along);
  }
  for (size_t first = 0, last = 0; first < profile.size(); first = ++last) {
    while (last + 1 < profile.size() && std::abs(levels[last + 1] - levels[first]) < 1e-3) ++last;
    const bool is_cut = last > first && (first == 0 || last + 1 == profile.size());
    if (!is_cut && profile[last].along - profile[first].along < least_length) continue;
    for (ProfilePoint* end : {&profile[first], &profile[last]})
      end->kept = end->kept || taken.insert(end->vertex.along).second;
  }
}

glm::dvec2 cosine_and_sine(double degrees) {
  return {std::cos(glm::radians(degrees)), std::sin(glm::radians(degrees))};
}

}  // namespace

Box2 side_line(TileKey key, Side side) {
  Box2 line = tile_box(root(), key);
  const int across = runs_north(side) ? 0 : 1;
  const bool low_side = side == Side::west || side == Side::south;
  line.low[across] = line.high[across] = low_side ? line.low[across] : line.high[across];
  return line;
}

std::array<int, 2> quadrants_along(Side side) {
  constexpr std::array<std::array<int, 2>, 4> quadrants{{{0, 2}, {0, 1}, {1, 3}, {2, 3}}};
  return quadrants[static_cast<size_t>(side)];
}

int grid_coordinate(int level, int index) {
  return nearest_int(static_cast<double>(tile_span) * index / grid_quads(level));
}

Border trace_border(const LoadedGround& ground, int level, const Box2& line, double tolerance,
                    std::optional<double> least_flat, std::span<const glm::dvec2> beside) {
  const auto position = [&line](double along) {
    return line.low + line.size() * (along / tile_span);
  };
  std::vector<ProfilePoint> profile;
  std::vector<float> levels;
  const auto add = [&](double along, bool kept) {
    const HeightSample sample = ground.at(position(along));
    profile.push_back({along,
                       {static_cast<uint16_t>(nearest_int(along)), {}, sample.height},
                       kept,
                       sample.measured()});
    if (least_flat)
      levels.push_back(sample.height - ground.undulation(position(along), sample.rank));
  };
  const std::vector<double> bends = ground.bends(line.low, line.high);
  auto bend = bends.begin();
  for (int index = 0; index <= grid_quads(level); ++index) {
    const int next = grid_coordinate(level, index);
    for (; bend != bends.end() && *bend * tile_span < next; ++bend) {
      if (index > 0) add(*bend * tile_span, false);
    }
    add(next, true);
  }
  if (least_flat) keep_ends_of_flats(profile, levels, *least_flat * tile_span);
  for (const glm::dvec2 point : beside) {
    const double along = point.x * tile_span;
    profile.insert(
        std::ranges::upper_bound(profile, along, {}, &ProfilePoint::along),
        {along, {static_cast<uint16_t>(nearest_int(along)), {}, static_cast<float>(point.y)}});
  }

  Border border = thin(std::move(profile), tolerance);
  for (BorderVertex& vertex : border.vertices) {
    const glm::dvec2 at = position(vertex.along);
    vertex.normal =
        ground_normal(ground.gradient(at), cosine_and_sine(at.x), cosine_and_sine(at.y));
  }
  return border;
}

Border join_borders(int level, const Border& first, const Border& second) {
  std::vector<ProfilePoint> profile;
  // The halves' grid points fall on this level's, but for rounding.
  const int stride = 2 * grid_quads(level + 1) / grid_quads(level);
  int grid_points_met = 0;
  for (const Border* half : {&first, &second}) {
    const bool is_second = half == &second;
    int index = is_second ? 1 : 0;
    for (size_t i = index; i < half->vertices.size(); ++i) {
      ProfilePoint point{(half->vertices[i].along + (is_second ? tile_span : 0)) / 2.0,
                         half->vertices[i]};
      int along = nearest_int(point.along);
      if (point.vertex.along == grid_coordinate(level + 1, index)) {
        point.kept = grid_points_met % stride == 0;
        if (point.kept) along = grid_coordinate(level, grid_points_met / stride);
        ++index;
        ++grid_points_met;
      }
      point.vertex.along = static_cast<uint16_t>(along);
      profile.push_back(point);
    }
  }
  Border border = thin(std::move(profile), level_error(level) / 5);
  border.error += std::max(first.error, second.error);
  return border;
}

OctNormal ground_normal(glm::dvec2 gradient, glm::dvec2 longitude, glm::dvec2 latitude) {
  // At a pole, east has no length and north no direction.
  const bool at_pole = latitude.x < 1e-9;
  const double east = at_pole ? 0 : -gradient.x / (metres_per_degree * latitude.x);
  const double north = at_pole ? 0 : -gradient.y / metres_per_degree;
  const double outward = latitude.x - north * latitude.y;
  return encode_normal({outward * longitude.x - east * longitude.y,
                        outward * longitude.y + east * longitude.x,
                        latitude.y + north * latitude.x});
}

}  // namespace talus::globe
