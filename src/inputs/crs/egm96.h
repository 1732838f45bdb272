#pragma once

#include <memory>
#include <string>

#include "inputs/crs/geoid.h"

namespace talus {

inline constexpr const char* egm96_name = "EGM96 height";

/// PROJ's grid of EGM96, held in memory. It gives PROJ's own answers, many times as fast, which
/// matters since nearly every globe needs it. Throws an Error that names `file` if it is missing.
[[nodiscard]] std::shared_ptr<const Geoid> egm96(const std::string& file);

}  // namespace talus
