// Random heights on a terrain, beside Embree's vertical rays on the same triangles; one thread.
// Usage: bench_queries TERRAIN. Prints one JSON object.

#include <embree3/rtcore.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <random>
#include <vector>

#include "common/timing.h"
#include "talus/runtime/terrain.h"

namespace {

using talus::bench::least_seconds;

constexpr size_t point_count = size_t{1} << 21;

/// A terrain's finest triangles in Embree, in floats from the terrain's corner.
class EmbreeGround {
 public:
  explicit EmbreeGround(const talus::Terrain& terrain) : bounds_(terrain.bounds()) {
    std::map<std::array<float, 3>, uint32_t> numbers;
    const auto add = [&](const glm::vec3& p) {
      const auto [found, is_new] =
          numbers.try_emplace({p.x, p.y, p.z}, static_cast<uint32_t>(vertices_.size()));
      if (is_new) vertices_.push_back(p);
      indices_.push_back(found->second);
    };
    terrain.visit_triangles({bounds_.low, bounds_.high},
                            [&](const auto&... corners) { (add(corners - bounds_.low), ...); });
    // Embree reads a vertex as four floats.
    vertices_.emplace_back(0);
    RTCGeometry mesh = rtcNewGeometry(device_, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, vertices_.data(),
                               0, sizeof(glm::vec3), vertices_.size() - 1);
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, indices_.data(), 0,
                               3 * sizeof(uint32_t), triangles());
    rtcCommitGeometry(mesh);
    rtcAttachGeometry(scene_, mesh);
    rtcReleaseGeometry(mesh);
    rtcCommitScene(scene_);
  }
  EmbreeGround(const EmbreeGround&) = delete;
  EmbreeGround& operator=(const EmbreeGround&) = delete;
  ~EmbreeGround() {
    rtcReleaseScene(scene_);
    rtcReleaseDevice(device_);
  }

  [[nodiscard]] size_t triangles() const { return indices_.size() / 3; }

  /// Casts the rays one by one, or in streams of 256, which Embree turns into packets.
  void heights(std::span<const glm::dvec2> points, std::span<double> answers, bool stream) const {
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    const auto top = static_cast<float>(bounds_.size().z + 1);
    std::array<RTCRayHit, 256> rays{};
    for (size_t first = 0; first < points.size(); first += rays.size()) {
      for (size_t i = 0; i < rays.size(); ++i) {
        const glm::vec2 p = points[first + i] - glm::dvec2(bounds_.low);
        rays[i].ray = {
            .org_x = p.x, .org_y = p.y, .org_z = top, .dir_z = -1, .tfar = INFINITY, .mask = ~0U};
        rays[i].hit.geomID = RTC_INVALID_GEOMETRY_ID;
        if (!stream) rtcIntersect1(scene_, &context, &rays[i]);
      }
      if (stream) rtcIntersect1M(scene_, &context, rays.data(), rays.size(), sizeof(RTCRayHit));
      for (size_t i = 0; i < rays.size(); ++i) {
        answers[first + i] = bounds_.low.z + top - rays[i].ray.tfar;
      }
    }
  }

 private:
  talus::Box3 bounds_;
  std::vector<glm::vec3> vertices_;
  std::vector<uint32_t> indices_;
  RTCDevice device_ = rtcNewDevice("threads=1");
  RTCScene scene_ = rtcNewScene(device_);
};

void compare(const talus::Terrain& terrain) {
  const talus::Box3 bounds = terrain.bounds();
  std::mt19937_64 random(1);  // NOLINT(cert-msc51-cpp)
  std::uniform_real_distribution<double> share;
  std::vector<glm::dvec2> points(point_count);
  for (glm::dvec2& point : points) {
    point = bounds.low + bounds.size() * glm::dvec3{share(random), share(random), 0};
  }
  std::vector<double> ours(point_count);
  std::vector<double> theirs(point_count);
  const double first = least_seconds(1, [&] { terrain.heights(points, ours); });
  const double single = least_seconds(1, [&] {
    for (size_t i = 0; i < point_count; ++i) ours[i] = terrain.height(points[i]).value_or(NAN);
  });
  const double small = least_seconds(2, [&] {
    constexpr size_t batch = 4096;
    for (size_t i = 0; i < point_count; i += batch) {
      terrain.heights(std::span(points).subspan(i, batch), std::span(ours).subspan(i, batch));
    }
  });
  const double batched = least_seconds(5, [&] { terrain.heights(points, ours); });

  const EmbreeGround embree(terrain);
  const double embree_best =
      std::min(least_seconds(2, [&] { embree.heights(points, theirs, true); }),
               least_seconds(2, [&] { embree.heights(points, theirs, false); }));
  size_t agree = 0;
  for (size_t i = 0; i < point_count; ++i) agree += std::abs(ours[i] - theirs[i]) < 0.01 ? 1 : 0;
  fmt::print(R"({{"triangles":{},"points":{},"agree":{},"first_s":{},"single_s":{},"small_s":{},)"
             R"("batched_s":{},"embree_s":{},"floor_s":{}}})"
             "\n",
             embree.triangles(), point_count, agree, first, single, small, batched, embree_best,
             talus::bench::memory_floor(16 * point_count, 8 * point_count));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  compare(talus::Terrain::open(argv[1]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
