#include "formats/table_json.h"

#include <array>
#include <charconv>

#include "core/credentials.h"
#include "formats/json.h"
#include "formats/layer_kinds.h"

namespace talus {
namespace {

using Json = nlohmann::json;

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

/// An empty list is left out.
void add_settings(const char* key, const std::vector<std::string>& settings, Json& json) {
  for (const std::string& setting : settings) json[key].push_back(without_credentials(setting));
}

Json records_json(const std::vector<SourceRecord>& records) {
  Json json = Json::array();
  for (const SourceRecord& record : records) {
    json.push_back(
        {{"path", without_credentials(record.path)}, {"fingerprint", record.fingerprint}});
    add_settings("settings", record.settings, json.back());
  }
  return json;
}

std::vector<SourceRecord> records_from(const Json& json) {
  std::vector<SourceRecord> records;
  for (const Json& record : json) {
    records.push_back({record.at("path"), record.at("fingerprint"),
                       record.value("settings", std::vector<std::string>())});
  }
  return records;
}

/// The members that a layer has for itself, and the table for all of them.
template <class Owner>
void add_measures(const Owner& owner, Json& json) {
  json["vertical_datum"] = owner.vertical_datum;
  json["extent"] = box_json(owner.extent);
  json["lowest"] = owner.lowest;
  json["highest"] = owner.highest;
  Json& materials = json["materials"] = Json::array();
  for (const Material& material : owner.materials) {
    materials.push_back({{"name", material.name},
                         {"texture_repeat", material.texture_repeat},
                         {"texture", without_credentials(material.texture)},
                         {"colour", {material.colour.x, material.colour.y, material.colour.z}}});
  }
}

template <class Owner>
void read_measures(const Json& json, Owner& owner) {
  owner.vertical_datum = json.at("vertical_datum");
  owner.extent = box_from(json.at("extent"));
  owner.lowest = number_from(json.at("lowest"));
  owner.highest = number_from(json.at("highest"));
  for (const Json& material : json.at("materials")) {
    const std::array<double, 3> colour = material.at("colour");
    owner.materials.push_back({material.at("name"),
                               number_from(material.at("texture_repeat")),
                               material.at("texture"),
                               {colour[0], colour[1], colour[2]}});
  }
}

Json layer_info_json(const LayerInfo& info) {
  Json levels = Json::array();
  for (const LevelInfo& level : info.levels) {
    levels.push_back({{"tiles", level.tiles}, {"error", level.error}, {"edge", level.edge}});
  }
  const auto as_it_is = [](Json json) { return json; };
  Json json{{"root", box_json(info.root)},
            {"rules", info.rules},
            {"stale", info.stale},
            {"shard", {info.shard.index, info.shard.count}},
            {"options", read_json(info.options, "a layer's options", as_it_is)},
            {"details", read_json(info.details, "a layer's details", as_it_is)},
            {"sources", records_json(info.sources)},
            {"other_inputs", records_json(info.other_inputs)},
            {"levels", std::move(levels)},
            {"digest", fmt::format("{:016x}", info.digest)}};
  add_measures(info, json);
  add_settings("source_settings", info.source_settings, json);
  return json;
}

LayerInfo layer_info_from(const Json& json) {
  LayerInfo info;
  info.root = box_from(json.at("root"));
  info.rules = json_integer<int>(json.at("rules"), "rules");
  info.stale = json.at("stale");
  info.shard = {json_integer<int>(json.at("shard").at(0), "shard"),
                json_integer<int>(json.at("shard").at(1), "shard")};
  info.options = json_text(json.at("options"));
  info.details = json_text(json.at("details"));
  info.sources = records_from(json.at("sources"));
  info.other_inputs = records_from(json.value("other_inputs", Json::array()));
  info.source_settings = json.value("source_settings", std::vector<std::string>());
  if (json.contains("extent")) read_measures(json, info);
  for (const Json& level : json.at("levels")) {
    info.levels.push_back({json_integer<int64_t>(level.at("tiles"), "tiles"),
                           number_from(level.at("error")), number_from(level.at("edge"))});
  }
  const std::string digest = json.at("digest");
  std::from_chars(digest.data(), digest.data() + digest.size(), info.digest, 16);
  return info;
}

TerrainTable table_from(const Json& json) {
  TerrainTable table;
  table.frame = json.at("frame") == "globe" ? Frame::globe : Frame::local;
  table.crs = json.at("crs");
  read_measures(json, table);
  const Json& layers = json.at("layers");
  for (const LayerKind& kind : layer_kinds()) {
    if (const auto info = layers.find(kind.name); info != layers.end())
      table.layers[kind.layer] = layer_info_from(*info);
  }
  return table;
}

}  // namespace

std::string_view to_string(Frame frame) { return frame == Frame::globe ? "globe" : "local"; }

std::string encode_table(const TerrainTable& table) {
  Json layers = Json::object();
  for (const auto& [layer, info] : table.layers) layers[to_string(layer)] = layer_info_json(info);
  Json json{{"frame", to_string(table.frame)}, {"crs", table.crs}, {"layers", std::move(layers)}};
  add_measures(table, json);
  return json_text(json);
}

TerrainTable decode_table(std::string_view json) {
  return read_json(json, "the terrain table", table_from);
}

std::string encode_counts(const std::map<std::string, int64_t>& counts) {
  return json_text(counts);
}

std::map<std::string, int64_t> decode_counts(std::string_view json) {
  return read_json(json, "a cell's counts", [](const Json& counts) {
    std::map<std::string, int64_t> result;
    for (const auto& [name, count] : counts.get_ref<const Json::object_t&>()) {
      result[name] = json_integer<int64_t>(count, name);
    }
    return result;
  });
}

}  // namespace talus
