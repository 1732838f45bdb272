#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "talus/formats/terrain_table.h"

namespace talus {

class TileSource;
class TileStore;
namespace detail {
struct TerrainData;
}

/// Where a terrain stands: world = offset + scale x the terrain's own coordinates. Scales must be
/// positive. A globe can only be moved and scaled in z.
struct Placement {
  glm::dvec3 offset{0};
  glm::dvec3 scale{1};

  [[nodiscard]] glm::dvec3 to_world(const glm::dvec3& own) const { return offset + scale * own; }
  [[nodiscard]] glm::dvec3 to_own(const glm::dvec3& world) const {
    return (world - offset) / scale;
  }
};

struct TerrainOptions {
  /// Layer::height or Layer::mesh. The default is the heightfield if there is one.
  std::optional<Layer> surface;
  /// Memory for the tiles that queries have read. Queries take no lock when all of them fit.
  /// Paint weights, and tiles that have edits, may each take a fifth as much again.
  uint64_t cache_bytes = uint64_t{512} << 20;
};

/// A closed range of heights. It starts empty and grows by `add`.
struct HeightRange {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  [[nodiscard]] bool empty() const { return !(low <= high); }
  /// Ignores a NaN.
  void add(double height) { add({height, height}); }
  void add(const HeightRange& other) {
    low = other.low < low ? other.low : low;
    high = other.high > high ? other.high : high;
  }
};

/// The ground at one point. Normals have unit length, with x east, y north and z up in both frames.
struct GroundPoint {
  double height = 0;
  /// Continuous across triangles, for shading and for standing things upright.
  glm::dvec3 smooth_normal{0, 0, 1};
  /// The normal of the triangle itself, for physics.
  glm::dvec3 sharp_normal{0, 0, 1};
  /// A position in Terrain::materials, or -1 for none.
  int material = -1;
};

/// In the world's Cartesian space, which on the globe is ECEF.
struct Ray {
  glm::dvec3 origin{0};
  /// Of any length but zero.
  glm::dvec3 direction{0, 0, -1};
  /// Metres.
  double reach = std::numeric_limits<double>::infinity();
};

struct RayHit {
  /// Metres along the ray.
  double distance = 0;
  /// In the ray's space.
  glm::dvec3 position{0};
  /// The hit in the coordinates that queries use: on the globe, longitude, latitude and height.
  glm::dvec3 ground{0};
  /// The unit normal of the triangle that was hit, in the ray's space, on the side the ray came
  /// from.
  glm::dvec3 normal{0, 0, 1};
  /// A position in Terrain::materials, or -1 for none.
  int material = -1;
};

/// A terrain to ask about and to draw. Copies are cheap and share their tiles.
///
/// A point is x and y in world metres, or longitude and latitude in degrees on the globe. Answers
/// come from the finest ground, whatever is being drawn, and from its top where it overhangs.
/// Holes, points outside and NaNs have no ground; the very edge has. A cooked globe has tiles
/// beyond its extent, since clients need whole ones: only rays and `height_range` meet those.
///
/// Safe to use from several threads. A query may wait for the disk or a source, and throws an Error
/// that names the terrain and the tile if one is damaged. A batch's spans must be equally long.
class Terrain {
 public:
  /// Opens an archive, the folder of `export --to runtime`, or a Cesium folder from any program.
  /// Throws an Error that names it.
  [[nodiscard]] static Terrain open(const std::filesystem::path& path,
                                    const TerrainOptions& options = {});
  /// Opens a terrain from anywhere: see talus/runtime/tile_source.h.
  [[nodiscard]] static Terrain open(std::shared_ptr<const TileSource> source,
                                    const TerrainOptions& options = {});
  /// The same, for a store that is already open.
  [[nodiscard]] static Terrain open(std::shared_ptr<const TileStore> store,
                                    const TerrainOptions& options = {});
  /// A heightfield with a copy of `heights`: `size.x` by `size.y` samples, at least 2 each way,
  /// southern row first, NaN for a hole. The first is at (0, 0); `placed` moves it.
  [[nodiscard]] static Terrain from_heights(std::span<const float> heights, glm::ivec2 size,
                                            glm::dvec2 spacing = {1, 1});
  /// The same, with layers for TerrainEditor to paint: from 1 to 16. The first covers everything.
  [[nodiscard]] static Terrain from_heights(std::span<const float> heights, glm::ivec2 size,
                                            glm::dvec2 spacing, std::vector<Material> layers);

