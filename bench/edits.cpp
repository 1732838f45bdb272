// A crater 20 m in radius on a heightfield, beside reading the ground back and building it again.
// Usage: bench_edits ARCHIVE | SAMPLES. Prints one JSON object; times are CPU seconds.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "common/timing.h"
#include "talus/runtime/edits.h"
#include "talus/runtime/streaming.h"

namespace {

using talus::bench::least_seconds;

constexpr int craters = 200;
constexpr double crater_radius = 20;

talus::Terrain hills(int side) {
  std::vector<float> waves(side);
  for (int i = 0; i < side; ++i) waves[i] = 40 * std::sin(i / 90.0F) + 3 * std::sin(i / 7.0F);
  std::vector<float> heights(static_cast<size_t>(side) * side);
  for (size_t i = 0; i < heights.size(); ++i) heights[i] = waves[i % side] + waves[i / side];
  return talus::Terrain::from_heights(heights, {side, side});
}

double quantile(std::vector<double> values, double part) {
  std::ranges::sort(values);
  return values[static_cast<size_t>(part * static_cast<double>(values.size() - 1))];
}

/// What a crater took without an editor, before any upload: every height is asked for, and a new
/// terrain is built from them.
double rebuild_seconds(const talus::TerrainEditor& editor) {
  const glm::ivec2 size = editor.samples().size;
  const glm::dvec2 origin = editor.position({0, 0});
  const glm::dvec2 spacing = editor.position({1, 1}) - origin;
  return least_seconds(1, [&] {
    std::vector<float> heights;
    heights.reserve(editor.samples().count());
    std::vector<glm::dvec2> points(size.x);
    std::vector<double> row(size.x);
    for (int y = 0; y < size.y; ++y) {
      for (int x = 0; x < size.x; ++x) points[x] = origin + spacing * glm::dvec2(x, y);
      editor.terrain().heights(points, row);
      heights.insert(heights.end(), row.begin(), row.end());
    }
    benchmark::DoNotOptimize(talus::Terrain::from_heights(heights, size, spacing));
  });
}

/// For each point: in one batch, and one at a time.
std::pair<double, double> query_seconds(const talus::Terrain& terrain,
                                        const std::vector<glm::dvec2>& points) {
  std::vector<double> answers(points.size());
  const auto singly = [&] {
    for (const glm::dvec2 point : points) benchmark::DoNotOptimize(terrain.height(point));
  };
  const auto count = static_cast<double>(points.size());
  return {least_seconds(5, [&] { terrain.heights(points, answers); }) / count,
          least_seconds(3, singly) / count};
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  const std::string source = argv[1];
  const talus::Terrain terrain =
      source.ends_with(".talus") ? talus::Terrain::open(source) : hills(std::stoi(source));
  talus::TerrainEditor editor(terrain);
  // The middle is a corner of four tiles at every level, which is the worst place.
  const glm::dvec2 middle = editor.position(editor.samples().size / 2);
  const double cold = least_seconds(1, [&] { editor.dig({middle, crater_radius}); });

  std::mt19937 engine(1);
  std::uniform_real_distribution<double> near(-400, 400);
  std::vector<glm::dvec2> points(size_t{1} << 18);
  for (glm::dvec2& point : points) point = middle + glm::dvec2{near(engine), near(engine)};
  const talus::Terrain unedited = source.ends_with(".talus")
                                      ? talus::Terrain::open(source)
                                      : hills(1025).placed({.offset = {middle - 512.0, 0}});
  const auto [batch_before, single_before] = query_seconds(unedited, points);

  talus::HeightStream stream(terrain, {.executor = [](const auto& load) { load(); },
                                       .buffers = {.splat = true},
                                       .change_in_place = true});
  const talus::View view{.eye = {middle, terrain.height(middle).value_or(0) + 30}};
  size_t tiles_held = 0;
  for (bool settled = false; !settled;) {
    const auto& update = stream.update(view);
    tiles_held += update.arrived.size() - update.left.size();
    settled = update.settled;
  }
  const double idle = least_seconds(20, [&] { stream.update(view); });
  static_cast<void>(query_seconds(terrain, points));

  std::vector<double> digs;
  std::vector<double> updates;
  std::vector<double> corner_digs;
  double tiles = 0;
  double texels = 0;
  for (int i = 0; i < craters; ++i) {
    digs.push_back(least_seconds(1, [&] { editor.dig({points[i], crater_radius}); }));
    updates.push_back(least_seconds(1, [&] {
      for (const auto& tile : stream.update(view).changed) {
        tiles += 1;
        texels += tile->changed_size.x * tile->changed_size.y;
      }
    }));
  }
  for (int i = 0; i < 20; ++i)
    corner_digs.push_back(least_seconds(1, [&] { editor.dig({middle, crater_radius}); }));
  const double first_query =
      least_seconds(1, [&] { benchmark::DoNotOptimize(terrain.height(middle)); });
  const auto [batch_after, single_after] = query_seconds(terrain, points);

  fmt::print(
      R"({{"cold_s":{},"dig_s":{},"dig_p99_s":{},"corner_s":{},"first_query_s":{},"update_s":{},)"
      R"("idle_s":{},"tiles_held":{},"tiles":{},"texels":{},"saved_bytes":{},"batch_slowdown":{},)"
      R"("single_slowdown":{},"rebuild_s":{}}})"
      "\n",
      cold, quantile(digs, 0.5), quantile(digs, 0.99), quantile(corner_digs, 0.5), first_query,
      quantile(updates, 0.5), idle, tiles_held, tiles / craters, texels / craters,
      editor.save().size() / craters, batch_after / batch_before, single_after / single_before,
      rebuild_seconds(editor));
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
