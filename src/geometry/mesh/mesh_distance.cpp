#include "geometry/mesh/mesh_distance.h"

#include <cmath>

namespace talus {
namespace {

/// A convex part of a face.
struct FacePiece {
  static constexpr size_t most_corners = 12;

  std::array<glm::dvec3, most_corners> corners;
  size_t size = 0;

  void add(const glm::dvec3& corner) { corners[size++] = corner; }

  [[nodiscard]] glm::dvec3 centre() const {
    glm::dvec3 sum(0);
    for (size_t i = 0; i < size; ++i) sum += corners[i];
    return sum / static_cast<double>(size);
  }

  /// The distance from a convex shape is a convex function, so it is greatest at a corner.
  [[nodiscard]] double farthest_from(const SpaceTriangle& triangle) const {
    double most = 0;
    for (size_t i = 0; i < size; ++i) most = greatest(most, squared_distance(corners[i], triangle));
    return std::sqrt(most);
  }

  /// Takes off and returns the part beyond the plane through `origin`. Each gains a corner at most.
  FacePiece split(const glm::dvec3& origin, const glm::dvec3& normal) {
    const FacePiece whole = *this;
    FacePiece beyond;
    size = 0;
    // Rounding must not make more than two crossings of the corners that lie in the plane.
    int crossings = 0;
    double here = glm::dot(whole.corners[0] - origin, normal);
    for (size_t i = 0; i < whole.size; ++i) {
      const glm::dvec3& from = whole.corners[i];
      const glm::dvec3& to = whole.corners[(i + 1) % whole.size];
      const double there = glm::dot(to - origin, normal);
      (here > 0 ? beyond : *this).add(from);
      if ((here > 0) != (there > 0) && ++crossings <= 2) {
        const glm::dvec3 crossing = from + (to - from) * (here / (here - there));
        add(crossing);
        beyond.add(crossing);
      }
      here = there;
    }
    return beyond;
  }
};

/// Cuts faces into pieces that each lie near one face of another mesh.
class FaceMatcher {
 public:
  /// The search for a piece's face ends at one that is within `enough` of its centre.
  FaceMatcher(const EditableMesh& other, const TriangleTree& tree, double tolerance, double enough)
      : other_(other), tree_(tree), tolerance_(tolerance), enough_(enough) {}

  /// Calls `match(face, distance)` for each piece, with a face that `accepts` takes and that no
  /// point of the piece is farther from. `spent(face)` is the deviation that this will be added to.
  /// It gives up at a point that would deviate by more than `most`, and returns by how much, or
  /// else 0. `hint` is an accepted face that is likely to be near, or `no_index`.
  template <class Accepts, class Spent, class Match>
  double cover(const SpaceTriangle& whole, uint32_t hint, const Accepts& accepts,
               const Spent& spent, const Match& match,
               double most = std::numeric_limits<double>::infinity()) {
    open_.assign(1, {{whole[0], whole[1], whole[2]}, 3});
    while (!open_.empty()) {
      const FacePiece piece = open_.back();
      open_.pop_back();
      const glm::dvec3 centre = piece.centre();
      TriangleTree::Nearest best;
      if (hint != no_index)
        best = {hint, std::sqrt(squared_distance(centre,
                                                 triangle_of(other_, other_.faces[hint].corners)))};
      const auto [face, gap] = tree_.nearest(
          centre, std::clamp(most - (hint == no_index ? 0 : spent(hint)), 0.0, enough_), accepts,
          best);
      hint = face;
      if (gap + spent(face) > most) return gap + spent(face);
      const SpaceTriangle near = triangle_of(other_, other_.faces[face].corners);
      const double room = std::max(tolerance_ - spent(face), gap + 0.1 * std::max(gap, tolerance_));
      double distance = piece.farthest_from(near);
      if (distance > room) distance = take_part_over(piece, centre, near, gap, room);
      if (distance <= room) {
        match(face, distance);
      } else {
        halve(piece, centre);
      }
    }
    return 0;
  }

