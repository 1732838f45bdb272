#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "talus/formats/image_format.h"
#include "talus/formats/terrain_table.h"
#include "talus/runtime/terrain.h"

namespace talus {

class TileStore;

/// The pictures that `talus imagery` left in an archive, as a quadtree of image files. Positions
/// are in the terrain's own coordinates, unless it is opened from a Terrain. A local terrain's
/// tiles are squares in those, and a globe's are those of Web Mercator. In both, a key's y counts
/// north. Safe to use from several threads.
class Imagery {
 public:
  /// The side of every tile.
  static constexpr int tile_pixels = 256;

  /// Nothing if the terrain has none. Throws an Error that names it if it cannot be read.
  [[nodiscard]] static std::optional<Imagery> open(const std::filesystem::path& terrain);
  /// The same, for a store that is already open.
  [[nodiscard]] static std::optional<Imagery> open(std::shared_ptr<const TileStore> store);
  /// The same, with every position placed as `terrain` is.
  [[nodiscard]] static std::optional<Imagery> open(const Terrain& terrain);

  /// JPEG has no alpha, so in that format the tiles with transparent parts are PNG files.
  [[nodiscard]] ImageFormat format() const { return format_; }
  [[nodiscard]] const std::string& attribution() const { return attribution_; }
  /// The box round the pictures. On the globe, `high.x` passes 180 across the antimeridian.
  [[nodiscard]] const Box2& extent() const { return extent_; }
  [[nodiscard]] int finest_level() const { return tiles_.back().key.level; }
  /// Sorted by key. Each one's `edge` is the side of a pixel in metres. Every tile's parent is
  /// among them, and tiles that would be wholly transparent are not.
  [[nodiscard]] const std::vector<TileEntry>& tiles() const { return tiles_; }

  /// The ground that a tile covers, whether or not it is stored.
  [[nodiscard]] Box2 box(TileKey key) const;
  /// The key of `level` whose box holds the position, or is nearest to it.
  [[nodiscard]] TileKey key_at(glm::dvec2 position, int level) const;
  /// From (0, 0) at the tile's north-west corner to (256, 256) at its south-east one.
  [[nodiscard]] glm::dvec2 to_pixel(glm::dvec2 position, TileKey key) const;
  /// The stored tile that shows the ground of `key`: itself, or an ancestor if the pictures there
  /// are no finer. Nothing where there is no picture.
  [[nodiscard]] std::optional<TileKey> tile_showing(TileKey key) const;

  /// A tile's file, in sRGB with alpha that is not premultiplied, or nothing if it is not stored.
  /// Throws an Error that names the terrain and the tile if it is damaged.
  [[nodiscard]] std::optional<std::vector<uint8_t>> read(TileKey key) const;

 private:
  Imagery() = default;

  [[nodiscard]] bool holds(TileKey key) const;

  std::shared_ptr<const TileStore> store_;
  Placement placement_;
  Box2 extent_;
  ImageFormat format_ = ImageFormat::webp;
  std::string attribution_;
  std::vector<TileEntry> tiles_;
};

}  // namespace talus
