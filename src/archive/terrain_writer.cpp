#include "archive/terrain_writer.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "archive/archive_file.h"
#include "archive/cesium_folder.h"
#include "archive/levels.h"
#include "archive/packing.h"
#include "archive/workspace.h"
#include "core/fail.h"
#include "core/files.h"
#include "formats/layer_json.h"
#include "formats/rules.h"
#include "formats/table_json.h"

namespace talus {
namespace {

namespace fs = std::filesystem;

/// Whether tiles of `layer` are made from those of `ground`.
bool is_made_from(Layer layer, Layer ground) {
  if (layer == Layer::polygons) return ground == Layer::mesh || ground == Layer::height;
  return ground == Layer::height && (layer == Layer::splat || layer == Layer::instances);
}

Packing packing_for(const fs::path& output, const WriterOptions& options) {
  if (is_archive_path(output)) return Packing::zstd;
  return options.gzip ? Packing::gzip : Packing::plain;
}

fs::path replaceable_terrain(const fs::path& output, bool force) {
  std::error_code absent;
  if (!is_archive_path(output)) {
    require_own_folder(output, output.string(), force);
  } else if (fs::exists(output, absent) && !looks_like_archive(output)) {
    if (!fs::is_regular_file(output)) {
      fail("{}: is not a plain file, and an archive is one. Choose another name with -o.",
           output.string());
    }
    if (!force && !fs::is_empty(output)) {
      fail("{}: exists, and is not a talus archive. Choose another name with -o, or pass --force.",
           output.string());
    }
  }
  return output;
}

}  // namespace

struct TerrainWriter::State {
  State(const fs::path& path, WriterOptions writer_options)
      : output(path),
        options(std::move(writer_options)),
        job(options.layers.at(0)),
        packing(packing_for(path, options)),
        workspace(replaceable_terrain(path, options.force)),
        job_folder(workspace.folder() / to_string(job)) {}

  [[nodiscard]] bool is_folder() const { return packing != Packing::zstd; }
  [[nodiscard]] fs::path draft_path() const { return job_folder / "draft.db"; }
  [[nodiscard]] fs::path published_path() const {
    return is_folder() ? folder_records(workspace.target()) : workspace.target();
  }
  [[nodiscard]] std::string packing_text() const { return packing == Packing::gzip ? "gzip" : ""; }
  /// What a draft must have been started from, and how, to be taken up again.
  [[nodiscard]] std::string lineage() const {
    return fmt::format("{} {} {}", to_string(options.frame), packing_text(),
                       platform::file_identity(published_path()));
  }

  void open_draft() {
    draft =
        std::make_unique<ArchiveFile>(draft_path(), sql::Database::Mode::write, output.string());
  }

  void discard_draft() {
    draft.reset();
    fs::remove_all(job_folder);
  }

  bool resume_draft() {
    if (!fs::exists(draft_path())) return false;
    try {
      open_draft();
      table = draft->table().value_or(TerrainTable());
      changed = draft->property("draft_of") == lineage();
      return changed;
    } catch (const Error&) {
      // A full disk is no reason to throw the work away; a damaged draft is.
      constexpr uintmax_t room_to_open = 1 << 20;
      if (fs::space(job_folder).available < room_to_open) throw;
      return false;
    }
  }

  /// The output's table, if the draft can start as a copy of the output.
  [[nodiscard]] std::optional<TerrainTable> reusable_table() const {
    if (!looks_like_archive(published_path())) return std::nullopt;
    try {
      const ArchiveFile published(published_path(), sql::Database::Mode::read, output.string());
      std::optional<TerrainTable> found = published.table();
      if (found && found->frame != options.frame) {
        fail(
            "{}: is in the {} frame, and this would write the {} frame. Choose another place with "
            "-o, or pass --force to replace all of it.",
            output.string(), to_string(found->frame), to_string(options.frame));
      }
      if (options.force &&
          published.database().integer(
              "SELECT count(*) FROM pragma_quick_check WHERE quick_check != 'ok'") > 0) {
        return std::nullopt;
      }
      return published.property("packing") == packing_text() ? found : std::nullopt;
    } catch (const Error&) {
      if (!options.force) throw;
      return std::nullopt;
    }
  }

