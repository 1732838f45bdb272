#include "any_stream.h"

#include "loading.h"

namespace talus::c {

StreamUpdate<HeightBuffers> WaterStream::update(const View& view) {
  source_.follow(view.eye);
  selector_.select(source_, view);
  return {.settled = true};
}

void WaterStream::drawn_heights(std::span<const glm::dvec2> points,
                                std::span<double> answers) const {
  for (size_t i = 0; i < points.size(); ++i)
    answers[i] = selector_.drawn_height(source_, points[i]).value_or(no_answer);
}

talus_update AnyStream::advance(const View& view) {
  talus_update update{};
  std::visit([&](auto& stream) { list_changes(stream.update(view), update); }, stream_);
  updated_ = true;
  if (const auto* mesh = std::get_if<MeshStream>(&stream_)) {
    pack_keys(mesh->tiles(), drawn_tiles_);
    update.tiles = drawn_tiles_.data();
    update.tile_count = drawn_tiles_.size();
  } else {
    list_patches(update);
  }
  return update;
}

template <class Buffers>
void AnyStream::list_changes(const StreamUpdate<Buffers>& changes, talus_update& update) {
  pack_keys(changes.left, left_);
  arrived_.assign(changes.arrived.begin(), changes.arrived.end());
  changed_.assign(changes.changed.begin(), changes.changed.end());
  failures_ = changes.failed;
  arrived_tiles_.clear();
  for (const AnyTile& tile : arrived_) arrived_tiles_.push_back(tile_of(tile));
  update.left = left_.data();
  update.left_count = left_.size();
  update.arrived = arrived_tiles_.data();
  update.arrived_count = arrived_tiles_.size();
  update.failure = failures_.empty() ? nullptr : failures_.front().message.c_str();
  update.over_budget = changes.over_budget;
  update.settled = changes.settled;
  info_ = {.resident_bytes = changes.resident_bytes,
           .changed_count = changed_.size(),
           .failure_count = failures_.size(),
           .retrying_count = static_cast<size_t>(changes.retrying)};
}

void AnyStream::list_patches(talus_update& update) {
  const PatchSelector& selector = selection();
  const auto* ground = std::get_if<HeightStream>(&stream_);
  patches_.clear();
  for (const Patch& drawn : selector.patches()) {
    const PatchTexels texels =
        ground != nullptr ? patch_texels(ground->terrain(), drawn) : PatchTexels{};
    const MorphBand band = selector.band(drawn.lod);
    patches_.push_back({texels.tile.packed(),
                        {drawn.first.x, drawn.first.y},
                        drawn.lod,
                        {texels.first.x, texels.first.y},
                        texels.step,
                        drawn.coarser_edges,
                        band.start,
                        band.scale});
  }
  update.patches = patches_.data();
  update.patch_count = patches_.size();
  put(update.origin, selector.grid().origin);
  put(update.spacing, selector.grid().spacing);
  put(update.quads, selector.grid().quads);
  info_.ranges = selector.ranges().data();
  info_.range_count = selector.ranges().size();
}

void AnyStream::confirm(TileKey key) {
  std::visit([&](auto& stream) { stream.confirm(key); }, stream_);
}

void AnyStream::set_transition(Transition transition) {
  if (auto* ground = std::get_if<HeightStream>(&stream_)) return ground->set_transition(transition);
  if (auto* water = std::get_if<WaterStream>(&stream_)) return water->set_transition(transition);
  throw Misuse("a stream of mesh tiles has no patches");
}

void AnyStream::heights(std::span<const glm::dvec2> points, std::span<double> answers) const {
  std::visit([&](const auto& stream) { stream.drawn_heights(points, answers); }, stream_);
}

const PatchSelector& AnyStream::selection() const {
  if (!updated_) throw Misuse("the stream has not been updated yet");
  if (const auto* ground = std::get_if<HeightStream>(&stream_)) return ground->selection();
  if (const auto* water = std::get_if<WaterStream>(&stream_)) return water->selection();
  throw Misuse("a stream of mesh tiles has no patches");
}

const Patch& AnyStream::patch(size_t index) const {
  if (index >= selection().patches().size()) throw Misuse("there is no such patch");
  return selection().patches()[index];
}

void AnyStream::vertices(size_t index, glm::dvec3* positions, size_t capacity) const {
  const Patch& drawn = patch(index);
  const auto* ground = std::get_if<HeightStream>(&stream_);
  const int side = selection().options().patch_quads + 1;
  auto position = room_for(side * side, positions, capacity).begin();
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      *position++ = ground != nullptr ? ground->vertex(drawn, {x, y})
                                      : std::get<WaterStream>(stream_).vertex(drawn, {x, y});
    }
  }
}

SeamSide AnyStream::seam_side() const {
  const auto* ground = std::get_if<HeightStream>(&stream_);
  if (ground == nullptr || !updated_)
    throw Misuse("a seam needs two streams of heightfields that have been updated");
  return SeamSide(*ground);
}

const VertexBlocks& AnyStream::blocks(int limit) {
  if (!blocks_ || block_limit_ != limit) {
    blocks_ = VertexBlocks(selection().grid(), selection().options().patch_quads, limit);
    block_limit_ = limit;
  }
  return *blocks_;
}

}  // namespace talus::c
