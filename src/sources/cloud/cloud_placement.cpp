#include "sources/cloud/cloud_placement.h"

#include <algorithm>
#include <array>
#include <glm/geometric.hpp>
#include <vector>

#include "core/fail.h"
#include "core/hash.h"

namespace talus {
namespace {

/// Whether the two CRSs differ only in their unit, which spares PROJ's work for each point.
bool only_scales(const Reprojection& way, const Box2& box, double unit) {
  const std::array<glm::dvec2, 3> places{box.low, box.high, {box.low.x, box.high.y}};
  return std::ranges::all_of(places, [&](glm::dvec2 place) {
    return glm::distance(way.apply(place), place * unit) < 1e-5;
  });
}

double cloud_height_unit(const LasHeader& header, const CrsInfo& crs, const SourceOptions& options,
                         Summary& summary) {
  if (options.mesh.unit) return *options.mesh.unit;
  if (crs.vertical_unit && (!options.crs.empty() || !header.height_unit)) return *crs.vertical_unit;
  if (header.height_unit) return *header.height_unit;
  if (crs.geographic || crs.unit == 1) return 1;
  summary.note(
      "A cloud's heights were taken to be in the unit of its CRS. If not, give --z-scale.");
  return crs.unit;
}

}  // namespace

CloudPlacement::CloudPlacement(const LasFile& file, const Box2& bounds, const std::string& crs,
                               const std::string& target_crs, const SourceOptions& options,
                               Summary& summary)
    : lift_(options.z_offset) {
  const CrsInfo info = crs.empty() ? CrsInfo{} : describe_crs(crs);
  const glm::dvec2 degrees = glm::abs(bounds.centre()) * info.unit;
  if (info.geographic && (degrees.x > 360 || degrees.y > 90)) {
    fail("{}: coordinates such as {}, {} cannot be in {}. Give the right --source-crs.",
         file.path(), bounds.centre().x, bounds.centre().y, info.name);
  }
  const double unit = crs.empty() ? options.mesh.unit.value_or(1) : info.unit;
  const Reprojection way(crs, target_crs);
  if (way.is_identity() || (!info.geographic && only_scales(way, bounds, unit))) {
    scale_ = glm::dvec3(unit);
  } else {
    reprojection_ = way;
  }
  scale_.z = cloud_height_unit(file.header(), info, options, summary) * options.z_scale;
  fingerprint_ = fmt::format("{} {} {} {:x}", scale_.x, scale_.z, lift_,
                             reprojection_ ? hash_text(crs + target_crs) : 0);
}

void CloudPlacement::apply(std::span<LasPoint> points) const {
  for (LasPoint& point : points) point.position = point.position * scale_ + glm::dvec3(0, 0, lift_);
  if (!reprojection_) return;
  std::vector<glm::dvec2> places(points.size());
  std::ranges::transform(points, places.begin(), &LasPoint::position);
  reprojection_->apply(places);
  for (size_t i = 0; i < places.size(); ++i) points[i].position = {places[i], points[i].position.z};
}

Box2 CloudPlacement::apply(const Box2& box) const {
  if (!reprojection_) return {box.low * scale_.x, box.high * scale_.x};
  // Its sides bow a little between the places that are tried.
  const Box2 image = reprojection_->apply(box);
  return image.empty() ? image : image.grown(0.001 + 1e-5 * glm::length(image.size()));
}

}  // namespace talus
