#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "imagery/drawing/canvas.h"
#include "imagery/drawing/light.h"
#include "sources/raster/warp.h"
#include "store/tile_store.h"
#include "talus/runtime/imagery.h"

namespace talus::imaging {

/// Draws an archive's imagery layer on other pixels than its own. Safe to use from several threads.
class LayerDrawing {
 public:
  /// The terrain must have the layer.
  explicit LayerDrawing(const std::shared_ptr<const TileStore>& store);

  [[nodiscard]] const Imagery& layer() const { return layer_; }

  /// Draws `part` of the canvas from the level that suits its pixels. `to_terrain` takes the
  /// canvas's positions to the terrain's, and is null if they are the same.
  [[nodiscard]] LightImage draw(const Canvas& canvas, const Window& part,
                                const Warp::Map& to_terrain = nullptr) const;
  /// The pixels of any key, enlarged from a coarser tile if need be. Null where there are none.
  [[nodiscard]] std::shared_ptr<const Picture> tile(TileKey key) const;

 private:
  [[nodiscard]] Picture decode(TileKey key) const;
  [[nodiscard]] Picture enlarge(TileKey coarser, TileKey key) const;

  std::string name_;
  Imagery layer_;
  ImageryGrid grid_;
  mutable std::mutex mutex_;
  /// The most recently used comes first.
  mutable std::deque<std::pair<TileKey, std::shared_ptr<const Picture>>> decoded_;
};

}  // namespace talus::imaging
