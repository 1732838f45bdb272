#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace talus {

enum class UpAxis : uint8_t { y, z };

/// Which of a position's first two numbers comes first.
enum class AxisOrder : uint8_t { east_north, north_east };

/// Which of a mesh's faces are ground, and how they are repaired.
struct MeshOptions {
  /// Overrides the format's own convention.
  std::optional<UpAxis> up;
  /// Metres for each of the files' units. Overrides what they declare.
  std::optional<double> unit;
  /// Patterns, with * and ?, for the materials, layers or objects to take. Empty takes all.
  std::vector<std::string> include;
  /// Patterns for those to leave out.
  std::vector<std::string> exclude;
  /// Takes MaSzyna triangles inside `origin`, `rotate` or `scale` too.
  bool placed = false;
  /// Keeps a lone vertex a kilometre or more from all its neighbours, whose faces are otherwise
  /// dropped as a mistake.
  bool keep_strays = false;
  /// Vertices within this many metres become one, and gaps as narrow are closed.
  double weld = 0.001;
  /// Moves each file's origin to the nearest multiple of this many metres. Zero moves nothing.
  double snap_origins = 0;
  /// A CSV table of file, x, y and z: metres to move each file by.
  std::filesystem::path offsets;
  /// For CityGML. By default it is the CRS's order, unless only the other puts the mesh in the
  /// CRS's area.
  std::optional<AxisOrder> axis_order;
};

}  // namespace talus
