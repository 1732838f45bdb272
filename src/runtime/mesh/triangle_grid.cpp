#include "runtime/mesh/triangle_grid.h"

#include <cmath>
#include <glm/geometric.hpp>
#include <numeric>

#include "core/globe.h"
#include "runtime/terrain/commonest.h"

namespace talus {
namespace {

/// How far outside a triangle, in steps, rounding may leave a point that lies on its edge.
constexpr double step_slack = 1e-3;
/// Long slivers would be listed in very many cells; the grid is made coarser until they are not.
constexpr size_t most_listings_per_triangle = 32;

template <class T>
uint64_t bytes_in(const std::vector<T>& values) {
  return values.capacity() * sizeof(T);
}

/// Prefetches with a real read, since processors drop prefetch hints when busy and compilers drop
/// loops of them.
inline void touch(const void* memory) {
  static_cast<void>(*static_cast<const volatile char*>(memory) + 0);
}

template <class T>
void touch_all(const std::vector<T>& values) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(values.data());
  for (size_t i = 0; i < values.size() * sizeof(T); i += 64) touch(bytes + i);
}

bool nearly_inside(const std::array<glm::dvec3, 3>& t, const glm::dvec3& areas, glm::dvec2 point) {
  Box2 bounds;
  for (int i = 0; i < 3; ++i) {
    bounds.add(t[i]);
    const glm::dvec2 side = glm::abs(t[(i + 1) % 3] - t[(i + 2) % 3]);
    if (areas[i] < -step_slack * (side.x + side.y)) return false;
  }
  return plan_cross(t[1] - t[0], t[2] - t[0]) > 0 && bounds.grown(step_slack).contains(point);
}

/// Moller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection" (1997). NaN for a miss.
double ray_meets_triangle(const Stretch& ray, const std::array<glm::dvec3, 3>& t) {
  constexpr double overlap = 1e-9;
  const glm::dvec3 first = t[1] - t[0];
  const glm::dvec3 second = t[2] - t[0];
  const glm::dvec3 across = glm::cross(ray.direction, second);
  const double volume = glm::dot(first, across);
  if (volume == 0) return no_ground;
  const glm::dvec3 from = ray.origin - t[0];
  const glm::dvec3 up = glm::cross(from, first);
  const double u = glm::dot(from, across) / volume;
  const double v = glm::dot(ray.direction, up) / volume;
  if (u < -overlap || v < -overlap || u + v > 1 + overlap) return no_ground;
  return glm::dot(second, up) / volume;
}

}  // namespace

std::vector<OctNormal> vertex_normals(const MeshTile& tile, const Box2& box, Frame frame) {
  if (!tile.normals.empty()) return tile.normals;
  std::vector<glm::dvec3> points = vertex_positions(tile, box);
  if (frame == Frame::globe)
    std::ranges::transform(points, points.begin(), [](const glm::dvec3& position) {
      return globe::to_ecef(Geodetic(position));
    });
  std::vector<glm::dvec3> sums(points.size(), glm::dvec3(0));
  for (size_t i = 0; i + 2 < tile.indices.size(); i += 3) {
    const uint32_t* t = &tile.indices[i];
    const glm::dvec3 area = glm::cross(points[t[1]] - points[t[0]], points[t[2]] - points[t[0]]);
    for (int corner = 0; corner < 3; ++corner) sums[t[corner]] += area;
  }
  std::vector<OctNormal> normals(points.size());
  for (size_t i = 0; i < points.size(); ++i) {
    const glm::dvec3 up = frame == Frame::globe ? points[i] : glm::dvec3(0, 0, 1);
    normals[i] = encode_normal(sums[i] == glm::dvec3(0) ? up : sums[i]);
  }
  return normals;
}

