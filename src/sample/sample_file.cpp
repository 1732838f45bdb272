#include "sample/sample_file.h"

#include <cpl_error.h>
#include <gdal.h>
#include <ogr_srs_api.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "archive/staged_output.h"
#include "core/fail.h"
#include "core/option_table.h"
#include "core/progress.h"
#include "inputs/gdal/gdal_session.h"
#include "inputs/gdal/watched_files.h"
#include "sample/landscape.h"
#include "schedule/parallel.h"

namespace talus {
namespace {

constexpr int sample_block = 256;

using SampleFile = std::unique_ptr<void, decltype(&GDALClose)>;

SampleFile create_sample_file(const GdalOutput& output, int size) {
  const std::array<const char*, 6> layout{"TILED=YES",   "COMPRESS=DEFLATE", "ZLEVEL=1",
                                          "PREDICTOR=3", "BIGTIFF=IF_SAFER", nullptr};
  SampleFile file(GDALCreate(GDALGetDriverByName("GTiff"), output.name(), size, size, 1,
                             GDT_Float32, const_cast<char**>(layout.data())),
                  GDALClose);
  if (!file) return file;
  const double pixel = landscape::side / size;
  std::array<double, 6> placement{500000, pixel, 0, 5200000, 0, -pixel};
  GDALSetGeoTransform(file.get(), placement.data());
  OGRSpatialReferenceH crs = OSRNewSpatialReference(nullptr);
  OSRImportFromEPSG(crs, 32633);
  GDALSetSpatialRef(file.get(), crs);
  OSRRelease(crs);
  GDALSetMetadataItem(file.get(), "TIFFTAG_SOFTWARE", std::string(generator_name).c_str(), nullptr);
  GDALSetRasterUnitType(GDALGetRasterBand(file.get(), 1), "m");
  return file;
}

/// One block of the file, north row first. Pixels beyond the raster are zero.
Grid<float> sample_heights(const Grid<float>& eroded, int size, glm::ivec2 block) {
  const glm::ivec2 first = block * sample_block;
  Grid<float> heights(sample_block, sample_block);
  for (int y = 0; y < std::min(sample_block, size - first.y); ++y) {
    for (int x = 0; x < std::min(sample_block, size - first.x); ++x) {
      const glm::dvec2 position((first.x + x + 0.5) / size, 1 - (first.y + y + 0.5) / size);
      // Steps of 4 mm halve the file.
      heights(x, y) =
          std::floor(landscape::height_at(eroded, position, landscape::side / size) * 256) / 256;
    }
  }
  return heights;
}

}  // namespace

Summary write_sample(const std::filesystem::path& output, const SampleOptions& options,
                     const RunOptions& run) {
  const int size = options.size;
  check_ranges(options);
  StagedFile staged(output, "sample", run.force);
  const Grid<float> eroded = landscape::erode(size, run);

  const GdalSession gdal;
  const GdalOutput checked(staged.path(), output.string());
  SampleFile file = create_sample_file(checked, size);
  const auto check = [&](bool written) {
    checked.check();
    if (!written || gdal.failed())
      fail("{}: cannot be written: {}.", output.string(), gdal.error());
  };
  check(file != nullptr);

  const int blocks = (size + sample_block - 1) / sample_block;
  Progress progress(run, "Generating", blocks);
  float highest = landscape::lake_level;
  std::vector<Grid<float>> row(blocks);
  for (int y = 0; y < blocks; ++y) {
    parallel_for(row.size(), run, [&](size_t x) { row[x] = sample_heights(eroded, size, {x, y}); });
    for (int x = 0; x < blocks; ++x) {
      highest = std::max(highest, std::ranges::max(row[x].values()));
      check(GDALWriteBlock(GDALGetRasterBand(file.get(), 1), x, y, row[x].values().data()) ==
            CE_None);
    }
    progress.advance();
  }
  file.reset();
  check(true);
  staged.publish();

  Summary summary;
  summary.set("output", output.string());
  summary.set("size", size);
  summary.set("crs", std::string("EPSG:32633"));
  summary.set("pixel_m", landscape::side / size);
  summary.set("lake_level_m", double{landscape::lake_level});
  summary.set("highest_m", double{highest});
  return summary;
}

}  // namespace talus
