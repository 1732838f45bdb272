#include "http/terrain_address.h"

#include <curl/curl.h>

#include <memory>

#include "core/fail.h"
#include "core/text.h"
#include "formats/runtime_layout.h"

namespace talus {
namespace {

std::string url_part(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  curl_url_get(url, part, &text, 0);
  const std::unique_ptr<char, decltype(&curl_free)> owned(text, curl_free);
  return text != nullptr ? text : "";
}

}  // namespace

bool is_web_address(std::string_view text) {
  const std::string start = lower_case(text.substr(0, 8));
  return start.starts_with("http://") || start.starts_with("https://");
}

std::string_view TerrainAddress::last_part() const {
  return std::string_view(before_query).substr(before_query.rfind('/') + 1);
}

bool TerrainAddress::names_archive() const { return lower_case(last_part()).ends_with(".talus"); }

bool TerrainAddress::names_terrain_file() const {
  return last_part() == runtime_table_name || last_part() == "layer.json";
}

TerrainAddress terrain_address(const std::string& url) {
  // An address that cannot be parsed is not quoted, since its credentials cannot be found either.
  if (!is_web_address(url)) fail("a terrain's address must start with http:// or https://.");
  std::string escaped;
  for (const char letter : url) escaped += letter == ' ' ? "%20" : std::string(1, letter);
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  const CURLUcode code = curl_url_set(parsed.get(), CURLUPART_URL, escaped.c_str(), 0);
  if (code != CURLUE_OK) fail("the terrain's address is not valid: {}.", curl_url_strerror(code));

  TerrainAddress address;
  address.query = url_part(parsed.get(), CURLUPART_QUERY);
  if (!address.query.empty()) address.query.insert(0, 1, '?');
  const auto without = [&](CURLUPart first, CURLUPart second) {
    for (const CURLUPart part : {first, second}) curl_url_set(parsed.get(), part, nullptr, 0);
    return url_part(parsed.get(), CURLUPART_URL);
  };
  address.before_query = without(CURLUPART_QUERY, CURLUPART_FRAGMENT);
  address.name = without(CURLUPART_USER, CURLUPART_PASSWORD);
  return address;
}

}  // namespace talus
