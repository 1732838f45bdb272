#include "jobs/merge_imagery.h"

#include "archive/open_store.h"
#include "core/fail.h"
#include "core/with_origin.h"
#include "formats/imagery_layout.h"
#include "imagery/tiling/imagery_layer.h"
#include "imagery/tiling/web_output.h"
#include "merge/shards.h"

namespace talus {

bool are_imagery_shards(const std::vector<std::filesystem::path>& shards) {
  if (shards.empty()) return false;
  const std::shared_ptr<const TileStore> first = open_store_or_shard(shards.front());
  return first->table().layers.size() == 1 && first->table().layers.contains(Layer::imagery);
}

Summary merge_imagery(const std::vector<std::filesystem::path>& shards,
                      const std::filesystem::path& output, const RunOptions& run) {
  imaging::require_imagery_name(output);
  Summary summary;
  summary.set("output", output.string());
  summary.set("shards", shards.size());
  const auto join = [&](const std::filesystem::path& archive, const RunOptions& how) {
    const std::unique_ptr<WorkingCopy> joined = join_shards(shards, archive, how);
    imaging::finish_layer(*joined, how, summary);
    joined->publish();
  };
  if (is_archive_path(output)) {
    join(output, run);
    return summary;
  }
  const TerrainTable table = open_store_or_shard(shards.front())->table();
  if (table.frame == Frame::local)
    fail("{}: these shards merge into an archive. End its name in .talus.", output.string());
  const ImageryDetails details = with_origin(shards.front().string(), [&table] {
    return decode_imagery_details(table.layers.at(Layer::imagery).details);
  });
  imaging::make_web_tiles(output, details.format, "", join, run, summary);
  return summary;
}

}  // namespace talus