TriangleGrid::TriangleGrid(const MeshTile& tile, const Box2& box, Frame frame)
    : on_globe_(frame == Frame::globe),
      normals_(vertex_normals(tile, box, frame)),
      materials_(tile.materials) {
  if (tile.lattice) {
    steps_per_unit_ = glm::dvec3(tile.lattice->steps_per_metre);
    origin_ = glm::dvec3(tile.lattice->origin) / steps_per_unit_;
    vertices_ = tile.lattice->offsets;
  } else {
    const double rise = double{tile.highest} - tile.lowest;
    steps_per_unit_ = double{tile_span} / glm::dvec3(box.size(), rise > 0 ? rise : 1);
    origin_ = {box.low, tile.lowest};
    vertices_.resize(tile.vertex_count());
    for (size_t i = 0; i < vertices_.size(); ++i) {
      vertices_[i] = {tile.u[i], tile.v[i], rise > 0 ? tile.h[i] : 0};
    }
  }
  triangles_.resize(tile.triangle_count());
  undersides_.resize(tile.triangle_count());
  for (uint32_t i = 0; i < triangles_.size(); ++i) {
    const uint32_t* t = &tile.indices[size_t{3} * i];
    triangles_[i] = {t[0], t[1], t[2]};
    const auto [a, b, c] = corners(i);
    if (plan_cross(b - a, c - a) >= 0) continue;
    std::swap(triangles_[i].y, triangles_[i].z);
    undersides_[i] = !on_globe_;
  }
  fill_cells();
}

template <class Visit>
void TriangleGrid::visit_cells_of(uint32_t triangle, const Visit& visit) const {
  std::array<glm::dvec3, 3> t = corners(triangle);
  std::ranges::sort(t, {}, [](const glm::dvec3& p) { return p.y; });
  const auto x_on = [](const glm::dvec3& a, const glm::dvec3& b, double y) {
    return a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y);
  };
  const int last_row = cell_of(t[2].y + step_slack, 1);
  for (int row = cell_of(t[0].y - step_slack, 1); row <= last_row; ++row) {
    const double south = low_.y + row / cells_per_step_.y - 2 * step_slack;
    const double north = low_.y + (row + 1) / cells_per_step_.y + 2 * step_slack;
    HeightRange xs;
    for (const glm::dvec3& p : t) {
      if (p.y >= south && p.y <= north) xs.add(p.x);
    }
    for (const double y : {south, north}) {
      if (y <= t[0].y || y >= t[2].y) continue;
      xs.add(x_on(t[0], t[2], y));
      xs.add(y < t[1].y ? x_on(t[0], t[1], y) : x_on(t[1], t[2], y));
    }
    if (xs.empty()) continue;
    const int last = cell_of(xs.high + step_slack, 0);
    for (int x = cell_of(xs.low - step_slack, 0); x <= last; ++x) visit(row * cells_.x + x);
  }
}

void TriangleGrid::fill_cells() {
  Box2 bounds;
  for (const glm::uvec3& vertex : vertices_) bounds.add(glm::dvec2(vertex));
  if (bounds.empty()) bounds.add({0, 0});
  low_ = bounds.low;
  const glm::dvec2 size = glm::max(bounds.size(), 1.0);
  const auto count = static_cast<double>(triangles_.size() + 1);
  std::vector<std::pair<uint32_t, uint32_t>> listings;
  const size_t limit = most_listings_per_triangle * triangles_.size();
  for (double side = std::sqrt(size.x * size.y / count);; side *= 2) {
    cells_ = glm::clamp(glm::ceil(size / side), 1.0, count);
    cells_per_step_ = glm::dvec2(cells_) / size;
    listings.clear();
    for (uint32_t i = 0; i < triangles_.size() && listings.size() <= limit; ++i) {
      visit_cells_of(i, [&](int number) { listings.emplace_back(number, i); });
    }
    if (listings.size() <= limit) break;
  }
  starts_.assign(static_cast<size_t>(cells_.x) * cells_.y + 1, 0);
  for (const auto& [number, triangle] : listings) ++starts_[number];
  std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
  listed_.resize(listings.size());
  for (const auto& [number, triangle] : listings) listed_[--starts_[number]] = triangle;
}

uint64_t TriangleGrid::bytes() const {
  return sizeof(*this) + bytes_in(vertices_) + bytes_in(triangles_) + bytes_in(normals_) +
         bytes_in(materials_) + bytes_in(starts_) + bytes_in(listed_) + undersides_.size() / 8;
}

