#pragma once

#include <optional>
#include <string>

#include "inputs/crs/crs.h"

/// Questions that GDAL 3.6 does not pass on to PROJ's database.
namespace talus {

/// The vertical part of a CRS, from its name or its datum's, as a file or a terrain table holds it.
/// Nothing is declared if PROJ does not know the name.
[[nodiscard]] CrsInfo datum_named(const std::string& name);

/// `crs` with the vertical datum of that name, as WKT. Nothing if PROJ does not know the name.
[[nodiscard]] std::optional<std::string> with_datum_named(const std::string& crs,
                                                          const std::string& name);

/// One of PROJ's grids.
struct GridFile {
  std::string name;
  std::string url;
  /// Empty if it is not installed.
  std::string path;

  /// A sentence for an error.
  [[nodiscard]] std::string how_to_install() const;
};

[[nodiscard]] GridFile find_grid(const std::string& name);

/// The grid that takes a vertical CRS, given as WKT, to the ellipsoid, if PROJ knows of one.
[[nodiscard]] std::optional<GridFile> grid_for_datum(const std::string& vertical);

}  // namespace talus
