#include "sources/survey/dxf_curves.h"

#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <numbers>

#include "sources/mesh/readers/dxf_shapes.h"
#include "sources/mesh/readers/transforms.h"

namespace talus {
namespace {

constexpr double whole_turn = 2 * std::numbers::pi;
/// For one arc, or one span of a spline.
constexpr double most_chords = 256;

int chords_within_limit(double wanted) {
  return static_cast<int>(std::ceil(std::fmin(std::fmax(wanted, 1), most_chords)));
}

int chords_of_arc(double radius, double sweep, double tolerance) {
  return chords_within_limit(std::abs(sweep) * std::sqrt(radius / (8 * tolerance)));
}

void check_curve_size(const DxfRecords& records, const DrawnLine& line) {
  if (std::ssize(line.points) > most_survey_positions)
    records.fail_here(fmt::format("the curve has more than {} vertices", most_survey_positions));
}

void move_to_world(const glm::dvec3& normal, DrawnLine& line) {
  const glm::dmat4 axes = dxf_object_axes(normal);
  for (glm::dvec3& point : line.points) point = transformed_point(axes, point);
}

struct BulgedVertex {
  glm::dvec3 position{0};
  /// The tangent of a quarter of the arc to the next vertex. Positive is counter-clockwise.
  double bulge = 0;
};

DrawnLine line_through(const std::vector<BulgedVertex>& vertices, bool is_closed, double tolerance,
                       const DxfRecords& records) {
  DrawnLine line{.is_closed = is_closed};
  for (size_t i = 0; i < vertices.size(); ++i) {
    const auto& [from, bulge] = vertices[i];
    line.points.push_back(from);
    if (!(std::abs(bulge) > 1e-9) || (i + 1 == vertices.size() && !is_closed)) continue;
    const glm::dvec3 chord = vertices[(i + 1) % vertices.size()].position - from;
    const glm::dvec2 radial =
        glm::dvec2(chord.y, -chord.x) * (1 - bulge * bulge) / (4 * bulge) - glm::dvec2(chord) / 2.0;
    const double sweep = 4 * std::atan(bulge);
    const int chords = chords_of_arc(glm::length(radial), sweep, tolerance);
    for (int k = 1; k < chords; ++k) {
      const double angle = sweep * k / chords;
      const glm::dvec2 step =
          radial * (std::cos(angle) - 1) + glm::dvec2(-radial.y, radial.x) * std::sin(angle);
      line.points.push_back(from + glm::dvec3(step, chord.z * k / chords));
    }
    check_curve_size(records, line);
  }
  return line;
}

DrawnLine read_light_polyline(const DxfRecords& records, double tolerance) {
  const double elevation = records.number(38);
  std::vector<BulgedVertex> vertices;
  for (const DxfGroup& group : records.groups()) {
    if (group.code == 10) vertices.push_back({{records.number(group), 0, elevation}});
    if (vertices.empty()) continue;
    if (group.code == 20) vertices.back().position.y = records.number(group);
    if (group.code == 42) vertices.back().bulge = records.number(group);
  }
  DrawnLine line = line_through(vertices, (records.integer(70) & 1) != 0, tolerance, records);
  move_to_world(records.point(210), line);
  return line;
}

DrawnLine read_heavy_polyline(DxfRecords& records, double tolerance) {
  constexpr int closed = 1;
  constexpr int in_3d = 8;
  constexpr int meshes = 16 | 64;
  constexpr int spline_frame = 16;
  const int flags = records.integer(70);
  if ((flags & meshes) != 0) return {};
  const bool is_3d = (flags & in_3d) != 0;
  const double elevation = records.number(30, records.number(38));
  const glm::dvec3 normal = records.point(210);
  std::vector<BulgedVertex> vertices;
  while (records.next() && records.type() == "VERTEX") {
    if ((records.integer(70) & spline_frame) != 0) continue;
    BulgedVertex& vertex = vertices.emplace_back(records.point(10), records.number(42));
    // Some programs put a flat polyline's height in its vertices.
    if (!is_3d && elevation != 0) vertex.position.z = elevation;
    if (is_3d) vertex.bulge = 0;
  }
  if (records.type() != "SEQEND") records.fail_here("expected the SEQEND of the POLYLINE before");
  DrawnLine line = line_through(vertices, (flags & closed) != 0, tolerance, records);
  if (!is_3d) move_to_world(normal, line);
  return line;
}

/// Counter-clockwise from `start` to `end`, or all the way round if they are the same.
DrawnLine oval_arc(const glm::dvec3& centre, const glm::dvec3& major, const glm::dvec3& minor,
                   double start, double end, double tolerance) {
  double sweep = end - start - whole_turn * std::floor((end - start) / whole_turn);
  DrawnLine line{.is_closed = sweep < 1e-9 || sweep > whole_turn - 1e-9};
  if (line.is_closed) sweep = whole_turn;
  const int chords = std::max(chords_of_arc(glm::length(major), sweep, tolerance), 3);
  for (int k = 0; k < chords + int{!line.is_closed}; ++k) {
    const double angle = start + sweep * k / chords;
    line.points.push_back(centre + major * std::cos(angle) + minor * std::sin(angle));
  }
  return line;
}

DrawnLine read_arc(const DxfRecords& records, double tolerance) {
  const double radius = records.number(40);
  DrawnLine line =
      oval_arc(records.point(10), {radius, 0, 0}, {0, radius, 0}, glm::radians(records.number(50)),
               glm::radians(records.number(51)), tolerance);
  move_to_world(records.point(210), line);
  return line;
}

DrawnLine read_ellipse(const DxfRecords& records, double tolerance) {
  const glm::dvec3 major = records.point(11);
  const glm::dvec3 normal(dxf_object_axes(records.point(210))[2]);
  return oval_arc(records.point(10), major, glm::cross(normal, major) * records.number(40, 1),
                  records.number(41), records.number(42), tolerance);
}

struct DxfSpline {
  static constexpr int highest_degree = 15;

