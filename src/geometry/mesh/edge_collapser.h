#pragma once

#include <vector>

#include "geometry/mesh/triangle_tree.h"

namespace talus {

/// Moves vertices onto their neighbours, and drops small parts, where samples of the first surface
/// stay near the new one, and the new one stays near the first. It leaves the deviations
/// as they were: call measure_deviations and then EditableMesh::compact when done.
class EdgeCollapser {
 public:
  /// `before` is a copy of `mesh`. All must outlive this object.
  EdgeCollapser(EditableMesh& mesh, const EditableMesh& before, const TriangleTree& before_tree,
                const LatticeRect& borders);

  [[nodiscard]] size_t face_count() const { return face_count_; }

  /// Tries each vertex once, and no two neighbours, until only `faces` are left.
  void run(float limit, size_t faces);
  /// Drops the connected parts that are at most a few times `limit` across, and within it of a
  /// larger one.
  void drop_small_parts(float limit);

 private:
  /// A point of the first surface. It belongs to a face that is near it.
  struct Sample {
    glm::dvec3 point;
    /// The deviation that the first surface has there.
    float spent;
    uint32_t next;
  };
  /// What a collapse makes of a face.
  struct Change {
    uint32_t index;
    EditableFace face;
    SpaceTriangle triangle;
  };

  void add_sample(uint32_t face, const glm::dvec3& point, float spent);
  const std::vector<uint32_t>& fan_of(uint32_t vertex);
  void list_targets(uint32_t vertex);
  /// These work on `changes_`. The first lists them, and is false if they are not allowed.
  bool plan(uint32_t vertex, uint32_t target);
  /// The nearest face round the target afterwards, or one that is within `room`. It looks at the
  /// changes first, from number `first`.
  [[nodiscard]] TriangleTree::Nearest heir_of(const glm::dvec3& point, uint32_t vertex,
                                              uint32_t target, double room, size_t first) const;
  /// The first deviation that is found to be above `limit`, or 0.
  float cost(uint32_t vertex, uint32_t target, float limit);
  void apply(uint32_t vertex, uint32_t target);
  [[nodiscard]] bool keeps_borders(uint32_t vertex) const;
  void remove_face(uint32_t face);
  /// Gives the samples of `handed_` to their new faces.
  void hand_on_samples();

  EditableMesh& mesh_;
  const EditableMesh& before_;
  const TriangleTree& before_tree_;
  size_t face_count_;
  /// For each vertex, a bit for each border that it lies on.
  std::vector<uint8_t> sides_;
  /// The faces at each vertex, among some that have gone.
  std::vector<std::vector<uint32_t>> fans_;
  std::vector<uint32_t> fan_sizes_;
  /// For each vertex, the limit below which it is not worth trying.
  std::vector<float> costs_;
  /// As Sample::spent.
  std::vector<float> vertices_spent_;
  std::vector<uint8_t> is_resting_;
  std::vector<Sample> samples_;
  std::vector<uint32_t> first_samples_;

  std::vector<std::pair<double, uint32_t>> targets_;
  std::vector<Change> changes_;
  /// Samples, each with its new face.
  std::vector<std::pair<uint32_t, uint32_t>> handed_;
};

}  // namespace talus
