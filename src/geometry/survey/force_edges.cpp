// The triangles that a piece crosses are replaced on either side of it, as in Anglada, "An improved
// incremental algorithm for constructing restricted Delaunay triangulations" (1997).

#include "geometry/survey/force_edges.h"

#include <algorithm>

#include "geometry/scattered/delaunay_triangles.h"
#include "geometry/survey/work_allowance.h"

namespace talus {
namespace {

class EdgeForcer {
 public:
  explicit EdgeForcer(SurveyMesh& mesh)
      : mesh_(mesh), edge_from_(mesh.vertex_count()), allowance_(mesh.vertex_count()) {
    for (uint32_t edge = 0; edge < mesh.edge_count(); ++edge) edge_from_[mesh.from(edge)] = edge;
  }

  void force(const SurveyPiece& piece) {
    const auto [edge, start, end] = departure(piece.from, piece.to);
    if (mesh_.to(edge) == end || mesh_.apex(edge) == end) {
      const uint32_t found = mesh_.to(edge) == end ? edge : SurveyMesh::previous(edge);
      mesh_.link(found, mesh_.twins[found], std::max(mesh_.kinds[found], piece.kind));
      return;
    }
    dig(edge, end);
    joints_.push_back({key_of(start, end), no_index, piece.kind});
    fill(left_);
    std::ranges::reverse(right_);
    fill(right_);
    join();
  }

 private:
  struct Departure {
    uint32_t edge;
    uint32_t start;
    uint32_t end;
  };
  /// What is known of the edge between two vertices: one of its sides, or only its kind.
  struct Joint {
    uint64_t key;
    uint32_t edge;
    SurveyEdge kind;
  };

  static uint64_t key_of(uint32_t a, uint32_t b) {
    return uint64_t{least(a, b)} << 32 | greatest(a, b);
  }

  /// The next edge counter-clockwise from the same vertex, passing over the outside of the hull.
  uint32_t turned(uint32_t edge) {
    allowance_.spend();
    const uint32_t twin = mesh_.twins[SurveyMesh::previous(edge)];
    if (twin != no_index) return twin;
    for (; mesh_.twins[edge] != no_index; allowance_.spend()) {
      edge = SurveyMesh::next(mesh_.twins[edge]);
    }
    return edge;
  }

  /// The corner by which a piece leaves one of its ends. Both are tried in step, since one may be
  /// the hub of a great many edges.
  Departure departure(uint32_t a, uint32_t b) {
    Departure one{edge_from_[a], a, b};
    Departure other{edge_from_[b], b, a};
    while (mesh_.turn(one.start, mesh_.to(one.edge), one.end) < 0 ||
           mesh_.turn(one.start, mesh_.apex(one.edge), one.end) > 0) {
      one.edge = turned(one.edge);
      std::swap(one, other);
    }
    return one;
  }

  /// Lists the crossed triangles, and the vertices on either side from start to end.
  void dig(uint32_t first, uint32_t end) {
    const uint32_t start = mesh_.from(first);
    cavity_.assign(1, first / 3);
    right_ = {start, mesh_.to(first)};
    left_ = {start, mesh_.apex(first)};
    rim_ = {first, SurveyMesh::previous(first)};
    for (uint32_t crossed = SurveyMesh::next(first);;) {
      const uint32_t entry = mesh_.twins[crossed];
      const uint32_t vertex = mesh_.apex(entry);
      const int64_t side = mesh_.turn(start, end, vertex);
      cavity_.push_back(entry / 3);
      if (side >= 0) {
        left_.push_back(vertex);
        rim_.push_back(SurveyMesh::previous(entry));
      }
      if (side <= 0) {
        right_.push_back(vertex);
        rim_.push_back(SurveyMesh::next(entry));
      }
      if (side == 0) break;
      crossed = side > 0 ? SurveyMesh::next(entry) : SurveyMesh::previous(entry);
    }
    remember_rim();
  }

  // An edge may have the cavity on both sides, and then only its kind survives.
  void remember_rim() {
    std::ranges::sort(cavity_);
    joints_.clear();
    for (const uint32_t edge : rim_) {
      const uint32_t twin = mesh_.twins[edge];
      const bool survives = !std::ranges::binary_search(cavity_, twin / 3);
      joints_.push_back({key_of(mesh_.from(edge), mesh_.to(edge)), survives ? twin : no_index,
                         mesh_.kinds[edge]});
    }
  }

  /// The chain lies to the left of the edge from its first vertex to its last.
  void fill(const std::vector<uint32_t>& chain) {
    std::vector<std::pair<size_t, size_t>> spans{{0, chain.size() - 1}};
    while (!spans.empty()) {
      const auto [first, last] = spans.back();
      spans.pop_back();
      if (last - first < 2) continue;
      const size_t apex = first + apex_of(std::span(chain).subspan(first, last - first + 1));
      add_triangle({chain[first], chain[last], chain[apex]});
      spans.emplace_back(first, apex);
      spans.emplace_back(apex, last);
    }
  }

  size_t apex_of(std::span<const uint32_t> chain) {
    allowance_.spend(chain.size());
    const glm::ivec2 a = mesh_.places[chain.front()];
    const glm::ivec2 b = mesh_.places[chain.back()];
    size_t best = 0;
    for (size_t i = 1; i + 1 < chain.size(); ++i) {
      const glm::ivec2 place = mesh_.places[chain[i]];
      if (twice_area(a, b, place) <= 0 || chain[i] == chain[best]) continue;
      if (best == 0 || lies_in_circle(a, b, mesh_.places[chain[best]], place)) best = i;
    }
    return best;
  }

  void add_triangle(const std::array<uint32_t, 3>& corners) {
    const uint32_t first = 3 * cavity_.back();
    cavity_.pop_back();
    for (uint32_t i = 0; i < 3; ++i) {
      mesh_.corners[first + i] = corners[i];
      edge_from_[corners[i]] = first + i;
      joints_.push_back({key_of(corners[i], corners[(i + 1) % 3]), first + i, SurveyEdge::loose});
    }
  }

  void join() {
    std::ranges::sort(joints_, {},
                      [](const Joint& joint) { return std::pair(joint.key, joint.edge); });
    for (size_t first = 0, end = 0; first < joints_.size(); first = end) {
      SurveyEdge kind = SurveyEdge::loose;
      for (; end < joints_.size() && joints_[end].key == joints_[first].key; ++end) {
        kind = std::max(kind, joints_[end].kind);
      }
      mesh_.link(joints_[first].edge, joints_[first + 1].edge, kind);
    }
  }

  SurveyMesh& mesh_;
  std::vector<uint32_t> edge_from_;
  WorkAllowance allowance_;
  std::vector<uint32_t> cavity_;
  std::vector<uint32_t> left_;
  std::vector<uint32_t> right_;
  std::vector<uint32_t> rim_;
  std::vector<Joint> joints_;
};

}  // namespace

void force_edges(SurveyMesh& mesh, std::span<const SurveyPiece> pieces) {
  EdgeForcer forcer(mesh);
  for (const SurveyPiece& piece : pieces) forcer.force(piece);
}

}  // namespace talus
