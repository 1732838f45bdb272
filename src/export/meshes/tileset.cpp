// 3D Tiles 1.1 with glb contents.

#include <algorithm>
#include <glm/trigonometric.hpp>
#include <map>

#include "core/fail.h"
#include "core/globe.h"
#include "export/meshes/ground_node.h"
#include "export/meshes/mesh_exports.h"
#include "formats/tile_name.h"

namespace talus {
namespace {

/// A tileset file holds this many levels. Deeper ones are in files of their own.
constexpr int levels_in_a_tileset = 6;

/// What Cesium's terrain clients use.
double skirt_depth(int level) { return 5 * globe::level_error(level); }

class TilesetFiles final : public TileFiles {
 public:
  TilesetFiles(std::shared_ptr<const TileStore> store, const TileExportOptions& options,
               Summary& summary)
      : pyramid_(std::move(store)),
        frame_(pyramid_.on_globe() || !pyramid_.table().crs.empty()
                   ? SceneFrame(pyramid_.store(), options.geoid, summary)
                   : SceneFrame(glm::dvec3(0))),
        materials_(ground_materials(pyramid_.store(), summary)),
        compress_(!options.uncompressed) {
    if (!frame_.on_globe()) {
      summary.note(
          "the terrain has no CRS, so its 3D Tiles have no place on the globe; cook it "
          "with --source-crs to give them one");
    }
    // The globe's upper levels show a small terrain no better than its first few tiles do.
    while (pyramid_.on_globe() && top_ < pyramid_.depth()) {
      const std::vector<const Node*> next = pyramid_.cover(top_ + 1);
      if (next.size() > 4 || next.front()->entry.key.level <= top_) break;
      ++top_;
    }
    set_errors();
  }

  [[nodiscard]] std::vector<std::string> names() const override {
    std::vector<std::string> all{"tileset.json"};
    for (const TexturedMaterial& material : materials_) {
      if (!material.image_name.empty()) all.push_back(material.image_name);
    }
    for (const Node& node : pyramid_.nodes()) {
      if (node.entry.key.level >= top_) all.push_back(to_string(node.entry.key) + ".glb");
      if (starts_tileset(node)) all.push_back(to_string(node.entry.key) + ".json");
    }
    return all;
  }

