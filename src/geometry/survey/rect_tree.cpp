#include "geometry/survey/rect_tree.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <glm/common.hpp>

namespace talus {

RectTree::RectTree(std::span<const LatticeRect> rects)
    : first_leaf_(std::bit_ceil((rects.size() + leaf_size - 1) / leaf_size)) {
  std::vector<std::pair<uint64_t, uint32_t>> order(rects.size());
  for (uint32_t i = 0; i < rects.size(); ++i) {
    order[i] = {z_order_of(rects[i].low + rects[i].high), i};
  }
  std::ranges::sort(order);
  for (const auto& entry : order) items_.push_back(entry.second);

  nodes_.assign(2 * first_leaf_, {glm::ivec2(lattice_reach), glm::ivec2(-lattice_reach)});
  const auto widen_node = [&](size_t node, const LatticeRect& part) {
    nodes_[node] = {glm::min(nodes_[node].low, part.low), glm::max(nodes_[node].high, part.high)};
  };
  for (size_t i = 0; i < items_.size(); ++i) {
    widen_node(first_leaf_ + i / leaf_size, rects[items_[i]]);
  }
  for (size_t node = nodes_.size() - 1; node > 1; --node) widen_node(node / 2, nodes_[node]);
}

void RectTree::along(glm::ivec2 from, glm::ivec2 to, int margin,
                     std::vector<uint32_t>& found) const {
  found.clear();
  const LatticeRect bounds = rect_between(from, to).grown(margin);
  const int64_t dx = to.x - from.x;
  const int64_t dy = to.y - from.y;
  const auto straddles = [&](const LatticeRect& rect) {
    const glm::ivec2 twice_centre = (rect.low - from) + (rect.high - from);
    const glm::ivec2 size = rect.high - rect.low + 2 * margin;
    return std::abs(dx * twice_centre.y - dy * twice_centre.x) <=
           std::abs(dx) * size.y + std::abs(dy) * size.x;
  };
  std::array<uint32_t, 40> waiting{1};
  for (size_t count = 1; count > 0;) {
    const uint32_t node = waiting[--count];
    if (!bounds.intersects(nodes_[node]) || !straddles(nodes_[node])) continue;
    if (node >= first_leaf_) {
      for (const uint32_t item : items_of(node)) found.push_back(item);
    } else {
      waiting[count++] = 2 * node + 1;
      waiting[count++] = 2 * node;
    }
  }
}

std::span<const uint32_t> RectTree::items_of(size_t leaf) const {
  const size_t first = std::min((leaf - first_leaf_) * leaf_size, items_.size());
  return std::span(items_).subspan(first, std::min(leaf_size, items_.size() - first));
}

double RectTree::squared_distance(size_t node, glm::ivec2 point) const {
  const glm::dvec2 gap = glm::max(glm::max(nodes_[node].low - point, point - nodes_[node].high), 0);
  return gap.x * gap.x + gap.y * gap.y;
}

}  // namespace talus
