#include "polygons/polygon_output.h"

#include <algorithm>
#include <mutex>

#include "archive/staged_output.h"
#include "archive/staleness.h"
#include "archive/tile_store.h"
#include "archive/working_copy.h"
#include "formats/vctr/polygon_tree.h"
#include "inputs/crs/crs.h"
#include "schedule/cells.h"

namespace talus {
namespace {

class PolygonFolder final : public PolygonOutput {
 public:
  PolygonFolder(const std::filesystem::path& path, const std::string& ground, bool force)
      : folder_(path, "polygons", force) {
    if (!ground.empty()) folder_.write(std::string(ground_record_name), bytes_of(ground));
  }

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

  std::vector<TileEntry> publish(const LayerInfo& layer) override {
    std::ranges::sort(index_, {}, &TileEntry::key);
    const std::vector<PolygonNode> nodes = build_polygon_tree(Frame::globe, layer.root, index_);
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
  PolygonArchive(const std::filesystem::path& path, const TerrainTable& setting, bool force)
      : working_copy_(path, {.job = Layer::polygons, .frame = setting.frame, .force = force}) {
    working_copy_.set_crs(setting.crs, same_crs);
  }

  [[nodiscard]] std::optional<Bytes> kept(TileKey key, uint64_t fingerprint) override {
    if (!cells_.keep({key, fingerprint})) return std::nullopt;
    return working_copy_.summary(key);
  }

  void put(const MadePolygonTile& tile, uint64_t fingerprint) override {
    CellOutput output(working_copy_);
    if (!tile.bytes.empty()) output.add_tile(Layer::polygons, tile.entry, tile.bytes);
    output.summary = tile.drawn;
    cells_.store({tile.entry.key, fingerprint}, std::move(output));
  }

  std::vector<TileEntry> publish(const LayerInfo& layer) override {
    cells_.remove_others();
    std::vector<TileEntry> index = working_copy_.index(Layer::polygons);
    working_copy_.layer(Layer::polygons) = layer;
    working_copy_.publish();
    return index;
  }

 private:
  WorkingCopy working_copy_;
  CellUpdate cells_{working_copy_};
};

}  // namespace

std::unique_ptr<PolygonOutput> PolygonOutput::open(const std::filesystem::path& path,
                                                   const TerrainTable& setting,
                                                   const std::string& ground, bool force) {
  if (is_archive_path(path)) return std::make_unique<PolygonArchive>(path, setting, force);
  return std::make_unique<PolygonFolder>(path, ground, force);
}

}  // namespace talus
