// 3D Tiles 1.1 with glb contents.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <glm/mat4x4.hpp>
#include <glm/trigonometric.hpp>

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

/// The shortest decimal that stands for `value`. JSON would print all the digits of a double.
double shortest_decimal(float value) {
  const std::string text = fmt::format("{}", value);
  double decimal = 0;
  std::from_chars(text.data(), text.data() + text.size(), decimal);
  return decimal;
}

/// The most that a .glb file moves the vertices in a box that is `across` metres from corner to
/// corner. Its node stands within a metre of their middle.
double vertex_rounding(double across) { return glb_position_step(across + 1); }

/// A 3D Tiles region round `bounds`, in degrees and metres, that also holds the rounded vertices.
OrderedJson padded_region(const Box3& bounds) {
  constexpr glm::dvec3 most_metres(globe::metres_per_degree, globe::metres_per_degree, 1);
  const double margin = vertex_rounding(glm::length(bounds.size() * most_metres));
  const double poleward = std::max(-bounds.low.y, bounds.high.y);
  const glm::dvec2 least_metres(std::max(globe::degree_size(poleward).x, 1e-9),
                                globe::degree_size(0).y);
  constexpr glm::dvec2 limit(180, 90);
  const glm::dvec2 degrees = margin / least_metres;
  const glm::dvec2 low = glm::radians(glm::max(glm::dvec2(bounds.low) - degrees, -limit));
  const glm::dvec2 high = glm::radians(glm::min(glm::dvec2(bounds.high) + degrees, limit));
  const double lowest = std::floor(100 * (bounds.low.z - margin)) / 100;
  const double highest = std::ceil(100 * (bounds.high.z + margin)) / 100;
  return {low.x, low.y, high.x, high.y, lowest, highest};
}

/// A 3D Tiles box, in whole millimetres, that holds `box` and `bulge` metres round it, and the
/// rounded vertices too.
OrderedJson padded_box(const Box3& box, double bulge) {
  const glm::dvec3 centre = glm::round(1000.0 * box.centre()) / 1000.0;
  const double margin = bulge + vertex_rounding(glm::length(box.size()));
  const glm::dvec3 half =
      glm::ceil(1000.0 * (glm::max(box.high - centre, centre - box.low) + margin)) / 1000.0;
  return {centre.x, centre.y, centre.z, half.x, 0, 0, 0, half.y, 0, 0, 0, half.z};
}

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
      return tileset(tile(*node, "../../", {{"refine", "REPLACE"}}));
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

  [[nodiscard]] OrderedJson volume(const Box3& bounds) const {
    if (pyramid_.on_globe()) return {{"region", padded_region(bounds)}};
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
    const double bulge = across * (1e-4 + across / (16 * globe::polar_radius));
    return {{"box", padded_box(box, frame_.on_globe() ? bulge : 0)}};
  }

  void add_children(OrderedJson& parent, const std::vector<const Node*>& nodes,
                    std::string_view folder) const {
    for (const Node* node : nodes) {
      parent["children"].push_back(starts_tileset(*node) ? heading(*node, folder, ".json")
                                                         : tile(*node, folder));
    }
  }

  /// A tile without its children. Its members follow any that `json` has.
  [[nodiscard]] OrderedJson heading(const Node& node, std::string_view folder,
                                    std::string_view suffix, OrderedJson json = {}) const {
    json["boundingVolume"] = volume(bounds_of(node));
    json["geometricError"] = shortest_decimal(error_of(node));
    json["content"]["uri"] = fmt::format("{}{}{}", folder, to_string(node.entry.key), suffix);
    return json;
  }

  [[nodiscard]] OrderedJson tile(const Node& node, std::string_view folder,
                                 OrderedJson first_members = {}) const {
    OrderedJson json = heading(node, folder, ".glb", std::move(first_members));
    add_children(json, pyramid_.children(node), folder);
    return json;
  }

  [[nodiscard]] OrderedJson root_tile() const {
    OrderedJson json{{"refine", "REPLACE"}};
    if (frame_.on_globe()) {
      glm::dmat4 transform(frame_.axes());
      transform[3] = {frame_.origin(), 1};
      for (int i = 0; i < 16; ++i) json["transform"].push_back(transform[i / 4][i % 4]);
    }
    const std::vector<const Node*> tops = pyramid_.cover(top_);
    if (tops.size() == 1) return tile(*tops.front(), "", std::move(json));
    Box3 bounds;
    for (const Node* node : tops) bounds.add(bounds_of(*node));
    json["boundingVolume"] = volume(bounds);
    json["geometricError"] = error_of_nothing();
    add_children(json, tops, "");
    return json;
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
  [[nodiscard]] OrderedJson tint_range() const {
    if (materials_.size() > 1 || !materials_.front().image_name.empty()) return nullptr;
    const TerrainTable& table = pyramid_.table();
    std::vector<glm::dvec3> ends{{table.extent.centre(), table.lowest},
                                 {table.extent.centre(), table.highest}};
    frame_.move(ends);
    return {std::round(100 * ends[0].z) / 100, std::round(100 * ends[1].z) / 100};
  }

  [[nodiscard]] Bytes tileset(OrderedJson root) const {
    OrderedJson json;
    json["asset"]["version"] = "1.1";
    json["asset"]["extras"] = {{"generator", generator_name}, {"tint", tint_range()}};
    json["geometricError"] = error_of_nothing();
    json["root"] = std::move(root);
    return bytes_from(compact_text(json));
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
