#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "talus/runtime/tile_source.h"

/// Terrains on web servers, through libcurl. Link talus::http.
///
/// An address starts with http:// or https://, and may have a login and a query, which messages
/// hide. Redirects are followed only to such addresses, and from an https address only to https.
/// libcurl's variables `http_proxy`, `https_proxy` and `no_proxy` apply.
namespace talus {

struct HttpOptions {
  /// A request fails when nothing has come for this many seconds.
  double timeout = 20;
  /// The most requests under way together. Others wait their turn.
  int most_at_once = 8;
  /// The value of an Authorization header, such as "Bearer TOKEN". It is not sent to another host.
  std::string authorization;
  /// A PEM file of the certificate authorities to trust, in place of libcurl's own file. If this is
  /// empty, the variable CURL_CA_BUNDLE or else SSL_CERT_FILE may name one.
  std::filesystem::path certificates;
};

/// The files under an address: that of `talus serve`, of a runtime export or of a Cesium folder.
/// Its query is sent for every file. All answers come later, from one thread of the source's own.
/// Throws Error if the address or an option is not valid.
[[nodiscard]] std::shared_ptr<const TileSource> http_source(const std::string& url,
                                                            const HttpOptions& options = {});

/// One file on a server that serves ranges, for `archive_source` or `pack_source`. This call and
/// each read wait for the server. They throw Error if the file is absent, if the server ignores
/// ranges, or if the file has been replaced.
[[nodiscard]] FileBytes http_bytes(const std::string& url, const HttpOptions& options = {});

}  // namespace talus
