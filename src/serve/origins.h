#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace talus {

/// Which web pages may read from the server. A browser lets any page that is open in it send
/// requests to this machine.
class Origins {
 public:
  /// `host` is the address that the server listens on. Throws an Error for a malformed origin.
  Origins(const std::vector<std::string>& allowed, const std::string& host);

  /// Takes a request's Origin and Host headers, either of which may be empty.
  [[nodiscard]] bool admit(std::string_view origin, std::string_view host) const;

 private:
  [[nodiscard]] bool is_own_name(std::string_view host) const;

  /// As browsers send them: in lower case, with no path and no default port.
  std::vector<std::string> allowed_;
  bool allows_all_ = false;
  bool listens_on_loopback_;
};

}  // namespace talus
