#include "formats/mesh_codes.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <utility>

namespace talus {
namespace {

template <class Check>
void on_every_instruction_set(Check check) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    check();
    hwy::SetSupportedTargetsForTest(0);
  }
}

RC_GTEST_PROP(MeshCodes, CoordinatesComeBackAndThoseOutOfRangeAreCaught, (bool spoil)) {
  auto values = *rc::gen::nonEmpty(
      rc::gen::container<std::vector<int>>(rc::gen::resize(100, rc::gen::inRange(0, 32768))));
  if (spoil) {
    values.resize(*rc::gen::inRange<size_t>(0, values.size()) + 1);
    values.push_back(values.back() < 16384 ? -1 : 32768);
    values.insert(values.end(), *rc::gen::inRange(0, 9), 16384);
  }
  ByteWriter out;
  for (int before = 0; const int value : values) {
    const int delta = value - std::exchange(before, value);
    out.put(static_cast<uint16_t>(delta >= 0 ? 2 * delta : -2 * delta - 1));
  }
  const Bytes codes = out.take();
  on_every_instruction_set([&] {
    std::vector<uint16_t> decoded(values.size());
    RC_ASSERT(decode_coordinates(codes, decoded) == !spoil);
    RC_ASSERT(spoil || std::ranges::equal(decoded, values));
  });
}

RC_GTEST_PROP(MeshCodes, IndicesMatchThePlainLoop, ()) {
  const auto numbers = *rc::gen::nonEmpty(rc::gen::container<std::vector<uint16_t>>(
      rc::gen::oneOf(rc::gen::inRange<uint16_t>(0, 3), rc::gen::arbitrary<uint16_t>())));
  std::vector<uint32_t> expected;
  for (int next_new = 0; const uint16_t code : numbers) {
    expected.push_back((next_new - code) & 0xffff);
    if (code == 0) ++next_new;
  }
  ByteWriter out;
  out.put_array(numbers);
  const Bytes codes = out.take();
  on_every_instruction_set([&] {
    std::vector<uint32_t> decoded(numbers.size());
    RC_ASSERT(decode_short_indices(codes, decoded) == std::ranges::max(expected));
    RC_ASSERT(decoded == expected);
  });
}

}  // namespace
}  // namespace talus
