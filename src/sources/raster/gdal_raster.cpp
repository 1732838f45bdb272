#include <gdal_priv.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.h"
#include "inputs/files/dataset_recording.h"
#include "inputs/files/unreadable.h"
#include "inputs/files/vrt_parts.h"
#include "inputs/gdal/gdal_session.h"
#include "sources/heightmap/heightmap.h"
#include "sources/heightmap/heightmap_file.h"
#include "sources/raster/band_layout.h"
#include "sources/raster/dataset_pool.h"
#include "sources/raster/declared_heights.h"
#include "sources/raster/declared_place.h"
#include "sources/raster/missing_scale.h"
#include "sources/raster/raster_file.h"
#include "sources/raster/void_markers.h"
#include "sources/raster/vrt_gaps.h"
#include "sources/text_grid/text_grid.h"

namespace talus {
namespace {

void warn_of_finer_grids(GDALDataset& dataset, const std::string& path, Summary& summary) {
  // GDAL gives their resolution even where it cannot read them.
  if (dataset.GetMetadataItem("HAS_SUPERGRIDS") == nullptr &&
      dataset.GetMetadataItem("MIN_RESOLUTION_X") == nullptr)
    return;
  summary.warn(path +
               ": only this BAG's coarse grid was read, and not its finer grids. To use them, "
               "make one raster of them with `gdal_translate -oo MODE=RESAMPLED_GRID`.");
}

class GdalRaster final : public RasterFile {
 public:
  GdalRaster(std::string path, const SourceOptions& options, Summary& summary, DatasetMaker make)
      : path_(std::move(path)), address_(path_), make_(std::move(make)) {
    const GdalSession session;
    try {
      if (lease()->GetRasterCount() == 0) {
        address_ = grid_of_heights(*lease(), path_, summary);
        DatasetLease::close_idle(this);
      }
      read_declarations(*lease(), options, summary);
      if (place_.is_netcdf_order) DatasetLease::close_idle(this);
    } catch (...) {
      DatasetLease::close_idle(this);
      throw;
    }
  }
  GdalRaster(const GdalRaster&) = delete;
  GdalRaster& operator=(const GdalRaster&) = delete;
  ~GdalRaster() override { DatasetLease::close_idle(this); }

  [[nodiscard]] const PixelGrid& grid() const override { return place_.grid; }
  [[nodiscard]] std::string format() const override { return format_; }
  [[nodiscard]] std::vector<RasterPart> parts() const override { return parts_; }
  [[nodiscard]] std::optional<Shades> shades() const override { return shades_; }

  [[nodiscard]] Grid<float> read(const Window& window) const override {
    if (window.empty()) return {};
    const bool fits_float = type_ == GDT_Float32 || GDALGetDataTypeSizeBytes(type_) <= 2;
    return fits_float ? read_heights<float>(window) : read_heights<double>(window);
  }

  void report(Summary& summary) const override { markers_->report(path_, summary); }

 private:
  enum class Band : uint8_t { heights, mask, alpha };

  [[nodiscard]] DatasetLease lease() const {
    std::optional<CPLConfigOptionSetter> rows_as_stored;
    if (place_.is_netcdf_order) rows_as_stored.emplace("GDAL_NETCDF_BOTTOMUP", "NO", false);
    return {this, address_, make_};
  }

  void read_declarations(GDALDataset& dataset, const SourceOptions& options, Summary& summary) {
    if (dataset.GetRasterCount() == 0) fail("{}: has no band of heights.", path_);
    layout_ = band_layout(dataset, path_);
    if (layout_.has_other_bands)
      summary.note("Where a raster has several bands, the first is taken as the heights.");
    warn_of_finer_grids(dataset, path_, summary);
    place_ = declared_place(dataset, path_, options, summary);
    read_storage(dataset, options);
    settle_scale(dataset, options, summary);
    record_files(dataset);
    format_ = fmt::format("{}, {}", dataset.GetDriverName(), GDALGetDataTypeName(type_));
  }