void TriangleGrid::warm() const {
  touch_all(starts_);
  touch_all(listed_);
  touch_all(triangles_);
  touch_all(vertices_);
}

inline double TriangleGrid::only_height(std::span<const uint32_t> triangles,
                                        glm::dvec2 point) const {
  // Which triangle holds a random point cannot be predicted, so the loop does not branch on it.
  uint32_t holder = 0;
  int holders = 0;
  for (const uint32_t triangle : triangles) {
    const glm::dvec3 areas = side_areas(corners(triangle), point);
    const auto inside = static_cast<int>(std::min(std::min(areas.x, areas.y), areas.z) >= 0);
    holder += triangle * inside;
    holders += inside;
  }
  if (holders != 1) return no_ground;
  const std::array<glm::dvec3, 3> t = corners(holder);
  return origin_.z + weighted_height(t, side_areas(t, point)) / steps_per_unit_.z;
}

void TriangleGrid::answer(std::span<Probe> probes, bool cold) {
  std::array<std::span<const uint32_t>, most_probes> lists;
  for (size_t i = 0; i < probes.size(); ++i) {
    const TriangleGrid& grid = *probes[i].grid;
    const glm::dvec2 p = grid.to_steps(probes[i].point);
    lists[i] = grid.cell(grid.cell_of(p.x, 0), grid.cell_of(p.y, 1));
  }
  for (size_t i = 0; i < probes.size(); ++i) {
    if (lists[i].empty()) continue;
    touch(&probes[i].grid->triangles_[lists[i].front()]);
    touch(&probes[i].grid->triangles_[lists[i].back()]);
  }
  for (size_t i = 0; cold && i < probes.size(); ++i) {
    const TriangleGrid& grid = *probes[i].grid;
    for (const uint32_t t : lists[i]) {
      for (int corner = 0; corner < 3; ++corner) touch(&grid.vertices_[grid.triangles_[t][corner]]);
    }
  }
  for (size_t i = 0; i < probes.size(); ++i) {
    Probe& probe = probes[i];
    probe.height = probe.grid->only_height(lists[i], probe.grid->to_steps(probe.point));
    if (std::isnan(probe.height)) probe.height = probe.grid->height(probe.point);
  }
}

TriangleGrid::Found TriangleGrid::find(glm::dvec2 point) const {
  const glm::dvec2 p = to_steps(point);
  Found best;
  // Slack counts only if nothing holds the point, or a steep neighbour would lift the answer.
  for (const bool exactly : {true, false}) {
    for (const uint32_t triangle : cell(cell_of(p.x, 0), cell_of(p.y, 1))) {
      const std::array<glm::dvec3, 3> t = corners(triangle);
      const glm::dvec3 areas = side_areas(t, p);
      if (exactly && std::min({areas.x, areas.y, areas.z}) < 0) continue;
      if (!nearly_inside(t, areas, p)) continue;
      const glm::dvec3 weights = glm::max(areas, 0.0);
      const double height = origin_.z + weighted_height(t, weights) / steps_per_unit_.z;
      if (height <= best.height) continue;
      best = {triangle, weights / (weights.x + weights.y + weights.z), height};
    }
    if (!std::isnan(best.height)) break;
  }
  return best;
}

double TriangleGrid::height(glm::dvec2 point) const { return find(point).height; }

std::optional<GroundPoint> TriangleGrid::ground(glm::dvec2 point) const {
  const Found found = find(point);
  if (std::isnan(found.height)) return std::nullopt;
  GroundPoint ground{.height = found.height, .smooth_normal = glm::dvec3(0)};
  const glm::uvec3& t = triangles_[found.triangle];
  int nearest = 0;
  for (int i = 0; i < 3; ++i) {
    ground.smooth_normal += found.weights[i] * decode_normal(normals_[t[i]]);
    if (found.weights[i] > found.weights[nearest]) nearest = i;
  }
  if (!materials_.empty()) ground.material = materials_[t[nearest]];
  // A ceiling with nothing over it is the top there, and is stood on from above.
  if (undersides_[found.triangle] && ground.smooth_normal.z < 0) ground.smooth_normal *= -1;

  glm::dvec3 metres = 1.0 / steps_per_unit_;
  if (on_globe_) {
    metres *= glm::dvec3(glm::max(globe::degree_size(point.y), 1e-6), 1);
    ground.smooth_normal = ground.smooth_normal * globe::east_north_up(LonLat(point));
  }
  const auto [a, b, c] = corners(found.triangle);
  ground.sharp_normal = glm::cross((b - a) * metres, (c - a) * metres);
  if (ground.smooth_normal == glm::dvec3(0)) ground.smooth_normal = ground.sharp_normal;
  return ground;
}

