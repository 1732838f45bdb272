#include "sources/heightmap/colour_image.h"

#include <gdal.h>

#include <algorithm>

#include "core/fail.h"
#include "inputs/files/dataset_recording.h"
#include "inputs/files/side_files.h"

namespace talus {
namespace {

GDALColorTableH palette_of(GDALDatasetH image) {
  return GDALGetRasterCount(image) == 1 ? GDALGetRasterColorTable(GDALGetRasterBand(image, 1))
                                        : nullptr;
}

/// The one colour that a PNG with no alpha band declares to be transparent.
std::optional<Rgba> transparent_colour(GDALDatasetH image) {
  if (GDALGetRasterCount(image) != 3) return std::nullopt;
  Rgba colour{0, 0, 0, 255};
  for (int i = 0; i < 3; ++i) {
    int is_declared = 0;
    const double value = GDALGetRasterNoDataValue(GDALGetRasterBand(image, i + 1), &is_declared);
    if (is_declared == 0 || !(value >= 0 && value <= 255)) return std::nullopt;
    colour[i] = static_cast<uint8_t>(value);
  }
  return colour;
}

}  // namespace

ColourImage::ColourImage(std::string path) : path_(std::move(path)) {
  GDALDatasetH dataset =
      GDALOpenEx(path_.c_str(), GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, nullptr, nullptr, nullptr);
  if (dataset == nullptr) fail("{}: cannot read it as an image: {}.", path_, session_.error());
  dataset_ = std::shared_ptr<void>(dataset, GDALClose);
}

void ColourImage::record() const { record_dataset(dataset_.get()); }

glm::ivec2 ColourImage::size() const {
  return {GDALGetRasterXSize(dataset_.get()), GDALGetRasterYSize(dataset_.get())};
}

bool ColourImage::has_colour() const {
  return GDALGetRasterCount(dataset_.get()) >= 3 || palette_of(dataset_.get()) != nullptr;
}

std::optional<PixelGrid> ColourImage::declared_grid() const {
  const std::optional<std::array<double, 6>> transform = geo_transform_of(dataset_.get(), path_);
  if (!transform) return std::nullopt;
  const std::array<double, 6>& t = *transform;
  const glm::dvec2 across(t[1], t[4]);
  const glm::dvec2 down(t[2], t[5]);
  return PixelGrid{size().x, size().y,
                   glm::dvec2(t[0], t[3]) + 0.5 * across + (size().y - 0.5) * down,
                   glm::dmat2(across, -down), GDALGetProjectionRef(dataset_.get())};
}

Grid<Rgba> ColourImage::read(const Window& window) const {
  if (!has_colour()) fail("{}: the image has no colour, so it holds no encoded heights.", path_);
  Grid<Rgba> pixels(window.width, window.height, Rgba{0, 0, 0, 255});
  const int bands = std::min(GDALGetRasterCount(dataset_.get()), 4);
  if (GDALDatasetRasterIO(dataset_.get(), GF_Read, window.x, size().y - window.y - window.height,
                          window.width, window.height, &pixels(0, window.height - 1), window.width,
                          window.height, GDT_Byte, bands, nullptr, 4, -4 * window.width,
                          1) != CE_None) {
    fail("{}: cannot read its pixels: {}.", path_, session_.error());
  }
  // PNG optimisers give a palette to tiles with few heights.
  if (GDALColorTableH colours = palette_of(dataset_.get())) {
    for (Rgba& pixel : pixels.values()) {
      const GDALColorEntry* entry = GDALGetColorEntry(colours, pixel[0]);
      pixel = entry == nullptr
                  ? Rgba{}
                  : Rgba{static_cast<uint8_t>(entry->c1), static_cast<uint8_t>(entry->c2),
                         static_cast<uint8_t>(entry->c3), static_cast<uint8_t>(entry->c4)};
    }
  }
  if (const std::optional<Rgba> colour = transparent_colour(dataset_.get()))
    std::ranges::replace(pixels.values(), *colour, Rgba{});
  return pixels;
}

}  // namespace talus
