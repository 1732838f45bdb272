#include "inputs/downloads/glance.h"

#include <cpl_conv.h>
#include <gdal.h>

#include <array>
#include <cmath>
#include <memory>

#include "core/text.h"
#include "inputs/gdal/gdal_session.h"
#include "inputs/text/word_lists.h"

namespace talus {
namespace {

Glance::Samples samples_of(GDALDatasetH dataset) {
  GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
  const bool is_bytes = GDALGetRasterDataType(band) == GDT_Byte;
  if (GDALGetRasterCount(dataset) >= 3 &&
      (is_bytes || GDALGetRasterColorInterpretation(band) == GCI_RedBand)) {
    return Glance::Samples::colours;
  }
  if (!is_bytes) return Glance::Samples::wider;
  return GDALGetRasterColorTable(band) != nullptr ? Glance::Samples::colours
                                                  : Glance::Samples::bytes;
}

}  // namespace

Glance glance_at(const std::string& path) {
  if (is_one_of(lower_case(CPLGetExtension(path.c_str())), "xyz csv tsv txt dat xml gz")) return {};
  const GdalSession quiet;
  const std::unique_ptr<void, void (*)(GDALDatasetH)> dataset(
      GDALOpenEx(path.c_str(), GDAL_OF_RASTER, nullptr, nullptr, nullptr),
      [](GDALDatasetH opened) { GDALClose(opened); });
  if (!dataset || GDALGetRasterCount(dataset.get()) == 0) return {};
  Glance glance{samples_of(dataset.get())};
  std::array<double, 6> t{};
  if (GDALGetGeoTransform(dataset.get(), t.data()) != CE_None) return glance;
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
