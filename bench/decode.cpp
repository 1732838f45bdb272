// The least CPU time, of many passes, to decode the plain tiles of a Cesium folder from memory.
// Usage: bench_decode FOLDER. Prints one JSON object, as decode.mjs does.

#include <fmt/core.h>

#include <numeric>

#include "common/timing.h"
#include "core/files.h"
#include "formats/quantized_mesh.h"

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  std::vector<talus::Bytes> tiles;
  uint64_t sum = 0;
  size_t bytes = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(argv[1])) {
    if (entry.path().extension() != ".terrain") continue;
    const talus::MeshTile tile =
        talus::decode_mesh_tile(tiles.emplace_back(talus::read_file(entry)));
    bytes += tiles.back().size();
    sum = std::accumulate(tile.indices.begin(), tile.indices.end(), sum);
    for (const auto* axis : {&tile.u, &tile.v, &tile.h})
      sum = std::accumulate(axis->begin(), axis->end(), sum);
  }
  size_t triangles = 0;
  const double least = talus::bench::least_seconds(30, [&] {
    triangles = 0;
    for (const talus::Bytes& tile : tiles)
      triangles += talus::decode_mesh_tile(tile).triangle_count();
  });
  fmt::print("{{\"seconds\":{},\"triangles\":{},\"sum\":{},\"floor\":{}}}\n", least, triangles, sum,
             talus::bench::memory_floor(bytes, 0));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
