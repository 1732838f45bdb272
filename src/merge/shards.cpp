#include "merge/shards.h"

#include <algorithm>
#include <map>

#include "archive/open_store.h"
#include "core/fail.h"
#include "core/option_text.h"
#include "core/progress.h"
#include "formats/layer_kinds.h"
#include "inputs/crs/crs.h"
#include "inputs/files/fingerprints.h"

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
  ShardFile shard{path, open_store_or_shard(path)->table()};
  const auto& layers = shard.table.layers;
  auto job =
      std::ranges::find_if(layers, [](const auto& layer) { return layer.second.shard.count > 1; });
  // "--shard 1/1" is a whole terrain, and a fair thing for a script to ask for.
  if (job == layers.end()) job = layers.begin();
  if (!is_archive_path(path) || job == layers.end() || !kind_of(job->first).has_shards) {
    fail(
        "{}: is not a shard. Make shards with --shard I/N, in `talus cook`, `talus bake`, `talus "
        "paint`, `talus polygons` or `talus imagery`.",
        path.string());
  }
  shard.job = kind_of(job->first).job;
  if (shard.info().rules != kind_of(shard.job).method_version) {
    fail("{}: was made by another version of talus. Use one version for all shards and the merge.",
         path.string());
  }
  return shard;
}

/// Machines may see the same files under different folders.
bool is_same_source(const SourceRecord& a, const SourceRecord& b) {
  return std::filesystem::path(a.path).filename() == std::filesystem::path(b.path).filename() &&
         is_same_version(a, b) &&
         std::ranges::equal(a.settings, b.settings, {}, without_folder, without_folder);
}

/// Each shard knows most about the files that its own cells reach. False if `other` was made from
/// other files than `joined`.
bool join_inputs(LayerInfo& joined, const LayerInfo& other) {
  if (!std::ranges::equal(joined.sources, other.sources, is_same_source)) return false;
  for (size_t i = 0; i < joined.sources.size(); ++i) {
    if (has_checksum(other.sources[i]))
      joined.sources[i].fingerprint = other.sources[i].fingerprint;
  }
  std::map<std::string, SourceRecord> by_path;
  for (const SourceRecord& record : joined.other_inputs) by_path.emplace(record.path, record);
  for (const SourceRecord& record : other.other_inputs) {
    SourceRecord& known = by_path.emplace(record.path, record).first->second;
    if (!is_same_version(known, record)) return false;
    if (has_checksum(record)) known = record;
  }
  joined.other_inputs.clear();
  for (const auto& [path, record] : by_path) joined.other_inputs.push_back(record);
  return true;
}

[[noreturn]] void fail_for_difference(const ShardFile& shard, const ShardFile& first,
                                      std::string_view what) {
  fail("{}: differs from {} in {}. Make all shards with the same command but for --shard and -o.",
       shard.path.string(), first.path.string(), what);
}

void require_same_job(const ShardFile& shard, const ShardFile& first) {
  const auto differs = [&](std::string_view what) { fail_for_difference(shard, first, what); };
  if (shard.job != first.job || shard.table.frame != first.table.frame)
    differs("its command or frame");
  if (shard.info().shard.count != first.info().shard.count) differs("the number of shards");
  if (shard.info().options != first.info().options) {
    differs(fmt::format("its options: {:.300} against {:.300}", shard.info().options,
                        first.info().options));
  }
  if (shard.table.crs != first.table.crs || shard.info().extent != first.info().extent)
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

std::unique_ptr<WorkingCopy> join_shards(const std::vector<std::filesystem::path>& shards,
                                         const std::filesystem::path& output,
                                         const RunOptions& run) {
  const std::map<int, ShardFile> files = open_shards(shards);
  const ShardFile& first = files.begin()->second;
  for (const std::filesystem::path& shard : shards) {
    std::error_code absent;
    if (std::filesystem::equivalent(shard, output, absent))
      fail("{}: is one of the shards. Choose another name with -o.", output.string());
  }
  const bool fits_a_folder = first.table.frame == Frame::globe && first.job == Layer::mesh;
  if (!is_archive_path(output) && !fits_a_folder)
    fail("{}: these shards merge into an archive. End its name in .talus.", output.string());
  LayerInfo joined = first.info();
  for (const auto& [index, shard] : files) {
    if (!join_inputs(joined, shard.info()))
      fail_for_difference(shard, first, "its sources, or their order, settings, contents or times");
  }
  auto working_copy = std::make_unique<WorkingCopy>(
      output, WorkingCopyOptions{.job = first.job, .frame = first.table.frame, .force = run.force});
  working_copy->set_crs(first.table.crs, same_crs);
  working_copy->remove_layers();
  for (const Layer layer : layers_of_job(first.job))
    working_copy->layer(layer) = layer == first.job ? joined : first.table.layers.at(layer);
  Progress progress(run, "joining", static_cast<double>(files.size()));
  for (const auto& [index, shard] : files) {
    working_copy->import_cells(shard.path);
    progress.advance();
  }
  return working_copy;
}

}  // namespace talus
