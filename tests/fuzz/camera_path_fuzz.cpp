#include <cstddef>
#include <cstdint>

#include "core/bytes.h"
#include "talus/core/error.h"
#include "talus/jobs/camera_path.h"
#include "viewer/scene/camera_path.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    const auto path = talus::parse_camera_path(talus::text_of({data, size}), "path.csv");
    (void)talus::viewer::pose_along(path, 0.5);
  } catch (const talus::Error&) {
    return 0;
  }
  return 0;
}
