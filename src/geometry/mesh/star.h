#pragma once

#include <array>

#include "geometry/mesh/editable_mesh.h"

namespace talus {

/// The faces around one vertex, and the faces that could take their place without it.
///
/// The new faces are ears cut from the ring, each leaving the vertex inside what remains. Old and
/// new surfaces are both piecewise linear, so the gap between them is largest at the vertex or
/// where a new edge crosses an old spoke. Those few gaps are measured exactly, and added to the
/// deviations of the old faces there: the result is a true bound.
class Star {
 public:
  static constexpr int most_faces = 48;

  /// A new face, whose corners are places in the ring.
  struct Ear {
    int first;
    int tip;
    int last;
    /// The old face whose material it takes.
    int like;
    Deviation deviation;
  };

  /// The number of old faces. Face k lies between ring[k] and ring[k + 1], counter-clockwise.
  int size = 0;
  /// The neighbours, relative to the vertex. In a closed star ring[size] is ring[0] again.
  std::array<glm::dvec3, most_faces + 1> ring;
  std::array<Deviation, most_faces> deviations;

  /// Plans the new faces for a closed star, and returns their largest deviation, or infinity if the
  /// star cannot be filled. Once the deviation passes `limit`, it stops early and returns the value
  /// reached. If `divide` is not zero, the spokes 0 and `divide`, at most half a turn apart, become
  /// one edge.
  float fill_closed(int divide, float limit);
  /// The same for an open star, whose two outer spokes are in line and become one edge.
  float fill_open(float limit);

  /// How far the vertex is from the segment between ring[0] and ring[other], in plan.
  [[nodiscard]] double distance_from_chord(int other) const;
  /// Twice the area between two spokes.
  [[nodiscard]] double turn(int from, int to) const {
    return ring[from].x * ring[to].y - ring[from].y * ring[to].x;
  }

  [[nodiscard]] std::span<const Ear> ears() const {
    return {ears_.data(), static_cast<size_t>(ear_count_)};
  }

 private:
  void start(float shift);
  [[nodiscard]] uint32_t ear_rank(int tip) const;
  [[nodiscard]] Deviation chord_deviation(int from, int to) const;
  /// Cuts `count` ears whose tips are in [begin, end).
  bool cut_ears(int begin, int end, int count, int like, float limit);
  bool cut_last_face(int like);
  [[nodiscard]] int after(int place) const { return place + 1 == places_ ? 0 : place + 1; }

  int places_ = 0;
  bool open_ = false;
  /// The largest deviation so far, or the least by which the plan failed.
  float reached_ = 0;
  float shift_ = 0;
  std::array<int, most_faces + 1> next_;
  std::array<int, most_faces + 1> previous_;
  /// For the edge from each place to the next: the deviation along it.
  std::array<Deviation, most_faces + 1> edges_;
  std::array<Ear, most_faces> ears_;
  int ear_count_ = 0;
};

}  // namespace talus
