#include "geometry/mesh/edge_collapser.h"

#include <cmath>
#include <map>
#include <utility>

#include "geometry/mesh/mesh_distance.h"
#include "geometry/mesh/repair.h"
#include "geometry/survey/linked_sets.h"

namespace talus {
namespace {

constexpr float forbidden = std::numeric_limits<float>::infinity();
/// A vertex with more faces waits until its neighbours have thinned them.
constexpr uint32_t widest_fan = 96;
/// Of the neighbours that a vertex may move to.
constexpr int most_tries = 2;
/// A move seldom deviates by less than this share of its score, so it is not tried until then.
constexpr double least_share_of_score = 0.6;

bool has_corner(const EditableFace& face, uint32_t vertex) {
  return face.corners[0] == vertex || face.corners[1] == vertex || face.corners[2] == vertex;
}

/// Whether two faces have the same corners, and show the same side.
bool is_repeat(const EditableFace& one, const EditableFace& other) {
  const auto [a, b, c] = one.corners;
  if (!has_corner(other, a) || !has_corner(other, b) || !has_corner(other, c)) return false;
  const auto place = std::ranges::find(other.corners, a) - other.corners.begin();
  return (other.corners[(place + 1) % 3] == b) == (one.is_underside() == other.is_underside());
}

}  // namespace

EdgeCollapser::EdgeCollapser(EditableMesh& mesh, const EditableMesh& before,
                             const TriangleTree& before_tree, const LatticeRect& borders)
    : mesh_(mesh),
      before_(before),
      before_tree_(before_tree),
      face_count_(mesh.faces.size()),
      sides_(vertices_on_sides(mesh, borders)),
      fans_(mesh.vertices.size()),
      fan_sizes_(mesh.vertices.size()),
      costs_(mesh.vertices.size()),
      vertices_spent_(mesh.vertices.size()),
      first_samples_(mesh.faces.size(), no_index) {
  for (uint32_t index = 0; index < mesh.faces.size(); ++index) {
    const EditableFace& face = mesh.faces[index];
    const SpaceTriangle at = triangle_of(mesh, face.corners);
    add_sample(index, centre_of(at), face.deviation.size());
    for (size_t i = 0; i < 3; ++i)
      add_sample(index, (at[i] + at[(i + 1) % 3]) / 2.0, face.deviation.size());
    for (const uint32_t corner : face.corners) {
      fans_[corner].push_back(index);
      ++fan_sizes_[corner];
    }
  }
  for (uint32_t vertex = 0; vertex < fans_.size(); ++vertex) {
    float& spent = vertices_spent_[vertex];
    for (const uint32_t face : fans_[vertex])
      spent = greatest(spent, mesh.faces[face].deviation.size());
    if (!fans_[vertex].empty()) add_sample(fans_[vertex][0], mesh.vertices[vertex], spent);
  }
}

void EdgeCollapser::add_sample(uint32_t face, const glm::dvec3& point, float spent) {
  samples_.push_back({point, spent, first_samples_[face]});
  first_samples_[face] = static_cast<uint32_t>(samples_.size() - 1);
}

const std::vector<uint32_t>& EdgeCollapser::fan_of(uint32_t vertex) {
  if (fans_[vertex].size() != fan_sizes_[vertex]) {
    std::erase_if(fans_[vertex],
                  [&](uint32_t face) { return mesh_.faces[face].corners[0] == no_index; });
  }
  return fans_[vertex];
}

/// The neighbours that leave the planes of the vertex's faces least come first, and then the near.
void EdgeCollapser::list_targets(uint32_t vertex) {
  targets_.clear();
  for (const uint32_t face : fan_of(vertex)) {
    for (const uint32_t corner : mesh_.faces[face].corners) {
      const std::pair<double, uint32_t> target(0, corner);
      if (corner != vertex && fan_sizes_[corner] <= widest_fan &&
          std::ranges::find(targets_, target) == targets_.end())
        targets_.push_back(target);
    }
  }
  const auto move_to = [&](uint32_t target) {
    return glm::dvec3(mesh_.vertices[target]) - glm::dvec3(mesh_.vertices[vertex]);
  };
  for (const uint32_t face : fans_[vertex]) {
    const glm::dvec3 normal = normal_of(triangle_of(mesh_, mesh_.faces[face].corners));
    const glm::dvec3 unit = normal / greatest(glm::length(normal), 1.0);
    for (auto& [score, target] : targets_)
      score = greatest(score, std::abs(glm::dot(unit, move_to(target))));
  }
  for (auto& [score, target] : targets_) score += 0.1 * glm::length(move_to(target));
  std::ranges::sort(targets_);
}

bool EdgeCollapser::plan(uint32_t vertex, uint32_t target) {
  changes_.clear();
  const std::vector<uint32_t>& fan = fan_of(vertex);
  const std::vector<uint32_t>& beyond = fan_of(target);
  for (const uint32_t index : fan) {
    const EditableFace& old = mesh_.faces[index];
    if (has_corner(old, target)) continue;
    Change change{index, old, {}};
    EditableFace& face = change.face;
    std::ranges::replace(face.corners, vertex, target);
    const auto& at = change.triangle = triangle_of(mesh_, face.corners);
    const Facing facing = facing_of(at[0], at[1], at[2]);
    if (facing == Facing::no_area) return false;
    if (!face.is_wall()) {
      if (!(normal_of(at).z > 0)) return false;
    } else if (glm::dot(normal_of(at), normal_of(triangle_of(mesh_, old.corners))) < 0) {
      return false;
    } else if (facing == Facing::down) {
      // A wall may come to overhang only where the ground does already.
      const auto overhangs = [&](uint32_t other) { return mesh_.faces[other].is_underside(); };
      if (std::ranges::none_of(fan, overhangs)) return false;
      face.wall_normal = EditableFace::underside;
      std::swap(face.corners[1], face.corners[2]);
    }
    const auto repeats = [&](uint32_t other) { return is_repeat(face, mesh_.faces[other]); };
    if (std::ranges::none_of(beyond, repeats)) changes_.push_back(change);
  }
  return keeps_borders(vertex);
}

bool EdgeCollapser::keeps_borders(uint32_t vertex) const {
  using Edges = std::vector<std::pair<uint32_t, uint32_t>>;
  const auto add_border_edges = [&](const EditableFace& face, Edges& edges) {
    for (size_t i = 0; i < 3; ++i) {
      const uint32_t from = face.corners[i];
      const uint32_t to = face.corners[(i + 1) % 3];
      if ((sides_[from] & sides_[to]) != 0) edges.emplace_back(std::minmax(from, to));
    }
  };
  Edges lost;
  Edges gained;
  for (const uint32_t face : fans_[vertex]) add_border_edges(mesh_.faces[face], lost);
  for (const Change& change : changes_) add_border_edges(change.face, gained);
  return std::ranges::is_permutation(lost, gained);
}

TriangleTree::Nearest EdgeCollapser::heir_of(const glm::dvec3& point, uint32_t vertex,
                                             uint32_t target, double room, size_t first) const {
  TriangleTree::Nearest best;
  const auto consider = [&](uint32_t index, const SpaceTriangle& triangle) {
    if (squared_gap_to_box(point, triangle) >= best.distance) return;
    const double distance = squared_distance(point, triangle);
    if (distance < best.distance) best = {index, distance};
  };
  for (size_t k = 0; k < changes_.size() && best.distance > room * room; ++k) {
    const Change& change = changes_[(first + k) % changes_.size()];
    consider(change.index, change.triangle);
  }
  for (size_t k = 0; k < fans_[target].size() && best.distance > room * room; ++k) {
    const EditableFace& beyond = mesh_.faces[fans_[target][k]];
    if (!has_corner(beyond, vertex)) consider(fans_[target][k], triangle_of(mesh_, beyond.corners));
  }
  return {best.face, std::sqrt(best.distance)};
}

float EdgeCollapser::cost(uint32_t vertex, uint32_t target, float limit) {
  // The vertex itself is most often the worst, so this tells best how long it must wait.
  const float spent = vertices_spent_[vertex];
  const float own = spent + static_cast<float>(heir_of(mesh_.vertices[vertex], vertex, target,
                                                       greatest(limit - spent, 0.F), 0)
                                                   .distance);
  if (own > limit) return own;
  handed_.clear();
  for (const uint32_t face : fans_[vertex]) {
    const size_t first = std::ranges::find(changes_, face, &Change::index) - changes_.begin();
    for (uint32_t i = first_samples_[face]; i != no_index; i = samples_[i].next) {
      const Sample& sample = samples_[i];
      const auto [heir, distance] =
          heir_of(sample.point, vertex, target, greatest(limit - sample.spent, 0.F), first);
      const float reached = sample.spent + static_cast<float>(distance);
      if (reached > limit) return reached;
      handed_.emplace_back(i, heir);
    }
  }
  // A new face may bridge a hole or a hollow, or spread its material.
  const double move = glm::length(glm::dvec3(mesh_.vertices[target] - mesh_.vertices[vertex]));
  for (const Change& change : changes_) {
    if (move + change.face.deviation.size() <= limit) continue;
    const double reached =
        first_deviation_beyond(limit, change.triangle, change.index, before_, before_tree_);
    if (reached > 0) return std::nextafter(static_cast<float>(reached), forbidden);
  }
  return 0;
}

void EdgeCollapser::remove_face(uint32_t face) {
  for (const uint32_t corner : mesh_.faces[face].corners) {
    --fan_sizes_[corner];
    costs_[corner] = 0;
  }
  mesh_.faces[face].corners[0] = first_samples_[face] = no_index;
  --face_count_;
}

void EdgeCollapser::hand_on_samples() {
  for (const auto& [sample, face] : handed_)
    samples_[sample].next = std::exchange(first_samples_[face], sample);
}

void EdgeCollapser::apply(uint32_t vertex, uint32_t target) {
  for (const uint32_t face : std::exchange(fans_[vertex], {})) {
    for (const uint32_t corner : mesh_.faces[face].corners) is_resting_[corner] = 1;
    remove_face(face);
  }
  for (const Change& change : changes_) {
    mesh_.faces[change.index] = change.face;
    for (const uint32_t corner : change.face.corners) ++fan_sizes_[corner];
    fans_[target].push_back(change.index);
  }
  face_count_ += changes_.size();
  hand_on_samples();
}

void EdgeCollapser::run(float limit, size_t faces) {
  is_resting_.assign(fans_.size(), 0);
  for (uint32_t vertex = 0; vertex < fans_.size() && face_count_ > faces; ++vertex) {
    if (fan_sizes_[vertex] == 0 || fan_sizes_[vertex] > widest_fan || sides_[vertex] != 0 ||
        is_resting_[vertex] != 0 || costs_[vertex] > limit) {
      continue;
    }
    list_targets(vertex);
    if (targets_.empty()) continue;
    costs_[vertex] = static_cast<float>(least_share_of_score * targets_[0].first);
    if (costs_[vertex] > limit) continue;
    costs_[vertex] = forbidden;
    int tries = 0;
    for (const auto& [score, target] : targets_) {
      if (!plan(vertex, target)) continue;
      const float reached = cost(vertex, target, limit);
      costs_[vertex] = least(costs_[vertex], reached);
      if (reached <= limit) apply(vertex, target);
      if (reached <= limit || ++tries == most_tries) break;
    }
  }
}

void EdgeCollapser::drop_small_parts(float limit) {
  LinkedSets sets(fans_.size());
  for (const EditableFace& face : mesh_.faces) {
    for (size_t i = 1; i < 3 && face.corners[0] != no_index; ++i)
      sets.join(face.corners[0], face.corners[i]);
  }
  struct Part {
    Box3 bounds;
    bool is_on_border = false;
    std::vector<uint32_t> faces;
  };
  std::map<uint32_t, Part> parts;
  for (uint32_t index = 0; index < mesh_.faces.size(); ++index) {
    const std::array<uint32_t, 3>& corners = mesh_.faces[index].corners;
    if (corners[0] == no_index) continue;
    Part& part = parts[sets.set_of(corners[0])];
    part.faces.push_back(index);
    for (const uint32_t corner : corners) {
      part.bounds.add(glm::dvec3(mesh_.vertices[corner]));
      part.is_on_border = part.is_on_border || sides_[corner] != 0;
    }
  }
  std::vector<std::pair<double, uint32_t>> small;
  for (const auto& [set, part] : parts) {
    const double size = glm::length(part.bounds.size());
    if (!part.is_on_border && size <= 4 * limit) small.emplace_back(size, set);
  }
  if (small.empty() || parts.size() == 1) return;
  std::ranges::sort(small);

  const TriangleTree tree(mesh_);
  const auto finds_heirs = [&](uint32_t set) {
    const auto is_heir = [&](uint32_t face) {
      const uint32_t corner = mesh_.faces[face].corners[0];
      return corner != no_index && sets.set_of(corner) != set;
    };
    handed_.clear();
    for (const uint32_t face : parts[set].faces) {
      for (uint32_t i = first_samples_[face]; i != no_index; i = samples_[i].next) {
        const auto [heir, distance] = tree.nearest(
            samples_[i].point, 0, is_heir, {no_index, greatest(limit - samples_[i].spent, 0.F)});
        if (heir == no_index) return false;
        handed_.emplace_back(i, heir);
      }
    }
    return true;
  };
  for (const auto& [size, set] : small) {
    if (!finds_heirs(set)) continue;
    for (const uint32_t face : parts[set].faces) remove_face(face);
    hand_on_samples();
  }
}

}  // namespace talus
