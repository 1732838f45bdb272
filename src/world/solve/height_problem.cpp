#include "world/solve/height_problem.h"

#include <algorithm>

#include "core/progress.h"
#include "geometry/survey/linked_sets.h"
#include "schedule/parallel.h"
#include "world/solve/interior_point.h"

namespace talus {
namespace {

struct HeightGroup {
  std::vector<uint32_t> members;
  std::vector<const HeightWish*> wishes;
  std::vector<const HeightLimit*> limits;
};

constexpr uint32_t no_height = UINT32_MAX;

/// Calls `visit(height, times)` for each of the sum's heights that may move.
template <class Visit>
void visit_free(const HeightProblem& problem, const HeightSum& sum, Visit visit) {
  for (size_t i = 0; i < sum.which.size(); ++i) {
    if (sum.times[i] != 0 && !problem.fixed[sum.which[i]]) visit(sum.which[i], sum.times[i]);
  }
}

/// The largest come first, so that threads end together.
std::vector<HeightGroup> groups_of(const HeightProblem& problem) {
  LinkedSets sets(problem.heights.size());
  const auto join = [&](const HeightSum& sum) {
    uint32_t first = no_height;
    visit_free(problem, sum, [&](uint32_t height, double /*times*/) {
      first = first == no_height ? height : first;
      sets.join(first, height);
    });
    return first;
  };
  for (const HeightWish& wish : problem.wishes) join(wish.sum);
  for (const HeightLimit& limit : problem.limits) join(limit.sum);

  std::vector<HeightGroup> groups;
  std::vector<uint32_t> group_of(problem.heights.size(), no_height);
  const auto group_for = [&](const HeightSum& sum) -> HeightGroup* {
    const uint32_t member = join(sum);
    if (member == no_height) return nullptr;
    uint32_t& number = group_of[sets.set_of(member)];
    if (number == no_height) {
      number = static_cast<uint32_t>(groups.size());
      groups.emplace_back();
    }
    return &groups[number];
  };
  for (const HeightWish& wish : problem.wishes) {
    if (HeightGroup* group = group_for(wish.sum)) group->wishes.push_back(&wish);
  }
  for (const HeightLimit& limit : problem.limits) {
    if (HeightGroup* group = group_for(limit.sum)) group->limits.push_back(&limit);
  }
  for (uint32_t height = 0; height < problem.heights.size(); ++height) {
    const uint32_t number = group_of[sets.set_of(height)];
    if (number != no_height) groups[number].members.push_back(height);
  }
  std::ranges::sort(groups, std::greater(), [](const HeightGroup& g) { return g.members.size(); });
  return groups;
}

/// The group's own problem, whose heights are the moves from the guesses and start at zero.
HeightProblem moves_of(const HeightProblem& problem, const HeightGroup& group,
                       const std::vector<uint32_t>& place_in_group) {
  const auto own_part = [&](const HeightSum& sum) {
    HeightSum part;
    size_t used = 0;
    visit_free(problem, sum, [&](uint32_t height, double times) {
      size_t at = 0;
      while (at < used && part.which[at] != place_in_group[height]) ++at;
      used = std::max(used, at + 1);
      part.which[at] = place_in_group[height];
      part.times[at] += times;
    });
    std::fill(part.which.begin() + static_cast<ptrdiff_t>(used), part.which.end(), part.which[0]);
    return part;
  };
  HeightProblem moves{.heights = std::vector<double>(group.members.size())};
  for (const HeightWish* wish : group.wishes) {
    moves.wishes.push_back(
        {own_part(wish->sum), wish->value - wish->sum.value(problem.heights), wish->weight});
  }
  for (const HeightLimit* limit : group.limits) {
    const double now = limit->sum.value(problem.heights);
    moves.limits.push_back(
        {own_part(limit->sum), limit->least - now, limit->most - now, limit->price});
  }
  return moves;
}

}  // namespace

void HeightProblem::solve(const RunOptions& run) {
  constexpr uint64_t memory_per_height = 2000;
  const std::vector<HeightGroup> groups = groups_of(*this);
  if (groups.empty()) return;
  std::vector<uint32_t> place_in_group(heights.size());
  for (const HeightGroup& group : groups) {
    for (uint32_t i = 0; i < group.members.size(); ++i) place_in_group[group.members[i]] = i;
  }
  std::vector<double> answers = heights;
  Progress progress(run, "solving heights", static_cast<double>(heights.size()));
  const auto solve_group = [&](size_t number) {
    const std::vector<uint32_t>& members = groups[number].members;
    const std::vector<double> moves =
        minimise_cost(moves_of(*this, groups[number], place_in_group), run);
    for (size_t i = 0; i < members.size(); ++i) answers[members[i]] += moves[i];
    progress.advance(static_cast<double>(members.size()));
  };
  parallel_for(groups.size(), run, solve_group, memory_per_height * groups[0].members.size());
  heights = std::move(answers);
}

}  // namespace talus
