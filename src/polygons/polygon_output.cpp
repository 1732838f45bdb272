#include "polygons/polygon_output.h"

#include <algorithm>
#include <mutex>

#include "archive/open_store.h"
#include "archive/staged_output.h"
#include "core/files.h"
#include "formats/vctr/polygon_tree.h"
#include "inputs/crs/crs.h"
#include "schedule/cells.h"
#include "store/staleness.h"

namespace talus {
namespace {

class PolygonFolder final : public PolygonOutput {
 public:
  PolygonFolder(const std::filesystem::path& path, const JoinedGround& ground, bool force)
      : folder_(path, "polygons", force) {
    if (ground.version.empty()) return;
    folder_.write(std::string(ground_record_name), bytes_of(ground.version));
    if (ground.shown_levels) folder_.write(std::string(shown_levels_record_name), bytes_of("yes"));
  }

  [[nodiscard]] std::filesystem::path scratch_folder() override {
    return folder_.workspace().folder();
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

  [[nodiscard]] std::vector<TileEntry> index() override {
    std::ranges::sort(index_, {}, &TileEntry::key);
    return index_;
  }

  [[nodiscard]] Bytes read(TileKey key) override {
    return read_file(folder_.path() / polygon_tile_name(key));
  }

  std::vector<TileEntry> publish(const LayerInfo& layer) override {
    const std::vector<PolygonNode> nodes = build_polygon_tree(Frame::globe, layer.root, index());
    for (const auto& [name, text] : encode_polygon_tileset(nodes, layer.details))
      folder_.write(name, bytes_of(text));
    folder_.publish();
    return index_;
  }

 private:
  StagedFolder folder_;
  std::mutex mutex_;
  std::vector<TileEntry> index_;
};

/// Each tile is a cell of its own, so that an update remakes as few as it can.
class PolygonArchive final : public PolygonOutput {
 public:
  explicit PolygonArchive(std::unique_ptr<WorkingCopy> own)
      : own_(std::move(own)), working_copy_(*own_) {}
  explicit PolygonArchive(WorkingCopy& borrowed) : working_copy_(borrowed) {}

  [[nodiscard]] std::filesystem::path scratch_folder() override {
    return working_copy_.scratch_folder();
  }

  [[nodiscard]] std::optional<Bytes> kept(TileKey key, uint64_t fingerprint) override {
    if (!cells_.keep({key, fingerprint})) return std::nullopt;
    return working_copy_.summary(key);
  }

  void put(const MadePolygonTile& tile, uint64_t fingerprint) override {
    CellOutput output(working_copy_);
    if (!tile.bytes.empty()) output.add_tile(Layer::polygons, tile.entry, tile.bytes);
    output.summary = tile.fates;
    cells_.store({tile.entry.key, fingerprint}, std::move(output));
  }

  [[nodiscard]] std::vector<TileEntry> index() override {
    return working_copy_.index(Layer::polygons);
  }

  [[nodiscard]] Bytes read(TileKey key) override {
    return working_copy_.read(Layer::polygons, key).value();
  }

  std::vector<TileEntry> publish(const LayerInfo& layer) override {
    if (own_) cells_.remove_others();
    std::vector<TileEntry> tiles = index();
    working_copy_.layer(Layer::polygons) = layer;
    if (own_) own_->publish();
    return tiles;
  }

 private:
  std::unique_ptr<WorkingCopy> own_;
  WorkingCopy& working_copy_;
  CellUpdate cells_{working_copy_};
};

}  // namespace

std::unique_ptr<PolygonOutput> PolygonOutput::open(const std::filesystem::path& path,
                                                   const TerrainTable& setting,
                                                   const JoinedGround& ground, Shard shard,
                                                   bool force) {
  if (!is_archive_path(path)) return std::make_unique<PolygonFolder>(path, ground, force);
  auto working_copy = std::make_unique<WorkingCopy>(
      path, WorkingCopyOptions{
                .job = Layer::polygons, .frame = setting.frame, .shard = shard, .force = force});
  working_copy->set_crs(setting.crs, same_crs);
  return std::make_unique<PolygonArchive>(std::move(working_copy));
}

std::unique_ptr<PolygonOutput> PolygonOutput::adding_to(WorkingCopy& working_copy) {
  return std::make_unique<PolygonArchive>(working_copy);
}

}  // namespace talus
