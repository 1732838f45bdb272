#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "sources/stack/loaded_ground.h"

namespace talus::globe {

/// The points of clouds that lie within a few steps of a tile's border. No vertex inside the tile
/// can stand for them, so the border itself must.
class BorderPoints {
 public:
  /// For the borders of tiles from the level `first` to `last`.
  BorderPoints(int first, int last) : first_(first), last_(last) {}

  void add(const PixelRun& run);
  /// The points beside a tile's side, as the fraction of the way along it and a height, in order.
  [[nodiscard]] std::vector<glm::dvec2> along(int level, const Box2& line) const;

 private:
  int first_;
  int last_;
  /// By level, by the axis that crosses the line and by the line's number: the other coordinate of
  /// each point, and its height.
  std::map<std::tuple<int, int, int64_t>, std::vector<glm::dvec2>> points_;
};

}  // namespace talus::globe
