#pragma once

#include <optional>
#include <set>

#include "talus/runtime/edits.h"
#include "talus/runtime/tile_buffers.h"
#include "talus/runtime/tile_loader.h"

namespace talus::viewer {

/// Knows which tiles of a layer must be loaded again, because the ground under them was edited.
class EditWatch {
 public:
  /// Mesh tiles never change.
  explicit EditWatch(const Terrain& terrain) {
    if (terrain.surface() != Layer::height) return;
    editor_.emplace(terrain);
    version_ = editor_->version();
  }

  [[nodiscard]] bool has_edits() const { return version_ > 0; }
  /// The edits since the last call.
  [[nodiscard]] std::vector<EditedArea> take() {
    if (!editor_) return {};
    EditChanges changes = editor_->changes_since(version_);
    version_ = changes.version;
    return std::move(changes.areas);
  }

  /// Outdates the tiles of a level that reach within `margin` finest samples of an area. `above` is
  /// how many levels are finer.
  void outdate(const EditedArea& area, int level, int above, int margin) {
    const int quads = (HeightBuffers::side - 1) << above;
    const glm::ivec2 first = glm::max(area.samples.first - margin, 0) / quads;
    const glm::ivec2 last = (area.samples.first + area.samples.size + margin) / quads;
    for (int y = first.y; y <= last.y; ++y) {
      for (int x = first.x; x <= last.x; ++x) outdated_.insert({level, x, y});
    }
  }

  /// Loads a tile again if it is outdated. One that is on its way may be older than the edit, so it
  /// stays outdated until a load starts afresh.
  template <class Tile>
  void refresh(TileKey key, TileLoader<Tile>& loader) {
    if (!outdated_.contains(key) || !loader.would_start(key)) return;
    outdated_.erase(key);
    loader.request(key);
  }

 private:
  std::optional<TerrainEditor> editor_;
  uint64_t version_ = 0;
  std::set<TileKey> outdated_;
};

}  // namespace talus::viewer