  void start_draft() {
    const std::optional<TerrainTable> earlier = reusable_table();
    discard_draft();
    fs::create_directories(job_folder);
    std::error_code error;
    if (earlier && !platform::clone_file(published_path(), draft_path()) &&
        !fs::copy_file(published_path(), draft_path(), error)) {
      discard_draft();
      fail("{}: cannot make a working copy: {}. Free some space and run the same command again.",
           output.string(), error.message());
    }
    if (earlier) fs::permissions(draft_path(), fs::perms::owner_write, fs::perm_options::add);
    open_draft();
    table = earlier.value_or(TerrainTable());
    changed = !earlier || (is_folder() && !fs::exists(workspace.target() / "layer.json"));
    drop_damaged_cells();
    draft->set_property("packing", packing_text());
    draft->set_property("draft_of", lineage());
  }

  /// A folder's tile may have its body still in the published file.
  void find_body(PackedTile& tile) const {
    if (!tile.body.empty() || !is_folder()) return;
    const fs::path file = workspace.target() / tile_file_name(tile.entry.key);
    if (fs::exists(file)) tile.body = read_file(file);
  }

  /// Running a command again is how a damaged terrain is mended.
  void drop_damaged_cells() {
    std::set<TileKey> damaged;
    for (const Layer layer : options.layers) {
      draft->for_each_tile(layer, [&](PackedTile tile, TileKey cell) {
        find_body(tile);
        if (!is_intact(tile)) damaged.insert(cell);
      });
    }
    for (const TileKey cell : damaged) draft->remove_cell(job, cell);
    changed = changed || !damaged.empty();
  }

  void describe_layers() {
    const TerrainTable before = draft->table().value_or(TerrainTable());
    for (const Layer layer : options.layers) {
      const std::vector<TileEntry> index = draft->index(layer);
      if (index.empty() && !table.layers.contains(layer)) continue;
      LayerInfo& info = table.layers[layer];
      info.rules = current_rules(layer);
      info.stale = false;
      info.levels = measure_levels(index);
      info.digest = draft->digest(layer);
      const auto earlier = before.layers.find(layer);
      if (earlier == before.layers.end() || earlier->second.digest == info.digest) continue;
      for (auto& [other, other_info] : table.layers) {
        const bool rewritten = std::ranges::count(options.layers, other) > 0;
        other_info.stale = other_info.stale || (is_made_from(other, layer) && !rewritten);
      }
    }
    changed = changed || encode_table(table) != encode_table(before);
  }

  /// Until its last steps, the draft can still be taken up again.
  void publish_archive() {
    const sql::Database& database = draft->database();
    if (4 * database.integer("PRAGMA freelist_count") > database.integer("PRAGMA page_count")) {
      database.run("VACUUM");
    }
    database.run("PRAGMA journal_mode = DELETE");
    draft->set_table(table);
    draft->set_property("draft_of", "");
    draft.reset();
    platform::flush_to_disk(draft_path());
    fs::rename(draft_path(), workspace.target());
  }

  void publish_files() {
    const fs::path stage = job_folder / "stage";
    fs::remove_all(stage);
    const std::vector<TileEntry> index = draft->index(Layer::mesh);
    for (const TileEntry& entry : index) {
      const Bytes body = draft->tile(Layer::mesh, entry.key).value_or(PackedTile()).body;
      const fs::path name = tile_file_name(entry.key);
      if (body.empty()) {
        link_or_copy(workspace.target() / name, stage / name);
      } else {
        write_file(stage / name, body);
      }
    }
    write_file(stage / "layer.json", bytes_of(encode_layer_json(describe_layer(table, index))));
    write_records(folder_records(stage));
    // The draft is about to be deleted, and after a failure its log is read as after a kill.
    draft->database().leave_log_on_close();
    draft.reset();
    publish_folder(workspace, stage, options.force);
  }

  /// Copies the draft without its bodies.
  void write_records(const fs::path& path) const {
    fs::create_directories(path.parent_path());
    {
      ArchiveFile records(path, sql::Database::Mode::write, output.string());
      records.set_property("packing", packing_text());
      records.set_table(table);
      records.database().run("PRAGMA journal_mode = DELETE");
    }
    draft->database().run("ATTACH ? AS records", std::string_view(path.string()));
    draft->database().script(
        "BEGIN; INSERT INTO records.tiles SELECT * FROM main.tiles;"
        "UPDATE records.tiles SET body = NULL;"
        "INSERT INTO records.cells SELECT * FROM main.cells; COMMIT; DETACH records");
  }

