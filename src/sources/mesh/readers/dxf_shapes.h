#pragma once

#include <glm/mat4x4.hpp>
#include <optional>
#include <string>
#include <vector>

#include "sources/mesh/readers/dxf_records.h"

namespace talus {

/// The faces of one entity.
struct DxfShape {
  std::string_view layer;
  std::vector<glm::dvec3> vertices;
  /// The faces' corners one after another, and where each face ends.
  std::vector<uint32_t> corners;
  std::vector<size_t> face_ends;
  bool is_invisible = false;

  void end_face() { face_ends.push_back(corners.size()); }
};

/// A block, placed once or in rows and columns.
struct DxfInsert {
  std::string_view layer;
  std::string_view block;
  /// To the first copy's place and heading, and then its scale.
  glm::dmat4 placing{1};
  glm::dvec3 scale{1};
  glm::ivec2 copies{1};
  glm::dvec2 spacing{0};
  bool is_invisible = false;

  /// For the copy in a column and a row, of a block whose base point is `base`.
  [[nodiscard]] glm::dmat4 matrix_of(const glm::dmat4& outer, glm::ivec2 copy,
                                     const glm::dvec3& base) const;
};

/// The axes of an entity whose z axis is `normal`, by DXF's "arbitrary axis algorithm".
[[nodiscard]] glm::dmat4 dxf_object_axes(const glm::dvec3& normal);

/// What is on layer 0 in a block takes the layer of the insert.
[[nodiscard]] inline std::string_view dxf_layer_within(std::string_view own,
                                                       std::string_view outer) {
  return own.empty() || own == "0" ? outer : own;
}

/// Each reads the current record. The header's unit is in metres.
[[nodiscard]] std::optional<double> dxf_header_unit(const DxfRecords& records);
[[nodiscard]] DxfShape read_dxf_face(const DxfRecords& records);
[[nodiscard]] DxfShape read_dxf_mesh(const DxfRecords& records);
[[nodiscard]] DxfInsert read_dxf_insert(const DxfRecords& records);
/// Also reads the vertices that follow. A polyline that is only a line has no faces.
[[nodiscard]] DxfShape read_dxf_polyline(DxfRecords& records);

}  // namespace talus
