#include "export/meshes/scene_frame.h"

#include <array>
#include <cmath>
#include <glm/geometric.hpp>
#include <vector>

#include "core/fail.h"
#include "core/globe.h"
#include "inputs/crs/proj_database.h"
#include "inputs/crs/recorded_geoid.h"

namespace talus {
namespace {

std::shared_ptr<const Geoid> choose_geoid(const TileStore& store, const std::string& given,
                                          Summary& summary) {
  const std::string choice = given.empty() ? recorded_geoid(store.table()) : given;
  const CrsInfo datum = datum_named(store.table().vertical_datum);
  auto geoid = Geoid::find(choice, datum, store.name());
  if (!geoid) return geoid;
  summary.set("geoid", geoid->name());
  if (choice.empty() && datum.vertical.empty())
    summary.note("the heights were taken to be above sea level; --geoid none keeps them");
  return geoid;
}

}  // namespace

SceneFrame::SceneFrame(const TileStore& store, const std::string& geoid, Summary& summary)
    : terrain_(store.name()),
      normals_in_ecef_(store.table().frame == Frame::globe),
      to_degrees_(std::make_shared<Reprojection>(store.table().crs, wgs84_crs)) {
  if (!normals_in_ecef_) {
    geoid_ = choose_geoid(store, geoid, summary);
    warn_of_guessed_shift(store.table().crs, wgs84_crs, terrain_, summary);
  } else if (!geoid.empty()) {
    summary.warn("--geoid has no effect on a globe terrain; give it to `talus cook`");
  }
  const glm::dvec2 middle = to_degrees_->apply(store.table().extent.centre());
  origin_ = globe::to_ecef(Geodetic({middle, 0}));
  axes_ = globe::east_north_up(LonLat(middle));
}

void SceneFrame::to_globe(std::span<glm::dvec3> positions) const {
  std::vector<glm::dvec2> degrees(positions.begin(), positions.end());
  to_degrees_->apply(degrees);
  std::vector<double> undulations(positions.size());
  if (geoid_) undulations = geoid_->undulations(as_lon_lat(degrees));
  for (size_t i = 0; i < positions.size(); ++i) {
    if (!std::isfinite(degrees[i].x + origin_.x)) {
      fail("{}: ({}, {}) lies outside its CRS. Cook it again with the right --source-crs.",
           terrain_, positions[i].x, positions[i].y);
    }
    positions[i] = {degrees[i], positions[i].z + undulations[i]};
  }
}

void SceneFrame::move(std::span<glm::dvec3> positions) const {
  if (on_globe()) to_globe(positions);
  for (glm::dvec3& position : positions) {
    position =
        on_globe() ? (globe::to_ecef(Geodetic(position)) - origin_) * axes_ : position - origin_;
  }
}

glm::mat3 SceneFrame::turn(const glm::dvec3& position) const {
  if (!on_globe() || normals_in_ecef_) return glm::transpose(axes_);
  std::array ends{position, position + glm::dvec3(1, 0, 0), position + glm::dvec3(0, 0, 1),
                  position + glm::dvec3(0, 1, 0)};
  move(ends);
  const glm::dvec3 x = glm::normalize(ends[1] - ends[0]);
  const glm::dvec3 up = glm::normalize(ends[2] - ends[0]);
  const glm::dvec3 left = glm::cross(up, x);
  return glm::dmat3(x, glm::dot(left, ends[3] - ends[0]) < 0 ? -left : left, up);
}

}  // namespace talus
