#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/cache.h"
#include "vectors/vector_source.h"

namespace talus {

/// Whether `path` is an address that may give its features page by page: any that is not plainly a
/// file's.
[[nodiscard]] bool is_feature_server(const std::string& path);

/// Whether `path` is for fetch_features: a server's address, or a file's with parameters.
[[nodiscard]] bool is_fetched_whole(const std::string& path);

/// Whether the file, which GDAL can open by name, may be one page of a server's answer.
[[nodiscard]] bool may_be_one_page(const std::string& file);

/// Warns if the file says that it is such a page. `name` is for the message.
void warn_of_saved_page(const std::string& file, const std::string& name, Summary& summary);

struct ServerCopy {
  /// In the cache: a GeoPackage of the server's layers, or the files that it sent.
  std::vector<std::string> files;
  /// Keeps them there.
  std::shared_ptr<const cache::Entry> entry;
  /// Whether its text is UTF-8 already.
  bool is_decoded = false;
};

/// Copies all of the server's chosen layers, within the options' area, into the cache. A failure
/// leaves the cache as it was, and throws an Error that names the server, unless the earlier copy
/// may be used.
[[nodiscard]] ServerCopy fetch_features(const std::string& server, const VectorOptions& options,
                                        Summary& summary);

/// The position in `names` of the layer called `wanted`, whose case and namespace may be left out.
/// Throws an Error that starts with `source` and gives the nearest name if there is none.
[[nodiscard]] size_t find_layer_name(std::span<const std::string> names, const std::string& wanted,
                                     const std::string& source);

}  // namespace talus
