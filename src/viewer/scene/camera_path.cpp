#include "viewer/scene/camera_path.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace talus::viewer {

CameraPose pose_along(std::span<const CameraPose> path, double share) {
  const auto last = static_cast<double>(path.size() - 1);
  const double whole = std::floor(share * last);
  const double t = share * last - whole;
  const std::array<double, 4> weights{t * ((2 - t) * t - 1), t * t * (3 * t - 5) + 2,
                                      t * ((4 - 3 * t) * t + 1), t * t * (t - 1)};
  CameraPose pose;
  for (int i = 0; i < 4; ++i) {
    const CameraPose& knot = path[static_cast<size_t>(std::clamp(whole + i - 1, 0.0, last))];
    pose.eye += 0.5 * weights.at(i) * knot.eye;
    pose.look += 0.5 * weights.at(i) * knot.look;
  }
  return pose;
}

}  // namespace talus::viewer
