#include "sources/survey/line_roles.h"

#include <algorithm>
#include <map>
#include <set>

#include "sources/survey/survey_names.h"

namespace talus {
namespace {

LineRole role_for_option(SurveyLines lines) {
  constexpr std::array roles{LineRole::breakline, LineRole::contour, LineRole::boundary,
                             LineRole::hole};
  return roles[static_cast<size_t>(lines)];
}

/// Joins lines that meet end to end, as those of an outline that was drawn side by side do.
std::vector<DrawnLine> chained_lines(std::vector<DrawnLine> pieces) {
  const auto end_key = [](const glm::dvec3& end) {
    // Fine enough for degrees, and coarse enough for the ends of arcs.
    return std::pair(std::round(end.x * 1e7), std::round(end.y * 1e7));
  };
  std::multimap<std::pair<double, double>, size_t> ends;
  for (size_t i = 0; i < pieces.size(); ++i) {
    ends.emplace(end_key(pieces[i].points.front()), i);
    ends.emplace(end_key(pieces[i].points.back()), i);
  }
  const auto extend = [&](std::vector<glm::dvec3>& chain) {
    for (auto next = ends.find(end_key(chain.back())); next != ends.end();
         next = ends.find(end_key(chain.back()))) {
      std::vector<glm::dvec3> piece = std::exchange(pieces[next->second].points, {});
      ends.erase(next);
      if (piece.empty()) continue;
      if (end_key(piece.front()) != end_key(chain.back())) std::ranges::reverse(piece);
      chain.insert(chain.end(), piece.begin() + 1, piece.end());
    }
  };
  std::vector<DrawnLine> chains;
  for (DrawnLine& piece : pieces) {
    if (piece.points.empty()) continue;
    DrawnLine chain{.points = std::exchange(piece.points, {}), .role = piece.role};
    extend(chain.points);
    std::ranges::reverse(chain.points);
    extend(chain.points);
    chain.is_closed =
        chain.points.size() > 3 && end_key(chain.points.front()) == end_key(chain.points.back());
    if (chain.is_closed) chain.points.pop_back();
    chains.push_back(std::move(chain));
  }
  return chains;
}

/// An outline that stays open is closed if it is the only one, and else is no outline.
void close_outlines(SurveyLayer& layer, LineRole role) {
  const auto open = std::ranges::stable_partition(
      layer.lines, [role](const DrawnLine& line) { return line.role != role || line.is_closed; });
  std::vector<DrawnLine> chains =
      chained_lines({std::make_move_iterator(open.begin()), std::make_move_iterator(open.end())});
  layer.lines.erase(open.begin(), open.end());
  const bool is_alone = chains.size() == 1 && std::ranges::none_of(layer.lines, [role](auto& line) {
                          return line.role == role;
                        });
  for (DrawnLine& chain : chains) {
    chain.is_closed = chain.is_closed || (is_alone && chain.points.size() > 2);
    if (!chain.is_closed) chain.role.reset();
    layer.lines.push_back(std::move(chain));
  }
}

/// What the name of a file of many things says is true of only some of them.
bool is_one_thing(const SurveyFile& file) {
  const auto has_lines = [](const SurveyLayer& layer) { return !layer.lines.empty(); };
  return !file.has_points() && std::ranges::count_if(file.layers, has_lines) == 1;
}

void give_named_roles(SurveyLayer& layer, const std::string& file_name,
                      std::optional<SurveyLines> given) {
  const auto named = [&](bool has_heights) {
    const std::optional<LineRole> role = role_in_name(layer.name, has_heights);
    return role ? role : role_in_name(file_name, has_heights);
  };
  const std::array by_name{named(false), named(true)};
  for (DrawnLine& line : layer.lines) {
    if (given) line.role = role_for_option(*given);
    if (!line.role) line.role = by_name[size_t{line.has_heights()}];
    if (line.role == LineRole::contour && !line.is_level()) line.role.reset();
    if (line.is_inner && is_outline_role(line.role))
      line.role = line.role == LineRole::hole ? LineRole::boundary : LineRole::hole;
  }
  close_outlines(layer, LineRole::boundary);
  close_outlines(layer, LineRole::hole);
}

bool ring_holds(std::span<const glm::dvec3> ring, const glm::dvec2& place) {
  bool is_inside = false;
  for (size_t i = 0; i < ring.size(); ++i) {
    const glm::dvec3& a = ring[i];
    const glm::dvec3& b = ring[(i + 1) % ring.size()];
    if ((a.y > place.y) != (b.y > place.y) &&
        place.x < a.x + (place.y - a.y) / (b.y - a.y) * (b.x - a.x))
      is_inside = !is_inside;
  }
  return is_inside;
}

}  // namespace

void give_line_roles(SurveyFile& file) {
  const std::string file_name = is_one_thing(file) ? bare_file_name(file.source.path) : "";
  std::set<double> levels;
  for (SurveyLayer& layer : file.layers) {
    give_named_roles(layer, file_name, file.options.survey.lines);
    for (const DrawnLine& line : layer.lines) {
      if (line.is_level()) levels.insert(line.points.front().z);
    }
  }
  for (SurveyLayer& layer : file.layers) {
    // A level line among sloping ones is a kerb or the edge of a pad.
    const auto level = std::ranges::count_if(layer.lines, &DrawnLine::is_level);
    const auto raised = std::ranges::count_if(layer.lines, &DrawnLine::has_heights);
    const bool are_contours = levels.size() > 1 && 3 * level > 2 * raised;
    for (DrawnLine& line : layer.lines) {
      if (line.role || !line.has_heights()) continue;
      line.role = are_contours && line.is_level() ? LineRole::contour : LineRole::breakline;
    }
  }
}

bool encloses_most_of(std::span<const glm::dvec3> ring, const SurveyFile& file) {
  constexpr size_t samples = 200;
  std::vector<glm::dvec2> places;
  for (const SurveyLayer& layer : file.layers) {
    for_each_position(layer, [&places](const glm::dvec3& position) {
      if (has_height(position)) places.emplace_back(position);
    });
  }
  int balance = 0;
  for (size_t i = 0; i < places.size(); i += places.size() / samples + 1)
    balance += ring_holds(ring, places[i]) ? 1 : -1;
  return balance > 0;
}

}  // namespace talus
