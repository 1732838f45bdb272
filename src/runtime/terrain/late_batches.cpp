#include "runtime/terrain/late_batches.h"

#include "runtime/terrain/terrain_data.h"
#include "store/fetching.h"
#include "store/tile_store.h"

namespace talus {
namespace {

/// Answers with `whole`, or tile by tile with `on_tile` if a file is late.
template <class Whole, class OnTile>
void answer_batch(const Terrain& terrain, std::span<const glm::dvec2> points, const Whole& whole,
                  const OnTile& on_tile) {
  if (!terrain.store() || !terrain.store()->path().empty()) return whole();
  const Heightfield* field = terrain.data().heightfield.get();
  const uint64_t version = field != nullptr ? field->version() : 0;
  std::vector<std::vector<uint32_t>> groups;
  const auto split = [&] {
    terrain.data().surface().group_by_tile(
        points, terrain.placement(),
        [&](std::span<const uint32_t> items) { groups.emplace_back(items.begin(), items.end()); });
    return groups.size();
  };
  run_fetching_together(std::cref(whole), std::cref(split), [&](size_t i) { on_tile(groups[i]); });
  // An edit that came between two tiles would show in only some of the answers.
  if (!groups.empty() && field != nullptr && field->version() != version) whole();
}

}  // namespace

void heights_of_batch(const Terrain& terrain, std::span<const glm::dvec2> points,
                      std::span<double> answers, Interpolation interpolation) {
  const Surface& surface = terrain.data().surface();
  answer_batch(
      terrain, points,
      [&] { surface.heights(points, answers, terrain.placement(), interpolation); },
      [&](std::span<const uint32_t> items) {
        std::vector<glm::dvec2> part(items.size());
        for (size_t i = 0; i < items.size(); ++i) part[i] = points[items[i]];
        std::vector<double> heights(items.size());
        surface.heights(part, heights, terrain.placement(), interpolation);
        for (size_t i = 0; i < items.size(); ++i) answers[items[i]] = heights[i];
      });
}

void grounds_of_batch(const Terrain& terrain, std::span<const glm::dvec2> points,
                      std::span<std::optional<GroundPoint>> answers) {
  const auto on_tile = [&](std::span<const uint32_t> items) {
    for (const uint32_t i : items) answers[i] = terrain.ground(points[i]);
  };
  answer_batch(
      terrain, points,
      [&] { terrain.data().surface().group_by_tile(points, terrain.placement(), on_tile); },
      on_tile);
}

}  // namespace talus
