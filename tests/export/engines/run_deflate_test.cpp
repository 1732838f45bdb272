#include "export/engines/run_deflate.h"

#include <gtest/gtest.h>
#include <libdeflate.h>

#include <algorithm>
#include <random>

namespace talus {
namespace {

/// Whether libdeflate gets the parts back from their stream.
bool survives_deflate(const std::vector<Bytes>& parts) {
  ByteWriter whole;
  ByteWriter stream;
  for (const Bytes& part : parts) {
    whole.put_array(part);
    stream.put_array(deflate_runs(part, &part == &parts.back()));
  }
  const Bytes packed = stream.take();
  Bytes unpacked(whole.size());
  libdeflate_decompressor* inflater = libdeflate_alloc_decompressor();
  const auto result = libdeflate_deflate_decompress(inflater, packed.data(), packed.size(),
                                                    unpacked.data(), unpacked.size(), nullptr);
  libdeflate_free_decompressor(inflater);
  return result == LIBDEFLATE_SUCCESS && unpacked == whole.take();
}

TEST(DeflateRuns, RunsOfEveryLength) {
  Bytes runs;
  for (size_t length = 1; length < 530; ++length) runs.insert(runs.end(), length, length % 7);
  EXPECT_TRUE(survives_deflate({runs, {}, {5}, Bytes(9, 5)}));
  EXPECT_LT(deflate_runs(runs, true).size(), runs.size() / 50);
}

TEST(DeflateRuns, Noise) {
  std::mt19937 random(4);
  std::vector<Bytes> parts(40);
  for (Bytes& part : parts) {
    part.resize(random() % 600);
    std::ranges::generate(part, [&, kinds = 1 + random() % 256] { return random() % kinds; });
  }
  EXPECT_TRUE(survives_deflate(parts));
}

TEST(DeflateRuns, CountsThatWouldGiveTooLongACode) {
  Bytes part;
  for (unsigned i = 1; i < 1U << 18; ++i) part.push_back(std::countr_zero(i));
  EXPECT_TRUE(survives_deflate({part}));
}

}  // namespace
}  // namespace talus
