#include "viewer/scene/default_camera.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <numbers>

#include "talus/core/error.h"

namespace talus::viewer {
namespace {

/// The ground under a tile, as places.
Box2 placed_box(const Terrain& terrain, TileKey key) {
  const Box2 own = tile_box(terrain.table().layers.at(terrain.surface()).root, key)
                       .intersection(terrain.table().extent);
  return {terrain.placement().to_world({own.low, 0}), terrain.placement().to_world({own.high, 0})};
}

bool is_leaf(const Terrain& terrain, TileKey key) {
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    if (std::ranges::binary_search(terrain.index(), key.child(quadrant), {}, &TileEntry::key)) {
      return false;
    }
  }
  return true;
}

template <class Visit>
void for_each_leaf(const Scene& scene, const Visit& visit) {
  for (const Terrain& terrain : scene.terrains()) {
    for (const TileEntry& tile : terrain.index()) {
      const Box2 box = placed_box(terrain, tile.key);
      if (!box.empty() && is_leaf(terrain, tile.key)) visit(terrain, tile, box);
    }
  }
}

/// The box with the same middle and spread as the finest triangles.
Box2 busiest_area(const Scene& scene) {
  const glm::dvec2 middle = scene.bounds().centre();
  double total = 1e-9;
  glm::dvec2 sum(0);
  glm::dvec2 squares(0);
  const auto add = [&](const Box2& box, double weight) {
    const glm::dvec2 centre = box.centre() - middle;
    total += weight;
    sum += weight * centre;
    squares += weight * (centre * centre + box.size() * box.size() / 12.0);
  };
  for_each_leaf(scene, [&](const Terrain& terrain, const TileEntry& tile, const Box2& box) {
    // In a small mesh one tile may hold a whole town, and reading them all is quick.
    constexpr size_t few_tiles = 400;
    if (terrain.surface() != Layer::mesh || scene.on_globe() ||
        terrain.index().size() > few_tiles) {
      add(box, tile.count);
      return;
    }
    try {
      terrain.visit_triangles(box, [&](const auto& a, const auto& b, const auto& c) {
        const glm::dvec2 centre = (a + b + c) / 3.0;
        if (box.contains(centre)) add({centre, centre}, 1);
      });
    } catch (const Error&) {
      add(box, tile.count);  // The streams report damaged tiles.
    }
  });
  const glm::dvec2 mean = sum / total;
  const glm::dvec2 reach = glm::sqrt(3.0 * glm::max(squares / total - mean * mean, 0.0));
  if (reach.x + reach.y == 0) return {scene.bounds().low, scene.bounds().high};
  return {middle + mean - reach, middle + mean + reach};
}

CameraPose aerial_view(const Scene& scene) {
  const Box2 area = busiest_area(scene);
  const double size = glm::length(area.size() * scene.unit_size());
  const glm::dvec3 look(area.centre(),
                        scene.height(area.centre()).value_or(scene.bounds().centre().z));
  constexpr double continent = 2e6;
  if (scene.on_globe() && size > continent) {
    return {{area.centre(), std::min(size, 1.2e7)}, look};
  }
  // With ground all round, the picture can rise to the horizon.
  const bool surrounded = size < 0.5 * scene.radius();
  const glm::dvec3 back = -0.5 * size * direction_of(0.45, surrounded ? -0.25 : -0.55);
  glm::dvec3 eye = look + back / glm::dvec3(scene.unit_size(), 1);
  eye.z = std::max(eye.z, scene.bounds().high.z + 0.05 * size);
  if (scene.on_globe()) eye.y = std::max(eye.y, -90.0);
  return {eye, glm::mix(look, glm::dvec3(glm::dvec2(eye), look.z), 0.1)};
}

/// The highest ground, favouring what lies away from the scene's edge.
glm::dvec3 find_summit(const Scene& scene) {
  const Box3& bounds = scene.bounds();
  const auto merit = [&](glm::dvec2 point, double height) {
    const glm::dvec2 off =
        glm::abs(point - glm::dvec2(bounds.centre())) / glm::dvec2(bounds.size());
    return height - 2 * bounds.size().z * std::max(std::max(off.x, off.y) - 0.38, 0.0);
  };
  Box2 highest{bounds.low, bounds.high};
  double best = -std::numeric_limits<double>::infinity();
  for_each_leaf(scene, [&](const Terrain& terrain, const TileEntry& tile, const Box2& box) {
    const double value = merit(box.centre(), terrain.placement().to_world({0, 0, tile.highest}).z);
    if (value > best) highest = box;
    best = std::max(best, value);
  });

  constexpr int steps = 24;
  glm::dvec3 summit(highest.centre(), bounds.low.z);
  for (int y = 0; y <= steps; ++y) {
    for (int x = 0; x <= steps; ++x) {
      const glm::dvec2 point = highest.low + highest.size() * glm::dvec2(x, y) / double{steps};
      const double height = scene.height(point).value_or(bounds.low.z);
      if (merit(point, height) > merit(summit, summit.z)) summit = {point, height};
    }
  }
  return summit;
}

struct Vantage {
  CameraPose pose;
  double score = -std::numeric_limits<double>::infinity();
};

/// Scores the view of the summit from `range` metres away. A good one has a deep valley before it,
/// a low eye, and ground all across the picture.
Vantage try_vantage(const Scene& scene, const glm::dvec3& summit, double heading, double range) {
  const double relief = summit.z - scene.bounds().low.z;
  const auto along = [&](glm::dvec2 from, double turn, double share) {
    return from + glm::dvec2(direction_of(heading + turn, 0)) * share * range / scene.unit_size();
  };
  const glm::dvec2 stand = along(summit, 0, -1);
  double eye = std::max(summit.z - 0.25 * relief,
                        scene.height(stand).value_or(scene.bounds().low.z) + 0.12 * relief);
  double depth = 0;
  int samples = 0;
  for (int step = 1; step <= 16; ++step) {
    for (const double turn : {-0.55, -0.25, 0.0, 0.25, 0.55}) {
      const double share = step / 12.0;
      const std::optional<double> height = scene.height(along(stand, turn, share));
      ++samples;
      if (!height) {
        depth -= 0.7 * relief;
      } else if (share < 0.6) {
        depth += summit.z - *height;
        eye = std::max(eye, *height + (0.14 - 0.35 * share) * relief);
      }
    }
  }
  const double horizon = 0.5 * (summit.z + eye);
  return {{{stand, eye}, {glm::dvec2(summit), horizon - 0.15 * range}},
          depth / samples - 0.3 * eye};
}

CameraPose mountain_view(const Scene& scene, double width) {
  const glm::dvec3 summit = find_summit(scene);
  const double range =
      std::clamp(2.4 * (summit.z - scene.bounds().low.z) + 2500, 0.01 * width, 0.5 * width);
  constexpr int headings = 24;
  Vantage best;
  for (int i = 0; i < headings; ++i) {
    for (const double share : {0.75, 1.0}) {
      const Vantage vantage =
          try_vantage(scene, summit, 2 * std::numbers::pi * i / headings, share * range);
      if (vantage.score > best.score) best = vantage;
    }
  }
  return best.pose;
}

}  // namespace

