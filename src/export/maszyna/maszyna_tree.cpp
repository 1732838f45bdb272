#include "export/maszyna/maszyna_tree.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "core/fail.h"
#include "core/progress.h"
#include "schedule/parallel.h"

namespace talus {
namespace {

using PyramidNodes = std::vector<const MeshPyramid::Node*>;

/// The simulator ignores any level below this.
constexpr int last_maszyna_level = 15;
constexpr double most_maszyna_leaves = 1 << 24;

/// About how many tiles `level` has, once the leaves above it are cut down to it.
double tiles_when_cut(const PyramidNodes& leaves, int level) {
  double count = 0;
  for (const MeshPyramid::Node* leaf : leaves)
    count += std::ldexp(1.0, 2 * (level - leaf->entry.key.level));
  return count;
}

uint64_t most_triangles_when_joined(const PyramidNodes& leaves, int level) {
  std::map<TileKey, uint64_t> counts;
  uint64_t most = 0;
  for (const MeshPyramid::Node* leaf : leaves) {
    if (leaf->entry.key.level > level)
      most = std::max(most, counts[leaf->entry.key.ancestor(level)] += leaf->entry.count);
  }
  return most;
}

/// The cook's own depth, as a rule.
int level_for_leaves(const MeshPyramid& pyramid, const PyramidNodes& leaves) {
  // The simulator's own cook makes no wider leaves.
  constexpr double widest = 1024;
  const auto side = [&pyramid](int level) { return pyramid.box({level, 0, 0}).size().x; };
  int level = std::min(pyramid.depth(), last_maszyna_level);

  // Wider ones may be too coarse in 15 bits to hold what the cook kept.
  constexpr double most_for_precision = 16384;
  double error = 0;
  for (const MeshPyramid::Node* leaf : leaves) error = std::max<double>(error, leaf->entry.error);
  const int cooked = level;
  while (level < last_maszyna_level && side(level) > widest && side(level) / tile_span > error &&
         tiles_when_cut(leaves, level + 1) <= most_for_precision) {
    ++level;
  }
  if (level > cooked) return level;

  // A few detailed places would multiply the tiles everywhere else, unless their leaves are joined.
  constexpr uint64_t most_triangles = 65536;
  const double few_enough = std::max(1024.0, 8.0 * static_cast<double>(leaves.size()));
  while (level > 0 && tiles_when_cut(leaves, level) > few_enough && side(level - 1) <= widest &&
         most_triangles_when_joined(leaves, level - 1) <= most_triangles) {
    --level;
  }
  return level;
}

void append_mesh(TerrainMesh& mesh, const TerrainMesh& more) {
  const auto first = static_cast<uint32_t>(mesh.positions.size());
  for (const uint32_t index : more.indices) mesh.indices.push_back(first + index);
  mesh.positions.insert(mesh.positions.end(), more.positions.begin(), more.positions.end());
  mesh.normals.insert(mesh.normals.end(), more.normals.begin(), more.normals.end());
  mesh.materials.insert(mesh.materials.end(), more.materials.begin(), more.materials.end());
}

double power_of_two_above(double value) { return std::ldexp(2.0, std::ilogb(value)); }

}  // namespace

MaszynaTree::MaszynaTree(const MeshPyramid& pyramid, const RunOptions& run) : pyramid_(pyramid) {
  const PyramidNodes leaves = pyramid.cover({});
  deepest_ = level_for_leaves(pyramid, leaves);
  if (const double count = tiles_when_cut(leaves, deepest_); count > most_maszyna_leaves) {
    fail(
        "{}: MaSzyna needs all its ground in tiles of one size, which would be about {:.0f}, and "
        "the limit is {:.0f}. Cook it with a larger --max-error, or smaller --bounds.",
        pyramid.store().name(), count, most_maszyna_leaves);
  }
  for (const MeshPyramid::Node& node : pyramid.nodes()) {
    if (node.entry.key.level < deepest_)
      branches_.push_back({node.entry.key, {&node}, !pyramid.children(node).empty()});
  }
  std::map<TileKey, PyramidNodes> joined;
  for (const MeshPyramid::Node* leaf : leaves) {
    if (leaf->entry.key.level >= deepest_)
      joined[leaf->entry.key.ancestor(deepest_)].push_back(leaf);
  }
  for (auto& [key, nodes] : joined) branches_.push_back({key, std::move(nodes)});
  choose_height_steps(run);
}

double MaszynaTree::position_step(int level) const {
  return pyramid_.box({level, 0, 0}).size().x / tile_span;
}

void MaszynaTree::visit(size_t branch, const std::function<void(const Tile&)>& see) const {
  const auto& [key, nodes, is_simplified] = branches_[branch];
  TerrainMesh mesh;
  for (const MeshPyramid::Node* node : nodes) append_mesh(mesh, pyramid_.read(*node));
  if (is_simplified) return see({key, mesh, &nodes.front()->entry});
  cut_down(key, mesh, see);
}

void MaszynaTree::cut_down(TileKey key, const TerrainMesh& mesh,
                           const std::function<void(const Tile&)>& see) const {
  if (mesh.indices.empty()) return;
  see({key, mesh});
  if (key.level == deepest_) return;
  const std::array<TerrainMesh, 4> parts = quarters(mesh, pyramid_.box(key.child(0)).high);
  for (int quadrant = 0; quadrant < 4; ++quadrant)
    cut_down(key.child(quadrant), parts[quadrant], see);
}

void MaszynaTree::choose_height_steps(const RunOptions& run) {
  std::vector<double> ranges(deepest_ + 1);
  for (const MeshPyramid::Node& node : pyramid_.nodes()) {
    const TileEntry& entry = node.entry;
    if (entry.key.level > deepest_) break;
    ranges[entry.key.level] =
        std::max(ranges[entry.key.level], double{entry.highest} - entry.lowest);
  }
  // The index says nothing of the tiles that are cut.
  std::mutex mutex;
  Progress progress(run, "Measuring", static_cast<double>(branches_.size()));
  const auto measure = [&](const Tile& tile) {
    Box3 bounds;
    for (const glm::dvec3& position : tile.mesh.positions) bounds.add(position);
    const std::scoped_lock lock(mutex);
    ranges[tile.key.level] = std::max(ranges[tile.key.level], bounds.size().z);
  };
  parallel_for(branches_.size(), run, [&](size_t i) {
    if (!branches_[i].is_simplified && branches_[i].key.level < deepest_) visit(i, measure);
    progress.advance();
  });

  // With powers of two, the floats that hold a tile's range of heights are exact.
  const TileEntry& root = pyramid_.nodes().front().entry;
  const double farthest = std::max({std::abs(root.lowest), std::abs(root.highest), 4096.0F});
  const double least = power_of_two_above(farthest) / (1 << 23);
  constexpr double usable_codes = tile_span - 4;
  room_below_ = position_step(0) + 4 * ranges[0] / usable_codes + 2 * least;
  for (const double range : ranges)
    height_steps_.push_back(
        std::max(least, power_of_two_above((range + room_below_) / usable_codes)));
}

}  // namespace talus
