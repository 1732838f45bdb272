#pragma once

#include <glm/vec3.hpp>
#include <vector>

#include "store/tile_store.h"
#include "talus/runtime/splat.h"

namespace talus {

/// A terrain's paint as colours. A layer with a texture has that texture's mean colour.
class PaintPictures {
 public:
  /// Warns of textures that cannot be read, whose layers keep their own colours.
  PaintPictures(Splatmaps splat, const TileStore& store, Summary& summary);

  /// A PNG file with a pixel for each of `side` by `side` samples of a tile, from `first` on.
  [[nodiscard]] Bytes picture(TileKey key, glm::ivec2 first, int side) const;

 private:
  Splatmaps splat_;
  /// Linear.
  std::vector<glm::vec3> colours_;
};

}  // namespace talus
