#pragma once

#include <glm/gtc/type_ptr.hpp>
#include <span>
#include <vector>

#include "support/fixtures.h"
#include "talus/talus.h"

#define TALUS_EXPECT_OK(call) EXPECT_EQ(call, TALUS_OK) << talus_message()

namespace talus::testing {

/// It has a heightfield and mesh tiles, with paint, instances and polygons.
inline constexpr const char* every_layer = "tests/fixtures/0.1/local.talus";

/// A talus_list that frees itself.
template <class T>
class CList {
 public:
  CList() = default;
  CList(const CList&) = delete;
  CList& operator=(const CList&) = delete;
  ~CList() { TALUS_EXPECT_OK(talus_list_free(&list_)); }

  talus_list* out() {
    TALUS_EXPECT_OK(talus_list_free(&list_));
    return &list_;
  }
  [[nodiscard]] std::span<const T> items() const {
    return {static_cast<const T*>(list_.items), list_.count};
  }
  [[nodiscard]] size_t size() const { return list_.count; }
  const T& operator[](size_t index) const { return items()[index]; }

 private:
  talus_list list_{};
};

/// A plane that rises by 0.1 towards the east, with samples 1 m apart.
inline talus_terrain c_slope(int side, const talus_terrain_options* options = nullptr) {
  std::vector<float> heights(static_cast<size_t>(side) * side);
  for (size_t i = 0; i < heights.size(); ++i) heights[i] = static_cast<float>(i % side) / 10;
  talus_terrain terrain{};
  TALUS_EXPECT_OK(
      talus_terrain_from_heights(heights.data(), heights.size(), side, side, 1, options, &terrain));
  return terrain;
}

/// Runs each load at once, so that no test depends on a thread's timing.
inline talus_executor c_immediate() {
  const talus_executor_callbacks callbacks{sizeof callbacks, [](void* /*user*/, talus_load load) {
                                             TALUS_EXPECT_OK(talus_load_run(load));
                                           }};
  talus_executor executor{};
  TALUS_EXPECT_OK(talus_executor_from_callbacks(&callbacks, &executor));
  return executor;
}

inline talus_camera c_looking_down(const glm::dvec3& eye) {
  return {sizeof(talus_camera), {eye.x, eye.y, eye.z}, {0, 0, -1}, {0, 1, 0}, 2.5, {800, 800}};
}

inline talus_update c_settle(talus_stream stream, const talus_camera& camera) {
  talus_update update{sizeof update};
  for (int i = 0; i < 100 && update.settled == 0; ++i)
    TALUS_EXPECT_OK(talus_stream_update_with(stream, &camera, &update));
  EXPECT_EQ(update.settled, 1);
  return update;
}

}  // namespace talus::testing
