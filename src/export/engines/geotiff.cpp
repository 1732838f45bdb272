#include "export/engines/geotiff.h"

#include <gdal_priv.h>

#include <array>
#include <cmath>
#include <exception>

#include "archive/staged_output.h"
#include "core/fail.h"
#include "core/progress.h"
#include "export/targets.h"
#include "inputs/gdal/gdal_session.h"
#include "inputs/gdal/watched_files.h"
#include "schedule/parallel.h"

namespace talus {
namespace {

/// Reads the archive as GDAL asks for it, so that no whole copy is ever made.
class HeightfieldBand final : public GDALRasterBand {
 public:
  /// Exceptions must not pass through GDAL, so they are left in `failure`.
  HeightfieldBand(const BlockReader& ground, const RunOptions& run, std::exception_ptr& failure)
      : ground_(ground), run_(run), failure_(failure) {
    eDataType = GDT_Float32;
    nBlockXSize = 2 * height_tile_quads;
    nBlockYSize = 2 * height_tile_quads;
  }

  double GetNoDataValue(int* has_one) override {
    if (has_one != nullptr) *has_one = TRUE;
    return NAN;
  }
  const char* GetUnitType() override { return "metre"; }

 private:
  CPLErr IReadBlock(int column, int row, void* pixels) override {
    const int north = nRasterYSize - row * nBlockYSize;
    const int rows = std::min(nBlockYSize, north);
    try {
      const SampleBlock block =
          ground_.read({{column * nBlockXSize, north - rows}, {nBlockXSize, rows}}, nullptr, run_);
      auto* to = static_cast<float*>(pixels);
      for (int y = rows - 1; y >= 0; --y) {
        to = std::ranges::transform(
                 block.heights.row(y), block.gaps.row(y), to,
                 [](float height, uint8_t gap) { return gap != 0 ? NAN : height; })
                 .out;
      }
      return CE_None;
    } catch (...) {
      failure_ = std::current_exception();
      return CE_Failure;
    }
  }

  const BlockReader& ground_;
  const RunOptions& run_;
  std::exception_ptr& failure_;
};

class HeightfieldDataset final : public GDALDataset {
 public:
  HeightfieldDataset(const BlockReader& ground, const RunOptions& run, std::exception_ptr& failure)
      : grid_(ground.grid()) {
    nRasterXSize = grid_.size.x;
    nRasterYSize = grid_.size.y;
    SetBand(1, new HeightfieldBand(ground, run, failure));
    const TerrainTable& table = ground.store()->table();
    if (!table.crs.empty()) crs_.importFromWkt(table.crs.c_str());
    crs_.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
    GDALDataset::SetMetadataItem("TIFFTAG_SOFTWARE", std::string(generator_name).c_str(), "");
    if (const std::string& datum = table.layers.at(Layer::height).vertical_datum; !datum.empty())
      GDALDataset::SetMetadataItem("VERTICAL_DATUM", datum.c_str(), "");
  }

  /// It names the outer corner of the first pixel, half a spacing from the sample.
  CPLErr GetGeoTransform(double* transform) override {
    const glm::dvec2 sample = grid_.position({0, grid_.size.y - 1});
    const glm::dvec2 step = grid_.spacing;
    std::ranges::copy(
        std::array{sample.x - step.x / 2, step.x, 0.0, sample.y + step.y / 2, 0.0, -step.y},
        transform);
    return CE_None;
  }
  [[nodiscard]] const OGRSpatialReference* GetSpatialRef() const override {
    return crs_.IsEmpty() ? nullptr : &crs_;
  }

 private:
  HeightfieldLayout grid_;
  OGRSpatialReference crs_;
};

}  // namespace

void write_geotiff(const BlockReader& ground, const std::filesystem::path& output,
                   const RunOptions& run) {
  StagedFile staged(output, export_job(ExportTarget::geotiff), run.force);
  const GdalOutput file(staged.path(), output.string());
  const GdalSession gdal;
  fit_gdal_cache(run.memory);
  std::exception_ptr failure;
  HeightfieldDataset source(ground, run, failure);
  const std::string threads = fmt::format("NUM_THREADS={}", worker_count(run));
  const std::array<const char*, 7> options{
      "COMPRESS=DEFLATE", "PREDICTOR=YES",      "LEVEL=3",
      "BIGTIFF=IF_SAFER", "RESAMPLING=AVERAGE", threads.c_str()};
  struct Watch {
    Progress progress;
    std::exception_ptr& failure;
    double done = 0;
  } watch{{run, "geotiff", 1}, failure};
  const auto report = [](double done, const char* /*message*/, void* data) {
    Watch& seen = *static_cast<Watch*>(data);
    try {
      seen.progress.advance(done - std::exchange(seen.done, done));
      return TRUE;
    } catch (...) {
      seen.failure = std::current_exception();
      return FALSE;
    }
  };
  GDALDatasetH copy = GDALCreateCopy(GDALGetDriverByName("COG"), file.name(), &source, FALSE,
                                     options.data(), report, &watch);
  if (copy != nullptr) GDALClose(copy);
  if (failure) std::rethrow_exception(failure);
  file.check();
  if (copy == nullptr || gdal.failed()) {
    fail("{}: cannot write it: {}.", output.string(), gdal.error());
  }
  staged.publish();
}

}  // namespace talus
