#include <array>
#include <cmath>
#include <unordered_map>

#include "runtime/collision/sample_grid.h"
#include "runtime/terrain/placing.h"
#include "runtime/terrain/terrain_data.h"

namespace talus {
namespace {

/// Degrees. A flat triangle within a square this wide sags 2 mm below the globe's curve.
constexpr double flat_square = 1.0 / 512;
/// Corners are rounded to this many metres, so that two cuts of one edge give one vertex.
constexpr double weld_step = 0x1p-20;

/// Keeps the part of `piece` from `low` to `high` on an axis. A corner within `slack` of a side
/// lies on it, so a wall along the side stays and a triangle beyond it leaves no sliver.
void keep_between(ConvexPiece& piece, int axis, double low, double high, double slack) {
  const auto snapped = [&](double inside) { return std::abs(inside) <= slack ? 0 : inside; };
  piece.keep([&](const glm::dvec3& p) { return snapped(p[axis] - low); });
  piece.keep([&](const glm::dvec3& p) { return snapped(high - p[axis]); });
}

/// Gives the parts of `piece` between each pair of a globe's lines of longitude or of latitude.
template <class Visit>
void each_strip(const ConvexPiece& piece, int axis, double slack, const Visit& visit) {
  HeightRange reach;
  for (const glm::dvec3& point : piece) reach.add(point[axis] / flat_square);
  if (piece.size() < 3) return;
  const auto first = static_cast<int>(std::floor(reach.low));
  const int end = std::max(static_cast<int>(std::ceil(reach.high)), first + 1);
  for (int strip = first; strip < end; ++strip) {
    ConvexPiece part = piece;
    keep_between(part, axis, strip * flat_square, (strip + 1) * flat_square, slack);
    visit(part);
  }
}

/// Takes triangles in a terrain's own coordinates, and welds them into a placed mesh.
class MeshWelder {
 public:
  MeshWelder(const Terrain& terrain, const glm::dvec3& middle)
      : terrain_(terrain), on_globe_(terrain.table().frame == Frame::globe) {
    mesh_.origin = in_world(middle);
  }

  void add(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c, int material) {
    const std::array corners{relative(a), relative(b), relative(c)};
    if (corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0]) return;
    for (const glm::vec3& corner : corners) {
      const auto [found, is_new] =
          numbers_.try_emplace(corner, static_cast<uint32_t>(mesh_.positions.size()));
      if (is_new) mesh_.positions.push_back(corner);
      mesh_.indices.push_back(found->second);
    }
    const auto materials = static_cast<int>(terrain_.materials().size());
    if (materials > 0) mesh_.materials.push_back(material < materials ? material : -1);
    check_collision_size(terrain_, static_cast<double>(mesh_.indices.size()) / 3,
                         most_collision_triangles, "triangles");
  }

  [[nodiscard]] CollisionMesh take() { return mesh_.empty() ? CollisionMesh{} : std::move(mesh_); }

 private:
  struct Hash {
    size_t operator()(const glm::vec3& p) const {
      const auto bits = [](float value) { return uint64_t{std::bit_cast<uint32_t>(value + 0.0F)}; };
      constexpr uint64_t mix = 0x9e3779b97f4a7c15;
      return ((bits(p.x) * mix) + bits(p.y)) * mix + bits(p.z);
    }
  };

  [[nodiscard]] glm::dvec3 in_world(const glm::dvec3& own) const {
    const glm::dvec3 placed = terrain_.placement().to_world(own);
    return on_globe_ ? to_ecef(placed) : placed;
  }
  [[nodiscard]] glm::vec3 relative(const glm::dvec3& own) const {
    return glm::round((in_world(own) - mesh_.origin) / weld_step) * weld_step;
  }

  const Terrain& terrain_;
  bool on_globe_;
  CollisionMesh mesh_;
  std::unordered_map<glm::vec3, uint32_t, Hash> numbers_;
};

/// The same ground, with its middle from -180 to 180. None is in it twice, however often the area
/// goes round the globe.
Box2 in_first_turn(const Box2& area) {
  if (area.size().x >= 360) return {{-180, area.low.y}, {180, area.high.y}};
  const glm::dvec2 turns(360 * std::round(area.centre().x / 360), 0);
  return {area.low - turns, area.high - turns};
}

/// What a finest tile gives of an area.
struct TilePart {
  int node = 0;
  Box2 box;
};

/// The tiles under an area, and the middle of their ground. It refuses a request that the index
/// alone shows to be too large.
std::pair<std::vector<TilePart>, glm::dvec3> parts_under(const Terrain& terrain, const Box2& own) {
  const MeshSurface& surface = *terrain.data().mesh;
  std::vector<TilePart> parts;
  Box3 bounds;
  double least_triangles = 0;
  surface.visit_parts(
      own.grown(surface.slack() / 2), [&](int node, const Box2& part, double shift) {
        const TileEntry& entry = surface.index()[node];
        parts.push_back({node, part});
        bounds.add({{part.low.x + shift, part.low.y, entry.lowest},
                    {part.high.x + shift, part.high.y, entry.highest}});
        const double whole = part == surface.tree().box(entry.key) ? entry.count : 0;
        const glm::dvec2 squares =
            surface.tree().on_globe() ? part.size() / flat_square : glm::dvec2(0);
        least_triangles += std::max(whole, 2 * squares.x * squares.y);
      });
  check_collision_size(terrain, least_triangles, most_collision_triangles, "triangles");
  return {std::move(parts), bounds.centre()};
}

CollisionMesh tiles_collision_mesh(const Terrain& terrain, const Box2& own) {
  const MeshSurface& surface = *terrain.data().mesh;
  const double slack = surface.slack();
  const auto [parts, middle] = parts_under(terrain, own);
  if (parts.empty()) return {};
  MeshWelder welder(terrain, middle);
  for (const TilePart& part : parts) {
    const std::shared_ptr<const TriangleGrid> grid = surface.grid(part.node);
    for (const uint32_t triangle : grid->triangles_near(part.box)) {
      ConvexPiece piece = grid->triangle(triangle);
      if (grid->faces_down(triangle)) piece = {piece[0], piece[2], piece[1]};
      for (const int axis : {0, 1}) {
        keep_between(piece, axis, part.box.low[axis], part.box.high[axis], slack);
      }
      const auto add = [&](const ConvexPiece& flat) {
        flat.fan([&](const auto&... corners) { welder.add(corners..., grid->material(triangle)); });
      };
      if (surface.tree().on_globe()) {
        each_strip(piece, 1, slack,
                   [&](const ConvexPiece& row) { each_strip(row, 0, slack, add); });
      } else {
        add(piece);
      }
    }
  }
  return welder.take();
}

}  // namespace

uint64_t CollisionMesh::bytes() const {
  return positions.size() * sizeof(glm::vec3) + indices.size() * sizeof(uint32_t) +
         materials.size() * sizeof(int32_t);
}

CollisionMesh collision_mesh(const Terrain& terrain, const Box2& area) {
  if (area.empty()) return {};
  if (terrain.data().heightfield) return heightfield_collision_mesh(terrain, area);
  Box2 own = own_area(terrain.placement(), area);
  if (terrain.table().frame == Frame::globe) own = in_first_turn(own);
  return tiles_collision_mesh(terrain, own);
}

}  // namespace talus
