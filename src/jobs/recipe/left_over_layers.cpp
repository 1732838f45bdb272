#include "jobs/recipe/left_over_layers.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "archive/terrain_writer.h"
#include "archive/tile_store.h"

namespace talus::recipes {
namespace {

namespace fs = std::filesystem;

/// The layers that are written with `job`, which is the first of them.
std::vector<Layer> layers_of_job(Layer job) {
  if (job == Layer::height) return {job, Layer::normal};
  if (job == Layer::splat) return {job, Layer::instances};
  return {job};
}

void drop_job(const fs::path& archive, Layer job) {
  const TerrainTable table = TileStore::open(archive)->table();
  const std::vector<Layer> layers = layers_of_job(job);
  const auto goes = [&](const auto& layer) { return std::ranges::count(layers, layer.first) > 0; };
  // An archive without layers would still hold the next step to its frame.
  if (std::ranges::all_of(table.layers, goes)) {
    fs::remove(archive);
    return;
  }
  TerrainWriter writer(archive, {.layers = layers, .frame = table.frame});
  for (const CellRecord& cell : writer.cells()) writer.remove_cell(cell.key);
  std::erase_if(writer.table().layers, goes);
  writer.publish();
}

}  // namespace

void drop_left_over_layers(std::span<const Step> steps, const Ledger& ledger, Summary& summary) {
  std::set<fs::path> archives;
  for (const Step& step : steps) {
    const bool makes_ground = step.layer == Layer::height || step.layer == Layer::mesh;
    if (makes_ground && is_archive_path(step.output)) archives.insert(step.output);
  }
  for (const fs::path& archive : archives) {
    // Each comes before the ground that it lies on.
    for (const Layer job : {Layer::polygons, Layer::splat, Layer::mesh, Layer::height}) {
      const auto makes_it = [&](const Step& step) {
        return step.layer == job && step.output.lexically_normal() == archive.lexically_normal();
      };
      if (std::ranges::any_of(steps, makes_it)) continue;
      const uint64_t found = terrain_fingerprint(archive, job);
      if (found == 0) continue;
      if (ledger.has_made(found)) {
        drop_job(archive, job);
        summary.note(fmt::format("{}: its {} layer was removed, since no step makes it any more.",
                                 archive.string(), to_string(job)));
      } else {
        summary.warn(fmt::format(
            "{}: no step makes its {} layer, which is kept and may be exported. To be rid of it, "
            "delete the archive and build again.",
            archive.string(), to_string(job)));
      }
    }
  }
}

}  // namespace talus::recipes
