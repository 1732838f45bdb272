#pragma once

#include <string>
#include <string_view>

namespace talus {

/// Whether `text` starts with "http://" or "https://", in any case.
[[nodiscard]] bool is_web_address(std::string_view text);

struct TerrainAddress {
  /// Its path is at least "/".
  std::string before_query;
  /// Empty, or starts with "?".
  std::string query;
  /// For messages: without the login and the query.
  std::string name;

  /// What follows the path's last "/".
  [[nodiscard]] std::string_view last_part() const;
  [[nodiscard]] bool names_archive() const;
  /// Whether it names a folder's terrain.bin or layer.json.
  [[nodiscard]] bool names_terrain_file() const;
};

/// Throws an Error unless `url` is a valid http(s) address.
[[nodiscard]] TerrainAddress terrain_address(const std::string& url);

}  // namespace talus
