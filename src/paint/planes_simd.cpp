#include "paint/planes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paint/planes_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace talus::painting::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> floats;
constexpr hn::RebindToSigned<decltype(floats)> ints;
constexpr hn::CappedTag<uint16_t, 32> words;
constexpr hn::Rebind<uint8_t, decltype(words)> word_bytes;
constexpr hn::CappedTag<uint8_t, 64> bytes;
using Floats = hn::Vec<decltype(floats)>;
using Words = hn::Vec<decltype(words)>;

HWY_INLINE Floats splat(float value) { return hn::Set(floats, value); }

/// The angle of (x, y) in degrees, for y >= 0, within 0.001. Abramowitz and Stegun 4.4.47.
HWY_INLINE Floats angle_of(Floats y, Floats x) {
  const Floats wide = hn::Abs(x);
  const Floats t = hn::Min(y, wide) / hn::Max(hn::Max(y, wide), splat(1e-30F));
  const Floats u = t * t;
  Floats angle = splat(0.0208351F);
  for (const float term : {-0.0851330F, 0.1801410F, -0.3302995F, 0.9998660F}) {
    angle = angle * u + splat(term);
  }
  angle = angle * t * splat(57.2957795F);
  angle = hn::IfThenElse(y > wide, splat(90) - angle, angle);
  return hn::IfThenElse(x < hn::Zero(floats), splat(180) - angle, angle);
}

HWY_INLINE Floats difference(const int32_t* to, const int32_t* from) {
  return hn::ConvertTo(floats, hn::LoadU(ints, to) - hn::LoadU(ints, from));
}

/// Each row's last vector spills into the next row, which is written after it.
template <class Measure>
HWY_INLINE void measure_rows(const CodeView& codes, Field& field, Measure measure) {
  float* out = field.data();
  for (ptrdiff_t y = 0; y < tile_side; ++y, out += tile_side) {
    for (size_t x = 0; x < tile_side; x += hn::Lanes(floats)) {
      hn::StoreU(measure(codes.first + y * codes.row + x), floats, out + x);
    }
  }
}

void height_kernel(CodeView codes, Field& field) {
  measure_rows(codes, field, [&](const int32_t* at) HWY_ATTR {
    return hn::ConvertTo(floats, hn::LoadU(ints, at)) * splat(codes.step);
  });
}

void slope_kernel(CodeView codes, Field& field) {
  measure_rows(codes, field, [&](const int32_t* at) HWY_ATTR {
    const Floats x = difference(at + codes.east, at - codes.east) * splat(codes.east_scale);
    const Floats y = difference(at + codes.north, at - codes.north) * splat(codes.north_scale);
    return angle_of(hn::Sqrt(x * x + y * y), splat(1));
  });
}

void aspect_kernel(CodeView codes, float east, float north, Field& field) {
  measure_rows(codes, field, [&](const int32_t* at) HWY_ATTR {
    const Floats x = difference(at - codes.east, at + codes.east) * splat(codes.east_scale);
    const Floats y = difference(at - codes.north, at + codes.north) * splat(codes.north_scale);
    const Floats angle =
        angle_of(hn::Abs(x * splat(north) - y * splat(east)), x * splat(east) + y * splat(north));
    return hn::IfThenElse(hn::Abs(x) + hn::Abs(y) == hn::Zero(floats), splat(1e6F), angle);
  });
}

void curvature_kernel(CodeView codes, Field& field) {
  measure_rows(codes, field, [&](const int32_t* at) HWY_ATTR {
    return (difference(at, at - codes.east) + difference(at, at + codes.east) +
            difference(at, at - codes.north) + difference(at, at + codes.north)) *
           splat(codes.step / 4);
  });
}

