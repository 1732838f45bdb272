#include "viewer/draw/polygon_renderer.h"

#include <algorithm>
#include <map>

#include "core/fail.h"
#include "core/hash.h"
#include "talus/runtime/polygons.h"
#include "viewer/draw/arrivals.h"
#include "viewer/draw/stencil_volumes.h"

namespace talus::viewer {
namespace {

/// The text that decides a feature's colour, and is the same in every tile that has a piece of it.
std::string colour_key(const PolygonTile& tile, uint32_t feature, const std::string& property) {
  std::string key = tile.properties.empty() ? std::to_string(feature) : "";
  for (const Attribute& attribute : tile.properties_of(feature)) {
    if (property.empty() || attribute.name == property)
      key += attribute_text(attribute.value) + '\n';
  }
  return key;
}

struct ExtrudedTile {
  ShadowVolumes volumes;
  /// One for each shape.
  std::vector<std::string> colour_keys;
  bool lacks_property = false;
};

ExtrudedTile read_extruded(const Polygons& source, uint32_t node, const Placement& placement,
                           const std::string& property) {
  PolygonTile tile = source.read(source.nodes()[node]);
  ExtrudedTile extruded;
  for (glm::dvec2& position : tile.positions) position = placement.to_world({position, 0});
  for (PolygonShape& shape : tile.shapes) {
    shape.lowest = static_cast<float>(placement.to_world({0, 0, shape.lowest}).z);
    shape.highest = static_cast<float>(placement.to_world({0, 0, shape.highest}).z);
    extruded.colour_keys.push_back(colour_key(tile, shape.feature, property));
  }
  extruded.volumes = extrude(tile);
  extruded.lacks_property =
      !property.empty() && !tile.shapes.empty() &&
      std::ranges::count(tile.properties, property, &PropertyColumn::name) == 0;
  return extruded;
}

}  // namespace

/// Streams one tree of polygon tiles. A parent stands in until its children in sight have loaded.
class PolygonRenderer::TileSet {
 public:
  TileSet(Polygons source, const Placement& placement, const Scene& scene, std::string property,
          const LoaderOptions& loaders, Summary& summary)
      : source_(std::move(source)),
        placement_(placement),
        scene_(scene),
        property_(std::move(property)),
        summary_(summary),
        loader_([polygons = source_, placement, name = property_](
                    uint32_t node) { return read_extruded(polygons, node, placement, name); },
                loaders) {}

  void update(const View& view, uint64_t budget, FrameStats& stats) {
    take_arrivals(loader_, summary_,
                  [&](uint32_t node, const ExtrudedTile& tile) { upload(node, tile); });
    for (auto& [node, tile] : held_) tile.used = false;
    drawn_.clear();
    used_bytes_ = 0;
    budget_ = budget;
    if (!source_.nodes().empty() && ready(0, stats)) select(0, view, stats);

    uint64_t bytes = 0;
    for (const auto& [node, tile] : held_) bytes += tile.volumes.bytes();
    if (bytes > budget) std::erase_if(held_, [](const auto& tile) { return !tile.second.used; });
    stats.cache_bytes += bytes > budget ? used_bytes_ : bytes;
    stats.settled = stats.settled && loader_.idle();
  }

  void draw(const gl::Program& program, const Pass& pass) const {
    for (const uint32_t node : drawn_) held_.at(node).volumes.draw(program, pass);
  }

  [[nodiscard]] std::vector<Attribute> feature_at(glm::dvec2 point) const {
    return source_.feature_at(placement_.to_own({point, 0})).value_or(std::vector<Attribute>());
  }

 private:
  struct HeldTile {
    StencilVolumes volumes;
    bool used = false;
  };

  void upload(uint32_t node, const ExtrudedTile& tile) {
    if (tile.lacks_property) summary_.warn(fmt::format("the polygons have no \"{}\"", property_));
    // Classes take the colours in turn, so that the first few differ. Features are too many to
    // list.
    std::vector<size_t> colours;
    colours.reserve(tile.colour_keys.size());
    for (const std::string& key : tile.colour_keys) {
      colours.push_back(property_.empty() ? hash_text(key)
                                          : classes_.emplace(key, classes_.size()).first->second);
    }
    sizes_[node] =
        held_.emplace(node, HeldTile{{tile.volumes, colours}}).first->second.volumes.bytes();
  }

