#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ctime>
#include <numeric>
#include <vector>

namespace talus::bench {

/// The least CPU seconds of a few runs.
template <class Work>
double least_seconds(int runs, const Work& work) {
  double least = INFINITY;
  for (int run = 0; run < runs; ++run) {
    const std::clock_t start = std::clock();
    work();
    least = std::min(least, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return least;
}

/// The floor of a job in memory: reading so many bytes, and writing so many.
inline double memory_floor(size_t bytes_in, size_t bytes_out) {
  std::vector<uint64_t> in(bytes_in / 8, 1);
  std::vector<uint64_t> out(bytes_out / 8);
  benchmark::DoNotOptimize(in.data());
  return least_seconds(5, [&] {
    std::ranges::fill(out, std::reduce(in.begin(), in.end()));
    benchmark::DoNotOptimize(out.data());
  });
}

}  // namespace talus::bench
