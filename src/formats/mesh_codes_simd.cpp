#include <algorithm>

#include "formats/mesh_codes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/mesh_codes_simd.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace talus::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

HWY_INLINE uint16_t code_at(ByteView codes, size_t index) {
  return static_cast<uint16_t>(codes[2 * index] | codes[2 * index + 1] << 8);
}

#if HWY_TARGET != HWY_SCALAR
// Wider vectors gain little, as their lanes only shift within 128 bits.
using Shorts = hn::Full128<uint16_t>;
constexpr size_t lanes = 8;

HWY_INLINE hn::Vec<Shorts> codes_at(ByteView codes, size_t index) {
  return hn::BitCast(Shorts(), hn::LoadU(hn::Full128<uint8_t>(), codes.data() + 2 * index));
}

HWY_INLINE hn::Vec<Shorts> running_sums(hn::Vec<Shorts> values) {
  const Shorts d;
  values = hn::Add(values, hn::ShiftLeftLanes<1>(d, values));
  values = hn::Add(values, hn::ShiftLeftLanes<2>(d, values));
  return hn::Add(values, hn::ShiftLeftLanes<4>(d, values));
}

HWY_INLINE uint16_t largest_of(hn::Vec<Shorts> values) {
  uint16_t each[lanes];
  hn::StoreU(values, Shorts(), each);
  return *std::ranges::max_element(each);
}
#endif

}  // namespace

// Adding one difference to a valid value cannot wrap round to another valid value, so 16-bit sums
// detect every fault.
bool decode_coordinates(ByteView codes, std::span<uint16_t> values) {
  uint16_t value = 0;
  uint16_t largest = 0;
  size_t i = 0;
#if HWY_TARGET != HWY_SCALAR
  const Shorts d;
  auto before = hn::Zero(d);
  auto all_bits = hn::Zero(d);
  for (; i + lanes <= values.size(); i += lanes) {
    const auto code = codes_at(codes, i);
    const auto sign = hn::Sub(hn::Zero(d), hn::And(code, hn::Set(d, 1)));
    const auto sums = running_sums(hn::Xor(hn::ShiftRight<1>(code), sign));
    hn::StoreU(hn::Add(before, sums), d, &values[i]);
    all_bits = hn::Or(all_bits, hn::Add(before, sums));
    before = hn::Add(before, hn::Broadcast<lanes - 1>(sums));
  }
  value = hn::GetLane(before);
  largest = largest_of(all_bits);
#endif
  for (; i < values.size(); ++i) {
    const uint32_t code = code_at(codes, i);
    values[i] = value = static_cast<uint16_t>(value + ((code >> 1) ^ (0U - (code & 1))));
    largest = std::max(largest, value);
  }
  return largest < 0x8000;
}

uint32_t decode_short_indices(ByteView codes, std::span<uint32_t> indices) {
  uint16_t next_new = 0;
  uint16_t largest = 0;
  size_t i = 0;
#if HWY_TARGET != HWY_SCALAR
  const Shorts d;
  const hn::Full128<uint32_t> wide;
  auto before = hn::Zero(d);
  auto most = hn::Zero(d);
  for (; i + lanes <= indices.size(); i += lanes) {
    const auto code = codes_at(codes, i);
    const auto is_new = hn::IfThenElseZero(hn::Eq(code, hn::Zero(d)), hn::Set(d, 1));
    const auto sums = running_sums(is_new);
    const auto index = hn::Sub(hn::Add(before, sums), hn::Add(is_new, code));
    hn::StoreU(hn::ZipLower(wide, index, hn::Zero(d)), wide, &indices[i]);
    hn::StoreU(hn::ZipUpper(wide, index, hn::Zero(d)), wide, &indices[i + lanes / 2]);
    most = hn::Max(most, index);
    before = hn::Add(before, hn::Broadcast<lanes - 1>(sums));
  }
  next_new = hn::GetLane(before);
  largest = largest_of(most);
#endif
  for (; i < indices.size(); ++i) {
    const uint16_t code = code_at(codes, i);
    const auto index = static_cast<uint16_t>(next_new - code);
    next_new += static_cast<uint16_t>(code == 0);
    indices[i] = index;
    largest = std::max(largest, index);
  }
  return largest;
}

}  // namespace talus::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace talus {

HWY_EXPORT(decode_coordinates);
HWY_EXPORT(decode_short_indices);

bool decode_coordinates(ByteView codes, std::span<uint16_t> values) {
  return HWY_DYNAMIC_DISPATCH(decode_coordinates)(codes, values);
}

uint32_t decode_short_indices(ByteView codes, std::span<uint32_t> indices) {
  return HWY_DYNAMIC_DISPATCH(decode_short_indices)(codes, indices);
}

}  // namespace talus
#endif
