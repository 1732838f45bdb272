#include "geometry/mesh/undersides.h"

#include <algorithm>

#include "geometry/mesh/suspect_sheets.h"

namespace talus {
namespace {

/// A closed room has as much ceiling as floor, so a file is upside down only well beyond that.
constexpr double upside_down_ratio = 1.5;
/// Winding at random makes 0.75 edges for each face at which neighbours disagree.
constexpr double careless_clashes = 0.2;
/// So many faces are judged together, which bounds the memory.
constexpr size_t most_suspects = size_t{1} << 19;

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
