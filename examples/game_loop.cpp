// A game loop without the graphics: each frame it walks on the ground, and asks what to draw.
//
//   talus sample hills.tif && talus bake hills.tif -o hills.talus && game_loop hills.talus

#include <talus/runtime/streaming.h>

#include <chrono>
#include <cstdio>
#include <thread>

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::puts("usage: game_loop HEIGHTFIELD.talus");
    return 2;
  }
  const talus::Terrain terrain = talus::Terrain::open(argv[1]);
  talus::HeightStream stream(terrain);

  glm::dvec2 walker = terrain.bounds().centre();
  const glm::dvec2 stride(1.2, 0.5);
  size_t uploaded = 0;
  bool settled = false;
  for (int frame = 0; frame < 120 || !settled; ++frame) {
    // Physics asks the finest ground, whatever is drawn. No ground is an answer too.
    if (frame < 120 && terrain.height(walker + stride)) walker += stride;
    const glm::dvec3 eye(walker, terrain.height(walker).value_or(0) + 1.7);

    const auto& update =
        stream.update(talus::View::perspective(eye, {stride, 0}, {0, 0, 1}, 1.0, {1280, 720}));
    // A renderer frees update.left, uploads update.arrived, and draws stream.selection().patches().
    uploaded += update.arrived.size();
    for (const talus::LoadFailure& failure : update.failed) std::puts(failure.message.c_str());
    settled = update.settled;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }

  std::printf("walked to %.3f %.3f %.3f, drawn at %.3f, with %zu patches from %zu tiles\n",
              walker.x, walker.y, terrain.height(walker).value_or(0),
              stream.drawn_height(walker).value_or(0), stream.selection().patches().size(),
              uploaded);
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
