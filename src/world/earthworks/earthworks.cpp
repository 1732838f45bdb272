#include "world/earthworks/earthworks.h"

#include <algorithm>
#include <bit>
#include <glm/geometric.hpp>

#include "core/hash.h"
#include "world/earthworks/grade.h"

namespace talus {
namespace {

/// The figure's points, with more between those near `area`, about `step` apart at most.
std::vector<glm::dvec2> stations_along(const Figure& figure, const Box2& area, double step) {
  std::vector<glm::dvec2> stations;
  for (const Figure::Run& run : figure.runs()) {
    for (uint32_t i = run.first; i < run.last; ++i) {
      const glm::dvec2 a = figure.points()[i];
      const glm::dvec2 b = figure.points()[i + 1];
      const bool near = area.intersects({glm::min(a, b), glm::max(a, b)});
      const int parts =
          near ? static_cast<int>(std::min(std::ceil(glm::distance(a, b) / step), 1e6)) : 1;
      for (int part = 0; part < parts; ++part)
        stations.push_back(a + (b - a) * (part / static_cast<double>(parts)));
    }
  }
  if (!stations.empty()) stations.push_back(figure.points().back());
  return stations;
}

ByteView bytes_of_numbers(const auto& values) {
  return {reinterpret_cast<const uint8_t*>(values.data()), std::span(values).size_bytes()};
}

}  // namespace

/// On a feature, the nearest feature gives the height. On the banks every nearby feature
/// contributes, the nearest by far the most, so that no cliff forms between two roads.
struct Earthworks::Target {
  double distance = std::numeric_limits<double>::infinity();
  double height = 0;
  double strength = 0;
  double weights = 0;
  double weighted_heights = 0;

