#include <gdal_priv.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <mutex>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/crs/crs.h"
#include "inputs/crs/proj_database.h"
#include "inputs/crs/transformation_pool.h"
#include "inputs/files/dataset_recording.h"
#include "inputs/files/unreadable.h"
#include "inputs/files/vrt_parts.h"
#include "inputs/gdal/gdal_session.h"
#include "sources/heightmap/heightmap.h"
#include "sources/raster/dataset_pool.h"
#include "sources/raster/raster_file.h"
#include "sources/text_grid/text_grid.h"

namespace talus {
namespace {

constexpr float void_height = std::numeric_limits<float>::quiet_NaN();

/// Hardly any ground on Earth is farther than this from sea level, but many nodata values are.
constexpr double farthest_plausible = 9000;
/// Nothing farther than this from zero is a height, in any world.
constexpr double farthest_height = 1e7;

/// GDAL holds one grid for all XYZ files that are sorted by column, and parses a whole file again
/// whenever another handle asks for a row. So threads take turns, and get the same handle.
std::mutex xyz_mutex;

std::optional<double> metres_per(const std::string& unit_name) {
  const std::string unit = lower_case(unit_name);
  const auto has = [&unit](const char* part) { return unit.find(part) != std::string::npos; };
  if (has("foot") || has("feet") || has("ft"))
    return has("us") || has("survey") ? 1200.0 / 3937 : 0.3048;
  if (unit == "mm" || has("millimet")) return 0.001;
  if (unit == "cm" || has("centimet")) return 0.01;
  if (unit == "dm" || has("decimet")) return 0.1;
  if (unit == "km" || has("kilomet")) return 1000;
  if (has("fathom")) return 1.8288;
  if (unit == "m" || unit.starts_with("met")) return 1;
  return std::nullopt;
}

void require_heights(GDALDataset& dataset, const std::string& path) {
  if (dataset.GetRasterCount() == 0) {
    const char* first = dataset.GetMetadataItem("SUBDATASET_1_NAME", "SUBDATASETS");
    if (first == nullptr) fail("{}: has no band of heights.", path);
    fail("{}: holds several grids. Name the one with the heights, as in '{}'; gdalinfo lists them.",
         path, first);
  }
  GDALRasterBand& band = *dataset.GetRasterBand(1);
  const bool is_rgb =
      dataset.GetRasterCount() >= 3 &&
      (band.GetColorInterpretation() == GCI_RedBand || band.GetRasterDataType() == GDT_Byte);
  if (is_rgb || (band.GetColorTable() != nullptr && band.GetRasterDataType() == GDT_Byte)) {
    fail(
        "{}: is a colour image, not a grid of heights. If its colours encode heights, say how with "
        "--rgb-encoding mapbox|terrarium; otherwise use the elevation file that it was made from.",
        path);
  }
  if (GDALDataTypeIsComplex(band.GetRasterDataType()) != 0)
    fail("{}: holds complex numbers, not heights.", path);
}

class GdalRaster final : public RasterFile {
 public:
  GdalRaster(std::string path, const SourceOptions& options, Summary& summary, DatasetMaker make)
      : path_(std::move(path)), make_(std::move(make)) {
    const GdalSession session;
    try {
      const DatasetLease dataset(this, path_, make_);
      require_heights(*dataset, path_);
      if (dataset->GetRasterCount() > 1)
        summary.note("Where a raster has several bands, the first is taken as the heights.");
      read_placement(*dataset, options, summary);
      read_band(*dataset->GetRasterBand(1), options, summary);
      record_files(*dataset);
      is_xyz_ = EQUAL(dataset->GetDriverName(), "XYZ");
      format_ = fmt::format("{}, {}", dataset->GetDriverName(), GDALGetDataTypeName(type_));
    } catch (...) {
      DatasetLease::close_idle(this);
      throw;
    }
  }
  GdalRaster(const GdalRaster&) = delete;
  GdalRaster& operator=(const GdalRaster&) = delete;
  ~GdalRaster() override { DatasetLease::close_idle(this); }

  [[nodiscard]] const PixelGrid& grid() const override { return grid_; }
  [[nodiscard]] std::string format() const override { return format_; }
  [[nodiscard]] std::vector<RasterPart> parts() const override { return parts_; }

