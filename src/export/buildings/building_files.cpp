#include "export/buildings/building_files.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/mat4x4.hpp>
#include <glm/trigonometric.hpp>
#include <set>

#include "core/fail.h"
#include "core/globe.h"
#include "export/buildings/building_content.h"
#include "formats/tile_name.h"
#include "formats/vctr/polygon_tree.h"

namespace talus {
namespace {

/// A tileset file holds this many levels. Deeper ones are in files of their own.
constexpr int building_levels_in_a_file = 3;

/// A 3D Tiles region round a box of degrees and metres, whose longitudes may pass 180.
OrderedJson building_region(const Box3& box) {
  const bool is_round_the_world = box.size().x >= 360;
  const glm::dvec2 low(is_round_the_world ? -180 : std::remainder(box.low.x, 360.0),
                       std::max(box.low.y, -90.0));
  const glm::dvec2 high(is_round_the_world ? 180 : std::remainder(box.high.x, 360.0),
                        std::min(box.high.y, 90.0));
  return {glm::radians(low.x),
          glm::radians(low.y),
          glm::radians(high.x),
          glm::radians(high.y),
          std::floor(100 * box.low.z) / 100,
          std::ceil(100 * box.high.z) / 100};
}

class BuildingFiles final : public TileFiles {
 public:
  BuildingFiles(std::shared_ptr<const TileStore> store, std::vector<TileEntry> index,
                LocalToGlobe to_globe, bool compress)
      : store_(std::move(store)),
        index_(std::move(index)),
        frame_(store_->table().frame),
        to_globe_(frame_ == Frame::local ? std::move(to_globe) : [](std::span<glm::dvec3>) {}),
        details_(decode_building_details(store_->table().layers.at(Layer::buildings).details)),
        content_(
            details_.columns, [this](std::span<glm::dvec3> positions) { to_scene(positions); },
            compress) {
    glm::dvec3 middle(store_->table().layers.at(Layer::buildings).extent.centre(), 0);
    to_globe_({&middle, 1});
    origin_ = globe::to_ecef(Geodetic({middle.x, middle.y, 0}));
    axes_ = globe::east_north_up(LonLat(glm::dvec2(middle)));
  }

  [[nodiscard]] std::vector<std::string> names() const override {
    std::vector<std::string> all{"tileset.json"};
    for (const TileEntry& entry : index_) {
      if (entry.count > 0) all.push_back(to_string(entry.key) + ".glb");
      if (starts_file(entry)) all.push_back(to_string(entry.key) + ".json");
    }
    return all;
  }

  [[nodiscard]] std::optional<Bytes> read(std::string_view name) const override {
    if (name == "tileset.json") return tileset(index_.front());
    if (const TileEntry* entry = named(name, ".json"); entry != nullptr && starts_file(*entry))
      return tileset(*entry);
    const TileEntry* entry = named(name, ".glb");
    if (entry == nullptr || entry->count == 0) return std::nullopt;
    return content_.glb(decoded(*entry, [this](ByteView bytes) {
      return decode_building_tile(bytes, frame_, details_.columns.size());
    }));
  }

 private:
  [[nodiscard]] const TileEntry* find(TileKey key) const {
    const auto found = std::ranges::lower_bound(index_, key, {}, &TileEntry::key);
    return found != index_.end() && found->key == key ? &*found : nullptr;
  }

  [[nodiscard]] const TileEntry* named(std::string_view name, std::string_view suffix) const {
    const std::optional<TileKey> key = parse_tile_name(name, suffix);
    return key ? find(*key) : nullptr;
  }

  [[nodiscard]] std::vector<const TileEntry*> children(const TileEntry& entry) const {
    std::vector<const TileEntry*> found;
    for (int quadrant = 0; quadrant < 4; ++quadrant) {
      if (const TileEntry* child = find(entry.key.child(quadrant))) found.push_back(child);
    }
    return found;
  }

  [[nodiscard]] bool starts_file(const TileEntry& entry) const {
    return entry.key.level > 0 && entry.key.level % building_levels_in_a_file == 0 &&
           !children(entry).empty();
  }

  template <class Decode>
  [[nodiscard]] std::invoke_result_t<Decode, ByteView> decoded(const TileEntry& entry,
                                                               const Decode& decode) const {
    const Bytes bytes = store_->read(Layer::buildings, entry.key).value_or(Bytes());
    try {
      return decode(bytes);
    } catch (const Error& error) {
      fail("{}: buildings tile {}: {}. Run `talus buildings` again.", store_->name(),
           to_string(entry.key), error.what());
    }
  }

  void to_scene(std::span<glm::dvec3> positions) const {
    to_globe_(positions);
    for (glm::dvec3& position : positions)
      position = (globe::to_ecef(Geodetic(position)) - origin_) * axes_;
  }

