#include <cmath>

#include "runtime/selection/mesh_selection.h"
#include "runtime/streaming/buffers.h"
#include "runtime/streaming/residency.h"
#include "runtime/terrain/batch.h"
#include "runtime/terrain/terrain_data.h"
#include "talus/runtime/streaming.h"

namespace talus {
namespace {

/// With skirts, and the grid for drawn heights.
uint64_t likely_mesh_bytes(const TileEntry& entry) {
  return sizeof(HeldMesh) + 32 * uint64_t{entry.count} + TriangleGrid::likely_bytes(entry.count);
}

}  // namespace

struct MeshStream::State {
  State(Terrain streamed, const StreamOptions& options)
      : terrain(std::move(streamed)),
        ground(terrain.data().need_mesh()),
        residency(options, [source = terrain, buffers = options.buffers](TileKey key) {
          auto held = std::make_shared<HeldMesh>(load_mesh(source, key, buffers));
          return Residency::Loaded{
              held, sizeof(HeldMesh) + held->bytes() + (held->grid ? held->grid->bytes() : 0)};
        }) {}

  void select(const View& view) {
    drawn.clear();
    split.clear();
    const auto ready = [&](const MeshCandidate& tile) {
      return residency.want(tile.key, tile.distance, likely_mesh_bytes(ground.index()[tile.node]));
    };
    MeshSelection(terrain, view)
        .run(
            ready, [&](const MeshCandidate& tile) { split.push_back(tile.node); },
            [&](const MeshCandidate& tile) { drawn.push_back(tile); });
    std::ranges::sort(split);
    std::ranges::sort(drawn, {}, &MeshCandidate::distance);
    tiles.resize(drawn.size());
    std::ranges::transform(drawn, tiles.begin(), &MeshCandidate::key);
  }

  /// Of the tiles that touch the point at or below `node`, the first that has ground there.
  [[nodiscard]] double height_under(int node, glm::dvec2 point) const {
    const TileTree& tree = ground.tree();
    if (node == TileTree::none) return no_ground;
    const TileKey key = tree.index()[node].key;
    if (!tree.box(key).grown(ground.slack()).contains(point)) return no_ground;
    if (std::ranges::binary_search(split, node)) {
      for (const int child : tree.children(node)) {
        if (const double height = height_under(child, point); !std::isnan(height)) return height;
      }
      // On the globe, a quadrant with no tile is drawn from this one.
      if (!tree.on_globe()) return no_ground;
    }
    const auto* held = static_cast<const HeldMesh*>(residency.find(key));
    return held != nullptr && held->grid ? held->grid->height(point) : no_ground;
  }

  Terrain terrain;
  const MeshSurface& ground;
  Residency residency;
  std::vector<MeshCandidate> drawn;
  /// The nodes that their children replace.
  std::vector<int> split;
  std::vector<TileKey> tiles;
  StreamUpdate<MeshBuffers> result;
};

MeshStream::MeshStream(Terrain terrain, const StreamOptions& options)
    : state_(std::make_unique<State>(std::move(terrain), options)) {}
MeshStream::MeshStream(MeshStream&&) noexcept = default;
MeshStream& MeshStream::operator=(MeshStream&&) noexcept = default;
MeshStream::~MeshStream() = default;

const StreamUpdate<MeshBuffers>& MeshStream::update(const View& view) {
  state_->residency.update<HeldMesh>(state_->result, [&] { state_->select(view); });
  return state_->result;
}

void MeshStream::confirm(TileKey key) { state_->residency.confirm(key); }
const Terrain& MeshStream::terrain() const { return state_->terrain; }
std::span<const TileKey> MeshStream::tiles() const { return state_->tiles; }

std::optional<double> MeshStream::drawn_height(glm::dvec2 point) const {
  const Placement& placement = state_->terrain.placement();
  const glm::dvec2 own = state_->ground.wrapped(placement.to_own({point, 0}));
  for (const int root : state_->ground.tree().roots()) {
    const double height = state_->height_under(root, own);
    if (!std::isnan(height)) return placement.to_world({own, height}).z;
  }
  return std::nullopt;
}

void MeshStream::drawn_heights(std::span<const glm::dvec2> points,
                               std::span<double> answers) const {
  check_batch(points.size(), answers.size());
  for (size_t i = 0; i < points.size(); ++i)
    answers[i] = drawn_height(points[i]).value_or(no_ground);
}

}  // namespace talus
