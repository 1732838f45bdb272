#include "geometry/survey/survey_lattice.h"

#include <cmath>
#include <glm/common.hpp>

#include "core/fail.h"

namespace talus {
namespace {

constexpr size_t most_survey_vertices = 30'000'000;
constexpr double widest_survey = 500e3;
constexpr double farthest_survey_place = 1e9;
constexpr double greatest_survey_height = 1e6;
/// Room for the foot of a wall, and for the places where its sides are read.
constexpr double survey_margin = 1000;

void check_survey_point(const glm::dvec3& point) {
  if (std::abs(point.x) <= farthest_survey_place && std::abs(point.y) <= farthest_survey_place &&
      !(std::abs(point.z) > greatest_survey_height)) {
    return;
  }
  fail("the survey has a point at ({}, {}, {}), which cannot be ground. Mend or remove it.",
       point.x, point.y, point.z);
}

}  // namespace

size_t survey_segment_count(const SurveyLine& line) {
  if (line.points.empty()) return 0;
  return line.points.size() - (line.is_closed || is_outline_role(line.role) ? 0 : 1);
}

SurveyLattice::SurveyLattice(const Survey& survey) {
  glm::dvec2 low(INFINITY);
  glm::dvec2 high(-INFINITY);
  size_t count = 0;
  const auto add = [&](const std::vector<glm::dvec3>& points) {
    count += points.size();
    for (const glm::dvec3& point : points) {
      check_survey_point(point);
      low = glm::min(low, glm::dvec2(point));
      high = glm::max(high, glm::dvec2(point));
    }
  };
  add(survey.points);
  for (const SurveyLine& line : survey.lines) add(line.points);
  if (count > most_survey_vertices) {
    fail(
        "the survey has {} points and vertices, and the limit is {}. Thin it, or cook it in parts.",
        count, most_survey_vertices);
  }
  if (high.x - low.x > widest_survey || high.y - low.y > widest_survey) {
    fail(
        "the survey reaches from ({:.0f}, {:.0f}) to ({:.0f}, {:.0f}), and may span at most {} km. "
        "Remove any stray points, or cook it in parts.",
        low.x, low.y, high.x, high.y, widest_survey / 1000);
  }
  if (count > 0) origin_ = glm::floor(low * 1000.0) - survey_margin;
}

SurveyMark SurveyLattice::mark_of(const glm::dvec3& point) const {
  return {glm::floor(glm::dvec2(point) * 1000.0 + 0.5) - origin_, point.z * 1000};
}

glm::dvec3 SurveyLattice::point_of(const SurveyMark& mark) const {
  return glm::dvec3(origin_ + glm::dvec2(mark.place), mark.height) / 1000.0;
}

LaidSurvey SurveyLattice::lay(const Survey& survey) const {
  LaidSurvey laid;
  laid.measured.marks.reserve(survey.points.size());
  for (const glm::dvec3& point : survey.points) {
    if (!std::isnan(point.z)) laid.measured.marks.push_back(mark_of(point));
  }
  for (const SurveyLine& line : survey.lines) lay_line(line, laid);
  return laid;
}

void SurveyLattice::lay_line(const SurveyLine& line, LaidSurvey& laid) const {
  const SurveyEdge kind =
      line.role == LineRole::contour ? SurveyEdge::contour : SurveyEdge::breakline;
  uint32_t ring = no_index;
  if (is_outline_role(line.role)) {
    ring = static_cast<uint32_t>(laid.rings.size());
    laid.rings.push_back(line.role == LineRole::hole ? SurveyRing::hole : SurveyRing::boundary);
  }
  std::vector<bool> is_stroked(line.points.size(), false);
  for (size_t i = 0; i < survey_segment_count(line); ++i) {
    const size_t after = (i + 1) % line.points.size();
    const SurveyStroke stroke{mark_of(line.points[i]), mark_of(line.points[after]), kind, ring};
    if (stroke.from.place == stroke.to.place) {
      if (stroke.from.height == stroke.to.height && after > 0) is_stroked[after] = true;
    } else if (std::isnan(stroke.from.height + stroke.to.height)) {
      laid.unmeasured.push_back(stroke);
    } else {
      laid.measured.strokes.push_back(stroke);
      is_stroked[i] = is_stroked[after] = true;
    }
  }
  for (size_t i = 0; i < line.points.size(); ++i) {
    if (is_stroked[i] || std::isnan(line.points[i].z)) continue;
    laid.measured.marks.push_back(mark_of(line.points[i]));
  }
}

}  // namespace talus
