#include "cook/globe/cell_samples.h"

#include <algorithm>
#include <cmath>

#include "cook/globe/level_settings.h"

namespace talus::globe {

CellSamples gather_samples(const LoadedGround& ground, const Box2& cell, const Coverage& coverage,
                           std::span<const ShapingPoint> shaping, BorderPoints& border_points) {
  const double scale = field_span / cell.size().x;
  const auto to_field = [scale](double offset) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): what would round wrongly is clamped to zero
    return std::min(std::max(static_cast<int32_t>(offset * scale + 0.5), 0), field_span);
  };
  std::vector<FieldSample> samples;
  samples.reserve(
      static_cast<size_t>(std::min(coverage.pixels * 1.05, 2 * cell_pixels * cell_pixels)) +
      shaping.size() + 8192);
  std::vector<FieldSample> narrows;
  std::vector<int32_t> xs;
  std::vector<int32_t> ys;
  const auto add_run = [&, low = cell.low](const PixelRun& run) {
    // These loops are kept separate so that they vectorise.
    xs.resize(run.x.size());
    ys.resize(run.x.size());
    for (size_t i = 0; i < xs.size(); ++i) xs[i] = to_field(run.x[i] - low.x);
    for (size_t i = 0; i < ys.size(); ++i) ys[i] = to_field(run.y[i] - low.y);
    std::vector<FieldSample>& list = run.is_narrow ? narrows : samples;
    const size_t first = list.size();
    list.resize(first + xs.size());
    for (size_t i = 0; i < xs.size(); ++i) list[first + i] = {xs[i], ys[i], run.height[i]};
  };
  ground.visit_pixels(add_run, [&](const PixelRun& run) { border_points.add(run); });
  const bool has_pixels = !samples.empty();
  for (const ShapingPoint& point : shaping) {
    const glm::dvec2 offset = point.position - cell.low;
    samples.push_back({to_field(offset.x), to_field(offset.y), point.ground.height});
  }

  const double across = coverage.finest_pixel > 0 ? cell.size().x / coverage.finest_pixel : 0;
  const auto columns = static_cast<int>(
      std::max(std::min(across, 4 * std::sqrt(static_cast<double>(samples.size()))),
               across > 0 ? 64.0 : 16.0));
  // The samples are clamped to the cell, which can move them by their error once more.
  const double position_error = 2 * ground.position_error() * scale;
  CellSamples gathered{{samples, columns, position_error}, std::nullopt, has_pixels};
  if (narrows.empty()) return gathered;
  samples.insert(samples.end(), narrows.begin(), narrows.end());
  gathered.with_narrows.emplace(samples, columns, position_error);
  return gathered;
}

}  // namespace talus::globe
