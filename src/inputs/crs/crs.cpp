#include "inputs/crs/crs.h"

#include <cmath>
#include <glm/geometric.hpp>
#include <map>
#include <numbers>

#include "core/fail.h"
#include "core/globe.h"
#include "core/text.h"
#include "inputs/crs/transformation_pool.h"
#include "inputs/gdal/gdal_session.h"

namespace talus {
namespace {

/// PROJ takes milliseconds for each answer, and thousands of files ask the same questions.
template <class Make>
auto remembered(const std::string& question, Make make) {
  static std::mutex mutex;
  // Never destroyed: at exit, GDAL may be gone already.
  static auto& answers = *new std::map<std::string, decltype(make())>();
  const std::scoped_lock lock(mutex);
  auto found = answers.find(question);
  if (found == answers.end()) found = answers.emplace(question, make()).first;
  return found->second;
}

void describe_vertical(const OGRSpatialReference& crs, CrsInfo& info) {
  if (crs.IsCompound() != 0) {
    const char* name = crs.GetAttrValue("VERT_CS");
    const char* datum = crs.GetAttrValue("VERT_DATUM");
    OGRAxisOrientation direction = OAO_Up;
    crs.GetAxis(nullptr, 2, &direction);
    info.vertical_unit = crs.GetTargetLinearUnits("VERT_CS") * (direction == OAO_Down ? -1 : 1);
    // GeoTIFFs that state only a unit come with an "unknown" datum.
    const OGR_SRSNode* node = crs.GetAttrNode("VERT_CS");
    char* text = nullptr;
    if (node != nullptr && name != nullptr && datum != nullptr &&
        (!EQUAL(datum, "unknown") || crs.GetExtension("VERT_DATUM", "PROJ4_GRIDS") != nullptr)) {
      node->exportToWkt(&text);
      info.vertical = text;
      info.vertical_name = name;
    }
    // GeoTIFF 1.0 and ESRI's WKT give heights above the ellipsoid a vertical CRS.
    if (lower_case(info.vertical_name).find(ellipsoid_datum) != std::string::npos) {
      info.vertical.clear();
      info.vertical_name = ellipsoid_datum;
    }
    CPLFree(text);
  } else if (crs.GetAxesCount() == 3) {
    info.vertical_name = ellipsoid_datum;
  }
}

CrsInfo describe(const std::string& text) {
  const GdalSession session;
  OGRSpatialReference crs = parse_crs(text);
  if (crs.IsGeographic() == 0 && crs.IsProjected() == 0 && crs.IsLocal() == 0) {
    fail("\"{:.200}\" is neither a geographic nor a projected CRS.", text);
  }
  CrsInfo info;
  describe_vertical(crs, info);
  if (crs.IsCompound() != 0) crs.StripVertical();
  if (crs.GetAxesCount() == 3) crs.DemoteTo2D(nullptr);
  info.horizontal = wkt_of(crs);
  const char* code = crs.GetAuthorityCode(nullptr);
  const char* name = crs.GetName() != nullptr ? crs.GetName() : "unnamed";
  info.name =
      code != nullptr ? fmt::format("{}:{} ({})", crs.GetAuthorityName(nullptr), code, name) : name;
  info.geographic = crs.IsGeographic() != 0;
  info.unit =
      info.geographic ? crs.GetAngularUnits() * 180 / std::numbers::pi : crs.GetLinearUnits();
  if (std::abs(info.unit - 1) < 1e-12) info.unit = 1;
  return info;
}

/// Whether a unit of the projected `crs` is about `unit` metres on the ground at `position`.
bool is_true_to_scale(const OGRSpatialReference& crs, const CrsInfo& info, glm::dvec2 position) {
  const char* method = crs.GetAttrValue("PROJECTION");
  if (method != nullptr && STARTS_WITH_CI(method, "Mercator")) return false;
  std::array points{position, position + glm::dvec2(1, 0), position + glm::dvec2(0, 1)};
  Reprojection(info.horizontal, wgs84_crs).apply(points);
  const auto is_off = [&](size_t i) {
    const double metres = globe::chord(LonLat(points[0]), LonLat(points[i]));
    return std::abs(metres / info.unit - 1) > 0.05;
  };
  return !is_off(1) && !is_off(2);
}

/// A projection made for the area `degrees`.
std::string projection_for(const Box2& degrees) {
  // Rounded, so that a little more data leaves the CRS, and so every tile, as it is.
  glm::dvec2 centre = glm::round(degrees.centre() * 10.0) / 10.0;
  centre.x = std::remainder(centre.x, 360.0);
  std::string method = "tmerc";
  if (degrees.size().x > 40) {
    // A transverse Mercator has no image that far from its meridian.
    const bool polar = degrees.low.y > 50 || degrees.high.y < -50;
    if (polar) centre = {0, std::copysign(90.0, centre.y)};
    method = polar ? "stere" : fmt::format("eqc +lat_ts={}", centre.y);
  }
  OGRSpatialReference crs = parse_crs(fmt::format(
      "+proj={} +lon_0={} +lat_0={} +datum=WGS84 +units=m +type=crs", method, centre.x, centre.y));
  crs.SetProjCS(fmt::format("WGS 84 / metres from {:.1f} E, {:.1f} N", centre.x, centre.y).c_str());
  return wkt_of(crs);
}

std::unique_ptr<OGRCoordinateTransformation> transformation_between(const OGRSpatialReference& from,
                                                                    const OGRSpatialReference& to,
                                                                    bool may_guess) {
  OGRCoordinateTransformationOptions options;
  options.SetBallparkAllowed(may_guess);
  return std::unique_ptr<OGRCoordinateTransformation>(
      OGRCreateCoordinateTransformation(&from, &to, options));
}

/// Datums that are nameless on the same ellipsoid, as PROJ strings leave them, are taken as one.
bool share_ellipsoid(const OGRSpatialReference& a, const OGRSpatialReference& b) {
  return std::abs(a.GetSemiMajor() - b.GetSemiMajor()) < 0.01 &&
         std::abs(a.GetSemiMinor() - b.GetSemiMinor()) < 0.01;
}

}  // namespace

CrsInfo describe_crs(const std::string& crs) {
  return crs.empty() ? CrsInfo() : remembered(crs, [&crs] { return describe(crs); });
}

bool same_crs(const std::string& a, const std::string& b) {
  if (a == b || a.empty() || b.empty()) return a == b;
  return remembered(a + '\n' + b, [&] {
    const std::array<const char*, 3> options{"IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES",
                                             "CRITERION=EQUIVALENT_EXCEPT_AXIS_ORDER_GEOGCRS",
                                             nullptr};
    const OGRSpatialReference other = parse_crs(describe_crs(b).horizontal);
    return parse_crs(describe_crs(a).horizontal).IsSame(&other, options.data()) != 0;
  });
}

std::string with_datum(const std::string& crs, const CrsInfo& datum) {
  const std::string horizontal = describe_crs(crs).horizontal;
  if (!datum.vertical.empty()) return wkt_of(compound_crs(horizontal, datum.vertical));
  OGRSpatialReference parsed = parse_crs(horizontal);
  if (datum.is_ellipsoidal()) parsed.PromoteTo3D(nullptr);
  return wkt_of(parsed);
}

void warn_of_guessed_shift(const std::string& from, const std::string& to, const std::string& name,
                           Summary& summary) {
  if (!Reprojection(from, to).is_guess()) return;
  summary.warn(fmt::format(
      "{}: PROJ knows no shift from the datum of its CRS ({}) to that of {}, so none was made, and "
      "it may lie hundreds of metres off. Give its CRS by an EPSG code, or install the datum's "
      "grid.",
      name, describe_crs(from).name, describe_crs(to).name));
}

std::string metric_crs(const std::string& crs, const Box2& extent) {
  if (crs.empty()) return {};
  const GdalSession session;
  const CrsInfo info = describe_crs(crs);
  OGRSpatialReference parsed = parse_crs(info.horizontal);
  if (parsed.IsLocal() != 0 ||
      (!info.geographic && is_true_to_scale(parsed, info, extent.centre()))) {
    if (info.unit == 1) return info.horizontal;
    parsed.SetLinearUnitsAndUpdateParameters(SRS_UL_METER, 1);
    if (parsed.IsProjected() != 0)
      parsed.SetProjCS(fmt::format("{}, in metres", parsed.GetName()).c_str());
    return wkt_of(parsed);
  }
  const Box2 degrees = Reprojection(crs, wgs84_crs).apply(extent);
  if (degrees.empty()) {
    fail("the data lies outside the area of {}. Give its true CRS with --source-crs.", info.name);
  }
  return projection_for(degrees);
}

struct Reprojection::State {
  State(std::unique_ptr<OGRCoordinateTransformation> transformation, bool geographic, bool guess)
      : pool(std::move(transformation)), to_degrees(geographic), is_guess(guess) {}

