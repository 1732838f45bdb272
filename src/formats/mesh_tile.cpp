#include "formats/mesh_tile.h"

#include <algorithm>
#include <limits>

namespace talus {
namespace {

constexpr uint32_t unnumbered = std::numeric_limits<uint32_t>::max();

template <class T>
void gather(std::vector<T>& values, const std::vector<uint32_t>& order) {
  if (values.empty()) return;
  std::vector<T> gathered(order.size());
  for (size_t i = 0; i < order.size(); ++i) gathered[i] = values[order[i]];
  values = std::move(gathered);
}

bool on_rim(uint16_t coordinate) { return coordinate == 0 || coordinate == tile_span; }

void list_edges(MeshTile& tile) {
  tile.edges = {};
  for (uint32_t i = 0; i < tile.vertex_count(); ++i) {
    if (on_rim(tile.u[i])) tile.edges[tile.u[i] == 0 ? 0 : 2].push_back(i);
    if (on_rim(tile.v[i])) tile.edges[tile.v[i] == 0 ? 1 : 3].push_back(i);
  }
}

}  // namespace

std::vector<glm::dvec3> vertex_positions(const MeshTile& tile, const Box2& box) {
  std::vector<glm::dvec3> positions(tile.vertex_count());
  if (tile.lattice) {
    const Lattice& lattice = *tile.lattice;
    for (size_t i = 0; i < positions.size(); ++i) {
      positions[i] =
          glm::dvec3(lattice.origin + glm::i64vec3(lattice.offsets[i])) / lattice.steps_per_metre;
    }
    return positions;
  }
  const glm::dvec3 low(box.low, tile.lowest);
  const glm::dvec3 size = glm::dvec3(box.high, tile.highest) - low;
  for (size_t i = 0; i < positions.size(); ++i) {
    positions[i] = low + size * (glm::dvec3(tile.u[i], tile.v[i], tile.h[i]) / double{tile_span});
  }
  return positions;
}

void order_vertices(MeshTile& tile) {
  std::vector<uint32_t> numbers(tile.vertex_count(), unnumbered);
  std::vector<uint32_t> order(tile.vertex_count() + 1);
  uint32_t count = 0;
  for (uint32_t& index : tile.indices) {
    order[count] = index;
    const uint32_t number = std::min(numbers[index], count);
    numbers[index] = number;
    index = number;
    count += static_cast<uint32_t>(index == count);
  }
  order.resize(count);
  if (order.size() == 65536) {
    // An unused twin of an inner vertex changes neither the surface nor the edge lists.
    const auto inner = std::ranges::find_if(
        order, [&](uint32_t i) { return !on_rim(tile.u[i]) && !on_rim(tile.v[i]); });
    const uint32_t twin = inner != order.end() ? *inner : order.front();
    order.push_back(twin);
  }
  gather(tile.u, order);
  gather(tile.v, order);
  gather(tile.h, order);
  gather(tile.normals, order);
  gather(tile.materials, order);
  if (tile.lattice) gather(tile.lattice->offsets, order);
  list_edges(tile);
}

}  // namespace talus
