#pragma once

#include <string>

#include <memory>
#include "core/cache.h"
#include "vectors/vector_source.h"

namespace talus {

/// Whether `path` names a WFS or OGC API Features server.
[[nodiscard]] bool is_feature_server(const std::string& path);

struct ServerCopy {
  /// A GeoPackage in the cache.
  std::string file;
  /// Keeps it there.
  std::shared_ptr<const cache::Entry> entry;
};

/// Copies the server's chosen layers, within the options' area, into the cache. A failure leaves
/// the cache as it was, and throws an Error that names the server, unless the earlier copy may be
/// used.
[[nodiscard]] ServerCopy fetch_features(const std::string& server, const VectorOptions& options,
                                        Summary& summary);

/// The position in `names` of the layer called `wanted`, whose case and namespace may be left out.
/// Throws an Error that starts with `source` and gives the nearest name if there is none.
[[nodiscard]] size_t find_layer_name(std::span<const std::string> names, const std::string& wanted,
                                     const std::string& source);

}  // namespace talus
