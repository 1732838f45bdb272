#include "sources/survey/stray_points.h"

#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>

namespace talus {
namespace {

/// More points than this, or than a tenth of all, are ground that is meant.
constexpr size_t most_stray_points = 10;

/// The box outside which a position is stray, by the places of all that have heights.
Box2 box_without_strays(std::vector<glm::dvec2> places, const glm::dvec2& metres) {
  constexpr double least_metres = 1000;
  constexpr double least_widths = 10;
  constexpr size_t fewest_to_judge = 8;
  const Box2 everywhere{glm::dvec2(-INFINITY), glm::dvec2(INFINITY)};
  if (places.size() < fewest_to_judge) return everywhere;
  const auto most = std::clamp<ptrdiff_t>(std::ssize(places) / 10, 1, most_stray_points);
  Box2 core;
  for (int axis = 0; axis < 2; ++axis) {
    const auto nth = [&](ptrdiff_t n) {
      std::ranges::nth_element(places, places.begin() + n, {}, [axis](auto& p) { return p[axis]; });
      return places[n][axis];
    };
    core.low[axis] = nth(most);
    core.high[axis] = nth(std::ssize(places) - 1 - most);
  }
  const glm::dvec2 margin =
      std::max(least_metres, least_widths * glm::length(core.size() * metres)) / metres;
  const Box2 near{core.low - margin, core.high + margin};
  const auto strays = std::ranges::count_if(places, [&](auto& p) { return !near.contains(p); });
  return strays <= most ? near : everywhere;
}

/// For layers, or a Survey.
template <class Layer>
void drop_strays_among(std::span<Layer> layers, const glm::dvec2& metres, const std::string& name,
                       Summary& summary) {
  std::vector<glm::dvec2> places;
  for (const Layer& layer : layers) {
    for_each_position(layer, [&places](const glm::dvec3& position) {
      if (has_height(position)) places.emplace_back(position);
    });
  }
  const Box2 near = box_without_strays(std::move(places), metres);
  std::vector<glm::dvec3> strays;
  const auto is_stray = [&](const glm::dvec3& position) {
    if (!has_height(position) || near.contains(glm::dvec2(position))) return false;
    strays.push_back(position);
    return true;
  };
  for (Layer& layer : layers) {
    std::erase_if(layer.points, is_stray);
    for (auto& line : layer.lines) std::erase_if(line.points, is_stray);
    std::erase_if(layer.lines, [](const auto& line) { return line.points.size() < 2; });
  }
  if (strays.empty()) return;
  summary.count("stray_points_dropped", std::ssize(strays));
  summary.warn(fmt::format(
      "{}: the point at {}, {}, {}{} lies far from all the rest, and was dropped; --keep-strays "
      "keeps it.",
      name, strays[0].x, strays[0].y, strays[0].z,
      strays.size() > 1 ? fmt::format(", like {} more,", strays.size() - 1) : ""));
}

}  // namespace

void drop_strays(SurveyFile& file, const glm::dvec2& metres) {
  drop_strays_among(std::span(file.layers), metres, file.source.path, file.findings.summary);
}

void drop_strays(Survey& survey, const std::string& name, Summary& summary) {
  drop_strays_among(std::span(&survey, 1), glm::dvec2(1), name, summary);
}

}  // namespace talus