  [[nodiscard]] Grid<float> read(const Window& window) const override {
    if (window.empty()) return {};
    const bool fits_float = type_ == GDT_Float32 || GDALGetDataTypeSizeBytes(type_) <= 2;
    Grid<float> heights =
        fits_float ? read_as<float>(window, GDT_Float32) : read_as<double>(window, GDT_Float64);
    if (has_mask_) {
      const Grid<uint8_t> mask = read_stored<uint8_t>(window, GDT_Byte, true);
      for (size_t i = 0; i < mask.values().size(); ++i) {
        if (mask.values()[i] == 0) heights.values()[i] = void_height;
      }
    }
    return heights;
  }

  void report(Summary& summary) const override {
    if (std::isnan(undeclared_marker_.load())) return;
    summary.warn(
        fmt::format("{}: has pixels of {}, which is no real height, and they were taken as voids. "
                    "Pass --nodata {} to say so.",
                    path_, undeclared_marker_.load(), undeclared_marker_.load()));
  }

 private:
  void record_files(GDALDataset& dataset) {
    if (!EQUAL(dataset.GetDriverName(), "VRT")) return record_dataset(&dataset);
    std::set<std::string> placed;
    for (const VrtPart& part : vrt_parts(path_)) {
      const glm::ivec2 low = glm::floor(part.pixels.low);
      const glm::ivec2 end = glm::ceil(part.pixels.high);
      parts_.push_back(
          {part.name,
           {low.x, north_first_ ? grid_.height - end.y : low.y, end.x - low.x, end.y - low.y}});
      placed.insert(part.name);
    }
    record_dataset(&dataset, placed);
  }

  void read_placement(GDALDataset& dataset, const SourceOptions& options, Summary& summary) {
    grid_.width = dataset.GetRasterXSize();
    grid_.height = dataset.GetRasterYSize();
    std::array<double, 6> t{};
    const bool placed = dataset.GetGeoTransform(t.data()) == CE_None &&
                        t != std::array<double, 6>{0, 1, 0, 0, 0, 1};
    if (!placed && dataset.GetGCPCount() > 0) {
      fail("{}: is placed by control points, not on a grid. Put it on one with gdalwarp first.",
           path_);
    }
    if (!placed) {
      const double size = options.heightmap.pixel_size;
      t = {-size / 2, size, 0, (grid_.height - 0.5) * size, 0, -size};
      summary.note(fmt::format(
          "Rasters without georeferencing are taken to have samples {} m apart (--pixel-size).",
          size));
    }
    grid_.steps = {glm::dvec2(t[1], t[4]), glm::dvec2(t[2], t[5])};
    grid_.origin = glm::dvec2(t[0], t[3]) + grid_.steps * glm::dvec2(0.5);
    if (!std::isnormal(glm::determinant(grid_.steps)) ||
        !std::isfinite(grid_.origin.x + grid_.origin.y)) {
      fail(
          "{}: its pixels have no size or no place. Mend its georeferencing, or check "
          "--pixel-size.",
          path_);
    }
    north_first_ = t[5] < 0;
    if (north_first_) {
      grid_.origin = grid_.to_crs({0, grid_.height - 1});
      grid_.steps[1] = -grid_.steps[1];
    }

    const OGRSpatialReference* declared = placed ? dataset.GetSpatialRef() : nullptr;
    if (!options.crs.empty()) {
      grid_.crs = options.crs;
    } else if (declared != nullptr && declared->IsLocal() != 0) {
      grid_.origin *= declared->GetLinearUnits();
      grid_.steps *= declared->GetLinearUnits();
    } else if (declared != nullptr && !declared->IsEmpty()) {
      grid_.crs = wkt_of(*declared);
    }
    // As talus's own exports have it.
    const char* datum = dataset.GetMetadataItem("VERTICAL_DATUM");
    if (datum != nullptr && !grid_.crs.empty() && describe_crs(grid_.crs).vertical_name.empty()) {
      grid_.crs = with_datum_named(grid_.crs, datum).value_or(grid_.crs);
    }
  }

