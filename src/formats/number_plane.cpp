#include "formats/number_plane.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/fail.h"

namespace talus {
namespace {

/// Slopes suit the first predictor and noise the second. Both predict the first row from the west
/// and the first column from the south.
enum class Predictor : uint8_t { plane, mean };

struct PlaneHeader {
  uint16_t columns;
  uint16_t rows;
  int32_t base;
  uint32_t divisor;
  Predictor predictor;
  uint8_t byte_count;
  uint16_t reserved;
};

// Residuals wrap as unsigned numbers, so that damaged input overflows nothing.
uint32_t zigzag_of(uint32_t residual) { return (residual << 1) ^ (0 - (residual >> 31)); }
uint32_t residual_of(uint32_t zigzag) { return (zigzag >> 1) ^ (0 - (zigzag & 1)); }
uint32_t mean_of(uint32_t a, uint32_t b) {
  return static_cast<uint32_t>(static_cast<int32_t>(a + b) >> 1);
}

/// The columns and rows that are left without those that repeat the one before.
glm::ivec2 distinct_size(const Grid<int32_t>& values) {
  glm::ivec2 size(1, values.height());
  while (size.y > 1 && std::ranges::equal(values.row(size.y - 1), values.row(size.y - 2))) --size.y;
  for (int y = 0; y < size.y; ++y) {
    int columns = values.width();
    while (columns > size.x && values(columns - 1, y) == values(columns - 2, y)) --columns;
    size.x = columns;
  }
  return size;
}

/// Whole-metre sources have codes that are all multiples of 100.
int32_t common_divisor(const Grid<int32_t>& values) {
  const int32_t base = values(0, 0);
  int32_t divisor = 0;
  for (const int32_t value : values.values()) {
    if (divisor == 0 ? value != base : (value - base) % divisor != 0) {
      divisor = std::gcd(divisor, value - base);
      if (divisor == 1) break;
    }
  }
  return std::max(divisor, 1);
}

void predict_row(Predictor predictor, const uint32_t* south, const uint32_t* row, int columns,
                 uint32_t* zigzags) {
  zigzags[0] = zigzag_of(row[0] - south[0]);
  if (predictor == Predictor::plane) {
    for (int x = 1; x < columns; ++x) {
      zigzags[x] = zigzag_of(row[x] - row[x - 1] - south[x] + south[x - 1]);
    }
  } else {
    for (int x = 1; x < columns; ++x)
      zigzags[x] = zigzag_of(row[x] - mean_of(row[x - 1], south[x]));
  }
}

/// Turns a row of zigzag residuals into its values.
void restore_row(Predictor predictor, const uint32_t* south, uint32_t* row, int columns) {
  if (predictor == Predictor::plane) {
    uint32_t rise = 0;
    for (int x = 0; x < columns; ++x) {
      rise += residual_of(row[x]);
      row[x] = south[x] + rise;
    }
  } else {
    uint32_t west = row[0] = south[0] + residual_of(row[0]);
    for (int x = 1; x < columns; ++x) west = row[x] = mean_of(west, south[x]) + residual_of(row[x]);
  }
}

/// Compares the bits that each predictor needs on a few rows.
Predictor better_predictor(const Grid<uint32_t>& values) {
  std::vector<uint32_t> zigzags(values.width());
  const auto bits_for = [&](Predictor predictor) {
    int64_t bits = 0;
    for (int y = 1; y < values.height(); y += 37) {
      predict_row(predictor, &values(0, y - 1), &values(0, y), values.width(), zigzags.data());
      for (const uint32_t zigzag : zigzags) bits += std::bit_width(zigzag);
    }
    return bits;
  };
  return bits_for(Predictor::mean) < bits_for(Predictor::plane) ? Predictor::mean
                                                                : Predictor::plane;
}

}  // namespace

void put_number_plane(ByteWriter& writer, const Grid<int32_t>& values) {
  const glm::ivec2 size = distinct_size(values);
  const int32_t base = values(0, 0);
  const int32_t divisor = common_divisor(values);
  Grid<uint32_t> plane(size.x, size.y);
  for (int y = 0; y < size.y; ++y) {
    const int32_t* from = &values(0, y);
    uint32_t* to = &plane(0, y);
    if (divisor == 1) {
      for (int x = 0; x < size.x; ++x) to[x] = from[x] - base;
    } else {
      for (int x = 0; x < size.x; ++x) to[x] = (from[x] - base) / divisor;
    }
  }

  const Predictor predictor = better_predictor(plane);
  const std::vector<uint32_t> zeros(size.x);
  Grid<uint32_t> residuals(size.x, size.y);
  predict_row(Predictor::plane, zeros.data(), &plane(0, 0), size.x, &residuals(0, 0));
  for (int y = 1; y < size.y; ++y) {
    predict_row(predictor, &plane(0, y - 1), &plane(0, y), size.x, &residuals(0, y));
  }
  const std::span<const uint32_t> zigzags = residuals.values();
  const uint32_t all_bits = std::accumulate(zigzags.begin(), zigzags.end(), 0U, std::bit_or<>());
  const auto byte_count = static_cast<uint8_t>((std::bit_width(all_bits) + 7) / 8);

  writer.put(PlaneHeader{static_cast<uint16_t>(size.x), static_cast<uint16_t>(size.y), base,
                         static_cast<uint32_t>(divisor), predictor, byte_count, 0});
  Bytes bytes(zigzags.size());
  for (int shift = 0; shift < 8 * byte_count; shift += 8) {
    std::ranges::transform(zigzags, bytes.begin(), [shift](uint32_t zigzag) {
      return static_cast<uint8_t>(zigzag >> shift);
    });
    writer.put_array(bytes);
  }
}

Grid<int32_t> get_number_plane(ByteReader& reader, glm::ivec2 size, int32_t low, int32_t high,
                               std::string_view what) {
  const auto header = reader.get<PlaneHeader>(what);
  const int columns = header.columns;
  const int rows = header.rows;
  if (columns < 1 || rows < 1 || columns > size.x || rows > size.y || header.byte_count > 4 ||
      header.predictor > Predictor::mean) {
    fail("the header of {} is damaged", what);
  }
  const size_t count = static_cast<size_t>(columns) * rows;
  const ByteView bytes = reader.view(count * header.byte_count, what);

  Grid<int32_t> values(size.x, size.y);
  std::vector<uint32_t> south(columns);
  std::vector<uint32_t> row(columns);
  uint32_t farthest = 0;
  for (int y = 0; y < rows; ++y) {
    std::ranges::fill(row, 0);
    for (int byte = 0; byte < header.byte_count; ++byte) {
      const uint8_t* from = &bytes[byte * count + static_cast<size_t>(y) * columns];
      for (int x = 0; x < columns; ++x) row[x] |= uint32_t{from[x]} << (8 * byte);
    }
    restore_row(y == 0 ? Predictor::plane : header.predictor, south.data(), row.data(), columns);
    int32_t* to = &values(0, y);
    for (int x = 0; x < columns; ++x) {
      const uint32_t value = header.base + header.divisor * row[x];
      farthest = std::max(farthest, value - low);
      to[x] = static_cast<int32_t>(value);
    }
    std::swap(south, row);
  }
  if (farthest > static_cast<uint32_t>(high - low)) {
    fail("{} has a value outside {} to {}", what, low, high);
  }
  repeat_last_samples(values, {columns, rows});
  return values;
}

}  // namespace talus