  void offer_level(double at_distance, double level) {
    if (at_distance >= distance) return;
    distance = at_distance;
    height = level;
  }
  void offer_bank(double beyond, double bank, double level) {
    const double pull = glm::smoothstep(0.0, 1.0, 1 - beyond / bank);
    const double weight = pull / (beyond * beyond * beyond + 1e-9);
    strength = std::max(strength, pull);
    weights += weight;
    weighted_heights += weight * level;
  }
  [[nodiscard]] double applied_to(double ground) const {
    if (std::isfinite(distance)) return height;
    return weights > 0 ? glm::mix(ground, weighted_heights / weights, strength) : ground;
  }
};

Earthworks::Earthworks(const ShapeRule& rule, std::span<const Figure> figures,
                       const Terrain& ground, double spacing, Summary& summary)
    : bank_(rule.bank) {
  for (const Figure& figure : figures) {
    const size_t before = works_.size();
    if (!figure.filled()) {
      plan_line(rule, figure, ground, spacing);
    } else if (!plan_area(rule, figure, ground, spacing)) {
      summary.count("areas_too_steep_to_level");
    }
    if (works_.size() > before) summary.count(figure.filled() ? "areas_levelled" : "lines_graded");
  }
  if (works_.empty()) summary.warn(rule.origin + ": this rule shapes nothing on the terrain.");
  std::vector<Box2> boxes;
  boxes.reserve(works_.size());
  for (const Work& work : works_) boxes.push_back(work.figure.box().grown(bank_));
  index_ = BoxIndex(boxes);
}

void Earthworks::plan_line(const ShapeRule& rule, const Figure& line, const Terrain& ground,
                           double spacing) {
  const std::vector<glm::dvec2> stations =
      stations_along(line, ground.table().extent, std::max(spacing, rule.smooth / 16));
  std::vector<double> found(stations.size());
  ground.heights(stations, found);
  // Holes and the terrain's edge split the line.
  for (size_t first = 0; first < stations.size(); ++first) {
    std::vector<double> along;
    std::vector<double> heights;
    for (size_t i = first; i < stations.size() && !std::isnan(found[i]); ++i) {
      along.push_back(i == first ? 0 : along.back() + glm::distance(stations[i - 1], stations[i]));
      heights.push_back(found[i]);
    }
    if (along.size() >= 2) {
      if (rule.downhill) make_downhill(heights);
      smooth_grade(along, rule.smooth, heights);
      add(Figure::line(std::span(stations).subspan(first, along.size()), line.reach()),
          std::move(heights), rule.offset);
    }
    first += along.size();
  }
}

bool Earthworks::plan_area(const ShapeRule& rule, const Figure& area, const Terrain& ground,
                           double spacing) {
  const std::vector<glm::dvec2> stations = stations_along(area, ground.table().extent, spacing);
  std::vector<double> outline(stations.size());
  ground.heights(stations, outline);
  std::erase_if(outline, [](double height) { return std::isnan(height); });
  std::ranges::sort(outline);
  std::optional<double> level = rule.height;
  if (!outline.empty()) {
    if (outline.back() - outline.front() > rule.max_relief) return false;
    size_t chosen = outline.size() / 2;
    if (rule.level == ShapeRule::Level::lowest) chosen = 0;
    if (rule.level == ShapeRule::Level::highest) chosen = outline.size() - 1;
    level = level.value_or(outline[chosen]);
  }
  if (level) add(area, std::vector<double>(area.points().size(), *level), rule.offset);
  return true;
}

void Earthworks::add(Figure figure, std::vector<double> heights, double offset) {
  for (double& height : heights) height += offset;
  uint64_t hash =
      hash_number(std::bit_cast<uint64_t>(figure.reach()), std::bit_cast<uint64_t>(bank_));
  hash = hash_bytes(bytes_of_numbers(heights), hash_bytes(bytes_of_numbers(figure.points()), hash));
  works_.push_back({std::move(figure), std::move(heights), hash});
}

uint64_t Earthworks::fingerprint(const Box2& box) const {
  uint64_t hash = 0;
  for (const uint32_t position : index_.touching(box))
    hash = hash_number(works_[position].hash, hash);
  return hash;
}

void Earthworks::aim_along(const Work& work, const SampleWindow& window,
                           Grid<Target>& targets) const {
  const double reach = work.figure.reach();
  const Box2 box = window.box().grown(reach + bank_);
  for (const Figure::Run& run : work.figure.runs()) {
    if (!run.box.intersects(box)) continue;
    for (uint32_t i = run.first; i < run.last; ++i) {
      const glm::dvec2 a = work.figure.points()[i];
      const glm::dvec2 b = work.figure.points()[i + 1];
      window.visit_near(a, b, reach + bank_, [&](int y, int first_x, int last_x) {
        for (int x = first_x; x <= last_x; ++x) {
          const glm::dvec2 point = window.position({x, y});
          const double along = nearest_along(a, b, point);
          const double distance = glm::length(point - a - (b - a) * along);
          const double level = glm::mix(work.heights[i], work.heights[i + 1], along);
          if (distance <= reach) {
            targets(x, y).offer_level(distance, level);
          } else if (distance < reach + bank_) {
            targets(x, y).offer_bank(distance - reach, bank_, level);
          }
        }
      });
    }
  }
}

void Earthworks::apply(const SampleWindow& window, Grid<float>& heights) const {
  // In bands, which keeps the targets small and skips the empty stretches.
  constexpr int band_rows = 32;
  for (int row = 0; row < window.size.y; row += band_rows) {
    SampleWindow band = window;
    band.first.y += row;
    band.size.y = std::min(band_rows, window.size.y - row);
    const std::vector<uint32_t> near = index_.touching(band.box());
    if (near.empty()) continue;
    Grid<Target> targets(band.size.x, band.size.y);
    for (const uint32_t position : near) {
      const Work& work = works_[position];
      aim_along(work, band, targets);
      if (!work.figure.filled()) continue;
      const auto [first_x, last_x] =
          band.between(0, work.figure.box().low.x, work.figure.box().high.x);
      const auto [first_y, last_y] =
          band.between(1, work.figure.box().low.y, work.figure.box().high.y);
      for (int y = first_y; y <= last_y; ++y) {
        for (int x = first_x; x <= last_x; ++x) {
          if (work.figure.encloses(band.position({x, y})))
            targets(x, y).offer_level(-1, work.heights[0]);
        }
      }
    }
    for (int y = 0; y < band.size.y; ++y) {
      for (int x = 0; x < band.size.x; ++x) {
        heights(x, row + y) = static_cast<float>(targets(x, y).applied_to(heights(x, row + y)));
      }
    }
  }
}

}  // namespace talus
