#include "sources/text_grid/grid_dataset.h"

#include <gdal_pam.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>

#include "core/fail.h"
#include "inputs/crs/transformation_pool.h"
#include "inputs/gdal/gdal_session.h"

namespace talus {
namespace {

class SharedGrid {
 public:
  SharedGrid(GridSource text, TextGrid opened)
      : file(std::move(text)), grid(std::move(opened)), heights_(grid.parsed) {}

  /// The heights that opening the file left, for the first dataset only.
  [[nodiscard]] std::shared_ptr<const ParsedHeights> take_parsed() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(grid.parsed, nullptr);
  }

  [[nodiscard]] std::shared_ptr<const ParsedHeights> heights() {
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    if (auto held = heights_.lock()) return held;
    try {
      auto parsed = std::make_shared<const ParsedHeights>(
          file, grid.parse, grid.shape.cells() <= ParsedHeights::most_in_memory);
      if (parsed->shape() != grid.shape)
        fail("{}: changed while it was being read. Run the job again.", file.path);
      heights_ = parsed;
      return parsed;
    } catch (const Error&) {
      // The other threads need not parse it again to learn this.
      failure_ = std::current_exception();
      throw;
    }
  }

  GridSource file;
  TextGrid grid;

 private:
  std::mutex mutex_;
  std::weak_ptr<const ParsedHeights> heights_;
  std::exception_ptr failure_;
};

/// Its base class gives what an .aux.xml file beside the grid says.
class TextBand final : public GDALPamRasterBand {
 public:
  explicit TextBand(std::shared_ptr<SharedGrid> shared)
      : shared_(std::move(shared)), heights_(shared_->take_parsed()) {
    eDataType = GDT_Float32;
    nBlockXSize = static_cast<int>(std::min<int64_t>(shared_->grid.shape.width, 256));
    nBlockYSize = 1;
  }

  double GetNoDataValue(int* is_declared) override {
    int beside = 0;
    const double value = GDALPamRasterBand::GetNoDataValue(&beside);
    if (is_declared != nullptr) *is_declared = int{beside != 0 || shared_->grid.declares_voids};
    return beside != 0 ? value : std::nan("");
  }
  double GetScale(int* is_declared) override {
    return GDALPamRasterBand::GetScale(is_declared) * shared_->grid.scale;
  }
  const char* GetUnitType() override {
    const std::string& unit = shared_->grid.unit;
    return unit.empty() ? GDALPamRasterBand::GetUnitType() : unit.c_str();
  }

 private:
  /// No block of GDAL's is locked here, so an Error can pass through to the reader.
  CPLErr IRasterIO(GDALRWFlag way, int x, int y, int width, int height, void* buffer,
                   int buffer_width, int buffer_height, GDALDataType type, GSpacing pixel_bytes,
                   GSpacing row_bytes, GDALRasterIOExtraArg* extra) override {
    if (!heights_) heights_ = shared_->heights();
    if (way != GF_Read || width != buffer_width || height != buffer_height) {
      return GDALPamRasterBand::IRasterIO(way, x, y, width, height, buffer, buffer_width,
                                          buffer_height, type, pixel_bytes, row_bytes, extra);
    }
    for (int row = 0; row < height; ++row) {
      GDALCopyWords(at(x, y + row), GDT_Float32, sizeof(float),
                    static_cast<char*>(buffer) + row * row_bytes, type,
                    static_cast<int>(pixel_bytes), width);
    }
    heights_->release_pages();
    return CE_None;
  }

  CPLErr IReadBlock(int column, int row, void* block) override {
    try {
      if (!heights_) heights_ = shared_->heights();
    } catch (const Error& error) {
      CPLError(CE_Failure, CPLE_AppDefined, "%s", error.what());
      return CE_Failure;
    }
    const int x = column * nBlockXSize;
    std::copy_n(at(x, row), std::min(nBlockXSize, nRasterXSize - x), static_cast<float*>(block));
    return CE_None;
  }

  [[nodiscard]] const float* at(int x, int y) const {
    return &heights_->values()[int64_t{y} * nRasterXSize + x];
  }

  std::shared_ptr<SharedGrid> shared_;
  std::shared_ptr<const ParsedHeights> heights_;
};

class TextDataset final : public GDALPamDataset {
 public:
  explicit TextDataset(const std::shared_ptr<SharedGrid>& shared) : shared_(shared) {
    nRasterXSize = static_cast<int>(shared->grid.shape.width);
    nRasterYSize = static_cast<int>(shared->grid.shape.height);
    format_.SetDescription(shared->grid.format.c_str());
    poDriver = &format_;
    SetBand(1, new TextBand(shared));
    SetDescription(shared->file.path.c_str());
    GDALPamDataset::TryLoadXML();
    nPamFlags |= GPF_NOSAVE;
  }
  TextDataset(const TextDataset&) = delete;
  TextDataset& operator=(const TextDataset&) = delete;
  ~TextDataset() override { poDriver = nullptr; }

  CPLErr GetGeoTransform(double* transform) override {
    const TextGrid& grid = shared_->grid;
    const glm::dvec2 corner = grid.shape.corner / grid.positions_per_unit;
    const glm::dvec2 step = grid.shape.step / grid.positions_per_unit;
    std::ranges::copy(std::array{corner.x, step.x, 0.0, corner.y, 0.0, -step.y}, transform);
    return CE_None;
  }

  const OGRSpatialReference* GetSpatialRef() const override {
    const OGRSpatialReference* beside = GDALPamDataset::GetSpatialRef();
    if (beside != nullptr || shared_->grid.crs.empty()) return beside;
    crs_ = parse_crs(shared_->grid.crs);
    return &crs_;
  }

 private:
  std::shared_ptr<SharedGrid> shared_;
  /// Only names the format, and is never registered.
  GDALDriver format_;
  mutable OGRSpatialReference crs_;
};

}  // namespace

DatasetMaker datasets_of(GridSource file, TextGrid grid) {
  return [shared = std::make_shared<SharedGrid>(std::move(file), std::move(grid))] {
    const GdalSession session;
    return new TextDataset(shared);
  };
}

}  // namespace talus
