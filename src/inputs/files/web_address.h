#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "http/terrain_address.h"

namespace talus {

/// An http or https URL. The names of its parameters match in any case, as map services ask.
class WebAddress {
 public:
  /// Spaces and other bytes that cannot be sent are escaped, and a fragment is dropped.
  explicit WebAddress(std::string_view url);

  [[nodiscard]] std::string text() const;
  /// From the first "/" after the host to the query, without a "/" at its end.
  [[nodiscard]] std::string path() const;
  [[nodiscard]] bool has_query() const { return !parameters_.empty(); }
  /// The parameter's value, unescaped.
  [[nodiscard]] std::optional<std::string> find(std::string_view name) const;

  [[nodiscard]] WebAddress with_path(std::string path) const;
  [[nodiscard]] WebAddress with(std::string_view name, std::string_view value) const;
  [[nodiscard]] WebAddress with(std::string_view name, int64_t value) const;
  [[nodiscard]] WebAddress without(std::initializer_list<std::string_view> names) const;

  /// Where a link in this address's answer leads. Servers leave logins and tokens out of their
  /// links, so one to the same server gets this address's login, and the parameters that it lacks.
  [[nodiscard]] WebAddress follow(std::string_view link) const;

  /// `words`, which are the server's, with this address's password and tokens hidden, even where
  /// only their start is quoted.
  [[nodiscard]] std::string without_secrets(std::string words) const;

 private:
  std::string scheme_;
  /// With its "@".
  std::string login_;
  std::string host_;
  std::string path_;
  /// Each as it is sent: "name=value".
  std::vector<std::string> parameters_;
};

/// `text` as one part of a URL's path, or as a parameter's value.
[[nodiscard]] std::string percent_encoded(std::string_view text);

}  // namespace talus