  [[nodiscard]] OrderedJson volume(const TileEntry& entry) const {
    const Box2 plan = decoded(entry, decode_building_bounds);
    const Box3 bounds{{plan.low, entry.lowest}, {plan.high, entry.highest}};
    std::vector<glm::dvec3> samples;
    for (const double x : {0.0, 0.5, 1.0}) {
      for (const double y : {0.0, 0.5, 1.0}) {
        for (const double z : {0.0, 1.0})
          samples.push_back(glm::mix(bounds.low, bounds.high, glm::dvec3(x, y, z)));
      }
    }
    to_globe_(samples);
    Box3 box;
    for (glm::dvec3 sample : samples) {
      if (frame_ == Frame::local)
        sample.x = samples[0].x + std::remainder(sample.x - samples[0].x, 360.0);
      box.add(sample);
    }
    // Vertices are rounded, and between the samples the earth and the geoid bulge a little.
    const double across = diagonal_in_metres(frame_, plan);
    const double margin =
        0.01 + (frame_ == Frame::local ? across * (1e-4 + across / (8 * globe::polar_radius)) : 0);
    const double poleward = std::min(std::max(-box.low.y, box.high.y), 89.99);
    const glm::dvec3 padding =
        margin / glm::dvec3(globe::degree_size(poleward).x, globe::degree_size(0).y, 1);
    return {{"region", building_region({box.low - padding, box.high + padding})}};
  }

  [[nodiscard]] OrderedJson tile(const TileEntry& entry, std::string_view folder) const {
    const std::vector<const TileEntry*> below = children(entry);
    float error = 0;
    for (const TileEntry* child : below) error = std::max(error, child->error);
    OrderedJson json{{"boundingVolume", volume(entry)}, {"geometricError", error}};
    if (entry.count > 0)
      json["content"]["uri"] = fmt::format("{}{}.glb", folder, to_string(entry.key));
    for (const TileEntry* child : below)
      json["children"].push_back(child_tile(*child, error, folder));
    return json;
  }

  /// A parent's error shows all of its children. One that should come later, since its walls reach
  /// only the finer ground, waits behind an empty tile.
  [[nodiscard]] OrderedJson child_tile(const TileEntry& entry, float parent_error,
                                       std::string_view folder) const {
    const bool waits = parent_error > building_error_leeway * entry.error;
    OrderedJson json;
    if (starts_file(entry)) {
      json = {{"boundingVolume", volume(entry)}, {"geometricError", entry.error}};
      json["content"]["uri"] = fmt::format("{}{}.json", folder, to_string(entry.key));
    } else {
      json = tile(entry, folder);
    }
    if (!waits) return json;
    OrderedJson empty{{"boundingVolume", json["boundingVolume"]}, {"geometricError", entry.error}};
    empty["children"].push_back(std::move(json));
    return empty;
  }

  [[nodiscard]] Bytes tileset(const TileEntry& top) const {
    const bool is_first = top.key.level == 0;
    OrderedJson json;
    json["asset"] = {{"version", "1.1"}, {"extras", {{"generator", generator_name}}}};
    json["geometricError"] = top.error;
    if (is_first) json["extras"]["properties"] = OrderedJson::parse(details_.properties);
    OrderedJson& root = json["root"] = {{"refine", "ADD"}};
    if (is_first) {
      glm::dmat4 transform(axes_);
      transform[3] = {origin_, 1};
      for (int i = 0; i < 16; ++i) root["transform"].push_back(transform[i / 4][i % 4]);
    }
    root.update(tile(top, is_first ? "" : "../../"));
    return bytes_from(compact_text(json));
  }

  std::shared_ptr<const TileStore> store_;
  /// The tiles that show something, and those above them.
  std::vector<TileEntry> index_;
  Frame frame_;
  LocalToGlobe to_globe_;
  BuildingDetails details_;
  BuildingContent content_;
  /// The frame of the contents, which touches the ellipsoid under their middle.
  glm::dvec3 origin_{0};
  glm::dmat3 axes_{1};
};

std::vector<TileEntry> shown_building_tiles(std::vector<TileEntry> index) {
  std::set<TileKey> needed;
  for (const TileEntry& entry : index) {
    for (int level = 0; level <= entry.key.level && entry.count > 0; ++level)
      needed.insert(entry.key.ancestor(level));
  }
  std::erase_if(index, [&](const TileEntry& entry) { return !needed.contains(entry.key); });
  return index;
}

}  // namespace

std::unique_ptr<const TileFiles> building_files(std::shared_ptr<const TileStore> store,
                                                const LocalToGlobe& to_globe, bool compress) {
  if (!store->table().layers.contains(Layer::buildings)) return nullptr;
  std::vector<TileEntry> index = shown_building_tiles(store->index(Layer::buildings));
  if (index.empty()) return nullptr;
  if (store->table().frame == Frame::local && !to_globe)
    fail("{}: its buildings have no place on the globe.", store->name());
  return std::make_unique<BuildingFiles>(std::move(store), std::move(index), to_globe, compress);
}

}  // namespace talus
