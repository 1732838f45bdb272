// Written by hand: rings may touch along edges, which GEOS refuses, and earcut is not exact.

#include "geometry/polygon/sweep.h"

#include <algorithm>
#include <iterator>

namespace talus {

bool Sweep::Below::operator()(const Slot& a, const Slot& b) const {
  const Active& p = a.edge;
  const Active& q = b.edge;
  if (p.start == q.start) return twice_area(p.left, p.right, q.right) > 0;
  return p.start < q.start ? twice_area(p.left, p.right, q.left) > 0
                           : twice_area(q.left, q.right, p.left) < 0;
}

bool Sweep::Below::operator()(const Slot& a, glm::ivec2 point) const {
  return twice_area(a.edge.left, a.edge.right, point) > 0;
}

bool Sweep::run(const LatticeRings& rings) {
  indices_.clear();
  part_of_triangle_.clear();
  links_.clear();
  parent_part_.clear();
  status_.clear();
  load(rings);
  for (uint32_t vertex = 0; vertex < vertices_.size(); ++vertex) {
    if (!visit(vertex)) return false;
  }
  number_parts();
  return true;
}

void Sweep::load(const LatticeRings& rings) {
  order_.clear();
  for (uint32_t i = 0; i < rings.points.size(); ++i) {
    const glm::uvec2 point(rings.points[i]);
    order_.emplace_back(uint64_t{point.x} << 32 | point.y, i);
  }
  std::ranges::sort(order_, {}, &std::pair<uint64_t, uint32_t>::first);
  vertices_.clear();
  vertex_of_point_.resize(order_.size());
  for (const auto& [key, i] : order_) {
    const glm::ivec2 point = rings.points[i];
    if (vertices_.empty() || vertices_.back() != point) vertices_.push_back(point);
    vertex_of_point_[i] = static_cast<uint32_t>(vertices_.size() - 1);
  }
  touched_ = vertices_.size() != order_.size();

  pending_.clear();
  first_pending_.assign(vertices_.size(), none);
  ending_at_.assign(vertices_.size(), status_.end());
  uint32_t start = 0;
  for (const uint32_t end : rings.ends) {
    for (uint32_t i = start; i < end; ++i) {
      const uint32_t from = vertex_of_point_[i];
      const uint32_t to = vertex_of_point_[i + 1 == end ? start : i + 1];
      if (from != to) add_pending(std::min(from, to), std::max(from, to), from < to ? 1 : -1);
    }
    start = end;
  }
}

void Sweep::add_pending(uint32_t start, uint32_t end, int weight) {
  pending_.push_back({end, weight, first_pending_[start]});
  first_pending_[start] = static_cast<uint32_t>(pending_.size() - 1);
}

bool Sweep::visit(uint32_t vertex) {
  const glm::ivec2 point = vertices_[vertex];
  const auto meets = [&](Status::iterator slot) {
    return twice_area(slot->edge.left, slot->edge.right, point) == 0;
  };
  auto first = ending_at_[vertex];
  if (first == status_.end()) first = status_.lower_bound(point);
  auto before = status_.end();
  while (first != status_.begin()) {
    const auto previous = std::prev(first);
    if (!meets(previous)) {
      before = previous;
      break;
    }
    first = previous;
  }
  auto last = first;
  for (; last != status_.end() && meets(last); ++last) {
    const Active& edge = last->edge;
    if (edge.end == vertex) continue;
    // The vertex lies on this edge, which ends here and starts again.
    touched_ = true;
    add_pending(vertex, edge.end, edge.inside_above() ? 1 : -1);
    ending_at_[edge.end] = status_.end();
  }
  gather_fan(vertex);
  if (first == last && fan_.empty()) return true;

  Chain* below =
      before != status_.end() && before->edge.inside_above() ? &before->edge.chain : nullptr;
  Chain above;
  return close_edges(vertex, first, last, below, above) &&
         open_edges(vertex, first, last, below != nullptr, above);
}

// Leaves in `fan_` the edges that start at the vertex, lowest first, with overlaps summed.
void Sweep::gather_fan(uint32_t vertex) {
  fan_.clear();
  for (uint32_t i = first_pending_[vertex]; i != none; i = pending_[i].next) {
    fan_.push_back(pending_[i]);
  }
  if (fan_.size() < 2) return;
  const auto turn = [&](const Pending& a, const Pending& b) {
    return twice_area(vertices_[vertex], vertices_[a.end], vertices_[b.end]);
  };
  std::ranges::sort(fan_, [&](const Pending& a, const Pending& b) {
    const int64_t side = turn(a, b);
    return side != 0 ? side > 0 : a.end < b.end;
  });
  size_t kept = 0;
  for (size_t i = 0; i < fan_.size();) {
    Pending shortest = fan_[i];
    for (++i; i < fan_.size() && turn(shortest, fan_[i]) == 0; ++i) {
      touched_ = true;
      shortest.weight += fan_[i].weight;
      if (fan_[i].end != shortest.end) add_pending(shortest.end, fan_[i].end, fan_[i].weight);
    }
    if (shortest.weight != 0) fan_[kept++] = shortest;
  }
  fan_.resize(kept);
}

// Ends the edges in [first, last), and sets `above` to the chain that goes on above the vertex.
bool Sweep::close_edges(uint32_t vertex, Status::iterator first, Status::iterator last,
                        Chain* below, Chain& above) {
  if (first == last) {
    if (below != nullptr) above = split_chain(*below, vertex);
    return true;
  }
  if (below != nullptr) extend_upper_end(*below, vertex);
  for (auto slot = first; slot != last;) {
    Active& edge = slot->edge;
    ++slot;
    if (!edge.inside_above()) continue;
    extend_lower_end(edge.chain, vertex);
    if (slot == last) {
      above = edge.chain;
    } else if (links_[edge.chain.lowest].upper != edge.chain.highest) {
      return false;
    }
  }
  if (fan_.empty() && below != nullptr && above.part != none) merge_chains(*below, above);
  return true;
}

// Puts the fan in the place of [first, last).
bool Sweep::open_edges(uint32_t vertex, Status::iterator first, Status::iterator last, bool inside,
                       const Chain& above) {
  const bool in_place = fan_.size() == 1 && first != last && std::next(first) == last;
  if (!in_place) first = status_.erase(first, last);
  for (size_t i = 0; i < fan_.size(); ++i) {
    const Pending& next = fan_[i];
    if (next.weight != (inside ? -1 : 1)) return false;
    inside = !inside;
    Active edge{vertices_[vertex], vertices_[next.end], vertex, next.end, {}};
    if (inside) edge.chain = i + 1 == fan_.size() && above.part != none ? above : new_chain(vertex);
    if (in_place) first->edge = edge;
    ending_at_[next.end] = in_place ? first : status_.insert(last, Slot{edge});
    if (i == 0) first = ending_at_[next.end];
  }
  return !crosses_previous(first) && !crosses_previous(last);
}

bool Sweep::crosses_previous(Status::iterator slot) const {
  if (slot == status_.begin() || slot == status_.end()) return false;
  const auto straddles = [](const Active& line, const Active& edge) {
    const int64_t left = twice_area(line.left, line.right, edge.left);
    const int64_t right = twice_area(line.left, line.right, edge.right);
    return (left < 0 && right > 0) || (left > 0 && right < 0);
  };
  const Active& lower = std::prev(slot)->edge;
  return straddles(lower, slot->edge) && straddles(slot->edge, lower);
}

uint32_t Sweep::new_link(uint32_t vertex, uint32_t lower, uint32_t upper) {
  const auto link = static_cast<uint32_t>(links_.size());
  links_.push_back({vertex, lower, upper});
  if (lower != none) links_[lower].upper = link;
  if (upper != none) links_[upper].lower = link;
  return link;
}

Sweep::Chain Sweep::new_chain(uint32_t vertex) {
  const uint32_t link = new_link(vertex, none, none);
  parent_part_.push_back(static_cast<uint32_t>(parent_part_.size()));
  return {link, link, link, parent_part_.back()};
}

bool Sweep::cut_ear(uint32_t lower, uint32_t vertex, uint32_t upper, uint32_t part) {
  if (lower == none || upper == none) return false;
  const uint32_t a = links_[lower].vertex;
  const uint32_t c = links_[upper].vertex;
  if (twice_area(vertices_[a], vertices_[vertex], vertices_[c]) <= 0) return false;
  for (const uint32_t index : {a, vertex, c}) indices_.push_back(index);
  part_of_triangle_.push_back(part);
  return true;
}

void Sweep::extend_lower_end(Chain& chain, uint32_t vertex) {
  uint32_t link = chain.lowest;
  while (cut_ear(link, vertex, links_[link].upper, chain.part)) link = links_[link].upper;
  chain.lowest = chain.latest = new_link(vertex, none, link);
}

void Sweep::extend_upper_end(Chain& chain, uint32_t vertex) {
  uint32_t link = chain.highest;
  while (cut_ear(links_[link].lower, vertex, link, chain.part)) link = links_[link].lower;
  chain.highest = chain.latest = new_link(vertex, link, none);
}

// A vertex in the middle of the inside always sees the chain's latest one.
Sweep::Chain Sweep::split_chain(Chain& chain, uint32_t vertex) {
  const uint32_t cut = chain.latest;
  const uint32_t twin = new_link(links_[cut].vertex, none, links_[cut].upper);
  Chain upper{twin, cut == chain.highest ? twin : chain.highest, twin, chain.part};
  chain.highest = cut;
  extend_upper_end(chain, vertex);
  extend_lower_end(upper, vertex);
  return upper;
}

// Both chains have just been extended to the same vertex.
void Sweep::merge_chains(Chain& lower, const Chain& upper) {
  const uint32_t rest = links_[upper.lowest].upper;
  links_[lower.highest].upper = rest;
  links_[rest].lower = lower.highest;
  lower.highest = upper.highest;
  const uint32_t a = root_part(lower.part);
  const uint32_t b = root_part(upper.part);
  parent_part_[std::max(a, b)] = std::min(a, b);
}

uint32_t Sweep::root_part(uint32_t part) {
  while (parent_part_[part] != part) part = parent_part_[part] = parent_part_[parent_part_[part]];
  return part;
}

void Sweep::number_parts() {
  // A parent comes before its children, so it already holds its final number.
  part_count_ = 0;
  for (uint32_t part = 0; part < parent_part_.size(); ++part) {
    const uint32_t parent = parent_part_[part];
    parent_part_[part] = parent == part ? part_count_++ : parent_part_[parent];
  }
  for (uint32_t& part : part_of_triangle_) part = parent_part_[part];
}

}  // namespace talus
