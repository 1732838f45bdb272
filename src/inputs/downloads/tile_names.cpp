#include "inputs/downloads/tile_names.h"

#include <algorithm>
#include <array>
#include <glm/common.hpp>
#include <map>
#include <numeric>
#include <optional>
#include <string_view>

#include "core/text.h"

namespace talus {
namespace {

/// The letters before a tile's two numbers.
struct TileLabels {
  std::string_view first;
  std::string_view second;
  bool is_row_first = false;
  bool counts_northwards = false;
};

constexpr auto tile_labels = std::to_array<TileLabels>({
    // Unreal and World Machine, and Gaea.
    {"x", "y"},
    {"y", "x", true},
    // Unity, and texture tools.
    {"x", "z", false, true},
    {"u", "v", false, true},
    {"col", "row"},
    {"column", "row"},
    {"c", "r"},
    {"row", "col", true},
    {"row", "column", true},
    {"r", "c", true},
    {"", ""},
});

struct SplitName {
  /// The text before each number, and last the text after them all.
  std::vector<std::string> between{""};
  std::vector<int64_t> numbers;
};

SplitName split_at_numbers(const std::string& path) {
  constexpr int64_t largest = 1 << 29;
  const auto is_digit = [](char byte) { return byte >= '0' && byte <= '9'; };
  SplitName split;
  for (size_t i = 0; i < path.size();) {
    std::string& text = split.between.back();
    if (!is_digit(path[i])) {
      text += path[i++];
      continue;
    }
    // In "tile-1-2" a hyphen only separates, but in "x-1" and "_-1" it is a sign.
    const bool is_negative =
        text.size() >= 2 && text.back() == '-' &&
        std::string_view("xyz_").find(text[text.size() - 2]) != std::string::npos;
    if (is_negative) text.pop_back();
    int64_t number = 0;
    for (; i < path.size() && is_digit(path[i]); ++i)
      number = std::min(number * 10 + (path[i] - '0'), largest);
    split.numbers.push_back(is_negative ? -number : number);
    split.between.emplace_back();
  }
  return split;
}

std::string_view without_separators(std::string_view text) {
  constexpr std::string_view separators = "_-.,=() ";
  text.remove_prefix(std::min(text.find_first_not_of(separators), text.size()));
  return text.substr(0, text.find_last_not_of(separators) + 1);
}

/// Counts from 0. Numbers far apart are the offsets of pixels, not of tiles.
void count_from_zero(std::span<glm::ivec2> places) {
  constexpr int least_tile_side = 16;
  glm::ivec2 low = places.front();
  for (const glm::ivec2& place : places) low = glm::min(low, place);
  glm::ivec2 stride(0);
  for (glm::ivec2& place : places) {
    place -= low;
    stride = {std::gcd(stride.x, place.x), std::gcd(stride.y, place.y)};
  }
  for (glm::ivec2& place : places) {
    for (const int axis : {0, 1}) place[axis] /= stride[axis] < least_tile_side ? 1 : stride[axis];
  }
}

std::optional<NumberedTiles> tiles_among(const std::vector<size_t>& files,
                                         std::span<const SplitName> names) {
  const SplitName& first = names[files.front()];
  const auto only_these_differ = [&](size_t at) {
    return std::ranges::all_of(files, [&](size_t file) {
      std::vector<int64_t> others = names[file].numbers;
      std::copy_n(&first.numbers[at], 2, &others[at]);
      return others == first.numbers;
    });
  };
  for (const TileLabels& labels : tile_labels) {
    for (size_t at = 0; at + 1 < first.numbers.size(); ++at) {
      if (!without_separators(first.between[at]).ends_with(labels.first) ||
          without_separators(first.between[at + 1]) != labels.second || !only_these_differ(at)) {
        continue;
      }
      NumberedTiles tiles{files, {}, !labels.first.empty()};
      for (const size_t file : files) {
        const int64_t column = names[file].numbers[at + (labels.is_row_first ? 1 : 0)];
        const int64_t row = names[file].numbers[at + (labels.is_row_first ? 0 : 1)];
        tiles.places.emplace_back(column, labels.counts_northwards ? row : -row);
      }
      count_from_zero(tiles.places);
      return tiles;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<NumberedTiles> numbered_tiles(std::span<const std::string> paths) {
  std::vector<SplitName> names;
  std::map<std::vector<std::string>, std::vector<size_t>> alike;
  for (const std::string& path : paths) {
    names.push_back(split_at_numbers(lower_case(path)));
    alike[names.back().between].push_back(names.size() - 1);
  }
  std::vector<NumberedTiles> sets;
  for (const auto& [text, files] : alike) {
    if (files.size() < 2) continue;
    if (std::optional<NumberedTiles> tiles = tiles_among(files, names))
      sets.push_back(std::move(*tiles));
  }
  return sets;
}

}  // namespace talus
