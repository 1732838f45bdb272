// The contours' gradients are spread between them, and the ground is the surface through the known
// heights that fits those gradients best, as in Pérez, Gangnet and Blake's Poisson editing (2003).

#include "geometry/survey/contour_ground.h"

#include <algorithm>
#include <cmath>

#include "geometry/survey/contour_lines.h"
#include "geometry/survey/mesh_membrane.h"
#include "geometry/survey/refine_contours.h"

namespace talus {
namespace {

/// A share of the room up to a level, left alone up to a half, and always short of the whole.
double eased_share(double share) {
  constexpr double knee = 0.5;
  constexpr double rest = 0.45;
  if (share <= knee) return share;
  const double excess = (share - knee) / rest;
  return knee + rest / std::sqrt(1 + 1 / (excess * excess));
}

/// Added vertices that are joined to each other, and the known heights round them.
struct ContourPatch {
  [[nodiscard]] bool has_one_level() const { return is_same_level(low_level, high_level); }

  double low_level = INFINITY;
  double high_level = -INFINITY;
  double interval = INFINITY;
  uint32_t lowest = no_index;
  uint32_t highest = no_index;
  /// The greatest distance from a contour.
  double depth = 0;
  double total_bulge = 0;

  /// With one level: 1 for a summit and -1 for a pit, and the height not to be passed.
  double way = 0;
  double limit = 0;
  bool ends_at_point = false;
  /// The greatest share of the room to `limit` that a bulge takes.
  double share = 0;
};

class ContourShaper {
 public:
  ContourShaper(SurveyMesh& mesh, ContourReadings readings, uint32_t first_added)
      : mesh_(mesh),
        readings_(std::move(readings)),
        first_added_(first_added),
        membrane_(mesh, first_added),
        patches_(membrane_.patch_count()) {}

  void shape() {
    solve();
    visit_added_edges([&](uint32_t added, uint32_t other) {
      if (other < first_added_) add_known(patch_of(added), other);
    });
    measure_clearances();
    for (uint32_t vertex = first_added_; vertex < mesh_.vertex_count(); ++vertex) {
      ContourPatch& patch = patch_of(vertex);
      patch.depth = std::max(patch.depth, clearance(vertex));
      patch.total_bulge += fields_[vertex].y;
    }
    for (ContourPatch& patch : patches_) {
      if (patch.has_one_level()) choose_limit(patch);
    }
    respect_highest_summit();
    for (uint32_t vertex = first_added_; vertex < mesh_.vertex_count(); ++vertex) {
      ContourPatch& patch = patch_of(vertex);
      const double room = std::max(1e-6, patch.way * (patch.limit - fields_[vertex].x));
      patch.share = std::max(patch.share, std::abs(fields_[vertex].y) / room);
    }
    for (uint32_t vertex = first_added_; vertex < mesh_.vertex_count(); ++vertex) {
      mesh_.heights[vertex] = height_in(patch_of(vertex), fields_[vertex]);
    }
  }

 private:
  void solve() {
    // The slope may change at a breakline, so none is carried across it.
    std::vector<bool> creased;
    for (const SurveyVertex kind : readings_.kinds) {
      creased.push_back(kind == SurveyVertex::breakline);
    }
    readings_.gradients.resize(mesh_.vertex_count(), glm::dvec2(0));
    membrane_.relax(creased, {}, readings_.gradients);
    for (const double height : mesh_.heights) fields_.emplace_back(height, 0);
    membrane_.relax({}, gradient_loads(creased), fields_);
  }

  [[nodiscard]] std::vector<glm::dvec2> gradient_loads(const std::vector<bool>& creased) const {
    std::vector<glm::dvec2> loads(mesh_.vertex_count() - first_added_, glm::dvec2(0));
    for (uint32_t edge = 0; edge < mesh_.edge_count(); ++edge) {
      if (mesh_.apex(edge) < first_added_) continue;
      glm::dvec3 sum(0);
      for (const uint32_t corner : mesh_.corners_of(edge / 3)) {
        if (!creased[corner]) sum += glm::dvec3(readings_.gradients[corner], 1);
      }
      const glm::dvec2 side = mesh_.step(mesh_.from(edge), mesh_.to(edge));
      loads[mesh_.apex(edge) - first_added_].y += (side.x * sum.y - side.y * sum.x) / (2 * sum.z);
    }
    return loads;
  }

  /// Calls `visit` with the ends of each edge at an added vertex, that vertex first.
  template <class Visit>
  void visit_added_edges(const Visit& visit) const {
    for (uint32_t edge = 0; edge < mesh_.edge_count(); ++edge) {
      const uint32_t high = greatest(mesh_.from(edge), mesh_.to(edge));
      if (high < first_added_ || !mesh_.is_first(edge)) continue;
      visit(high, least(mesh_.from(edge), mesh_.to(edge)));
    }
  }

