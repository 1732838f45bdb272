#pragma once

#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sources/mesh/mesh_sink.h"

namespace talus {

/// Where a mesh's own coordinates lie, by what it and its side files say.
struct MeshAnchor {
  bool y_up = false;
  /// In place of `y_up`: undoes the turning and scaling of an export.
  std::optional<glm::dmat3> turn;
  /// As WKT, or empty for none.
  std::string crs;
  /// Added to the coordinates, in the units of the CRS.
  glm::dvec3 offset{0};
  /// In place of `offset`: from metres with z up to Earth-centred ones.
  std::optional<glm::dmat4> to_earth;
  std::vector<std::string> side_files;
};

/// No mesh is this many units from an origin of its own, so farther coordinates are a map's.
inline constexpr double least_map_coordinate = 1e4;

/// `first` are the mesh's first positions. Notes the side files that were used.
[[nodiscard]] MeshAnchor anchor_mesh(const std::string& path, const MeshDeclaration& declared,
                                     std::span<const glm::dvec3> first,
                                     const SourceOptions& options, Summary& summary);

}  // namespace talus
