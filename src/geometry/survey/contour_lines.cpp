#include "geometry/survey/contour_lines.h"

#include <algorithm>
#include <span>

namespace talus {
namespace {

/// One edge of a contour, in the direction in which the contour is followed.
struct ContourStep {
  uint32_t from;
  uint32_t to;
  /// The apexes to its left and right, or no_index.
  std::array<uint32_t, 2> beside;
};

/// The contours' edges, as chains that run from end to end or round a loop.
class ContourChains {
 public:
  explicit ContourChains(const SurveyMesh& mesh)
      : mesh_(mesh), edges_(mesh.vertex_count()), counts_(mesh.vertex_count(), 0) {
    for (uint32_t edge = 0; edge < mesh.edge_count(); ++edge) {
      if (mesh.kinds[edge] == SurveyEdge::contour && mesh.is_first(edge)) add(edge);
    }
  }

  void add(uint32_t edge) {
    all_.push_back(edge);
    for (const uint32_t end : {mesh_.from(edge), mesh_.to(edge)}) {
      if (counts_[end] < 2) edges_[end][counts_[end]] = edge;
      if (counts_[end] < 3) ++counts_[end];
    }
  }

  [[nodiscard]] bool holds(uint32_t vertex) const { return counts_[vertex] > 0; }
  [[nodiscard]] bool ends_at(uint32_t vertex) const { return counts_[vertex] == 1; }

  /// Whether a contour ends at `end`, heading within 45 degrees of `target`.
  [[nodiscard]] bool heads_for(uint32_t end, uint32_t target) const {
    if (!ends_at(end)) return false;
    const glm::dvec2 heading = mesh_.step(step_from(end, edges_[end][0]).to, end);
    return glm::dot(glm::normalize(heading), glm::normalize(mesh_.step(end, target))) > 0.7;
  }

  template <class Visit>
  void visit_each(const Visit& visit) const {
    std::vector<bool> done(mesh_.edge_count(), false);
    std::vector<ContourStep> chain;
    const auto follow = [&](uint32_t vertex, uint32_t edge) {
      chain.clear();
      while (!done[edge]) {
        done[edge] = true;
        chain.push_back(step_from(vertex, edge));
        vertex = chain.back().to;
        if (counts_[vertex] == 2) edge = edges_[vertex][edges_[vertex][0] == edge ? 1 : 0];
      }
      if (!chain.empty()) visit(std::span<const ContourStep>(chain));
    };
    for (const uint32_t edge : all_) {
      for (const uint32_t end : {mesh_.from(edge), mesh_.to(edge)}) {
        if (counts_[end] != 2) follow(end, edge);
      }
    }
    for (const uint32_t edge : all_) follow(mesh_.from(edge), edge);
  }

 private:
  [[nodiscard]] ContourStep step_from(uint32_t vertex, uint32_t edge) const {
    const uint32_t twin = mesh_.twins[edge];
    const uint32_t right = twin == no_index ? no_index : mesh_.apex(twin);
    if (mesh_.from(edge) == vertex) return {vertex, mesh_.to(edge), {mesh_.apex(edge), right}};
    return {vertex, mesh_.from(edge), {right, mesh_.apex(edge)}};
  }