  void record_files(GDALDataset& dataset) {
    if (!EQUAL(dataset.GetDriverName(), "VRT")) return record_dataset(&dataset);
    std::set<std::string> placed;
    for (const VrtPart& part : vrt_parts(path_)) {
      const glm::ivec2 low = glm::floor(part.pixels.low);
      const glm::ivec2 end = glm::ceil(part.pixels.high);
      const int south = place_.north_first ? grid().height - end.y : low.y;
      parts_.push_back({part.name, {low.x, south, end.x - low.x, end.y - low.y}});
      placed.insert(part.name);
    }
    record_dataset(&dataset, placed);
  }

  void read_storage(GDALDataset& dataset, const SourceOptions& options) {
    GDALRasterBand& band = *dataset.GetRasterBand(1);
    type_ = band.GetRasterDataType();
    const char* pixel_type = band.GetMetadataItem("PIXELTYPE", "IMAGE_STRUCTURE");
    signed_bytes_ = type_ == GDT_Byte && pixel_type != nullptr && EQUAL(pixel_type, "SIGNEDBYTE");
    int declared = 0;
    const double nodata = band.GetNoDataValue(&declared);
    nodata_ = {declared != 0 && layout_.palette.empty() ? nodata : std::nan(""),
               options.nodata.value_or(std::nan(""))};
    has_mask_ = (band.GetMaskFlags() & (GMF_ALL_VALID | GMF_NODATA | GMF_ALPHA)) == 0;
    if (declared == 0 && EQUAL(dataset.GetDriverName(), "VRT")) gaps_.emplace(path_);

    int block_width = 0;
    int block_height = 0;
    band.GetBlockSize(&block_width, &block_height);
    constexpr uint64_t rows_in_use = 2048;
    widen_gdal_cache(uint64_t{1} * block_width * GDALGetDataTypeSizeBytes(type_) *
                     std::min(dataset.GetRasterCount(), 4) *
                     std::min<uint64_t>(rows_in_use + block_height, dataset.GetRasterYSize()));
  }

  void settle_scale(GDALDataset& dataset, SourceOptions options, Summary& summary) {
    const bool is_float = GDALDataTypeIsFloating(type_) != 0;
    const bool is_heightmap = layout_.is_picture || !place_.is_placed;
    const bool is_stretched = is_heightmap && options.heightmap.black_white;
    std::optional<HeightScale> declared;
    if (is_stretched) {
      options = with_white_at(layout_.white, options);
    } else {
      declared = declared_scale(dataset, grid().crs, path_, options, summary);
    }
    if (is_heightmap && !declared) shades_ = Shades{layout_.white, is_float, place_.is_placed};
    const HeightScale own = declared.value_or(HeightScale{});
    scale_ = {own.scale * options.z_scale, own.offset * options.z_scale + options.z_offset};
    if (!std::isnormal(scale_.scale) || !std::isfinite(scale_.offset)) {
      fail("{}: heights would be scaled by {} and moved by {}. Check --z-scale and --z-offset.",
           path_, scale_.scale, scale_.offset);
    }

    using Values = VoidMarkers::Values;
    const bool is_unsigned = GDALDataTypeIsSigned(type_) == 0;
    const bool uses_all_values = !is_float && (is_stretched || (is_heightmap && is_unsigned));
    markers_.emplace(uses_all_values ? Values::shades
                     : is_unsigned   ? Values::measured_unsigned
                                     : Values::measured,
                     scale_, grid());
  }

