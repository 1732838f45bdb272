#include "sources/survey/survey_file.h"

#include <algorithm>
#include <set>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/text/decoder.h"
#include "inputs/text/word_lists.h"

namespace talus {

bool DrawnLine::has_heights() const { return std::ranges::any_of(points, has_height); }

bool DrawnLine::is_level() const {
  // Reprojecting and rounding disturb the last digits.
  constexpr double same_height = 1e-4;
  return std::ranges::all_of(points, [this](const glm::dvec3& point) {
    return std::abs(point.z - points.front().z) <= same_height;
  });
}

bool SurveyLayer::has_heights() const {
  return std::ranges::any_of(points, has_height) ||
         std::ranges::any_of(lines, &DrawnLine::has_heights);
}

bool SurveyFile::has_heights() const {
  return std::ranges::any_of(layers, &SurveyLayer::has_heights);
}

bool SurveyFile::has_points() const {
  return std::ranges::any_of(layers, [](const SurveyLayer& layer) {
    return std::ranges::any_of(layer.points, has_height);
  });
}

bool SurveyFile::has_lines(LineRole role) const {
  return std::ranges::any_of(layers, [role](const SurveyLayer& layer) {
    return std::ranges::any_of(layer.lines, [role](const auto& line) { return line.role == role; });
  });
}

SurveySink::SurveySink(const SourceFile& source, const SourceOptions& options)
    : file_{.source = source, .options = options},
      faces_(source.path, file_.options, [](const MeshSink::Batch&) {}) {
  select({});
}

SurveyLayer& SurveySink::select(const MeshPart& part) {
  if (!tallies_.empty() && tallies_[current_].part == part) return file_.layers[current_];
  std::string key = part.layer + '\n' + part.hidden_by;
  for (const std::string& object : part.objects) key += '\n' + object;
  const auto [entry, is_new] = places_.try_emplace(key, tallies_.size());
  if (is_new) {
    constexpr size_t most_layers = 100'000;
    if (tallies_.size() == most_layers)
      fail("{}: it has more than {} layers and blocks with points or lines.", path(), most_layers);
    tallies_.push_back({part});
    file_.layers.push_back({.name = shown_text(part.layer), .is_taken = faces_.select(part)});
  }
  current_ = entry->second;
  return file_.layers[current_];
}

void SurveySink::count_positions(size_t count) {
  positions_ += static_cast<int64_t>(count);
  if (positions_ <= most_survey_positions) return;
  fail(
      "{}: it has more than {} points and vertices, the most that a survey may have. Save so many "
      "points as LAS or LAZ, or cut the file to the area that you need.",
      path(), most_survey_positions);
}

bool SurveySink::tidy(glm::dvec3& position) {
  // Farther values are markers, such as 3.4e38.
  constexpr double farthest = 1e12;
  if (!(std::abs(position.z) < farthest) || position.z == options().nodata) position.z = no_height;
  if (std::abs(position.x) < farthest && std::abs(position.y) < farthest) return true;
  summary().count("points_without_position_skipped");
  return false;
}

void SurveySink::point(const glm::dvec3& position) {
  count_positions(1);
  ++tallies_[current_].items;
  SurveyLayer& layer = file_.layers[current_];
  if (glm::dvec3 own = position; layer.is_taken && tidy(own)) layer.points.push_back(own);
}

void SurveySink::line(DrawnLine line) {
  count_positions(line.points.size());
  ++tallies_[current_].items;
  if (!file_.layers[current_].is_taken) return;
  std::vector<glm::dvec3> kept;
  for (glm::dvec3 point : line.points) {
    if (tidy(point)) kept.push_back(point);
  }
  if (kept.size() > 3 && glm::dvec2(kept.front()) == glm::dvec2(kept.back()) &&
      !(std::abs(kept.front().z - kept.back().z) > 0)) {
    kept.pop_back();
    line.is_closed = true;
  }
  line.is_closed = line.is_closed && kept.size() > 2;
  line.points = std::move(kept);
  if (line.points.size() > 1) file_.layers[current_].lines.push_back(std::move(line));
}

SurveyFile SurveySink::finish() {
  MeshFindings& findings = file_.findings;
  findings.declared = declared();
  findings.summary = summary();
  std::set<std::string> hiding;
  for (size_t i = 0; i < tallies_.size(); ++i) {
    const auto& [part, items] = tallies_[i];
    if (items == 0) continue;
    const bool is_taken = file_.layers[i].is_taken;
    const auto add_name = [&](MeshName::Kind kind, const std::string& own) {
      const std::string name = shown_text(own);
      if (name.empty()) return;
      MeshName& entry =
          findings.names.try_emplace({kind, name}, MeshName{kind, name}).first->second;
      entry.points_and_lines += items;
      entry.taken += is_taken ? items : 0;
    };
    add_name(MeshName::Kind::layer, part.layer);
    if (part.hidden_by != part.layer) add_name(MeshName::Kind::layer, part.hidden_by);
    for (const std::string& object : part.objects) add_name(MeshName::Kind::object, object);
    if (is_taken) continue;
    const bool is_hidden = !part.hidden_by.empty();
    (is_hidden ? findings.dropped.hidden : findings.dropped.excluded) += items;
    if (is_hidden) hiding.insert(json_quoted(part.hidden_by));
  }
  findings.summary.count("points_and_lines_excluded", findings.dropped.excluded);
  findings.summary.count("hidden_points_and_lines_skipped", findings.dropped.hidden);
  if (!hiding.empty()) {
    findings.summary.note(fmt::format(
        "{}: points and lines that it hides were left out: {}. --include takes them by their whole "
        "names.",
        path(), first_few(std::vector(hiding.begin(), hiding.end()))));
  }
  std::erase_if(file_.layers, [](const SurveyLayer& layer) {
    return layer.points.empty() && layer.lines.empty();
  });
  return std::move(file_);
}

}  // namespace talus
