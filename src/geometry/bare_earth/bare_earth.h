#pragma once

#include <cstdint>
#include <functional>
#include <glm/vec3.hpp>
#include <memory>
#include <span>

#include "talus/core/box.h"

namespace talus {

/// Tells the ground from what stands on it, in a cloud of any size. Positions are metres.
///
/// The answer for a point depends only on the points within `reach` of it, and not on their order
/// or on how they are split into files or batches. Memory does not grow with the cloud. Safe to use
/// from several threads.
class BareEarth {
 public:
  static constexpr double reach = 640;
  /// The ground is modelled in squares of this side, with a corner at the origin. Points are best
  /// judged square by square.
  static constexpr int tile_side = 512;

  using Batch = std::span<const glm::dvec3>;
  /// Visits, in batches, at least the points in a box that could be ground. Several threads may
  /// call it at once.
  using Points = std::function<void(const Box2&, const std::function<void(Batch)>&)>;

  /// Asks for no point until one is to be judged.
  explicit BareEarth(Points points);

  /// Sets one flag for each point. It is fast for points that lie near each other.
  void find_ground(Batch points, std::span<uint8_t> is_ground) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace talus