  /// A box in the world that holds the node.
  [[nodiscard]] Box3 world_box(uint32_t node) const {
    const Box3& own = source_.nodes()[node].bounds;
    Box3 box;
    for (int i = 0; i < 18; ++i) {
      const glm::ivec3 halves(i % 3, i / 3 % 3, i / 9 * 2);
      const glm::dvec3 share = glm::dvec3(halves) / 2.0;
      box.add(scene_.to_world(placement_.to_world(own.low + share * own.size())));
    }
    // The globe bulges between those points.
    return scene_.on_globe()
               ? box.grown(300 * glm::dot(glm::dvec2(own.size()), glm::dvec2(own.size())))
               : box;
  }

  /// Whether the node can be drawn. If not, and the budget allows, asks for it.
  bool ready(uint32_t node, FrameStats& stats) {
    const auto size = sizes_.find(node);
    if (node != 0 && used_bytes_ + (size != sizes_.end() ? size->second : 0) > budget_) {
      stats.over_budget = true;
      return false;
    }
    if (size != sizes_.end()) used_bytes_ += size->second;
    if (const auto tile = held_.find(node); tile != held_.end()) return tile->second.used = true;
    loader_.request(node);
    return false;
  }

  void select(uint32_t node, const View& view, FrameStats& stats) {
    constexpr double pixel_limit = 8;  // A node's error is eight times the true one.
    const PolygonNode& parent = source_.nodes()[node];
    const double pixels = parent.error * view.focal_pixels / view.pixel_error;
    bool split =
        !parent.children.empty() &&
        (parent.content.empty() || pixels > pixel_limit * view.distance_to(world_box(node)));
    std::vector<uint32_t> in_sight;
    for (const uint32_t child : parent.children) {
      if (split && view.sees(world_box(child))) in_sight.push_back(child);
    }
    for (const uint32_t child : in_sight) split = ready(child, stats) && split;
    if (!split) {
      drawn_.push_back(node);
      return;
    }
    for (const uint32_t child : in_sight) select(child, view, stats);
  }

  Polygons source_;
  Placement placement_;
  const Scene& scene_;
  std::string property_;
  Summary& summary_;
  std::map<std::string, size_t> classes_;
  std::map<uint32_t, HeldTile> held_;
  /// The size of every tile that has been held, so that a tile which does not fit is not loaded
  /// over and over.
  std::map<uint32_t, uint64_t> sizes_;
  std::vector<uint32_t> drawn_;
  uint64_t budget_ = 0;
  uint64_t used_bytes_ = 0;
  TileLoader<ExtrudedTile, uint32_t> loader_;
};

std::unique_ptr<PolygonRenderer> PolygonRenderer::open(const Scene& scene,
                                                       const ViewerOptions& options,
                                                       uint64_t budget,
                                                       const LoaderOptions& loaders,
                                                       Summary& summary) {
  std::vector<std::unique_ptr<TileSet>> sets;
  const auto add = [&](Polygons source, const Terrain& terrain) {
    sets.push_back(std::make_unique<TileSet>(std::move(source), terrain.placement(), scene,
                                             options.colour_by, loaders, summary));
  };
  for (const Terrain& terrain : scene.terrains()) {
    if (!terrain.store()) continue;
    if (std::optional<Polygons> source = Polygons::open(terrain.store())) add(*source, terrain);
  }
  for (const std::filesystem::path& path : options.polygons) {
    const std::optional<Polygons> source = Polygons::open(path);
    if (!source)
      fail("{}: there are no polygon tiles here. `talus polygons` makes them.", path.string());
    if ((source->frame() == Frame::globe) != scene.on_globe()) {
      fail(
          "{}: these polygons are in the {} frame, and the terrain is not. Make them with "
          "`talus polygons --terrain`.",
          path.string(), to_string(source->frame()));
    }
    add(*source, scene.terrains()[0]);
  }
  return sets.empty() ? nullptr : std::make_unique<PolygonRenderer>(std::move(sets), budget);
}

PolygonRenderer::PolygonRenderer(std::vector<std::unique_ptr<TileSet>> sets, uint64_t budget)
    : program_("volume.glsl"), sets_(std::move(sets)), budget_(budget) {}

PolygonRenderer::~PolygonRenderer() = default;

void PolygonRenderer::update(const Selection& selection) {
  for (const auto& set : sets_)
    set->update(selection.view, budget_ / sets_.size(), selection.stats);
}

void PolygonRenderer::draw(const Pass& pass) const {
  for (const auto& set : sets_) set->draw(program_, pass);
}

std::vector<std::string> PolygonRenderer::properties_at(glm::dvec2 point) const {
  std::vector<std::string> lines;
  for (const auto& set : sets_) {
    for (const Attribute& attribute : set->feature_at(point)) {
      lines.push_back(attribute.name + ": " + attribute_text(attribute.value));
    }
  }
  return lines;
}

}  // namespace talus::viewer
