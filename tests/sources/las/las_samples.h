#pragma once

#include <cstdlib>
#include <random>

#include "core/files.h"
#include "sources/las/las_input.h"
#include "sources/las/las_rewrite.h"
#include "sources/las/laszip_library.h"
#include "support/fixtures.h"

/// LAS files laid out by the numbers in the specification, and not by the reader's constants.
namespace talus::testing {

inline Bytes las_record(std::string_view owner, uint16_t id, ByteView data, bool extended = false) {
  Bytes bytes(extended ? 60 : 54);
  std::ranges::copy(owner, bytes.begin() + 2);
  set_las_field(bytes.data(), 18, id);
  set_las_field<uint32_t>(bytes.data(), 20, data.size());
  bytes.insert(bytes.end(), data.begin(), data.end());
  return bytes;
}

/// Points in a square of 100 m, with random bytes in all other fields.
struct LasSample {
  uint8_t version = 2;
  uint8_t format = 0;
  uint16_t extra_bytes = 0;
  uint32_t count = 20;
  uint16_t encoding = 0;
  /// In centimetres from the offset.
  int32_t west = 0;
  std::vector<Bytes> records;
  std::vector<Bytes> extended_records;

  [[nodiscard]] uint16_t point_size() const {
    return std::array{20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67}[format] + extra_bytes;
  }

  [[nodiscard]] glm::ivec3 stored_position(uint32_t i) const {
    return {west + i * 37 % 10'000, i * 101 % 10'000, i % 977};
  }
  [[nodiscard]] glm::dvec3 position(uint32_t i) const {
    return glm::dvec3(stored_position(i)) * 0.01 + glm::dvec3(5e5, 5e6, -3);
  }

  [[nodiscard]] Bytes points() const {
    std::minstd_rand random(format + 1);
    Bytes bytes(size_t{count} * point_size());
    // Zeros are quicker to make and to compress.
    for (size_t i = 0; i < std::min<size_t>(bytes.size(), 20'000); ++i) bytes[i] = random() >> 8;
    for (uint32_t i = 0; i < count; ++i)
      set_las_field(bytes.data(), size_t{i} * point_size(), stored_position(i));
    return bytes;
  }

  [[nodiscard]] Bytes bytes() const {
    const uint16_t header_size = version == 4 ? 375 : (version == 3 ? 235 : 227);
    ByteWriter file;
    file.put_array(std::string_view("LASF"));
    file.pad_to(header_size);
    for (const Bytes& record : records) file.put_array(record);
    file.put_at(6, encoding);
    file.put_at(24, std::array<uint8_t, 2>{1, version});
    file.put_at(94, header_size);
    file.put_at<uint32_t>(96, file.size());
    file.put_at<uint32_t>(100, records.size());
    file.put_at(104, format);
    file.put_at(105, point_size());
    file.put_at<uint32_t>(107, format < 6 ? count : 0);
    const double x = 5e5 + 0.01 * west;
    file.put_at(131, std::array{0.01, 0.01, 0.01, 5e5, 5e6, -3.0, x + 99.99, x, 5e6 + 99.99, 5e6,
                                6.76, -3.0});
    file.put_array(points());
    if (version == 4) {
      file.put_at<uint64_t>(235, extended_records.empty() ? 0 : file.size());
      file.put_at<uint32_t>(243, extended_records.size());
      file.put_at<uint64_t>(247, count);
    }
    for (const Bytes& record : extended_records) file.put_array(record);
    return file.take();
  }
};

inline std::vector<LasPoint> points_in(const LasFile& file, const std::vector<LasPart>& parts) {
  std::vector<LasPoint> all;
  for (const LasPart& part : parts) {
    file.read(part, [&](std::span<LasPoint> points) {
      all.insert(all.end(), points.begin(), points.end());
      return true;
    });
  }
  return all;
}

inline std::vector<LasPoint> points_in(const LasFile& file) {
  return points_in(file, file.parts());
}

template <class T>
Bytes with_field(Bytes bytes, size_t at, T value) {
  set_las_field(bytes.data(), at, value);
  return bytes;
}

class LasTest : public ::testing::Test {
 protected:
  LasFile open(const Bytes& bytes) {
    return {folder.write("cloud.las", text_of(bytes)).string(), summary};
  }
  /// The message with which the file is refused, at any stage.
  std::string refusal(const Bytes& bytes) {
    return error_of([&] { points_in(open(bytes)); });
  }
  Bytes rewritten(const Bytes& bytes, bool compressed) {
    rewrite_classes(open(bytes), folder / "copy", compressed, [](std::span<LasPoint>) {});
    return read_file(folder / "copy");
  }

  TempFolder folder;
  Summary summary;
};

/// Skipped where LASzip is missing, except in CI.
class LazTest : public LasTest {
 protected:
  void SetUp() override {
    const std::string error = error_of([] { require_laszip("test"); });
    if (error != "no error" && std::getenv("CI") == nullptr) GTEST_SKIP() << error;
  }
};

}  // namespace talus::testing
