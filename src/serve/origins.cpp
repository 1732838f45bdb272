#include "serve/origins.h"

#include <algorithm>

#include "core/fail.h"
#include "core/text.h"

namespace talus {
namespace {

/// What follows the scheme, or nothing for an origin such as "null".
std::string_view authority_of(std::string_view origin) {
  const size_t scheme = origin.find("://");
  return scheme == std::string_view::npos ? "" : origin.substr(scheme + 3);
}

std::string_view without_port(std::string_view authority) {
  return authority.starts_with('[') ? authority.substr(0, authority.find(']') + 1)
                                    : authority.substr(0, authority.find(':'));
}

bool is_numeric_address(std::string_view name) {
  return name.starts_with('[') || name.find_first_not_of("0123456789.") == std::string_view::npos;
}

bool is_loopback(std::string_view name) {
  return name == "localhost" || name.ends_with(".localhost") || name == "[::1]" ||
         (name.starts_with("127.") && is_numeric_address(name));
}

std::string as_browsers_send(const std::string& given) {
  std::string origin = lower_case(given);
  if (origin.ends_with('/')) origin.pop_back();
  const std::string_view authority = authority_of(origin);
  if (origin != "null" &&
      (authority.empty() || authority.find_first_of("/?#@*, ") != std::string::npos)) {
    fail(
        "--allow-origin \"{}\": expected a scheme and a host, as in https://maps.example.org, or "
        "* for all.",
        given);
  }
  if ((origin.starts_with("http:") && origin.ends_with(":80")) ||
      (origin.starts_with("https:") && origin.ends_with(":443"))) {
    origin.erase(origin.rfind(':'));
  }
  return origin;
}

}  // namespace

Origins::Origins(const std::vector<std::string>& allowed, const std::string& host)
    : listens_on_loopback_(host == "::1" || is_loopback(lower_case(host))) {
  for (const std::string& origin : allowed) {
    if (origin == "*") {
      allows_all_ = true;
    } else {
      allowed_.push_back(as_browsers_send(origin));
    }
  }
}

/// A site can point its own name at this machine, and its pages then count as the server's own.
bool Origins::is_own_name(std::string_view host) const {
  const std::string_view name = without_port(host);
  return !listens_on_loopback_ || is_loopback(name) || is_numeric_address(name) ||
         std::ranges::any_of(allowed_, [name](const std::string& origin) {
           return without_port(authority_of(origin)) == name;
         });
}

bool Origins::admit(std::string_view origin, std::string_view host) const {
  if (allows_all_) return true;
  const std::string asked = lower_case(host);
  if (!is_own_name(asked)) return false;
  if (origin.empty() || std::ranges::count(allowed_, origin) > 0) return true;
  const std::string_view page = authority_of(origin);
  return !page.empty() && (page == asked || is_loopback(without_port(page)));
}

}  // namespace talus