  [[nodiscard]] std::optional<Bytes> read(std::string_view name) const override {
    if (name == "tileset.json") return tileset(root_tile());
    if (const Node* node = named(name, ".glb")) return content(*node);
    if (const Node* node = named(name, ".json"); node != nullptr && starts_tileset(*node)) {
      return tileset(tile(*node, "../../", R"("refine":"REPLACE",)"));
    }
    for (const TexturedMaterial& material : materials_) {
      if (!name.empty() && material.image_name == name) return material.read_image();
    }
    return std::nullopt;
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

  [[nodiscard]] const Node* named(std::string_view name, std::string_view suffix) const {
    const std::optional<TileKey> key = parse_tile_name(name, suffix);
    return key && key->level >= top_ ? pyramid_.find(*key) : nullptr;
  }

  [[nodiscard]] bool starts_tileset(const Node& node) const {
    const int below_top = node.entry.key.level - top_;
    return below_top > 0 && below_top % levels_in_a_tileset == 0 &&
           node.entry.key.level + 2 <= pyramid_.depth() && !pyramid_.children(node).empty();
  }

  [[nodiscard]] Box3 bounds_of(const Node& node) const {
    const Box2 box = pyramid_.data_box(node.entry.key);
    // A triangle sags below the ellipsoid by a level's error at most.
    const int level = node.entry.key.level;
    const double under = pyramid_.on_globe() ? skirt_depth(level) + globe::level_error(level) : 0;
    return {{box.low, node.entry.lowest - under - 0.01}, {box.high, node.entry.highest + 0.01}};
  }

  [[nodiscard]] std::string volume(const Box3& bounds) const {
    if (pyramid_.on_globe()) {
      const glm::dvec2 low = glm::radians(glm::dvec2(bounds.low));
      const glm::dvec2 high = glm::radians(glm::dvec2(bounds.high));
      return fmt::format(R"("boundingVolume":{{"region":[{},{},{},{},{:.2f},{:.2f}]}})", low.x,
                         low.y, high.x, high.y, bounds.low.z, bounds.high.z);
    }
    std::vector<glm::dvec3> points;
    for (const double z : {0.0, 1.0}) {
      for (const double y : {0.0, 0.5, 1.0}) {
        for (const double x : {0.0, 0.5, 1.0})
          points.push_back(bounds.low + glm::dvec3(x, y, z) * bounds.size());
      }
    }
    frame_.move(points);
    Box3 box;
    for (const glm::dvec3& point : points) box.add(point);
    // Between the points, the earth and the geoid bulge a little.
    const double across = glm::length(box.size());
    const glm::dvec3 half =
        box.size() / 2.0 +
        (frame_.on_globe() ? across * (1e-4 + across / (16 * globe::polar_radius)) : 0);
    return fmt::format(
        R"("boundingVolume":{{"box":[{:.3f},{:.3f},{:.3f},{:.3f},0,0,0,{:.3f},0,0,0,{:.3f}]}})",
        box.centre().x, box.centre().y, box.centre().z, half.x, half.y, half.z);
  }

  [[nodiscard]] std::string children(const std::vector<const Node*>& nodes,
                                     std::string_view folder) const {
    std::string text;
    for (const Node* node : nodes) {
      text += text.empty() ? R"(,"children":[)" : ",";
      text +=
          starts_tileset(*node) ? '{' + heading(*node, folder, ".json") + '}' : tile(*node, folder);
    }
    return text.empty() ? text : text + ']';
  }

  [[nodiscard]] std::string heading(const Node& node, std::string_view folder,
                                    std::string_view suffix) const {
    return fmt::format(R"({},"geometricError":{},"content":{{"uri":"{}{}{}"}})",
                       volume(bounds_of(node)), error_of(node), folder, to_string(node.entry.key),
                       suffix);
  }

  [[nodiscard]] std::string tile(const Node& node, std::string_view folder,
                                 std::string_view more = {}) const {
    return fmt::format("{{{}{}{}}}", more, heading(node, folder, ".glb"),
                       children(pyramid_.children(node), folder));
  }

  [[nodiscard]] std::string root_tile() const {
    std::string more = R"("refine":"REPLACE",)";
    if (frame_.on_globe()) {
      more += R"("transform":[)";
      for (int i = 0; i < 3; ++i)
        more +=
            fmt::format("{},{},{},0,", frame_.axes()[i].x, frame_.axes()[i].y, frame_.axes()[i].z);
      more += fmt::format("{},{},{},1],", frame_.origin().x, frame_.origin().y, frame_.origin().z);
    }
    const std::vector<const Node*> tops = pyramid_.cover(top_);
    if (tops.size() == 1) return tile(*tops.front(), "", more);
    Box3 bounds;
    for (const Node* node : tops) bounds.add(bounds_of(*node));
    return fmt::format(R"({{{}{},"geometricError":{}{}}})", more, volume(bounds),
                       error_of_nothing(), children(tops, ""));
  }

  /// The geometric error of drawing nothing at all. It is large enough that the terrain is drawn
  /// whenever it is more than a few pixels wide.
  [[nodiscard]] double error_of_nothing() const {
    const double unit = pyramid_.on_globe() ? globe::metres_per_degree : 1;
    double error = 8 * unit * glm::length(pyramid_.table().extent.size());
    for (const Node& node : pyramid_.nodes()) {
      if (node.entry.key.level > top_) break;
      if (node.entry.key.level == top_) error = std::max(error, 2.0 * error_of(node));
    }
    return std::ceil(error);
  }

  /// For the page: the range of z to tint by, unless the terrain has colours of its own.
  [[nodiscard]] std::string tint_range() const {
    if (materials_.size() > 1 || !materials_.front().image_name.empty()) return "null";
    const TerrainTable& table = pyramid_.table();
    std::vector<glm::dvec3> ends{{table.extent.centre(), table.lowest},
                                 {table.extent.centre(), table.highest}};
    frame_.move(ends);
    return fmt::format("[{:.2f},{:.2f}]", ends[0].z, ends[1].z);
  }

  [[nodiscard]] Bytes tileset(const std::string& root) const {
    return bytes_from(fmt::format(
        R"({{"asset":{{"version":"1.1","extras":{{"generator":"{}","tint":{}}}}},"geometricError":{},"root":{}}})",
        generator_name, tint_range(), error_of_nothing(), root));
  }

  [[nodiscard]] Bytes content(const Node& node) const {
    const TileKey key = node.entry.key;
    TerrainMesh mesh = pyramid_.read_data(node);
    if (pyramid_.on_globe()) add_skirts(mesh, pyramid_.box(key), skirt_depth(key.level));
    GlbNode ground = ground_node(key, std::move(mesh), pyramid_.table(), frame_, materials_,
                                 GroundUvs::where_textured);
    GlbWriter writer({.compress = compress_});
    for (GlbPrimitive& primitive : ground.primitives) {
      const TexturedMaterial& material = materials_[primitive.material];
      GlbMaterial look = material.for_gltf();
      if (!material.image_name.empty()) look.image_uri = "../../" + material.image_name;
      primitive.material = writer.add_material(look);
    }
    writer.add_node(ground);
    return writer.finish();
  }

  MeshPyramid pyramid_;
  SceneFrame frame_;
  std::vector<TexturedMaterial> materials_;
  bool compress_;
  /// The coarsest level that is written.
  int top_ = 0;
  /// Each node's geometric error.
  std::vector<float> errors_;
};

}  // namespace

std::unique_ptr<const TileFiles> tileset_files(std::shared_ptr<const TileStore> store,
                                               const TileExportOptions& options, Summary& summary) {
  return std::make_unique<TilesetFiles>(std::move(store), options, summary);
}

}  // namespace talus
