#include "talus/jobs/merge.h"

#include <algorithm>
#include <map>

#include "archive/tile_store.h"
#include "bake/heightfield/bake_heightfield.h"
#include "cook/globe/globe_cook.h"
#include "cook/local/local_cook.h"
#include "core/fail.h"
#include "core/progress.h"
#include "formats/rules.h"

namespace talus {
namespace {

struct ShardFile {
  std::filesystem::path path;
  TerrainTable table;
  /// The first layer of the job that made it.
  Layer job = Layer::mesh;

  [[nodiscard]] const LayerInfo& info() const { return table.layers.at(job); }
};

ShardFile open_shard(const std::filesystem::path& path) {
  ShardFile shard{path, TileStore::open_any(path)->table()};
  const auto& layers = shard.table.layers;
  auto job =
      std::ranges::find_if(layers, [](const auto& layer) { return layer.second.shard.count > 1; });
  // "--shard 1/1" is a whole terrain, and a fair thing for a script to ask for.
  if (job == layers.end()) job = layers.begin();
  if (!is_archive_path(path) || job == layers.end() ||
      (job->first != Layer::mesh && job->first != Layer::height)) {
    fail("{}: is not a shard. Make shards with `talus cook` or `talus bake` and --shard I/N.",
         path.string());
  }
  shard.job = job->first;
  if (shard.info().rules != current_rules(shard.job)) {
    fail("{}: was made by another version of talus. Use one version for all shards and the merge.",
         path.string());
  }
  return shard;
}

/// Machines may see the same files under different folders.
std::vector<std::string> source_fingerprints(const LayerInfo& info) {
  std::vector<std::string> fingerprints;
  fingerprints.reserve(info.sources.size());
  for (const SourceRecord& source : info.sources) {
    fingerprints.push_back(std::filesystem::path(source.path).filename().string() +
                           source.fingerprint);
  }
  return fingerprints;
}

void require_same_job(const ShardFile& shard, const ShardFile& first) {
  const auto differs = [&](std::string_view what) {
    fail("{}: differs from {} in {}. Make all shards with the same command but for --shard and -o.",
         shard.path.string(), first.path.string(), what);
  };
  if (shard.job != first.job || shard.table.frame != first.table.frame)
    differs("its command or frame");
  if (shard.info().shard.count != first.info().shard.count) differs("the number of shards");
  if (shard.info().options != first.info().options) {
    differs(fmt::format("its options: {:.300} against {:.300}", shard.info().options,
                        first.info().options));
  }
  if (source_fingerprints(shard.info()) != source_fingerprints(first.info()))
    differs("its sources, or their order, sizes or times");
  if (shard.table.crs != first.table.crs || shard.table.extent != first.table.extent)
    differs("its CRS or extent");
}

/// One of each, by number.
std::map<int, ShardFile> open_shards(const std::vector<std::filesystem::path>& paths) {
  if (paths.empty()) fail("no shard was given.");
  std::map<int, ShardFile> shards;
  for (const std::filesystem::path& path : paths) {
    const ShardFile shard = open_shard(path);
    if (!shards.empty()) require_same_job(shard, shards.begin()->second);
    const auto [earlier, is_new] = shards.emplace(shard.info().shard.index, shard);
    if (!is_new)
      fail("{}: is shard {}, and so is {}. Give each once.", path.string(), earlier->first,
           earlier->second.path.string());
  }
  const int count = shards.begin()->second.info().shard.count;
  for (int index = 1; index <= count; ++index) {
    if (shards.contains(index)) continue;
    fail("{}: {} of its {} shards are missing, first shard {}. Make it with --shard {}/{}.",
         paths.front().string(), count - std::ssize(shards), count, index, index, count);
  }
  return shards;
}

}  // namespace

Summary merge(const std::vector<std::filesystem::path>& shards, const std::filesystem::path& output,
              const RunOptions& run) {
  const std::map<int, ShardFile> files = open_shards(shards);
  const ShardFile& first = files.begin()->second;
  for (const std::filesystem::path& shard : shards) {
    std::error_code absent;
    if (std::filesystem::equivalent(shard, output, absent))
      fail("{}: is one of the shards. Choose another name with -o.", output.string());
  }
  const bool is_globe = first.table.frame == Frame::globe;
  if (!is_archive_path(output) && !is_globe)
    fail("{}: these shards merge into an archive. End its name in .talus.", output.string());
  const std::vector<Layer> layers = first.job == Layer::mesh
                                        ? std::vector{Layer::mesh}
                                        : std::vector{Layer::height, Layer::normal};
  TerrainWriter writer(output, {layers, first.table.frame, false, run.force});

  TerrainTable table = first.table;
  table.layers = writer.table().layers;
  for (const Layer layer : layers) {
    if (first.table.layers.contains(layer)) table.layers[layer] = first.table.layers.at(layer);
    table.layers[layer].shard = {};
  }
  writer.table() = table;
  for (const CellRecord& cell : writer.cells()) writer.remove_cell(cell.key);
  Progress progress(run, "joining", static_cast<double>(files.size()));
  for (const auto& [index, shard] : files) {
    writer.import_cells(shard.path);
    progress.advance();
  }

  Summary summary;
  summary.set("output", output.string());
  summary.set("shards", files.size());
  if (first.job == Layer::height) {
    finish_heightfield(writer, run, summary);
  } else if (is_globe) {
    finish_globe(writer, run, summary);
  } else {
    finish_local(writer, run, summary);
  }
  writer.publish();
  return summary;
}

}  // namespace talus
