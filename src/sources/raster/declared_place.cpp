#include "sources/raster/declared_place.h"

#include <gdal_priv.h>

#include <array>
#include <cmath>

#include "core/fail.h"
#include "inputs/crs/crs.h"
#include "inputs/crs/proj_database.h"
#include "inputs/crs/transformation_pool.h"
#include "inputs/files/side_files.h"
#include "sources/raster/netcdf_axes.h"

namespace talus {
namespace {

using GeoTransform = std::array<double, 6>;

GeoTransform transform_of_unplaced(GDALDataset& dataset, const std::string& path,
                                   const HeightmapOptions& options, Summary& summary) {
  if (dataset.GetGCPCount() > 0) {
    fail("{}: is placed by control points, not on a grid. Put it on one with gdalwarp first.",
         path);
  }
  if (dataset.GetMetadataItem("X_DATASET", "GEOLOCATION") != nullptr) {
    fail(
        "{}: gives each pixel a place of its own, not on a regular grid. Put it on one with "
        "`gdalwarp -geoloc` first.",
        path);
  }
  const double size = options.pixel_size;
  summary.note(fmt::format(
      "Rasters without georeferencing are taken to have samples {} m apart (--pixel-size).", size));
  if (options.first_row == FirstRow::south) return {-size / 2, size, 0, -size / 2, 0, size};
  return {-size / 2, size, 0, (dataset.GetRasterYSize() - 0.5) * size, 0, -size};
}

/// Sets the grid's CRS, and returns what takes the file's coordinates to that CRS's unit.
double settle_crs(const OGRSpatialReference* declared, const std::optional<NetcdfAxes>& axes,
                  const SourceOptions& options, PixelGrid& grid, Summary& summary) {
  const bool is_declared = declared != nullptr && !declared->IsEmpty();
  double factor = 1;
  if (!options.crs.empty()) {
    grid.crs = options.crs;
  } else if (axes && axes->is_in_degrees && (!is_declared || declared->IsGeographic() == 0)) {
    grid.crs = wgs84_crs;
    summary.note("Longitudes and latitudes with no declared datum were taken as WGS 84.");
  } else if (is_declared && declared->IsLocal() != 0) {
    factor = declared->GetLinearUnits();
  } else if (is_declared) {
    grid.crs = wkt_of(*declared);
  }
  if (!axes || !axes->unit) return factor;
  const CrsInfo crs = describe_crs(grid.crs);
  const double ratio = *axes->unit / crs.unit;
  // A CRS knows better than a unit's name which of the two feet is meant.
  return crs.geographic || std::abs(ratio - 1) < 1e-5 ? 1 : ratio;
}

}  // namespace

DeclaredPlace declared_place(GDALDataset& dataset, const std::string& path,
                             const SourceOptions& options, Summary& summary) {
  DeclaredPlace place;
  PixelGrid& grid = place.grid;
  grid.width = dataset.GetRasterXSize();
  grid.height = dataset.GetRasterYSize();
  GeoTransform t{};
  const std::optional<NetcdfAxes> axes = netcdf_axes(dataset, path);
  if (axes) {
    t = axes->transform;
    place.is_netcdf_order = true;
    place.is_transposed = axes->is_transposed;
    if (place.is_transposed) std::swap(grid.width, grid.height);
  }
  const std::optional<GeoTransform> own = axes ? t : geo_transform_of(&dataset, path);
  place.is_placed = own.has_value();
  t = own ? *own : transform_of_unplaced(dataset, path, options.heightmap, summary);

  grid.steps = {glm::dvec2(t[1], t[4]), glm::dvec2(t[2], t[5])};
  grid.origin = glm::dvec2(t[0], t[3]) + grid.steps * glm::dvec2(0.5);
  if (!std::isnormal(glm::determinant(grid.steps)) ||
      !std::isfinite(grid.origin.x + grid.origin.y)) {
    fail("{}: its pixels have no size or no place. Mend its georeferencing, or check --pixel-size.",
         path);
  }
  place.north_first = t[5] < 0;
  if (place.north_first) {
    grid.origin = grid.to_crs({0, grid.height - 1});
    grid.steps[1] = -grid.steps[1];
  }

  const double factor =
      settle_crs(place.is_placed ? dataset.GetSpatialRef() : nullptr, axes, options, grid, summary);
  if (place.is_placed && grid.crs.empty() && dataset.GetSpatialRef() == nullptr)
    grid.crs = prj_beside(path, summary).value_or(PrjFile{}).crs;
  grid.origin *= factor;
  grid.steps *= factor;
  // As talus's own exports have it.
  const char* datum = dataset.GetMetadataItem("VERTICAL_DATUM");
  if (datum != nullptr && !grid.crs.empty() && describe_crs(grid.crs).vertical_name.empty())
    grid.crs = with_datum_named(grid.crs, datum).value_or(grid.crs);
  return place;
}

}  // namespace talus
