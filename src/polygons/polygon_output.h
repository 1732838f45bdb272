#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "core/bytes.h"
#include "talus/formats/terrain_table.h"

namespace talus {

/// One node of the quadtree, as it is stored.
struct MadePolygonTile {
  TileEntry entry;
  /// Empty if nothing in it is large enough to draw.
  Bytes bytes;
  /// For a leaf, one byte for each of its pieces: whether it is drawn.
  Bytes drawn;
};

/// Where polygon tiles go. `kept` and `put` are safe to call from several threads.
class PolygonOutput {
 public:
  /// An archive's layer or a folder, by the name. Throws an Error if it is unwritable, busy, in
  /// another frame or CRS than `setting`, or not talus's own. A folder that joins a terrain's
  /// records `ground`, its ground_version.
  [[nodiscard]] static std::unique_ptr<PolygonOutput> open(const std::filesystem::path& path,
                                                           const TerrainTable& setting,
                                                           const std::string& ground, bool force);
  PolygonOutput() = default;
  PolygonOutput(const PolygonOutput&) = delete;
  PolygonOutput& operator=(const PolygonOutput&) = delete;
  virtual ~PolygonOutput() = default;

  /// The `drawn` of a tile that an earlier run made from the same input, which then stays.
  [[nodiscard]] virtual std::optional<Bytes> kept(TileKey key, uint64_t fingerprint) = 0;
  virtual void put(const MadePolygonTile& tile, uint64_t fingerprint) = 0;

  /// Replaces the earlier output, and returns the tiles in order.
  virtual std::vector<TileEntry> publish(const LayerInfo& layer) = 0;
};

}  // namespace talus
