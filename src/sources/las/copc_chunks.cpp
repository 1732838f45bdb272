#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "sources/las/laz_chunks.h"

namespace talus {
namespace {

constexpr size_t copc_info_size = 160;
constexpr size_t copc_entry_size = 32;
constexpr uint64_t most_copc_entries = 4'000'000;
constexpr int32_t deepest_copc_level = 31;

struct CopcPage {
  uint64_t start;
  uint64_t size;
};

class CopcTree {
 public:
  CopcTree(const uint8_t* info, const LasLayout& layout, const LazScheme& scheme)
      : layout_(layout),
        scheme_(scheme),
        side_(2 * las_field<double>(info, 24)),
        corner_(glm::dvec2(las_field<double>(info, 0), las_field<double>(info, 8)) - side_ / 2),
        pages_{{las_field<uint64_t>(info, 40), las_field<uint64_t>(info, 48)}} {
    if (!(side_ >= 0) || !std::isfinite(side_ + corner_.x + corner_.y))
      fail_tree("has no proper centre and size");
  }

  std::vector<LazChunk> read(LasInput& input) {
    const uint64_t end = std::max(layout_.points_end, layout_.records.back().end());
    std::set<uint64_t> seen;
    uint64_t entries_left = std::min(most_copc_entries, end / copc_entry_size);
    // Parsing a page adds its children.
    while (seen.size() < pages_.size()) {
      const CopcPage page = pages_[seen.size()];
      if (page.start > end || page.size > end - page.start || page.size % copc_entry_size != 0)
        fail_tree(fmt::format("has a page of {} bytes at byte {}", page.size, page.start));
      if (!seen.insert(page.start).second) fail_tree("leads back to one of its own pages");
      if (page.size / copc_entry_size > entries_left) fail_tree("has too many nodes");
      entries_left -= page.size / copc_entry_size;
      const Bytes bytes = input.read(page.start, page.size);
      for (size_t at = 0; at < bytes.size(); at += copc_entry_size) parse_entry(bytes.data() + at);
    }
    put_in_order();
    return std::move(chunks_);
  }

 private:
  [[noreturn]] void fail_tree(std::string_view what) const {
    fail_damaged_las(layout_.path, fmt::format("its COPC hierarchy {}", what));
  }

  /// Within the header's bounds, even where rounding puts the node just outside them.
  [[nodiscard]] Box2 node_bounds(const uint8_t* entry) const {
    const auto level = las_field<int32_t>(entry, 0);
    if (level < 0 || level > deepest_copc_level)
      fail_tree(fmt::format("has a node at level {}", level));
    const glm::dvec2 place(las_field<int32_t>(entry, 4), las_field<int32_t>(entry, 8));
    const double side = std::ldexp(side_, -level);
    const glm::dvec2 low(layout_.bounds.low);
    const glm::dvec2 high(layout_.bounds.high);
    return {glm::clamp(corner_ + place * side, low, high),
            glm::clamp(corner_ + (place + 1.0) * side, low, high)};
  }

  void parse_entry(const uint8_t* entry) {
    const auto start = las_field<uint64_t>(entry, 16);
    const auto size = las_field<uint32_t>(entry, 24);
    const auto count = las_field<int32_t>(entry, 28);
    if (count == -1 && size > 0) pages_.push_back({start, size});
    if (count == -1 || count == 0) return;
    if (count < 0 || start < scheme_.chunks_start || start > scheme_.chunks_end ||
        size > scheme_.chunks_end - start || size < layout_.point_size) {
      fail_tree(fmt::format("has a node of {} points in {} bytes at byte {}", count, size, start));
    }
    chunks_.push_back({start, size, 0, static_cast<uint64_t>(count), node_bounds(entry)});
  }

  void put_in_order() {
    std::ranges::sort(chunks_, {}, &LazChunk::start);
    uint64_t end = 0;
    uint64_t total = 0;
    for (LazChunk& chunk : chunks_) {
      if (chunk.start < end) fail_tree("has nodes that share their bytes");
      end = chunk.start + chunk.size;
      chunk.first = total;
      total += chunk.count;
    }
    if (total != layout_.point_count) {
      fail_tree(
          fmt::format("holds {} points, but its header counts {}", total, layout_.point_count));
    }
  }

  const LasLayout& layout_;
  const LazScheme& scheme_;
  double side_;
  glm::dvec2 corner_;
  std::vector<CopcPage> pages_;
  std::vector<LazChunk> chunks_;
};

}  // namespace

bool is_copc(const LasLayout& layout, const LazScheme& scheme) {
  const LasRecord* info = layout.find("copc", 1);
  return info != nullptr && info->data_size >= copc_info_size && layout.has_wide_points() &&
         scheme.chunk_points == LazScheme::varying;
}

std::vector<LazChunk> read_copc_chunks(LasInput& input, const LasLayout& layout,
                                       const LazScheme& scheme) {
  if (layout.point_count == 0) return {};
  const Bytes info = input.read(layout.find("copc", 1)->data_start(), copc_info_size);
  return CopcTree(info.data(), layout, scheme).read(input);
}

}  // namespace talus
