#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "imagery/drawing/canvas.h"
#include "imagery/drawing/light.h"
#include "store/tile_store.h"
#include "talus/core/summary.h"

namespace talus {

/// Imagery on any regular grid in a terrain's own coordinates. Copies share their sources. Safe to
/// use from several threads.
class GroundColours {
 public:
  /// From the terrain's imagery layer. Nothing if it has none.
  [[nodiscard]] static std::optional<GroundColours> of_layer(
      const std::shared_ptr<const TileStore>& store);
  /// From files, folders, zips or URLs, read as `talus imagery` reads them. Throws an Error if they
  /// cannot be read or miss the terrain.
  [[nodiscard]] static GroundColours of_pictures(std::span<const std::string> pictures,
                                                 const TileStore& terrain, Summary& summary);

  /// The box round the pictures.
  [[nodiscard]] const Box2& extent() const { return extent_; }
  /// The side of the finest pixels, in metres.
  [[nodiscard]] double pixel_size() const { return pixel_size_; }

  /// `size` pixels that fill `box` to its edges, with the northern row first. Each is the average
  /// of its ground in linear light, and its alpha is the share that pictures cover. It needs little
  /// memory beside the result.
  [[nodiscard]] Picture sample(const Box2& box, glm::ivec2 size) const;

 private:
  GroundColours() = default;

  std::function<imaging::LightImage(const imaging::Canvas&)> draw_;
  Box2 extent_;
  double pixel_size_ = 0;
  bool is_in_degrees_ = false;
};

}  // namespace talus
