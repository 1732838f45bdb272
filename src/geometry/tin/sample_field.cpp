#include "geometry/tin/sample_field.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace talus {

SampleField::SampleField(std::span<const FieldSample> samples, int columns, double position_error)
    : columns_(std::max(columns, 1)),
      bands_((columns_ + 3) / 4),
      // Samples and vertices are both rounded to whole units.
      position_error_(static_cast<int32_t>(std::ceil(position_error + 1))),
      starts_(static_cast<size_t>(columns_) * bands_ + 2),
      xs_(std::make_unique_for_overwrite<int32_t[]>(samples.size() + group)),
      ys_(std::make_unique_for_overwrite<int32_t[]>(samples.size() + group)),
      heights_(std::make_unique_for_overwrite<float[]>(samples.size() + group)) {
  // A counting sort. Each count is stored two places on, so that after the samples are placed the
  // array holds each bin's start.
  const auto bin = [bands = uint64_t(bands_), across = uint64_t(columns_)](FieldSample sample) {
    const auto place = [](uint64_t position, uint64_t bins) {
      return std::min(position * bins / field_span, bins - 1);
    };
    return place(sample.y, bands) * across + place(sample.x, across);
  };
  for (const FieldSample& sample : samples) ++starts_[bin(sample) + 2];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (const FieldSample sample : samples) {
    const uint32_t place = starts_[bin(sample) + 1]++;
    xs_[place] = sample.x;
    ys_[place] = sample.y;
    heights_[place] = sample.height;
  }
  std::fill_n(&xs_[samples.size()], group, -field_span / 2);
  std::fill_n(&ys_[samples.size()], group, -field_span / 2);
  std::fill_n(&heights_[samples.size()], group, 0.0F);
}

}  // namespace talus
