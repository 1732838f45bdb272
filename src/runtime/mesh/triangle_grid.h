#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "formats/mesh_tile.h"
#include "runtime/terrain/convex.h"
#include "runtime/terrain/surface.h"

namespace talus {

/// The tile's normals, or area-weighted ones if it has none. In ECEF on the globe.
[[nodiscard]] std::vector<OctNormal> vertex_normals(const MeshTile& tile, const Box2& box,
                                                    Frame frame);

/// A decoded mesh tile, with a uniform grid that lists the triangles over each cell.
///
/// Vertices stay in the tile's whole "steps", so neighbouring triangles agree exactly on which side
/// of their edge a point lies. Arguments and results are in the terrain's coordinates.
class TriangleGrid {
 public:
  /// `box` is the ground that the tile covers.
  TriangleGrid(const MeshTile& tile, const Box2& box, Frame frame);

  [[nodiscard]] uint64_t bytes() const;
  /// About what `bytes` will be.
  [[nodiscard]] static uint64_t likely_bytes(uint64_t triangles) { return 512 + 48 * triangles; }

  /// The state of one height query as it passes through the stages of `answer`.
  struct Probe {
    const TriangleGrid* grid;
    glm::dvec2 point;
    double height = no_ground;
  };
  static constexpr size_t most_probes = 32;
  /// Sets each probe's `height`. A query reads a cell, its list, their triangles and their
  /// vertices, each found from the one before. Taking many probes through each stage together lets
  /// those cache misses overlap. The last stages are worth batching only if the grids are `cold`,
  /// that is, not in the processor's cache.
  static void answer(std::span<Probe> probes, bool cold);
  /// Reads the whole grid into the processor's cache, which is quicker if it has many points.
  void warm() const;
  [[nodiscard]] size_t triangle_count() const { return triangles_.size(); }

  /// Also takes a point that rounding has left just outside a triangle.
  [[nodiscard]] std::optional<GroundPoint> ground(glm::dvec2 point) const;
  [[nodiscard]] double height(glm::dvec2 point) const;

  struct Hit {
    double t = 0;
    uint32_t triangle = 0;
  };
  [[nodiscard]] std::optional<Hit> first_hit(const Stretch& stretch) const;
  /// A triangle's normal, and the material of its corner that has most weight at `position`.
  [[nodiscard]] HitFace face(uint32_t triangle, const glm::dvec3& position) const;

  /// The triangles that may reach into `area`, each once.
  [[nodiscard]] std::vector<uint32_t> triangles_near(const Box2& area) const;
  /// Counter-clockwise from above.
  [[nodiscard]] ConvexPiece triangle(uint32_t number) const;
  /// Whether the tile has the triangle the other way round, as an underside.
  [[nodiscard]] bool faces_down(uint32_t triangle) const { return undersides_[triangle]; }
  /// The one that most of its corners have, or -1.
  [[nodiscard]] int material(uint32_t triangle) const;

 private:
  struct Found {
    uint32_t triangle = 0;
    glm::dvec3 weights{0};
    double height = no_ground;
  };

  void fill_cells();
  template <class Visit>
  void visit_cells_of(uint32_t triangle, const Visit& visit) const;
  [[nodiscard]] glm::dvec2 to_steps(glm::dvec2 point) const {
    return (point - glm::dvec2(origin_)) * glm::dvec2(steps_per_unit_);
  }
  [[nodiscard]] int cell_of(double steps, int axis) const {
    return static_cast<int>(std::clamp((steps - low_[axis]) * cells_per_step_[axis], 0.0,
                                       static_cast<double>(cells_[axis] - 1)));
  }
  [[nodiscard]] std::span<const uint32_t> cell(int x, int y) const {
    const size_t number = static_cast<size_t>(y) * cells_.x + x;
    return {listed_.data() + starts_[number], listed_.data() + starts_[number + 1]};
  }
  [[nodiscard]] std::array<glm::dvec3, 3> corners(uint32_t triangle) const {
    const glm::uvec3& t = triangles_[triangle];
    return {vertices_[t.x], vertices_[t.y], vertices_[t.z]};
  }
  /// NaN unless exactly one of the triangles holds the point, which is in steps.
  [[nodiscard]] double only_height(std::span<const uint32_t> triangles, glm::dvec2 point) const;
  [[nodiscard]] Found find(glm::dvec2 point) const;

  bool on_globe_;
  glm::dvec3 origin_{0};
  glm::dvec3 steps_per_unit_{1};
  std::vector<glm::uvec3> vertices_;
  std::vector<glm::uvec3> triangles_;
  std::vector<bool> undersides_;
  std::vector<OctNormal> normals_;
  std::vector<uint16_t> materials_;

  glm::dvec2 low_{0};
  glm::dvec2 cells_per_step_{0};
  glm::ivec2 cells_{1};
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> listed_;
};

}  // namespace talus
