#pragma once

#include <array>
#include <cstdint>
#include <glm/ext/vector_int3_sized.hpp>
#include <glm/vec3.hpp>
#include <optional>
#include <string>
#include <vector>

#include "formats/oct_normal.h"
#include "talus/core/box.h"

namespace talus {

/// The largest u, v and h of a quantized-mesh vertex.
inline constexpr int tile_span = 32767;

/// A tile's borders, in the order of the format's edge lists.
enum class Side : uint8_t { west, south, east, north };
inline constexpr std::array all_sides{Side::west, Side::south, Side::east, Side::north};

/// Extension 65: exact positions, on one lattice for the whole terrain.
/// Vertex i is at (origin + offsets[i]) / steps_per_metre.
struct Lattice {
  double steps_per_metre = 1000;
  /// The tile's south-west corner, at its lowest height.
  glm::i64vec3 origin{0};
  /// Its width, depth and height range, which offsets stay within.
  glm::uvec3 size{0};
  std::vector<glm::uvec3> offsets;

  bool operator==(const Lattice&) const = default;
};

/// A quantized-mesh 1.0 tile as values. Optional arrays are empty or have one item a vertex.
struct MeshTile {
  /// In ECEF on the globe, and in the terrain's coordinates in the local frame.
  glm::dvec3 centre{0};
  float lowest = 0;
  float highest = 0;
  glm::dvec3 sphere_centre{0};
  double sphere_radius = 0;
  glm::dvec3 horizon_point{0};

  /// From 0 to tile_span: west to east, south to north, and lowest to highest.
  std::vector<uint16_t> u, v, h;
  /// Three for each triangle, counter-clockwise from the side that it faces.
  std::vector<uint32_t> indices;
  /// The vertices on each Side.
  std::array<std::vector<uint32_t>, 4> edges;

  /// Extension 1. In ECEF on the globe; x east, y north, z up in the local frame.
  std::vector<OctNormal> normals;
  /// Extension 2: one byte, or 256 x 256 with the northern row first. 0 is land and 255 water.
  std::vector<uint8_t> water_mask;
  /// Extension 4: JSON text.
  std::string metadata;
  /// Extension 64: positions in the terrain table's materials.
  std::vector<uint16_t> materials;
  /// Extension 65.
  std::optional<Lattice> lattice;
  /// The ids of all extensions that the decoder met, in order. The encoder ignores this.
  std::vector<uint8_t> extension_ids;

  [[nodiscard]] size_t vertex_count() const { return u.size(); }
  [[nodiscard]] size_t triangle_count() const { return indices.size() / 3; }
};

/// The vertices in the terrain's coordinates: exact if the tile has a lattice, else spread over
/// `box`, the ground that the tile covers.
[[nodiscard]] std::vector<glm::dvec3> vertex_positions(const MeshTile& tile, const Box2& box);

/// Makes a tile ready to encode: numbers the vertices by first use, drops unused ones, avoids the
/// count of 65,536 that CesiumJS misreads, and fills the edge lists.
void order_vertices(MeshTile& tile);

/// Sets the centre, bounding sphere and horizon point of a globe tile that covers `box`.
void set_globe_header(MeshTile& tile, const Box2& box);

/// Sets u, v, h, the height range, the centre and the bounding sphere from the tile's lattice.
void set_from_lattice(MeshTile& tile);

}  // namespace talus