  void read_band(GDALRasterBand& band, const SourceOptions& options, Summary& summary) {
    type_ = band.GetRasterDataType();
    const char* pixel_type = band.GetMetadataItem("PIXELTYPE", "IMAGE_STRUCTURE");
    signed_bytes_ = type_ == GDT_Byte && pixel_type != nullptr && EQUAL(pixel_type, "SIGNEDBYTE");
    int declared = 0;
    const double nodata = band.GetNoDataValue(&declared);
    nodata_ = {declared != 0 ? nodata : std::nan(""), options.nodata.value_or(std::nan(""))};
    has_mask_ = (band.GetMaskFlags() & (GMF_ALL_VALID | GMF_NODATA)) == 0;

    const CrsInfo crs = describe_crs(grid_.crs);
    std::optional<double> unit = metres_per(band.GetUnitType());
    if (crs.vertical_unit)
      unit = std::copysign(unit.value_or(*crs.vertical_unit), *crs.vertical_unit);
    if (unit && *unit != 1) {
      summary.note(
          fmt::format("Heights declared in units of {:.7g} m were converted to metres.", *unit));
    } else if (!unit && !crs.geographic && crs.unit != 1 && options.z_scale == 1) {
      summary.warn(fmt::format(
          "{}: its CRS is not in metres, and it does not say what its heights are in. They "
          "were taken as metres; if they are like the CRS, pass --z-scale {:.10g}.",
          path_, crs.unit));
    }
    scale_ = band.GetScale() * unit.value_or(1) * options.z_scale;
    offset_ = band.GetOffset() * unit.value_or(1) * options.z_scale + options.z_offset;
    if (!std::isnormal(scale_) || !std::isfinite(offset_)) {
      fail("{}: heights would be scaled by {} and moved by {}. Check --z-scale and --z-offset.",
           path_, scale_, offset_);
    }

    int block_width = 0;
    int block_height = 0;
    band.GetBlockSize(&block_width, &block_height);
    constexpr uint64_t rows_in_use = 2048;
    widen_gdal_cache(uint64_t{1} * block_width * GDALGetDataTypeSizeBytes(type_) *
                     std::min<uint64_t>(rows_in_use + block_height, grid_.height));
  }

  template <class T>
  [[nodiscard]] Grid<T> read_stored(const Window& window, GDALDataType type, bool mask) const {
    const GdalSession session;
    const std::unique_lock turn =
        is_xyz_ ? std::unique_lock(xyz_mutex) : std::unique_lock<std::mutex>();
    const DatasetLease dataset(this, path_, make_);
    GDALRasterBand* band =
        mask ? dataset->GetRasterBand(1)->GetMaskBand() : dataset->GetRasterBand(1);
    Grid<T> values(window.width, window.height);
    const int top = north_first_ ? grid_.height - window.y - window.height : window.y;
    if (band->RasterIO(GF_Read, window.x, top, window.width, window.height, values.values().data(),
                       window.width, window.height, type, 0, 0, nullptr) != CE_None ||
        session.failed()) {
      fail_unreadable(path_, path_, "a raster", session.error());
    }
    for (int y = 0; north_first_ && y < window.height / 2; ++y) {
      std::ranges::swap_ranges(values.row(y), values.row(window.height - 1 - y));
    }
    return values;
  }

