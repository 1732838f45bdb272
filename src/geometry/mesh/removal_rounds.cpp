#include "geometry/mesh/removal_rounds.h"

#include <cmath>
#include <limits>
#include <numeric>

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
  /// Their normals, and how many they are; then the steps from the vertex to the next corners.
  std::array<float, 8> sums{};
  float low = 0;
  float high = 0;

  void add(const std::array<float, 4>& normal, const glm::vec3& step, const Deviation& deviation) {
    const std::array<float, 8> terms{normal[0], normal[1], normal[2], normal[3],
                                     step.x,    step.y,    step.z,    0};
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += terms[i];
    low = least(low, deviation.low);
    high = greatest(high, deviation.high);
  }

  /// The deviation if the faces gave way to the mean plane of the neighbours.
  [[nodiscard]] float guess() const {
    const float rise = sums[0] * sums[4] + sums[1] * sums[5] + sums[2] * sums[6];
    const float gap = -rise / (std::abs(sums[2]) * sums[3] + 1);
    return greatest(high + greatest(gap, 0.F), -low - least(gap, 0.F));
  }
};

}  // namespace

RemovalRounds::RemovalRounds(MeshPatch& patch, const LatticeRect& borders, Freedom freedom)
    : patch_(patch),
      remover_(patch, vertices_on_sides(patch, borders)),
      freedom_(freedom),
      left_(patch.vertices.size()),
      live_faces_(patch.faces.size()),
      standings_(patch.vertices.size()) {
  std::iota(left_.begin(), left_.end(), 0);
  std::iota(live_faces_.begin(), live_faces_.end(), 0);
  keep_numbers(left_, [&](uint32_t vertex) { return !remover_.is_locked(vertex); });
}

void RemovalRounds::guess_costs() {
  keep_numbers(live_faces_,
               [&](uint32_t face) { return patch_.faces[face].corners[0] != no_index; });
  std::vector<Surroundings> around(patch_.vertices.size());
  const glm::ivec3* const at = patch_.vertices.data();
  for (const uint32_t index : live_faces_) {
    const PatchFace& face = patch_.faces[index];
    const auto [a, b, c] = face.corners;
    const glm::vec3 u(at[b] - at[a]);
    const glm::vec3 v(at[c] - at[b]);
    const std::array normal{u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x,
                            1.F};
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

size_t RemovalRounds::run(float limit) {
  ++round_;
  std::vector<uint32_t> cheap = left_;
  keep_numbers(cheap, [&](uint32_t vertex) { return standings_[vertex].cost <= limit; });
  size_t removed = 0;
  for (const uint32_t vertex : cheap) {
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
