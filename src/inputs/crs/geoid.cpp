#include "inputs/crs/geoid.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/crs/transformation_pool.h"
#include "inputs/files/recording.h"
#include "inputs/gdal/gdal_session.h"

namespace talus {
namespace {

class ProjGeoid final : public Geoid {
 public:
  ProjGeoid(std::unique_ptr<OGRCoordinateTransformation> to_ellipsoid, std::string name)
      : pool_(std::move(to_ellipsoid)), name_(std::move(name)) {}

  [[nodiscard]] std::vector<double> undulations(std::span<const LonLat> lon_lat) const override {
    std::vector<glm::dvec2> moved(lon_lat.begin(), lon_lat.end());
    for (glm::dvec2& at : moved) at = {std::remainder(at.x, 360.0), std::clamp(at.y, -90.0, 90.0)};
    std::vector<double> metres(moved.size());
    pool_.transform(moved, metres);
    for (size_t i = 0; i < moved.size(); ++i) {
      if (!std::isnan(moved[i].x) && std::isfinite(metres[i])) continue;
      fail(
          "{}: the geoid has no value at {:.4f}, {:.4f}. Give a grid that covers the data with "
          "--geoid.",
          name_, lon_lat[i].x, lon_lat[i].y);
    }
    return metres;
  }

  [[nodiscard]] std::string name() const override { return name_; }

 private:
  mutable TransformationPool pool_;
  std::string name_;
};

/// Null where PROJ has no grid. Its "ballpark" answer would be a silent zero.
std::shared_ptr<const Geoid> geoid_by(const OGRSpatialReference& from, const std::string& operation,
                                      const std::string& name) {
  OGRCoordinateTransformationOptions options;
  options.SetBallparkAllowed(false);
  const bool given = !operation.empty();
  if (given) options.SetCoordinateOperation(operation.c_str(), false);
  const OGRSpatialReference to = parse_crs("EPSG:4979");
  std::unique_ptr<OGRCoordinateTransformation> transformation(
      OGRCreateCoordinateTransformation(given ? nullptr : &from, given ? nullptr : &to, options));
  return transformation ? std::make_shared<ProjGeoid>(std::move(transformation), name) : nullptr;
}

std::shared_ptr<const Geoid> geoid_from_file(const std::string& file) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(file, absent)) {
    fail("{}: no such geoid grid. --geoid takes egm96, none, or a .gtx or .tif grid file.", file);
  }
  record_file(file);
  // PROJ splits a list of grids at commas, even inside quotes.
  const std::string path = std::filesystem::absolute(file).string();
  if (path.find_first_of(",\"") != std::string::npos) {
    fail("{}: PROJ cannot open a grid whose path has a comma or a quotation mark. Rename it.",
         file);
  }
  const std::string operation = fmt::format(
      "+proj=pipeline +step +proj=unitconvert +xy_in=deg +xy_out=rad +step +proj=vgridshift "
      "+grids=\"{}\" +multiplier=1 +step +proj=unitconvert +xy_in=rad +xy_out=deg",
      path);
  auto geoid =
      geoid_by(OGRSpatialReference(), operation, std::filesystem::path(file).filename().string());
  if (!geoid) fail("{}: is not a geoid grid that PROJ reads. Give a .gtx or GeoTIFF grid.", file);
  return geoid;
}

}  // namespace

std::shared_ptr<const Geoid> Geoid::find(const std::string& choice, const CrsInfo& declared,
                                         const std::string& file) {
  const GdalSession session;
  const std::string word = lower_case(choice);
  if (word == "none" || (word.empty() && declared.vertical.empty())) return nullptr;
  if (word == "egm96") {
    auto geoid = geoid_by(parse_crs("EPSG:4326+5773"), "", "EGM96 height");
    if (!geoid) fail("{}: the EGM96 grid is not installed. Install PROJ's data (proj-data).", file);
    return geoid;
  }
  if (!word.empty()) return geoid_from_file(choice);

  // On WGS 84 itself, so that forbidding a ballpark answer concerns the heights alone.
  auto geoid = geoid_by(compound_crs(wgs84_crs, declared.vertical), "", declared.vertical_name);
  if (!geoid) {
    fail(
        "{}: its heights are \"{}\", and the geoid grid for that is not installed. Give the grid "
        "with --geoid FILE, approximate it with --geoid egm96, or keep the heights with --geoid "
        "none.",
        file, declared.vertical_name);
  }
  return geoid;
}

}  // namespace talus
