#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <glm/vec2.hpp>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "vectors/text/text_file.h"

namespace talus {

enum class OsmKind : uint8_t { node, way, relation };

/// Nothing unless `name` is "node", "way" or "relation".
[[nodiscard]] std::optional<OsmKind> osm_kind(std::string_view name);

/// A way's node, given by its id, its longitude and latitude, or both.
struct OsmWayNode {
  std::optional<int64_t> id;
  std::optional<glm::dvec2> place;
};

/// A way in a relation. Other members give it no geometry.
struct OsmMember {
  int64_t id = 0;
  std::string role;
  std::vector<OsmWayNode> nodes;
};

/// A node, way or relation as a file states it.
struct OsmObject {
  OsmKind kind = OsmKind::node;
  int64_t id = 0;
  /// Zero if none is given.
  int64_t version = 0;
  bool is_deleted = false;
  /// A node's place, or the centre that Overpass gives for the others.
  std::optional<glm::dvec2> place;
  std::vector<OsmWayNode> nodes;
  std::vector<OsmMember> members;
  std::vector<std::pair<std::string, std::string>> tags;
};

/// Gathers objects as editors and Overpass write them: in any order, with any ids, more than once,
/// and with positions inside ways and members. Writes them as the plain extract that GDAL reads.
class OsmCollection {
 public:
  static constexpr size_t most_objects = 30'000'000;
  /// As many as GDAL's reader of XML takes.
  static constexpr size_t most_way_nodes = 10'000;

  /// `name` is the file's, for messages.
  explicit OsmCollection(std::string name) : name_(std::move(name)) {}

  void add(const OsmObject& object);
  /// Throws an Error if this remark of a server's says that its query failed.
  void heed_remark(std::string_view remark) const;

  /// Numbers the objects from 1, whatever their kind, and returns the original id by number.
  [[nodiscard]] std::vector<int64_t> write(MemoryFile& extract) const;

 private:
  /// What most nodes lack.
  struct Details {
    /// As XML.
    std::string tags;
    /// Positions in `entries_`, and for a relation their roles.
    std::vector<uint32_t> parts;
    std::vector<std::string> roles;
  };
  struct Entry {
    int64_t id = 0;
    int64_t version = 0;
    std::optional<glm::dvec2> place;
    std::unique_ptr<Details> details;
    OsmKind kind = OsmKind::node;
    bool is_deleted = false;

    Details& detailed() { return *(details ? details : details = std::make_unique<Details>()); }
  };

  [[nodiscard]] uint32_t new_entry(OsmKind kind, int64_t id);
  [[nodiscard]] uint32_t entry_of(OsmKind kind, int64_t id);
  [[nodiscard]] std::vector<uint32_t> entries_of(const std::vector<OsmWayNode>& nodes);
  void set_members(const std::vector<OsmMember>& members, Details& relation);
  [[nodiscard]] bool has_shape(const Entry& entry) const;
  /// What it is written as. An object with only a centre becomes a node.
  [[nodiscard]] std::optional<OsmKind> written_kind(const Entry& entry) const;

  std::string name_;
  /// Also holds the objects that are only referred to.
  std::deque<Entry> entries_;
  std::array<std::unordered_map<int64_t, uint32_t>, 3> by_id_;
  /// Nodes without an id. Sharing them closes a ring.
  std::map<std::pair<double, double>, uint32_t> by_place_;
};

/// Each throws an Error that names the file.
void read_osm_xml(const TextFile& file, OsmCollection& collection);
void read_overpass_json(const TextFile& file, OsmCollection& collection);

}  // namespace talus
