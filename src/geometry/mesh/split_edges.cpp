#include "geometry/mesh/split_edges.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <utility>

namespace talus {
namespace {

class FaceSplitter {
 public:
  FaceSplitter(LatticeMesh& mesh, const EdgeSplitter& splitter)
      : mesh_(mesh), splitter_(splitter) {}

  void run() {
    // An edge that is halved for one face's sake must be halved in its other face too.
    std::vector<bool> unsettled(mesh_.vertices.size(), true);
    while (std::ranges::count(unsettled, true) > 0) {
      ends_of_splits_.assign(mesh_.vertices.size(), false);
      for (const Face& face : std::exchange(mesh_.faces, {})) {
        const auto is_unsettled = [&](uint32_t corner) { return unsettled[corner]; };
        std::ranges::count_if(face.corners, is_unsettled) < 2 ? mesh_.faces.push_back(face)
                                                              : add(face);
      }
      unsettled = ends_of_splits_;
    }
  }

 private:
  struct Edge {
    bool is_wanted = false;
    uint32_t middle = no_index;
  };

  [[nodiscard]] glm::ivec2 middle_of(uint32_t a, uint32_t b) const {
    return (glm::i64vec3(mesh_.vertices[a]) + glm::i64vec3(mesh_.vertices[b])) >> int64_t{1};
  }

  Edge& edge_of(uint32_t a, uint32_t b) {
    const auto [entry, is_new] =
        edges_.try_emplace(uint64_t{std::min(a, b)} << 32 | std::max(a, b));
    if (is_new)
      entry->second.is_wanted =
          splitter_.wants(mesh_.vertices[a], mesh_.vertices[b], middle_of(a, b));
    return entry->second;
  }

  uint32_t split(uint32_t a, uint32_t b) {
    Edge& edge = edge_of(a, b);
    if (edge.middle != no_index) return edge.middle;
    edge = {true, static_cast<uint32_t>(mesh_.vertices.size())};
    mesh_.vertices.emplace_back(middle_of(a, b), splitter_.height_at(middle_of(a, b)));
    ends_of_splits_.push_back(false);
    ends_of_splits_[a] = ends_of_splits_[b] = true;
    return edge.middle;
  }

  void add(Face face) {
    const auto next = [](size_t i) { return (i + 1) % 3; };
    constexpr std::array<size_t, 3> sides{0, 1, 2};
    if (std::ranges::none_of(sides, [&](size_t i) {
          return edge_of(face.corners[i], face.corners[next(i)]).is_wanted;
        })) {
      return mesh_.faces.push_back(face);
    }
    const size_t longest = std::ranges::max(sides, {}, [&](size_t i) {
      const glm::i64vec3 edge(mesh_.vertices[face.corners[i]] -
                              mesh_.vertices[face.corners[next(i)]]);
      const glm::ivec2 middle = middle_of(face.corners[i], face.corners[next(i)]);
      return std::tuple(edge.x * edge.x + edge.y * edge.y, middle.y, middle.x);
    });
    const uint32_t middle = split(face.corners[longest], face.corners[next(longest)]);
    for (const size_t replaced : {longest, next(longest)}) {
      Face half = face;
      half.corners[replaced] = middle;
      add(half);
    }
  }

  LatticeMesh& mesh_;
  const EdgeSplitter& splitter_;
  /// By an edge's two vertices.
  std::unordered_map<uint64_t, Edge> edges_;
  /// For each vertex, whether an edge from it has been halved in this round.
  std::vector<bool> ends_of_splits_;
};

}  // namespace

void split_edges(LatticeMesh& mesh, const EdgeSplitter& splitter) {
  FaceSplitter(mesh, splitter).run();
}

}  // namespace talus
