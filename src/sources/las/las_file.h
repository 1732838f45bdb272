#pragma once

#include <cstdint>
#include <functional>
#include <glm/vec3.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "talus/core/box.h"
#include "talus/core/summary.h"

namespace talus {

/// The classes of the LAS specification that talus acts on.
namespace las_class {
inline constexpr uint8_t never_classified = 0;
inline constexpr uint8_t unclassified = 1;
inline constexpr uint8_t ground = 2;
inline constexpr uint8_t low_noise = 7;
inline constexpr uint8_t key_point = 8;
inline constexpr uint8_t water = 9;
inline constexpr uint8_t road_surface = 11;
inline constexpr uint8_t overlap = 12;
inline constexpr uint8_t high_noise = 18;
}  // namespace las_class

struct LasPoint {
  /// In the file's own CRS and units.
  glm::dvec3 position{0};
  uint8_t classification = 0;
  bool is_withheld = false;
  /// Cleared only if the file says that its pulse had a later return.
  bool is_last_return = true;
};

/// A run of a file's points that can be read without the others.
struct LasPart {
  /// Holds all of them, as does LasHeader::bounds.
  Box2 bounds;
  uint64_t first = 0;
  uint64_t count = 0;
};

struct LasHeader {
  /// As in "LAZ 1.4, point format 8" or "COPC".
  std::string format;
  uint64_t point_count = 0;
  /// In the file's own CRS and units. A point may be outside by as much as `bounds_slack`.
  Box3 bounds;
  glm::dvec3 bounds_slack{0};
  /// As WKT, with its vertical part, from the file or a .prj beside it. Empty for none.
  std::string crs;
  /// Metres for each unit of height, if the file declares that in any way.
  std::optional<double> height_unit;
};

/// A LAS, LAZ or COPC file, which may be in a zip or at a URL. It holds no file open, and is safe
/// to use from several threads.
class LasFile {
 public:
  /// Returns false to stop the reading. The points are valid only during the call.
  using Visitor = std::function<bool(std::span<LasPoint>)>;
  static constexpr uint64_t most_points_in_part = 1'000'000;

  /// Reads only the header and its records, and records the file as an input. Throws an Error that
  /// names the file if it is cut short or its header cannot be true.
  LasFile(const std::string& path, Summary& summary);

  [[nodiscard]] const std::string& path() const;
  [[nodiscard]] const LasHeader& header() const;
  /// Whether its parts have bounds of their own, as COPC's nodes do.
  [[nodiscard]] bool is_indexed() const;

  /// All its points, each once, in the file's order. For COPC it reads the hierarchy.
  [[nodiscard]] std::vector<LasPart> parts() const;
  /// Visits any run of points in order, a few thousand at a time, and fetches little but that run.
  /// Throws an Error if the data is damaged, or if a point lies outside the header's bounds.
  void read(const LasPart& part, const Visitor& visit) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// Whether the extension is .las or .laz, before any query of a URL.
[[nodiscard]] bool has_las_name(const std::string& path);

}  // namespace talus
