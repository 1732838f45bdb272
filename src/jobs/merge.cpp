#include "talus/jobs/merge.h"

#include "archive/open_store.h"
#include "bake/bake_heightfield.h"
#include "cook/globe/globe_cook.h"
#include "cook/local/local_cook.h"
#include "core/output_name.h"
#include "export/targets.h"
#include "jobs/merge_imagery.h"
#include "jobs/named_output.h"
#include "jobs/stale_layers.h"
#include "merge/shards.h"
#include "paint/finish_paint.h"
#include "polygons/polygon_shards.h"

namespace talus {
namespace {

void require_name_for_shard(const TerrainTable& shard, const std::filesystem::path& output) {
  using enum NameKind;
  const auto is_of = [&shard](Layer layer) {
    return shard.layers.contains(layer) && !shard.layers.contains(Layer::splat) &&
           !shard.layers.contains(Layer::polygons);
  };
  if (is_of(Layer::height)) {
    require_fitting_name(output, {archive, geotiff, web_tiles},
                         "these shards merge into a .talus, .tif, .pmtiles or .mbtiles file");
  } else if (is_of(Layer::mesh)) {
    require_fitting_name(output,
                         {archive, gltf, obj, dxf, landxml, web_tiles,
                          shard.frame == Frame::local ? maszyna : archive},
                         "these shards merge into mesh tiles, or a file that is made of them");
  } else {
    require_fitting_name(output, {archive}, "these shards merge into a .talus archive");
  }
}

Summary merge_terrain(const std::vector<std::filesystem::path>& shards,
                      const std::filesystem::path& output, const RunOptions& run) {
  std::unique_ptr<WorkingCopy> joined = join_shards(shards, output, run);
  Summary summary;
  summary.set("output", output.string());
  summary.set("shards", shards.size());
  if (joined->job() == Layer::height) {
    finish_heightfield(*joined, run, summary);
  } else if (joined->job() == Layer::splat) {
    painting::finish_merged_paint(*joined, run, summary);
  } else if (joined->job() == Layer::polygons) {
    finish_polygons(*joined, shards, run, summary);
  } else if (joined->table().frame == Frame::globe) {
    finish_globe(*joined, run, summary);
  } else {
    finish_local(*joined, run, summary);
  }
  joined->publish();
  // Its lock would keep out the layers that follow the ground.
  joined.reset();
  follow_new_ground(output, run, summary);
  return summary;
}

}  // namespace

Summary merge(const std::vector<std::filesystem::path>& shards, const std::filesystem::path& output,
              const RunOptions& run) {
  if (are_imagery_shards(shards)) return merge_imagery(shards, output, run);
  if (!shards.empty()) require_name_for_shard(open_store_or_shard(shards.front())->table(), output);
  const std::optional<ExportTarget> target = target_named_by(output);
  if (!target) return merge_terrain(shards, output, run);
  const auto make = [&](const std::filesystem::path& archive, const RunOptions& how) {
    // It may hold another kind of ground, from other shards.
    std::filesystem::remove(archive);
    return merge_terrain(shards, archive, how);
  };
  return export_through_archive({}, output, *target, "merge", make, run);
}

}  // namespace talus
