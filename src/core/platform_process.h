#pragma once

#include <cstdint>

namespace talus::platform {

/// The system's number for this process. A forked process has another.
[[nodiscard]] int64_t process_id();

}  // namespace talus::platform