  ContourPatch& patch_of(uint32_t vertex) { return patches_[membrane_.patch_of(vertex)]; }

  void add_known(ContourPatch& patch, uint32_t vertex) const {
    const double height = mesh_.heights[vertex];
    if (patch.lowest == no_index || height < mesh_.heights[patch.lowest]) patch.lowest = vertex;
    if (patch.highest == no_index || height > mesh_.heights[patch.highest]) patch.highest = vertex;
    if (!is_on_contour(readings_.kinds[vertex])) return;
    patch.low_level = std::min(patch.low_level, height);
    patch.high_level = std::max(patch.high_level, height);
    patch.interval = std::min<double>(patch.interval, readings_.intervals[vertex]);
  }

  void measure_clearances() {
    for (uint32_t vertex = 0; vertex < mesh_.vertex_count(); ++vertex) {
      nearest_contour_.push_back(is_on_contour(readings_.kinds[vertex]) ? vertex : no_index);
    }
    const auto offer = [&](uint32_t vertex, uint32_t contour) {
      if (contour == no_index || contour == nearest_contour_[vertex]) return;
      if (nearest_contour_[vertex] == no_index ||
          glm::length(mesh_.step(vertex, contour)) < clearance(vertex)) {
        nearest_contour_[vertex] = contour;
      }
    };
    constexpr int sweeps = 4;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      visit_added_edges([&](uint32_t added, uint32_t other) {
        offer(added, nearest_contour_[other]);
        offer(other, nearest_contour_[added]);
      });
    }
  }

  /// Zero if no contour was found nearby.
  [[nodiscard]] double clearance(uint32_t vertex) const {
    const uint32_t contour = nearest_contour_[vertex];
    return contour == no_index ? 0 : glm::length(mesh_.step(vertex, contour));
  }

  // A spot height well inside a ring marks its summit. One near the ring is only on the way up.
  void choose_limit(ContourPatch& patch) const {
    constexpr double well_inside = 0.35;
    const double level = patch.low_level;
    const bool has_above = !is_same_level(mesh_.heights[patch.highest], level);
    const bool has_below = !is_same_level(mesh_.heights[patch.lowest], level);
    if (has_above && has_below) return;
    patch.way = has_above || (!has_below && patch.total_bulge >= 0) ? 1 : -1;
    patch.limit = std::isinf(patch.interval) ? level : level + patch.way * patch.interval;
    if (!has_above && !has_below) return;
    const uint32_t point = has_above ? patch.highest : patch.lowest;
    patch.ends_at_point = nearest_contour_[point] == no_index ||
                          clearance(point) >= well_inside * patch.depth ||
                          patch.way * (mesh_.heights[point] - patch.limit) >= 0;
    if (patch.ends_at_point) patch.limit = mesh_.heights[point];
  }

  // A map that marks a summit above all else has no higher one unmarked.
  void respect_highest_summit() {
    const double top = std::ranges::max(std::span(mesh_.heights).first(first_added_));
    const bool is_marked = std::ranges::any_of(patches_, [&](const ContourPatch& patch) {
      return patch.ends_at_point && patch.way > 0 && patch.limit == top;
    });
    if (!is_marked) return;
    for (ContourPatch& patch : patches_) patch.limit = std::min(patch.limit, top);
  }

  [[nodiscard]] double height_in(const ContourPatch& patch, glm::dvec2 field) const {
    const double low = mesh_.heights[patch.lowest];
    const double high = mesh_.heights[patch.highest];
    const double taut = std::clamp(field.x, low, high);
    if (field.y == 0) return taut;
    // A summit is scaled as a whole, which keeps it round.
    if (patch.way != 0) {
      const double share =
          patch.ends_at_point ? std::min(patch.share, 1.0) : eased_share(patch.share);
      return taut + patch.way * std::abs(field.y) * share / patch.share;
    }
    const double room = (field.y > 0 ? high : low) - taut;
    return room == 0 ? taut : taut + room * eased_share(field.y / room);
  }

  SurveyMesh& mesh_;
  ContourReadings readings_;
  uint32_t first_added_;
  MeshMembrane membrane_;
  std::vector<ContourPatch> patches_;
  /// For each vertex: the height of a taut membrane, and the bulge that the gradients add to it.
  std::vector<glm::dvec2> fields_;
  std::vector<uint32_t> nearest_contour_;
};

}  // namespace

void shape_contour_ground(SurveyMesh& mesh) {
  if (std::ranges::find(mesh.kinds, SurveyEdge::contour) == mesh.kinds.end()) return;
  ContourReadings readings = read_contours(mesh);
  const uint32_t first_added = mesh.vertex_count();
  refine_between_contours(mesh, readings.kinds);
  ContourShaper(mesh, std::move(readings), first_added).shape();
}

}  // namespace talus
