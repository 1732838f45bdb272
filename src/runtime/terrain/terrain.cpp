#include "talus/runtime/terrain.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "core/fail.h"
#include "core/globe.h"
#include "runtime/heightfield/heightfield_rays.h"
#include "runtime/mesh/globe_rays.h"
#include "runtime/terrain/batch.h"
#include "runtime/terrain/late_batches.h"
#include "runtime/terrain/placing.h"
#include "runtime/terrain/terrain_data.h"

namespace talus {
namespace {

/// Batches go to the surface in parts, which bounds the memory that sorting them takes.
constexpr size_t batch_part = size_t{1} << 20;
constexpr double sight_margin = 0.001;

bool all_finite(const glm::dvec3& v) {
  return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
}

void batch_heights(const Terrain& terrain, std::span<const glm::dvec2> points,
                   std::span<double> answers, Interpolation interpolation) {
  check_batch(points.size(), answers.size());
  for (size_t first = 0; first < points.size(); first += batch_part) {
    const size_t count = std::min(batch_part, points.size() - first);
    heights_of_batch(terrain, points.subspan(first, count), answers.subspan(first, count),
                     interpolation);
  }
}

std::optional<double> single_height(const Terrain& terrain, glm::dvec2 point,
                                    Interpolation interpolation) {
  double answer = no_ground;
  terrain.data().surface().heights({&point, 1}, {&answer, 1}, terrain.placement(), interpolation);
  return std::isnan(answer) ? std::nullopt : std::optional(answer);
}

/// With a unit direction. Nothing for a ray that is not finite.
std::optional<Stretch> world_stretch(const Ray& ray) {
  const glm::dvec3 direction = glm::normalize(ray.direction);
  if (!all_finite(ray.origin) || !all_finite(direction) || !(ray.reach >= 0)) return std::nullopt;
  return Stretch{ray.origin, direction, 0, ray.reach};
}

Stretch own_stretch(const Placement& placement, const Stretch& world) {
  return {placement.to_own(world.origin), world.direction / placement.scale, world.start,
          world.end};
}

/// Metres along the stretch, and what it meets there.
std::optional<std::pair<double, HitFace>> first_face(const Terrain& terrain, const Stretch& world) {
  const detail::TerrainData& data = terrain.data();
  const Stretch own = own_stretch(terrain.placement(), world);
  if (data.heightfield) {
    const GroundSnapshot ground = data.heightfield->now();
    const std::optional<HeightfieldHit> hit = hit_heightfield(ground, own);
    if (!hit) return std::nullopt;
    return std::pair(hit->t, face_of(ground, *hit));
  }
  const std::optional<MeshHit> hit =
      data.table.frame == Frame::globe ? first_hit_on_globe(*data.mesh, terrain.placement(), world)
                                       : data.mesh->hit(own);
  if (!hit) return std::nullopt;
  return std::pair(hit->t, hit->face());
}

}  // namespace

const Heightfield& detail::TerrainData::need_heightfield() const {
  if (!heightfield) fail("{}: this is mesh tiles, not a heightfield. Run `talus bake`.", name);
  return *heightfield;
}

const MeshSurface& detail::TerrainData::need_mesh() const {
  if (!mesh) fail("{}: this is a heightfield, not mesh tiles. Open its mesh layer.", name);
  return *mesh;
}

Terrain Terrain::placed(const Placement& placement) const {
  const glm::dvec3& scale = placement.scale;
  if (!all_finite(placement.offset) || !all_finite(scale) ||
      std::min({scale.x, scale.y, scale.z}) <= 0) {
    fail("{}: a placement needs a finite offset and scales above zero.", data_->name);
  }
  if (table().frame == Frame::globe &&
      (glm::dvec2(placement.offset) != glm::dvec2(0) || glm::dvec2(scale) != glm::dvec2(1))) {
    fail("{}: a globe can be moved and scaled only in z.", data_->name);
  }
  Terrain result = *this;
  result.placement_ = placement;
  return result;
}

const TerrainTable& Terrain::table() const { return data_->table; }
Layer Terrain::surface() const { return data_->heightfield ? Layer::height : Layer::mesh; }
std::span<const TileEntry> Terrain::index() const { return data_->surface().index(); }
const std::vector<Material>& Terrain::materials() const { return data_->materials; }
const std::vector<std::string>& Terrain::warnings() const { return data_->warnings; }
const std::shared_ptr<const TileStore>& Terrain::store() const { return data_->store; }

Box3 Terrain::bounds() const {
  HeightRange heights{table().lowest, table().highest};
  if (data_->heightfield && data_->heightfield->version() != 0) {
    if (const HeightRange edited = data_->heightfield->now().range({}); !edited.empty())
      heights = edited;
  }
  return {placement_.to_world({table().extent.low, heights.low}),
          placement_.to_world({table().extent.high, heights.high})};
}

std::optional<double> Terrain::height(glm::dvec2 point) const {
  return single_height(*this, point, Interpolation::exact);
}

void Terrain::heights(std::span<const glm::dvec2> points, std::span<double> answers) const {
  batch_heights(*this, points, answers, Interpolation::exact);
}

std::optional<double> Terrain::bilinear_height(glm::dvec2 point) const {
  return single_height(*this, point, Interpolation::bilinear);
}

void Terrain::bilinear_heights(std::span<const glm::dvec2> points,
                               std::span<double> answers) const {
  batch_heights(*this, points, answers, Interpolation::bilinear);
}

std::optional<GroundPoint> Terrain::ground(glm::dvec2 point) const {
  std::optional<GroundPoint> found = data_->surface().ground(placement_.to_own({point, 0}));
  if (found) {
    found->height = placement_.offset.z + placement_.scale.z * found->height;
    found->smooth_normal = glm::normalize(found->smooth_normal / placement_.scale);
    found->sharp_normal = glm::normalize(found->sharp_normal / placement_.scale);
    if (found->material >= std::ssize(data_->materials)) found->material = -1;
  }
  return found;
}

void Terrain::grounds(std::span<const glm::dvec2> points,
                      std::span<std::optional<GroundPoint>> answers) const {
  check_batch(points.size(), answers.size());
  for (size_t first = 0; first < points.size(); first += batch_part) {
    const auto part = points.subspan(first, std::min(batch_part, points.size() - first));
    grounds_of_batch(*this, part, answers.subspan(first, part.size()));
  }
}

std::optional<RayHit> Terrain::ray_cast(const Ray& ray) const {
  const std::optional<Stretch> world = world_stretch(ray);
  const auto found = world ? first_face(*this, *world) : std::nullopt;
  if (!found) return std::nullopt;
  const auto& [distance, face] = *found;
  const glm::dvec3 position = world->at(distance);
  RayHit hit{distance, position, position, face.normal / placement_.scale,
             face.material < std::ssize(data_->materials) ? face.material : -1};
  if (table().frame == Frame::globe) {
    hit.ground = globe::from_ecef(Ecef(position));
    hit.normal = normal_on_globe(hit.normal, hit.ground);
  }
  hit.normal =
      glm::normalize(glm::dot(hit.normal, world->direction) > 0 ? -hit.normal : hit.normal);
  return hit;
}

void Terrain::ray_casts(std::span<const Ray> rays, std::span<std::optional<RayHit>> answers) const {
  check_batch(rays.size(), answers.size());
  std::ranges::transform(rays, answers.begin(), [&](const Ray& ray) { return ray_cast(ray); });
}

bool Terrain::line_of_sight(const glm::dvec3& from, const glm::dvec3& to) const {
  const double length = glm::distance(from, to);
  if (!(length > 2 * sight_margin)) return true;
  const std::optional<Stretch> world = world_stretch(
      {from + (to - from) * (sight_margin / length), to - from, length - 2 * sight_margin});
  if (!world) return true;
  if (table().frame == Frame::globe)
    return !first_hit_on_globe(data_->need_mesh(), placement_, *world);
  return !data_->surface().first_hit(own_stretch(placement_, *world));
}

void Terrain::lines_of_sight(std::span<const glm::dvec3> from, std::span<const glm::dvec3> to,
                             std::span<uint8_t> answers) const {
  check_batch(from.size(), to.size());
  check_batch(from.size(), answers.size());
  for (size_t i = 0; i < from.size(); ++i) answers[i] = line_of_sight(from[i], to[i]) ? 1 : 0;
}

HeightRange Terrain::height_range(const Box2& area, int coarsest_level) const {
  if (area.empty()) return {};
  const HeightRange own = data_->surface().height_range(own_area(placement_, area), coarsest_level);
  return {placement_.offset.z + placement_.scale.z * own.low,
          placement_.offset.z + placement_.scale.z * own.high};
}

void Terrain::visit_triangles(const Box2& area, const TriangleVisitor& visit) const {
  if (area.empty()) return;
  data_->surface().visit_triangles(
      own_area(placement_, area),
      [&](const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
        visit(placement_.to_world(a), placement_.to_world(b), placement_.to_world(c));
      });
}

const Terrain* terrain_at(std::span<const Terrain> terrains, glm::dvec2 point) {
  const Terrain* top = nullptr;
  std::optional<double> highest;
  for (const Terrain& terrain : terrains) {
    if (const std::optional<double> height = terrain.height(point); height > highest) {
      highest = height;
      top = &terrain;
    }
  }
  return top;
}

std::optional<RayHit> ray_cast(std::span<const Terrain> terrains, const Ray& ray) {
  std::optional<RayHit> nearest;
  Ray rest = ray;
  for (const Terrain& terrain : terrains) {
    if (const std::optional<RayHit> hit = terrain.ray_cast(rest)) {
      nearest = hit;
      rest.reach = hit->distance;
    }
  }
  return nearest;
}

glm::dvec3 to_ecef(const glm::dvec3& position) { return globe::to_ecef(Geodetic(position)); }
glm::dvec3 from_ecef(const glm::dvec3& ecef) { return globe::from_ecef(Ecef(ecef)); }

}  // namespace talus
