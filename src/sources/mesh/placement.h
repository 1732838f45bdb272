#pragma once

#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "inputs/crs/crs.h"
#include "sources/mesh/mesh_sink.h"

namespace talus {

/// Takes one file's coordinates to those of a CRS, with heights in metres.
struct MeshPlacement {
  /// The file's CRS as WKT, with its vertical part, or empty for none.
  std::string crs;
  bool geographic = false;
  /// Metres for each unit of that CRS near the data, east and north.
  glm::dvec2 crs_metres{1};

  bool y_up = false;
  /// In place of `y_up`: undoes the turning and scaling of an export.
  std::optional<glm::dmat3> turn;
  /// For a mesh that is not drawn on a map: to Earth-centred metres, which become degrees and
  /// heights above the ellipsoid.
  std::optional<glm::dmat4> to_earth;
  /// From the file's units to the CRS's across the ground, and to metres upwards.
  glm::dvec3 scale{1};
  /// Added after that.
  glm::dvec3 shift{0};
  /// Applied last, with the metres for each unit of the CRS that it leads to.
  std::optional<Reprojection> reprojection;
  glm::dvec2 metres{1};

  /// The side files that were read, and the metres of `shift` that they or the file's centre gave.
  std::vector<std::string> side_files;
  glm::dvec3 own_offset{0};

  /// Throws an Error that names `path` if a position has no image.
  void apply(std::span<glm::dvec3> positions, const std::string& path) const;
  void move_by(const glm::dvec3& offset_metres);
};

/// Settles axes, units and CRS from what the file and its side files declare, its `first` positions
/// and the options, and notes what had to be assumed. `shared_crs` stands in where neither gives a
/// CRS.
[[nodiscard]] MeshPlacement place_mesh(const std::string& path, const MeshDeclaration& declared,
                                       std::span<const glm::dvec3> first,
                                       const SourceOptions& options, const std::string& shared_crs,
                                       Summary& summary);

/// Metres for each unit east and north of `crs`, where its second coordinate is `y`.
[[nodiscard]] glm::dvec2 metres_per_unit(const CrsInfo& crs, double y);

}  // namespace talus
