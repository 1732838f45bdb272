#include "geometry/one_height/top_faces.h"

#include "core/hash.h"
#include "geometry/one_height/highest_parts.h"

namespace talus {
namespace {

using PlanEdge = std::array<int, 4>;

PlanEdge plan_edge(const glm::ivec3& from, const glm::ivec3& to) {
  return {from.x, from.y, to.x, to.y};
}

/// Most tiles cover their bounds just once. Then every edge inside has its reverse, and they
/// cancel.
bool fill_their_bounds(std::span<const LooseFace> faces) {
  LatticeRect all = faces[0].bounds();
  for (const LooseFace& face : faces)
    all = {glm::min(all.low, face.bounds().low), glm::max(all.high, face.bounds().high)};
  const auto hash_of = [](const PlanEdge& edge) { return hash_array(edge); };
  uint64_t area = 0;
  uint64_t balance = 0;
  for (const LooseFace& face : faces) {
    area += face.area();
    for (size_t i = 0; i < 3; ++i) {
      const glm::ivec3& a = face.corners[i];
      const glm::ivec3& b = face.corners[(i + 1) % 3];
      const auto is_on_side = [&](int axis) {
        return a[axis] == b[axis] && (a[axis] == all.low[axis] || a[axis] == all.high[axis]);
      };
      if (!is_on_side(0) && !is_on_side(1))
        balance += hash_of(plan_edge(a, b)) - hash_of(plan_edge(b, a));
    }
  }
  const glm::u64vec2 size(all.high - all.low);
  return balance == 0 && area == 2 * size.x * size.y;
}

struct FaceContact {
  /// An edge of the one has all of the other on or beyond it.
  bool is_parted = false;
  /// An edge of the one has a corner of the other between its ends.
  bool has_junction = false;
};

FaceContact contact_of(const LooseFace& one, const LooseFace& other) {
  FaceContact contact;
  for (size_t i = 0; i < 3; ++i) {
    const glm::ivec3& from = one.corners[i];
    const glm::ivec3& to = one.corners[(i + 1) % 3];
    bool is_beyond = true;
    for (const glm::ivec3& corner : other.corners) {
      const int64_t side = plan_area(from, to, corner);
      is_beyond = is_beyond && side <= 0;
      if (side != 0) continue;
      const glm::i64vec2 back(from - corner);
      const glm::i64vec2 ahead(to - corner);
      contact.has_junction = contact.has_junction || back.x * ahead.x + back.y * ahead.y < 0;
    }
    contact.is_parted = contact.is_parted || is_beyond;
  }
  return contact;
}

/// Marks the faces that meet another in more than whole edges and corners.
std::vector<bool> tangled_faces(std::span<const LooseFace> faces) {
  const FaceTree tree(faces);
  std::vector<bool> tangled(faces.size());
  for (uint32_t i = 0; i < faces.size(); ++i) {
    tree.near(faces[i].bounds(), [&](uint32_t j) {
      if (j <= i || (tangled[i] && tangled[j])) return;
      const FaceContact there = contact_of(faces[i], faces[j]);
      const FaceContact back = contact_of(faces[j], faces[i]);
      if (there.has_junction || back.has_junction || !(there.is_parted || back.is_parted))
        tangled[i] = tangled[j] = true;
    });
  }
  return tangled;
}

std::vector<PlanEdge> sorted_plan_edges(std::span<const LooseFace> faces) {
  std::vector<PlanEdge> edges;
  for (const LooseFace& face : faces) {
    for (size_t i = 0; i < 3; ++i)
      edges.push_back(plan_edge(face.corners[i], face.corners[(i + 1) % 3]));
  }
  std::ranges::sort(edges);
  return edges;
}

/// Marks the faces whose neighbour's edge was bent by the cutting. False if there are none.
bool mark_bent_neighbours(std::span<const LooseFace> faces, std::span<const LooseFace> uncut,
                          std::span<const LooseFace> cut, std::vector<bool>& tangled) {
  std::vector<PlanEdge> lost;
  std::ranges::set_difference(sorted_plan_edges(uncut), sorted_plan_edges(cut),
                              std::back_inserter(lost));
  bool has_marked = false;
  for (size_t face = 0; face < faces.size(); ++face) {
    const auto& corners = faces[face].corners;
    for (size_t i = 0; i < 3 && !tangled[face]; ++i) {
      if (std::ranges::binary_search(lost, plan_edge(corners[(i + 1) % 3], corners[i])))
        has_marked = tangled[face] = true;
    }
  }
  return has_marked;
}

}  // namespace

std::vector<LooseFace> top_faces(std::vector<LooseFace> faces) {
  std::erase_if(faces, [](const LooseFace& face) { return face.area() <= 0; });
  if (faces.empty() || fill_their_bounds(faces)) return faces;
  std::vector<bool> tangled = tangled_faces(faces);
  constexpr int rounds_before_all = 4;
  for (int round = 0;; ++round) {
    if (round == rounds_before_all) return highest_parts(faces);
    std::vector<LooseFace> clear;
    std::vector<LooseFace> uncut;
    for (size_t i = 0; i < faces.size(); ++i) (tangled[i] ? uncut : clear).push_back(faces[i]);
    if (uncut.empty()) return faces;
    const std::vector<LooseFace> cut = highest_parts(uncut);
    if (mark_bent_neighbours(faces, uncut, cut, tangled)) continue;
    clear.insert(clear.end(), cut.begin(), cut.end());
    return clear;
  }
}

}  // namespace talus