CameraPose default_camera(const Scene& scene) {
  const glm::dvec2 size = glm::dvec2(scene.bounds().size()) * scene.unit_size();
  const double width = std::min(size.x, size.y);
  const double relief = scene.bounds().size().z;
  const bool mountains = width > 0 && width < 1e6 && relief > 100 && relief > 0.008 * width;
  return mountains ? mountain_view(scene, width) : aerial_view(scene);
}

std::optional<glm::dvec3> ground_near(const Scene& scene, glm::dvec2 point) {
  const auto distance_to = [&](glm::dvec2 other) {
    return glm::length((other - point) * scene.unit_size());
  };
  struct Leaf {
    double distance;
    const Terrain* terrain;
    Box2 box;
  };
  std::vector<Leaf> leaves;
  for_each_leaf(scene, [&](const Terrain& terrain, const TileEntry&, const Box2& box) {
    leaves.push_back({distance_to(glm::clamp(point, box.low, box.high)), &terrain, box});
  });
  std::ranges::sort(leaves, {}, &Leaf::distance);

  std::optional<glm::dvec3> nearest;
  double least = std::numeric_limits<double>::infinity();
  for (const Leaf& leaf : leaves) {
    if (leaf.distance >= least) break;
    try {
      leaf.terrain->visit_triangles(leaf.box, [&](const auto& a, const auto& b, const auto& c) {
        const glm::dvec2 centre = (a + b + c) / 3.0;
        const double distance = distance_to(centre);
        if (distance >= least) return;
        if (const std::optional<double> height = scene.height(centre)) {
          nearest = glm::dvec3(centre, *height);
          least = distance;
        }
      });
    } catch (const Error&) {
      continue;  // The streams report damaged tiles.
    }
  }
  return nearest;
}

}  // namespace talus::viewer
