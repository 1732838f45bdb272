#include "cook/polygons/polygon_output.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "archive/staged_output.h"
#include "archive/terrain_writer.h"
#include "archive/tile_store.h"
#include "formats/vctr/polygon_tree.h"

namespace talus {
namespace {

class PolygonFolder final : public PolygonOutput {
 public:
  PolygonFolder(const std::filesystem::path& path, bool force) : folder_(path, force) {}

  [[nodiscard]] std::optional<Bytes> kept(TileKey /*key*/, uint64_t /*fingerprint*/) override {
    return std::nullopt;
  }

  void put(const MadePolygonTile& tile, uint64_t /*fingerprint*/) override {
    if (tile.bytes.empty()) return;
    folder_.write(polygon_tile_name(tile.entry.key), tile.bytes);
    const std::scoped_lock lock(mutex_);
    index_.push_back(tile.entry);
    index_.back().stored_size = static_cast<uint32_t>(tile.bytes.size());
  }

  std::vector<TileEntry> publish(const TerrainTable& table) override {
    std::ranges::sort(index_, {}, &TileEntry::key);
    const LayerInfo& layer = table.layers.at(Layer::polygons);
    const std::vector<PolygonNode> nodes = build_polygon_tree(table.frame, layer.root, index_);
    folder_.write("tileset.json", bytes_of(encode_polygon_tileset(nodes, layer.details)));
    folder_.publish();
    return index_;
  }

 private:
  StagedFolder folder_;
  std::mutex mutex_;
  std::vector<TileEntry> index_;
};

/// Each tile is a cell of its own, since none depends on another.
class PolygonArchive final : public PolygonOutput {
 public:
  PolygonArchive(const std::filesystem::path& path, Frame frame, bool force)
      : writer_(path, {.layers = {Layer::polygons}, .frame = frame, .force = force}) {
    for (const CellRecord& cell : writer_.cells()) unclaimed_[cell.key] = cell.fingerprint;
  }

  [[nodiscard]] std::optional<Bytes> kept(TileKey key, uint64_t fingerprint) override {
    std::unique_lock lock(mutex_);
    const auto earlier = unclaimed_.extract(key);
    lock.unlock();
    if (earlier.empty() || earlier.mapped() != fingerprint) return std::nullopt;
    return writer_.summary(key);
  }

  void put(const MadePolygonTile& tile, uint64_t fingerprint) override {
    std::vector<PackedTile> packed;
    if (!tile.bytes.empty())
      packed.push_back(writer_.pack(Layer::polygons, tile.entry, tile.bytes));
    writer_.put_cell({tile.entry.key, fingerprint}, tile.drawn, packed);
  }

  std::vector<TileEntry> publish(const TerrainTable& table) override {
    for (const auto& [key, fingerprint] : unclaimed_) writer_.remove_cell(key);
    std::vector<TileEntry> index = writer_.index(Layer::polygons);
    TerrainTable& stored = writer_.table();
    if (stored.layers.contains(Layer::mesh) || stored.layers.contains(Layer::height)) {
      stored.layers[Layer::polygons] = table.layers.at(Layer::polygons);
    } else {
      stored = table;
      stored.lowest = std::ranges::min(index, {}, &TileEntry::lowest).lowest;
      stored.highest = std::ranges::max(index, {}, &TileEntry::highest).highest;
    }
    writer_.publish();
    return index;
  }

 private:
  TerrainWriter writer_;
  std::mutex mutex_;
  /// The fingerprints of earlier tiles that this run has not come to.
  std::map<TileKey, uint64_t> unclaimed_;
};

}  // namespace

std::unique_ptr<PolygonOutput> PolygonOutput::open(const std::filesystem::path& path, Frame frame,
                                                   bool force) {
  if (is_archive_path(path)) return std::make_unique<PolygonArchive>(path, frame, force);
  return std::make_unique<PolygonFolder>(path, force);
}

}  // namespace talus
