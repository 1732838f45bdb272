#include "runtime/selection/placed_heightfield.h"
#include "runtime/streaming/buffers.h"
#include "runtime/streaming/height_revision.h"
#include "runtime/streaming/residency.h"
#include "runtime/terrain/batch.h"
#include "runtime/terrain/terrain_data.h"
#include "talus/runtime/streaming.h"

namespace talus {

/// The PatchSource of the tiles that a stream holds. Asking whether a node is ready asks for its
/// tile.
class StreamedHeights {
 public:
  StreamedHeights(Terrain terrain, const StreamOptions& options,
                  std::span<const Terrain> neighbours)
      : terrain_(std::move(terrain)),
        neighbours_(neighbours.begin(), neighbours.end()),
        seams_(heightfield_seams(terrain_, neighbours)),
        tiles_(terrain_.data().need_heightfield().tiles()),
        ground_(*terrain_.data().heightfield),
        buffers_(options.buffers),
        grid_(heightfield_grid(terrain_)),
        tile_bytes_(most_bytes(options.buffers)),
        residency_(options, [terrain = terrain_, buffers = options.buffers](TileKey key) {
          auto held = std::make_shared<HeldHeights>(load_heights(terrain, key, buffers));
          return Residency::Loaded{held, held->held_bytes()};
        }) {}

  [[nodiscard]] const Terrain& terrain() const { return terrain_; }
  [[nodiscard]] Residency& residency() { return residency_; }
  void look_from(const glm::dvec3& eye) { eye_ = eye; }

  /// Brings every held tile to the latest edits. Loads have been collected by now, so none is
  /// newer.
  void take_in_edits() {
    if (ground_.field().version() == 0) return;
    ground_ = ground_.field().now();
    residency_.revise([&](const Residency::Loaded& loaded) -> Residency::Loaded {
      const auto& old = *static_cast<const HeldHeights*>(loaded.tile.get());
      if (old.edits.version == ground_.version()) return loaded;
      const auto next = revised_heights(terrain_, buffers_, ground_, old);
      if (!next) return {loaded.tile, old.held_bytes()};
      if (residency_.is_unreported(old.key)) {
        next->changed_first = all_texels.first;
        next->changed_size = all_texels.size();
      }
      return {next, next->held_bytes()};
    });
  }

  [[nodiscard]] PatchGrid grid() const { return grid_; }
  [[nodiscard]] const PatchSeams& seams() const { return seams_; }

  [[nodiscard]] bool ready(const PatchNode& node) const {
    const TileKey key = tile_of(tiles_, node);
    if (ground_.range(key).empty()) return true;
    const double quads = height_tile_quads << (tiles_.depth - key.level);
    const Box2 box =
        tile_box({grid_.origin, grid_.origin + grid_.spacing * quads}, {0, key.x, key.y});
    const double distance = glm::distance(glm::clamp(eye_, box.low, box.high), eye_);
    return residency_.want(key, distance, tile_bytes_);
  }

  [[nodiscard]] HeightRange heights(const PatchNode& node) const {
    const HeldHeights* tile = held(tile_of(tiles_, node));
    return tile == nullptr ? HeightRange{} : node_heights(terrain_, tile->edits.ranges, node);
  }

  [[nodiscard]] double largest_span(const PatchNode& node) const {
    // Another thread may have flattened the ground since this update began.
    return std::max(largest_node_span(terrain_, neighbours_, node),
                    ground_node_span(ground_, terrain_.placement(), node));
  }

  [[nodiscard]] double height(const PatchNode& node, glm::ivec2 sample) const {
    const HeldHeights* tile = held(tile_of(tiles_, node));
    if (tile == nullptr) return no_ground;
    const glm::ivec2 texel = texel_of(tiles_, tile->key, sample);
    return terrain_.placement().offset.z + tile->heights[texel.y * HeightBuffers::side + texel.x];
  }

 private:
  [[nodiscard]] const HeldHeights* held(TileKey key) const {
    return static_cast<const HeldHeights*>(residency_.find(key));
  }

  [[nodiscard]] uint64_t most_bytes(const BufferOptions& options) const {
    const uint64_t sample = sizeof(float) + (options.normals ? sizeof(glm::i8vec4) : 0) +
                            (options.splat ? terrain_.materials().size() : 0);
    return sizeof(HeldHeights) + sample * HeightBuffers::side * HeightBuffers::side;
  }

  Terrain terrain_;
  std::vector<Terrain> neighbours_;
  PatchSeams seams_;
  const HeightTiles& tiles_;
  /// What the held tiles show.
  GroundSnapshot ground_;
  BufferOptions buffers_;
  PatchGrid grid_;
  uint64_t tile_bytes_;
  glm::dvec2 eye_{0};
  mutable Residency residency_;
};

struct HeightStream::State {
  PatchSelector selector;
  StreamedHeights source;
  StreamUpdate<HeightBuffers> result;
};

HeightStream::HeightStream(Terrain terrain, const StreamOptions& options, PatchOptions patches,
                           std::span<const Terrain> neighbours)
    : state_(new State{
          PatchSelector(std::move(patches)), {std::move(terrain), options, neighbours}, {}}) {}
HeightStream::HeightStream(HeightStream&&) noexcept = default;
HeightStream& HeightStream::operator=(HeightStream&&) noexcept = default;
HeightStream::~HeightStream() = default;

const StreamUpdate<HeightBuffers>& HeightStream::update(const View& view) {
  State& state = *state_;
  state.source.look_from(view.eye);
  bool is_current = false;
  state.source.residency().update<HeldHeights>(state.result, [&] {
    if (!std::exchange(is_current, true)) state.source.take_in_edits();
    state.selector.select(state.source, view);
  });
  return state.result;
}

void HeightStream::confirm(TileKey key) { state_->source.residency().confirm(key); }

void HeightStream::set_transition(Transition transition) {
  state_->selector.set_transition(transition);
}

const Terrain& HeightStream::terrain() const { return state_->source.terrain(); }
const PatchSelector& HeightStream::selection() const { return state_->selector; }

glm::dvec3 HeightStream::vertex(const Patch& patch, glm::ivec2 v) const {
  return state_->selector.vertex(state_->source, patch, v);
}

std::optional<double> HeightStream::drawn_height(glm::dvec2 point) const {
  return state_->selector.drawn_height(state_->source, point);
}

void HeightStream::drawn_heights(std::span<const glm::dvec2> points,
                                 std::span<double> answers) const {
  check_batch(points.size(), answers.size());
  for (size_t i = 0; i < points.size(); ++i)
    answers[i] = drawn_height(points[i]).value_or(no_ground);
}

}  // namespace talus
