#include "geometry/mesh/undersides.h"

#include <bit>
#include <glm/geometric.hpp>

#include "core/plan_cross.h"
#include "geometry/mesh/buckets.h"
#include "geometry/survey/linked_sets.h"
#include "geometry/survey/rect_tree.h"

namespace talus {
namespace {

/// A closed room has as much ceiling as floor, so a file is upside down only well beyond that.
constexpr double upside_down_ratio = 1.5;
/// Winding at random makes 0.75 edges for each face at which neighbours disagree.
constexpr double careless_clashes = 0.2;
/// Metres from a floor to the lowest ceiling that has nothing over it.
constexpr double least_headroom = 0.5;
/// The same for a floor in another file. Surveys are often wound downwards, and a design lies low
/// over the ground or runs down to it, so this asks for more.
constexpr double least_room_height = 1.8;
/// Rounding a TIN's positions folds it into pleats, whose three layers are within so many metres.
constexpr double pleat_depth = 0.1;
/// So many faces are judged together, which bounds the memory.
constexpr size_t most_suspects = size_t{1} << 19;

/// Numbers positions, in a table with open addressing.
class PositionNumbers {
 public:
  explicit PositionNumbers(size_t most) : slots_(std::bit_ceil(2 * most + 2), no_index) {}

  [[nodiscard]] uint32_t find(const glm::ivec3& point) const { return slots_[slot_of(point)]; }
  uint32_t add(const glm::ivec3& point) {
    uint32_t& number = slots_[slot_of(point)];
    if (number == no_index) {
      number = static_cast<uint32_t>(points.size());
      points.push_back(point);
    }
    return number;
  }

  std::vector<glm::ivec3> points;

 private:
  [[nodiscard]] size_t slot_of(const glm::ivec3& point) const {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; ++axis)
      hash = (hash + static_cast<uint32_t>(point[axis])) * 0x9e3779b97f4a7c15;
    for (size_t slot = hash >> 32;; ++slot) {
      slot &= slots_.size() - 1;
      if (slots_[slot] == no_index || points[slots_[slot]] == point) return slot;
    }
  }

  std::vector<uint32_t> slots_;
};

/// A face that points against most of its file.
struct Suspect {
  std::array<uint32_t, 3> corners;
  uint32_t chunk;
  uint32_t triangle;
};

/// The sheets that some suspects form. Show it the faces round them with `meet`, then call
/// `choose_probes`, and show them again with `probe`.
class SuspectSheets {
 public:
  /// `ground` is how most of the file faces.
  SuspectSheets(std::vector<Suspect> faces, PositionNumbers numbers, Facing ground)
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

