#include "sources/stack/overlaps.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "sources/stack/boxes.h"
#include "sources/stack/file_probes.h"

namespace talus {
namespace {

constexpr size_t most_pairs = 24;

double area_of(const Box2& box) { return box.empty() ? 0 : box.size().x * box.size().y; }

/// Two files whose boxes overlap, by their places in the order of rank.
struct FilePair {
  size_t upper = 0;
  size_t lower = 0;
  /// In the longitudes of each.
  Box2 in_upper;
  Box2 in_lower;
  /// Of the smaller box.
  double share = 0;
};

/// Sheets that share only a margin are left out.
std::vector<FilePair> largest_overlaps(std::span<const StackedFile> files, bool in_degrees) {
  std::vector<size_t> from_south(files.size());
  for (size_t i = 0; i < files.size(); ++i) from_south[i] = i;
  std::ranges::stable_sort(from_south, {}, [&](size_t i) { return files[i].box.low.y; });
  std::vector<FilePair> pairs;
  for (auto a = from_south.begin(); a != from_south.end(); ++a) {
    for (auto b = a + 1; b != from_south.end() && files[*b].box.low.y < files[*a].box.high.y; ++b) {
      // The points of one source are taken together, wherever they lie.
      if (files[*a].source == files[*b].source && files[*a].source->cloud) continue;
      const Box2& upper = files[std::min(*a, *b)].box;
      const Box2& lower = files[std::max(*a, *b)].box;
      const Box2 shared = shared_part(lower, upper, in_degrees);
      const double share = area_of(shared) / std::min(area_of(upper), area_of(lower));
      if (!(share >= 0.2)) continue;
      pairs.push_back({std::min(*a, *b), std::max(*a, *b), shared_part(upper, lower, in_degrees),
                       shared, share});
    }
  }
  std::ranges::stable_sort(pairs, std::greater(), &FilePair::share);
  pairs.resize(std::min(pairs.size(), most_pairs));
  return pairs;
}

/// So much, in metres, can lie between two true surveys of the same ground.
double expected_difference(const StackedSource& source) {
  return source.faces ? std::clamp(source.faces->fine_edge / 10, 0.1, 1.0)
                      : std::max(source.detail() / 4, 0.1);
}

struct PairFindings {
  /// Whether the upper file has ground at every point where the lower one was found to.
  bool covers = false;
  /// How far the upper one lies above the lower, at the points where both have ground.
  std::vector<double> rises;
};

PairFindings compare(const StackedFile& upper, const StackedFile& lower, const FilePair& pair) {
  // A road may cover little of its box, so the points are chosen on the smaller file.
  const bool on_upper = upper.source->meshes && area_of(upper.box) < 0.98 * area_of(lower.box);
  const StackedFile& first = on_upper ? upper : lower;
  std::vector<glm::dvec3> points = first.points_in(on_upper ? pair.in_upper : pair.in_lower);
  const double turn = 360 * std::round((pair.in_upper.low.x - pair.in_lower.low.x) / 360);
  std::vector<glm::dvec2> places(points.begin(), points.end());
  for (glm::dvec2& place : places) place.x += on_upper ? -turn : turn;
  const std::vector<double> others = (on_upper ? lower : upper).heights_at(places);

  PairFindings findings;
  for (size_t i = 0; i < points.size(); ++i) {
    const double above = on_upper ? points[i].z : others[i];
    const double rise = above - (on_upper ? others[i] : points[i].z);
    // A level sea shows the floor beneath it.
    const bool is_sea = rise > 0 && upper.source != lower.source && upper.source->raster &&
                        std::abs(above - upper.lift_at(places[i])) < 1e-4;
    if (!std::isnan(rise) && !is_sea) findings.rises.push_back(rise);
  }
  findings.covers = !on_upper && !points.empty() && findings.rises.size() == points.size();
  return findings;
}

void warn_of_disagreement(const StackedFile& upper, const StackedFile& lower,
                          std::vector<double> rises, Summary& summary) {
  constexpr size_t fewest_points = 2;
  if (rises.size() < fewest_points) return;
  for (double& rise : rises) rise = std::abs(rise);
  std::ranges::sort(rises);
  const double typical = rises[rises.size() / 2];
  if (typical <= std::max(expected_difference(*upper.source), expected_difference(*lower.source)))
    return;
  summary.warn(fmt::format(
      "{}: it overlaps {}, and their heights differ by about {:.1f} m. {}", upper.path(),
      lower.path(), typical,
      upper.source == lower.source && upper.source->meshes
          ? "The higher one is the ground; with --priority order, the one named first would be."
          : "The first of these is the ground there. If they should agree, check their datums and "
            "units."));
}

}  // namespace

void warn_of_overlaps(const SourceStack& stack, Summary& summary) {
  const std::vector<StackedFile> files = files_by_rank(stack);
  std::map<size_t, double> hidden_areas;
  for (const FilePair& pair : largest_overlaps(files, stack.on_globe())) {
    const StackedFile& upper = files[pair.upper];
    const StackedFile& lower = files[pair.lower];
    const PairFindings findings = compare(upper, lower, pair);
    const bool replaces = upper.source != lower.source || !upper.source->meshes;
    const bool hides = replaces && findings.covers;
    if (hides) hidden_areas[pair.lower] += area_of(pair.in_lower);
    if (!hides || hidden_areas[pair.lower] < 0.98 * area_of(lower.box)) {
      warn_of_disagreement(upper, lower, findings.rises, summary);
      continue;
    }
    summary.warn(fmt::format(
        "{}: it is hidden under {}, and counts only in any voids there. To use it, name it first, "
        "with --priority order.",
        lower.path(), upper.path()));
  }
}

}  // namespace talus
