#include "sources/raster/netcdf_axes.h"

#include <gdal_priv.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/gdal/gdal_session.h"
#include "sources/raster/declared_heights.h"

namespace talus {
namespace {

enum class AxisWay : uint8_t { unknown, east, north };

struct AxisWord {
  std::string_view word;
  AxisWay way;
  bool is_in_degrees;
};

/// What an axis's unit, `axis` attribute or names say of it, without underscores.
constexpr auto axis_words = std::to_array<AxisWord>({
    {"degreeseast", AxisWay::east, true},
    {"degreeeast", AxisWay::east, true},
    {"degreese", AxisWay::east, true},
    {"degreee", AxisWay::east, true},
    {"longitude", AxisWay::east, true},
    {"lon", AxisWay::east, true},
    {"long", AxisWay::east, true},
    {"gridlongitude", AxisWay::east, false},
    {"projectionxcoordinate", AxisWay::east, false},
    {"easting", AxisWay::east, false},
    {"x", AxisWay::east, false},
    {"degreesnorth", AxisWay::north, true},
    {"degreenorth", AxisWay::north, true},
    {"degreesn", AxisWay::north, true},
    {"degreen", AxisWay::north, true},
    {"latitude", AxisWay::north, true},
    {"lat", AxisWay::north, true},
    {"gridlatitude", AxisWay::north, false},
    {"projectionycoordinate", AxisWay::north, false},
    {"northing", AxisWay::north, false},
    {"y", AxisWay::north, false},
});

struct FileAxis {
  std::string name;
  std::string unit;
  AxisWay way = AxisWay::unknown;
  bool is_in_degrees = false;
  bool is_float32 = false;
  std::vector<double> values;

