#include "formats/table_json.h"

#include <array>
#include <charconv>

#include "formats/json.h"

namespace talus {
namespace {

using Json = nlohmann::json;

constexpr std::array<std::string_view, 6> layer_names{"mesh",  "height",    "normal",
                                                      "splat", "instances", "polygons"};

Json box_json(const Box2& box) {
  return box.empty() ? Json() : Json{box.low.x, box.low.y, box.high.x, box.high.y};
}

Box2 box_from(const Json& json) {
  if (json.is_null()) return {};
  const std::array<double, 4> edges = json;
  return {{edges[0], edges[1]}, {edges[2], edges[3]}};
}

/// JSON has no infinity; the writer turns it into null.
double number_from(const Json& json) { return json.is_null() ? 0 : json.get<double>(); }

Json layer_info_json(const LayerInfo& info) {
  Json sources = Json::array();
  for (const SourceRecord& source : info.sources) {
    sources.push_back({{"path", source.path}, {"fingerprint", source.fingerprint}});
  }
  Json levels = Json::array();
  for (const LevelInfo& level : info.levels) {
    levels.push_back({{"tiles", level.tiles}, {"error", level.error}, {"edge", level.edge}});
  }
  const auto as_it_is = [](Json json) { return json; };
  return {{"root", box_json(info.root)},
          {"rules", info.rules},
          {"stale", info.stale},
          {"shard", {info.shard.index, info.shard.count}},
          {"options", read_json(info.options, "a layer's options", as_it_is)},
          {"details", read_json(info.details, "a layer's details", as_it_is)},
          {"sources", std::move(sources)},
          {"levels", std::move(levels)},
          {"digest", fmt::format("{:016x}", info.digest)}};
}

/// Turning a huge real number into an integer is undefined, and the JSON library would do it.
Json whole_number(const Json& json) {
  if (json.is_number_float()) fail("{} is not a whole number", json.dump());
  return json;
}

LayerInfo layer_info_from(const Json& json) {
  LayerInfo info;
  info.root = box_from(json.at("root"));
  info.rules = whole_number(json.at("rules"));
  info.stale = json.at("stale");
  info.shard = {whole_number(json.at("shard").at(0)), whole_number(json.at("shard").at(1))};
  info.options = json_text(json.at("options"));
  info.details = json_text(json.at("details"));
  for (const Json& source : json.at("sources")) {
    info.sources.push_back({source.at("path"), source.at("fingerprint")});
  }
  for (const Json& level : json.at("levels")) {
    info.levels.push_back({whole_number(level.at("tiles")), number_from(level.at("error")),
                           number_from(level.at("edge"))});
  }
  const std::string digest = json.at("digest");
  std::from_chars(digest.data(), digest.data() + digest.size(), info.digest, 16);
  return info;
}

TerrainTable table_from(const Json& json) {
  TerrainTable table;
  table.frame = json.at("frame") == "globe" ? Frame::globe : Frame::local;
  table.crs = json.at("crs");
  table.vertical_datum = json.at("vertical_datum");
  table.extent = box_from(json.at("extent"));
  table.lowest = number_from(json.at("lowest"));
  table.highest = number_from(json.at("highest"));
  for (const Json& material : json.at("materials")) {
    const std::array<double, 3> colour = material.at("colour");
    table.materials.push_back({material.at("name"),
                               number_from(material.at("texture_repeat")),
                               material.at("texture"),
                               {colour[0], colour[1], colour[2]}});
  }
  for (size_t i = 0; i < layer_names.size(); ++i) {
    const Json& layers = json.at("layers");
    if (const auto info = layers.find(layer_names[i]); info != layers.end()) {
      table.layers[static_cast<Layer>(i)] = layer_info_from(*info);
    }
  }
  return table;
}

}  // namespace

std::string_view to_string(Layer layer) { return layer_names.at(static_cast<size_t>(layer)); }

std::string_view to_string(Frame frame) { return frame == Frame::globe ? "globe" : "local"; }

std::string encode_table(const TerrainTable& table) {
  Json materials = Json::array();
  for (const Material& material : table.materials) {
    materials.push_back({{"name", material.name},
                         {"texture_repeat", material.texture_repeat},
                         {"texture", material.texture},
                         {"colour", {material.colour.x, material.colour.y, material.colour.z}}});
  }
  Json layers = Json::object();
  for (const auto& [layer, info] : table.layers) layers[to_string(layer)] = layer_info_json(info);
  return json_text({{"frame", to_string(table.frame)},
                    {"crs", table.crs},
                    {"vertical_datum", table.vertical_datum},
                    {"extent", box_json(table.extent)},
                    {"lowest", table.lowest},
                    {"highest", table.highest},
                    {"materials", std::move(materials)},
                    {"layers", std::move(layers)}});
}

TerrainTable decode_table(std::string_view json) {
  return read_json(json, "the terrain table", table_from);
}

std::string encode_counts(const std::map<std::string, int64_t>& counts) {
  return json_text(counts);
}

std::map<std::string, int64_t> decode_counts(std::string_view json) {
  return read_json(json, "a cell's counts", [](const Json& counts) {
    for (const Json& count : counts) whole_number(count);
    return counts.get<std::map<std::string, int64_t>>();
  });
}

}  // namespace talus
