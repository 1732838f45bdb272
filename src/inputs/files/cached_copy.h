#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "talus/core/error.h"
#include "talus/core/summary.h"

namespace talus {

/// Whether to use the server or the cached copy, for data that may have been fetched before.
enum class Asking : uint8_t {
  /// Ask the server. If it fails, take the copy, with a warning.
  server_first,
  /// Fetch it afresh, or fail.
  server_only,
  /// Take the copy if there is one.
  copy_first,
};

[[nodiscard]] constexpr Asking asking_for(bool refresh, bool offline) {
  if (refresh) return Asking::server_only;
  return offline ? Asking::copy_first : Asking::server_first;
}

/// A failure of the server's, as opposed to one of this machine or of the request.
class ServerFault : public Error {
 public:
  using Error::Error;
};

/// Brings `copy` up to date, as `asking` says. `fetch` writes the data to the path that it is
/// given, or returns false if the server says that the copy is current, or throws. A failure leaves
/// the copy as it was. Returns whether the copy has changed.
bool update_copy(const std::string& source, const std::filesystem::path& copy, Asking asking,
                 const std::function<bool(const std::filesystem::path&)>& fetch, Summary& summary);

}  // namespace talus
