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

OGRSpatialReference crs_in_unit(const std::string& crs, const CadUnit& unit) {
  OGRSpatialReference parsed = parse_crs(crs);
  if (parsed.IsCompound() != 0) {
    OGRSpatialReference heights = parse_crs(describe_crs(crs).vertical);
    if (heights.GetLinearUnits() != unit.metres) heights.SetLinearUnits(unit.name, unit.metres);
    const OGRSpatialReference plan = crs_in_unit(describe_crs(crs).horizontal, unit);
    const std::string name = fmt::format("{} + {}", plan.GetName(), heights.GetName());
    parsed.SetCompoundCS(name.c_str(), &plan, &heights);
  } else if (unit.metres != 1) {
    // That ending is talus's own, from a source that was in feet.
    constexpr std::string_view ending = ", in metres";
    std::string name = parsed.GetName();
    if (name.ends_with(ending)) name.resize(name.size() - ending.size());
    parsed.SetLinearUnitsAndUpdateParameters(unit.name, unit.metres);
    if (parsed.IsProjected() != 0)
      parsed.SetProjCS(fmt::format("{}, in {}", name, unit.name).c_str());
  }
  return parsed;
}

}  // namespace

CadUnit cad_unit(DrawingUnit unit) {
  constexpr std::array<CadUnit, 3> units{
      {{"metre", 1, 6}, {"foot", 0.3048, 2}, {"US survey foot", 1200.0 / 3937, 21}}};
  return units.at(static_cast<size_t>(unit));
}

std::string map_crs_for(const Box2& degrees) {
  if (degrees.size().x > widest_in_one_zone || degrees.low.y < -80 || degrees.high.y > 84)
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

std::string drawing_crs_name(const std::string& crs, DrawingUnit unit) {
  if (unit == DrawingUnit::metre) return describe_crs(crs).name;
  const GdalSession session;
  return crs_in_unit(crs, cad_unit(unit)).GetName();
}

std::string prj_text(const std::string& crs, const std::string& datum, DrawingUnit unit) {
  const GdalSession session;
  for (const std::string& whole : {with_datum_named(crs, datum).value_or(crs), crs}) {
    std::string wkt = wkt_in_format(crs_in_unit(whole, cad_unit(unit)), "FORMAT=WKT1_ESRI");
    if (!wkt.empty()) return wkt;
  }
  return cad_crs(wkt_of(crs_in_unit(crs, cad_unit(unit)))).wkt;
}

}  // namespace talus
