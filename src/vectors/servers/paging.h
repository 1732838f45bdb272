#pragma once

#include <functional>
#include <optional>
#include <string>

#include "vectors/servers/joined_pages.h"

namespace talus::servers {

/// A request for features, and how its protocol pages.
struct PagedQuery {
  /// Without a page's size or offset.
  WebAddress address;
  /// The names of the parameters for those two.
  std::string size_key;
  std::string offset_key;
  /// The size of page to ask for. Nothing leaves it to the server.
  std::optional<int64_t> size;
  /// The most features in an answer, if the server has declared that.
  std::optional<int64_t> cap;
  /// Whether pages are found by their links, rather than by their offsets.
  bool follows_links = false;
  /// Whether the protocol makes every page but the last say that there is more.
  bool announces_more = false;
  bool wants_json = false;
  /// The user's, or empty.
  std::string encoding;
  /// Asks for the server's count, where the first page has none. It may throw a ServerFault.
  std::function<std::optional<int64_t>()> ask_count;
};

/// The page at `address`, which is the query's with more parameters, or a link.
[[nodiscard]] Page fetch_page(const PagedQuery& query, const WebAddress& address,
                              int attempts = WebRequest().attempts);

enum class Completeness : uint8_t {
  checked,
  /// The server cannot page, and its count is missing or may be capped. Nothing shows that it held
  /// any features back.
  unchecked,
};

/// The most features in one layer.
inline constexpr int64_t most_features = 20'000'000;

/// Adds all of the query's features to `pages`, or throws a ServerFault. That is a Refusal where
/// the server works, but cannot be made to give them all.
Completeness read_pages(const PagedQuery& query, JoinedPages& pages);

/// The size of page that the user's address asks for with one of `keys`.
[[nodiscard]] std::optional<int64_t> size_in_address(const WebAddress& address,
                                                     std::initializer_list<std::string_view> keys);

}  // namespace talus::servers
