#include "export/engines/landscape_sizes.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <glm/common.hpp>
#include <numeric>
#include <tuple>
#include <vector>

#include "export/engines/conventions.h"

namespace talus {
namespace {

constexpr int usual_tile_samples = 4033;

/// Every division that holds `samples`, those that Epic recommends first.
std::vector<LandscapeSize> divisions_holding(glm::ivec2 samples) {
  std::vector<LandscapeSize> sizes;
  for (const int section_quads : {63, 127, 255, 31, 15, 7}) {
    for (const int sections : {2, 1})
      sizes.push_back({section_quads, sections, (samples - 2) / (section_quads * sections) + 1});
  }
  return sizes;
}

std::optional<LandscapeSize> typed_landscape(glm::ivec2 samples) {
  for (const LandscapeSize& size : divisions_holding(samples)) {
    if (size.samples() == samples && size.can_be_typed()) return size;
  }
  return std::nullopt;
}

/// The division that the dialog fills in by itself, if one fits exactly: the largest sections, one
/// to a component before four. Only that can be had past the limits on typing.
std::optional<LandscapeSize> filled_in_landscape(glm::ivec2 samples) {
  constexpr int most_components_a_side = 256;
  for (const int section_quads : {255, 127, 63, 31, 15, 7}) {
    for (const int sections : {1, 2}) {
      const LandscapeSize size{section_quads, sections, (samples - 1) / (section_quads * sections)};
      if (size.samples() == samples &&
          std::max(size.components.x, size.components.y) <= most_components_a_side) {
        return size;
      }
    }
  }
  return std::nullopt;
}

/// The number and the width of pieces that cover `samples` and add up to whole components of
/// `quads` and one more sample.
std::pair<int, int> pieces_along(int samples, int wanted, int quads) {
  const int needed = (samples - 1) / wanted + 1;
  if (needed * wanted % quads == 1) return {needed, wanted};
  // Each piece is widened by up to a component, so a few more pieces may need far less padding.
  std::vector<std::pair<int, int>> choices;
  for (int count = needed; choices.size() < 16; ++count) {
    if (std::gcd(count, quads) != 1) continue;
    int width = (samples - 1) / count + 1;
    while (count * width % quads != 1) ++width;
    choices.emplace_back(count, width);
  }
  return std::ranges::min(choices, {}, [](const std::pair<int, int>& pieces) {
    return std::sqrt(pieces.first) * pieces.first * pieces.second;
  });
}

}  // namespace

bool LandscapeSize::can_be_typed() const {
  const int longest = std::max(components.x, components.y);
  return longest <= 32 && longest * section_quads * sections <= 8191;
}

std::optional<LandscapeSize> landscape_holding(glm::ivec2 samples) {
  std::vector<LandscapeSize> sizes = divisions_holding(samples);
  // Small sections cost draw calls, so they are only for terrains as small.
  const bool is_small = std::max(samples.x, samples.y) <= 63;
  std::erase_if(sizes, [is_small](const LandscapeSize& size) {
    return !size.can_be_typed() || (size.section_quads < 63 && !is_small);
  });
  if (sizes.empty()) return std::nullopt;
  return std::ranges::min(sizes, {}, [](const LandscapeSize& size) {
    return int64_t{size.samples().x} * size.samples().y;
  });
}

std::optional<LandscapeSize> square_landscape(int samples) {
  if (samples < 2 || samples > 1 << 20) return std::nullopt;
  return typed_landscape(glm::ivec2(samples));
}

LandscapeTiles landscapes_covering(glm::ivec2 samples, int tile_size) {
  std::optional<LandscapeSize> size =
      tile_size != 0 ? square_landscape(tile_size) : landscape_holding(samples);
  if (!size) {
    const glm::ivec2 count = tiles_covering(samples, usual_tile_samples, usual_tile_samples - 1);
    size = landscape_holding((samples - 2) / count + 2);
  }
  const glm::ivec2 each = size->samples();
  return {*size, each, (samples - 2) / (each - 1) + 1};
}

std::optional<LandscapeTiles> landscape_in_pieces(glm::ivec2 samples, int tile_size) {
  if (tile_size == 0 && landscape_holding(samples)) return landscapes_covering(samples, 0);
  const glm::ivec2 wanted = tile_size != 0
                                ? glm::ivec2(tile_size)
                                : (samples - 1) / ((samples - 1) / usual_tile_samples + 1) + 1;
  std::vector<LandscapeTiles> choices;
  for (const int quads : {63, 127, 255, 510}) {
    const auto [columns, width] = pieces_along(samples.x, wanted.x, quads);
    const auto [rows, height] = pieces_along(samples.y, wanted.y, quads);
    const glm::ivec2 whole(columns * width, rows * height);
    std::optional<LandscapeSize> size = typed_landscape(whole);
    if (!size) size = filled_in_landscape(whole);
    if (size) choices.push_back({*size, {width, height}, {columns, rows}});
  }
  if (choices.empty()) return std::nullopt;
  return std::ranges::min(choices, {}, [wanted](const LandscapeTiles& tiles) {
    constexpr int recommended_components = 1024;
    const glm::ivec2 components = tiles.landscape.components;
    const glm::dvec2 cost = glm::dvec2(tiles.count) * glm::dvec2(tiles.landscape.samples());
    return std::tuple(tiles.samples != wanted,
                      std::max(components.x * components.y, recommended_components),
                      cost.x * cost.y);
  });
}

}  // namespace talus
