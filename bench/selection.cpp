// The time of one patch selection along a flight over rolling ground; one thread.
// Usage: bench_selection SAMPLES. Prints one JSON object.

#include <fmt/core.h>

#include <cmath>
#include <string>
#include <vector>

#include "common/timing.h"
#include "talus/runtime/patch_sources.h"

namespace {

/// The same hills at any size, a metre between samples, with slopes up to about 40 degrees.
talus::Terrain rolling_ground(int samples) {
  std::vector<float> broad(samples);
  std::vector<float> fine(samples);
  for (int i = 0; i < samples; ++i) {
    broad[i] = static_cast<float>(std::sin(i / 310.0) + 0.2 * std::sin(i / 97.0));
    fine[i] = static_cast<float>(std::sin(i / 13.0));
  }
  std::vector<float> heights;
  heights.reserve(static_cast<size_t>(samples) * samples);
  for (int y = 0; y < samples; ++y) {
    for (int x = 0; x < samples; ++x) {
      heights.push_back(100 * broad[x] * broad[y] + 3 * fine[x] * fine[y]);
    }
  }
  return talus::Terrain::from_heights(heights, {samples, samples});
}

void fly(int samples) {
  constexpr int frames = 2000;
  const talus::Terrain terrain = rolling_ground(samples);
  std::vector<talus::View> views;
  for (int frame = 0; frame < frames; ++frame) {
    const glm::dvec2 out(std::cos(frame * 0.00314), std::sin(frame * 0.00314));
    const glm::dvec2 place = (0.5 + 0.3 * out) * (samples - 1.0);
    views.push_back(talus::View::perspective({place, terrain.height(place).value_or(0) + 20},
                                             {-out.y - out.x, out.x - out.y, -0.2}, {0, 0, 1}, 1.0,
                                             {1920, 1080}));
  }
  const talus::HeightfieldSource source(terrain);
  talus::PatchSelector selector;
  size_t patches = 0;
  const double best = talus::bench::least_seconds(4, [&] {
    patches = 0;
    for (const talus::View& view : views) patches += selector.select(source, view).size();
  });
  fmt::print("{{\"microseconds\":{},\"patches\":{}}}\n", 1e6 * best / frames,
             static_cast<double>(patches) / frames);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  fly(std::stoi(argv[1]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
