#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sources/las/las_input.h"
#include "talus/core/box.h"

/// Where things lie in a LAS file, after the ASPRS specification 1.4, revision 15.
namespace talus {

/// The places of the header's fields.
namespace las_at {
inline constexpr size_t encoding = 6;
inline constexpr size_t major_version = 24;
inline constexpr size_t minor_version = 25;
inline constexpr size_t header_size = 94;
inline constexpr size_t points_start = 96;
inline constexpr size_t record_count = 100;
inline constexpr size_t point_format = 104;
inline constexpr size_t point_size = 105;
inline constexpr size_t legacy_point_count = 107;
inline constexpr size_t scale = 131;
inline constexpr size_t offset = 155;
inline constexpr size_t bounds = 179;
inline constexpr size_t waveform_start = 227;
inline constexpr size_t extended_start = 235;
inline constexpr size_t extended_count = 243;
inline constexpr size_t point_count = 247;
}  // namespace las_at

inline constexpr size_t las_14_header_size = 375;
inline constexpr size_t las_record_header_size = 54;
inline constexpr uint8_t las_compressed_bit = 0x80;
inline constexpr std::string_view laszip_record_owner = "laszip encoded";
inline constexpr uint16_t laszip_record_id = 22204;

inline constexpr std::string_view las_header_advice =
    "The file is damaged, or its header is out of date. Download or export it again, or mend the "
    "header with `lasinfo -repair`.";

/// A variable-length record: before the points, or if extended, after them.
struct LasRecord {
  std::string owner;
  uint16_t id = 0;
  bool is_extended = false;
  /// Of its own header, which its data follows.
  uint64_t start = 0;
  uint64_t data_size = 0;

  [[nodiscard]] uint64_t data_start() const {
    return start + las_record_header_size + (is_extended ? 6 : 0);
  }
  [[nodiscard]] uint64_t end() const { return data_start() + data_size; }
};

struct LasLayout {
  std::string path;
  uint8_t minor_version = 0;
  bool prefers_wkt = false;
  uint16_t header_size = 0;
  uint8_t point_format = 0;
  uint16_t point_size = 0;
  bool is_compressed = false;
  uint64_t point_count = 0;
  /// The bytes that the points may take up.
  uint64_t points_start = 0;
  uint64_t points_end = 0;
  glm::dvec3 scale{1};
  glm::dvec3 offset{0};
  /// Empty if there are no points.
  Box3 bounds;
  glm::dvec3 bounds_slack{0};
  /// In the file's order.
  std::vector<LasRecord> records;

  /// Formats 6 to 10 hold returns, flags and classes differently.
  [[nodiscard]] bool has_wide_points() const { return point_format >= 6; }
  [[nodiscard]] Box3 loose_bounds() const {
    return {bounds.low - bounds_slack, bounds.high + bounds_slack};
  }
  /// The last such record, since a later one replaces an earlier one. Null if there is none.
  [[nodiscard]] const LasRecord* find(std::string_view owner, uint16_t id) const;
};

/// The size of a point of a format from 0 to 10, without extra bytes.
[[nodiscard]] uint16_t las_point_size(uint8_t point_format);

/// Throws an Error if the file is no LAS file, is cut short, or has a header that cannot be true.
[[nodiscard]] LasLayout read_las_layout(LasInput& input);

/// For a file that holds more points than its header counts.
[[noreturn]] void fail_uncounted_points(const LasLayout& layout);

}  // namespace talus
