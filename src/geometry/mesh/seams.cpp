#include "geometry/mesh/seams.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <unordered_map>
#include <utility>

namespace talus {
namespace {

/// A k-d tree of some of a mesh's vertices, in plan.
class VertexTree {
 public:
  VertexTree(const LatticeMesh& mesh, std::span<const uint32_t> vertices) {
    items_.reserve(vertices.size());
    for (const uint32_t vertex : vertices) items_.push_back({mesh.vertices[vertex], vertex, {}});
    build(items_);
  }

  /// Visits at least the vertices within `reach` of the segment.
  template <class Visit>
  void near(const glm::ivec3& from, const glm::ivec3& to, int reach, const Visit& visit) const {
    search(items_, from, to, reach, visit);
  }

 private:
  struct Item {
    glm::ivec3 point;
    uint32_t vertex;
    /// In the middle item of a node: the bounds of the node.
    LatticeRect bounds;
  };

  static void build(std::span<Item> items) {
    if (items.empty()) return;
    LatticeRect bounds{items[0].point, items[0].point};
    for (const Item& item : items) {
      bounds = {glm::min(bounds.low, glm::ivec2(item.point)),
                glm::max(bounds.high, glm::ivec2(item.point))};
    }
    const int axis = bounds.high.x - bounds.low.x >= bounds.high.y - bounds.low.y ? 0 : 1;
    const size_t middle = items.size() / 2;
    std::ranges::nth_element(items, items.begin() + static_cast<ptrdiff_t>(middle), {},
                             [axis](const Item& item) { return item.point[axis]; });
    items[middle].bounds = bounds;
    build(items.first(middle));
    build(items.subspan(middle + 1));
  }

  template <class Visit>
  static void search(std::span<const Item> items, const glm::ivec3& from, const glm::ivec3& to,
                     int reach, const Visit& visit) {
    if (items.empty()) return;
    const size_t middle = items.size() / 2;
    if (!meets(items[middle].bounds.grown(reach), from, to, to)) return;
    visit(items[middle].vertex, items[middle].point);
    search(items.first(middle), from, to, reach, visit);
    search(items.subspan(middle + 1), from, to, reach, visit);
  }

