// Pull-push, after Gortler et al., "The Lumigraph" (1996): average the valid samples up a pyramid,
// fill its top, and relax the result on the way down.

#include "geometry/fill.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <vector>

#include "talus/core/box.h"

namespace talus {
namespace {

/// A height times its weight, and that weight. Sums of these need no test for voids.
using Weighted = glm::vec2;

constexpr int relaxations = 2;

/// A rectangle of one pyramid level, addressed from the whole raster's sample (0, 0).
struct FillLevel {
  FillLevel(glm::ivec2 first, glm::ivec2 last)
      : low(first), high(last), values(last.x - first.x + 1, last.y - first.y + 1, Weighted(0)) {}

  [[nodiscard]] Weighted& at(int x, int y) { return values(x - low.x, y - low.y); }
  [[nodiscard]] const Weighted& at(int x, int y) const { return values(x - low.x, y - low.y); }

  glm::ivec2 low;
  glm::ivec2 high;
  Grid<Weighted> values;
};

Weighted weighted_sample(float height) {
  return std::isnan(height) ? Weighted(0) : Weighted(height, 1);
}

/// The level above a rectangle whose samples `value` gives.
template <class Value>
FillLevel pulled(glm::ivec2 low, glm::ivec2 high, Value value) {
  FillLevel coarse(low >> 1, high >> 1);
  for (int y = low.y; y <= high.y; ++y) {
    Weighted* row = &coarse.at(coarse.low.x, y >> 1);
    for (int x = low.x; x <= high.x; ++x) row[(x >> 1) - coarse.low.x] += 0.25F * value(x, y);
  }
  return coarse;
}

/// The rectangle from `low` to `high` of the samples that `value` gives within `known_low` and
/// `known_high`, and voids beyond.
template <class Value>
FillLevel cut_out(glm::ivec2 low, glm::ivec2 high, glm::ivec2 known_low, glm::ivec2 known_high,
                  Value value) {
  FillLevel part(low, high);
  const glm::ivec2 first = glm::max(low, known_low);
  const glm::ivec2 last = glm::min(high, known_high);
  for (int y = first.y; y <= last.y; ++y) {
    for (int x = first.x; x <= last.x; ++x) part.at(x, y) = value(x, y);
  }
  return part;
}

/// Fills the top level by inverse distance from the known samples within `radius`. `known` reaches
/// that far beyond the result on every side.
FillLevel spread(const FillLevel& known, int radius) {
  struct Tap {
    int offset;
    float weight;
    float distance;
  };
  std::vector<Tap> taps;
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      const auto squared = static_cast<float>(x * x + y * y);
      const float distance = std::sqrt(squared) / static_cast<float>(radius + 1);
      if (squared == 0 || distance >= 1) continue;
      taps.push_back(
          {y * known.values.width() + x, (1 - distance) / (squared * squared), distance});
    }
  }
  Box2 reach;
  for (int y = known.low.y; y <= known.high.y; ++y) {
    for (int x = known.low.x; x <= known.high.x; ++x) {
      if (known.at(x, y).y > 0) reach.add(Box2{{x - radius, y - radius}, {x + radius, y + radius}});
    }
  }

  FillLevel top(known.low + radius, known.high - radius);
  for (int y = top.low.y; y <= top.high.y; ++y) {
    for (int x = top.low.x; x <= top.high.x; ++x) {
      const Weighted* centre = &known.at(x, y);
      if (centre->y > 0) {
        top.at(x, y) = {centre->x / centre->y, 1};
      } else if (reach.contains({x, y})) {
        Weighted sum(0);
        float nearest = 1;
        for (const Tap& tap : taps) {
          if (centre[tap.offset].y == 0) continue;
          sum += centre[tap.offset] * tap.weight;
          nearest = std::min(nearest, tap.distance);
        }
        const float weight = 1 - glm::smoothstep(1.0F / 3, 1.0F, nearest);
        if (sum.y > 0) top.at(x, y) = {sum.x / sum.y * weight, weight};
      }
    }
  }
  return top;
}

