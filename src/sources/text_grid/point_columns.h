#pragma once

#include <array>
#include <cstdint>
#include <glm/vec2.hpp>
#include <optional>
#include <string>

/// What tells the columns of a table of points apart.
namespace talus {

enum class Heading : uint8_t { x, y, longitude, latitude, height, depth, id, other };

/// By the first word that means something, as in "POINT_X" or "Elevation above sea level".
[[nodiscard]] Heading heading_of(const std::string& heading);

/// `x` for a heading that says east in a word, and `y` for north, as "X (North)" does.
[[nodiscard]] std::optional<Heading> compass_heading(const std::string& heading);

/// The "ft" of "Z (ft)" or "z_ft".
[[nodiscard]] std::string unit_in_heading(const std::string& heading);

/// The columns of east, north and the height, from --columns. Throws an Error that names `path`.
[[nodiscard]] std::array<size_t, 3> columns_in_letters(const std::string& letters,
                                                       const std::string& path);

/// Whether north comes first, by a name such as "site_penzd.txt".
[[nodiscard]] std::optional<bool> north_first_by_name(const std::string& path);

/// Whether x has the size of a UTM easting and y that of a northing. In many of the United States'
/// grids those are the sizes of a northing and an easting.
[[nodiscard]] bool has_utm_sizes(const glm::dvec2& place);

}  // namespace talus
