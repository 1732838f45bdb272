// A mesh of 2 million triangles to 4097 x 4097 heights on one thread: talus's rasteriser beside
// Embree's build and ray packets. Prints one JSON object of CPU seconds.

#include <embree3/rtcore.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "common/timing.h"
#include "geometry/rasterise/top_surface.h"

namespace {

using talus::Grid;

constexpr int samples = 4097;
constexpr int quads = 1000;
constexpr float ray_height = 1000;

struct Hills {
  std::vector<glm::dvec3> positions;
  std::vector<glm::uvec3> triangles;
};

/// An irregular mesh over the whole grid, whose positions are exact as floats.
Hills make_hills() {
  std::mt19937 random(1);
  const auto place = [&](int i) {
    const double jitter = i % quads == 0 ? 0 : static_cast<double>(random() % 1000) / 2500 - 0.2;
    return static_cast<float>((i + jitter) * (samples - 1) / quads);
  };
  Hills hills;
  for (int j = 0; j <= quads; ++j) {
    for (int i = 0; i <= quads; ++i) {
      const float x = place(i);
      const float y = place(j);
      hills.positions.emplace_back(x, y,
                                   200 * std::sin(x / 310) * std::cos(y / 270) + std::sin(x + y));
      if (i == quads || j == quads) continue;
      const auto a = static_cast<unsigned>(j * (quads + 1) + i);
      const unsigned d = a + quads + 1;
      const bool other_diagonal = random() % 2 == 0;
      hills.triangles.emplace_back(a, a + 1, other_diagonal ? d : d + 1);
      hills.triangles.emplace_back(other_diagonal ? a + 1 : a, d + 1, d);
    }
  }
  return hills;
}

Grid<float> rasterise(const Hills& hills) {
  talus::TopSurface surface({0, 0}, {1, 1}, {0, 0}, {samples, samples});
  surface.add(hills.positions, hills.triangles);
  return std::move(surface).take();
}

void cast_packet(RTCScene scene, int west, int south, Grid<float>& heights) {
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
  alignas(64) std::array<int, 16> valid{};
  RTCRayHit16 rays{};
  for (int i = 0; i < 16; ++i) {
    const glm::ivec2 sample(west + i % 4, south + i / 4);
    valid[i] = std::max(sample.x, sample.y) < samples ? -1 : 0;
    rays.ray.org_x[i] = static_cast<float>(sample.x);
    rays.ray.org_y[i] = static_cast<float>(sample.y);
    rays.ray.org_z[i] = ray_height;
    rays.ray.dir_z[i] = -1;
    rays.ray.tfar[i] = INFINITY;
    rays.ray.mask[i] = ~0U;
    rays.hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
  }
  rtcIntersect16(valid.data(), scene, &context, &rays);
  for (int i = 0; i < 16; ++i) {
    if (valid[i] != 0) heights(west + i % 4, south + i / 4) = ray_height - rays.ray.tfar[i];
  }
}

Grid<float> cast_rays(const Hills& hills, RTCBuildQuality quality) {
  RTCDevice device = rtcNewDevice("threads=1");
  RTCScene scene = rtcNewScene(device);
  rtcSetSceneBuildQuality(scene, quality);
  RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
  rtcSetGeometryBuildQuality(mesh, quality);
  std::ranges::transform(hills.positions,
                         static_cast<glm::vec3*>(rtcSetNewGeometryBuffer(
                             mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(glm::vec3),
                             hills.positions.size())),
                         [](const glm::dvec3& position) { return glm::vec3(position); });
  rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                             hills.triangles.data(), 0, sizeof(glm::uvec3), hills.triangles.size());
  rtcCommitGeometry(mesh);
  rtcAttachGeometry(scene, mesh);
  rtcReleaseGeometry(mesh);
  rtcCommitScene(scene);
  Grid<float> heights(samples, samples);
  for (int y = 0; y < samples; y += 4) {
    for (int x = 0; x < samples; x += 4) cast_packet(scene, x, y, heights);
  }
  rtcReleaseScene(scene);
  rtcReleaseDevice(device);
  return heights;
}

/// The least CPU time of three runs.
template <class Work>
double seconds_of(Work work, Grid<float>& result) {
  return talus::bench::least_seconds(3, [&] {
    result = {};
    result = work();
  });
}

}  // namespace

int main() {
  const Hills hills = make_hills();
  Grid<float> ours;
  Grid<float> theirs;
  const double talus = seconds_of([&] { return rasterise(hills); }, ours);
  const double quick = seconds_of([&] { return cast_rays(hills, RTC_BUILD_QUALITY_LOW); }, theirs);
  const double usual =
      seconds_of([&] { return cast_rays(hills, RTC_BUILD_QUALITY_MEDIUM); }, theirs);

  const auto lost = [](const Grid<float>& heights) {
    return std::ranges::count_if(heights.values(), [](float h) { return !std::isfinite(h); });
  };
  float difference = 0;
  for (size_t i = 0; i < ours.values().size(); ++i) {
    const float gap = std::abs(ours.values()[i] - theirs.values()[i]);
    if (std::isfinite(gap)) difference = std::max(difference, gap);
  }
  fmt::print(R"({{"talus": {}, "embree_low": {}, "embree_medium": {}, "talus_lost": {}, )"
             R"("embree_lost": {}, "difference": {}, "floor": {}}})"
             "\n",
             talus, quick, usual, lost(ours), lost(theirs), difference,
             talus::bench::memory_floor(
                 std::span(hills.positions).size_bytes() + std::span(hills.triangles).size_bytes(),
                 sizeof(float) * samples * samples));
}