  fs::path output;
  WriterOptions options;
  Layer job;
  Packing packing;
  Workspace workspace;
  fs::path job_folder;
  std::mutex mutex;
  std::unique_ptr<ArchiveFile> draft;
  TerrainTable table;
  /// Whether the draft may differ from the output.
  bool changed = false;
  /// Whether the draft holds work that a later run could use.
  bool holds_work = false;
};

TerrainWriter::TerrainWriter(const fs::path& output, WriterOptions options)
    : state_(std::make_unique<State>(output, std::move(options))) {
  state_->holds_work = state_->resume_draft();
  if (!state_->holds_work) state_->start_draft();
  state_->table.frame = state_->options.frame;
  fs::remove_all(state_->job_folder / "scratch");
}

TerrainWriter::~TerrainWriter() {
  state_->draft.reset();
  std::error_code ignored;
  if (state_->holds_work) {
    fs::remove_all(state_->job_folder / "scratch", ignored);
    fs::remove_all(state_->job_folder / "stage", ignored);
  } else {
    fs::remove_all(state_->job_folder, ignored);
  }
}

const fs::path& TerrainWriter::output() const { return state_->output; }

Layer TerrainWriter::job() const { return state_->job; }

TerrainTable& TerrainWriter::table() { return state_->table; }

fs::path TerrainWriter::scratch_folder() {
  fs::path folder = state_->job_folder / "scratch";
  fs::create_directories(folder);
  return folder;
}

PackedTile TerrainWriter::pack(Layer layer, TileEntry entry, ByteView bytes) const {
  return pack_tile(state_->packing, layer, entry, bytes);
}

void TerrainWriter::put_cell(const CellRecord& cell, ByteView summary,
                             std::span<const PackedTile> tiles) {
  const Bytes packed = pack_summary(summary);
  const std::scoped_lock lock(state_->mutex);
  state_->draft->put_cell(state_->job, cell, packed, tiles);
  state_->changed = state_->holds_work = true;
}

void TerrainWriter::remove_cell(TileKey key) {
  const std::scoped_lock lock(state_->mutex);
  state_->draft->remove_cell(state_->job, key);
  state_->changed = true;
}

void TerrainWriter::import_cells(const fs::path& shard) {
  const ArchiveFile source(shard, sql::Database::Mode::read, shard.string());
  const auto import_cell = [&](const CellRecord& cell) {
    std::vector<PackedTile> tiles = source.tiles_of(state_->job, cell.key);
    for (PackedTile& tile : tiles) {
      if (!state_->is_folder() && is_intact(tile)) continue;
      tile = pack(tile.layer, tile.entry, unpack_tile(tile, false, shard.string()));
    }
    put_cell(cell, unpack_summary(source.summary(state_->job, cell.key), shard.string()), tiles);
  };
  state_->draft->in_bulk([&] { std::ranges::for_each(source.cells(state_->job), import_cell); });
}

std::vector<CellRecord> TerrainWriter::cells() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->draft->cells(state_->job);
}

Bytes TerrainWriter::summary(TileKey cell) const {
  std::unique_lock lock(state_->mutex);
  const Bytes packed = state_->draft->summary(state_->job, cell);
  lock.unlock();
  return unpack_summary(packed, state_->output.string());
}

std::vector<TileEntry> TerrainWriter::index(Layer layer) const {
  const std::scoped_lock lock(state_->mutex);
  return state_->draft->index(layer);
}

std::optional<Bytes> TerrainWriter::read(Layer layer, TileKey key) const {
  std::unique_lock lock(state_->mutex);
  std::optional<PackedTile> tile = state_->draft->tile(layer, key);
  lock.unlock();
  if (!tile) return std::nullopt;
  state_->find_body(*tile);
  return unpack_tile(*tile, state_->is_folder(), state_->output.string());
}

uint64_t TerrainWriter::checksum(Layer layer, TileKey key) const {
  const std::scoped_lock lock(state_->mutex);
  return state_->draft->checksum(layer, key);
}

void TerrainWriter::abandon() { state_->holds_work = false; }

bool TerrainWriter::publish() {
  state_->describe_layers();
  if (state_->changed) {
    if (state_->is_folder()) {
      state_->publish_files();
    } else {
      state_->publish_archive();
    }
  }
  state_->holds_work = false;
  return state_->changed;
}

}  // namespace talus
