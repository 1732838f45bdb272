#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "talus/core/attribute.h"
#include "talus/formats/span_kind.h"

namespace talus {

/// The recipe's table that a mesh was built for.
enum class WorldPart : uint8_t { roads, water, buildings };

/// "roads", "water" or "buildings".
[[nodiscard]] std::string_view to_string(WorldPart part);

struct WorldMaterial {
  /// Such as "primary", "rail", "concrete", "water" or "roof".
  std::string name;
  WorldPart part = WorldPart::roads;
  /// Linear red, green and blue, from 0 to 1.
  glm::dvec3 colour{0.5};

  bool operator==(const WorldMaterial&) const = default;
};

/// Triangles of one material, counter-clockwise from their front.
struct WorldMesh {
  /// Its position in the world's list of materials.
  uint16_t material = 0;
  /// Metres from the tile's origin.
  std::vector<glm::vec3> positions;
  std::vector<glm::vec3> normals;
  /// On a way, u runs from 0 at its left edge to 1 at its right, and v is metres along it. On a
  /// wall, u is metres along it and v is storeys. Elsewhere both are metres.
  std::vector<glm::vec2> uvs;
  std::vector<uint32_t> indices;
};

/// A stretch of road, railway or path from one node of the graph to the next.
struct RoadEdge {
  /// The feature that it is a part of.
  std::string layer;
  int64_t id = 0;
  std::vector<Attribute> attributes;
  /// Its class, such as "primary", "rail" or "steps". Empty if it has none.
  std::string kind;
  /// Edges that meet have the same number for that node.
  uint32_t from = 0;
  uint32_t to = 0;
  /// Metres.
  double width = 0;
  /// Towards `to`, and towards `from`. One is zero on a one-way road, and both are on a path.
  uint8_t lanes_forward = 0;
  uint8_t lanes_backward = 0;
  SpanKind span = SpanKind::none;
  /// The middle of its surface, in the terrain's coordinates. There are two or more.
  std::vector<glm::dvec3> points;

  bool operator==(const RoadEdge&) const = default;
};

/// What is built on one square of the ground.
struct WorldTile {
  glm::dvec3 origin{0};
  /// They are cut at the square's sides.
  std::vector<WorldMesh> meshes;
  /// Those that start in the square.
  std::vector<RoadEdge> edges;
};

}  // namespace talus
