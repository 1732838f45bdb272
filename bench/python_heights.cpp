// The C++ side of bench_python.py: the least CPU seconds of five batched queries.

#include <fmt/core.h>

#include <memory>

#include "common/timing.h"
#include "core/files.h"
#include "talus/runtime/terrain.h"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const talus::Terrain terrain = talus::Terrain::open(argv[1]);
  const talus::Bytes bytes = talus::read_file(argv[2]);
  const auto points = talus::ByteReader(bytes).get_array<glm::dvec2>(bytes.size() / 16, "points");
  const double least = talus::bench::least_seconds(5, [&] {
    // Like NumPy's side, it pays for the answers' memory.
    const auto heights = std::make_unique_for_overwrite<double[]>(points.size());
    terrain.heights(points, {heights.get(), points.size()});
  });
  fmt::print("{}\n", least);
}
