#pragma once

#include <cstdint>

namespace talus {

/// The unit of all three coordinates of a DXF file.
enum class DrawingUnit : uint8_t {
  metre,
  /// 0.3048 m.
  foot,
  /// 1200 / 3937 m.
  us_survey_foot,
};

}  // namespace talus
