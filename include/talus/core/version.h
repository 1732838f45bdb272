#pragma once

namespace talus {

/// The library's version, as in "0.1.0".
[[nodiscard]] const char* version();

}  // namespace talus
