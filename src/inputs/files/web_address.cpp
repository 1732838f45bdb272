#include "inputs/files/web_address.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "core/credentials.h"
#include "core/text.h"

namespace talus {
namespace {

/// Escapes all but ASCII letters, digits and `kept`.
std::string escaped_except(std::string_view text, std::string_view kept) {
  std::string escaped;
  for (const char letter : text) {
    const auto byte = static_cast<uint8_t>(letter);
    if ((byte < 0x80 && std::isalnum(byte) != 0) || kept.find(letter) != std::string_view::npos) {
      escaped += letter;
    } else {
      escaped += fmt::format("%{:02X}", byte);
    }
  }
  return escaped;
}

std::string parameter_name(std::string_view parameter) {
  return lower_case(percent_decoded(parameter.substr(0, parameter.find('='))));
}

bool is_secret_name(std::string_view name) {
  return std::ranges::any_of(
      std::array{"token", "key", "sig", "pass", "pwd", "auth", "secret", "credential", "code"},
      [name](const char* part) { return name.find(part) != std::string_view::npos; });
}

void hide_secret(std::string_view secret, std::string& words) {
  // Shorter text turns up by chance.
  constexpr size_t shortest = 6;
  if (secret.size() < shortest) return;
  for (size_t at = 0; (at = words.find(secret.substr(0, shortest), at)) != std::string::npos;
       at += hidden_credential.size()) {
    const auto end = std::ranges::mismatch(secret, std::string_view(words).substr(at)).in1;
    words.replace(at, end - secret.begin(), hidden_credential);
  }
}

}  // namespace

std::string percent_encoded(std::string_view text) { return escaped_except(text, "-._~:,*"); }

WebAddress::WebAddress(std::string_view url) {
  const auto take = [&url](size_t length) {
    const std::string_view taken = url.substr(0, length);
    url.remove_prefix(taken.size());
    return taken;
  };
  const auto sendable = [](std::string_view part) {
    return escaped_except(part, "-._~:/?[]@!$'()*+,;=%&");
  };
  url = url.substr(0, url.find('#'));
  scheme_ = lower_case(take(url.find("://") + 3));
  host_ = take(url.find_first_of("/?"));
  login_ = host_.substr(0, host_.rfind('@') + 1);
  host_.erase(0, login_.size());
  path_ = sendable(take(url.find('?')));
  while (!take(1).empty()) {
    const std::string_view parameter = take(url.find('&'));
    if (!parameter.empty()) parameters_.push_back(sendable(parameter));
  }
}

std::string WebAddress::text() const {
  std::string url = scheme_ + login_ + host_ + path_;
  for (size_t i = 0; i < parameters_.size(); ++i) url += (i == 0 ? '?' : '&') + parameters_[i];
  return url;
}

std::string WebAddress::path() const { return path_.substr(0, path_.find_last_not_of('/') + 1); }

std::optional<std::string> WebAddress::find(std::string_view name) const {
  const auto found = std::ranges::find(parameters_, lower_case(name), parameter_name);
  if (found == parameters_.end()) return std::nullopt;
  const size_t equals = found->find('=');
  return equals == std::string::npos ? "" : percent_decoded(found->substr(equals + 1));
}

WebAddress WebAddress::with_path(std::string path) const {
  WebAddress changed = *this;
  changed.path_ = std::move(path);
  return changed;
}

WebAddress WebAddress::with(std::string_view name, std::string_view value) const {
  WebAddress changed = without({name});
  changed.parameters_.push_back(std::string(name) + '=' + percent_encoded(value));
  return changed;
}

WebAddress WebAddress::with(std::string_view name, int64_t value) const {
  return with(name, std::to_string(value));
}

WebAddress WebAddress::without(std::initializer_list<std::string_view> names) const {
  WebAddress changed = *this;
  for (const std::string_view name : names) {
    std::erase_if(changed.parameters_, [&](const std::string& parameter) {
      return parameter_name(parameter) == lower_case(name);
    });
  }
  return changed;
}

WebAddress WebAddress::follow(std::string_view link) const {
  std::string start = scheme_ + host_;
  if (is_web_address(link)) {
    start.clear();
  } else if (link.starts_with("//")) {
    start = scheme_.substr(0, scheme_.size() - 2);
  } else if (link.starts_with('?')) {
    start += path_;
  } else if (!link.starts_with('/')) {
    start += path_.empty() ? "/" : path_.substr(0, path_.rfind('/') + 1);
  }
  WebAddress target(start + std::string(link));
  if (lower_case(target.host_) != lower_case(host_)) return target;
  // A server behind a proxy may not know that it is reached by https.
  if (scheme_ == "https://") target.scheme_ = scheme_;
  if (target.login_.empty()) target.login_ = login_;
  for (const std::string& parameter : parameters_) {
    if (!target.find(parameter_name(parameter))) target.parameters_.push_back(parameter);
  }
  return target;
}

std::string WebAddress::without_secrets(std::string words) const {
  std::vector<std::string> secrets;
  if (const size_t colon = login_.find(':'); colon != std::string::npos)
    secrets.push_back(login_.substr(colon + 1, login_.size() - colon - 2));
  for (const std::string& parameter : parameters_) {
    if (is_secret_name(parameter_name(parameter)))
      secrets.push_back(parameter.substr(parameter.find('=') + 1));
  }
  for (const std::string& secret : secrets) {
    // Both forms become one first, or hiding the start of either would leave the other's end.
    const std::string plain = percent_decoded(secret);
    for (size_t at = 0; plain != secret && (at = words.find(secret, at)) != std::string::npos;
         at += plain.size())
      words.replace(at, secret.size(), plain);
    hide_secret(plain, words);
  }
  return words;
}

}  // namespace talus
