// Random heights and rays on a terrain, beside Embree's rays on the same triangles; one thread.
// Usage: bench_queries TERRAIN. Prints one JSON object.

#include <embree3/rtcore.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/geometric.hpp>
#include <map>
#include <random>
#include <vector>

#include "common/timing.h"
#include "talus/runtime/collision.h"
#include "talus/runtime/terrain.h"

namespace {

using talus::bench::least_seconds;

constexpr size_t point_count = size_t{1} << 21;
constexpr size_t ray_count = size_t{1} << 16;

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

  /// Metres to the first hit, or the ray's reach.
  [[nodiscard]] double distance(const talus::Ray& ray) const {
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    const glm::vec3 p = ray.origin - bounds_.low;
    const glm::vec3 d = glm::normalize(ray.direction);
    RTCRayHit cast{.ray = {.org_x = p.x,
                           .org_y = p.y,
                           .org_z = p.z,
                           .dir_x = d.x,
                           .dir_y = d.y,
                           .dir_z = d.z,
                           .tfar = static_cast<float>(ray.reach),
                           .mask = ~0U}};
    cast.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    rtcIntersect1(scene_, &context, &cast);
    return cast.ray.tfar;
  }

 private:
  talus::Box3 bounds_;
  std::vector<glm::vec3> vertices_;
  std::vector<uint32_t> indices_;
  RTCDevice device_ = rtcNewDevice("threads=1");
  RTCScene scene_ = rtcNewScene(device_);
};

/// Rays from above one point to under the next, and pieces of collision round some. Returns members
/// of a JSON object.
std::string compare_rays(const talus::Terrain& terrain, const EmbreeGround& embree,
                         std::span<const glm::dvec2> points, std::span<const double> heights) {
  std::vector<talus::Ray> rays(ray_count);
  for (size_t i = 0; i < ray_count; ++i) {
    const glm::dvec3 from(points[i], heights[i] + 30);
    const glm::dvec3 to(points[i + 1], heights[i + 1] - 1);
    rays[i] = {from, to - from, glm::distance(from, to)};
  }
  std::vector<std::optional<talus::RayHit>> hits(ray_count);
  std::vector<double> theirs(ray_count);
  const double ours = least_seconds(3, [&] { terrain.ray_casts(rays, hits); });
  size_t clear = 0;
  const double sight = least_seconds(3, [&] {
    for (const talus::Ray& ray : rays)
      clear += terrain.line_of_sight(ray.origin, ray.origin + ray.direction) ? 1 : 0;
  });
  const double peer = least_seconds(3, [&] {
    for (size_t i = 0; i < ray_count; ++i) theirs[i] = embree.distance(rays[i]);
  });
  size_t agree = 0;
  for (size_t i = 0; i < ray_count; ++i) {
    agree += hits[i] && std::abs(hits[i]->distance - theirs[i]) < 0.1 ? 1 : 0;
  }
  constexpr int pieces = 100;
  const double reach = terrain.bounds().size().x / 32;
  size_t triangles = 0;
  const double collision = least_seconds(1, [&] {
    for (const glm::dvec2 point : points.first(pieces)) {
      triangles +=
          talus::collision_mesh(terrain, {point - reach, point + reach}).indices.size() / 3;
    }
  });
  return fmt::format(
      R"("rays":{},"rays_agree":{},"clear":{},"rays_s":{},"sight_s":{},"embree_rays_s":{},)"
      R"("piece_s":{},"piece_triangles":{})",
      ray_count, agree, clear, ours, sight, peer, collision / pieces, triangles / pieces);
}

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
             R"("batched_s":{},"embree_s":{},"floor_s":{},{}}})"
             "\n",
             embree.triangles(), point_count, agree, first, single, small, batched, embree_best,
             talus::bench::memory_floor(16 * point_count, 8 * point_count),
             compare_rays(terrain, embree, points, ours));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  compare(talus::Terrain::open(argv[1]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
