#include <cmath>
#include <nlohmann/json.hpp>

#include "core/fail.h"
#include "formats/height_tile.h"

namespace talus {

std::string encode_heightfield_layout(const HeightfieldLayout& layout) {
  return nlohmann::json{{"south_west", {layout.south_west.x, layout.south_west.y}},
                        {"spacing", {layout.spacing.x, layout.spacing.y}},
                        {"size", {layout.size.x, layout.size.y}},
                        {"step", layout.step},
                        {"depth", layout.depth()},
                        {"tile_quads", height_tile_quads},
                        {"first_row", "south"},
                        {"spans", layout.spans}}
      .dump();
}

HeightfieldLayout decode_heightfield_layout(std::string_view details) {
  HeightfieldLayout layout;
  glm::dvec2 size;
  try {
    const auto json = nlohmann::json::parse(details);
    const auto pair = [&](const char* key) {
      return glm::dvec2(json.at(key).at(0).get<double>(), json.at(key).at(1).get<double>());
    };
    layout.south_west = pair("south_west");
    layout.spacing = pair("spacing");
    size = pair("size");
    layout.step = json.at("step");
    layout.spans = json.at("spans").get<std::vector<double>>();
  } catch (const nlohmann::json::exception& error) {
    fail("the heightfield's description is damaged: {}", error.what());
  }
  if (std::min(size.x, size.y) < 2 || std::max(size.x, size.y) > max_heightfield_samples ||
      std::min({layout.spacing.x, layout.spacing.y, layout.step}) <= 0) {
    fail("the heightfield's description has an impossible size, spacing or step");
  }
  layout.size = size;
  return layout;
}

HeightfieldLayout heightfield_layout(const TerrainTable& table, std::string_view terrain) {
  const auto layer = table.layers.find(Layer::height);
  if (layer == table.layers.end()) {
    fail("{}: this terrain has no heightfield. Make one with `talus bake`.", terrain);
  }
  try {
    return decode_heightfield_layout(layer->second.details);
  } catch (const Error& error) {
    fail("{}: {}. Bake it again.", terrain, error.what());
  }
}

}  // namespace talus
