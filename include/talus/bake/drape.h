#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "talus/core/option_fields.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/formats/draped_feature.h"
#include "talus/formats/drawing_unit.h"
#include "talus/runtime/terrain.h"

namespace talus {

struct DrapeOptions {
  /// The largest vertical gap between a line and the ground, in metres, before lifting.
  double tolerance = 0.02;
  /// Metres added to every height.
  double lift = 0;
  /// The vector's layers to read. Empty for all.
  std::vector<std::string> layers;
  /// An attribute filter, as in "highway = 'primary'". Empty for every feature.
  std::string where;
  /// The vector's CRS, in place of any that it declares.
  std::string source_crs;
  /// If set, a line whose `bridge` or `tunnel` attribute or tag has a value other than "no" runs
  /// straight between its ends instead of following the ground.
  bool span = false;
  /// The metres across every ribbon. By default a line's `width` attribute, or else what its
  /// `highway`, `railway` or `waterway` suggests, or else 4.
  std::optional<double> width;
  /// Gives areas as their outlines, closed lines with heights, instead of surfaces.
  bool outlines = false;
  /// The attribute that gives a line's width. Its value is either metres or a key of `widths`. A
  /// width found this way overrides `width`.
  std::string width_from;
  std::map<std::string, double> widths;
  /// The encoding of the vector's text, in place of any that it declares. By default UTF-8.
  std::string encoding;
  /// Drapes only this share of the features. The shares follow each other in the source's order.
  Shard shard;
  /// The unit of the coordinates, if they are written to a DXF file.
  DrawingUnit dxf_unit = DrawingUnit::metre;
};
void add_fields(OptionTable& table, DrapeOptions& options);

/// Lays the features of `vector`, which is anything that GDAL reads, on the terrain, and gives
/// them to `take` in order, from the calling thread, once all are draped. Many features wait in
/// temporary files in the cache folder. Those that miss the ground or cannot be
/// repaired are counted and left out. Throws Error on bad input.
Summary drape_features(const Terrain& terrain, const std::string& vector,
                       const DrapeOptions& options,
                       const std::function<void(DrapedFeature&&)>& take,
                       const RunOptions& run = {});

}  // namespace talus
