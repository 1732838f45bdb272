#include "store/source_store.h"

#include <algorithm>

#include "core/fail.h"
#include "formats/runtime_layout.h"
#include "store/cesium_source.h"
#include "store/fetching.h"
#include "store/packing.h"

namespace talus {
namespace {

/// The runtime's files, from a source.
class SourceStore final : public TileStore {
 public:
  SourceStore(std::shared_ptr<const TileSource> source, ByteView table, void (*vet)(TerrainTable&))
      : TileStore(source->name(), {}), source_(std::move(source)) {
    try {
      table_ = decode_runtime_table(table);
      if (vet != nullptr) vet(table_);
    } catch (const Error& error) {
      throw UnreadableTable(fmt::format("{}: {}: {}. Export the terrain again.", name(),
                                        runtime_table_name, error.what()));
    }
  }

  [[nodiscard]] const TerrainTable& table() const override { return table_; }
  [[nodiscard]] const TileSource& source() const { return *source_; }

  [[nodiscard]] std::vector<TileEntry> index(Layer layer) const override {
    return table_.layers.contains(layer) ? index_of(layer).entries : std::vector<TileEntry>();
  }

  [[nodiscard]] std::optional<Bytes> read(Layer layer, TileKey key) const override {
    if (!table_.layers.contains(layer)) return std::nullopt;
    const RuntimeIndex& index = index_of(layer);
    const auto entry = std::ranges::lower_bound(index.entries, key, {}, &TileEntry::key);
    if (entry == index.entries.end() || entry->key != key) return std::nullopt;
    const std::string file = runtime_tile_name(layer, key);
    const PackedTile tile{layer, *entry, index.checksums[entry - index.entries.begin()],
                          listed_file(file)};
    if (!is_intact(tile)) fail_changed(file, "fails its checksum");
    return unpack_tile(tile, index.from_folder, name());
  }

  [[nodiscard]] std::vector<std::string> container_faults() const override { return {}; }
  [[nodiscard]] bool replaced() const override { return false; }

  void ask_for(Layer layer, TileKey key) const {
    if (!table_.layers.contains(layer)) return;
    if (held_index(layer) == nullptr) fetch_ahead(source_, runtime_index_name(layer));
    fetch_ahead(source_, runtime_tile_name(layer, key));
  }

 private:
  [[noreturn]] void fail_changed(const std::string& file, std::string_view fault) const {
    fail(
        "{}: {} {}. If the terrain was replaced since it was opened, open it again. Otherwise its "
        "files are damaged or incomplete; copy them again.",
        name(), file, fault);
  }

  [[nodiscard]] Bytes listed_file(const std::string& file) const {
    std::optional<Bytes> bytes = PendingFile(source_, file).take();
    if (!bytes) fail_changed(file, "is missing");
    return std::move(*bytes);
  }

  [[nodiscard]] const RuntimeIndex* held_index(Layer layer) const {
    const std::scoped_lock lock(mutex_);
    const auto held = indexes_.find(layer);
    return held == indexes_.end() ? nullptr : &held->second;
  }

  /// No lock is held while it is fetched: the thread that pumps the source might want that lock.
  [[nodiscard]] const RuntimeIndex& index_of(Layer layer) const {
    if (const RuntimeIndex* held = held_index(layer)) return *held;
    const std::string file = runtime_index_name(layer);
    const Bytes bytes = listed_file(file);
    RuntimeIndex index;
    try {
      index = decode_runtime_index(bytes);
    } catch (const Error& error) {
      fail("{}: {}: {}. Export the terrain again.", name(), file, error.what());
    }
    if (index.digest != table_.layers.at(layer).digest)
      fail_changed(file, "belongs to another version of the terrain");
    const std::scoped_lock lock(mutex_);
    return indexes_.try_emplace(layer, std::move(index)).first->second;
  }

  std::shared_ptr<const TileSource> source_;
  TerrainTable table_;
  mutable std::mutex mutex_;
  /// Only ever added to.
  mutable std::map<Layer, RuntimeIndex> indexes_;
};

}  // namespace

void fetch_ahead(const TileStore& store, Layer layer, TileKey key) {
  if (const auto* files = dynamic_cast<const SourceStore*>(&store)) files->ask_for(layer, key);
}

const TileSource* source_of(const TileStore& store) {
  const auto* files = dynamic_cast<const SourceStore*>(&store);
  return files != nullptr ? &files->source() : nullptr;
}

std::shared_ptr<const TileStore> open_source_store(std::shared_ptr<const TileSource> source,
                                                   void (*vet)(TerrainTable&)) {
  if (!source) fail("a terrain cannot be opened from a null source.");
  const std::optional<Bytes> table = PendingFile(source, std::string(runtime_table_name)).take();
  if (table && looks_like_runtime_table(*table))
    return std::make_shared<SourceStore>(std::move(source), *table, vet);
  // Some hosts answer every unknown name with a page.
  if (const std::optional<Bytes> layer = PendingFile(source, "layer.json").take())
    return open_cesium_source(std::move(source), *layer);
  if (table) {
    fail("{}: {} is not a terrain's table. Export the terrain again.", source->name(),
         runtime_table_name);
  }
  fail(
      "{}: no terrain is there: neither {} nor layer.json was found. Name the folder that `talus "
      "export --to runtime` or `talus cook` wrote.",
      source->name(), runtime_table_name);
}

}  // namespace talus
