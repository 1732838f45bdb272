#include "geometry/mesh/suspect_sheets.h"

#include <glm/geometric.hpp>

#include "core/plan_cross.h"
#include "geometry/survey/rect_tree.h"

namespace talus {
namespace {

/// Metres from a floor to the lowest ceiling that has nothing over it.
constexpr double least_headroom = 0.5;
/// The same for a floor in another file. Surveys are often wound downwards, and a design lies low
/// over the ground or runs down to it, so this asks for more.
constexpr double least_room_height = 1.8;
/// Rounding a TIN's positions folds it into pleats, whose three layers are within so many metres.
constexpr double pleat_depth = 0.1;

}  // namespace

SuspectSheets::SuspectSheets(std::vector<Suspect> faces, PositionNumbers numbers, Facing ground)
    : suspects(std::move(faces)),
      numbers_(std::move(numbers)),
      ground_(ground),
      edges_(
          3 * suspects.size(), numbers_.points.size(),
          [&](size_t i) { return suspects[i / 3].corners[i % 3]; },
          [&](size_t i) {
            return Edge{suspects[i / 3].corners[(i + 1) % 3], static_cast<uint32_t>(i / 3)};
          }),
      sets_(suspects.size()),
      sheets_(suspects.size()) {
  edges_.sort_each([](const Edge& a, const Edge& b) { return a.to < b.to; });
  for (uint32_t from = 0; from < edges_.size(); ++from) {
    for (Edge& edge : edges_from(from)) {
      const std::span<Edge> twins = edges_between(edge.to, from);
      edge.is_rim = twins.empty();
      if (!twins.empty()) sets_.join(edge.suspect, twins[0].suspect);
    }
  }
}

void SuspectSheets::meet(const Chunk& chunk) {
  own_.resize(chunk.vertices.size());
  for (size_t i = 0; i < own_.size(); ++i) own_[i] = numbers_.find(chunk.vertices[i]);
  for (size_t i = 0; i < chunk.triangles.size(); ++i) {
    const auto [a, b, c] = chunk.triangles[i].corners;
    const std::array corners{own_[a], own_[b], own_[c], own_[a]};
    const bool is_wall = chunk.facings[i] == Facing::wall;
    if ((corners[0] & corners[1]) == no_index || (chunk.facings[i] != ground_ && !is_wall))
      continue;
    for (size_t k = 0; k < 3; ++k) {
      if (corners[k] == no_index || corners[k + 1] == no_index) continue;
      for (Edge& edge : edges_between(corners[k], corners[k + 1]))
        (is_wall ? edge.has_wall : edge.folds) = true;
      for (Edge& edge : edges_between(corners[k + 1], corners[k]))
        (is_wall ? edge.has_wall : edge.runs_on) = true;
    }
  }
}

size_t SuspectSheets::choose_probes() {
  constexpr uint32_t few_faces = 64;
  size_t clashes = 0;
  for (const Edge& edge : edges_.items) {
    const uint32_t clash = edge.is_rim && edge.runs_on && !edge.folds && !edge.has_wall ? 1 : 0;
    Sheet& sheet = sheets_[sets_.set_of(edge.suspect)];
    ++sheet.edges;
    sheet.has_wall = sheet.has_wall || edge.has_wall;
    sheet.rim += edge.is_rim ? 1 : 0;
    sheet.clashes += clash;
    clashes += clash;
  }
  for (uint32_t i = 0; i < suspects.size(); ++i) {
    const uint32_t set = sets_.set_of(i);
    if (20 * sheets_[set].clashes > sheets_[set].rim) continue;
    const auto [a, b, c] = suspects[i].corners;
    const std::array at{numbers_.points[a], numbers_.points[b], numbers_.points[c]};
    const auto area = static_cast<float>(glm::length(area_normal(at[0], at[1], at[2])));
    const glm::dvec3 centre = (glm::dvec3(at[0]) + glm::dvec3(at[1]) + glm::dvec3(at[2])) / 3.0;
    probes_.push_back({centre, set, area});
    for (size_t k = 0; k < 3 && sheets_[set].edges < 3 * few_faces; ++k)
      probes_.push_back({(centre + glm::dvec3(at[k])) / 2.0, set, area});
  }
  return clashes;
}

void SuspectSheets::probe(const Chunk& chunk, const LatticeRect& bounds, double steps_per_metre,
                          bool is_own) {
  constexpr double touching_steps = 2;
  std::vector<std::array<glm::dvec3, 3>> faces;
  std::vector<LatticeRect> rects;
  for (size_t i = 0; i < chunk.triangles.size(); ++i) {
    const auto [a, b, c] = chunk.triangles[i].corners;
    const std::array at{chunk.vertices[a], chunk.vertices[b], chunk.vertices[c]};
    if (chunk.facings[i] != ground_ || plan_area(at[0], at[1], at[2]) <= 0) continue;
    faces.push_back({at[0], at[1], at[2]});
    rects.push_back(plan_bounds(at[0], at[1], at[2]));
  }
  const RectTree tree(rects);
  std::vector<uint32_t> near;
  for (Probe& probe : probes_) {
    const glm::ivec3 place(probe.point);
    if (!bounds.contains(place)) continue;
    tree.along(place, place, 1, near);
    for (const uint32_t face : near) {
      const glm::dvec3 a = faces[face][0] - probe.point;
      const glm::dvec3 b = faces[face][1] - probe.point;
      const glm::dvec3 c = faces[face][2] - probe.point;
      const glm::dvec3 weights(plan_cross(b, c), plan_cross(c, a), plan_cross(a, b));
      if (std::min({weights.x, weights.y, weights.z}) < 0) continue;
      const double rise = glm::dot(weights, {a.z, b.z, c.z}) / (weights.x + weights.y + weights.z);
      if (!is_own) {
        probe.has_other_floor =
            probe.has_other_floor || rise <= -least_room_height * steps_per_metre;
        continue;
      }
      probe.is_covered = probe.is_covered || rise > touching_steps;
      probe.has_base = probe.has_base || rise <= touching_steps;
      probe.has_floor = probe.has_floor || rise <= -least_headroom * steps_per_metre;
      if (std::abs(rise) > pleat_depth * steps_per_metre) {
        probe.has_far_layer = true;
      } else if (probe.near_layers < 2) {
        ++probe.near_layers;
      }
    }
  }
}

int64_t SuspectSheets::excess_of_pleats() const {
  const auto is_pleat = [&](const Probe& probe) {
    return probe.near_layers >= 2 && !probe.has_far_layer && !sheets_[probe.set].has_wall;
  };
  return 2 * std::ranges::count_if(probes_, is_pleat) - std::ssize(probes_);
}

std::vector<bool> SuspectSheets::verdicts() {
  // The area of each sheet, that with ground under or over it, and that with a floor.
  std::vector<glm::dvec3> areas(probes_.empty() ? 0 : suspects.size(), glm::dvec3(0));
  for (const Probe& probe : probes_) {
    // What points up in a file that is upside down may just as well be a roof that is right, or,
    // with nothing under it, a floor.
    const bool has_floor = probe.has_floor && ground_ == Facing::up;
    const bool is_covered = probe.is_covered && (probe.has_base || ground_ == Facing::up);
    areas[probe.set] += double{probe.area} *
                        glm::dvec3(1, is_covered || has_floor || probe.has_other_floor, has_floor);
  }
  std::vector<bool> found(areas.size());
  for (uint32_t i = 0; i < found.size(); ++i) {
    const glm::dvec3& area = areas[sets_.set_of(i)];
    found[i] = area.y > 0.9 * area.x || area.z > 0.5 * area.x;
  }
  return found;
}

}  // namespace talus
