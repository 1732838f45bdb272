#include "world/network/pavement.h"

#include <algorithm>
#include <map>

#include "core/plan_cross.h"

namespace talus {
namespace {

/// Surfaces within so many metres of each other in height are one.
constexpr double same_surface = 1.5;

/// One end of a line.
struct JunctionArm {
  size_t line = 0;
  size_t end = 0;
  /// A unit vector from the node along the line.
  glm::dvec2 heading;
  double half = 0;
};

/// Arms by node. Rails and roads that cross at a node make no junction with each other.
std::map<std::pair<uint32_t, Traffic>, std::vector<JunctionArm>> arms_of(
    std::span<const CentreLine> lines) {
  std::map<std::pair<uint32_t, Traffic>, std::vector<JunctionArm>> nodes;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::vector<glm::dvec3>& p = lines[i].points;
    const Way& way = *lines[i].way;
    nodes[{lines[i].from, way.kind->traffic}].push_back(
        {i, 0, glm::normalize(glm::dvec2(p[1] - p[0])), way.half_width()});
    nodes[{lines[i].to, way.kind->traffic}].push_back(
        {i, 1, glm::normalize(glm::dvec2(p[p.size() - 2] - p.back())), way.half_width()});
  }
  return nodes;
}

/// How far along an arm it is clear of the others, with room for a kerb's corner.
double setback_of(const JunctionArm& arm, std::span<const JunctionArm> arms) {
  constexpr double corner = 1.5;
  double setback = 0;
  double widest = 0;
  for (const JunctionArm& other : arms) {
    widest = std::max(widest, other.half);
    const double cosine = glm::dot(arm.heading, other.heading);
    if (&other == &arm || cosine < -0.9) continue;
    const double sine = std::max(std::abs(plan_cross(arm.heading, other.heading)), 0.05);
    setback = std::max(setback, (other.half + arm.half * cosine) / sine);
  }
  return std::min(setback, 2 * widest) + corner;
}

/// The convex hull of the arms' first metres, as a fan round the node.
void add_junction_pieces(const glm::dvec3& node, std::span<const Ribbon> stubs,
                         Pavement::Piece piece, std::vector<Pavement::Piece>& pieces) {
  std::vector<glm::dvec3> points;
  for (const Ribbon& stub : stubs) {
    for (const Section& section : stub) {
      for (const double side : {-1, 1}) points.push_back(section.at(side * section.half));
    }
  }
  const std::vector<size_t> hull =
      convex_hull(std::vector<glm::dvec2>(points.begin(), points.end()));
  for (size_t i = 0; i < hull.size(); ++i) {
    piece.facet =
        facet_in_plan(std::array{node, points[hull[i]], points[hull[(i + 1) % hull.size()]]});
    if (area_vector(piece.facet).z > 1e-4) pieces.push_back(piece);
  }
}

}  // namespace

Pavement::Pavement(std::span<const CentreLine> lines) : lines_(lines.size()) {
  const auto nodes = arms_of(lines);
  std::vector<std::array<std::optional<RibbonJoint>, 2>> joints(lines.size());
  const auto is_open = [&](const JunctionArm& arm) { return lines[arm.line].way->is_open(); };
  for (const auto& [node, arms] : nodes) {
    for (size_t i = 0; i < arms.size(); ++i) {
      lines_[arms[i].line].meets_open.at(arms[i].end) = std::ranges::any_of(arms, is_open);
      lines_[arms[i].line].forks.at(arms[i].end) = arms.size() > 2;
      if (arms.size() == 2)
        joints[arms[i].line].at(arms[i].end) = {arms[1 - i].heading, arms[1 - i].half};
    }
  }
  std::vector<glm::dvec2> paved;
  for (size_t i = 0; i < lines.size(); ++i) {
    lines_[i].way = lines[i].way;
    lines_[i].ribbon = ribbon_of(lines[i].points, lines[i].way->half_width(), joints[i]);
    paved.emplace_back(0, lines_[i].ribbon.back().along);
  }

  std::vector<Piece> whole;
  for (const auto& [node, arms] : nodes) {
    if (arms.size() < 3 || node.second != Traffic::road) continue;
    std::vector<Ribbon> stubs;
    for (const JunctionArm& arm : arms) {
      const Ribbon& ribbon = lines_[arm.line].ribbon;
      const double length = ribbon.back().along;
      const double setback = std::min(setback_of(arm, arms), length / 2);
      const double mouth = arm.end == 0 ? setback : length - setback;
      paved[arm.line][static_cast<int>(arm.end)] = mouth;
      stubs.push_back(arm.end == 0 ? part_of(ribbon, 0, mouth) : part_of(ribbon, mouth, length));
    }
    const CentreLine& first = lines[arms[0].line];
    add_junction_pieces(arms[0].end == 0 ? first.points.front() : first.points.back(), stubs,
                        {{}, first.way, true, std::ranges::any_of(arms, is_open)}, whole);
  }
  for (size_t i = 0; i < lines.size(); ++i) {
    for (Facet& triangle : ribbon_triangles(part_of(lines_[i].ribbon, paved[i].x, paved[i].y)))
      whole.push_back({std::move(triangle), lines[i].way, false, lines[i].way->is_open()});
  }

  std::vector<Prism> prisms;
  prisms.reserve(whole.size());
  for (const Piece& piece : whole)
    prisms.push_back({corners_of(piece.facet), -same_surface, same_surface});
  surface_ = Prisms(std::move(prisms));
  pieces_.reserve(whole.size());
  for (size_t i = 0; i < whole.size(); ++i) {
    for (Facet& part : surface_.outside(std::move(whole[i].facet), i))
      pieces_.push_back({std::move(part), whole[i].way, whole[i].is_junction, whole[i].is_open});
  }
}

Prisms Pavement::bores(double floor, double beyond) const {
  std::vector<Prism> prisms;
  for (const Line& line : lines_) {
    if (line.way->tags.span != SpanKind::tunnel) continue;
    const auto add = [&](const Ribbon& ribbon) {
      for (const Facet& triangle : ribbon_triangles(ribbon, verge_width))
        prisms.push_back({corners_of(triangle), floor, line.way->headroom()});
    };
    add(line.ribbon);
    for (const size_t end : {0, 1}) {
      if (line.meets_open.at(end)) add(beyond_end(line.ribbon, end, beyond));
    }
  }
  return Prisms(std::move(prisms));
}

Ribbon beyond_end(const Ribbon& ribbon, size_t end, double length) {
  const Section& inner = end == 0 ? ribbon.front() : ribbon.back();
  Section outer = inner;
  outer.along += end == 0 ? -length : length;
  outer.centre += glm::dvec3(inner.ahead() * (outer.along - inner.along), 0);
  return end == 0 ? Ribbon{outer, inner} : Ribbon{inner, outer};
}

}  // namespace talus
