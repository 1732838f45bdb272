// Asks the terrains in a folder the same questions on any system, and writes each kind of answer to
// a file of doubles, for compare.py.
//
//   answers TERRAINS OUTPUT
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <random>
#include <thread>

#include "talus/runtime/collision.h"
#include "talus/runtime/edits.h"
#include "talus/runtime/streaming.h"
#include "talus/runtime/terrain.h"

namespace {

namespace fs = std::filesystem;
using namespace talus;

class Answers {
 public:
  Answers(const fs::path& folder, const std::string& name)
      : file_(folder / name, std::ios::binary) {}

  void add(double value) { file_.write(reinterpret_cast<const char*>(&value), sizeof(value)); }
  void add(const glm::dvec3& value) {
    for (int axis = 0; axis < 3; ++axis) add(value[axis]);
  }
  template <class T>
  void add(const std::vector<T>& values) {
    for (const T& value : values) add(value);
  }

 private:
  std::ofstream file_;
};

/// The standard fixes this generator's numbers, but not those of its distributions.
std::vector<glm::dvec2> scattered_points(const Box3& bounds, size_t count) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::vector<glm::dvec2> points(count);
  for (glm::dvec2& point : points) {
    for (int axis = 0; axis < 2; ++axis) {
      const double part = static_cast<double>(random()) / std::mt19937::max() * 1.04 - 0.02;
      point[axis] = bounds.low[axis] + part * (bounds.high[axis] - bounds.low[axis]);
    }
  }
  return points;
}

glm::dvec3 in_space(const Terrain& terrain, const glm::dvec3& position) {
  return terrain.table().frame == Frame::globe ? to_ecef(position) : position;
}

Box2 about_middle(const Box3& bounds, double part) {
  const glm::dvec2 middle = (bounds.low + bounds.high) / 2.0;
  const glm::dvec2 reach = (bounds.high - bounds.low) * (part / 2);
  return {middle - reach, middle + reach};
}

void ask(const Terrain& terrain, const fs::path& out, const std::string& name) {
  const Box3 bounds = terrain.bounds();
  const std::vector<glm::dvec2> points = scattered_points(bounds, 20000);
  std::vector<double> batch(points.size());
  Answers heights(out, name + ".heights");
  terrain.heights(points, batch);
  heights.add(batch);
  terrain.bilinear_heights(points, batch);
  heights.add(batch);
  heights.add(terrain.height_range(about_middle(bounds, 0.3)).low);
  heights.add(terrain.height_range(about_middle(bounds, 0.3)).high);

  Answers grounds(out, name + ".grounds");
  Answers rays(out, name + ".rays");
  for (size_t i = 0; i < 2000; ++i) {
    const GroundPoint ground = terrain.ground(points[i]).value_or(GroundPoint{NAN});
    grounds.add(ground.height);
    grounds.add(ground.smooth_normal);
    grounds.add(ground.sharp_normal);
    grounds.add(ground.material);

    const glm::dvec3 from = in_space(terrain, {points[i], bounds.high.z + 10});
    const glm::dvec3 to = in_space(terrain, {points[i + 1], bounds.low.z});
    const RayHit hit = terrain.ray_cast({from, to - from}).value_or(RayHit{NAN});
    rays.add(hit.distance);
    rays.add(hit.normal);
    rays.add(hit.material);
    rays.add(terrain.line_of_sight(from, (from + to) / 2.0) ? 1 : 0);
  }

  const CollisionMesh mesh = collision_mesh(terrain, about_middle(bounds, 0.1));
  Answers collision(out, name + ".collision");
  collision.add(mesh.origin);
  for (const uint32_t index : mesh.indices) collision.add(glm::dvec3(mesh.positions[index]));
  collision.add(mesh.materials);
}

/// The heights as they are drawn, once tiles have loaded on the stream's own thread.
template <class Stream>
void draw(const Terrain& terrain, const fs::path& out, const std::string& name) {
  const Box3 bounds = terrain.bounds();
  const glm::dvec3 middle = (bounds.low + bounds.high) / 2.0;
  const glm::dvec3 eye = in_space(terrain, {bounds.low.x, bounds.low.y, bounds.high.z});
  const glm::dvec3 below = in_space(terrain, bounds.low);
  const View view =
      View::perspective(eye, in_space(terrain, middle) - eye, eye - below, 1, {640, 480});
  Stream stream(terrain);
  while (!stream.update(view).settled) std::this_thread::yield();
  const std::vector<glm::dvec2> points = scattered_points(bounds, 2000);
  std::vector<double> heights(points.size());
  stream.drawn_heights(points, heights);
  Answers(out, name + ".drawn").add(heights);
}

void edit(const Terrain& terrain, const fs::path& out) {
  const glm::dvec2 middle = about_middle(terrain.bounds(), 0).low;
  TerrainEditor editor(terrain);
  editor.dig({.centre = middle, .radius = 200, .depth = 40, .rim = 5});
  editor.smooth({.centre = middle + 150.0, .radius = 120});
  editor.paint({.centre = middle, .radius = 150}, 1);
  editor.cut_hole({.centre = middle - 90.0, .radius = 30});
  Answers(out, "edited.saved").add(editor.save());
}

}  // namespace

int main(int count, char** words) try {
  if (count != 3) throw Error("usage: answers TERRAINS OUTPUT");
  const fs::path terrains = words[1];
  const fs::path out = words[2];
  fs::create_directories(out);

  // Windows has no UTF-8 file names of its own.
  const Terrain baked = Terrain::open(terrains / u8"gór 山.talus");
  ask(baked, out, "baked");
  ask(baked.placed({.offset = {-700.3, 9.1, 4}, .scale = {1.1, 0.7, 1.3}}), out, "placed");
  draw<HeightStream>(baked, out, "baked");
  edit(baked, out);
  ask(baked, out, "edited");
  for (const auto& [file, name] :
       {std::pair("local.talus", "local"), std::pair("globe", "globe")}) {
    const Terrain cooked = Terrain::open(terrains / file);
    ask(cooked, out, name);
    draw<MeshStream>(cooked, out, name);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