/// Fills `known`'s voids from the level above. Its outer `relaxations` samples are left unfinished.
FillLevel pushed(const FillLevel& coarse, const FillLevel& known) {
  FillLevel level(known.low, known.high);
  const int width = level.values.width();
  std::vector<Weighted> between(coarse.values.width());
  for (int y = level.low.y; y <= level.high.y; ++y) {
    const Weighted* near = &coarse.at(coarse.low.x, y >> 1);
    const Weighted* far = &coarse.at(coarse.low.x, (y >> 1) + (y & 1) * 2 - 1);
    for (size_t x = 0; x < between.size(); ++x) between[x] = 0.75F * near[x] + 0.25F * far[x];
    const Weighted* own = &known.at(level.low.x, y);
    Weighted* row = &level.at(level.low.x, y);
    for (int i = 0; i < width; ++i) {
      const int x = level.low.x + i;
      const Weighted* above = &between[(x >> 1) - coarse.low.x];
      row[i] = own[i] + (1 - own[i].y) * (0.75F * above[0] + 0.25F * above[(x & 1) * 2 - 1]);
    }
  }

  std::vector<Weighted> before(width);
  std::vector<Weighted> current(width);
  for (int round = 0; round < relaxations; ++round) {
    std::ranges::copy(level.values.row(0), before.begin());
    for (int y = 1; y + 1 < level.values.height(); ++y) {
      std::ranges::copy(level.values.row(y), current.begin());
      const Weighted* own = known.values.row(y).data();
      const Weighted* next = level.values.row(y + 1).data();
      Weighted* row = level.values.row(y).data();
      for (int x = 1; x + 1 < width; ++x) {
        if (own[x].y == 1) continue;
        const Weighted sum = (current[x - 1] + current[x + 1]) + (before[x] + next[x]);
        row[x] = own[x] + (1 - own[x].y) * 0.25F * sum;
      }
      before.swap(current);
    }
  }
  return level;
}

}  // namespace

Filled fill_part(const Grid<float>& heights, glm::ivec2 first, int distance, glm::ivec2 corner,
                 glm::ivec2 size) {
  Filled filled{{size.x, size.y}, {size.x, size.y}};
  if (filled.weight.empty() || heights.empty()) return filled;
  // The way down reaches under four top samples, which leaves the rest of `distance` for the top.
  int depth = 0;
  while ((32 << depth) <= distance) ++depth;
  const int radius = depth > 0 ? (distance >> depth) - 4 : std::max(distance, 0);

  const glm::ivec2 last = first + glm::ivec2(heights.width(), heights.height()) - 1;
  const auto source = [&](int x, int y) {
    return weighted_sample(heights(x - first.x, y - first.y));
  };
  std::vector<FillLevel> pyramid;  // from level 1
  const auto values_of = [](const FillLevel& level) {
    return [&level](int x, int y) { return level.at(x, y); };
  };
  for (int level = 1; level <= depth; ++level) {
    pyramid.push_back(
        level == 1 ? pulled(first, last, source)
                   : pulled(pyramid.back().low, pyramid.back().high, values_of(pyramid.back())));
  }
  const auto known = [&](int level, glm::ivec2 low, glm::ivec2 high) {
    if (level == 0) return cut_out(low, high, first, last, source);
    const FillLevel& whole = pyramid[level - 1];
    return cut_out(low, high, whole.low, whole.high, values_of(whole));
  };

  std::vector<std::pair<glm::ivec2, glm::ivec2>> needed{
      {first + corner, first + corner + size - 1}};
  for (int level = 0; level < depth; ++level) {
    const glm::ivec2 low = needed.back().first -= relaxations;
    const glm::ivec2 high = needed.back().second += relaxations;
    needed.emplace_back((low >> 1) - 1, (high >> 1) + 1);
  }
  FillLevel result =
      spread(known(depth, needed[depth].first - radius, needed[depth].second + radius), radius);
  for (int level = depth - 1; level >= 0; --level) {
    result = pushed(result, known(level, needed[level].first, needed[level].second));
  }

  for (int y = 0; y < size.y; ++y) {
    const Weighted* row = &result.at(first.x + corner.x, first.y + corner.y + y);
    for (int x = 0; x < size.x; ++x) {
      filled.weighted(x, y) = row[x].x;
      filled.weight(x, y) = row[x].y;
    }
  }
  return filled;
}

Grid<float> fill_voids(Grid<float>& heights, glm::ivec2 first, int distance) {
  Filled filled = fill_part(heights, first, distance, {0, 0}, {heights.width(), heights.height()});
  for (size_t i = 0; i < heights.values().size(); ++i) {
    const float weight = filled.weight.values()[i];
    heights.values()[i] = weight > 0 ? filled.weighted.values()[i] / weight : 0;
  }
  return std::move(filled.weight);
}

}  // namespace talus
