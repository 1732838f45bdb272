#include "geometry/mesh/overlay.h"

#include "geometry/mesh/buckets.h"

namespace talus {
namespace {

/// Measures new faces against the old ones under them. Those are found by walking from a corner
/// across shared edges, so another sheet above or below is never mistaken for this one.
class FaceOverlay {
 public:
  FaceOverlay(const EditableMesh& mesh, std::span<const EditableFace> before,
              std::span<const uint32_t> twins)
      : at_(mesh.vertices),
        before_(before),
        twins_(twins),
        fans_(
            3 * before.size(), at_.size(), [&](size_t i) { return before[i / 3].corners[i % 3]; },
            [](size_t i) { return static_cast<uint32_t>(i / 3 * 4 + i % 3); }),
        seen_by_(before.size(), no_index) {}

  void tighten(uint32_t index, EditableFace& face) {
    corners_ = {at_[face.corners[0]], at_[face.corners[1]], at_[face.corners[2]]};
    per_area_ = 1 / static_cast<double>(plan_area(corners_[0], corners_[1], corners_[2]));
    const auto reach = [&](uint32_t old) {
      if (seen_by_[old] != index) open_.push_back(old);
      seen_by_[old] = index;
    };
    for (const uint32_t edge : fans_[face.corners[0]]) {
      if (opens_into_face(edge)) reach(edge / 4);
    }
    if (open_.empty()) return;

    Deviation found;
    while (!open_.empty()) {
      const uint32_t old = open_.back();
      open_.pop_back();
      const EditableFace& under = before_[old];
      const std::array places{place_of(under.corners[0]), place_of(under.corners[1]),
                              place_of(under.corners[2])};
      for (uint32_t i = 0; i < 3; ++i) {
        const bool crosses = measure_edge(places[i], places[(i + 1) % 3], under.deviation, found);
        if (crosses && twins_[4 * old + i] != no_index) reach(twins_[4 * old + i] / 4);
      }
    }
    face.deviation.low = greatest(face.deviation.low, found.low);
    face.deviation.high = least(face.deviation.high, found.high);
  }

 private:
  /// An old vertex as the new face sees it.
  struct Place {
    /// None is negative inside the face.
    std::array<double, 3> areas;
    /// Its height above the face's plane.
    double gap;
  };

  [[nodiscard]] Place place_of(uint32_t vertex) const {
    const glm::ivec3& p = at_[vertex];
    const auto& [a, b, c] = corners_;
    const std::array areas{static_cast<double>(plan_area(p, b, c)),
                           static_cast<double>(plan_area(a, p, c)),
                           static_cast<double>(plan_area(a, b, p))};
    return {areas, (p.z - a.z) - (areas[1] * (b.z - a.z) + areas[2] * (c.z - a.z)) * per_area_};
  }

  /// Whether the old face of an edge from the new face's first corner overlaps it there.
  [[nodiscard]] bool opens_into_face(uint32_t edge) const {
    const EditableFace& old = before_[edge / 4];
    const glm::ivec3& right = at_[old.corners[(edge % 4 + 1) % 3]];
    const glm::ivec3& left = at_[old.corners[(edge % 4 + 2) % 3]];
    const auto& [a, b, c] = corners_;
    return !old.is_wall() && plan_area(a, right, b) >= 0 && plan_area(a, b, left) > 0;
  }

  /// Adds the gaps at both ends of the edge's part over the face. True if it passes inside.
  static bool measure_edge(const Place& from, const Place& to, const Deviation& own,
                           Deviation& found) {
    double first = 0;
    double last = 1;
    bool inside = true;
    for (size_t k = 0; k < 3; ++k) {
      const double here = from.areas[k];
      const double there = to.areas[k];
      if (greatest(here, there) < 0) return false;
      inside = inside && greatest(here, there) > 0;
      if (here < 0) first = greatest(first, here / (here - there));
      if (there < 0) last = least(last, here / (here - there));
    }
    // An edge that all but misses a corner is measured too.
    if (first > last + 1e-12) return false;
    for (const double share : {first, last}) {
      const auto gap = static_cast<float>(from.gap + share * (to.gap - from.gap));
      found.add({own.low + gap, own.high + gap});
    }
    return inside;
  }

  std::span<const glm::ivec3> at_;
  std::span<const EditableFace> before_;
  std::span<const uint32_t> twins_;
  /// For each vertex, the old edges that start there.
  Buckets<uint32_t> fans_;
  std::vector<uint32_t> seen_by_;
  std::vector<uint32_t> open_;
  std::array<glm::ivec3, 3> corners_{};
  double per_area_ = 0;
};

}  // namespace

void tighten_deviations(EditableMesh& mesh, std::span<const EditableFace> before,
                        std::span<const uint32_t> twins) {
  FaceOverlay overlay(mesh, before, twins);
  for (uint32_t index = 0; index < mesh.faces.size(); ++index) {
    EditableFace& face = mesh.faces[index];
    if (face.corners[0] != no_index && face.corners != before[index].corners)
      overlay.tighten(index, face);
  }
}

}  // namespace talus