 private:
  /// Measures the part of the piece that lies over the triangle or just beside it. If that is
  /// within `room`, the rest is left to do. So the work does not grow with the faces' size.
  double take_part_over(FacePiece piece, const glm::dvec3& centre, const SpaceTriangle& triangle,
                        double gap, double room) {
    constexpr double too_far = std::numeric_limits<double>::infinity();
    const glm::dvec3 normal = normal_of(triangle);
    if (piece.size + 4 > FacePiece::most_corners || normal == glm::dvec3(0)) return too_far;
    const double margin = (room - gap) / 2;
    std::array<FacePiece, 3> rest;
    for (size_t i = 0; i < 3; ++i) {
      const glm::dvec3 out =
          glm::normalize(glm::cross(triangle[(i + 1) % 3] - triangle[i], normal));
      // A good part round the centre must go, or there might be no end.
      if (!(glm::dot(centre - triangle[i], out) <= margin / 2)) return too_far;
      rest[i] = piece.split(triangle[i] + margin * out, out);
    }
    const double distance = piece.farthest_from(triangle);
    for (const FacePiece& part : rest) {
      if (distance <= room && part.size > 0) open_.push_back(part);
    }
    return distance;
  }

  void halve(FacePiece piece, const glm::dvec3& centre) {
    if (piece.size + 1 >= FacePiece::most_corners) {
      for (size_t i = 1; i + 1 < piece.size; ++i)
        open_.push_back({{piece.corners[0], piece.corners[i], piece.corners[i + 1]}, 3});
      return;
    }
    glm::dvec3 longest(0);
    for (size_t i = 0; i < piece.size; ++i) {
      const glm::dvec3 ray = piece.corners[i] - centre;
      if (glm::dot(ray, ray) > glm::dot(longest, longest)) longest = ray;
    }
    open_.push_back(piece.split(centre, longest));
    open_.push_back(piece);
  }

  const EditableMesh& other_;
  const TriangleTree& tree_;
  double tolerance_;
  double enough_;
  std::vector<FacePiece> open_;
};

Deviation widened(const Deviation& deviation, double distance) {
  const auto by = static_cast<float>(distance);
  return {deviation.low - by, deviation.high + by, deviation.shift + by};
}

}  // namespace

double first_deviation_beyond(double limit, const SpaceTriangle& triangle, uint32_t face,
                              const EditableMesh& before, const TriangleTree& before_tree) {
  const uint16_t material = before.faces[face].material;
  return FaceMatcher(before, before_tree, 1.4 * limit, 0.9 * limit)
      .cover(
          triangle, face, [&](uint32_t other) { return before.faces[other].material == material; },
          [&](uint32_t other) { return before.faces[other].deviation.size(); },
          [](uint32_t, double) {}, limit);
}

void measure_deviations(EditableMesh& mesh, const EditableMesh& before,
                        const TriangleTree& before_tree, double tolerance) {
  const TriangleTree tree(mesh);
  FaceMatcher to_new(mesh, tree, tolerance, tolerance / 16);
  FaceMatcher to_old(before, before_tree, tolerance, tolerance / 16);
  for (size_t index = 0; index < mesh.faces.size(); ++index) {
    EditableFace& face = mesh.faces[index];
    const EditableFace& old = before.faces[index];
    if (face.corners == old.corners) continue;
    to_new.cover(
        triangle_of(before, old.corners),
        face.corners[0] == no_index ? no_index : static_cast<uint32_t>(index),
        [](uint32_t) { return true; }, [&](uint32_t) { return old.deviation.size(); },
        [&](uint32_t other, double distance) {
          mesh.faces[other].deviation.add(widened(old.deviation, distance));
        });
    if (face.corners[0] == no_index) continue;
    to_old.cover(
        triangle_of(mesh, face.corners), static_cast<uint32_t>(index),
        [&](uint32_t other) { return before.faces[other].material == face.material; },
        [&](uint32_t other) { return before.faces[other].deviation.size(); },
        [&](uint32_t other, double distance) {
          face.deviation.add(widened(before.faces[other].deviation, distance));
        });
  }
}

}  // namespace talus
