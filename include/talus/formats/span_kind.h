#pragma once

#include <cstdint>

namespace talus {

/// How a line leaves the ground. The numbers are stored.
enum class SpanKind : uint8_t { none, bridge, tunnel };

}  // namespace talus
