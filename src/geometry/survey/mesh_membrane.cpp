// Cotangent weights (Pinkall and Polthier, 1993), and conjugate gradients scaled by the diagonal.

#include "geometry/survey/mesh_membrane.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "geometry/mesh/buckets.h"
#include "geometry/survey/linked_sets.h"

namespace talus {
namespace {

/// The equations of one patch, whose vertices are numbered from zero.
class PatchEquations {
 public:
  uint32_t add_vertex(glm::dvec2 load) {
    diagonal_.push_back(0);
    residual_.push_back(load);
    return static_cast<uint32_t>(diagonal_.size() - 1);
  }
  void pull(uint32_t vertex, double weight, glm::dvec2 stretch) {
    diagonal_[vertex] += weight;
    residual_[vertex] += weight * stretch;
  }
  void couple(uint32_t a, uint32_t b, double weight) { couplings_.push_back({a, b, weight}); }

  /// How far each vertex must move.
  std::vector<glm::dvec2> solve() && {
    // No free vertex is many edges from a held one, so the steps needed do not grow with the patch.
    constexpr int most_steps = 200;
    constexpr double enough = 1e-8;
    const size_t count = diagonal_.size();
    std::vector<glm::dvec2> moves(count, glm::dvec2(0));
    std::vector<glm::dvec2> direction = moves;
    std::vector<glm::dvec2> forces = moves;
    std::vector<double> give;
    for (const double stiffness : diagonal_) give.push_back(stiffness > 1e-9 ? 1 / stiffness : 0);
    double goal = 0;
    double before = INFINITY;
    for (int step = 0; step < most_steps; ++step) {
      double energy = 0;
      for (size_t i = 0; i < count; ++i) energy += give[i] * glm::dot(residual_[i], residual_[i]);
      if (step == 0) goal = std::max(enough * energy, 1e-18);
      if (energy <= goal) break;
      const double memory = energy / std::exchange(before, energy);
      for (size_t i = 0; i < count; ++i) {
        direction[i] = give[i] * residual_[i] + memory * direction[i];
      }
      const double work = apply(direction, forces);
      if (work <= 0) break;
      for (size_t i = 0; i < count; ++i) {
        moves[i] += energy / work * direction[i];
        residual_[i] -= energy / work * forces[i];
      }
    }
    return moves;
  }

 private:
  struct Coupling {
    uint32_t a;
    uint32_t b;
    double weight;
  };

  /// Finds the forces that hold `field` in place, and returns their product with it.
  double apply(const std::vector<glm::dvec2>& field, std::vector<glm::dvec2>& forces) const {
    for (size_t i = 0; i < field.size(); ++i) forces[i] = diagonal_[i] * field[i];
    for (const auto& [a, b, weight] : couplings_) {
      forces[a] -= weight * field[b];
      forces[b] -= weight * field[a];
    }
    double work = 0;
    for (size_t i = 0; i < field.size(); ++i) work += glm::dot(field[i], forces[i]);
    return work;
  }

  std::vector<Coupling> couplings_;
  std::vector<double> diagonal_;
  std::vector<glm::dvec2> residual_;
};

double half_cotangent(const SurveyMesh& mesh, uint32_t edge) {
  if (edge == no_index) return 0;
  const uint32_t apex = mesh.apex(edge);
  return glm::dot(mesh.step(apex, mesh.from(edge)), mesh.step(apex, mesh.to(edge))) /
         (2 * static_cast<double>(mesh.turn(apex, mesh.from(edge), mesh.to(edge))));
}

}  // namespace

MeshMembrane::MeshMembrane(const SurveyMesh& mesh, uint32_t first_free)
    : first_free_(first_free), patches_(mesh.vertex_count() - first_free) {
  const auto low_of = [&](uint32_t edge) { return least(mesh.from(edge), mesh.to(edge)); };
  const auto high_of = [&](uint32_t edge) { return greatest(mesh.from(edge), mesh.to(edge)); };
  LinkedSets sets(patches_.size());
  std::vector<uint32_t> edges;
  for (uint32_t edge = 0; edge < mesh.edge_count(); ++edge) {
    if (high_of(edge) < first_free || !mesh.is_first(edge)) continue;
    edges.push_back(edge);
    if (low_of(edge) >= first_free)
      sets.join(low_of(edge) - first_free, high_of(edge) - first_free);
  }
  uint32_t count = 0;
  for (uint32_t i = 0; i < patches_.size(); ++i) {
    patches_[i] = sets.set_of(i) == i ? count++ : patches_[sets.set_of(i)];
  }
  Buckets<Spring> springs(
      edges.size(), count, [&](size_t i) { return patch_of(high_of(edges[i])); },
      [&](size_t i) {
        const uint32_t edge = edges[i];
        const double weight = half_cotangent(mesh, edge) + half_cotangent(mesh, mesh.twins[edge]);
        return Spring{low_of(edge), high_of(edge), weight};
      });
  springs_ = std::move(springs.items);
  patch_starts_ = std::move(springs.starts);
}

void MeshMembrane::relax(const std::vector<bool>& ignored, std::span<const glm::dvec2> loads,
                         std::span<glm::dvec2> values) const {
  std::vector<uint32_t> numbers(patches_.size(), no_index);
  for (size_t patch = 0; patch < patch_count(); ++patch) {
    PatchEquations equations;
    std::vector<uint32_t> members;
    const auto number_of = [&](uint32_t vertex) {
      uint32_t& number = numbers[vertex - first_free_];
      if (number != no_index) return number;
      number = equations.add_vertex(loads.empty() ? glm::dvec2(0) : loads[vertex - first_free_]);
      members.push_back(vertex);
      return number;
    };
    for (uint32_t i = patch_starts_[patch]; i < patch_starts_[patch + 1]; ++i) {
      auto [low, high, weight] = springs_[i];
      // An outer edge's weight may be negative, which is stable only among all its neighbours.
      if (!ignored.empty()) weight = std::max(weight, 0.0);
      if (!ignored.empty() && ignored[low]) continue;
      equations.pull(number_of(high), weight, values[low] - values[high]);
      if (low < first_free_) continue;
      equations.pull(number_of(low), weight, values[high] - values[low]);
      equations.couple(number_of(low), number_of(high), weight);
    }
    const std::vector<glm::dvec2> moves = std::move(equations).solve();
    for (size_t i = 0; i < members.size(); ++i) values[members[i]] += moves[i];
  }
}

}  // namespace talus
