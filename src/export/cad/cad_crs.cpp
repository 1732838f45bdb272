#include "export/cad/cad_crs.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "inputs/crs/proj_database.h"
#include "inputs/crs/transformation_pool.h"
#include "inputs/gdal/gdal_session.h"

namespace talus {
namespace {

/// Empty if the format cannot express it.
std::string wkt_in_format(const OGRSpatialReference& crs, const char* format) {
  const std::array<const char*, 3> options{format, "MULTILINE=NO", nullptr};
  char* text = nullptr;
  crs.exportToWkt(&text, options.data());
  std::string wkt = text != nullptr ? text : "";
  CPLFree(text);
  return wkt;
}

/// CAD programs believe the code over the WKT, so it must mean the very same system.
std::string code_if_same(const OGRSpatialReference& named, const std::string& crs) {
  const char* authority = named.GetAuthorityName(nullptr);
  const char* code = named.GetAuthorityCode(nullptr);
  if (authority == nullptr || code == nullptr || !EQUAL(authority, "EPSG")) return {};
  OGRSpatialReference listed;
  if (listed.SetFromUserInput(fmt::format("EPSG:{}", code).c_str()) != OGRERR_NONE) return {};
  return same_crs(wkt_of(listed), crs) ? code : "";
}

}  // namespace

std::string map_crs_for(const Box2& degrees) {
  // Half of this beyond a zone's side, its scale is still true to about one part in a hundred.
  constexpr double widest = 12;
  if (degrees.size().x > widest || degrees.low.y < -80 || degrees.high.y > 84)
    return metric_crs(wgs84_crs, degrees);
  const int zone = static_cast<int>((degrees.centre().x + 180) / 6) % 60 + 1;
  const int first_code = degrees.centre().y < 0 ? 32700 : 32600;
  return describe_crs(fmt::format("EPSG:{}", first_code + zone)).horizontal;
}

CadCrs cad_crs(const std::string& crs) {
  if (crs.empty()) return {};
  const GdalSession session;
  const OGRSpatialReference parsed = parse_crs(crs);
  CadCrs found{parsed.GetName() != nullptr ? parsed.GetName() : "", code_if_same(parsed, crs),
               wkt_in_format(parsed, "FORMAT=WKT1")};
  if (found.wkt.empty()) found.wkt = wkt_in_format(parsed, "FORMAT=WKT2_2019");
  if (found.epsg_code.empty()) {
    if (OGRSpatialReference* match = parsed.FindBestMatch()) {
      found.epsg_code = code_if_same(*match, crs);
      match->Release();
    }
  }
  return found;
}

std::string prj_text(const std::string& crs, const std::string& datum) {
  const GdalSession session;
  for (const std::string& whole : {with_datum_named(crs, datum).value_or(crs), crs}) {
    if (std::string wkt = wkt_in_format(parse_crs(whole), "FORMAT=WKT1_ESRI"); !wkt.empty())
      return wkt;
  }
  return cad_crs(crs).wkt;
}

}  // namespace talus
