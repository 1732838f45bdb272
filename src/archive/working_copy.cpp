#include "archive/working_copy.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "archive/open_store.h"
#include "archive/publisher.h"
#include "core/fail.h"
#include "formats/layer_kinds.h"
#include "formats/table_json.h"
#include "store/levels.h"

namespace talus {
namespace {

namespace fs = std::filesystem;

/// Throws an Error unless the job's layers can join those of `found`.
void require_room(const TerrainTable& found, const WorkingCopyOptions& options,
                  const fs::path& output) {
  const auto refuse = [&output](const std::string& reason) {
    fail("{}: {}. Choose another place for the output, or pass --force to replace all of it.",
         output.string(), reason);
  };
  if (found.frame != options.frame) {
    refuse(fmt::format("is in the {} frame, and this would write the {} frame",
                       to_string(found.frame), to_string(options.frame)));
  }
  const bool writes_shard = options.shard.count > 1;
  for (const auto& [layer, info] : found.layers) {
    if (info.shard.count == 1) {
      if (writes_shard) refuse("is a finished terrain, and this would write a shard");
    } else if (kind_of(layer).job != options.job ||
               (writes_shard && info.shard.index != options.shard.index)) {
      refuse(fmt::format("is shard {} of {} of `talus {}`, which waits for `talus merge`",
                         info.shard.index, info.shard.count, kind_of(layer).command));
    }
  }
}

}  // namespace

WorkingCopy::WorkingCopy(const fs::path& output, const WorkingCopyOptions& options)
    : output_(output),
      options_(options),
      publisher_(is_archive_path(output) ? archive_publisher(output, options.force)
                                         : folder_publisher(output, options)),
      folder_(publisher_->workspace().folder() /
              (options.writes_edits ? "edits" : to_string(options.job))) {
  const std::optional<TerrainTable> kept = table_to_keep();
  // Records what the working copy was started from, and how. A later run resumes it only if this
  // text matches.
  const std::string lineage =
      fmt::format("{} {} {} {}", to_string(options.frame), publisher_->packing_name(),
                  platform::file_identity(publisher_->database()), kept ? "copy" : "new");
  try {
    if (!options.writes_edits && resume(lineage)) {
      work_ = Work::worth_keeping;
    } else {
      start(kept.has_value(), lineage);
    }
    find_edited_cells();
    if (!options.writes_edits) drop_damaged_cells();
  } catch (...) {
    std::error_code ignored;
    if (!fs::exists(database_path(), ignored)) fs::remove_all(folder_, ignored);
    throw;
  }
  table_ = kept.value_or(TerrainTable());
  table_.frame = options.frame;
  if (!kept || !publisher_->is_complete()) note_change();
  fs::remove_all(folder_ / "scratch");
}

WorkingCopy::~WorkingCopy() {
  file_.reset();
  std::error_code ignored;
  const bool may_resume = work_ == Work::worth_keeping && !options_.writes_edits;
  fs::remove_all(may_resume ? folder_ / "scratch" : folder_, ignored);
}

/// The output's table, if the working copy is to start as a copy of the output.
std::optional<TerrainTable> WorkingCopy::table_to_keep() const {
  if (!looks_like_archive(publisher_->database())) return std::nullopt;
  try {
    const ArchiveFile published(publisher_->database(), sql::Database::Mode::read,
                                output_.string());
    std::optional<TerrainTable> found = published.table();
    if (found) require_room(*found, options_, output_);
    if (options_.force &&
        published.database().integer(
            "SELECT count(*) FROM pragma_quick_check WHERE quick_check != 'ok'") > 0) {
      return std::nullopt;
    }
    return published.property("packing") == publisher_->packing_name() ? found : std::nullopt;
  } catch (const Error&) {
    if (!options_.force) throw;
    return std::nullopt;
  }
}

bool WorkingCopy::resume(const std::string& lineage) {
  if (!fs::exists(database_path())) return false;
  try {
    file_ = std::make_unique<ArchiveFile>(database_path(), sql::Database::Mode::write,
                                          output_.string());
    return file_->property("draft_of") == lineage;
  } catch (const Error&) {
    // A full disk is no reason to throw the work away; a damaged working copy is.
    constexpr uintmax_t room_to_open = 1 << 20;
    if (fs::space(folder_).available < room_to_open) throw;
    return false;
  }
}

void WorkingCopy::start(bool as_a_copy, const std::string& lineage) {
  file_.reset();
  fs::remove_all(folder_);
  fs::create_directories(folder_);
  if (as_a_copy) {
    std::error_code error;
    if (!platform::clone_file(publisher_->database(), database_path()) &&
        !fs::copy_file(publisher_->database(), database_path(), error)) {
      fs::remove_all(folder_);
      fail("{}: cannot make a working copy: {}. Free some space and run the same command again.",
           output_.string(), error.message());
    }
    fs::permissions(database_path(), fs::perms::owner_write, fs::perm_options::add);
  }
  file_ =
      std::make_unique<ArchiveFile>(database_path(), sql::Database::Mode::write, output_.string());
  file_->set_property("packing", publisher_->packing_name());
  file_->set_property("draft_of", lineage);
}

/// A forced run drops them all, since one that stayed would not meet a neighbour that was remade.
void WorkingCopy::find_edited_cells() {
  for (const CellRecord& cell : file_->cells(job())) {
    if (cell.is_edited()) edited_.insert(cell.key);
  }
  if (!options_.force || edited_.empty()) return;
  // A later run without --force must not resume a working copy that lacks the edits.
  file_->set_property("draft_of", "nothing");
  remove_parents_of_edited_cells();
  for (const TileKey key : std::exchange(edited_, {})) remove_cell(key);
}

void WorkingCopy::refuse_to_lose_edits() {
  abandon();
  fail(
      "{}: holds edits from `talus edit`, in a part that this run would make again. Choose "
      "another archive, or pass --force to discard all the edits to its {} layer.",
      output_.string(), to_string(job()));
}

void WorkingCopy::remove_parents_of_edited_cells() {
  std::set<TileKey> parents;
  for (const CellRecord& cell : cells()) {
    if (!cell.is_edited()) continue;
    for (int level = 0; level < cell.key.level; ++level) parents.insert(cell.key.ancestor(level));
  }
  for (const TileKey key : parents) remove_cell(key);
}

void WorkingCopy::go_on_to(Layer next_job) {
  settle_table();
  options_.job = next_job;
}

/// Running a command again is how a damaged terrain is mended.
void WorkingCopy::drop_damaged_cells() {
  std::set<TileKey> damaged;
  for (const Layer layer : layers_of_job(job())) {
    file_->for_each_tile(layer, [&](const PackedTile& tile, TileKey cell) {
      if (!(tile.body.empty() ? publisher_->holds_body(tile) : is_intact(tile)))
        damaged.insert(cell);
    });
  }
  for (const TileKey cell : damaged) remove_cell(cell);
}

void WorkingCopy::note_change() { work_ = std::max(work_, Work::quickly_redone); }

fs::path WorkingCopy::scratch_folder() {
  fs::path folder = folder_ / "scratch";
  fs::create_directories(folder);
  return folder;
}

LayerInfo& WorkingCopy::layer(Layer own) {
  if (kind_of(own).job != job())
    fail("`talus {}` does not write the {} layer.", kind_of(job()).command, to_string(own));
  return table_.layers[own];
}

void WorkingCopy::set_crs(
    const std::string& crs,
    const std::function<bool(const std::string&, const std::string&)>& is_same) {
  std::vector<Layer> others;
  std::vector<std::string_view> names;
  for (const auto& [layer, info] : table_.layers) {
    if (kind_of(layer).job == job() || kind_of(layer).follows_grid) continue;
    others.push_back(layer);
    names.push_back(to_string(layer));
  }
  if (!others.empty()) {
    // An equivalent CRS keeps its existing text, or the other layers would look changed.
    if (is_same(table_.crs, crs)) return;
    if (!options_.force) {
      throw CrsConflict(
          fmt::format("{}: its other layers ({}) are in another CRS than this `talus {}`. Give the "
                      "same --crs to all, choose another output, or pass --force to remove them.",
                      output_.string(), fmt::join(names, ", "), kind_of(job()).command),
          others);
    }
    given_up_ = others;
  }
  table_.crs = crs;
}

void WorkingCopy::erase_job(Layer job) {
  for (const CellRecord& cell : file_->cells(job)) file_->remove_cell(job, cell.key);
  for (const Layer layer : layers_of_job(job)) table_.layers.erase(layer);
  note_change();
}

void WorkingCopy::remove_layers() {
  if (!edited_.empty()) refuse_to_lose_edits();
  erase_job(job());
}

PackedTile WorkingCopy::pack(Layer layer, TileEntry entry, ByteView bytes) const {
  return pack_tile(publisher_->packing(), layer, entry, bytes);
}

void WorkingCopy::put_cell(const CellRecord& cell, ByteView summary,
                           std::span<const PackedTile> tiles) {
  const Bytes packed = pack_summary(summary);
  const std::scoped_lock lock(mutex_);
  file_->put_cell(job(), cell, packed, tiles);
  work_ = Work::worth_keeping;
}

void WorkingCopy::remove_cell(TileKey key) {
  const std::scoped_lock lock(mutex_);
  if (edited_.contains(key)) refuse_to_lose_edits();
  file_->remove_cell(job(), key);
  note_change();
}

void WorkingCopy::import_cells(const fs::path& shard) {
  const ArchiveFile source(shard, sql::Database::Mode::read, shard.string());
  const auto import_cell = [&](const CellRecord& cell) {
    std::vector<PackedTile> tiles = source.tiles_of(job(), cell.key);
    for (PackedTile& tile : tiles) {
      if (publisher_->packing() == Packing::zstd && is_intact(tile)) continue;
      tile = pack(tile.layer, tile.entry, unpack_tile(tile, false, shard.string()));
    }
    put_cell(cell, unpack_summary(source.summary(job(), cell.key), shard.string()), tiles);
  };
  file_->in_bulk([&] { std::ranges::for_each(source.cells(job()), import_cell); });
}

std::vector<CellRecord> WorkingCopy::cells() const {
  const std::scoped_lock lock(mutex_);
  return file_->cells(job());
}

Bytes WorkingCopy::summary(TileKey cell) const {
  std::unique_lock lock(mutex_);
  const Bytes packed = file_->summary(job(), cell);
  lock.unlock();
  return unpack_summary(packed, output_.string());
}

std::vector<TileEntry> WorkingCopy::index(Layer layer) const {
  const std::scoped_lock lock(mutex_);
  return file_->index(layer);
}

std::optional<Bytes> WorkingCopy::read(Layer layer, TileKey key) const {
  std::unique_lock lock(mutex_);
  std::optional<PackedTile> tile = file_->tile(layer, key);
  lock.unlock();
  if (!tile) return std::nullopt;
  if (tile->body.empty()) tile->body = publisher_->read_body(*tile);
  return unpack_tile(*tile, publisher_->packing() != Packing::zstd, output_.string());
}

uint64_t WorkingCopy::checksum(Layer layer, TileKey key) const {
  const std::scoped_lock lock(mutex_);
  return file_->checksum(layer, key);
}

void WorkingCopy::abandon() { work_ = std::min(work_, Work::quickly_redone); }

void WorkingCopy::settle_table() {
  if (!given_up_.empty()) {
    // A later run without --force must not resume a working copy that lacks the discarded layers.
    file_->set_property("draft_of", "nothing");
    for (const LayerKind& kind : layer_kinds()) {
      const auto is_its_ground = [&](Layer gone) {
        return gone == kind.layer || (kind.follows_grid && kind.made_from.contains(gone));
      };
      if (std::ranges::any_of(given_up_, is_its_ground)) erase_job(kind.job);
    }
  }
  const TerrainTable before = file_->table().value_or(TerrainTable());
  for (const Layer own : layers_of_job(job())) {
    const std::vector<TileEntry> index = file_->index(own);
    if (index.empty() && !table_.layers.contains(own)) continue;
    LayerInfo& info = table_.layers[own];
    if (!options_.keeps_method_version && !options_.writes_edits)
      info.rules = kind_of(own).method_version;
    info.stale = options_.writes_edits && before.layers.at(own).stale;
    info.shard = options_.shard;
    info.levels = measure_levels(index);
    info.digest = file_->digest(own);
    if (kind_of(own).heights_from_tiles)
      std::tie(info.lowest, info.highest) = file_->height_range(own);
    // A globe's other tiles follow sea level, which rises and falls by 100 m round the world.
    if (own == Layer::mesh && table_.frame == Frame::globe) {
      if (const auto range = heights_of_leaves_in(index, info.extent))
        std::tie(info.lowest, info.highest) = *range;
    }
  }
  mark_stale_layers(table_, before, job());
  derive_totals(table_);
}

bool WorkingCopy::publish() {
  settle_table();
  const bool changed =
      work_ != Work::none || encode_table(publisher_->to_store(table_)) != file_->property("table");
  if (changed) publisher_->publish(std::move(file_), database_path(), table_);
  publisher_->note_published(table_);
  work_ = Work::none;
  return changed;
}

}  // namespace talus
