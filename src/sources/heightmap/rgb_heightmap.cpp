#include <cmath>
#include <map>

#include "core/fail.h"
#include "core/globe.h"
#include "sources/heightmap/colour_image.h"
#include "sources/heightmap/heightmap_file.h"
#include "sources/heightmap/rgb_encodings.h"
#include "sources/heightmap/tile_folder.h"

namespace talus {
namespace {

/// The images of a raster, all of one size, by column and by row from the south.
struct ImageGrid {
  glm::ivec2 image_size{0};
  std::map<std::pair<int, int>, std::string> paths;
};

class RgbHeightmap final : public HeightmapFile {
 public:
  RgbHeightmap(std::string path, ImageGrid images, RgbEncoding encoding, PixelGrid grid,
               const SourceOptions& options)
      : HeightmapFile(std::move(path), std::move(grid), std::string(title_of_encoding(encoding)),
                      {}, options),
        images_(std::move(images)),
        encoding_(encoding) {}

 private:
  [[nodiscard]] Grid<float> read_stored(const Window& window) const override {
    const glm::ivec2 size = images_.image_size;
    Grid<float> heights(window.width, window.height, NAN);
    for (int row = window.y / size.y; row * size.y < window.y + window.height; ++row) {
      for (int column = window.x / size.x; column * size.x < window.x + window.width; ++column) {
        const auto found = images_.paths.find({column, row});
        if (found == images_.paths.end()) continue;
        copy_image(found->second, {column * size.x, row * size.y, size.x, size.y}, window, heights);
      }
    }
    return heights;
  }

  void copy_image(const std::string& path, const Window& place, const Window& window,
                  Grid<float>& heights) const {
    const ColourImage image(path);
    if (image.size() != images_.image_size) {
      fail("{}: it is {} x {} pixels, but the other tiles are {} x {}.", path, image.size().x,
           image.size().y, place.width, place.height);
    }
    const Window part = place.intersection(window);
    const Grid<Rgba> pixels =
        image.read({part.x - place.x, part.y - place.y, part.width, part.height});
    for (int y = 0; y < part.height; ++y) {
      float* to = &heights(part.x - window.x, part.y - window.y + y);
      for (const Rgba& colour : pixels.row(y)) *to++ = height_of_colour(colour, encoding_);
    }
  }

  ImageGrid images_;
  RgbEncoding encoding_;
};

/// `first` and `last` are the corner tiles, with rows from the south.
PixelGrid web_mercator_grid(int zoom, glm::ivec2 first, glm::ivec2 last, glm::ivec2 image_size,
                            const std::string& folder) {
  const glm::dvec2 size = glm::dvec2(last - first + 1) * glm::dvec2(image_size);
  if (std::max(size.x, size.y) > 1 << 30) {
    fail("{}: its tiles lie too far apart for one raster. Split the folder.", folder);
  }
  const double world = 360 * globe::metres_per_degree;
  const double tile = std::ldexp(world, -zoom);
  const glm::dvec2 pixel = tile / glm::dvec2(image_size);
  return {static_cast<int>(size.x), static_cast<int>(size.y),
          glm::dvec2(first) * tile - world / 2 + pixel / 2.0, glm::dmat2(pixel.x, 0, 0, pixel.y),
          "EPSG:3857"};
}

}  // namespace

std::unique_ptr<RasterFile> open_rgb_image(const std::string& path, const SourceOptions& options,
                                           Summary& summary) {
  const ColourImage image(path);
  if (!image.has_colour()) return nullptr;
  image.record();
  const glm::ivec2 size = image.size();
  const std::optional<PixelGrid> declared = image.declared_grid();
  return std::make_unique<RgbHeightmap>(
      path, ImageGrid{size, {{{0, 0}, path}}},
      options.heightmap.rgb_encoding.value_or(RgbEncoding::mapbox),
      declared ? *declared : unplaced_grid(path, size.x, size.y, options, summary), options);
}

std::unique_ptr<RasterFile> open_rgb_tiles(const std::string& folder, const SourceOptions& options,
                                           Summary& summary) {
  const std::optional<TileFolder> tiles = list_tile_folder(folder, options);
  if (!tiles) return nullptr;
  glm::ivec2 first = tiles->places[0];
  glm::ivec2 last = first;
  for (const glm::ivec2 place : tiles->places) {
    first = glm::min(first, place);
    last = glm::max(last, place);
  }
  ImageGrid images{ColourImage(tiles->paths[0]).size(), {}};
  for (size_t i = 0; i < tiles->paths.size(); ++i)
    images.paths[{tiles->places[i].x - first.x, tiles->places[i].y - first.y}] = tiles->paths[i];

  const RgbEncoding encoding = tiles->encoding
                                   ? *tiles->encoding
                                   : encoding_that_fits(tiles->paths, tiles->middle(), folder);
  summary.note(fmt::format(
      "{}: zoom {} was read as {} tiles, with y counted from the {} (--first-row).", folder,
      tiles->zoom, name_of_encoding(encoding), tiles->counts_from_south ? "south" : "north"));
  PixelGrid grid = web_mercator_grid(tiles->zoom, first, last, images.image_size, folder);
  return std::make_unique<RgbHeightmap>(folder, std::move(images), encoding, std::move(grid),
                                        options);
}

}  // namespace talus
