#include "sources/raster/band_layout.h"

#include <gdal_priv.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "core/fail.h"
#include "inputs/files/unreadable.h"
#include "inputs/gdal/gdal_session.h"

namespace talus {
namespace {

constexpr auto picture_drivers =
    std::to_array<std::string_view>({"BMP", "GIF", "JPEG", "PNG", "PNM", "TGA", "WEBP"});

/// Throws an Error unless `is_grey` holds for each pixel that is not transparent. It is given the
/// pixel's first `count` bands.
template <class IsGrey>
void require_grey(GDALDataset& dataset, int count, std::optional<int> alpha,
                  const std::string& path, IsGrey is_grey) {
  const GdalSession session;
  std::vector<int> bands{1, 2, 3};
  bands.resize(count);
  if (alpha) bands.push_back(*alpha);
  const int stride = static_cast<int>(bands.size());
  constexpr int longest_run = 1 << 16;
  constexpr int bytes = sizeof(float);
  std::vector<float> run;
  for (int y = 0; y < dataset.GetRasterYSize(); ++y) {
    for (int x = 0, width = 0; x < dataset.GetRasterXSize(); x += width) {
      width = std::min(longest_run, dataset.GetRasterXSize() - x);
      run.resize(width * stride);
      if (dataset.RasterIO(GF_Read, x, y, width, 1, run.data(), width, 1, GDT_Float32, stride,
                           bands.data(), stride * bytes, 0, bytes, nullptr) != CE_None) {
        fail_unreadable(path, path, "a raster", session.error());
      }
      for (size_t i = 0; i < run.size(); i += stride) {
        if (is_grey(&run[i]) || (alpha && run[i + count] == 0)) continue;
        fail(
            "{}: is a colour image, not a grid of heights. If its colours encode heights, say how "
            "with --rgb-encoding mapbox|terrarium|gsi; otherwise use the elevation file that it "
            "was made from.",
            path);
      }
    }
  }
}

/// A palette may have colours that no pixel uses.
std::vector<float> greys_of_palette(GDALDataset& dataset, std::optional<int> alpha,
                                    const std::string& path) {
  GDALRasterBand& band = *dataset.GetRasterBand(1);
  int has_nodata = 0;
  const double nodata = band.GetNoDataValue(&has_nodata);
  std::vector<float> greys(256, NAN);
  std::array<bool, 256> is_coloured{};
  for (int i = 0; i < std::ssize(greys); ++i) {
    const GDALColorEntry* entry = band.GetColorTable()->GetColorEntry(i);
    if (entry == nullptr || entry->c4 == 0 || (has_nodata != 0 && i == nodata)) continue;
    greys[i] = entry->c1;
    is_coloured[i] = entry->c1 != entry->c2 || entry->c1 != entry->c3;
  }
  if (std::ranges::count(is_coloured, true) > 0) {
    require_grey(dataset, 1, alpha, path,
                 [&](const float* pixel) { return !is_coloured[static_cast<size_t>(*pixel)]; });
  }
  return greys;
}

double white_of(GDALRasterBand& band) {
  const GDALDataType type = band.GetRasterDataType();
  if (GDALDataTypeIsFloating(type) != 0) return 1;
  const char* declared = band.GetMetadataItem("NBITS", "IMAGE_STRUCTURE");
  const int bits =
      declared != nullptr ? static_cast<int>(CPLAtof(declared)) : GDALGetDataTypeSizeBits(type);
  return std::ldexp(1, bits - GDALDataTypeIsSigned(type)) - 1;
}

/// Lossy formats store brightness and tint, so their greys come back a little off.
bool is_lossy(GDALDataset& dataset) {
  const char* compression = dataset.GetMetadataItem("COMPRESSION", "IMAGE_STRUCTURE");
  const std::string names =
      std::string(dataset.GetDriverName()) + (compression != nullptr ? compression : "");
  return names.find("JPEG") != std::string::npos || names.find("WEBP") != std::string::npos;
}

}  // namespace

BandLayout band_layout(GDALDataset& dataset, const std::string& path) {
  GDALRasterBand& band = *dataset.GetRasterBand(1);
  const GDALDataType type = band.GetRasterDataType();
  if (GDALDataTypeIsComplex(type) != 0) fail("{}: holds complex numbers, not heights.", path);

  BandLayout layout;
  const int count = dataset.GetRasterCount();
  for (int number = 2; number <= count; ++number) {
    if (dataset.GetRasterBand(number)->GetColorInterpretation() == GCI_AlphaBand)
      layout.alpha = number;
  }
  const bool is_rgb =
      count >= 3 && (band.GetColorInterpretation() == GCI_RedBand || type == GDT_Byte);
  const bool has_palette = !is_rgb && band.GetColorTable() != nullptr && type == GDT_Byte;
  if (is_rgb) {
    const float tint = is_lossy(dataset) ? 3 : 0;
    require_grey(dataset, 3, layout.alpha, path, [tint](const float* rgb) {
      return !(std::max(std::abs(rgb[0] - rgb[1]), std::abs(rgb[0] - rgb[2])) > tint);
    });
  }
  if (has_palette) layout.palette = greys_of_palette(dataset, layout.alpha, path);
  layout.white = has_palette ? 255 : white_of(band);
  layout.is_picture =
      is_rgb || has_palette || std::ranges::count(picture_drivers, dataset.GetDriverName()) > 0;
  layout.has_other_bands = count > (is_rgb ? 3 : 1) + (layout.alpha ? 1 : 0);
  return layout;
}

}  // namespace talus
