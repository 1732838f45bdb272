#include "sources/mesh/readers/dxf_shapes.h"

#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <map>

#include "sources/mesh/readers/transforms.h"

namespace talus {
namespace {

/// The metres in a unit of $INSUNITS.
std::optional<double> dxf_unit(int code) {
  constexpr double survey_foot = 1200.0 / 3937;
  static const std::map<int, double> metres{{1, 0.0254},
                                            {2, 0.3048},
                                            {3, 1609.344},
                                            {4, 0.001},
                                            {5, 0.01},
                                            {6, 1},
                                            {7, 1000},
                                            {10, 0.9144},
                                            {14, 0.1},
                                            {15, 10},
                                            {16, 100},
                                            {21, survey_foot},
                                            {22, survey_foot / 12},
                                            {23, survey_foot * 3},
                                            {24, survey_foot * 5280}};
  const auto found = metres.find(code);
  return found == metres.end() ? std::nullopt : std::optional(found->second);
}

void add_polyface_face(const DxfRecords& records, DxfShape& shape) {
  const size_t start = shape.corners.size();
  for (int code = 71; code <= 74; ++code) {
    // A minus sign hides the edge.
    const auto number = static_cast<uint32_t>(std::abs(records.integer(code)));
    if (number > shape.vertices.size()) {
      records.fail_here(
          fmt::format("the face uses vertex {}, but there are {}", number, shape.vertices.size()));
    }
    if (number == 0 || (shape.corners.size() > start && shape.corners.back() == number - 1))
      continue;
    shape.corners.push_back(number - 1);
  }
  shape.end_face();
}

void add_grid_faces(glm::uvec2 size, glm::bvec2 closed, DxfShape& shape) {
  const auto at = [size](uint32_t m, uint32_t n) { return m % size.x * size.y + n % size.y; };
  for (uint32_t m = 0; m + (closed.x ? 0 : 1) < size.x; ++m) {
    for (uint32_t n = 0; n + (closed.y ? 0 : 1) < size.y; ++n) {
      shape.corners.insert(shape.corners.end(),
                           {at(m, n), at(m + 1, n), at(m + 1, n + 1), at(m, n + 1)});
      shape.end_face();
    }
  }
}

}  // namespace

glm::dmat4 dxf_object_axes(const glm::dvec3& normal) {
  if (normal == glm::dvec3(0)) return glm::dmat4(1);
  const glm::dvec3 z = glm::normalize(normal);
  const bool is_near_z = std::abs(z.x) < 1.0 / 64 && std::abs(z.y) < 1.0 / 64;
  const glm::dvec3 x =
      glm::normalize(glm::cross(is_near_z ? glm::dvec3(0, 1, 0) : glm::dvec3(0, 0, 1), z));
  return glm::dmat4(glm::dmat3(x, glm::cross(z, x), z));
}

std::optional<double> dxf_header_unit(const DxfRecords& records) {
  std::optional<double> unit;
  const std::vector<DxfGroup>& groups = records.groups();
  for (size_t i = 0; i + 1 < groups.size(); ++i) {
    if (groups[i].text == "$INSUNITS") unit = dxf_unit(records.integer(groups[i + 1]));
  }
  return unit;
}

glm::dmat4 DxfInsert::matrix_of(const glm::dmat4& outer, glm::ivec2 copy,
                                const glm::dvec3& base) const {
  return outer * placing * translation_by({spacing * glm::dvec2(copy), 0}) * scaling_by(scale) *
         translation_by(-base);
}

DxfShape read_dxf_face(const DxfRecords& records) {
  DxfShape shape{.layer = records.text(8), .corners = {0, 1, 2}};
  for (int code = 10; code < 13; ++code) shape.vertices.push_back(records.point(code));
  // A triangle repeats a corner as its fourth.
  const glm::dvec3 fourth = records.point(13);
  if (records.find(13) != nullptr &&
      std::ranges::find(shape.vertices, fourth) == shape.vertices.end()) {
    shape.vertices.push_back(fourth);
    shape.corners.push_back(3);
  }
  shape.end_face();
  return shape;
}

DxfShape read_dxf_mesh(const DxfRecords& records) {
  DxfShape shape{.layer = records.text(8)};
  const std::vector<DxfGroup>& groups = records.groups();
  auto group = std::ranges::find(groups, 10, &DxfGroup::code);
  for (; group != groups.end() && group->code != 93; ++group) {
    if (group->code == 10) shape.vertices.emplace_back(records.number(*group), 0, 0);
    if (group->code == 20 || group->code == 30)
      shape.vertices.back()[group->code / 10 - 1] = records.number(*group);
  }
  if (group == groups.end()) return shape;
  int left = records.integer(*group++);
  const auto next_number = [&] {
    if (group == groups.end() || group->code != 90)
      records.fail_here("the mesh's list of faces is too short");
    --left;
    return records.integer(*group++);
  };
  while (left > 0) {
    for (int corners = next_number(); corners > 0; --corners) {
      const int index = next_number();
      if (index < 0 || index >= std::ssize(shape.vertices)) {
        records.fail_here(fmt::format("face {} of the mesh uses vertex {}, but there are {}",
                                      shape.face_ends.size(), index, shape.vertices.size()));
      }
      shape.corners.push_back(index);
    }
    shape.end_face();
  }
  return shape;
}

DxfShape read_dxf_polyline(DxfRecords& records) {
  const int flags = records.integer(70);
  const bool is_grid = (flags & 16) != 0;
  const bool is_polyface = (flags & 64) != 0;
  // A smoothed grid holds both its control points and the smooth surface's vertices.
  const bool is_smoothed = is_grid && (flags & 4) != 0;
  const glm::ivec2 size(records.integer(is_smoothed ? 73 : 71),
                        records.integer(is_smoothed ? 74 : 72));
  DxfShape shape{.layer = records.text(8)};
  if (!is_grid && !is_polyface) return shape;

  while (records.next() && records.type() == "VERTEX") {
    const int kind = records.integer(70);
    if (is_polyface && (kind & 192) == 128) {
      add_polyface_face(records, shape);
    } else if (!is_smoothed || (kind & 16) == 0) {
      shape.vertices.push_back(records.point(10));
    }
  }
  if (records.type() != "SEQEND") records.fail_here("expected the SEQEND of the POLYLINE before");
  if (is_polyface) return shape;
  if (size.x < 1 || size.y < 1 || int64_t{size.x} * size.y != std::ssize(shape.vertices)) {
    records.fail_here(
        fmt::format("a grid of {} by {} has {} vertices", size.x, size.y, shape.vertices.size()));
  }
  add_grid_faces(size, {(flags & 1) != 0, (flags & 32) != 0}, shape);
  return shape;
}

DxfInsert read_dxf_insert(const DxfRecords& records) {
  return {.layer = records.text(8),
          .block = records.text(2),
          .placing = dxf_object_axes(records.point(210)) * translation_by(records.point(10)) *
                     rotation_about(2, records.number(50)),
          .scale = {records.number(41, 1), records.number(42, 1), records.number(43, 1)},
          .copies = glm::max(glm::ivec2(records.integer(70), records.integer(71)), 1),
          .spacing = {records.number(44), records.number(45)},
          .is_invisible = records.integer(60) == 1};
}

}  // namespace talus
