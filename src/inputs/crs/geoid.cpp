#include "inputs/crs/geoid.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/crs/egm96.h"
#include "inputs/crs/proj_database.h"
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
          "{}: the geoid has no value at {:.4f}, {:.4f}. Give it only to the sources that it "
          "covers, with --for SOURCE geoid=FILE.",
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

/// "MSL height" names no particular model of the sea.
bool is_egm96(const CrsInfo& declared) {
  return declared.vertical_name == egm96_name || declared.vertical_name.starts_with("MSL ");
}

std::shared_ptr<const Geoid> declared_geoid(const CrsInfo& declared) {
  // On WGS 84 itself, so that forbidding a ballpark answer concerns the heights alone.
  return geoid_by(compound_crs(wgs84_crs, declared.vertical), "", declared.vertical_name);
}

}  // namespace

bool Geoid::is_none(const std::string& choice, const CrsInfo& declared) {
  return declared.is_ellipsoidal() || lower_case(choice) == "none";
}

bool Geoid::is_installed(const CrsInfo& declared) {
  const GdalSession session;
  return !declared.vertical.empty() && (is_egm96(declared) || declared_geoid(declared));
}

std::shared_ptr<const Geoid> Geoid::find(const std::string& choice, const CrsInfo& declared,
                                         const std::string& file) {
  if (is_none(choice, declared)) return nullptr;
  const GdalSession session;
  if (lower_case(choice) == "egm96") return egm96(file);
  if (!choice.empty()) return geoid_from_file(choice);
  if (declared.vertical.empty() || is_egm96(declared)) return egm96(file);
  if (auto geoid = declared_geoid(declared)) return geoid;
  const std::optional<GridFile> grid = grid_for_datum(declared.vertical);
  fail(
      "{}: its heights are \"{}\". {} Or give a grid with --geoid FILE, approximate it with "
      "--geoid egm96, or keep the heights with --geoid none.",
      file, declared.vertical_name,
      grid ? grid->how_to_install() : "PROJ knows no grid for that; its makers may publish one.");
}

}  // namespace talus
