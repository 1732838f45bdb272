#include "sources/las/laz_chunks.h"

#include <fmt/core.h>

#include <algorithm>

#include "sources/las/laz_decoder.h"

namespace talus {
namespace {

constexpr uint64_t most_laz_chunks = 4'000'000;

[[noreturn]] void fail_laz_count(const LasLayout& layout) {
  fail_damaged_las(layout.path,
                   fmt::format("it is cut short, or its header is wrong: the header counts {} "
                               "points, but its chunks hold fewer",
                               layout.point_count));
}

uint32_t tabled_chunk_count(LasInput& input, const LasLayout& layout, const LazScheme& scheme) {
  const Bytes head = input.read(scheme.chunks_end, 8);
  const auto version = las_field<uint32_t>(head.data(), 0);
  const auto count = las_field<uint32_t>(head.data(), 4);
  const uint64_t room = (scheme.chunks_end - scheme.chunks_start) / layout.point_size + 1;
  if (version != 0 || count == 0 || count > std::min(room, most_laz_chunks)) {
    fail_damaged_las(layout.path, fmt::format("its chunk table claims version {} and {} chunks",
                                              version, count));
  }
  return count;
}

std::vector<LazChunk> tabled_laz_chunks(LasInput& input, const LasLayout& layout,
                                        const LazScheme& scheme) {
  const uint32_t tabled = tabled_chunk_count(input, layout, scheme);
  const uint64_t needed = (layout.point_count - 1) / scheme.chunk_points + 1;
  if (tabled < needed) fail_laz_count(layout);
  std::vector<LazChunk> chunks;
  uint64_t start = scheme.chunks_start;
  for (const uint64_t size : read_laz_chunk_sizes(input, layout, scheme, needed)) {
    const uint64_t first = chunks.size() * scheme.chunk_points;
    chunks.push_back(
        {start, size, first, std::min<uint64_t>(scheme.chunk_points, layout.point_count - first)});
    start += size;
  }
  // A last chunk without points does no harm.
  if (tabled > needed && scheme.chunks_end - start > LazLayers::head_size(layout, scheme))
    fail_uncounted_points(layout);
  return chunks;
}

/// A chunk with layers says how long it is, and how many points it holds.
std::vector<LazChunk> walked_laz_chunks(LasInput& input, const LasLayout& layout,
                                        const LazScheme& scheme) {
  const size_t head_size = LazLayers::head_size(layout, scheme);
  std::vector<LazChunk> chunks;
  uint64_t start = scheme.chunks_start;
  for (uint64_t first = 0; first < layout.point_count;) {
    if (scheme.chunks_end - start < head_size) fail_laz_count(layout);
    const LazLayers layers(input.read(start, head_size).data(), layout, scheme);
    const uint64_t size = layers.borders.back();
    if (layers.point_count == 0 || size > scheme.chunks_end - start ||
        chunks.size() == most_laz_chunks) {
      fail_laz_count(layout);
    }
    if (layers.point_count > layout.point_count - first) fail_uncounted_points(layout);
    chunks.push_back({start, size, first, layers.point_count});
    start += size;
    first += layers.point_count;
  }
  if (scheme.has_table && scheme.chunks_end - start > head_size) fail_uncounted_points(layout);
  return chunks;
}

}  // namespace

std::vector<LazChunk> read_laz_chunks(LasInput& input, const LasLayout& layout,
                                      const LazScheme& scheme) {
  if (layout.point_count == 0) return {};
  const bool is_varying = scheme.has_chunks && scheme.chunk_points == LazScheme::varying;
  if (scheme.has_table && !is_varying) return tabled_laz_chunks(input, layout, scheme);
  if (scheme.layer_count > 0) return walked_laz_chunks(input, layout, scheme);
  if (is_varying && !scheme.has_table) fail_damaged_las(layout.path, "its chunk table is missing");
  if (is_varying) tabled_chunk_count(input, layout, scheme);
  return {{.start = scheme.chunks_start,
           .size = layout.points_end - scheme.chunks_start,
           .count = layout.point_count,
           .is_whole_file = true}};
}

}  // namespace talus
