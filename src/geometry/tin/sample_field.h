#pragma once

#include <hwy/cache_control.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace talus {

/// The side of a sample field's square, in its own units.
inline constexpr int32_t field_span = 1 << 30;

/// A height at a position from 0 to field_span.
struct FieldSample {
  int32_t x = 0;
  int32_t y = 0;
  float height = 0;
};

/// A square within a field.
struct FieldSquare {
  int32_t x = 0;
  int32_t y = 0;
  int32_t side = field_span;

  /// Quadrants are numbered as TileKey's.
  [[nodiscard]] FieldSquare quarter(int quadrant) const {
    return {x + (quadrant & 1) * (side / 2), y + (quadrant >> 1) * (side / 2), side / 2};
  }
};

/// Heights at scattered positions, sorted so that those under a triangle can be read as a few
/// contiguous runs. It does not matter what grids, in what projections, they came from.
///
/// The square is cut into bands, and each band into columns a quarter as wide as it is tall.
class SampleField {
 public:
  /// Runs are read in groups of this many, whatever the processor's vector width.
  static constexpr size_t group = 16;

  /// `columns` should be about the number of samples along a side. `position_error` is how far, in
  /// field units, a sample may truly lie from where it is said to.
  SampleField(std::span<const FieldSample> samples, int columns, double position_error);

  [[nodiscard]] int band_of(int64_t y) const { return bin_of(y, bands_); }
  [[nodiscard]] int column_of(int64_t x) const { return bin_of(x, columns_); }
  [[nodiscard]] int bands() const { return bands_; }
  [[nodiscard]] int columns() const { return columns_; }
  /// For each column of the band, and one more: where its samples start in the arrays.
  [[nodiscard]] const uint32_t* starts(int band) const {
    return &starts_[static_cast<size_t>(band) * columns_];
  }

  /// The samples' coordinates. Each array is padded with `group` samples that lie in no triangle.
  [[nodiscard]] const int32_t* xs() const { return xs_.get(); }
  [[nodiscard]] const int32_t* ys() const { return ys_.get(); }
  [[nodiscard]] const float* heights() const { return heights_.get(); }
  [[nodiscard]] int32_t position_error() const { return position_error_; }
  /// A hint that this sample will be read soon.
  void prefetch(size_t sample) const {
    hwy::Prefetch(&xs_[sample]);
    hwy::Prefetch(&ys_[sample]);
    hwy::Prefetch(&heights_[sample]);
  }

 private:
  static int bin_of(int64_t position, int bins) {
    const int64_t inside = position < 0 ? 0 : position;
    return static_cast<int>((inside < field_span ? inside : field_span - 1) * bins /
                            uint64_t{field_span});
  }

  int columns_;
  int bands_;
  int32_t position_error_;
  std::vector<uint32_t> starts_;
  std::unique_ptr<int32_t[]> xs_;
  std::unique_ptr<int32_t[]> ys_;
  std::unique_ptr<float[]> heights_;
};

}  // namespace talus
