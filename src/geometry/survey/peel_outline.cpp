// The longest outer edge goes first, as in Duckham, Kulik, Worboys and Galton's characteristic
// shapes (2008), but each edge is measured against the spacing at its own triangle's corners.

#include "geometry/survey/peel_outline.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <queue>
#include <tuple>
#include <utility>

#include "geometry/mesh/buckets.h"
#include "geometry/survey/linked_sets.h"
#include "geometry/survey/rect_tree.h"

namespace talus {
namespace {

/// In spacings: how wide the mouth of a bay must be, and how narrow it may become further in.
constexpr double bay_mouth = 2.4;
constexpr double bay_inside = 1.4;
/// How deep it must be to count as a bay, and not as the ragged edge of scattered points.
constexpr double bay_depth = 0.7;

/// Tells a patch of points from a row of them.
class PointScatter {
 public:
  void add(glm::dvec2 point) {
    count_ += 1;
    sum_ += point;
    squares_ += point * point;
    product_ += point.x * point.y;
  }

  [[nodiscard]] bool is_broad() const {
    const glm::dvec2 variance = squares_ - sum_ * sum_ / count_;
    const double covariance = product_ - sum_.x * sum_.y / count_;
    const double total = variance.x + variance.y;
    // It is about three tenths as wide as it is long.
    return variance.x * variance.y - covariance * covariance > 0.075 * total * total;
  }

 private:
  double count_ = 0;
  glm::dvec2 sum_{0};
  glm::dvec2 squares_{0};
  double product_ = 0;
};

/// The radius within which a vertex has eight neighbours that do not lie in a row. So the spacing
/// of cross-sections or a boat's tracks is the distance between them.
class SurveySpacing {
 public:
  explicit SurveySpacing(const SurveyMesh& mesh)
      : mesh_(mesh),
        edges_(
            mesh.edge_count(), mesh.vertex_count(), [&](uint32_t edge) { return mesh.from(edge); },
            [](uint32_t edge) { return edge; }),
        known_(mesh.vertex_count(), 0),
        seen_from_(mesh.vertex_count(), no_index) {}

  double at(uint32_t vertex) {
    if (known_[vertex] == 0) known_[vertex] = static_cast<float>(measure(vertex));
    return known_[vertex];
  }

 private:
  double measure(uint32_t centre) {
    constexpr int neighbours = 8;
    constexpr int longest_row = 200;
    // A group too small to have a spacing is a site once it lies this many widths from the rest.
    constexpr double lone_group = 12;
    // A corridor has width from the start, but is broad only as far away as its next bend.
    constexpr double corridor_strides = 2.5;
    double limit = INFINITY;
    double stride = 0;
    PointScatter scatter;
    waiting_.assign(1, {0, centre});
    seen_from_[centre] = centre;
    for (int count = 0; count < longest_row && !waiting_.empty(); ++count) {
      std::ranges::pop_heap(waiting_, std::greater<>());
      const auto [distance, vertex] = waiting_.back();
      waiting_.pop_back();
      scatter.add(mesh_.step(centre, vertex));
      stride = std::max(stride, reach_out(vertex, centre, distance));
      if (count < 3 || !scatter.is_broad()) continue;
      if (count < neighbours) {
        limit = std::min(limit, lone_group * distance);
      } else {
        return std::isinf(limit) ? distance
                                 : std::min({limit, distance, corridor_strides * stride});
      }
    }
    return limit;
  }

  /// Queues a vertex's neighbours, and returns the shortest step to it from nearer the centre.
  double reach_out(uint32_t vertex, uint32_t centre, double distance) {
    constexpr size_t most_edges = 64;
    const std::span<const uint32_t> edges = edges_[vertex];
    double stride = distance;
    for (const uint32_t edge : edges.first(std::min(edges.size(), most_edges))) {
      for (const uint32_t other : {mesh_.to(edge), mesh_.apex(edge)}) {
        const double far = glm::length(mesh_.step(centre, other));
        if (far < distance) stride = std::min(stride, glm::length(mesh_.step(vertex, other)));
        if (std::exchange(seen_from_[other], centre) == centre) continue;
        waiting_.emplace_back(far, other);
        std::ranges::push_heap(waiting_, std::greater<>());
      }
    }
    return stride;
  }

  const SurveyMesh& mesh_;
  Buckets<uint32_t> edges_;
  std::vector<float> known_;
  std::vector<uint32_t> seen_from_;
  std::vector<std::pair<double, uint32_t>> waiting_;
};

/// Lines speak for the ground much further than their vertices lie apart.
class LineReach {
 public:
  explicit LineReach(const SurveyMesh& mesh)
      : lines_(mesh.vertex_count()), contour_edges_(mesh.vertex_count(), 0) {
    for (uint32_t edge = 0; edge < mesh.edge_count(); ++edge) {
      if (mesh.kinds[edge] == SurveyEdge::loose || !mesh.is_first(edge)) continue;
      lines_.join(mesh.from(edge), mesh.to(edge));
      if (mesh.kinds[edge] != SurveyEdge::contour) continue;
      for (const uint32_t end : {mesh.from(edge), mesh.to(edge)}) {
        contour_edges_[end] = contour_edges_[end] == 0 ? 1 : 2;
      }
    }
    for (uint32_t vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
      const glm::ivec2 place = mesh.places[vertex];
      bounds_.push_back({place, place});
      LatticeRect& whole = bounds_[lines_.set_of(vertex)];
      whole = {glm::min(whole.low, place), glm::max(whole.high, place)};
    }
  }

