#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <span>
#include <string>
#include <vector>

#include "talus/core/attribute.h"
#include "talus/core/box.h"
#include "talus/core/frame.h"

namespace talus {

/// The two layouts of a vctr tile, which share their magic and version.
enum class PolygonLayout : uint8_t {
  /// The one that CesiumJS loads.
  cesium,
  /// The 2015 draft.
  draft,
};

/// One piece of a feature. A feature may have several, in one tile or in many.
struct PolygonShape {
  /// Its row in the tile's property columns.
  uint32_t feature = 0;
  /// Metres. The ground under the shape lies between them.
  float lowest = 0;
  float highest = 0;
  /// Its triangles, as a range of the tile's indices.
  uint32_t first_index = 0;
  uint32_t index_count = 0;

  bool operator==(const PolygonShape&) const = default;
};

struct PropertyColumn {
  std::string name;
  /// One for each feature of the tile.
  std::vector<AttributeValue> values;

  bool operator==(const PropertyColumn&) const = default;
};

/// Triangulated polygons in plan: longitude and latitude in degrees, or metres in the local frame.
struct PolygonTile {
  Frame frame = Frame::globe;
  std::vector<glm::dvec2> positions;
  /// Three positions for each triangle, counter-clockwise.
  std::vector<uint32_t> indices;
  std::vector<PolygonShape> shapes;
  std::vector<PropertyColumn> properties;

  [[nodiscard]] std::span<const uint32_t> indices_of(const PolygonShape& shape) const {
    return std::span(indices).subspan(shape.first_index, shape.index_count);
  }
  /// A feature's properties that are not null.
  [[nodiscard]] std::vector<Attribute> properties_of(uint32_t feature) const;
};

/// One node of a tree of polygon tiles. Its children, together, replace it.
struct PolygonNode {
  /// In the tiles' coordinates, with heights. It encloses the descendants too.
  Box3 bounds;
  /// The node's geometric error in metres: eight times the distance by which outlines may be off if
  /// its children are not drawn. The factor makes a client's usual limit of 16 pixels show an error
  /// of at most 2. Zero for a leaf.
  double error = 0;
  /// The tile's name, as in "12/4130/3015.vctr". Empty for a node with nothing to draw.
  std::string content;
  /// Positions in the tree's list of nodes.
  std::vector<uint32_t> children;
};

}  // namespace talus
