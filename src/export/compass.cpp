#include "export/compass.h"

#include <cmath>
#include <glm/matrix.hpp>
#include <numbers>

#include "inputs/crs/transformation_pool.h"
#include "inputs/gdal/gdal_session.h"

namespace talus {
namespace {

constexpr std::string_view axis_parameter = "+axis=";

/// Empty for a projection that PROJ cannot compute.
std::string proj_text_of(const OGRSpatialReference& crs) {
  char* text = nullptr;
  const bool is_known = crs.exportToProj4(&text) == OGRERR_NONE;
  std::string copy = is_known ? text : "";
  CPLFree(text);
  return copy;
}

/// "e", "w", "n" or "s" for each of the CRS's first two axes, in its own order.
std::string axis_letters(const OGRSpatialReference& crs) {
  // A projection may be south-oriented although its file declares no axes.
  const std::string text = proj_text_of(crs);
  if (const size_t at = text.find(axis_parameter); at != std::string::npos)
    return text.substr(at + axis_parameter.size(), 2);
  std::string letters;
  for (const int axis : {0, 1}) {
    OGRAxisOrientation direction = OAO_Other;
    crs.GetAxis(nullptr, axis, &direction);
    letters += direction == OAO_East    ? 'e'
               : direction == OAO_West  ? 'w'
               : direction == OAO_North ? 'n'
               : direction == OAO_South ? 's'
                                        : '?';
  }
  return letters;
}

glm::dvec2 direction_of(char letter) {
  const auto is = [letter](char other) { return letter == other ? 1.0 : 0.0; };
  return {is('e') - is('w'), is('n') - is('s')};
}

}  // namespace

Compass Compass::of(const std::string& crs) {
  if (crs.empty()) return {};
  const GdalSession session;
  const OGRSpatialReference parsed = parse_crs(crs);
  const std::string letters = axis_letters(parsed);
  if (letters.find_first_of("ws") == std::string::npos) return {};
  const std::vector<int>& order = parsed.GetDataAxisToSRSAxisMapping();
  const bool is_swapped = !order.empty() && order[0] == 2;
  const glm::dmat2 axes(direction_of(letters[is_swapped ? 1 : 0]),
                        direction_of(letters[is_swapped ? 0 : 1]));
  // Both axes of a polar grid run south, each along its own meridian.
  return glm::determinant(axes) == 0 ? Compass() : Compass(axes);
}

bool Compass::mirrors() const { return glm::determinant(axes_) < 0; }

Compass Compass::inverse() const { return Compass(glm::transpose(axes_)); }

Box2 Compass::turned(const Box2& box) const {
  return {glm::min(turned(box.low), turned(box.high)), glm::max(turned(box.low), turned(box.high))};
}

HeightfieldLayout Compass::turned(const HeightfieldLayout& grid) const {
  HeightfieldLayout upright = grid;
  upright.south_west = turned(Box2{grid.south_west, grid.position(grid.size - 1)}).low;
  upright.spacing = glm::abs(turned(grid.spacing));
  upright.size = turned_size(grid.size);
  return upright;
}

double Compass::turned_angle(double angle) const {
  if (!turns()) return angle;
  const glm::dvec2 heading = turned(glm::dvec2(std::cos(angle), std::sin(angle)));
  return std::atan2(-heading.y, -heading.x) + std::numbers::pi;
}

void Compass::turn_mesh(std::span<glm::dvec3> positions, std::span<glm::vec3> normals,
                        std::span<uint32_t> indices) const {
  if (!turns()) return;
  for (glm::dvec3& position : positions) position = turned(position);
  for (glm::vec3& normal : normals) normal = turned(glm::dvec3(normal));
  if (mirrors()) reverse_triangles(indices);
}

void reverse_triangles(std::span<uint32_t> indices) {
  for (size_t i = 0; i + 2 < indices.size(); i += 3) std::swap(indices[i + 1], indices[i + 2]);
}

std::string east_north_crs(const std::string& crs) {
  if (!Compass::of(crs).turns()) return crs;
  const GdalSession session;
  const OGRSpatialReference own = parse_crs(crs);
  std::string text = proj_text_of(own);
  // The datum is copied below, which GDAL cannot do over one that has a shift.
  for (const std::string_view parameter : {"+axis=", "+towgs84=", "+nadgrids="}) {
    if (const size_t at = text.find(parameter); at != std::string::npos)
      text.erase(at, text.find(' ', at) - at);
  }
  OGRSpatialReference upright;
  if (text.empty() || upright.importFromProj4(text.c_str()) != OGRERR_NONE) return {};
  upright.CopyGeogCSFrom(&own);
  return wkt_of(upright);
}

}  // namespace talus
