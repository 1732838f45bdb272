#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "talus/runtime/streaming.h"
#include "talus/runtime/terrain.h"
#include "talus/runtime/tile_loader.h"

/// The finest ground as a physics engine wants it: placed, with its edits, and as floats that count
/// from a double origin. An area is a box of points, so on the globe it is in degrees.
namespace talus {

/// The most that one call gives. A larger request throws an Error.
inline constexpr int64_t most_collision_samples = int64_t{4097} * 4097;
inline constexpr int64_t most_collision_triangles = int64_t{1} << 23;

/// A grid of heights. Each quad is split from its south-west corner to its north-east one, and a
/// triangle is ground only if none of its three corners is a hole.
struct CollisionHeightfield {
  /// Sample (x, y) is at origin + (x * spacing.x, y * spacing.y, its height). `origin.z` is midway
  /// between the lowest and the highest ground.
  glm::dvec3 origin{0};
  glm::dvec2 spacing{1};
  /// Samples each way: at least 2, or 0 if the area has no ground.
  glm::ivec2 size{0};
  /// Metres above `origin`, southern row first, NaN for a hole.
  std::vector<float> heights;
  /// The least and the greatest of `heights`.
  float lowest = 0;
  float highest = 0;
  bool has_holes = false;
  /// For each sample, a position in Terrain::materials, or -1. Empty if the terrain has none.
  std::vector<int32_t> materials;

  [[nodiscard]] bool empty() const { return heights.empty(); }
  [[nodiscard]] uint64_t bytes() const;
};

/// Indexed triangles. Corners at the same place are one vertex.
struct CollisionMesh {
  /// In a Ray's space, which on the globe is ECEF.
  glm::dvec3 origin{0};
  /// Metres from `origin`.
  std::vector<glm::vec3> positions;
  /// Three for each triangle, counter-clockwise from the side that it faces. Ground faces up.
  std::vector<uint32_t> indices;
  /// For each triangle, a position in Terrain::materials, or -1. Empty if the terrain has none.
  std::vector<int32_t> materials;

  [[nodiscard]] bool empty() const { return indices.empty(); }
  [[nodiscard]] uint64_t bytes() const;
};

/// The terrain's own samples, for every quad that `area` reaches into. It may wait for the disk, is
/// safe from any thread, and throws an Error for mesh tiles, which have no samples.
[[nodiscard]] CollisionHeightfield collision_heightfield(const Terrain& terrain, const Box2& area);
/// The heights at whole multiples of `spacing` metres instead, which mesh tiles have too. Between
/// them it only approximates the ground. Throws an Error on the globe.
[[nodiscard]] CollisionHeightfield collision_heightfield(const Terrain& terrain, const Box2& area,
                                                         double spacing);

/// The triangles in `area`, with walls and undersides, and without holes or skirts. A heightfield
/// gives whole quads, and mesh tiles are cut at the area's sides. On the globe, long triangles are
/// divided so that they follow its curve to a few millimetres. It may wait for the disk, and is
/// safe from any thread.
[[nodiscard]] CollisionMesh collision_mesh(const Terrain& terrain, const Box2& area);

/// A place to keep collision round, such as a player or a vehicle.
struct CollisionFocus {
  glm::dvec2 point{0};
  /// Metres. Allow for how far it moves while a piece loads.
  double radius = 64;
};

struct CollisionOptions {
  /// Leave this empty to have the stream load on a thread of its own.
  Executor executor;
  /// The most metres along a piece's side. A heightfield's pieces are from 4 to 256 quads wide.
  double piece_size = 64;
  /// Gives every piece a mesh, for an engine that has no heightfields.
  bool always_mesh = false;
  /// The most pieces that may arrive or change in one update. It also limits the loads in flight.
  int arrivals_per_update = 16;
  RetryOptions retry = {};
};

/// One square of ground. Pieces meet at their borders, and a wall on a border is in both. Use
/// `mesh` unless it is empty, and otherwise `heightfield`.
struct CollisionPiece {
  /// Names the piece within its stream. It need not be one of the terrain's tiles.
  TileKey key;
  Box2 area;
  /// Empty for mesh tiles.
  CollisionHeightfield heightfield;
  /// Empty for a heightfield's piece that has no holes, unless CollisionOptions::always_mesh.
  CollisionMesh mesh;
};

/// What one update changed. A key is in at most one of the first three lists.
struct CollisionUpdate {
  /// No focus is near these any more, or an edit has taken all their ground.
  std::vector<TileKey> left;
  std::vector<std::shared_ptr<const CollisionPiece>> arrived;
  /// Each replaces the piece with its key, which an edit has touched.
  std::vector<std::shared_ptr<const CollisionPiece>> changed;
  /// Pieces that could not be read. Each is listed once, and tried again while a focus is near.
  std::vector<LoadFailure> failed;
  /// Nothing is loading: every piece near a focus is up to date, or has failed.
  bool settled = false;
  uint64_t resident_bytes = 0;
  /// The wanted pieces that have failed, and that later updates will try again.
  int retrying = 0;
};

/// Keeps collision loaded round chosen points, whatever any camera does. Pieces load in the
/// background, nearest first, and an update never waits for the disk. The tiles under the pieces
/// stay in memory too, even past TerrainOptions::cache_bytes, so queries there do not wait either.
///
/// Use it from one thread. It may be destroyed with loads in flight.
class CollisionStream {
 public:
  /// The most pieces that an update's foci may ask for.
  static constexpr int most_pieces = 1 << 16;

  /// Throws Error for an option out of range.
  explicit CollisionStream(Terrain terrain, const CollisionOptions& options = {});
  CollisionStream(CollisionStream&&) noexcept;
  CollisionStream& operator=(CollisionStream&&) noexcept;
  ~CollisionStream();

  /// Loads each piece within a focus's radius. A piece leaves once it is half a piece beyond every
  /// radius. The result is valid until the next update. Throws an Error, and changes nothing, if a
  /// focus is not finite, a radius is negative or there would be too many pieces.
  const CollisionUpdate& update(std::span<const CollisionFocus> foci);

  /// Whether all the ground within the focus's radius has arrived, as of the last update. Hold a
  /// body still until it has.
  [[nodiscard]] bool ready(const CollisionFocus& focus) const;
  [[nodiscard]] const Terrain& terrain() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace talus
