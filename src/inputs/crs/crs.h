#pragma once

#include <glm/vec2.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "talus/core/box.h"
#include "talus/core/summary.h"

/// Coordinate reference systems, held as text in any form that GDAL reads. Positions are always
/// east first, whatever the CRS's own axis order.
namespace talus {

inline constexpr const char* wgs84_crs = "EPSG:4326";
inline constexpr const char* ellipsoid_datum = "ellipsoid";

/// What talus needs to know of a CRS.
struct CrsInfo {
  /// The horizontal part, as WKT.
  std::string horizontal;
  /// As in "EPSG:32633 (WGS 84 / UTM zone 33N)".
  std::string name;
  bool geographic = false;
  /// Metres for each horizontal unit, or degrees for each where geographic.
  double unit = 1;
  /// The vertical part as WKT, or empty if none is declared.
  std::string vertical;
  /// As in "EGM96 height" or "ellipsoid", or empty if none is declared.
  std::string vertical_name;
  /// Metres for each unit of height, if declared. Negative for depths.
  std::optional<double> vertical_unit;

  [[nodiscard]] bool is_ellipsoidal() const { return vertical_name == ellipsoid_datum; }
};

/// Throws an Error that quotes `crs` if it cannot be read.
[[nodiscard]] CrsInfo describe_crs(const std::string& crs);

/// Whether the horizontal parts are equivalent. Two empty ones are.
[[nodiscard]] bool same_crs(const std::string& a, const std::string& b);

/// The horizontal part of `crs` with the vertical part of `datum`, as WKT.
[[nodiscard]] std::string with_datum(const std::string& crs, const CrsInfo& datum);

/// Warns if positions go from one CRS to the other by a guess, since PROJ knows no shift between
/// their datums. `name` is the data's.
void warn_of_guessed_shift(const std::string& from, const std::string& to, const std::string& name,
                           Summary& summary);

/// A CRS in true ground metres for data over `extent` of `crs`, as WKT. That is `crs` itself where
/// it already is one, and the same projection in metres where it is in feet. Degrees and Web
/// Mercator get a transverse Mercator centred near the data. Empty for an empty `crs`.
[[nodiscard]] std::string metric_crs(const std::string& crs, const Box2& extent);

/// Moves positions from one CRS to another, exactly. Safe to use from several threads.
class Reprojection {
 public:
  /// If either is empty, or both are the same, positions stay as they are.
  Reprojection(const std::string& from, const std::string& to);

  [[nodiscard]] bool is_identity() const { return state_ == nullptr; }
  /// Whether it leaves out a shift between datums that PROJ does not know.
  [[nodiscard]] bool is_guess() const;

  /// Positions that have no image become NaN.
  void apply(std::span<glm::dvec2> positions) const;
  [[nodiscard]] glm::dvec2 apply(glm::dvec2 position) const;

  /// The bounds of the box's image, poles included. In degrees, `high.x` passes 180 where the image
  /// crosses the antimeridian. Empty if it has none.
  [[nodiscard]] Box2 apply(const Box2& box) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace talus