  /// The same ground elsewhere. This replaces the placement, and does not add to it. Instances and
  /// the other layers move too, if they are opened from the result.
  [[nodiscard]] Terrain placed(const Placement& placement) const;
  [[nodiscard]] const Placement& placement() const { return placement_; }

  /// In the terrain's own coordinates, as is `index`. Both describe the stored tiles, and
  /// TerrainEditor::index counts edits in.
  [[nodiscard]] const TerrainTable& table() const;
  /// Layer::height or Layer::mesh.
  [[nodiscard]] Layer surface() const;
  /// The surface's tiles, sorted by key.
  [[nodiscard]] std::span<const TileEntry> index() const;
  /// The table's extent and heights, placed. The heights follow any edits.
  [[nodiscard]] Box3 bounds() const;
  /// A mesh's materials, or a heightfield's painted layers.
  [[nodiscard]] const std::vector<Material>& materials() const;
  /// One sentence for each layer that is stale, because an older method version made it or the
  /// ground has changed since.
  [[nodiscard]] const std::vector<std::string>& warnings() const;
  /// For opening the archive's other layers. Null for a terrain made from an array.
  [[nodiscard]] const std::shared_ptr<const TileStore>& store() const;

  /// The exact height on the triangle. The batch is much faster, and writes NaN for no ground.
  [[nodiscard]] std::optional<double> height(glm::dvec2 point) const;
  void heights(std::span<const glm::dvec2> points, std::span<double> answers) const;

  /// Blends a quad's four samples, ignoring its diagonal. Beside a hole, and on mesh tiles, it is
  /// the exact height.
  [[nodiscard]] std::optional<double> bilinear_height(glm::dvec2 point) const;
  void bilinear_heights(std::span<const glm::dvec2> points, std::span<double> answers) const;

  /// The exact height with both normals and the material.
  [[nodiscard]] std::optional<GroundPoint> ground(glm::dvec2 point) const;
  void grounds(std::span<const glm::dvec2> points,
               std::span<std::optional<GroundPoint>> answers) const;

  /// Where the ray first meets the ground, from above or below.
  [[nodiscard]] std::optional<RayHit> ray_cast(const Ray& ray) const;
  void ray_casts(std::span<const Ray> rays, std::span<std::optional<RayHit>> answers) const;
  /// Whether no ground lies between two places in a Ray's space. The millimetre at each end does
  /// not count, so they may lie on the ground. The batch writes 1 for a clear line, else 0.
  [[nodiscard]] bool line_of_sight(const glm::dvec3& from, const glm::dvec3& to) const;
  void lines_of_sight(std::span<const glm::dvec3> from, std::span<const glm::dvec3> to,
                      std::span<uint8_t> answers) const;

  /// The lowest and highest ground under a box of points, as any level from `coarsest_level` to
  /// the finest has it. Empty where there is none. On the globe, `area` may pass 180 degrees.
  [[nodiscard]] HeightRange height_range(const Box2& area,
                                         int coarsest_level = TileKey::max_level) const;

  using TriangleVisitor =
      std::function<void(const glm::dvec3&, const glm::dvec3&, const glm::dvec3&)>;
  /// Gives each finest triangle that reaches into `area` once, and perhaps some beside it, as
  /// points with heights, counter-clockwise from above. For physics, see collision.h.
  void visit_triangles(const Box2& area, const TriangleVisitor& visit) const;

  /// For the runtime's own use.
  [[nodiscard]] const detail::TerrainData& data() const { return *data_; }

 private:
  explicit Terrain(std::shared_ptr<const detail::TerrainData> data) : data_(std::move(data)) {}

  std::shared_ptr<const detail::TerrainData> data_;
  Placement placement_;
};

/// Of terrains that stand side by side, the one with the highest ground at `point`, or null.
[[nodiscard]] const Terrain* terrain_at(std::span<const Terrain> terrains, glm::dvec2 point);
/// The nearest hit on any of them.
[[nodiscard]] std::optional<RayHit> ray_cast(std::span<const Terrain> terrains, const Ray& ray);

/// Longitude and latitude in degrees and metres above WGS 84, to ECEF metres, and back.
[[nodiscard]] glm::dvec3 to_ecef(const glm::dvec3& position);
[[nodiscard]] glm::dvec3 from_ecef(const glm::dvec3& ecef);

}  // namespace talus