  /// How long an edge of this triangle may be, if it lies beside a contour or between two lines.
  double across(const std::array<uint32_t, 3>& corners) {
    double reach = 0;
    for (size_t i = 0; i < 3; ++i) {
      const uint32_t line = lines_.set_of(corners[i]);
      const uint32_t other = lines_.set_of(corners[(i + 1) % 3]);
      if (contour_edges_[corners[i]] == 2) reach = std::max(reach, extent(line));
      if (line != other) reach = std::max(reach, std::min(extent(line), extent(other)) / 2);
    }
    return reach;
  }

  [[nodiscard]] bool is_contour_end(uint32_t vertex) const { return contour_edges_[vertex] == 1; }

 private:
  [[nodiscard]] double extent(uint32_t line) const {
    return glm::length(glm::dvec2(bounds_[line].high - bounds_[line].low));
  }

  LinkedSets lines_;
  std::vector<uint8_t> contour_edges_;
  std::vector<LatticeRect> bounds_;
};

class OutlinePeeler {
 public:
  explicit OutlinePeeler(const SurveyMesh& mesh)
      : mesh_(mesh),
        spacing_(mesh),
        reach_(mesh),
        kept_(mesh.triangle_count(), true),
        exposed_(mesh.vertex_count(), false),
        triangles_at_(mesh.vertex_count(), 0) {
    for (uint32_t edge = 0; edge < mesh.edge_count(); ++edge) {
      ++triangles_at_[mesh.from(edge)];
      if (mesh.twins[edge] == no_index) expose(edge, 0);
    }
  }

  std::vector<bool> peel() && {
    while (!outer_.empty()) {
      const auto [length, edge, inset] = outer_.top();
      outer_.pop();
      if (!kept_[edge / 3] || is_needed(edge / 3)) continue;
      if (spans_bay(edge, length, inset)) {
        remove(edge / 3, inset + depth_of(edge, length) / spacing_.at(mesh_.apex(edge)));
      } else if (is_fin(edge, length)) {
        remove(edge / 3, inset);
      }
    }
    return std::move(kept_);
  }

 private:
  [[nodiscard]] bool is_outer(uint32_t edge) const {
    return mesh_.twins[edge] == no_index || !kept_[mesh_.twins[edge] / 3];
  }

  void expose(uint32_t edge, double inset) {
    exposed_[mesh_.from(edge)] = exposed_[mesh_.to(edge)] = true;
    if (mesh_.kinds[edge] == SurveyEdge::loose) outer_.emplace(mesh_.length(edge), edge, inset);
  }

  void remove(uint32_t triangle, double inset) {
    kept_[triangle] = false;
    for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; ++edge) {
      --triangles_at_[mesh_.from(edge)];
      if (!is_outer(edge)) expose(mesh_.twins[edge], inset);
    }
  }

  [[nodiscard]] bool is_needed(uint32_t triangle) const {
    for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; ++edge) {
      if (triangles_at_[mesh_.from(edge)] == 1) return true;
      if (mesh_.kinds[edge] != SurveyEdge::loose && is_outer(edge)) return true;
    }
    return false;
  }

  bool spans_bay(uint32_t edge, double length, double inset) {
    const std::array<uint32_t, 3> corners = mesh_.corners_of(edge / 3);
    const bool juts_out = is_outer(SurveyMesh::next(edge)) || is_outer(SurveyMesh::previous(edge));
    const bool between_ends = std::ranges::all_of(
        corners, [&](uint32_t corner) { return reach_.is_contour_end(corner); });
    if (!juts_out && !between_ends && length <= reach_.across(corners)) return false;
    const double spacings = inset > bay_depth ? bay_inside : bay_mouth;
    return std::ranges::all_of(
        corners, [&](uint32_t corner) { return length > spacings * spacing_.at(corner); });
  }

  [[nodiscard]] double depth_of(uint32_t edge, double length) const {
    return static_cast<double>(mesh_.turn(mesh_.from(edge), mesh_.to(edge), mesh_.apex(edge))) /
           length;
  }

  /// A sliver whose apex lies well above or below its outer edge.
  [[nodiscard]] bool is_fin(uint32_t edge, double length) const {
    const uint32_t a = mesh_.from(edge);
    const uint32_t b = mesh_.to(edge);
    const uint32_t apex = mesh_.apex(edge);
    const double depth = depth_of(edge, length);
    const double share = glm::dot(mesh_.step(a, apex), mesh_.step(a, b)) / (length * length);
    if (exposed_[apex] || share <= 0 || share >= 1 || depth > 0.02 * length) return false;
    const double beside = std::lerp(mesh_.heights[a], mesh_.heights[b], share);
    return std::abs(mesh_.heights[apex] - beside) > depth;
  }

  const SurveyMesh& mesh_;
  SurveySpacing spacing_;
  LineReach reach_;
  std::vector<bool> kept_;
  std::vector<bool> exposed_;
  std::vector<uint32_t> triangles_at_;
  /// Each outer edge's length, its number, and how many spacings it lies inside the hull.
  std::priority_queue<std::tuple<double, uint32_t, double>> outer_;
};

}  // namespace

void peel_outline(SurveyMesh& mesh) {
  const std::vector<bool> kept = OutlinePeeler(mesh).peel();
  mesh.keep_only(kept);
}

}  // namespace talus
