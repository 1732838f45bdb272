#pragma once

#include <string>

#include "inputs/crs/crs.h"

namespace talus {

/// The vertical part of a CRS, from its name as a terrain table holds it. Nothing is declared if
/// PROJ does not know the name.
[[nodiscard]] CrsInfo datum_named(const std::string& name);

}  // namespace talus
