// The C++ side of bench_python.py: the least CPU seconds of five batched queries.

#include <fmt/core.h>

#include <cmath>
#include <ctime>
#include <memory>

#include "core/files.h"
#include "talus/runtime/terrain.h"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const talus::Terrain terrain = talus::Terrain::open(argv[1]);
  const talus::Bytes bytes = talus::read_file(argv[2]);
  const auto points = talus::ByteReader(bytes).get_array<glm::dvec2>(bytes.size() / 16, "points");
  double least = INFINITY;
  for (int run = 0; run < 5; ++run) {
    const std::clock_t start = std::clock();
    // Like NumPy's side, it pays for the answers' memory.
    const auto heights = std::make_unique_for_overwrite<double[]>(points.size());
    terrain.heights(points, {heights.get(), points.size()});
    least = std::min(least, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  fmt::print("{}\n", least);
}
