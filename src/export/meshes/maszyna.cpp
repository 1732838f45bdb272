// The terrain of the MaSzyna train simulator. Its axes are x east, y up and z south, and rows of
// tiles and a tile's v count along z.

#include <algorithm>

#include "core/fail.h"
#include "export/meshes/mesh_exports.h"
#include "export/meshes/mesh_pyramid.h"
#include "formats/quantized_mesh.h"
#include "formats/tile_name.h"

namespace talus {
namespace {

/// The simulator refuses a terrain whose version number differs from the one that it expects.
constexpr int maszyna_method_version = 3;

/// From a row that counts north to one that counts south, and back.
TileKey with_other_row(TileKey key) { return {key.level, key.x, (1 << key.level) - 1 - key.y}; }

MeshTile in_maszyna_axes(MeshTile tile) {
  const auto turned = [](const glm::dvec3& p) { return glm::dvec3(p.x, p.z, -p.y); };
  tile.centre = turned(tile.centre);
  tile.sphere_centre = turned(tile.sphere_centre);
  tile.horizon_point = glm::dvec3(0);
  for (uint16_t& v : tile.v) v = static_cast<uint16_t>(tile_span - v);
  // The edge lists go by v, whichever way it runs.
  std::swap(tile.edges[static_cast<size_t>(Side::south)],
            tile.edges[static_cast<size_t>(Side::north)]);
  // Both fold about the upward axis, so only the second byte's direction differs.
  for (OctNormal& normal : tile.normals) normal.y = static_cast<uint8_t>(255 - normal.y);
  tile.materials.resize(tile.vertex_count());
  tile.lattice.reset();
  tile.water_mask.clear();
  tile.metadata.clear();
  return tile;
}

class MaszynaFiles final : public TileFiles {
 public:
  explicit MaszynaFiles(std::shared_ptr<const TileStore> store) : pyramid_(std::move(store)) {}

  [[nodiscard]] std::vector<std::string> names() const override {
    std::vector<std::string> all{"terrain.table"};
    for (const auto& node : pyramid_.nodes())
      all.push_back(to_string(with_other_row(node.entry.key)) + ".terrain");
    return all;
  }

  [[nodiscard]] std::optional<Bytes> read(std::string_view name) const override {
    if (name == "terrain.table") return bytes_from(table_text());
    const std::optional<TileKey> key = parse_tile_name(name, ".terrain");
    if (!key || pyramid_.find(with_other_row(*key)) == nullptr) return std::nullopt;
    return encode_mesh_tile(in_maszyna_axes(pyramid_.store().read_mesh(with_other_row(*key))));
  }

 private:
  [[nodiscard]] std::string table_text() const {
    const TerrainTable& table = pyramid_.table();
    const LayerInfo& layer = table.layers.at(Layer::mesh);
    std::string text =
        fmt::format("eu07-terrain 1\nrules {}\nsquare {} {} {}\nheight {} {}\nlevels {}\n",
                    maszyna_method_version, layer.root.low.x, 0 - layer.root.high.y,
                    layer.root.size().x, table.lowest, table.highest, layer.levels.size());
    for (size_t i = 0; i < layer.levels.size(); ++i)
      text += fmt::format("error {} {:.6f}\n", i, layer.levels[i].error);
    for (size_t i = 0; i < layer.levels.size(); ++i)
      text += fmt::format("edge {} {:.6f}\n", i, layer.levels[i].edge);
    for (Material material : table.materials.empty() ? std::vector<Material>(1) : table.materials) {
      std::ranges::replace_if(material.name, [](uint8_t c) { return c <= ' '; }, '_');
      text += fmt::format("material {} {:.6f}\n", material.name.empty() ? "none" : material.name,
                          material.texture_repeat);
    }
    return text;
  }

  MeshPyramid pyramid_;
};

}  // namespace

std::unique_ptr<const TileFiles> maszyna_files(std::shared_ptr<const TileStore> store,
                                               Summary& summary) {
  if (store->table().frame != Frame::local) {
    fail("{}: is on the globe, and MaSzyna needs metres. Cook it again with --frame local.",
         store->name());
  }
  summary.note(
      "MaSzyna reads 15-bit positions, so tiles of different levels meet only to within a "
      "step of the coarser one");
  return std::make_unique<MaszynaFiles>(std::move(store));
}

}  // namespace talus
