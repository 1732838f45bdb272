#include <gdal.h>

#include <charconv>
#include <cmath>
#include <filesystem>
#include <map>

#include "core/fail.h"
#include "core/globe.h"
#include "core/text.h"
#include "formats/terrain_rgb.h"
#include "inputs/files/dataset_recording.h"
#include "inputs/files/recording.h"
#include "inputs/gdal/gdal_session.h"
#include "sources/heightmap/heightmap_file.h"

namespace talus {
namespace {

using Rgba = std::array<uint8_t, 4>;

/// An image file, open for one thread.
class ColourImage {
 public:
  explicit ColourImage(std::string path)
      : path_(std::move(path)),
        dataset_(GDALOpenEx(path_.c_str(), GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, nullptr, nullptr,
                            nullptr),
                 GDALClose) {
    if (!dataset_) fail("{}: cannot read it as an image: {}.", path_, session_.error());
  }

  void record() const { record_dataset(dataset_.get()); }

  [[nodiscard]] glm::ivec2 size() const {
    return {GDALGetRasterXSize(dataset_.get()), GDALGetRasterYSize(dataset_.get())};
  }
  [[nodiscard]] bool has_colour() const { return bands() >= 3 || palette() != nullptr; }

  /// Where the file says it lies, if it does.
  [[nodiscard]] std::optional<PixelGrid> declared_grid() const {
    std::array<double, 6> t{};
    if (GDALGetGeoTransform(dataset_.get(), t.data()) != CE_None) return std::nullopt;
    const glm::dvec2 across(t[1], t[4]);
    const glm::dvec2 down(t[2], t[5]);
    return PixelGrid{size().x, size().y,
                     glm::dvec2(t[0], t[3]) + 0.5 * across + (size().y - 0.5) * down,
                     glm::dmat2(across, -down), GDALGetProjectionRef(dataset_.get())};
  }

  /// The window and the result have row 0 at the bottom.
  [[nodiscard]] Grid<Rgba> read(const Window& window) const {
    if (!has_colour()) fail("{}: the image has no colour, so it holds no encoded heights.", path_);
    Grid<Rgba> pixels(window.width, window.height, Rgba{0, 0, 0, 255});
    if (GDALDatasetRasterIO(dataset_.get(), GF_Read, window.x, size().y - window.y - window.height,
                            window.width, window.height, &pixels(0, window.height - 1),
                            window.width, window.height, GDT_Byte, std::min(bands(), 4), nullptr, 4,
                            -4 * window.width, 1) != CE_None) {
      fail("{}: cannot read its pixels: {}.", path_, session_.error());
    }
    // PNG optimisers give a palette to tiles with few heights.
    if (GDALColorTableH colours = palette()) {
      for (Rgba& pixel : pixels.values()) {
        const GDALColorEntry* entry = GDALGetColorEntry(colours, pixel[0]);
        pixel = entry == nullptr
                    ? Rgba{}
                    : Rgba{static_cast<uint8_t>(entry->c1), static_cast<uint8_t>(entry->c2),
                           static_cast<uint8_t>(entry->c3), static_cast<uint8_t>(entry->c4)};
      }
    }
    return pixels;
  }

 private:
  [[nodiscard]] int bands() const { return GDALGetRasterCount(dataset_.get()); }
  [[nodiscard]] GDALColorTableH palette() const {
    return bands() == 1 ? GDALGetRasterColorTable(GDALGetRasterBand(dataset_.get(), 1)) : nullptr;
  }

  GdalSession session_;
  std::string path_;
  std::unique_ptr<void, decltype(&GDALClose)> dataset_;
};

/// The images of a raster, all of one size, by column and by row from the south.
struct ImageGrid {
  glm::ivec2 image_size{0};
  std::map<std::pair<int, int>, std::string> paths;
};

class RgbHeightmap final : public HeightmapFile {
 public:
  RgbHeightmap(ImageGrid images, RgbEncoding encoding, PixelGrid grid, const SourceOptions& options)
      : HeightmapFile(std::move(grid),
                      encoding == RgbEncoding::mapbox ? "Terrain-RGB" : "Terrarium", {}, options),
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
      for (const auto& [red, green, blue, alpha] : pixels.row(y)) {
        // Black is deeper than any sea, and is what tilers pad with.
        const bool is_void = alpha == 0 || (red | green | blue) == 0;
        *to++ =
            is_void ? NAN : static_cast<float>(decode_rgb_height({red, green, blue}, encoding_));
      }
    }
  }

