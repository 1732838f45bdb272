#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "formats/layer_kinds.h"
#include "store/tile_store.h"
#include "talus/core/summary.h"

namespace talus {

/// The subfolder in which polygons join a Cesium folder.
inline constexpr std::string_view polygons_folder = "polygons";
/// Where such polygons record the `ground_version` that they were made on.
inline constexpr std::string_view ground_record_name = ".talus/ground";

/// Text that changes with the tiles of a Cesium folder.
[[nodiscard]] std::string ground_version(const std::filesystem::path& folder);

struct StaleLayer {
  enum class Cause : uint8_t { ground_changed, input_changed, older_method };

  Layer layer = Layer::mesh;
  Cause cause = Cause::ground_changed;
  /// The file that has changed, if that is the cause.
  std::string input = {};

  /// A sentence that also names the command that mends it.
  [[nodiscard]] std::string warning() const;
};

/// The layers that are out of date, as far as the terrain alone can tell.
[[nodiscard]] std::vector<StaleLayer> stale_layers(const TileStore& store);
void warn_of_stale_layers(const TileStore& store, Summary& summary);

/// Keeps an export from passing on stale layers as current. Throws an Error if a layer in `used` no
/// longer fits its ground, unless `force` is set. Other stale layers give warnings.
void require_current_layers(const TileStore& store, LayerSet used, bool force, Summary& summary);

}  // namespace talus
