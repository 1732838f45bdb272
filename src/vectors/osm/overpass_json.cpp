#include <nlohmann/json.hpp>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/files/unreadable.h"
#include "vectors/osm/osm_collection.h"
#include "vectors/text/json_part.h"

namespace talus {
namespace {

using OverpassJson = nlohmann::ordered_json;

std::optional<glm::dvec2> overpass_place(const OverpassJson& object) {
  if (!object.contains("lon") || !object.contains("lat")) return std::nullopt;
  return glm::dvec2(object["lon"].get<double>(), object["lat"].get<double>());
}

/// The ids and the positions are two lists, and either may be absent.
std::vector<OsmWayNode> overpass_nodes(const OverpassJson& way) {
  const OverpassJson& ids = json_part(way, "nodes");
  const OverpassJson& places = json_part(way, "geometry");
  std::vector<OsmWayNode> nodes(std::max(ids.size(), places.size()));
  for (size_t i = 0; i < ids.size(); ++i) nodes[i].id = ids[i].get<int64_t>();
  for (size_t i = 0; i < places.size(); ++i) nodes[i].place = overpass_place(places[i]);
  return nodes;
}

void add_overpass_element(const OverpassJson& element, OsmCollection& collection) {
  const std::optional<OsmKind> kind = osm_kind(element.value("type", ""));
  if (!kind) return;
  OsmObject object{*kind, element.at("id").get<int64_t>(), element.value("version", int64_t{0}),
                   !element.value("visible", true),
                   overpass_place(element.contains("center") ? element["center"] : element)};
  if (kind == OsmKind::way) object.nodes = overpass_nodes(element);
  for (const OverpassJson& member : json_part(element, "members")) {
    if (kind != OsmKind::relation || member.value("type", "") != "way") continue;
    object.members.push_back(
        {member.at("ref").get<int64_t>(), member.value("role", ""), overpass_nodes(member)});
  }
  for (const auto& tag : json_part(element, "tags").items())
    object.tags.emplace_back(tag.key(), tag.value().get<std::string>());
  collection.add(object);
}

}  // namespace

void read_overpass_json(const TextFile& file, OsmCollection& collection) {
  constexpr int deepest_nesting = 16;
  std::string text;
  file.read([&](std::string_view piece) {
    if (text.append(piece).size() <= MemoryFile::most_bytes) return true;
    fail("{}: is larger than {}. Ask Overpass for a smaller area.", file.name(),
         size_in_words(MemoryFile::most_bytes));
  });
  // Each element is dropped once it has been taken.
  const auto take = [&](int depth, OverpassJson::parse_event_t event, OverpassJson& value) {
    if (depth > deepest_nesting)
      fail("{}: is nested more than {} deep.", file.name(), deepest_nesting);
    if (depth != 2 || event != OverpassJson::parse_event_t::object_end) return true;
    add_overpass_element(value, collection);
    return false;
  };
  try {
    collection.heed_remark(OverpassJson::parse(text, take).value("remark", ""));
  } catch (const OverpassJson::exception& error) {
    const std::string cause = error.what();
    fail_unreadable(file.path(), file.name(), "vector data", cause.substr(cause.find(' ') + 1));
  }
}

}  // namespace talus
