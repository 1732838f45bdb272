#pragma once

#include <glm/mat4x4.hpp>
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
};

/// Each reads the current record.
[[nodiscard]] DxfShape read_dxf_face(const DxfRecords& records);
[[nodiscard]] DxfShape read_dxf_mesh(const DxfRecords& records);
[[nodiscard]] DxfInsert read_dxf_insert(const DxfRecords& records);
/// Also reads the vertices that follow. A polyline that is only a line has no faces.
[[nodiscard]] DxfShape read_dxf_polyline(DxfRecords& records);

}  // namespace talus
