#include "export/engines/colour_maps.h"

#include <algorithm>

#include "core/progress.h"
#include "export/engines/row_files.h"
#include "export/scene/scene_files.h"
#include "schedule/parallel.h"

namespace talus {
namespace {

constexpr int colour_block = 256;

/// As GroundColours::sample, but `box` and the picture are in the axes that `compass` turns to.
Picture turned_sample(const GroundColours& layer, const Compass& compass, const Box2& box,
                      glm::ivec2 size) {
  const Compass back = compass.inverse();
  Picture stored = layer.sample(back.turned(box), back.turned_size(size));
  if (!compass.turns()) return stored;
  Picture picture(size.x, size.y);
  for (int y = 0; y < size.y; ++y) {
    for (int x = 0; x < size.x; ++x) {
      const glm::ivec2 from = back.turned_cell({x, y}, size);
      picture(x, size.y - 1 - y) = stored(from.x, stored.height() - 1 - from.y);
    }
  }
  return picture;
}

/// A block of `map`, as its file has it.
Picture colour_block_of(const ColourMap& map, glm::ivec2 first, glm::ivec2 size,
                        const std::vector<GroundColours>& layers, const Compass& compass) {
  using imaging::Light;
  const glm::dvec2 pixel = map.box.size() / glm::dvec2(map.size);
  const glm::dvec2 low = map.box.low + pixel * glm::dvec2(first.x, map.size.y - first.y - size.y);
  imaging::LightImage sum(size.x, size.y);
  std::vector<Light> over(sum.values().size());
  for (const GroundColours& layer : layers) {
    const Picture picture =
        turned_sample(layer, compass, {low, low + pixel * glm::dvec2(size)}, size);
    imaging::to_light(picture.values(), over.data());
    std::ranges::transform(over, sum.values(), sum.values().begin(),
                           [](Light top, Light under) { return top + (1 - top.a) * under; });
  }

  constexpr float middle_grey = 0.2159F;
  const bool is_tint = map.alpha == ColourAlpha::half || map.alpha == ColourAlpha::opaque;
  const Light background(glm::vec3(is_tint ? 1 : middle_grey), 1);
  Picture block(size.x, size.y);
  std::ranges::transform(sum.values(), block.values().begin(), [&](Light light) {
    const bool keeps_cover = map.alpha == ColourAlpha::cover;
    const Light solid =
        keeps_cover && light.a > 0 ? light / light.a : light + (1 - light.a) * background;
    const long alpha = keeps_cover                      ? std::lround(255 * light.a)
                       : map.alpha == ColourAlpha::half ? 128
                                                        : 255;
    const auto stored = [&](int channel) {
      return imaging::srgb_of(std::min(solid[channel], 1.0F));
    };
    return glm::u8vec4(stored(0), stored(1), stored(2), alpha);
  });
  return block;
}

}  // namespace

std::vector<GroundColours> open_colours(const std::shared_ptr<const TileStore>& store,
                                        const std::string& pictures, Summary& summary) {
  std::vector<GroundColours> layers;
  if (pictures == "none") return layers;
  if (std::optional<GroundColours> own = GroundColours::of_layer(store))
    layers.push_back(std::move(*own));
  if (pictures.empty()) return layers;
  if (imagery_server(pictures)) {
    summary.warn("--imagery names a server, which has no effect on this export; it takes pictures");
  } else {
    layers.push_back(GroundColours::of_pictures({&pictures, 1}, *store, summary));
  }
  return layers;
}

void write_colour_maps(const std::vector<ColourMap>& maps, const std::vector<GroundColours>& layers,
                       const Compass& compass, const std::filesystem::path& folder,
                       const RunOptions& run) {
  if (maps.empty()) return;
  double rows = 0;
  for (const ColourMap& map : maps) rows += map.size.y;
  Progress progress(run, "colour maps", rows);
  for (const ColourMap& map : maps) {
    const RowFormat format =
        map.alpha == ColourAlpha::none ? RowFormat::png_rgb8 : RowFormat::png_rgba8;
    const std::unique_ptr<RowFile> file = open_row_file(folder / map.file, format, map.size);
    const size_t channels = pixel_bytes(format);
    Grid<uint8_t> band(map.size.x * pixel_bytes(format), colour_block);
    for (int top = 0; top < map.size.y; top += colour_block) {
      const int height = std::min(colour_block, map.size.y - top);
      parallel_for((map.size.x - 1) / colour_block + 1, run, [&](size_t i) {
        const int left = static_cast<int>(i) * colour_block;
        const glm::ivec2 size(std::min(colour_block, map.size.x - left), height);
        const Picture block = colour_block_of(map, {left, top}, size, layers, compass);
        for (int y = 0; y < size.y; ++y) {
          for (int x = 0; x < size.x; ++x)
            std::memcpy(&band.row(y)[(left + x) * channels], &block(x, y), channels);
        }
      });
      for (int y = 0; y < height; ++y) file->add_row(band.row(y));
      file->flush();
      progress.advance(height);
    }
  }
}

}  // namespace talus
