// Flies over a baked terrain, and compares some of the frames with the full grid's.
// Usage: bench_viewer TERRAIN.talus. Prints one JSON object.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <numbers>

#include "viewer/draw/renderer.h"
#include "viewer/gl/context.h"

namespace {

using namespace talus;
using namespace talus::viewer;

constexpr int flight_frames = 24;
constexpr int compare_every = 8;
constexpr uint64_t flight_budget = 32 << 20;

/// Once round the terrain, looking across it, a tenth of the relief above the ground nearby.
Camera flight_camera(const Scene& scene, int frame) {
  const Box3& bounds = scene.bounds();
  const double heading = 2 * std::numbers::pi * frame / flight_frames;
  const glm::dvec2 point = bounds.centre() - 0.4 * bounds.size() * direction_of(heading, 0);
  const double ground = scene.terrains()[0].height_range(Box2{point, point}.grown(1000)).high;
  return {{point, ground + 0.1 * bounds.size().z}, heading, -0.2};
}

/// The CPU seconds, on all threads, to load, select and draw.
double timed_frame(Renderer& renderer, const Shot& shot) {
  const std::clock_t start = std::clock();
  renderer.settle(shot);
  renderer.draw();
  glFinish();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// Where the last frame drew anything, read from its depth buffer.
std::vector<bool> ground_pixels(glm::ivec2 size) {
  GLint depth_buffer = 0;
  glActiveTexture(GL_TEXTURE0 + unit::depth_buffer);
  glGetIntegerv(GL_TEXTURE_BINDING_2D, &depth_buffer);
  Grid<float> depths(size.x, size.y);
  glGetTextureImage(depth_buffer, 0, GL_DEPTH_COMPONENT, GL_FLOAT,
                    static_cast<GLsizei>(depths.values().size_bytes()), depths.values().data());
  return {depths.values().begin(), depths.values().end()};
}

double share_differing(const std::vector<bool>& a, const std::vector<bool>& b) {
  double differing = 0;
  for (size_t i = 0; i < a.size(); ++i) differing += a[i] != b[i] ? 1 : 0;
  return differing / static_cast<double>(a.size());
}

Summary fly(const Scene& scene) {
  const gl::HeadlessContext context;
  Summary summary;
  ViewerOptions options{.draw = {.shadows = false}, .cache_bytes = flight_budget};
  Renderer streamed(scene, options, Loading::blocking, summary);
  options.cache_bytes = uint64_t{1} << 30;
  Renderer whole(scene, options, Loading::blocking, summary);

  Shot shot = first_shot(scene, options);
  shot.camera = flight_camera(scene, -1);
  // The driver compiles each shader at its first use.
  timed_frame(streamed, shot);
  timed_frame(whole, shot);

  std::vector<double> seconds, triangles, cache, full_seconds, culled_seconds, differing, ground;
  for (int frame = 0; frame < flight_frames; ++frame) {
    shot.camera = flight_camera(scene, frame);
    seconds.push_back(timed_frame(streamed, shot));
    triangles.push_back(static_cast<double>(streamed.stats().triangles));
    cache.push_back(static_cast<double>(streamed.stats().cache_bytes));
    summary.count("frames_over_budget", streamed.stats().over_budget ? 1 : 0);
    if (frame % compare_every != compare_every / 2) continue;

    const std::vector<bool> drawn = ground_pixels(shot.size);
    Shot full = shot;
    full.settings.lod_factor = 1e6;
    whole.settle(full);  // The full grid's loading is not timed.
    culled_seconds.push_back(timed_frame(whole, full));
    full.cull = false;
    full_seconds.push_back(timed_frame(whole, full));
    summary.set("full_triangles", whole.stats().triangles);
    differing.push_back(share_differing(drawn, ground_pixels(shot.size)));
    ground.push_back(share_differing(drawn, std::vector<bool>(drawn.size())));
  }
  summary.set("driver", gl::driver_name());
  summary.set("budget_bytes", flight_budget);
  summary.set("frame_s", seconds);
  summary.set("triangles", triangles);
  summary.set("cache_bytes", cache);
  summary.set("full_s", full_seconds);
  summary.set("culled_s", culled_seconds);
  summary.set("differing", differing);
  summary.set("ground", ground);
  return summary;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: bench_viewer TERRAIN.talus");
  fmt::print("{}\n", fly(Scene({Terrain::open(argv[1])})).to_json());
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
