#include "sources/raster/declared_heights.h"

#include <fmt/format.h>
#include <gdal_priv.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/crs/crs.h"
#include "inputs/text/word_lists.h"

namespace talus {
namespace {

/// The names of grids of heights, and their standard names in the CF conventions. An earlier line
/// counts over a later one, so that bare ground comes before the top of ice or trees.
constexpr auto height_names = std::to_array<std::string_view>({
    " elevation elev z height altitude dem dtm topo topography relief orog orography rose bed "
    "bedrock bed_topography bed_elevation bathymetry bathy ",
    " bedrock_altitude height_above_mean_sea_level height_above_reference_ellipsoid ",
    " surface dsm surface_altitude surface_elevation ",
    " depth sea_floor_depth sea_floor_depth_below_geoid sea_floor_depth_below_sea_level "
    "sea_floor_depth_below_mean_sea_level sea_floor_depth_below_reference_ellipsoid "
    "sea_floor_depth_below_sea_surface sea_floor_depth_below_geopotential_datum ",
});

struct InnerGrid {
  /// As GDAL opens it.
  std::string address;
  std::string name;
  std::string standard_name;
};

std::vector<InnerGrid> inner_grids(GDALDataset& dataset) {
  std::vector<InnerGrid> grids;
  for (int i = 1;; ++i) {
    const auto item = [&](const char* kind) -> std::string {
      const std::string key = fmt::format("SUBDATASET_{}_{}", i, kind);
      // The netCDF driver gives these only as a whole list.
      return CSLFetchNameValueDef(dataset.GetMetadata("SUBDATASETS"), key.c_str(), "");
    };
    const std::string address = item("NAME");
    if (address.empty()) return grids;
    // As in "[180x360] surface_altitude (32-bit floating-point)".
    const CPLStringList words(CSLTokenizeString2(item("DESC").c_str(), " ", 0));
    grids.push_back({address, address.substr(address.find_last_of(":/") + 1),
                     words.size() > 1 ? words[1] : ""});
  }
}

std::string band_item(GDALRasterBand& band, const char* key) {
  const char* text = band.GetMetadataItem(key);
  return lower_case(without_outer_space(text != nullptr ? text : ""));
}

/// Whether greater values lie deeper, if the file says.
std::optional<bool> counts_downwards(GDALDataset& dataset, const CrsInfo& crs) {
  // A BAG's values are elevations, although its vertical CRS is often one of depths.
  if (EQUAL(dataset.GetDriverName(), "BAG")) return false;
  GDALRasterBand& band = *dataset.GetRasterBand(1);
  const std::string positive = band_item(band, "positive");
  if (positive == "down" || positive == "up") return positive == "down";
  const std::string standard_name = band_item(band, "standard_name");
  if (standard_name == "depth" || standard_name.starts_with("sea_floor_depth")) return true;
  if (crs.vertical_unit) return *crs.vertical_unit < 0;
  return std::nullopt;
}

/// Variables named depth count either way, and only values that all have one sign tell which.
bool depths_count_downwards(GDALRasterBand& band, const std::string& path, Summary& summary) {
  std::array<double, 2> range{};
  if (band.ComputeRasterMinMax(TRUE, range.data()) != CE_None) return false;
  const double one = range[0] * band.GetScale() + band.GetOffset();
  const double other = range[1] * band.GetScale() + band.GetOffset();
  if (one * other >= 0) return one + other > 0;
  summary.warn(path +
               ": its values are named depth, but it does not say which way they count. They were "
               "taken as heights; if greater ones lie deeper, pass --z-scale -1.");
  return false;
}

/// Weather models give their ground as geopotential, which is height times standard gravity.
std::optional<double> metres_per_geopotential(std::string unit) {
  std::erase_if(unit, [](char c) { return c == '*' || c == '^' || c == ' '; });
  return unit == "m2s-2" || unit == "m2/s2" ? std::optional(1 / 9.80665) : std::nullopt;
}

}  // namespace

std::optional<double> metres_per(const std::string& unit_name) {
  const std::string unit = lower_case(without_outer_space(unit_name));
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

std::optional<HeightScale> declared_scale(GDALDataset& dataset, const std::string& crs,
                                          const std::string& path, const SourceOptions& options,
                                          Summary& summary) {
  GDALRasterBand& band = *dataset.GetRasterBand(1);
  const CrsInfo info = describe_crs(crs);
  std::optional<double> unit = metres_per(band.GetUnitType());
  if (!unit) unit = metres_per_geopotential(band.GetUnitType());
  if (!unit && info.vertical_unit) unit = std::abs(*info.vertical_unit);
  if (unit && *unit != 1) {
    summary.note(
        fmt::format("Heights declared in units of {:.7g} m were converted to metres.", *unit));
  } else if (!unit && !info.geographic && info.unit < 1 && options.z_scale == 1) {
    summary.warn(fmt::format(
        "{}: its CRS is not in metres, and it does not say what its heights are in. They "
        "were taken as metres; if they are like the CRS, pass --z-scale {:.10g}.",
        path, info.unit));
  }

  std::optional<bool> is_downwards = counts_downwards(dataset, info);
  if (!is_downwards && options.z_scale > 0 && band_item(band, "NETCDF_VARNAME") == "depth")
    is_downwards = depths_count_downwards(band, path, summary);
  if (is_downwards == true) summary.note("Values declared as depths were turned into heights.");
  if (!unit && !is_downwards && band.GetScale() == 1 && band.GetOffset() == 0) return std::nullopt;
  const double upwards = unit.value_or(1) * (is_downwards == true ? -1 : 1);
  return HeightScale{band.GetScale() * upwards, band.GetOffset() * upwards};
}

std::string grid_of_heights(GDALDataset& dataset, const std::string& path, Summary& summary) {
  const std::vector<InnerGrid> grids = inner_grids(dataset);
  if (grids.empty()) fail("{}: has no band of heights.", path);
  std::vector<InnerGrid> best;
  for (const std::string_view names : height_names) {
    for (const auto key : {&InnerGrid::name, &InnerGrid::standard_name}) {
      if (!best.empty()) break;
      std::ranges::copy_if(grids, std::back_inserter(best), [&](const InnerGrid& grid) {
        return is_one_of(lower_case(grid.*key), names);
      });
    }
  }
  constexpr size_t most_listed = 30;
  std::vector<std::string> others;
  for (const InnerGrid& grid : grids) {
    if (best.size() != 1 || grid.address != best[0].address) others.push_back(grid.name);
  }
  if (others.size() > most_listed) {
    others.resize(most_listed);
    others.emplace_back("and more");
  }
  if (best.size() != 1) {
    fail("{}: holds several grids: {}. Name the one with the heights, as in '{}'.", path,
         fmt::join(others, ", "), (best.empty() ? grids : best)[0].address);
  }
  summary.note(fmt::format(
      "{}: its grid {} was taken as the heights, and these were left out: {}. To take another, "
      "name it in the form '{}'.",
      path, best[0].name, fmt::join(others, ", "), best[0].address));
  return best[0].address;
}

}  // namespace talus
