#include "sources/las/las_layout.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/files/unreadable.h"

namespace talus {
namespace {

constexpr size_t shortest_las_header = 227;
constexpr uint64_t most_bytes_before_points = 64 << 20;
constexpr size_t most_las_records = 100'000;

[[noreturn]] void fail_cut_las(const LasLayout& layout, std::string_view what, uint64_t size) {
  fail_damaged_las(
      layout.path,
      fmt::format("it is cut short, or its header is wrong: {}, but the file ends at byte {}", what,
                  size));
}

void check_las_signature(const std::string& path, ByteView head) {
  const std::string_view text = text_of(head);
  if (text.starts_with("LASF")) return;
  if (text.empty()) fail("{}: is empty. Download or export it again.", path);
  check_is_no_other_kind(path, text);
  fail("{}: is no LAS or LAZ file: it starts with {}, not \"LASF\". Download or export it again.",
       path, quoted_excerpt(text.substr(0, 16)));
}

/// Where the two counts differ, the specification has the legacy one win.
uint64_t las_point_count(const uint8_t* header, uint8_t minor_version) {
  const auto legacy = las_field<uint32_t>(header, las_at::legacy_point_count);
  const uint64_t wide = minor_version >= 4 ? las_field<uint64_t>(header, las_at::point_count) : 0;
  return legacy == 0 || wide > std::numeric_limits<uint32_t>::max() ? wide : legacy;
}

void parse_las_sizes(ByteView head, uint64_t file_size, LasLayout& layout) {
  if (head.size() < shortest_las_header)
    fail_cut_las(layout, fmt::format("a header takes {} bytes", shortest_las_header), file_size);
  const uint8_t* header = head.data();
  layout.minor_version = header[las_at::minor_version];
  if (header[las_at::major_version] != 1 || layout.minor_version > 4) {
    fail("{}: says that it is LAS {}.{}, and talus reads 1.0 to 1.4. Export it as LAS 1.4.",
         layout.path, header[las_at::major_version], layout.minor_version);
  }
  layout.header_size = las_field<uint16_t>(header, las_at::header_size);
  layout.points_start = las_field<uint32_t>(header, las_at::points_start);
  const size_t needed = layout.minor_version >= 4 ? las_14_header_size : shortest_las_header;
  if (layout.header_size < needed || layout.points_start < layout.header_size) {
    fail_damaged_las(layout.path,
                     fmt::format("its header claims {} bytes and points from byte {}, but a header "
                                 "of its version takes {}",
                                 layout.header_size, layout.points_start, needed));
  }
  if (layout.points_start > file_size)
    fail_cut_las(layout, fmt::format("the points start at byte {}", layout.points_start),
                 file_size);
  if (layout.points_start > most_bytes_before_points) {
    fail_damaged_las(layout.path, fmt::format("its header puts more than {} before the points",
                                              size_in_words(most_bytes_before_points)));
  }
  layout.prefers_wkt = (header[las_at::encoding] & 0x10) != 0;
  layout.point_count = las_point_count(header, layout.minor_version);
}

void parse_las_point_format(const uint8_t* header, LasLayout& layout) {
  // Early versions of LASzip set the bit below too.
  layout.is_compressed = header[las_at::point_format] >= 0x40;
  layout.point_format = header[las_at::point_format] & 0x3f;
  layout.point_size = las_field<uint16_t>(header, las_at::point_size);
  if (layout.point_format > 10) {
    fail_damaged_las(layout.path,
                     fmt::format("its header gives point format {}, and LAS has only 0 to 10",
                                 layout.point_format));
  }
  if (layout.point_size < las_point_size(layout.point_format)) {
    fail_damaged_las(
        layout.path,
        fmt::format("its header gives a record length of {} bytes, but point format {} takes {}",
                    layout.point_size, layout.point_format, las_point_size(layout.point_format)));
  }
}

/// Writers take the bounds before they round the points, print them with two decimals, or keep them
/// in floats.
double las_bound_slack(double low, double high, double step) {
  double slack = std::max(step, std::min(0.01, 100 * step));
  for (const double bound : {low, high}) {
    if (std::abs(bound) < 1e30 && static_cast<float>(bound) == bound)
      slack = std::max(slack, std::abs(bound) * std::numeric_limits<float>::epsilon());
  }
  return 1.001 * slack;
}

void parse_las_axis(const uint8_t* header, int axis, LasLayout& layout) {
  constexpr double largest = 1e15;
  const char name = "xyz"[axis];
  const auto scale = las_field<double>(header, las_at::scale + 8 * axis);
  const auto offset = las_field<double>(header, las_at::offset + 8 * axis);
  if (!std::isnormal(scale) || std::abs(scale) > largest || !(std::abs(offset) <= largest)) {
    fail_damaged_las(
        layout.path,
        fmt::format("its header gives {} a scale of {} and an offset of {}", name, scale, offset));
  }
  const auto high = las_field<double>(header, las_at::bounds + 16 * axis);
  const auto low = las_field<double>(header, las_at::bounds + 16 * axis + 8);
  const double reach = std::abs(scale) * 0x1.001p31;
  if (!(offset - reach <= low && low <= high && high <= offset + reach)) {
    fail(
        "{}: its header's bounds for {}, {} to {}, are impossible with a scale of {} and an offset "
        "of {}. {}",
        layout.path, name, low, high, scale, offset, las_header_advice);
  }
  layout.scale[axis] = scale;
  layout.offset[axis] = offset;
  layout.bounds.low[axis] = low;
  layout.bounds.high[axis] = high;
  layout.bounds_slack[axis] = las_bound_slack(low, high, std::abs(scale));
}

LasRecord parse_las_record(const uint8_t* header, uint64_t start, bool is_extended) {
  const std::string_view owner = text_of({header + 2, 16});
  return {
      .owner = std::string(without_outer_space(owner.substr(0, owner.find('\0')))),
      .id = las_field<uint16_t>(header, 18),
      .is_extended = is_extended,
      .start = start,
      .data_size = is_extended ? las_field<uint64_t>(header, 20) : las_field<uint16_t>(header, 20)};
}

/// `head` is all that comes before the points. Some writers count more records than they write.
void parse_las_records(ByteView head, LasLayout& layout) {
  const auto count = las_field<uint32_t>(head.data(), las_at::record_count);
  if (count > most_las_records) {
    fail_damaged_las(layout.path,
                     fmt::format("its header counts {} variable-length records", count));
  }
  uint64_t start = layout.header_size;
  for (uint32_t i = 0; i < count && start + las_record_header_size <= head.size(); ++i) {
    layout.records.push_back(parse_las_record(head.data() + start, start, false));
    start = layout.records.back().end();
    if (start > head.size()) {
      fail_damaged_las(layout.path,
                       fmt::format("its variable-length record {} runs into the points", i + 1));
    }
  }
}

std::optional<LasRecord> extended_record_at(LasInput& input, uint64_t start, uint64_t file_size) {
  const uint64_t header_size = LasRecord{.is_extended = true}.data_start();
  if (start > file_size || file_size - start < header_size) return std::nullopt;
  LasRecord record = parse_las_record(input.read(start, header_size).data(), start, true);
  if (record.data_size > file_size - record.data_start()) return std::nullopt;
  return record;
}

void read_extended_records(LasInput& input, const uint8_t* header, LasLayout& layout) {
  const uint64_t file_size = layout.points_end;
  const auto count = las_field<uint32_t>(header, las_at::extended_count);
  auto start = las_field<uint64_t>(header, las_at::extended_start);
  if (count == 0) return;
  if (count > most_las_records || start < layout.points_start) {
    fail_damaged_las(layout.path, fmt::format("its header counts {} extended records from byte {}",
                                              count, start));
  }
  layout.points_end = start;
  for (uint32_t i = 0; i < count; ++i) {
    const std::optional<LasRecord> record = extended_record_at(input, start, file_size);
    if (!record)
      fail_cut_las(layout, fmt::format("an extended record starts at byte {}", start), file_size);
    layout.records.push_back(*record);
    start = record->end();
  }
}

/// LAS 1.3 has one extended record, of waveforms. talus can do without it.
void read_waveform_record(LasInput& input, const uint8_t* header, LasLayout& layout) {
  if (layout.header_size < las_at::extended_start) return;
  const auto start = las_field<uint64_t>(header, las_at::waveform_start);
  if (start < layout.points_start) return;
  const std::optional<LasRecord> record = extended_record_at(input, start, layout.points_end);
  if (!record || record->id != 65535) return;
  layout.records.push_back(*record);
  layout.points_end = start;
}

/// Padding may follow the points, but more points may not.
void check_plain_point_count(LasInput& input, const LasLayout& layout) {
  const uint64_t room = (layout.points_end - layout.points_start) / layout.point_size;
  if (room < layout.point_count) {
    fail_damaged_las(layout.path,
                     fmt::format("it is cut short, or its header is wrong: the header counts {} "
                                 "points, but the file holds {}",
                                 layout.point_count, room));
  }
  if (room == layout.point_count) return;
  const Bytes next =
      input.read(layout.points_start + layout.point_count * layout.point_size, layout.point_size);
  if (std::ranges::all_of(next, [](uint8_t byte) { return byte == 0; })) return;
  const glm::dvec3 stored(las_field<int32_t>(next.data(), 0), las_field<int32_t>(next.data(), 4),
                          las_field<int32_t>(next.data(), 8));
  if (layout.point_count == 0 ||
      layout.loose_bounds().contains(stored * layout.scale + layout.offset)) {
    fail_uncounted_points(layout);
  }
}

}  // namespace

const LasRecord* LasLayout::find(std::string_view owner, uint16_t id) const {
  const auto found = std::find_if(records.rbegin(), records.rend(), [&](const LasRecord& record) {
    return record.id == id && record.owner == owner;
  });
  return found == records.rend() ? nullptr : &*found;
}

uint16_t las_point_size(uint8_t point_format) {
  constexpr std::array<uint16_t, 11> sizes{20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};
  return sizes.at(point_format);
}

LasLayout read_las_layout(LasInput& input) {
  LasLayout layout{.path = input.path(), .points_end = input.size()};
  Bytes head = input.read(0, std::min<uint64_t>(layout.points_end, 4096));
  check_las_signature(layout.path, head);
  parse_las_sizes(head, layout.points_end, layout);
  head = input.read(0, layout.points_start);
  parse_las_point_format(head.data(), layout);
  for (int axis = 0; axis < 3 && layout.point_count > 0; ++axis)
    parse_las_axis(head.data(), axis, layout);
  parse_las_records(head, layout);
  if (layout.minor_version == 3) read_waveform_record(input, head.data(), layout);
  if (layout.minor_version >= 4) read_extended_records(input, head.data(), layout);
  if (!layout.is_compressed) check_plain_point_count(input, layout);
  return layout;
}

void fail_uncounted_points(const LasLayout& layout) {
  fail(
      "{}: its header counts {} points, but more follow, as when a program stops before it has "
      "finished the file. {}",
      layout.path, layout.point_count, las_header_advice);
}

}  // namespace talus