  void meet(const Chunk& chunk) {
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

  /// Returns at how many edges a suspect runs on into the ground.
  size_t choose_probes() {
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

  [[nodiscard]] bool has_probes() const { return !probes_.empty(); }

  void probe(const Chunk& chunk, const LatticeRect& bounds, double steps_per_metre, bool is_own);

  /// How many more of the probes are in pleats than are not.
  [[nodiscard]] int64_t excess_of_pleats() const {
    return 2 * std::ranges::count_if(probes_,
                                     [&](const Probe& probe) {
                                       return probe.near_layers >= 2 && !probe.has_far_layer &&
                                              !sheets_[probe.set].has_wall;
                                     }) -
           std::ssize(probes_);
  }

  /// For each suspect, whether it is an underside.
  [[nodiscard]] std::vector<bool> verdicts() {
    // The area of each sheet, that with ground under or over it, and that with a floor.
    std::vector<glm::dvec3> areas(probes_.empty() ? 0 : suspects.size(), glm::dvec3(0));
    for (const Probe& probe : probes_) {
      // What points up in a file that is upside down may just as well be a roof that is right, or,
      // with nothing under it, a floor.
      const bool has_floor = probe.has_floor && ground_ == Facing::up;
      const bool is_covered = probe.is_covered && (probe.has_base || ground_ == Facing::up);
      areas[probe.set] +=
          double{probe.area} *
          glm::dvec3(1, is_covered || has_floor || probe.has_other_floor, has_floor);
    }
    std::vector<bool> found(areas.size());
    for (uint32_t i = 0; i < found.size(); ++i) {
      const glm::dvec3& area = areas[sets_.set_of(i)];
      found[i] = area.y > 0.9 * area.x || area.z > 0.5 * area.x;
    }
    return found;
  }

  const std::vector<Suspect> suspects;

 private:
  struct Edge {
    uint32_t to;
    uint32_t suspect;
    bool is_rim = false;
    /// Whether ground that shares it lies across it in plan, or on the same side.
    bool runs_on = false;
    bool folds = false;
    bool has_wall = false;
  };
  struct Sheet {
    uint32_t edges = 0;
    uint32_t rim = 0;
    uint32_t clashes = 0;
    bool has_wall = false;
  };
  struct Probe {
    glm::dvec3 point;
    uint32_t set;
    float area;
    bool is_covered = false;
    /// Whether any ground is under it, or touches it.
    bool has_base = false;
    bool has_floor = false;
    bool has_other_floor = false;
    /// How many layers of ground are within `pleat_depth`, and whether any other is not.
    uint8_t near_layers = 0;
    bool has_far_layer = false;
  };

  std::span<Edge> edges_from(uint32_t from) {
    return {edges_.items.data() + edges_.starts[from], edges_[from].size()};
  }
  std::span<Edge> edges_between(uint32_t from, uint32_t to) {
    return std::ranges::equal_range(edges_from(from), to, {}, &Edge::to);
  }

  PositionNumbers numbers_;
  Facing ground_;
  Buckets<Edge> edges_;
  LinkedSets sets_;
  std::vector<Sheet> sheets_;
  std::vector<Probe> probes_;
  std::vector<uint32_t> own_;
};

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

}  // namespace

void UndersideFinder::add(const Chunk& chunk, const LatticeRect& bounds) {
  Tally& tally = chunks_.emplace_back(Tally{bounds});
  for (size_t i = 0; i < chunk.triangles.size(); ++i) {
    if (chunk.facings[i] != Facing::up && chunk.facings[i] != Facing::down) continue;
    const auto [a, b, c] = chunk.triangles[i].corners;
    const size_t way = chunk.facings[i] == Facing::down ? 1 : 0;
    ++tally.faces[way];
    areas_[way] +=
        static_cast<double>(plan_area(chunk.vertices[a], chunk.vertices[b], chunk.vertices[c]));
  }
}

UndersideFinder::Flags UndersideFinder::find(const ReadChunk& read, const VisitFloors& floors,
                                             double steps_per_metre) const {
  if (areas_[1] <= upside_down_ratio * areas_[0])
    return judge(Facing::down, read, floors, steps_per_metre);
  if (floors) {
    // A file of ceilings only seems to be upside down.
    Flags flags = judge(Facing::down, read, floors, steps_per_metre);
    size_t kept = 0;
    size_t down = 0;
    for (size_t i = 0; i < chunks_.size(); ++i) {
      kept += std::ranges::count(flags[i], true);
      down += chunks_[i].faces[1];
    }
    if (2 * kept > down) return flags;
  }
  return judge(Facing::up, read, {}, steps_per_metre);
}

UndersideFinder::Flags UndersideFinder::judge(Facing suspect, const ReadChunk& read,
                                              const VisitFloors& floors,
                                              double steps_per_metre) const {
  const size_t way = suspect == Facing::up ? 0 : 1;
  Flags flags(chunks_.size());
  size_t clashes = 0;
  int64_t excess_of_pleats = 0;
  Chunk chunk;
  for (size_t first = 0, end = 0; first < chunks_.size(); first = end) {
    size_t count = 0;
    while (end < chunks_.size() && count < most_suspects) count += chunks_[end++].faces[way];
    if (count == 0) break;
    PositionNumbers numbers(3 * count);
    std::vector<Suspect> suspects;
    suspects.reserve(count);
    for (auto number = static_cast<uint32_t>(first); number < end; ++number) {
      if (chunks_[number].faces[way] == 0) continue;
      read(number, chunk);
      for (uint32_t i = 0; i < chunk.triangles.size(); ++i) {
        if (chunk.facings[i] != suspect) continue;
        const auto own = [&](size_t k) {
          return numbers.add(chunk.vertices[chunk.triangles[i].corners[k]]);
        };
        suspects.push_back({{own(0), own(1), own(2)}, number, i});
      }
    }
    const LatticeRect bounds = plan_bounds(numbers.points);
    const auto visit_near = [&](const auto& visit) {
      for (size_t number = 0; number < chunks_.size(); ++number) {
        if (!bounds.intersects(chunks_[number].bounds)) continue;
        read(number, chunk);
        visit(chunks_[number].bounds);
      }
    };
    SuspectSheets sheets(std::move(suspects), std::move(numbers),
                         way == 0 ? Facing::down : Facing::up);
    visit_near([&](const LatticeRect&) { sheets.meet(chunk); });
    clashes += sheets.choose_probes();
    if (!sheets.has_probes()) continue;
    visit_near([&](const LatticeRect& own) { sheets.probe(chunk, own, steps_per_metre, true); });
    if (floors) {
      floors(bounds, [&](const Chunk& other, const LatticeRect& own) {
        sheets.probe(other, own, steps_per_metre, false);
      });
    }
    excess_of_pleats += sheets.excess_of_pleats();
    const std::vector<bool> verdicts = sheets.verdicts();
    for (size_t i = 0; i < verdicts.size(); ++i) {
      if (!verdicts[i]) continue;
      const Suspect& found = sheets.suspects[i];
      flags[found.chunk].resize(std::max<size_t>(flags[found.chunk].size(), found.triangle + 1));
      flags[found.chunk][found.triangle] = true;
    }
  }
  size_t faces = 0;
  for (const Tally& tally : chunks_) faces += tally.faces[0] + tally.faces[1];
  if (excess_of_pleats > 0 ||
      static_cast<double>(clashes) > careless_clashes * static_cast<double>(faces))
    flags.assign(chunks_.size(), {});
  return flags;
}

}  // namespace talus