  const SurveyMesh& mesh_;
  std::vector<uint32_t> all_;
  std::vector<std::array<uint32_t, 2>> edges_;
  std::vector<uint8_t> counts_;
};

void close_contour_gaps(SurveyMesh& mesh, ContourChains& chains) {
  for (uint32_t edge = 0; edge < mesh.edge_count(); ++edge) {
    const uint32_t a = mesh.from(edge);
    const uint32_t b = mesh.to(edge);
    if (mesh.kinds[edge] != SurveyEdge::loose || !mesh.is_first(edge)) continue;
    if (!is_same_level(mesh.heights[a], mesh.heights[b])) continue;
    if (mesh.twins[edge] == no_index || !chains.heads_for(a, b) || !chains.heads_for(b, a))
      continue;
    mesh.link(edge, mesh.twins[edge], SurveyEdge::contour);
    chains.add(edge);
  }
}

std::vector<SurveyVertex> vertex_kinds(const SurveyMesh& mesh, const ContourChains& chains) {
  std::vector<SurveyVertex> kinds(mesh.vertex_count(), SurveyVertex::point);
  for (uint32_t vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    if (!chains.holds(vertex)) continue;
    kinds[vertex] = chains.ends_at(vertex) ? SurveyVertex::contour_end : SurveyVertex::contour;
  }
  for (uint32_t edge = 0; edge < mesh.edge_count(); ++edge) {
    if (mesh.kinds[edge] != SurveyEdge::breakline) continue;
    kinds[mesh.from(edge)] = kinds[mesh.to(edge)] = SurveyVertex::breakline;
  }
  return kinds;
}

/// The rise and run across a step, from right to left, each times its length. A flat side is left
/// out. Their ratio is the harmonic mean of the two slopes, which does not overshoot.
glm::dvec2 rise_and_run(const SurveyMesh& mesh, const ContourStep& step) {
  const double level = (mesh.heights[step.from] + mesh.heights[step.to]) / 2;
  const double length = glm::length(mesh.step(step.from, step.to));
  glm::dvec2 sum(0);
  for (const uint32_t apex : step.beside) {
    if (apex == no_index || is_same_level(mesh.heights[apex], level)) continue;
    const auto area = static_cast<double>(mesh.turn(step.from, step.to, apex));
    sum += glm::dvec2((mesh.heights[apex] - level) * (area > 0 ? length : -length), std::abs(area));
  }
  return sum;
}

/// The slope to the left at each step, averaged over a stretch about as long as the neighbouring
/// contours are far. That carries it into the bends, whose triangles are flat.
std::vector<double> slopes_across(const SurveyMesh& mesh, std::span<const ContourStep> chain) {
  const size_t count = chain.size();
  std::vector<glm::dvec2> own;
  std::vector<double> lengths;
  glm::dvec2 whole(0);
  for (const ContourStep& step : chain) {
    own.push_back(rise_and_run(mesh, step));
    lengths.push_back(glm::length(mesh.step(step.from, step.to)));
    if (own.back().y > 0) whole += glm::dvec2(lengths.back(), own.back().y);
  }
  std::vector<double> slopes(count, 0);
  if (whole.x == 0) return slopes;
  std::vector<glm::dvec2> sums(count, glm::dvec2(0));
  const size_t laps = chain.front().from == chain.back().to ? 2 : 1;
  for (const bool backwards : {false, true}) {
    glm::dvec2 carried(0);
    for (size_t k = 0; k < laps * count; ++k) {
      const size_t i = backwards ? count - 1 - k % count : k % count;
      const double window = (own[i].y > 0 ? own[i].y / lengths[i] : whole.y / whole.x) / 4;
      carried = carried * (window / (window + lengths[i])) + own[i];
      if (k + count >= laps * count) sums[i] += carried;
    }
  }
  for (size_t i = 0; i < count; ++i) slopes[i] = sums[i].y > 0 ? sums[i].x / sums[i].y : 0;
  return slopes;
}

float interval_beside(const SurveyMesh& mesh, std::span<const ContourStep> chain,
                      const std::vector<SurveyVertex>& kinds) {
  double interval = INFINITY;
  for (const ContourStep& step : chain) {
    const double level = mesh.heights[step.from];
    if (!is_same_level(level, mesh.heights[step.to])) continue;
    for (const uint32_t apex : step.beside) {
      if (apex == no_index || !is_on_contour(kinds[apex])) continue;
      if (is_same_level(mesh.heights[apex], level)) continue;
      interval = std::min(interval, std::abs(mesh.heights[apex] - level));
    }
  }
  return static_cast<float>(interval);
}

/// A contour with no neighbour at another level takes the median interval.
void fill_intervals(std::vector<float>& intervals) {
  std::vector<float> known = intervals;
  std::erase(known, INFINITY);
  if (known.empty()) return;
  const auto median = known.begin() + std::ssize(known) / 2;
  std::ranges::nth_element(known, median);
  std::ranges::replace(intervals, INFINITY, *median);
}

}  // namespace

ContourReadings read_contours(SurveyMesh& mesh) {
  ContourChains chains(mesh);
  close_contour_gaps(mesh, chains);
  ContourReadings readings{vertex_kinds(mesh, chains), {}, {}};
  readings.intervals.assign(mesh.vertex_count(), INFINITY);

  // Weighted gradients, and their weights.
  std::vector<glm::dvec3> sums(mesh.vertex_count(), glm::dvec3(0));
  chains.visit_each([&](std::span<const ContourStep> chain) {
    const std::vector<double> slopes = slopes_across(mesh, chain);
    const float interval = interval_beside(mesh, chain, readings.kinds);
    for (size_t i = 0; i < chain.size(); ++i) {
      const glm::dvec2 along = mesh.step(chain[i].from, chain[i].to);
      for (const uint32_t end : {chain[i].from, chain[i].to}) {
        sums[end] += glm::dvec3(-along.y * slopes[i], along.x * slopes[i], glm::length(along));
        readings.intervals[end] = std::min(readings.intervals[end], interval);
      }
    }
  });
  for (uint32_t edge = 0; edge < mesh.edge_count(); ++edge) {
    if (readings.kinds[mesh.from(edge)] != SurveyVertex::point) continue;
    const glm::dvec3 point = mesh.position(mesh.from(edge));
    const glm::dvec3 normal =
        glm::cross(mesh.position(mesh.to(edge)) - point, mesh.position(mesh.apex(edge)) - point);
    sums[mesh.from(edge)] += normal * glm::dvec3(-1, -1, 1);
  }
  for (const glm::dvec3& sum : sums) {
    readings.gradients.push_back(sum.z > 0 ? glm::dvec2(sum) / sum.z : glm::dvec2(0));
  }
  fill_intervals(readings.intervals);
  return readings;
}

}  // namespace talus
