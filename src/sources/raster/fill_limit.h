#pragma once

namespace talus {

/// The most pixels that filling or blending may reach. Every cell reads this far around itself.
inline constexpr int farthest_fill = 4096;
inline constexpr int default_fill_distance = 256;

}  // namespace talus
