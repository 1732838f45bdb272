#include "inputs/downloads/glance.h"

#include <cpl_conv.h>
#include <gdal.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <vector>

#include "core/text.h"
#include "inputs/gdal/gdal_session.h"
#include "inputs/text/word_lists.h"

namespace talus {
namespace {

/// Whether some evenly spread rows are grey, as far as JPEG keeps them so. Without a palette, the
/// picture must have three bands.
bool looks_grey(GDALDatasetH picture, GDALColorTableH palette) {
  constexpr int rows = 16;
  constexpr int tint = 3;
  using Pixel = std::array<int, 3>;
  const int width = GDALGetRasterXSize(picture);
  const int height = GDALGetRasterYSize(picture);
  std::vector<Pixel> row(std::min(width, 1024));
  const int count = static_cast<int>(row.size());
  for (int y = 0; y < height; y += height / rows + 1) {
    if (GDALDatasetRasterIO(picture, GF_Read, 0, y, width, 1, row.data(), count, 1, GDT_Int32,
                            palette != nullptr ? 1 : 3, nullptr, sizeof(Pixel), 0,
                            sizeof(int)) != CE_None) {
      return false;
    }
    for (Pixel pixel : row) {
      if (const GDALColorEntry* entry =
              palette != nullptr ? GDALGetColorEntry(palette, pixel[0]) : nullptr) {
        pixel = {entry->c1, entry->c2, entry->c3};
      }
      if (std::ranges::max(pixel) - std::ranges::min(pixel) > tint) return false;
    }
  }
  return true;
}

Glance::Samples samples_of(GDALDatasetH dataset, bool is_picture) {
  GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
  const bool is_bytes = GDALGetRasterDataType(band) == GDT_Byte;
  const bool is_rgb = GDALGetRasterCount(dataset) >= 3 &&
                      (is_bytes || GDALGetRasterColorInterpretation(band) == GCI_RedBand);
  GDALColorTableH palette = is_bytes && !is_rgb ? GDALGetRasterColorTable(band) : nullptr;
  if ((is_rgb || palette != nullptr) && !(is_picture && looks_grey(dataset, palette)))
    return Glance::Samples::colours;
  return is_bytes ? Glance::Samples::bytes : Glance::Samples::wider;
}

}  // namespace

Glance glance_at(const std::string& path) {
  if (is_one_of(lower_case(CPLGetExtension(path.c_str())), "xyz csv tsv txt dat xml gz"))
    return {Glance::Samples::text};
  const GdalSession quiet;
  const std::unique_ptr<void, void (*)(GDALDatasetH)> dataset(
      GDALOpenEx(path.c_str(), GDAL_OF_RASTER, nullptr, nullptr, nullptr),
      [](GDALDatasetH opened) { GDALClose(opened); });
  if (!dataset || GDALGetRasterCount(dataset.get()) == 0) return {};
  Glance glance{samples_of(dataset.get(), has_picture_name(path))};
  constexpr std::array<double, 6> nowhere{0, 1, 0, 0, 0, 1};
  std::array<double, 6> t{};
  if (GDALGetGeoTransform(dataset.get(), t.data()) != CE_None || t == nowhere) return glance;
  glance.pixel_side = std::hypot(t[1], t[4]);
  for (const int x : {0, GDALGetRasterXSize(dataset.get())}) {
    for (const int y : {0, GDALGetRasterYSize(dataset.get())})
      glance.box.add({t[0] + x * t[1] + y * t[2], t[3] + x * t[4] + y * t[5]});
  }
  return glance;
}

bool has_picture_name(const std::string& path) {
  return is_one_of(lower_case(CPLGetExtension(path.c_str())), "png jpg jpeg webp bmp tga dds gif");
}

}  // namespace talus