std::optional<TriangleGrid::Hit> TriangleGrid::first_hit(const Stretch& stretch) const {
  // Starting where the stretch does keeps a far origin from costing precision.
  const Stretch ray{(stretch.at(stretch.start) - origin_) * steps_per_unit_,
                    stretch.direction * steps_per_unit_, 0, stretch.end - stretch.start};
  const double slack = 1e-9 * ray.end;
  const double from = ray.origin.x;
  const double to = ray.at(ray.end).x;
  const int step = to < from ? -1 : 1;
  const int last = cell_of(to, 0);
  double best = std::numeric_limits<double>::infinity();
  uint32_t met = 0;
  for (int x = cell_of(from, 0); x != last + step; x += step) {
    const Stretch part = ray.within(0, low_.x + x / cells_per_step_.x - step_slack,
                                    low_.x + (x + 1) / cells_per_step_.x + step_slack);
    if (part.empty()) continue;
    if (best < part.start) break;
    const int a = cell_of(part.at(part.start).y, 1);
    const int b = cell_of(part.at(part.end).y, 1);
    for (int y = std::min(a, b); y <= std::max(a, b); ++y) {
      for (const uint32_t triangle : cell(x, y)) {
        const double t = ray_meets_triangle(ray, corners(triangle));
        if (!(t >= -slack && t < best)) continue;
        best = t;
        met = triangle;
      }
    }
  }
  if (best > ray.end + slack) return std::nullopt;
  return Hit{stretch.start + std::clamp(best, 0.0, ray.end), met};
}

HitFace TriangleGrid::face(uint32_t triangle, const glm::dvec3& position) const {
  const std::array<glm::dvec3, 3> t = corners(triangle);
  const glm::dvec3 normal = glm::cross(t[1] - t[0], t[2] - t[0]);
  HitFace face{normal * steps_per_unit_};
  if (materials_.empty()) return face;
  // Areas in the triangle's own plane, since a wall has none in plan.
  const glm::dvec3 p = (position - origin_) * steps_per_unit_;
  double most = -std::numeric_limits<double>::infinity();
  for (int i = 0; i < 3; ++i) {
    const double weight = glm::dot(glm::cross(t[(i + 1) % 3] - p, t[(i + 2) % 3] - p), normal);
    if (weight <= most) continue;
    most = weight;
    face.material = materials_[triangles_[triangle][i]];
  }
  return face;
}

int TriangleGrid::material(uint32_t triangle) const {
  if (materials_.empty()) return -1;
  const glm::uvec3& t = triangles_[triangle];
  return commonest(materials_[t.x], materials_[t.y], materials_[t.z]);
}

std::vector<uint32_t> TriangleGrid::triangles_near(const Box2& area) const {
  const glm::dvec2 low = to_steps(area.low);
  const glm::dvec2 high = to_steps(area.high);
  std::vector<uint32_t> found;
  for (int y = cell_of(low.y, 1); y <= cell_of(high.y, 1); ++y) {
    // A row's cells are listed one after another.
    const auto first = cell(cell_of(low.x, 0), y);
    const auto last = cell(cell_of(high.x, 0), y);
    found.insert(found.end(), first.data(), last.data() + last.size());
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

ConvexPiece TriangleGrid::triangle(uint32_t number) const {
  const auto [a, b, c] = corners(number);
  return {origin_ + a / steps_per_unit_, origin_ + b / steps_per_unit_,
          origin_ + c / steps_per_unit_};
}

}  // namespace talus
