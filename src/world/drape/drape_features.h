#pragma once

#include <filesystem>
#include <functional>

#include "core/feature.h"
#include "talus/bake/drape.h"

namespace talus {

/// Where a drape's features go. Each function is called from the calling thread, and the first two
/// are optional.
struct DrapeReceiver {
  /// Sees the features of every shard as they are read, before any is draped.
  std::function<void(const Feature&)> see_source = nullptr;
  /// Sees each result as soon as it is made, in no particular order.
  std::function<void(const DrapedFeature&)> see_draped = nullptr;
  /// Gets the results at the end, in the source's order.
  std::function<void(DrapedFeature&&)> take;
  /// Features wait on the disk of this folder, or by default on that of the cache.
  std::filesystem::path scratch_folder = {};
  /// Set if it changes the heights' unit or datum, and so describes them itself.
  bool converts_heights = false;
};

/// `drape_features`, for a caller that needs to see what is coming.
Summary drape_features_into(const Terrain& terrain, const std::string& vector,
                            const DrapeOptions& options, const DrapeReceiver& receiver,
                            const RunOptions& run);

}  // namespace talus
