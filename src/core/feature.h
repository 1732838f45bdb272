#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "talus/core/attribute.h"
#include "talus/core/box.h"

/// Vector features as plain values, in plan.
namespace talus {

/// A closed ring. Its first vertex is not repeated at the end.
using Ring = std::vector<glm::dvec2>;

struct Polygon {
  /// The outline, counter-clockwise, then the holes, clockwise.
  std::vector<Ring> rings;

  bool operator==(const Polygon&) const = default;
};

enum class FieldType : uint8_t { boolean, integer, real, text };

/// A column of attributes.
struct Field {
  std::string name;
  FieldType type = FieldType::text;

  bool operator==(const Field&) const = default;
};

struct Feature {
  /// The feature's number in its layer, as GIS programs show it; in a CSV file, its line.
  int64_t id = 0;
  std::string layer;
  /// Those that are not null, in the layer's order. An OpenStreetMap feature has all of its tags.
  std::vector<Attribute> attributes;

  /// Usually only one of the three has parts.
  std::vector<glm::dvec2> points;
  std::vector<std::vector<glm::dvec2>> lines;
  std::vector<Polygon> polygons;
  /// If they were asked for: those vertices of its lines that have a height, with it in metres.
  std::vector<glm::dvec3> line_heights;

  /// Null when the attribute is not set. An exact match wins over one in another case.
  [[nodiscard]] const AttributeValue* find(std::string_view name) const;
  [[nodiscard]] Box2 bounds() const;
  [[nodiscard]] bool has_geometry() const {
    return !points.empty() || !lines.empty() || !polygons.empty();
  }
};

/// Positive for a counter-clockwise ring.
[[nodiscard]] double signed_area(const Ring& ring);

/// As JSON of the same type. A number that is not finite becomes null.
[[nodiscard]] std::string attribute_json(const AttributeValue& value);

}  // namespace talus