  template <class T>
  [[nodiscard]] Grid<float> read_as(const Window& window, GDALDataType type) const {
    Grid<T> stored = read_stored<T>(window, type, false);
    if (signed_bytes_) {
      for (T& value : stored.values()) value -= value > 127 ? 256 : 0;
    }
    const auto as_stored = [](double value) {
      return static_cast<T>(std::clamp<double>(value, std::numeric_limits<T>::lowest(),
                                               std::numeric_limits<T>::max()));
    };
    const std::array<T, 2> nodata{as_stored(nodata_[0]), as_stored(nodata_[1])};
    const double scale = scale_;
    const double offset = offset_;
    // A scale or a unit can make a marker look like a height. A game's heightmap has no markers.
    const T lowest_stored =
        grid_.crs.empty() ? std::numeric_limits<T>::lowest() : static_cast<T>(-farthest_plausible);
    Grid<float> heights(window.width, window.height);
    for (int y = 0; y < window.height; ++y) {
      const T* values = stored.row(y).data();
      float* row = heights.row(y).data();
      // Most rows hold nothing unusual, and this loop vectorises.
      int unusual = 0;
      for (int x = 0; x < window.width; ++x) {
        const auto metres = static_cast<float>(values[x] * scale + offset);
        unusual |= int{!(std::abs(metres) < float{farthest_plausible})} |
                   int{values[x] <= lowest_stored} | int{values[x] == nodata[0]} |
                   int{values[x] == nodata[1]};
        row[x] = metres;
      }
      if (unusual == 0) continue;
      for (int x = 0; x < window.width; ++x) {
        const double metres = values[x] * scale_ + offset_;
        const bool plausible = std::abs(metres) < farthest_plausible && values[x] > lowest_stored;
        const bool is_void =
            values[x] == nodata[0] || values[x] == nodata[1] ||
            (!plausible &&
             is_marker(values[x], metres, {window.x + x, window.y + y}, stored, {x, y}));
        row[x] = is_void ? void_height : static_cast<float>(metres);
      }
    }
    return heights;
  }

  /// Whether an implausible value is a nodata marker that the file does not declare.
  template <class T>
  [[nodiscard]] bool is_marker(double value, double metres, glm::ivec2 pixel, const Grid<T>& stored,
                               glm::ivec2 at) const {
    if (std::isnan(value)) return true;
    constexpr std::array low_markers{-32768.0, -32767.0, -99999.0, -999999.0, -9999.9, -9999.0};
    constexpr std::array high_markers{9999.0, 32767.0, 65535.0, 99999.0};
    const auto matches = [value](double marker) { return std::abs(value - marker) < 1e-3; };
    // A game's heightmap may use its whole range.
    bool marker = !(std::abs(metres) <= farthest_height) ||
                  std::ranges::any_of(low_markers, matches) ||
                  (!grid_.crs.empty() && std::ranges::any_of(high_markers, matches));
    if (marker && value == -9999) {
      const bool inner =
          at.x > 0 && at.y > 0 && at.x + 1 < stored.width() && at.y + 1 < stored.height();
      const Window around =
          Window{pixel.x, pixel.y, 1, 1}.grown(1).intersection({0, 0, grid_.width, grid_.height});
      marker = inner ? !has_deep_neighbour(stored, {at.x - 1, at.y - 1, 3, 3})
                     : !has_deep_neighbour(read_stored<double>(around, GDT_Float64, false),
                                           {0, 0, around.width, around.height});
    }
    if (marker) note_marker(value);
    return marker;
  }

  /// Keeps the lowest, so that the warning does not depend on which thread came last.
  void note_marker(double value) const {
    double lowest = undeclared_marker_.load();
    while (!(lowest <= value) && !undeclared_marker_.compare_exchange_weak(lowest, value)) {
    }
  }

  /// In an ocean trench, -9999 is a real depth.
  template <class T>
  static bool has_deep_neighbour(const Grid<T>& stored, const Window& around) {
    for (int y = around.y; y < around.y + around.height; ++y) {
      for (int x = around.x; x < around.x + around.width; ++x) {
        if (stored(x, y) != -9999 && stored(x, y) > -11100 && stored(x, y) < -7000) return true;
      }
    }
    return false;
  }

  std::string path_;
  DatasetMaker make_;
  std::string format_;
  std::vector<RasterPart> parts_;
  PixelGrid grid_;
  GDALDataType type_ = GDT_Unknown;
  bool north_first_ = false;
  bool signed_bytes_ = false;
  bool has_mask_ = false;
  bool is_xyz_ = false;
  /// The file's and the user's, or NaN.
  std::array<double, 2> nodata_{};
  double scale_ = 1;
  double offset_ = 0;
  mutable std::atomic<double> undeclared_marker_ = std::numeric_limits<double>::quiet_NaN();
};

}  // namespace

std::unique_ptr<RasterFile> open_raster(const SourceFile& file, const SourceOptions& options,
                                        Summary& summary) {
  if (std::unique_ptr<RasterFile> heightmap = open_heightmap(file, options, summary))
    return heightmap;
  return std::make_unique<GdalRaster>(file.path, options, summary,
                                      text_grid_at(file.path, options, summary));
}

}  // namespace talus