  [[nodiscard]] double step() const {
    return (values.back() - values.front()) / static_cast<double>(values.size() - 1);
  }
  [[nodiscard]] double farthest() const {
    return std::max(std::abs(values.front()), std::abs(values.back()));
  }
};

std::string attribute_text(const GDALMDArray& array, const char* name) {
  const auto attribute = array.GetAttribute(name);
  const char* text = attribute ? attribute->ReadAsString() : nullptr;
  return text != nullptr ? text : "";
}

void find_meaning(const GDALMDArray& array, FileAxis& axis) {
  const std::string standard_name = attribute_text(array, "standard_name");
  for (const std::string& text : {axis.unit, standard_name, attribute_text(array, "axis"),
                                  axis.name, attribute_text(array, "long_name")}) {
    std::string word = lower_case(text);
    std::erase_if(word, [](char c) { return c == '_' || c == ' '; });
    const auto found = std::ranges::find(axis_words, word, &AxisWord::word);
    if (found == axis_words.end()) continue;
    if (axis.way == AxisWay::unknown) axis.way = found->way;
    axis.is_in_degrees = axis.is_in_degrees || found->is_in_degrees;
  }
  if (!axis.unit.empty()) axis.is_in_degrees = axis.unit.starts_with("deg");
  // These are degrees about a rotated pole.
  if (standard_name.starts_with("grid_")) axis.is_in_degrees = false;
}

std::optional<FileAxis> read_axis(const GDALDimension& dimension, int count) {
  constexpr int longest = 1 << 24;
  const auto array = dimension.GetIndexingVariable();
  if (!array || array->GetDimensionCount() != 1 || count < 2 || count > longest ||
      array->GetTotalElementsCount() != static_cast<GUInt64>(count)) {
    return std::nullopt;
  }
  FileAxis axis;
  axis.name = array->GetName();
  axis.unit = lower_case(without_outer_space(array->GetUnit()));
  axis.is_float32 = array->GetDataType().GetNumericDataType() == GDT_Float32;
  axis.values.resize(count);
  const GUInt64 start = 0;
  const size_t length = count;
  if (!array->Read(&start, &length, nullptr, nullptr, GDALExtendedDataType::Create(GDT_Float64),
                   axis.values.data())) {
    return std::nullopt;
  }
  for (double& value : axis.values) value = value * array->GetScale() + array->GetOffset();
  find_meaning(*array, axis);
  return axis;
}

/// Longitudes may jump back where they cross the antimeridian or Greenwich.
void unwrap_longitudes(std::vector<double>& values) {
  for (size_t i = 1; i < values.size(); ++i)
    values[i] -= 360 * std::round((values[i] - values[i - 1]) / 360);
}

void require_even(const FileAxis& axis, const std::string& path) {
  const double rounding =
      axis.is_float32 ? 2 * axis.farthest() * std::numeric_limits<float>::epsilon() : 0;
  const double step = axis.step();
  for (size_t i = 0; i < axis.values.size(); ++i) {
    const double off = axis.values[i] - axis.values[0] - step * static_cast<double>(i);
    if (std::abs(off) <= std::abs(step) / 10 + rounding) continue;
    fail(
        "{}: its axis {} is not evenly spaced. Resample it to a regular grid first, as with `cdo "
        "remapbil`.",
        path, axis.name);
  }
}

/// The variable's axes: that of its columns, then that of its rows.
std::optional<std::array<FileAxis, 2>> read_axes(GDALDataset& dataset) {
  const GdalSession quiet;
  const CPLStringList files(dataset.GetFileList());
  const char* variable = dataset.GetRasterBand(1)->GetMetadataItem("NETCDF_VARNAME");
  if (files.empty() || variable == nullptr) return std::nullopt;
  const std::array<const char*, 2> driver{"netCDF", nullptr};
  const GDALDatasetUniquePtr file(
      GDALDataset::Open(files[0], GDAL_OF_MULTIDIM_RASTER, driver.data()));
  const auto root = file ? file->GetRootGroup() : nullptr;
  if (!root) return std::nullopt;
  // A variable in a group is named in full, as in NETCDF:"file.nc":/group/variable.
  const std::string_view address = dataset.GetDescription();
  const size_t group = address.rfind(":/");
  const bool is_in_group = group != std::string_view::npos && address.ends_with(variable);
  const auto array = root->ResolveMDArray(
      is_in_group ? std::string(address.substr(group + 1)) : variable, "/", nullptr);
  if (!array || array->GetDimensionCount() < 2) return std::nullopt;
  const auto& dimensions = array->GetDimensions();
  auto columns = read_axis(*dimensions.back(), dataset.GetRasterXSize());
  auto rows = read_axis(*dimensions[dimensions.size() - 2], dataset.GetRasterYSize());
  if (!columns || !rows) return std::nullopt;
  return std::array{std::move(*columns), std::move(*rows)};
}

}  // namespace

std::optional<NetcdfAxes> netcdf_axes(GDALDataset& dataset, const std::string& path) {
  if (!EQUAL(dataset.GetDriverName(), "netCDF")) return std::nullopt;
  std::array<double, 6> own{};
  const bool is_placed = dataset.GetGeoTransform(own.data()) == CE_None;
  if (is_placed && (own[2] != 0 || own[4] != 0)) return std::nullopt;
  std::optional<std::array<FileAxis, 2>> axes = read_axes(dataset);
  if (!axes) return std::nullopt;
  auto& [x, y] = *axes;

  NetcdfAxes result;
  result.is_transposed = x.way == AxisWay::north || y.way == AxisWay::east;
  if (result.is_transposed) std::swap(x, y);
  // GDAL names the axes of a raster with no CRS as degrees, whatever their values.
  result.is_in_degrees = x.is_in_degrees && y.is_in_degrees && x.farthest() <= 720 &&
                         y.farthest() <= 90 + std::abs(y.step());
  if (metres_per(x.unit) == metres_per(y.unit)) result.unit = metres_per(x.unit);
  if (!result.is_in_degrees && !result.unit) {
    const bool only_count = !is_placed && x.step() == 1 && y.step() == 1 && x.values[0] <= 1;
    const bool has_other_unit = !x.unit.empty() && !x.unit.starts_with("deg");
    if (only_count || (has_other_unit && is_placed)) return std::nullopt;
  }
  if (result.is_in_degrees && x.values.size() > 3) unwrap_longitudes(x.values);
  require_even(x, path);
  require_even(y, path);
  result.transform = {x.values[0] - x.step() / 2, x.step(), 0,
                      y.values[0] - y.step() / 2, 0,        y.step()};
  return result;
}

}  // namespace talus
