#include "cook/tile_report.h"

#include <algorithm>

namespace talus {

void report_mesh_tiles(std::span<const TileEntry> index, Summary& summary) {
  int64_t triangles = 0;
  int64_t finest_triangles = 0;
  int64_t bytes = 0;
  double error = 0;
  for (const TileEntry& entry : index) {
    triangles += entry.count;
    bytes += entry.stored_size;
    const auto has_child = [&](int quadrant) {
      return std::ranges::binary_search(index, entry.key.child(quadrant), {}, &TileEntry::key);
    };
    if (has_child(0) || has_child(1) || has_child(2) || has_child(3)) continue;
    finest_triangles += entry.count;
    error = std::max<double>(error, entry.error);
  }
  summary.set("error_reached_m", error);
  summary.set("deepest_level", index.empty() ? 0 : index.back().key.level);
  summary.set("tiles", index.size());
  summary.set("triangles", triangles);
  summary.set("finest_triangles", finest_triangles);
  summary.set("size_bytes", bytes);
}

}  // namespace talus
