#include "sources/las/laz_scheme.h"

#include <fmt/core.h>

#include "sources/las/laszip_library.h"

namespace talus {
namespace {

constexpr size_t laz_items_at = 34;
/// Even points that are all alike take a thousandth of a byte each.
constexpr uint64_t most_laz_points_per_byte = 4096;
/// Some writers end a file without points with a chunk without points.
constexpr uint64_t largest_empty_laz_chunk = 128;

/// A group of fields that LASzip compresses together.
struct LazItem {
  uint16_t type;
  uint16_t size;
  size_t layers = 0;
};

std::vector<LazItem> laz_items_of(const LasLayout& layout) {
  const LasOptionalFields fields = las_optional_fields(layout.point_format);
  const auto extra = static_cast<uint16_t>(layout.point_size - las_point_size(layout.point_format));
  const bool is_wide = layout.has_wide_points();
  std::vector<LazItem> items{is_wide ? LazItem{10, 30, 9} : LazItem{6, 20}};
  if (fields.has_time && !is_wide) items.push_back({7, 8});
  if (fields.colour_size == 6) items.push_back(is_wide ? LazItem{11, 6, 1} : LazItem{8, 6});
  if (fields.colour_size == 8) items.push_back({12, 8, 2});
  if (fields.has_wave_packet) items.push_back(is_wide ? LazItem{13, 29, 1} : LazItem{9, 29});
  if (extra > 0) items.push_back(is_wide ? LazItem{14, extra, extra} : LazItem{0, extra});
  return items;
}

bool is_laz_item(const uint8_t* stored, const LazItem& item) {
  const auto version = las_field<uint16_t>(stored, 4);
  const bool is_known = item.layers > 0 ? version == 3 || version == 4
                                        : version == 1 || (version == 2 && item.type != 9);
  return is_known && las_field<uint16_t>(stored, 0) == item.type &&
         las_field<uint16_t>(stored, 2) == item.size;
}

/// Returns false if the record does not describe the header's points.
bool parse_laz_record(const LasLayout& layout, LazScheme& scheme) {
  const std::vector<LazItem> items = laz_items_of(layout);
  const size_t size = laz_items_at + 6 * items.size();
  if (scheme.record.size() < size) return false;
  scheme.record.resize(size);
  const uint8_t* record = scheme.record.data();
  if (las_field<uint16_t>(record, laz_items_at - 2) != items.size()) return false;
  for (size_t i = 0; i < items.size(); ++i) {
    if (!is_laz_item(record + laz_items_at + 6 * i, items[i])) return false;
    scheme.layer_count += items[i].layers;
  }
  const auto method = las_field<uint16_t>(record, 0);
  const auto coder = las_field<uint16_t>(record, 2);
  scheme.has_chunks = method != 1;
  scheme.chunk_points = las_field<uint32_t>(record, LazScheme::chunk_points_at);
  if (scheme.chunk_points == 0) scheme.chunk_points = LazScheme::varying;
  return coder == 0 && (layout.has_wide_points() ? method == 3 : method == 1 || method == 2);
}

/// The table's place comes before the chunks. A writer that could not go back has left -1 there and
/// put the place at the end, or has left the place of the place itself.
void find_laz_table(LasInput& input, const LasLayout& layout, LazScheme& scheme) {
  if (layout.points_end - layout.points_start < 8)
    fail_damaged_las(layout.path, "it is cut short: it ends where its points should start");
  scheme.chunks_start += 8;
  auto start = las_field<uint64_t>(input.read(layout.points_start, 8).data(), 0);
  if (start == ~uint64_t{0}) {
    start = las_field<uint64_t>(input.read(layout.points_end - 8, 8).data(), 0);
    if (start < scheme.chunks_start || start > layout.points_end - 8) return;
  }
  if (start == layout.points_start) return;
  if (start < scheme.chunks_start || start > layout.points_end - 8) {
    fail_damaged_las(layout.path,
                     fmt::format("it is cut short, or its header is wrong: its chunk table should "
                                 "be at byte {}, but its points lie between bytes {} and {}",
                                 start, layout.points_start, layout.points_end));
  }
  scheme.chunks_end = start;
  scheme.has_table = true;
}

}  // namespace

LazScheme read_laz_scheme(LasInput& input, const LasLayout& layout) {
  const LasRecord* record = layout.find(laszip_record_owner, laszip_record_id);
  if (record == nullptr || record->is_extended)
    fail_damaged_las(layout.path, "its points are compressed, but it has no record that says how");
  LazScheme scheme{.record = input.read(record->data_start(), record->data_size),
                   .chunks_start = layout.points_start,
                   .chunks_end = layout.points_end};
  if (!parse_laz_record(layout, scheme)) {
    fail_damaged_las(layout.path,
                     fmt::format("its LASzip record names no known compression for point format {} "
                                 "with a record length of {} bytes",
                                 layout.point_format, layout.point_size));
  }
  const bool is_bare = layout.point_count == 0 && layout.points_end == layout.points_start;
  if (scheme.has_chunks && !is_bare) find_laz_table(input, layout, scheme);
  const uint64_t size = scheme.chunks_end - scheme.chunks_start;
  if (layout.point_count == 0 && size > layout.point_size + largest_empty_laz_chunk)
    fail_uncounted_points(layout);
  if (layout.point_count > 0 &&
      (size < layout.point_size || layout.point_count / most_laz_points_per_byte > size)) {
    fail_damaged_las(layout.path,
                     fmt::format("its header counts {} points, which {} bytes cannot hold",
                                 layout.point_count, size));
  }
  return scheme;
}

LazLayers::LazLayers(const uint8_t* head, const LasLayout& layout, const LazScheme& scheme)
    : point_count(las_field<uint32_t>(head, layout.point_size)),
      borders{head_size(layout, scheme)} {
  for (size_t i = 0; i < scheme.layer_count; ++i)
    borders.push_back(borders.back() + las_field<uint32_t>(head, layout.point_size + 4 + 4 * i));
}

}  // namespace talus
