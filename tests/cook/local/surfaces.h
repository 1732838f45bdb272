#pragma once

#include <array>
#include <filesystem>
#include <glm/geometric.hpp>
#include <map>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "cook/local/local_cook.h"

/// Measures of cooked tiles that share no code with the cook.
namespace talus::testing {

struct GroundTriangle {
  std::array<glm::dvec3, 3> corners;
  std::string material = "default";
};
using Triangles = std::vector<GroundTriangle>;
using GroundEdge = std::array<glm::dvec3, 2>;

/// Finds how near a surface comes to a point.
class SurfaceProbe {
 public:
  explicit SurfaceProbe(Triangles triangles);

  /// The least vertical distance to the surface within `reach` of the point on x and on y.
  /// Infinity if there is none. A `material` limits the search to its triangles.
  [[nodiscard]] double gap(const glm::dvec3& point, double reach,
                           const std::string& material = {}) const;

 private:
  [[nodiscard]] glm::ivec2 cell_of(glm::dvec2 point) const;

  Triangles triangles_;
  Box2 bounds_;
  int side_;
  std::vector<std::vector<size_t>> cells_;
};

/// The triangle's corners, a random point on each edge, and one inside.
[[nodiscard]] std::vector<glm::dvec3> points_on(const GroundTriangle& triangle,
                                                std::mt19937& random);
[[nodiscard]] double area_in_plan(const Triangles& triangles);
/// The edges that an odd number of triangles have, compared bit for bit.
[[nodiscard]] std::vector<GroundEdge> unshared_edges(const Triangles& triangles);

struct DecodedTile {
  TileEntry entry;
  Box2 box;
  bool is_leaf = true;
  Triangles triangles;
  /// For each triangle, the normals at its corners.
  std::vector<std::array<glm::dvec3, 3>> normals;
};

class DecodedTerrain {
 public:
  explicit DecodedTerrain(const std::filesystem::path& archive);

  [[nodiscard]] Triangles finest() const;
  /// Tiles that cover the ground once, at random levels.
  [[nodiscard]] std::vector<const DecodedTile*> mix_of_levels(std::mt19937& random) const;

  std::map<TileKey, DecodedTile> tiles;
};

[[nodiscard]] std::map<TileKey, Bytes> tile_bytes(const std::filesystem::path& archive);

/// So that a mesh of a few hundred triangles makes several levels.
inline constexpr LocalSizes tiny_tiles{.edges_per_cell = 4, .merged_faces = 24, .few_faces = 8};

Summary cook_files(const std::vector<std::string>& sources, const std::filesystem::path& archive,
                   const CookOptions& options, const LocalSizes& sizes = tiny_tiles,
                   const RunOptions& run = {.threads = 1});

/// With each face's own three vertices.
[[nodiscard]] std::string as_obj(const Triangles& triangles);

}  // namespace talus::testing
