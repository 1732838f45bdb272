#include "sources/stack/relief.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/cache.h"
#include "core/hash.h"
#include "core/option_table.h"

namespace talus {
namespace {

constexpr int relief_piece = 1024;

void add_relief(Relief& total, const Relief& part) {
  total.farthest = std::max(total.farthest, part.farthest);
  total.largest_step = glm::max(total.largest_step, part.largest_step);
  total.pixels += part.pixels;
  if (part.pixels > 0)
    total.mean_step += (part.mean_step - total.mean_step) * part.pixels / total.pixels;
}

/// The last row and column are only the neighbours of the others.
Relief relief_of(const Grid<float>& heights) {
  Relief relief;
  for (int y = 0; y + 1 < heights.height(); ++y) {
    for (int x = 0; x + 1 < heights.width(); ++x) {
      const float height = heights(x, y);
      if (std::isnan(height)) continue;
      const glm::dvec2 step(std::fmax(std::abs(heights(x + 1, y) - height), 0.0F),
                            std::fmax(std::abs(heights(x, y + 1) - height), 0.0F));
      relief.farthest = std::max<double>(relief.farthest, std::abs(height));
      relief.largest_step = glm::max(relief.largest_step, step);
      relief.mean_step += (step.x + step.y) / 2;
      ++relief.pixels;
    }
  }
  relief.mean_step /= std::max(relief.pixels, 1.0);
  return relief;
}

Relief relief_in(const Mosaic& mosaic, const Window& window, const std::string& settings) {
  std::string key = fmt::format("relief {} {} {}", window.width, window.height, settings);
  for (const Mosaic::Member& member : mosaic.members()) {
    if (member.window.intersection(window.grown(1)).empty()) continue;
    key += fmt::format("\n{} {} {}", member.window.x - window.x, member.window.y - window.y,
                       member.fingerprint_in(window.grown(1), Reach::own));
  }
  const std::optional<Bytes> kept = cache::recall(cache::Kind::raster_surveys, hash_text(key));
  if (kept && kept->size() == sizeof(Relief)) return ByteReader(*kept).get<Relief>("a survey");

  Relief relief;
  for (int y = 0; y < window.height; y += relief_piece) {
    for (int x = 0; x < window.width; x += relief_piece) {
      const Window piece =
          Window{window.x + x, window.y + y, relief_piece, relief_piece}.intersection(window);
      add_relief(relief,
                 relief_of(mosaic.read({piece.x, piece.y, piece.width + 1, piece.height + 1})));
    }
  }
  ByteWriter writer;
  writer.put(relief);
  cache::remember(cache::Kind::raster_surveys, hash_text(key), writer.take());
  return relief;
}

}  // namespace

Relief survey_relief(const SourceStack& stack, const PlacedMosaic& raster) {
  const std::string settings = tile_choices_text(stack.options());
  const std::vector<Window> windows = raster.wanted_windows(1);
  std::vector<Relief> parts(windows.size());
  const auto survey = [&](size_t i) {
    parts[i] = relief_in(raster.mosaic(), windows[i], settings);
  };
  stack.request().for_each(windows.size(), survey, uint64_t{16} * relief_piece * relief_piece);
  Relief total;
  for (const Relief& part : parts) add_relief(total, part);
  return total;
}

}  // namespace talus