  template <class T>
  [[nodiscard]] Grid<T> read_stored(const Window& window, Band which) const {
    const GdalSession session;
    const DatasetLease dataset = lease();
    GDALRasterBand* band = dataset->GetRasterBand(which == Band::alpha ? *layout_.alpha : 1);
    if (band == nullptr)
      fail("{}: it changed while it was being read. Run the command again.", path_);
    if (gaps_ && which == Band::heights) VrtGaps::keep_voids_of_parts(*dataset);
    if (which == Band::mask) band = band->GetMaskBand();

    Window part = window;
    if (place_.north_first) part.y = grid().height - window.y - window.height;
    glm::vec<2, GSpacing> strides(sizeof(T), sizeof(T) * window.width);
    if (place_.is_transposed) {
      part = {part.y, part.x, part.height, part.width};
      std::swap(strides.x, strides.y);
    }
    constexpr GDALDataType type = sizeof(T) == 1   ? GDT_Byte
                                  : sizeof(T) == 4 ? GDT_Float32
                                                   : GDT_Float64;
    Grid<T> values(window.width, window.height);
    if (band->RasterIO(GF_Read, part.x, part.y, part.width, part.height, values.values().data(),
                       part.width, part.height, type, strides.x, strides.y, nullptr) != CE_None ||
        session.failed()) {
      fail_unreadable(path_, path_, "a raster", session.error());
    }
    if constexpr (std::is_floating_point_v<T>) {
      if (gaps_ && which == Band::heights) gaps_->mark(part, values);
    }
    for (int y = 0; place_.north_first && y < window.height / 2; ++y) {
      std::ranges::swap_ranges(values.row(y), values.row(window.height - 1 - y));
    }
    return values;
  }

  /// The stored values, with NaN for the voids that the file or the user declares.
  template <class T>
  [[nodiscard]] Grid<T> read_declared(const Window& window) const {
    constexpr T none = std::numeric_limits<T>::quiet_NaN();
    Grid<T> stored = read_stored<T>(window, Band::heights);
    const std::span<T> values = stored.values();
    if (signed_bytes_) {
      for (T& value : values) value -= value > 127 ? 256 : 0;
    } else if (!layout_.palette.empty()) {
      for (T& value : values)
        value = value >= 0 && value < 256 ? layout_.palette[static_cast<size_t>(value)] : none;
    }
    for (const double nodata : nodata_) {
      if (std::isnan(nodata)) continue;
      const auto as_stored = static_cast<T>(std::clamp<double>(
          nodata, std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()));
      for (T& value : values) value = value == as_stored ? none : value;
    }
    const auto keep_where_set = [&](const auto& cover) {
      for (size_t i = 0; i < values.size(); ++i)
        values[i] = cover.values()[i] > 0 ? values[i] : none;
    };
    if (has_mask_) keep_where_set(read_stored<uint8_t>(window, Band::mask));
    if (layout_.alpha) keep_where_set(read_stored<float>(window, Band::alpha));
    return stored;
  }

  template <class T>
  [[nodiscard]] Grid<float> read_heights(const Window& window) const {
    const Grid<T> stored = markers_->without_markers<T>(
        window, [this](const Window& part) { return read_declared<T>(part); });
    Grid<float> heights(window.width, window.height);
    std::ranges::transform(stored.values(), heights.values().begin(), [to = scale_](T value) {
      return static_cast<float>(value * to.scale + to.offset);
    });
    return heights;
  }

  std::string path_;
  /// What GDAL opens: the file, or one grid in it.
  std::string address_;
  DatasetMaker make_;
  std::string format_;
  std::vector<RasterPart> parts_;
  DeclaredPlace place_;
  BandLayout layout_;
  GDALDataType type_ = GDT_Unknown;
  bool signed_bytes_ = false;
  bool has_mask_ = false;
  /// The file's and the user's, or NaN.
  std::array<double, 2> nodata_{};
  HeightScale scale_;
  std::optional<Shades> shades_;
  std::optional<VrtGaps> gaps_;
  std::optional<VoidMarkers> markers_;
};

}  // namespace

std::unique_ptr<RasterFile> open_raster(const SourceFile& file, const SourceOptions& options,
                                        Summary& summary) {
  const SourceOptions own = with_export_hints(file.path, options, summary);
  std::unique_ptr<RasterFile> raster = open_heightmap(file, own, summary);
  if (!raster) {
    raster = std::make_unique<GdalRaster>(file.path, own, summary,
                                          text_grid_at(file.path, own, summary));
  }
  require_scale(*raster, file, own, summary);
  return raster;
}

}  // namespace talus
