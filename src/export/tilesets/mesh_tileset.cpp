#include <algorithm>
#include <cmath>

#include "core/globe.h"
#include "export/meshes/ground_node.h"
#include "export/texture_file.h"
#include "export/tilesets/ground_tilesets.h"
#include "export/tilesets/tileset.h"

namespace talus {
namespace {

/// What Cesium's terrain clients use.
double skirt_depth(int level) { return 5 * globe::level_error(level); }

class MeshTileset final : public Tileset {
 public:
  MeshTileset(std::shared_ptr<const TileStore> store, const TilesetOptions& options,
              Summary& summary)
      : pyramid_(std::move(store)),
        frame_(tileset_frame(pyramid_.store(), options.geoid, summary)),
        materials_(ground_materials(pyramid_.store(), summary)),
        compress_(!options.uncompressed) {
    // The globe's upper levels show a small terrain no better than its first few tiles do.
    int top = 0;
    while (pyramid_.on_globe() && top < pyramid_.depth()) {
      const std::vector<const Node*> next = pyramid_.cover(top + 1);
      if (next.size() > 4 || next.front()->entry.key.level <= top) break;
      ++top;
    }
    set_errors();
    const double unit = pyramid_.on_globe() ? globe::metres_per_degree : 1;
    // The terrain is drawn whenever it is more than a few pixels wide.
    double error_of_nothing = 8 * unit * glm::length(pyramid_.table().extent.size());
    for (const Node* node : pyramid_.cover(top)) {
      outline.tops.push_back(node->entry.key);
      error_of_nothing = std::max(error_of_nothing, 2.0 * error_of(*node));
    }
    outline.error_of_nothing = std::ceil(error_of_nothing);
    outline.depth = pyramid_.depth();
    outline.transform = to_ecef(frame_);
    if (!pyramid_.on_globe()) outline.boxes = frame_;
    if (materials_.size() == 1 && materials_.front().image_name.empty())
      outline.tint = tint_range(pyramid_.table(), frame_);
  }

  [[nodiscard]] std::vector<std::string> names() const override {
    std::vector<std::string> all = Tileset::names();
    for (const TexturedMaterial& material : materials_) {
      if (!material.image_name.empty()) all.push_back(material.image_name);
      if (!material.webp_name.empty()) all.push_back(material.webp_name);
    }
    return all;
  }

  [[nodiscard]] std::optional<Bytes> read(std::string_view name) const override {
    for (const TexturedMaterial& material : materials_) {
      if (!name.empty() && material.image_name == name) return material.read_image();
      if (!name.empty() && material.webp_name == name) return read_texture_file(material.texture);
    }
    return Tileset::read(name);
  }

 private:
  using Node = MeshPyramid::Node;

  /// Clients refine at 16 pixels, where terrain wants 2. A tenth of the edge length counts as error
  /// too, since shading and outlines coarsen even where the heights hold.
  void set_errors() {
    const std::vector<Node>& nodes = pyramid_.nodes();
    errors_.resize(nodes.size());
    for (size_t i = nodes.size(); i-- > 0;) {
      for (const Node* child : pyramid_.children(nodes[i])) {
        errors_[i] = std::max({errors_[i], error_of(*child), 8 * nodes[i].entry.error,
                               0.8F * nodes[i].entry.edge, 1e-3F});
      }
    }
  }

  [[nodiscard]] float error_of(const Node& node) const {
    return errors_[&node - pyramid_.nodes().data()];
  }

  [[nodiscard]] bool has(TileKey key) const override { return pyramid_.find(key) != nullptr; }
  [[nodiscard]] float error(TileKey key) const override { return error_of(*pyramid_.find(key)); }

  [[nodiscard]] Box3 bounds(TileKey key) const override {
    const TileEntry& entry = pyramid_.find(key)->entry;
    const Box2 box = pyramid_.data_box(key);
    // A triangle sags below the ellipsoid by a level's error at most.
    const double under =
        pyramid_.on_globe() ? skirt_depth(key.level) + globe::level_error(key.level) : 0;
    return {{box.low, entry.lowest - under - 0.01}, {box.high, entry.highest + 0.01}};
  }

  [[nodiscard]] Bytes content(TileKey key) const override {
    TerrainMesh mesh = pyramid_.read_data(*pyramid_.find(key));
    if (pyramid_.on_globe()) add_skirts(mesh, pyramid_.box(key), skirt_depth(key.level));
    GlbNode ground = ground_node(key, std::move(mesh), pyramid_.table(), frame_, materials_,
                                 GroundUvs::where_textured);
    GlbWriter writer({.compress = compress_});
    for (GlbPrimitive& primitive : ground.primitives) {
      const TexturedMaterial& material = materials_[primitive.material];
      GlbMaterial look = material.for_gltf();
      if (!material.image_name.empty()) look.image_uri = "../../" + material.image_name;
      if (!material.webp_name.empty()) look.webp_uri = "../../" + material.webp_name;
      primitive.material = writer.add_material(look);
    }
    writer.add_node(ground);
    return writer.finish();
  }

  MeshPyramid pyramid_;
  SceneFrame frame_;
  std::vector<TexturedMaterial> materials_;
  bool compress_;
  /// Each node's geometric error.
  std::vector<float> errors_;
};

}  // namespace

std::unique_ptr<const TileFiles> mesh_tileset(std::shared_ptr<const TileStore> store,
                                              const TilesetOptions& options, Summary& summary) {
  return std::make_unique<MeshTileset>(std::move(store), options, summary);
}

}  // namespace talus
