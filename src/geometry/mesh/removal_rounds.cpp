#include "geometry/mesh/removal_rounds.h"

#include <cmath>
#include <glm/geometric.hpp>
#include <glm/vec4.hpp>
#include <limits>
#include <numeric>

#include "geometry/mesh/overlay.h"

namespace talus {
namespace {

constexpr float stuck = std::numeric_limits<float>::infinity();

/// Keeps the numbers that `keep` accepts, without a branch.
template <class Keep>
void keep_numbers(std::vector<uint32_t>& numbers, const Keep& keep) {
  size_t count = 0;
  for (const uint32_t number : numbers) {
    numbers[count] = number;
    count += keep(number) ? 1 : 0;
  }
  numbers.resize(count);
}

/// Sums over the faces around a vertex.
struct Surroundings {
  /// Their normals, and in w how many they are.
  glm::vec4 normal{0};
  /// The steps from the vertex to the next corner of each.
  glm::vec3 steps{0};
  float low = 0;
  float high = 0;

  void add(const glm::vec3& face_normal, const glm::vec3& step, const Deviation& deviation) {
    normal += glm::vec4(face_normal, 1);
    steps += step;
    low = least(low, deviation.low);
    high = greatest(high, deviation.high);
  }

  /// The deviation if the faces gave way to the mean plane of the neighbours.
  [[nodiscard]] float guess() const {
    const float gap = -glm::dot(glm::vec3(normal), steps) / (std::abs(normal.z) * normal.w + 1);
    return greatest(greatest(high, -low), greatest(high + gap, -low - gap));
  }
};

}  // namespace

RemovalRounds::RemovalRounds(EditableMesh& mesh, const LatticeRect& borders, Freedom freedom,
                             bool may_tighten)
    : mesh_(mesh),
      remover_(mesh, vertices_on_sides(mesh, borders)),
      freedom_(freedom),
      left_(mesh.vertices.size()),
      live_faces_(mesh.faces.size()),
      standings_(mesh.vertices.size()) {
  if (may_tighten) {
    first_faces_ = mesh.faces;
    first_twins_ = remover_.twins();
  }
  std::iota(left_.begin(), left_.end(), 0);
  std::iota(live_faces_.begin(), live_faces_.end(), 0);
  keep_numbers(left_, [&](uint32_t vertex) { return !remover_.is_locked(vertex); });
}

void RemovalRounds::guess_costs() {
  keep_numbers(live_faces_,
               [&](uint32_t face) { return mesh_.faces[face].corners[0] != no_index; });
  std::vector<Surroundings> around(mesh_.vertices.size());
  const glm::ivec3* const at = mesh_.vertices.data();
  for (const uint32_t index : live_faces_) {
    const EditableFace& face = mesh_.faces[index];
    const auto [a, b, c] = face.corners;
    const glm::vec3 u(at[b] - at[a]);
    const glm::vec3 v(at[c] - at[b]);
    const glm::vec3 normal = glm::cross(u, v);
    const Deviation deviation = face.deviation;
    around[a].add(normal, u, deviation);
    around[b].add(normal, v, deviation);
    around[c].add(normal, -u - v, deviation);
  }
  for (const uint32_t vertex : left_) {
    Standing& standing = standings_[vertex];
    const float guess = around[vertex].guess();
    standing.cost = standing.tried ? standing.cost : guess;
  }
}

void RemovalRounds::forget_guesses(uint32_t nth) {
  for (size_t i = 0; i < left_.size(); i += nth) {
    if (!standings_[left_[i]].tried) standings_[left_[i]].cost = 0;
  }
}

void RemovalRounds::tighten() {
  tighten_deviations(mesh_, first_faces_, first_twins_);
  for (const uint32_t vertex : left_) standings_[vertex] = {};
}

size_t RemovalRounds::run(float limit) {
  ++round_;
  std::vector<uint32_t> cheap = left_;
  keep_numbers(cheap, [&](uint32_t vertex) { return standings_[vertex].cost <= limit; });
  size_t removed = 0;
  constexpr size_t look_ahead = 6;
  for (size_t i = 0; i < cheap.size(); ++i) {
    remover_.prefetch(cheap[least(i + look_ahead, cheap.size() - 1)]);
    const uint32_t vertex = cheap[i];
    if (standings_[vertex].changed_in == round_) continue;
    const float cost = remover_.remove(vertex, limit, freedom_);
    standings_[vertex] = {cost, 0, true};
    if (cost > limit) continue;
    standings_[vertex].cost = -1;
    for (const uint32_t neighbour : remover_.neighbours())
      standings_[neighbour] = {0, round_, false};
    ++removed;
  }
  if (removed > 0)
    keep_numbers(left_, [&](uint32_t vertex) { return standings_[vertex].cost >= 0; });
  return removed;
}

size_t RemovalRounds::open_count() const {
  return std::ranges::count_if(left_,
                               [&](uint32_t vertex) { return standings_[vertex].cost < stuck; });
}

float RemovalRounds::cost_at(double share) const {
  constexpr size_t samples = 256;
  std::vector<float> costs;
  for (size_t i = 0; i < left_.size(); i += left_.size() / samples + 1) {
    if (const float cost = standings_[left_[i]].cost; cost < stuck) costs.push_back(cost);
  }
  if (costs.empty()) return 0;
  const auto place =
      costs.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(costs.size()));
  std::ranges::nth_element(costs, place);
  return *place;
}

}  // namespace talus
