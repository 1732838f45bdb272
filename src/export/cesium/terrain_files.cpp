#include "export/cesium/terrain_files.h"

#include "core/fail.h"
#include "core/files.h"
#include "formats/gzip.h"
#include "formats/layer_json.h"
#include "formats/tile_name.h"

namespace talus {
namespace {

/// A folder's own description is kept, since its tiles may hold the availability. Only their names
/// become the usual ones.
LayerJson layer_of(const TileStore& store) {
  if (!std::filesystem::is_directory(store.path())) {
    return describe_layer(store.table(), store.index(Layer::mesh));
  }
  Bytes text = read_file(store.path() / "layer.json");
  if (is_gzip(text)) text = gunzip(text, max_tile_bytes);
  LayerJson layer = decode_layer_json(text_of(text));
  layer.scheme = LayerJson().scheme;
  layer.tile_template = LayerJson().tile_template;
  return layer;
}

class TerrainFiles final : public TileFiles {
 public:
  explicit TerrainFiles(std::shared_ptr<const TileStore> store)
      : store_(std::move(store)), layer_json_(encode_layer_json(layer_of(*store_))) {}

  [[nodiscard]] std::vector<std::string> names() const override {
    std::vector<std::string> all{"layer.json"};
    for (const TileEntry& entry : store_->index(Layer::mesh))
      all.push_back(to_string(entry.key) + ".terrain");
    return all;
  }

  [[nodiscard]] std::optional<Bytes> read(std::string_view name) const override {
    if (name == "layer.json") return bytes_from(layer_json_);
    const std::optional<TileKey> key = parse_tile_name(name, ".terrain");
    return key ? store_->read(Layer::mesh, *key) : std::nullopt;
  }

 private:
  std::shared_ptr<const TileStore> store_;
  std::string layer_json_;
};

}  // namespace

std::unique_ptr<const TileFiles> terrain_files(std::shared_ptr<const TileStore> store) {
  if (!store->table().layers.contains(Layer::mesh)) {
    fail("{}: has no mesh tiles. Make them with `talus cook`.", store->name());
  }
  if (store->table().frame != Frame::globe) {
    fail(
        "{}: is a local terrain, and Cesium terrain covers the globe. Use --to 3dtiles or add "
        "--site, or cook it again with --frame globe.",
        store->name());
  }
  return std::make_unique<TerrainFiles>(std::move(store));
}

}  // namespace talus
