#include "runtime/collision/sample_grid.h"

#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "runtime/terrain/commonest.h"
#include "runtime/terrain/placing.h"
#include "runtime/terrain/terrain_data.h"

namespace talus {
namespace {

/// Rows of a resampled grid that are asked for in one batch.
constexpr int resampled_rows = 64;

/// The lattice points round the quads that a box of lattice positions reaches into. A side that
/// lies on a line of the lattice takes nothing beyond it. Empty if the box misses `whole`.
Box2 points_round(const Box2& box, const Box2& whole) {
  constexpr double slack = Heightfield::edge_slack;
  if (box.empty() || !box.intersects(whole.grown(slack))) return {};
  const glm::dvec2 first = glm::clamp(glm::floor(box.low + slack), whole.low, whole.high - 1.0);
  return {first, glm::clamp(glm::ceil(box.high - slack), first + 1.0, whole.high)};
}

Box2 samples_round(const Terrain& terrain, const Box2& area) {
  const Heightfield& field = terrain.data().need_heightfield();
  const Box2 own = own_area(terrain.placement(), area);
  return points_round({field.to_grid(own.low), field.to_grid(own.high)}, {{0, 0}, field.quads()});
}

void check_samples(const Terrain& terrain, const Box2& points) {
  check_collision_size(terrain, (points.size().x + 1) * (points.size().y + 1),
                       most_collision_samples, "samples");
}

/// Counts the world's `heights` from their middle.
CollisionHeightfield with_heights(CollisionHeightfield grid, std::span<const double> heights) {
  HeightRange range;
  for (const double height : heights) range.add(height);
  if (range.empty()) return {};
  grid.origin.z = (range.low + range.high) / 2;
  const auto relative = [&](double height) { return static_cast<float>(height - grid.origin.z); };
  grid.heights.resize(heights.size());
  std::ranges::transform(heights, grid.heights.begin(), relative);
  grid.lowest = relative(range.low);
  grid.highest = relative(range.high);
  grid.has_holes = std::ranges::any_of(heights, [](double height) { return std::isnan(height); });
  return grid;
}

}  // namespace

void check_collision_size(const Terrain& terrain, double count, int64_t most, const char* what) {
  if (count <= static_cast<double>(most)) return;
  fail(
      "{}: collision for this area would have more than {} {}. Ask for it in smaller boxes, or use "
      "a CollisionStream.",
      terrain.data().name, most, what);
}

uint64_t CollisionHeightfield::bytes() const {
  return heights.size() * sizeof(float) + materials.size() * sizeof(int32_t);
}

CollisionHeightfield collision_samples(const Terrain& terrain, glm::ivec2 first, glm::ivec2 last) {
  const Heightfield& field = terrain.data().need_heightfield();
  const HeightfieldLayout& layout = field.tiles().layout;
  const Placement& placement = terrain.placement();
  CollisionHeightfield grid{.origin = placement.to_world({layout.position(first), 0}),
                            .spacing = layout.spacing * glm::dvec2(placement.scale),
                            .size = last - first + 1};
  std::vector<double> heights(static_cast<size_t>(grid.size.x) * grid.size.y);
  const auto layers = static_cast<int>(terrain.materials().size());
  if (layers > 0) grid.materials.assign(heights.size(), -1);

  const GroundSnapshot ground = field.now();
  SampleReader reader(ground);
  const auto read = [&](glm::ivec2 sample) {
    const size_t i = static_cast<size_t>(sample.y - first.y) * grid.size.x + (sample.x - first.x);
    heights[i] = placement.offset.z + placement.scale.z * reader.height(sample);
    if (layers == 0 || std::isnan(heights[i])) return;
    const int material = ground.material_at(glm::dvec2(sample));
    if (material < layers) grid.materials[i] = material;
  };
  // Tile by tile, so that a small cache reads each only once.
  const auto tile_end = [](int sample) { return sample | (height_tile_quads - 1); };
  for (int south = first.y; south <= last.y; south = tile_end(south) + 1) {
    for (int west = first.x; west <= last.x; west = tile_end(west) + 1) {
      for (int y = south; y <= std::min(tile_end(south), last.y); ++y) {
        for (int x = west; x <= std::min(tile_end(west), last.x); ++x) read({x, y});
      }
    }
  }
  return with_heights(std::move(grid), heights);
}

CollisionHeightfield collision_heightfield(const Terrain& terrain, const Box2& area) {
  if (!terrain.data().heightfield) {
    fail(
        "{}: mesh tiles have no samples. Give a spacing to sample them at, or ask for a collision "
        "mesh.",
        terrain.data().name);
  }
  const Box2 samples = samples_round(terrain, area);
  if (samples.empty()) return {};
  check_samples(terrain, samples);
  return collision_samples(terrain, samples.low, samples.high);
}

CollisionHeightfield collision_heightfield(const Terrain& terrain, const Box2& area,
                                           double spacing) {
  if (terrain.table().frame == Frame::globe) {
    fail("{}: a globe has no flat grid. Ask for a collision mesh.", terrain.data().name);
  }
  const Box3 bounds = terrain.bounds();
  // Without the slack, rounding would add a row of holes beyond an edge that lies on the lattice.
  const Box2 whole{glm::floor(glm::dvec2(bounds.low) / spacing + Heightfield::edge_slack),
                   glm::ceil(glm::dvec2(bounds.high) / spacing - Heightfield::edge_slack)};
  if (!(spacing > 0 && std::isfinite(spacing + whole.size().x + whole.size().y))) {
    fail("a collision heightfield's spacing must be above zero, not {}.", spacing);
  }
  const Box2 points = points_round({area.low / spacing, area.high / spacing},
                                   {whole.low, glm::max(whole.high, whole.low + 1.0)});
  if (points.empty()) return {};
  check_samples(terrain, points);

  CollisionHeightfield grid{.origin = {points.low * spacing, 0},
                            .spacing = glm::dvec2(spacing),
                            .size = glm::ivec2(points.size()) + 1};
  std::vector<double> heights;
  heights.reserve(static_cast<size_t>(grid.size.x) * grid.size.y);
  std::vector<glm::dvec2> places;
  std::vector<std::optional<GroundPoint>> found;
  for (int south = 0; south < grid.size.y; south += resampled_rows) {
    places.clear();
    for (int y = south; y < std::min(south + resampled_rows, grid.size.y); ++y) {
      for (int x = 0; x < grid.size.x; ++x)
        places.push_back((points.low + glm::dvec2(x, y)) * spacing);
    }
    found.resize(places.size());
    terrain.grounds(places, found);
    for (const std::optional<GroundPoint>& ground : found) {
      heights.push_back(ground ? ground->height : no_ground);
      if (!terrain.materials().empty()) grid.materials.push_back(ground ? ground->material : -1);
    }
  }
  return with_heights(std::move(grid), heights);
}

CollisionMesh triangles_of_grid(const CollisionHeightfield& grid) {
  const glm::dvec2 middle = glm::dvec2(grid.size - 1) / 2.0;
  CollisionMesh mesh{.origin = grid.origin + glm::dvec3(middle * grid.spacing, 0)};
  constexpr uint32_t unused = ~uint32_t{0};
  std::vector<uint32_t> numbers(grid.heights.size(), unused);
  const auto add = [&](int a, int b, int c) {
    if (std::isnan(grid.heights[a] + grid.heights[b] + grid.heights[c])) return;
    for (const int sample : {a, b, c}) {
      if (numbers[sample] == unused) {
        numbers[sample] = static_cast<uint32_t>(mesh.positions.size());
        const glm::ivec2 place(sample % grid.size.x, sample / grid.size.x);
        mesh.positions.emplace_back((glm::dvec2(place) - middle) * grid.spacing,
                                    grid.heights[sample]);
      }
      mesh.indices.push_back(numbers[sample]);
    }
    if (grid.materials.empty()) return;
    mesh.materials.push_back(commonest(grid.materials[a], grid.materials[b], grid.materials[c]));
  };
  const int row = grid.size.x;
  for (int y = 0; y + 1 < grid.size.y; ++y) {
    for (int corner = y * row; corner + 1 < (y + 1) * row; ++corner) {
      add(corner, corner + 1, corner + row + 1);
      add(corner, corner + row + 1, corner + row);
    }
  }
  return mesh.empty() ? CollisionMesh{} : std::move(mesh);
}

CollisionMesh heightfield_collision_mesh(const Terrain& terrain, const Box2& area) {
  const Box2 samples = samples_round(terrain, area);
  if (samples.empty()) return {};
  check_collision_size(terrain, 2 * samples.size().x * samples.size().y, most_collision_triangles,
                       "triangles");
  return triangles_of_grid(collision_samples(terrain, samples.low, samples.high));
}

}  // namespace talus
