#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "polygons/feature_fates.h"
#include "polygons/height_ranges.h"
#include "store/tile_store.h"

/// What the terrain table and a run's summary say of a polygon layer.
namespace talus {

/// The layer's `options`: what is needed to work on its tiles without their sources.
struct PolygonChoices {
  PolygonLayout layout = PolygonLayout::cesium;
  std::string where;
  bool shown_levels = false;
  /// The `ground_mark` of the ranges that the tiles have.
  std::string ground;
  /// The area that features were read in, if the terrain's extent set it.
  std::optional<Box2> area;
  /// For a shard: the other options, in which all shards must agree.
  std::string others;

  [[nodiscard]] std::string to_json() const;
  /// What an older release did not record is left as it is above.
  [[nodiscard]] static PolygonChoices of_layer(const LayerInfo& layer);
};

[[nodiscard]] std::string ground_mark(const HeightRanges& ground);

/// A finished layer's `details`, which are its tileset's "extras".
[[nodiscard]] std::string polygon_details(const FeatureFates& fates, const OrderedJson& properties);

/// Null unless `output` is an archive with ground, or a Cesium folder.
[[nodiscard]] std::shared_ptr<const TileStore> ground_in_output(
    const std::filesystem::path& output);

/// Sets the numbers of tiles and bytes, the levels and the error.
void report_polygon_tiles(std::span<const TileEntry> index, Summary& summary);

}  // namespace talus