  ImageGrid images_;
  RgbEncoding encoding_;
};

/// The entries of a folder that are named by a number, with or without an extension.
std::map<int, std::filesystem::path> numbered_entries(const std::filesystem::path& folder) {
  std::map<int, std::filesystem::path> entries;
  std::error_code not_a_folder;
  for (const auto& entry : std::filesystem::directory_iterator(folder, not_a_folder)) {
    const std::string extension = lower_case(entry.path().extension().string());
    if (!extension.empty() && extension != ".png" && extension != ".webp" &&
        extension != ".pngraw") {
      continue;
    }
    const std::string stem = entry.path().stem().string();
    int number = -1;
    const auto [end, error] = std::from_chars(stem.data(), stem.data() + stem.size(), number);
    if (end == stem.data() + stem.size() && number >= 0) entries[number] = entry.path();
  }
  return entries;
}

/// Real heights have a red of 0 to 2 in one encoding, and 84 to 163 in the other.
RgbEncoding detect_encoding(const ImageGrid& images, const std::string& folder) {
  for (const auto& [place, path] : images.paths) {
    const ColourImage image(path);
    const Grid<Rgba> pixels = image.read({0, 0, image.size().x, image.size().y});
    int low = 255;
    int high = -1;
    for (const auto& [red, green, blue, alpha] : pixels.values()) {
      if (alpha == 0 || (red | green | blue) == 0) continue;
      low = std::min<int>(low, red);
      high = std::max<int>(high, red);
    }
    if (high < 0) continue;
    if (high <= 2) return RgbEncoding::mapbox;
    if (low >= 84 && high <= 163) return RgbEncoding::terrarium;
    break;
  }
  fail("{}: its tiles do not look like encoded heights. If they are, give --rgb-encoding.", folder);
}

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
      ImageGrid{size, {{{0, 0}, path}}},
      options.heightmap.rgb_encoding.value_or(RgbEncoding::mapbox),
      declared ? *declared : unplaced_grid(path, size.x, size.y, options, summary), options);
}

std::unique_ptr<RasterFile> open_rgb_tiles(const std::string& folder, const SourceOptions& options,
                                           Summary& summary) {
  const std::map<int, std::filesystem::path> zooms = numbered_entries(folder);
  if (zooms.empty() || zooms.rbegin()->first > 30) return nullptr;
  const auto& [zoom, zoom_folder] = *zooms.rbegin();
  std::vector<std::pair<glm::ivec2, std::string>> tiles;
  glm::ivec2 first(1 << zoom);
  glm::ivec2 last(0);
  for (const auto& [x, column] : numbered_entries(zoom_folder)) {
    for (const auto& [y, file] : numbered_entries(column)) {
      if (std::max(x, y) >= 1 << zoom) fail("{}: zoom {} has no such tile.", file.string(), zoom);
      tiles.emplace_back(glm::ivec2(x, (1 << zoom) - 1 - y), file.string());
      first = glm::min(first, tiles.back().first);
      last = glm::max(last, tiles.back().first);
    }
  }
  if (tiles.empty()) return nullptr;
  record_search(folder + '/');
  record_file(zoom_folder.string());

  ImageGrid images{ColourImage(tiles[0].second).size(), {}};
  for (auto& [tile, path] : tiles) images.paths[{tile.x - first.x, tile.y - first.y}] = path;
  const std::optional<RgbEncoding> given = options.heightmap.rgb_encoding;
  const RgbEncoding encoding = given ? *given : detect_encoding(images, folder);
  summary.note(fmt::format("{}: zoom {} was read as {} tiles, with y counted from the north.",
                           folder, zoom, encoding == RgbEncoding::mapbox ? "mapbox" : "terrarium"));
  PixelGrid grid = web_mercator_grid(zoom, first, last, images.image_size, folder);
  return std::make_unique<RgbHeightmap>(std::move(images), encoding, std::move(grid), options);
}

}  // namespace talus
