#pragma once

#include <glm/mat3x3.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace talus {

/// What the files that go with a mesh say of its place.
struct SidePlace {
  /// The files that were read. Never empty.
  std::vector<std::string> files;
  /// As they spell it. Empty for none.
  std::string crs = {};
  /// What was taken from the coordinates, in the CRS's units.
  glm::dvec3 offset{0};
  /// For a mesh that was turned or scaled: applied before `offset`. The two give east, north and
  /// up in that order, but may start with any of them.
  std::optional<glm::dmat3> turn = {};
  /// In place of a CRS: the longitude and latitude from which the coordinates go east, north and
  /// up.
  std::optional<glm::dvec2> tangent_point = {};
  /// Whether the program writes z up even in glTF.
  bool is_z_up = false;
  /// Why the files do not say where the mesh lies, or empty.
  std::string doubt = {};
  /// Whether the CRS holds in spite of that, if the mesh has whole map coordinates.
  bool may_be_whole = false;
  /// What to warn of, or empty.
  std::string warning = {};
};

inline constexpr std::string_view turned_mesh_doubt =
    "the mesh was turned or scaled as it was exported";

/// Looks for the side files of photogrammetry programs, and then for a .prj file, on disk or in the
/// mesh's archive. `is_from_odm` says that the mesh's contents show it to be OpenDroneMap's. Throws
/// an Error that names a side file that makes no sense.
[[nodiscard]] std::optional<SidePlace> find_side_place(const std::string& mesh_path,
                                                       const std::string& encoding,
                                                       bool is_from_odm = false);

}  // namespace talus
