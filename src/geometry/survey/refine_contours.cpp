#include "geometry/survey/refine_contours.h"

#include <algorithm>
#include <cmath>

namespace talus {
namespace {

/// How long the edges at each vertex should be: a share of the way to the next lines, but longer
/// than its own line's segments, which bounds the number of vertices added.
std::vector<double> wanted_edge_lengths(const SurveyMesh& mesh) {
  constexpr double share_of_gap = 0.3;
  constexpr double line_segments = 1.2;
  struct Mean {
    double sum = 0;
    double weight = 0;
    [[nodiscard]] double value() const { return weight > 0 ? sum / weight : 0; }
  };
  std::vector<Mean> across(mesh.vertex_count());
  std::vector<Mean> along(mesh.vertex_count());
  for (uint32_t edge = 0; edge < mesh.edge_count(); ++edge) {
    if (!mesh.is_first(edge)) continue;
    const double length = mesh.length(edge);
    for (const uint32_t end : {mesh.from(edge), mesh.to(edge)}) {
      Mean& mean = mesh.kinds[edge] == SurveyEdge::loose ? across[end] : along[end];
      mean.sum += length * length;
      mean.weight += length;
    }
  }
  // A small survey can afford a finer mesh than a whole map sheet.
  const double coarseness = std::clamp(std::sqrt(mesh.vertex_count() / 100'000.0), 1.0, 2.0);
  std::vector<double> lengths(mesh.vertex_count());
  for (size_t i = 0; i < lengths.size(); ++i) {
    lengths[i] =
        coarseness * std::max(share_of_gap * across[i].value(), line_segments * along[i].value());
  }
  return lengths;
}

class ContourRefiner {
 public:
  ContourRefiner(SurveyMesh& mesh, std::vector<SurveyVertex>& kinds)
      : mesh_(mesh), kinds_(kinds), wanted_(wanted_edge_lengths(mesh)) {}

  void refine() {
    const size_t most = 4 * size_t{mesh_.vertex_count()} + 10'000;
    split_all([&](uint32_t edge) { return mesh_.vertex_count() < most && is_too_long(edge); });
    split_all([&](uint32_t edge) { return is_level_chord(edge); });
  }

 private:
  template <class Wants>
  void split_all(const Wants& wants) {
    constexpr int most_rounds = 12;
    for (int round = 0; round < most_rounds; ++round) {
      const uint32_t before = mesh_.vertex_count();
      for (uint32_t edge = 0, count = mesh_.edge_count(); edge < count; ++edge) {
        if (mesh_.kinds[edge] == SurveyEdge::loose && mesh_.is_first(edge) && wants(edge)) {
          split(edge);
        }
      }
      if (mesh_.vertex_count() == before) return;
    }
  }

  void split(uint32_t edge) {
    constexpr double shortest = 10;
    const double length = mesh_.length(edge);
    const double wanted = wanted_for(edge);
    if (length < shortest || !mesh_.split(edge)) return;
    kinds_.push_back(SurveyVertex::added);
    wanted_.push_back(std::max(wanted, length / 3.5));
  }

  [[nodiscard]] double wanted_for(uint32_t edge) const {
    return (wanted_[mesh_.from(edge)] + wanted_[mesh_.to(edge)]) / 2;
  }

  [[nodiscard]] bool is_level(uint32_t edge) const {
    return is_same_level(mesh_.heights[mesh_.from(edge)], mesh_.heights[mesh_.to(edge)]);
  }

  [[nodiscard]] bool is_level_chord(uint32_t edge) const {
    return is_on_contour(kinds_[mesh_.from(edge)]) && is_on_contour(kinds_[mesh_.to(edge)]) &&
           is_level(edge);
  }

  [[nodiscard]] bool is_too_long(uint32_t edge) const {
    const SurveyVertex a = kinds_[mesh_.from(edge)];
    const SurveyVertex b = kinds_[mesh_.to(edge)];
    const auto is_inferred = [](SurveyVertex kind) {
      return is_on_contour(kind) || kind == SurveyVertex::added;
    };
    if (!is_inferred(a) && !is_inferred(b)) return false;
    // Along a sheet's edge, the ground runs straight from one level to the next.
    const bool is_rim = mesh_.twins[edge] == no_index ||
                        (a == SurveyVertex::contour_end && b == SurveyVertex::contour_end);
    return mesh_.length(edge) > wanted_for(edge) && (!is_rim || is_level(edge));
  }

  SurveyMesh& mesh_;
  std::vector<SurveyVertex>& kinds_;
  std::vector<double> wanted_;
};

}  // namespace

void refine_between_contours(SurveyMesh& mesh, std::vector<SurveyVertex>& kinds) {
  ContourRefiner(mesh, kinds).refine();
}

}  // namespace talus
