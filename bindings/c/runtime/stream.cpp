#include <glm/gtc/type_ptr.hpp>
#include <variant>
#include <vector>

#include "boundary.h"
#include "talus/runtime/streaming.h"

using namespace talus;
using namespace talus::c;

namespace {

talus_tile tile_of(const HeightBuffers& tile) {
  return {tile.key.packed(), tile.heights.data(),
          reinterpret_cast<const int8_t*>(tile.normals.data())};
}

talus_tile tile_of(const MeshBuffers& tile) {
  return {tile.key.packed(),
          nullptr,
          nullptr,
          {tile.origin.x, tile.origin.y, tile.origin.z},
          tile.positions.size(),
          reinterpret_cast<const float*>(tile.positions.data()),
          reinterpret_cast<const float*>(tile.normals.data()),
          tile.materials.empty() ? nullptr : tile.materials.data(),
          tile.indices.size(),
          tile.indices.data()};
}

/// Either kind of stream, and the arrays that its last update points to.
class AnyStream {
 public:
  explicit AnyStream(std::variant<HeightStream, MeshStream> stream) : stream_(std::move(stream)) {}

  talus_update advance(const View& view) {
    const std::scoped_lock lock(mutex_);
    talus_update update{};
    std::visit(
        [&](auto& stream) {
          list_changes(stream.update(view), update);
          list_drawn(stream, update);
        },
        stream_);
    return update;
  }

  void heights(std::span<const glm::dvec2> points, std::span<double> answers) {
    const std::scoped_lock lock(mutex_);
    std::visit([&](const auto& stream) { stream.drawn_heights(points, answers); }, stream_);
  }

 private:
  template <class Buffers>
  void list_changes(const StreamUpdate<Buffers>& changes, talus_update& update) {
    left_.clear();
    for (const TileKey key : changes.left) left_.push_back(key.packed());
    arrived_.clear();
    for (const auto& tile : changes.arrived) arrived_.push_back(tile_of(*tile));
    update.left = left_.data();
    update.left_count = left_.size();
    update.arrived = arrived_.data();
    update.arrived_count = arrived_.size();
    update.failure = changes.failed.empty() ? nullptr : changes.failed.front().message.c_str();
    update.over_budget = static_cast<int32_t>(changes.over_budget);
    update.settled = static_cast<int32_t>(changes.settled);
  }

  void list_drawn(const MeshStream& stream, talus_update& update) {
    tiles_.clear();
    for (const TileKey key : stream.tiles()) tiles_.push_back(key.packed());
    update.tiles = tiles_.data();
    update.tile_count = tiles_.size();
  }

  void list_drawn(const HeightStream& stream, talus_update& update) {
    const PatchSelector& selection = stream.selection();
    patches_.clear();
    for (const Patch& patch : selection.patches()) {
      const PatchTexels texels = patch_texels(stream.terrain(), patch);
      const MorphBand band = selection.band(patch.lod);
      patches_.push_back({texels.tile.packed(),
                          {patch.first.x, patch.first.y},
                          patch.lod,
                          {texels.first.x, texels.first.y},
                          texels.step,
                          patch.coarser_edges,
                          band.start,
                          band.scale});
    }
    update.patches = patches_.data();
    update.patch_count = patches_.size();
    for (int axis = 0; axis < 2; ++axis) {
      update.origin[axis] = selection.grid().origin[axis];
      update.spacing[axis] = selection.grid().spacing[axis];
      update.quads[axis] = selection.grid().quads[axis];
    }
  }

  std::mutex mutex_;
  std::variant<HeightStream, MeshStream> stream_;
  std::vector<talus_tile_key> left_;
  std::vector<talus_tile> arrived_;
  std::vector<talus_tile_key> tiles_;
  std::vector<talus_patch> patches_;
};

Handles<AnyStream>& streams() {
  static Handles<AnyStream> open;
  return open;
}

}  // namespace

talus_status talus_stream_open(talus_terrain terrain, const talus_stream_options* options,
                               talus_stream* stream) {
  return guarded([&] {
    talus_stream& result = required(stream, "stream") = {};
    const auto open = terrains().get(terrain.id);
    const talus_stream_options given = options_of(options);
    StreamOptions chosen;
    chosen.budget_bytes = or_default(given.budget_bytes, chosen.budget_bytes);
    chosen.arrivals_per_update = or_default(given.arrivals_per_update, chosen.arrivals_per_update);
    chosen.buffers.y_up = given.y_up != 0;
    PatchOptions patches;
    patches.patch_quads = or_default(given.patch_quads, patches.patch_quads);
    result.id =
        streams().add(open->surface() == Layer::mesh
                          ? std::make_shared<AnyStream>(MeshStream(*open, chosen))
                          : std::make_shared<AnyStream>(HeightStream(*open, chosen, patches)));
  });
}

talus_status talus_stream_close(talus_stream stream) {
  return guarded([&] { streams().remove(stream.id); });
}

talus_status talus_stream_update(talus_stream stream, const talus_view* view,
                                 talus_update* update) {
  return guarded([&] {
    check_size(required(view, "view"), "the view");
    // Before the update, whose arrivals would otherwise be lost.
    check_size(required(update, "update"), "the update");
    View camera =
        View::perspective(glm::make_vec3(view->eye), glm::make_vec3(view->forward),
                          glm::make_vec3(view->up), view->fov_y, glm::make_vec2(view->viewport));
    camera.lod_factor = or_default(view->lod_factor, camera.lod_factor);
    camera.pixel_error = or_default(view->pixel_error, camera.pixel_error);
    give(update, streams().get(stream.id)->advance(camera), "update");
  });
}

talus_status talus_stream_heights(talus_stream stream, const double* points, size_t count,
                                  double* heights, size_t capacity) {
  return guarded([&] {
    streams().get(stream.id)->heights(points_of(points, count), room_for(count, heights, capacity));
  });
}