void band_kernel(const float* field, const float* noise, Band band, uint8_t* mask) {
  const hn::Rebind<uint8_t, decltype(floats)> narrow;
  for (size_t i = 0; i < tile_samples; i += hn::Lanes(floats)) {
    const Floats shift = hn::Min(hn::Max(hn::LoadU(floats, noise + i), splat(-1)), splat(1));
    const Floats value = hn::LoadU(floats, field + i) + shift * splat(band.noise);
    const Floats inside = hn::Min(value - splat(band.above), splat(band.below) - value);
    const Floats t =
        hn::Min(hn::Max(inside * splat(band.sharpness) + splat(0.5F), splat(0)), splat(1));
    const Floats before = hn::ConvertTo(floats, hn::PromoteTo(ints, hn::LoadU(narrow, mask + i)));
    const Floats after = before * t * t * (splat(3) - t - t) + splat(0.5F);
    hn::StoreU(hn::DemoteTo(narrow, hn::ConvertTo(ints, after)), narrow, mask + i);
  }
}

void noise_kernel(const NoiseRow& below, const NoiseRow& above, float north, float amplitude,
                  float* samples) {
  const float ease = north * north * north * (north * (north * 6 - 15) + 10);
  const float low = amplitude * (1 - ease);
  const float high = amplitude * ease;
  const float* low_value = below.value.data();
  const float* low_slope = below.slope.data();
  const float* high_value = above.value.data();
  const float* high_slope = above.slope.data();
  // The rows' overrun is zero, so the next row of samples is left as it is.
  for (size_t x = 0; x < tile_side; x += hn::Lanes(floats)) {
    const Floats sum = hn::LoadU(floats, low_value + x) * splat(low) +
                       hn::LoadU(floats, low_slope + x) * splat(low * north) +
                       hn::LoadU(floats, high_value + x) * splat(high) +
                       hn::LoadU(floats, high_slope + x) * splat(high * (north - 1));
    hn::StoreU(hn::LoadU(floats, samples + x) + sum, floats, samples + x);
  }
}

HWY_INLINE Words load_words(const uint8_t* from) {
  return hn::PromoteTo(words, hn::LoadU(word_bytes, from));
}

HWY_INLINE void store_words(Words values, uint8_t* to) {
  const hn::RebindToSigned<decltype(words)> signed_words;
  hn::StoreU(hn::DemoteTo(word_bytes, hn::BitCast(signed_words, values)), word_bytes, to);
}

/// a x b / 255, rounded to the nearest.
HWY_INLINE Words share_of(Words a, Words b) {
  const Words product = a * b + hn::Set(words, 128);
  return hn::ShiftRight<8>(product + hn::ShiftRight<8>(product));
}

void multiply_kernel(const uint8_t* by, uint8_t* mask) {
  for (size_t i = 0; i < tile_samples; i += hn::Lanes(words)) {
    store_words(share_of(load_words(by + i), load_words(mask + i)), mask + i);
  }
}

void unite_kernel(const uint8_t* other, uint8_t* mask) {
  for (size_t i = 0; i < tile_samples; i += hn::Lanes(bytes)) {
    hn::StoreU(hn::Max(hn::LoadU(bytes, other + i), hn::LoadU(bytes, mask + i)), bytes, mask + i);
  }
}

bool any_kernel(const uint8_t* mask) {
  // The samples are whole vectors and one more.
  for (size_t i = 1; i < tile_samples; i += hn::Lanes(bytes)) {
    if (!hn::AllTrue(bytes, hn::LoadU(bytes, mask + i) == hn::Zero(bytes))) return true;
  }
  return mask[0] != 0;
}

void transfer_kernel(const uint8_t* mask, uint8_t* left, uint8_t* weights) {
  for (size_t i = 0; i < tile_samples; i += hn::Lanes(words)) {
    const Words before = load_words(left + i);
    const Words moved = share_of(before, load_words(mask + i));
    store_words(before - moved, left + i);
    store_words(load_words(weights + i) + moved, weights + i);
  }
}