  std::vector<Item> items_;
};

uint64_t scrambled(uint64_t value) {
  value = (value + 1) * 0x9e3779b97f4a7c15;
  return (value ^ (value >> 29)) * 0xbf58476d1ce4e5b9;
}

uint64_t undirected_edge(uint32_t a, uint32_t b) {
  return uint64_t{std::min(a, b)} << 32 | std::max(a, b);
}

std::vector<uint8_t> marks_of(std::span<const uint32_t> vertices, size_t count) {
  std::vector<uint8_t> marks(count);
  for (const uint32_t vertex : vertices) marks[vertex] = 1;
  return marks;
}

/// The open edges, sorted, of which both ends are marked.
std::vector<uint64_t> open_edges(const LatticeMesh& mesh, std::span<const uint8_t> marks) {
  std::vector<uint64_t> edges;
  for (const Face& face : mesh.faces) {
    const auto [a, b, c] = face.corners;
    if (marks[a] + marks[b] + marks[c] < 2) continue;
    for (const auto& [from, to] : {std::pair(a, b), std::pair(b, c), std::pair(c, a)}) {
      if (marks[from] != 0 && marks[to] != 0) edges.push_back(undirected_edge(from, to));
    }
  }
  std::ranges::sort(edges);
  std::vector<uint64_t> open;
  for (const uint64_t edge : edges) {
    if (!open.empty() && open.back() == edge) {
      open.pop_back();
    } else {
      open.push_back(edge);
    }
  }
  return open;
}

/// The vertices of the tree that lie along an edge, in order from its lower end.
std::vector<uint32_t> vertices_along(const LatticeMesh& mesh, const VertexTree& tree, uint64_t edge,
                                     double gap) {
  const glm::ivec3 from = mesh.vertices[edge >> 32];
  const glm::ivec3 to = mesh.vertices[static_cast<uint32_t>(edge)];
  const glm::dvec3 line(to - from);
  const double length_squared = glm::dot(line, line);
  std::vector<std::pair<double, uint32_t>> found;
  tree.near(from, to, static_cast<int>(gap) + 1, [&](uint32_t vertex, const glm::ivec3& point) {
    const glm::dvec3 offset(point - from);
    const double along = glm::dot(offset, line);
    if (along <= 0 || along >= length_squared) return;
    const glm::dvec3 across = glm::cross(offset, line);
    if (glm::dot(across, across) <= gap * gap * length_squared) found.emplace_back(along, vertex);
  });
  std::ranges::sort(found);
  std::vector<uint32_t> vertices;
  vertices.reserve(found.size());
  for (const auto& [along, vertex] : found) vertices.push_back(vertex);
  return vertices;
}

/// For each corner of a face, the vertices to put on the edge that starts there.
using EdgeSplits = std::array<std::span<const uint32_t>, 3>;

void split_face(Face face, const EdgeSplits& splits, std::vector<Face>& parts) {
  const auto [a, b, c] = face.corners;
  if (a == b || b == c || c == a) return;
  const auto fullest = static_cast<size_t>(
      std::ranges::max_element(splits, {}, &std::span<const uint32_t>::size) - splits.begin());
  const std::span<const uint32_t> points = splits[fullest];
  if (points.empty()) {
    parts.push_back(face);
    return;
  }
  const size_t next = (fullest + 1) % 3;
  const size_t last = (fullest + 2) % 3;
  const size_t middle = points.size() / 2;
  const std::array whole = face.corners;
  face.mended = true;
  face.corners = {whole[fullest], points[middle], whole[last]};
  split_face(face, {points.first(middle), {}, splits[last]}, parts);
  face.corners = {points[middle], whole[next], whole[last]};
  split_face(face, {points.subspan(middle + 1), splits[next], {}}, parts);
}

}  // namespace

std::vector<uint32_t> open_vertices(const LatticeMesh& mesh) {
  // Around a closed vertex every neighbour is met an even number of times, and cancels.
  std::vector<uint64_t> parity(mesh.vertices.size());
  for (const Face& face : mesh.faces) {
    const auto [a, b, c] = face.corners;
    parity[a] ^= scrambled(b) ^ scrambled(c);
    parity[b] ^= scrambled(c) ^ scrambled(a);
    parity[c] ^= scrambled(a) ^ scrambled(b);
  }
  std::vector<uint32_t> open;
  for (uint32_t vertex = 0; vertex < parity.size(); ++vertex) {
    if (parity[vertex] != 0) open.push_back(vertex);
  }
  return open;
}

std::vector<VertexMove> find_welds(const LatticeMesh& mesh, std::span<const uint32_t> open,
                                   double gap) {
  const VertexTree tree(mesh, open);
  std::vector<uint8_t> has_earlier(mesh.vertices.size());
  std::vector<VertexMove> moves;
  for (const uint32_t vertex : open) {
    const glm::ivec3 point = mesh.vertices[vertex];
    uint32_t target = no_index;
    tree.near(point, point, static_cast<int>(gap) + 1, [&](uint32_t other, const glm::ivec3& at) {
      const glm::dvec3 offset(at - point);
      if (other >= vertex || glm::dot(offset, offset) > gap * gap) return;
      has_earlier[vertex] = 1;
      if (has_earlier[other] == 0) target = std::min(target, other);
    });
    if (target != no_index) moves.push_back({vertex, target});
  }
  return moves;
}

std::vector<uint32_t> close_t_junctions(LatticeMesh& mesh, std::span<const uint32_t> candidates,
                                        double gap) {
  const VertexTree tree(mesh, candidates);
  std::unordered_map<uint64_t, std::vector<uint32_t>> splits;
  std::vector<uint8_t> ends(mesh.vertices.size());
  for (const uint64_t edge : open_edges(mesh, marks_of(candidates, mesh.vertices.size()))) {
    std::vector<uint32_t> points = vertices_along(mesh, tree, edge, gap);
    if (points.empty()) continue;
    splits.emplace(edge, std::move(points));
    ends[edge >> 32] = ends[static_cast<uint32_t>(edge)] = 1;
  }
  std::vector<uint32_t> junctions;
  if (splits.empty()) return junctions;

  std::vector<Face> parts;
  parts.reserve(mesh.faces.size() + 2 * splits.size());
  for (const Face& face : mesh.faces) {
    if (ends[face.corners[0]] + ends[face.corners[1]] + ends[face.corners[2]] < 2) {
      parts.push_back(face);
      continue;
    }
    std::array<std::vector<uint32_t>, 3> points;
    for (size_t i = 0; i < 3; ++i) {
      const uint32_t from = face.corners[i];
      const uint32_t to = face.corners[(i + 1) % 3];
      const auto found = splits.find(undirected_edge(from, to));
      if (found == splits.end()) continue;
      points[i] = found->second;
      // A sliver's own tip is no junction.
      std::erase(points[i], face.corners[(i + 2) % 3]);
      if (from > to) std::ranges::reverse(points[i]);
      junctions.insert(junctions.end(), points[i].begin(), points[i].end());
    }
    split_face(face, {points[0], points[1], points[2]}, parts);
  }
  mesh.faces = std::move(parts);
  return junctions;
}

std::vector<uint32_t> wind_walls(LatticeMesh& mesh) {
  std::vector<uint32_t> walls;
  std::vector<uint8_t> on_wall(mesh.vertices.size());
  for (uint32_t i = 0; i < mesh.faces.size(); ++i) {
    if (!mesh.faces[i].wall) continue;
    walls.push_back(i);
    for (const uint32_t corner : mesh.faces[i].corners) on_wall[corner] = 1;
  }
  if (walls.empty()) return walls;

  // How many more of the ground's faces run up an edge than down it.
  std::unordered_map<uint64_t, int> flow;
  for (const Face& face : mesh.faces) {
    for (size_t i = 0; i < 3 && !face.wall; ++i) {
      const uint32_t from = face.corners[i];
      const uint32_t to = face.corners[(i + 1) % 3];
      if (on_wall[from] != 0 && on_wall[to] != 0)
        flow[undirected_edge(from, to)] += (from < to) != face.underside ? 1 : -1;
    }
  }
  std::vector<uint32_t> turned;
  for (const uint32_t wall : walls) {
    std::array<uint32_t, 3>& corners = mesh.faces[wall].corners;
    int clashes = 0;
    for (size_t i = 0; i < 3; ++i) {
      const uint32_t from = corners[i];
      const uint32_t to = corners[(i + 1) % 3];
      const auto found = flow.find(undirected_edge(from, to));
      if (found != flow.end()) clashes += from < to ? found->second : -found->second;
    }
    if (clashes <= 0) continue;
    std::swap(corners[1], corners[2]);
    turned.push_back(wall);
  }
  return turned;
}

}  // namespace talus