  TransformationPool pool;
  bool to_degrees;
  bool is_guess;
};

Reprojection::Reprojection(const std::string& from, const std::string& to) {
  if (from.empty() || to.empty() || same_crs(from, to)) return;
  state_ = remembered(from + '\n' + to, [&] {
    const GdalSession session;
    const CrsInfo source = describe_crs(from);
    const CrsInfo target = describe_crs(to);
    const OGRSpatialReference source_crs = parse_crs(source.horizontal);
    const OGRSpatialReference target_crs = parse_crs(target.horizontal);
    auto transformation = transformation_between(source_crs, target_crs, false);
    const bool is_guess = !transformation && !share_ellipsoid(source_crs, target_crs);
    if (!transformation) transformation = transformation_between(source_crs, target_crs, true);
    if (!transformation) {
      fail("PROJ knows no way from {} to {}. Give the data's true CRS with --source-crs.",
           source.name, target.name);
    }
    return std::make_shared<State>(std::move(transformation), target.geographic, is_guess);
  });
}

bool Reprojection::is_guess() const { return state_ && state_->is_guess; }

void Reprojection::apply(std::span<glm::dvec2> positions) const {
  if (state_) state_->pool.transform(positions, {});
}

glm::dvec2 Reprojection::apply(glm::dvec2 position) const {
  apply(std::span(&position, 1));
  return position;
}

Box2 Reprojection::apply(const Box2& box) const {
  if (!state_ || box.empty()) return box;
  const GdalSession session;
  Box2 image;
  const bool done = state_->pool.borrow([&](OGRCoordinateTransformation& transformation) {
    constexpr int points_per_side = 41;
    return transformation.TransformBounds(box.low.x, box.low.y, box.high.x, box.high.y,
                                          &image.low.x, &image.low.y, &image.high.x, &image.high.y,
                                          points_per_side) != 0;
  });
  if (state_->to_degrees && image.high.x < image.low.x) image.high.x += 360;
  return done && std::isfinite(image.size().x + image.size().y) ? image : Box2();
}

}  // namespace talus
