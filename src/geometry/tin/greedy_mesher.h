#pragma once

#include <array>
#include <cstdint>
#include <glm/vec3.hpp>
#include <span>
#include <vector>

#include "geometry/tin/delaunay.h"
#include "geometry/tin/scan.h"

namespace talus {

/// A triangulated square with 15-bit coordinates and heights, as a tile stores it.
struct QuantizedTin {
  std::vector<uint16_t> u, v, h;
  std::vector<uint32_t> indices;
};

/// Meshes one square of a sample field by greedy Delaunay refinement: the sample farthest from the
/// surface becomes a vertex, until none is too far. See Garland and Heckbert, "Fast Polygonal
/// Approximation of Terrains and Height Fields" (1995).
///
/// Vertices are quantised as they are added, so errors are those of the tile as decoded. No vertex
/// is ever added on the border but by the caller.
class GreedyMesher {
 public:
  /// Heights run from `lowest` to `highest`. `corners` are as in SquareDelaunay.
  GreedyMesher(const SampleField& field, FieldSquare square, float lowest, float highest,
               const std::array<float, 4>& corners);

  /// False if there is a vertex at (u, v) already. The search starts at the triangle `near`, or
  /// else at the latest.
  bool add_vertex(int u, int v, double height, int32_t near = -1);

  /// Adds those of the field's samples that lie in the square. Starting from what a coarser mesh
  /// chose saves the costliest scans, those of large triangles.
  void add_samples(std::span<const int32_t> samples);
  /// The field's index of each sample that has become a vertex.
  [[nodiscard]] const std::vector<int32_t>& samples_used() const { return samples_used_; }

  /// Adds vertices until the error is at most `tolerance`, and returns true. Returns false if it
  /// first exceeds `most_vertices`, or if no vertex would help, as for a sample on the border.
  bool refine(double tolerance, size_t most_vertices);

  /// An upper bound of the vertical distance to the samples, after a `refine` that was not stopped
  /// by its count of vertices.
  [[nodiscard]] double error() const;
  /// Half of this is the least error that can be promised.
  [[nodiscard]] double height_step() const { return height_step_; }
  [[nodiscard]] size_t vertex_count() const { return vertices_.size(); }
  /// Its u, v and height as decoded.
  [[nodiscard]] glm::dvec3 vertex(uint32_t index) const;
  [[nodiscard]] const SquareDelaunay& triangulation() const { return delaunay_; }
  [[nodiscard]] QuantizedTin tin() const;

 private:
  /// Triangles by their error, to half an octave. Finer steps save under 1% of the vertices.
  class Queue {
   public:
    void reset(float least_error);
    void push(int32_t triangle, float error);
    /// Moves the worst triangles into `batch`. False when there are none.
    bool pop(const std::vector<WorstSample>& worst, std::vector<int32_t>& batch);

   private:
    [[nodiscard]] int bucket_of(float error) const;

    std::array<std::vector<int32_t>, 64> buckets_;
    float least_error_ = 0;
    int top_ = 0;
  };

  void note_vertex(double height);
  bool insert_near(int32_t sample, int32_t triangle);
  void scan(std::span<const int32_t> triangles, float tolerance);
  void insert_worst_of(std::span<const int32_t> triangles);

  const SampleField* field_;
  FieldSquare square_;
  double lowest_;
  double height_step_;
  double steps_per_metre_;
  /// Field units in a step of the lattice, and the reverse.
  double field_step_;
  double lattice_scale_;
  /// Bounds what holding heights as floats adds to any error.
  double float_error_;
  SquareDelaunay delaunay_;
  /// Where each vertex lies in the field, at its height as decoded.
  std::vector<FieldSample> vertices_;
  std::vector<uint16_t> height_codes_;
  std::vector<int32_t> samples_used_;
  std::vector<WorstSample> worst_;
  Queue queue_;
};

}  // namespace talus
