#include "jobs/recipe/step.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "archive/hash.h"
#include "archive/tile_store.h"
#include "core/files.h"
#include "formats/rules.h"
#include "talus/core/error.h"

namespace talus::recipes {
namespace {

namespace fs = std::filesystem;

struct FilesState {
  uint64_t hash = 0;
  int64_t newest = INT64_MIN;
};

/// Of the file at `path`, or those under it, that are no newer than `until`.
FilesState state_of_files(const fs::path& path, int64_t until) {
  FilesState state;
  std::error_code error;
  const auto add = [&](const fs::directory_entry& file) {
    if (!file.is_regular_file(error)) return;
    const int64_t time = file.last_write_time(error).time_since_epoch().count();
    if (time > until) return;
    // A sum, since folders are listed in any order.
    state.hash += hash_text(file.path().string(), hash_number(file.file_size(error), time));
    state.newest = std::max(state.newest, time);
  };
  add(fs::directory_entry(path, error));
  for (fs::recursive_directory_iterator file(path, error), end; file != end; file.increment(error))
    add(*file);
  return state;
}

FilesState state_of_output(const Step& step, int64_t until) {
  if (step.layer && is_archive_path(step.output))
    return {terrain_fingerprint(step.output, step.layer), 0};
  return state_of_files(step.output, until);
}

uint64_t key_of_step(const Step& step) {
  return hash_text(step.output.string(), hash_text(step.name));
}

}  // namespace

uint64_t terrain_fingerprint(const fs::path& terrain, std::optional<Layer> layer) {
  if (!is_archive_path(terrain)) return state_of_files(terrain, INT64_MAX).hash;
  std::shared_ptr<const TileStore> store;
  try {
    store = TileStore::open(terrain);
  } catch (const Error&) {
    return 0;
  }
  uint64_t hash = 0;
  for (const auto& [kind, info] : store->table().layers) {
    if (layer && kind != *layer) continue;
    hash = hash_text(info.details + store->table().crs, hash_number(info.digest, hash));
    hash = hash_number(is_stale(kind, info) ? 1 : 0, hash);
  }
  return hash;
}

Ledger::Ledger(fs::path file) : file_(std::move(file)) {
  std::ifstream lines(file_);
  uint64_t key = 0;
  for (Entry entry; lines >> key >> entry.inputs >> entry.output >> entry.newest;)
    entries_[key] = entry;
}

bool Ledger::is_current(const Step& step, uint64_t inputs) const {
  const auto found = entries_.find(key_of_step(step));
  return found != entries_.end() && found->second.inputs == inputs && found->second.output != 0 &&
         found->second.output == state_of_output(step, found->second.newest).hash;
}

bool Ledger::has_made(uint64_t output) const {
  return std::ranges::any_of(entries_,
                             [&](const auto& entry) { return entry.second.output == output; });
}

bool Ledger::record(const Step& step, uint64_t inputs) {
  const FilesState output = state_of_output(step, INT64_MAX);
  Entry& recorded = entries_[key_of_step(step)];
  const bool changed = recorded.output != output.hash;
  recorded = {inputs, output.hash, output.newest};
  std::string lines;
  for (const auto& [key, entry] : entries_) {
    lines += fmt::format("{} {} {} {}\n", key, entry.inputs, entry.output, entry.newest);
  }
  write_file(file_, bytes_of(lines));
  return changed;
}

}  // namespace talus::recipes
