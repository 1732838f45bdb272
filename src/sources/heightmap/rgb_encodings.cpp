#include "sources/heightmap/rgb_encodings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/fail.h"
#include "formats/terrain_rgb.h"
#include "talus/core/box.h"

namespace talus {
namespace {

struct EncodingTraits {
  RgbEncoding encoding;
  std::string_view name;
  std::string_view title;
  /// Heights at or beyond these are the extreme codes that tilers pad with, or mark voids with.
  double void_below;
  double void_above;
};

/// In the order of RgbEncoding's numbers. GSI's void is 2^23, which is its lowest code.
constexpr std::array<EncodingTraits, 3> rgb_encodings{{
    {RgbEncoding::mapbox, "mapbox", "Terrain-RGB", -10000, 100000},
    {RgbEncoding::terrarium, "terrarium", "Terrarium", -32767, 32767},
    {RgbEncoding::gsi, "gsi", "GSI elevation tiles", -83886, 83886},
}};

/// What a sample of tiles would hold in one encoding.
struct Reading {
  int64_t on_earth = 0;
  int64_t beyond = 0;
  int64_t under_all_land = 0;
  float lowest = INFINITY;
  float highest = -INFINITY;

  void add(Rgba colour, RgbEncoding encoding) {
    const float height = height_of_colour(colour, encoding);
    // Only GSI has voids other than black and white.
    if (std::isnan(height) && encoding == RgbEncoding::gsi) return;
    if (!(height > -11100 && height < 9000)) {
      ++beyond;
      return;
    }
    ++on_earth;
    under_all_land += height < -500 ? 1 : 0;
    lowest = std::min(lowest, height);
    highest = std::max(highest, height);
  }

  /// Real tiles have a few wild pixels.
  [[nodiscard]] bool fits() const { return on_earth > 50 * beyond; }
  [[nodiscard]] bool is_land() const { return on_earth > 50 * (beyond + under_all_land); }
};

std::array<Reading, 3> read_sample(std::span<const std::string> tiles) {
  constexpr size_t enough_tiles = 16;
  const size_t stride = (tiles.size() + enough_tiles - 1) / enough_tiles;
  std::array<Reading, 3> readings;
  const auto is_decided = [&] { return std::ranges::any_of(readings, &Reading::fits); };
  // Evenly spread tiles, and others only while those are all sea or padding.
  for (size_t first = 0; first < std::min(stride, enough_tiles) && !is_decided(); ++first) {
    for (size_t i = first; i < tiles.size(); i += stride) {
      const ColourImage image(tiles[i]);
      const Grid<Rgba> pixels = image.read({0, 0, image.size().x, image.size().y});
      for (const Rgba& colour : pixels.values()) {
        const auto [red, green, blue, alpha] = colour;
        if (alpha == 0 || (red | green | blue) == 0 || (red & green) == 255) continue;
        for (size_t k = 0; k < readings.size(); ++k)
          readings[k].add(colour, rgb_encodings[k].encoding);
      }
    }
  }
  return readings;
}

}  // namespace

std::string_view name_of_encoding(RgbEncoding encoding) {
  return rgb_encodings[static_cast<size_t>(encoding)].name;
}

std::string_view title_of_encoding(RgbEncoding encoding) {
  return rgb_encodings[static_cast<size_t>(encoding)].title;
}

std::optional<RgbEncoding> encoding_named(std::string_view name) {
  const auto found = std::ranges::find(rgb_encodings, name, &EncodingTraits::name);
  return found == rgb_encodings.end() ? std::nullopt : std::optional(found->encoding);
}

float height_of_colour(Rgba colour, RgbEncoding encoding) {
  const EncodingTraits& traits = rgb_encodings[static_cast<size_t>(encoding)];
  const double height = decode_rgb_height({colour[0], colour[1], colour[2]}, encoding);
  const bool is_void = colour[3] == 0 || height <= traits.void_below || height >= traits.void_above;
  return is_void ? NAN : static_cast<float>(height);
}

RgbEncoding encoding_that_fits(std::span<const std::string> tiles, glm::dvec2 middle,
                               const std::string& folder) {
  std::array<Reading, 3> readings = read_sample(tiles);
  // All of Mapbox's codes for land are also GSI's for 950 to 1900 m, so only the place can tell.
  const Box2 japan{{122, 20}, {154, 46}};
  const Reading& mapbox = readings[static_cast<size_t>(RgbEncoding::mapbox)];
  if (mapbox.is_land() && !japan.contains(middle))
    readings[static_cast<size_t>(RgbEncoding::gsi)] = {};

  std::vector<std::string> choices;
  RgbEncoding last = RgbEncoding::mapbox;
  for (size_t i = 0; i < readings.size(); ++i) {
    if (!readings[i].fits()) continue;
    last = rgb_encodings[i].encoding;
    choices.push_back(fmt::format("--rgb-encoding {} (for heights from {:.0f} to {:.0f} m)",
                                  rgb_encodings[i].name, readings[i].lowest, readings[i].highest));
  }
  if (choices.empty()) {
    fail("{}: its tiles do not look like encoded heights. If they are, give --rgb-encoding.",
         folder);
  }
  if (choices.size() > 1) {
    fail("{}: its tiles fit more than one encoding. Give {}.", folder, fmt::join(choices, " or "));
  }
  return last;
}

}  // namespace talus
