#include "vectors/osm/osm_collection.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <tuple>

#include "core/fail.h"
#include "core/text.h"

namespace talus {
namespace {

constexpr std::array<std::string_view, 3> osm_kind_names{"node", "way", "relation"};

std::string as_xml_value(std::string_view text) {
  std::string xml;
  for (const char letter : text) {
    if (std::string_view("&<\"\t\n\r").find(letter) != std::string_view::npos) {
      xml += fmt::format("&#{};", int{letter});
    } else {
      xml += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return xml;
}

}  // namespace

std::optional<OsmKind> osm_kind(std::string_view name) {
  for (size_t i = 0; i < osm_kind_names.size(); ++i) {
    if (name == osm_kind_names[i]) return static_cast<OsmKind>(i);
  }
  return std::nullopt;
}

uint32_t OsmCollection::new_entry(OsmKind kind, int64_t id) {
  if (entries_.size() == most_objects) {
    fail(
        "{}: has more than {} objects, which is too many to put in order. Sort it, as `osmium "
        "sort` does, or take a smaller area.",
        name_, most_objects);
  }
  entries_.push_back({.id = id, .kind = kind});
  return entries_.size() - 1;
}

uint32_t OsmCollection::entry_of(OsmKind kind, int64_t id) {
  const auto [found, is_new] = by_id_[static_cast<size_t>(kind)].try_emplace(id);
  if (is_new) found->second = new_entry(kind, id);
  return found->second;
}

std::vector<uint32_t> OsmCollection::entries_of(const std::vector<OsmWayNode>& nodes) {
  std::vector<uint32_t> parts;
  for (const auto& [id, place] : nodes) {
    if (id) {
      parts.push_back(entry_of(OsmKind::node, *id));
    } else if (place) {
      const auto [found, is_new] = by_place_.try_emplace({place->x, place->y});
      if (is_new) found->second = new_entry(OsmKind::node, 0);
      parts.push_back(found->second);
    } else {
      continue;
    }
    if (Entry& node = entries_[parts.back()]; !node.place) node.place = place;
  }
  return parts;
}

void OsmCollection::set_members(const std::vector<OsmMember>& members, Details& relation) {
  relation.parts.clear();
  relation.roles.clear();
  for (const OsmMember& member : members) {
    relation.parts.push_back(entry_of(OsmKind::way, member.id));
    relation.roles.push_back(as_xml_value(member.role));
    Entry& way = entries_[relation.parts.back()];
    if (!member.nodes.empty() && !has_shape(way)) way.detailed().parts = entries_of(member.nodes);
  }
}

void OsmCollection::add(const OsmObject& object) {
  Entry& entry = entries_[entry_of(object.kind, object.id)];
  // The latest version counts. Overpass repeats one version, with more or less of its content.
  if (object.version != 0 && object.version < entry.version) return;
  if (entry.version != 0 && object.version > entry.version) {
    entry.details.reset();
    entry.is_deleted = false;
  }
  entry.version = std::max(entry.version, object.version);
  entry.is_deleted |= object.is_deleted;
  if (object.is_deleted) return;
  if (object.place) entry.place = object.place;
  if (!object.tags.empty()) entry.detailed().tags.clear();
  for (const auto& [key, value] : object.tags) {
    entry.details->tags +=
        fmt::format(R"(<tag k="{}" v="{}"/>)", as_xml_value(key), as_xml_value(value));
  }
  if (!object.members.empty()) set_members(object.members, entry.detailed());
  if (object.nodes.empty()) return;
  std::vector<uint32_t> parts = entries_of(object.nodes);
  // A relation may have given the positions of a way that itself gives only the ids of its nodes.
  const std::vector<uint32_t>& known = entry.detailed().parts;
  for (size_t i = 0; i < parts.size() && parts.size() == known.size(); ++i) {
    if (Entry& node = entries_[parts[i]]; !node.place) node.place = entries_[known[i]].place;
  }
  entry.details->parts = std::move(parts);
}

void OsmCollection::heed_remark(std::string_view remark) const {
  if (remark.find("error") == std::string_view::npos) return;
  fail(
      "{}: holds only part of the data, since its server reported {}. Ask again for a smaller "
      "area, or with a higher timeout or maxsize.",
      name_, json_quoted(without_outer_space(remark).substr(0, 200)));
}

bool OsmCollection::has_shape(const Entry& entry) const {
  if (entry.kind == OsmKind::node) return entry.place.has_value();
  return entry.details && std::ranges::any_of(entry.details->parts, [this](uint32_t part) {
           return has_shape(entries_[part]);
         });
}

std::optional<OsmKind> OsmCollection::written_kind(const Entry& entry) const {
  if (entry.is_deleted) return std::nullopt;
  if (has_shape(entry)) return entry.kind;
  return entry.place ? std::optional(OsmKind::node) : std::nullopt;
}

std::vector<int64_t> OsmCollection::write(MemoryFile& extract) const {
  // Nodes, ways and relations, each by the size of its id, and negative ids first.
  std::vector<std::tuple<OsmKind, bool, uint64_t, uint32_t>> order;
  for (uint32_t i = 0; i < entries_.size(); ++i) {
    const int64_t id = entries_[i].id;
    if (const std::optional<OsmKind> kind = written_kind(entries_[i]))
      order.emplace_back(*kind, id > 0, id > 0 ? id : 0 - static_cast<uint64_t>(id), i);
  }
  if (order.empty() && !std::ranges::all_of(entries_, &Entry::is_deleted)) {
    fail(R"({}: its objects have no positions. End the Overpass query with "out geom;".)", name_);
  }
  std::ranges::sort(order);
  // What is missing keeps a number that nothing has, as in any extract.
  std::vector<size_t> numbers(entries_.size(), order.size() + 1);
  std::vector<int64_t> ids{0};

  extract.append("<osm version=\"0.6\">\n");
  std::string xml;
  const auto out = std::back_inserter(xml);
  for (const auto& [kind, is_positive, size, index] : order) {
    const Entry& entry = entries_[index];
    const std::string_view element = osm_kind_names[static_cast<size_t>(kind)];
    numbers[index] = ids.size();
    ids.push_back(entry.id);
    if (kind == OsmKind::way && entry.details->parts.size() > most_way_nodes) {
      fail("{}: way {} has more than {} nodes. Split it, or save the data as GeoJSON.", name_,
           entry.id, most_way_nodes);
    }
    xml.clear();
    fmt::format_to(out, R"(<{} id="{}")", element, numbers[index]);
    if (kind == OsmKind::node)
      fmt::format_to(out, R"( lon="{}" lat="{}")", entry.place->x, entry.place->y);
    xml += '>';
    for (size_t i = 0; kind != OsmKind::node && i < entry.details->parts.size(); ++i) {
      const size_t part = numbers[entry.details->parts[i]];
      if (kind == OsmKind::way) {
        fmt::format_to(out, R"(<nd ref="{}"/>)", part);
      } else {
        fmt::format_to(out, R"(<member type="way" ref="{}" role="{}"/>)", part,
                       entry.details->roles[i]);
      }
    }
    if (entry.details) xml += entry.details->tags;
    fmt::format_to(out, "</{}>\n", element);
    extract.append(xml);
  }
  extract.append("</osm>\n");
  return ids;
}

}  // namespace talus