/// The filter 1 2 1 around every second byte from `centre` on.
HWY_INLINE Words tent_of(const uint8_t* centre) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(words, static_cast<uint16_t>(centre[-1] + 2 * centre[0] + centre[1]));
#else
  const hn::Repartition<uint8_t, decltype(words)> pairs;
  const Words before = hn::BitCast(words, hn::LoadU(pairs, centre - 1));
  const Words after = hn::BitCast(words, hn::LoadU(pairs, centre));
  const Words middle = hn::ShiftRight<8>(before);
  return (before & hn::Set(words, 255)) + middle + middle + hn::ShiftRight<8>(after);
#endif
}

void halve_kernel(const uint8_t* weights, uint16_t* sums, uint8_t* half) {
  constexpr size_t quads = tile_side / 2;
  const Words eight = hn::Set(words, 8);
  for (size_t y = 1; y < quads; ++y) {
    for (size_t x = 1; x <= quads; x += hn::Lanes(words)) {
      const size_t to = y * tile_side + x;
      const uint8_t* centre = weights + 2 * to;
      const Words middle = tent_of(centre);
      const Words before = hn::LoadU(words, sums + to);
      const Words after =
          before + tent_of(centre - tile_side) + middle + middle + tent_of(centre + tile_side);
      hn::StoreU(after, words, sums + to);
      store_words(hn::ShiftRight<4>(after + eight) - hn::ShiftRight<4>(before + eight), half + to);
    }
  }
}

}  // namespace talus::painting::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace talus::painting {

HWY_EXPORT(height_kernel);
HWY_EXPORT(slope_kernel);
HWY_EXPORT(aspect_kernel);
HWY_EXPORT(curvature_kernel);
HWY_EXPORT(band_kernel);
HWY_EXPORT(noise_kernel);
HWY_EXPORT(multiply_kernel);
HWY_EXPORT(unite_kernel);
HWY_EXPORT(any_kernel);
HWY_EXPORT(transfer_kernel);
HWY_EXPORT(halve_kernel);

void measure_height(const CodeView& codes, Field& field) {
  HWY_DYNAMIC_DISPATCH(height_kernel)(codes, field);
}

void measure_slope(const CodeView& codes, Field& field) {
  HWY_DYNAMIC_DISPATCH(slope_kernel)(codes, field);
}

void measure_aspect(const CodeView& codes, float east, float north, Field& field) {
  HWY_DYNAMIC_DISPATCH(aspect_kernel)(codes, east, north, field);
}

void measure_curvature(const CodeView& codes, Field& field) {
  HWY_DYNAMIC_DISPATCH(curvature_kernel)(codes, field);
}

void keep_band(const Field& field, const Field& noise, const Band& band, Mask& mask) {
  HWY_DYNAMIC_DISPATCH(band_kernel)(field.data(), noise.data(), band, mask.data());
}

void add_noise_row(const NoiseRow& below, const NoiseRow& above, float north, float amplitude,
                   float* samples) {
  HWY_DYNAMIC_DISPATCH(noise_kernel)(below, above, north, amplitude, samples);
}

void multiply(const Mask& by, Mask& mask) {
  HWY_DYNAMIC_DISPATCH(multiply_kernel)(by.data(), mask.data());
}

void unite(const Mask& other, Mask& mask) {
  HWY_DYNAMIC_DISPATCH(unite_kernel)(other.data(), mask.data());
}

bool any(const Mask& mask) { return HWY_DYNAMIC_DISPATCH(any_kernel)(mask.data()); }

void transfer(const Mask& mask, Mask& left, Mask& weights) {
  HWY_DYNAMIC_DISPATCH(transfer_kernel)(mask.data(), left.data(), weights.data());
}

void halve_layer(const uint8_t* weights, uint16_t* sums, uint8_t* half) {
  HWY_DYNAMIC_DISPATCH(halve_kernel)(weights, sums, half);
}

}  // namespace talus::painting
#endif
