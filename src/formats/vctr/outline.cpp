#include "formats/vctr/outline.h"

#include <algorithm>
#include <numeric>

namespace talus {
namespace {

DirectedEdge triangle_edge(std::span<const uint32_t> indices, size_t corner) {
  return {indices[corner], indices[corner % 3 == 2 ? corner - 2 : corner + 1]};
}

}  // namespace

void find_boundary(std::span<const uint32_t> indices, std::vector<DirectedEdge>& edges) {
  edges.clear();
  for (size_t i = 0; i < indices.size(); ++i) edges.push_back(triangle_edge(indices, i));
  std::ranges::sort(edges, {}, [](const DirectedEdge& edge) {
    return uint64_t{std::min(edge.first, edge.second)} << 32 | std::max(edge.first, edge.second);
  });
  size_t kept = 0;
  for (const DirectedEdge& edge : edges) {
    if (kept > 0 && edges[kept - 1] == DirectedEdge(edge.second, edge.first)) {
      --kept;
    } else if (edge.first != edge.second) {
      edges[kept++] = edge;
    }
  }
  edges.resize(kept);
  std::ranges::sort(edges);
}

bool KeyholeRing::join(uint32_t a, uint32_t b) {
  const auto root = [&](uint32_t vertex) {
    while (group_[vertex] != vertex) vertex = group_[vertex] = group_[group_[vertex]];
    return vertex;
  };
  a = root(a);
  b = root(b);
  group_[std::max(a, b)] = std::min(a, b);
  return a != b;
}

void KeyholeRing::add_bridges(std::span<const uint32_t> indices, uint32_t vertex_count) {
  group_.resize(vertex_count);
  std::iota(group_.begin(), group_.end(), 0);
  uint32_t groups = vertex_count;
  for (const auto& [from, to] : edges_) groups -= join(from, to) ? 1 : 0;
  if (groups == 1) return;
  const auto bridge = [&](const DirectedEdge& edge) {
    if (!join(edge.first, edge.second)) return;
    edges_.push_back(edge);
    edges_.emplace_back(edge.second, edge.first);
  };
  for (size_t i = 0; i < indices.size(); ++i) bridge(triangle_edge(indices, i));
  for (uint32_t island = 1; island < vertex_count; ++island) bridge({0, island});
  std::ranges::sort(edges_);
}

// Every vertex has as many edges in as out, so Hierholzer's method finds a walk along them all.
std::span<const uint32_t> KeyholeRing::walk(std::span<const uint32_t> indices,
                                            uint32_t vertex_count) {
  ring_.clear();
  if (vertex_count == 0) return ring_;
  find_boundary(indices, edges_);
  add_bridges(indices, vertex_count);
  next_edge_.assign(vertex_count, static_cast<uint32_t>(edges_.size()));
  for (auto i = static_cast<uint32_t>(edges_.size()); i-- > 0;) next_edge_[edges_[i].first] = i;

  path_.assign(1, 0);
  while (!path_.empty()) {
    const uint32_t vertex = path_.back();
    uint32_t& edge = next_edge_[vertex];
    if (edge < edges_.size() && edges_[edge].first == vertex) {
      path_.push_back(edges_[edge++].second);
    } else {
      ring_.push_back(vertex);
      path_.pop_back();
    }
  }
  std::ranges::reverse(ring_);
  if (ring_.size() > 1) ring_.pop_back();
  return ring_;
}

}  // namespace talus