  size_t degree = 0;
  std::vector<double> knots;
  std::vector<double> weights;
  std::vector<glm::dvec3> controls;

  /// By de Boor's algorithm, for `t` from knot `span` to the next. It works from the first control
  /// point, so that a level spline stays exactly level.
  [[nodiscard]] glm::dvec3 at(size_t span, double t) const {
    std::array<glm::dvec4, highest_degree + 1> points{};
    for (size_t j = 0; j <= degree; ++j) {
      const size_t i = j + span - degree;
      points[j] = glm::dvec4(controls[i] - controls[0], 1) * (i < weights.size() ? weights[i] : 1);
    }
    for (size_t round = 1; round <= degree; ++round) {
      for (size_t j = degree; j >= round; --j) {
        const double low = knots[j + span - degree];
        points[j] =
            glm::mix(points[j - 1], points[j], (t - low) / (knots[j + 1 + span - round] - low));
      }
    }
    return controls[0] + glm::dvec3(points[degree]) / points[degree].w;
  }

  /// A chord's error falls with the square of its length.
  [[nodiscard]] int chords_in(size_t span, double tolerance) const {
    constexpr int probes = 4;
    const double step = (knots[span + 1] - knots[span]) / probes;
    double stray = 0;
    for (int k = 0; k < probes; ++k) {
      const double t = knots[span] + step * k;
      stray = std::max(
          stray, glm::distance((at(span, t) + at(span, t + step)) / 2.0, at(span, t + step / 2)));
    }
    return chords_within_limit(probes * std::sqrt(stray / tolerance));
  }
};

/// The points whose x has the group code `code`.
std::vector<glm::dvec3> listed_points(const DxfRecords& records, int code) {
  std::vector<glm::dvec3> points;
  for (const DxfGroup& group : records.groups()) {
    if (group.code == code) points.emplace_back(records.number(group), 0, 0);
    if (points.empty()) continue;
    if (group.code == code + 10) points.back().y = records.number(group);
    if (group.code == code + 20) points.back().z = records.number(group);
  }
  return points;
}

DrawnLine read_spline(const DxfRecords& records, double tolerance) {
  const int degree = records.integer(71);
  DxfSpline spline{.degree = static_cast<size_t>(degree), .controls = listed_points(records, 10)};
  if (spline.controls.empty())
    return {.points = listed_points(records, 11), .is_closed = (records.integer(70) & 1) != 0};
  for (const DxfGroup& group : records.groups()) {
    if (group.code == 40) spline.knots.push_back(records.number(group));
    if (group.code == 41) spline.weights.push_back(records.number(group));
  }
  if (degree < 1 || degree > DxfSpline::highest_degree ||
      spline.knots.size() != spline.controls.size() + spline.degree + 1) {
    records.fail_here(fmt::format("a spline of degree {} has {} control points and {} knots",
                                  degree, spline.controls.size(), spline.knots.size()));
  }
  DrawnLine line;
  for (size_t span = spline.degree; span < spline.controls.size(); ++span) {
    const double width = spline.knots[span + 1] - spline.knots[span];
    if (!(width > 0)) continue;
    const int chords = spline.chords_in(span, tolerance);
    for (int k = line.points.empty() ? 0 : 1; k <= chords; ++k)
      line.points.push_back(spline.at(span, spline.knots[span] + width * k / chords));
    check_curve_size(records, line);
  }
  return line;
}

}  // namespace

DrawnLine read_dxf_curve(DxfRecords& records, double tolerance) {
  const std::string_view type = records.type();
  if (type == "LINE" || type == "3DLINE") return {{records.point(10), records.point(11)}};
  if (type == "LWPOLYLINE") return read_light_polyline(records, tolerance);
  if (type == "POLYLINE") return read_heavy_polyline(records, tolerance);
  if (type == "ARC" || type == "CIRCLE") return read_arc(records, tolerance);
  if (type == "ELLIPSE") return read_ellipse(records, tolerance);
  if (type == "SPLINE") return read_spline(records, tolerance);
  return {};
}

}  // namespace talus
