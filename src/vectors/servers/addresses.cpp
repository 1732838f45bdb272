#include "vectors/servers/addresses.h"

#include <algorithm>
#include <array>
#include <regex>

#include "core/text.h"
#include "inputs/files/download.h"
#include "inputs/files/file_signatures.h"
#include "inputs/text/decoder.h"
#include "vectors/servers/json_answer.h"
#include "vectors/servers/page_signs.h"

namespace talus::servers {
namespace {

struct AddressPrefix {
  std::string_view text;
  AddressKind kind;
};

constexpr std::array<AddressPrefix, 5> address_prefixes{{
    {"wfs:", AddressKind::wfs},
    {"oapif:", AddressKind::ogc_api},
    {"esrijson:", AddressKind::arcgis},
    {"geojson:", AddressKind::unknown},
    {"", AddressKind::plain_file},
}};

struct PathPattern {
  /// For the end of a path in lower case.
  std::regex pattern;
  AddressKind kind;
};

/// The first that matches decides.
const std::vector<PathPattern>& path_patterns() {
  static const std::vector<PathPattern> patterns{
      {std::regex(R"(/(wfs|wfsserver)$)"), AddressKind::wfs},
      {std::regex(R"((featureserver|/services/.*/mapserver)$)"), AddressKind::arcgis},
      {std::regex(R"((feature|map)server/\d+(/query)?$)"), AddressKind::arcgis},
      {std::regex(R"(/collections/.+/items(\.json|\.geojson|\.html)?$)"), AddressKind::ogc_api},
      {std::regex(
           R"(\.(geojson|gpkg|fgb|shp|zip|gz|gml|kml|kmz|gpx|osm|pbf|csv|tsv|txt|tab|mif)$)"),
       AddressKind::plain_file},
      // A collection's name may have a dot, as in "public.roads".
      {std::regex(R"(/collections(\.json|/[^/]+)$)"), AddressKind::unknown},
      {std::regex(R"(\.(php|aspx?|ashx|f?cgi|jsp|exe|do|py|pl|map)$)"), AddressKind::unknown},
      {std::regex(R"(\.[a-z][a-z0-9]{1,7}$)"), AddressKind::plain_file},
  };
  return patterns;
}

/// Whether it leads to a stored file, in a format that may be too large to fetch whole.
bool is_signed_for_ranges(const WebAddress& address, std::string_view path) {
  return (path.ends_with(".gpkg") || path.ends_with(".fgb") || path.ends_with(".pbf")) &&
         std::ranges::any_of(std::array{"sig", "signature", "x-amz-signature", "x-goog-signature"},
                             [&](const char* key) { return address.find(key).has_value(); });
}

AddressKind kind_of_address(const WebAddress& address) {
  if (lower_case(address.find("service").value_or("")) == "wfs") return AddressKind::wfs;
  // The matcher takes stack for each character.
  constexpr size_t longest_matched = 500;
  std::string path = lower_case(address.path());
  path.erase(0, path.size() - std::min(path.size(), longest_matched));
  for (const auto& [pattern, kind] : path_patterns()) {
    if (!std::regex_search(path, pattern)) continue;
    if (kind != AddressKind::plain_file || !address.has_query() ||
        is_signed_for_ranges(address, path))
      return kind;
    return path.ends_with("json") ? AddressKind::unknown : AddressKind::signed_file;
  }
  return AddressKind::unknown;
}

bool has_any_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return text.find(word) != std::string::npos; });
}

bool is_under_collections(const WebAddress& address) {
  return has_any_of(address.path(), {"/collections"});
}

std::unique_ptr<Service> service_behind_json(const WebAddress& address, const WebReply& reply) {
  const std::string ends = ends_of_answer(reply.body);
  const PageSign sign = page_sign_in(ends);
  const bool is_page = sign == PageSign::certain || !reply.next.empty();
  if (!is_page && !is_under_collections(address) && sign == PageSign::none &&
      !has_any_of(ends, {R"("links")", "currentVersion"})) {
    return nullptr;
  }
  const std::string text = text_of_answer(reply);
  // GDAL reads more than strict JSON, such as NaN and one feature on each line.
  if (!is_page && !Json::accept(text)) return nullptr;
  const Json answer = parse_json_answer(text, "JSON");
  if (answer.contains("geometry") || answer.contains("elements")) return nullptr;
  if (!answer.contains("features")) {
    if (answer.contains("currentVersion")) return open_arcgis(address);
    return answer.contains("links") || is_under_collections(address) ? open_ogc_api(address)
                                                                     : nullptr;
  }
  const Page page = parse_page(reply);
  if (page.is_cut) return open_arcgis_query(address);
  if (page.next.empty() && page.total <= std::ssize(page.members)) return nullptr;
  return address.find("request") ? open_wfs(address) : open_linked_pages(address);
}

}  // namespace

std::optional<FeatureAddress> parse_feature_address(const std::string& source) {
  const std::string lower = lower_case(source);
  const auto* prefix = std::ranges::find_if(
      address_prefixes, [&](const AddressPrefix& known) { return lower.starts_with(known.text); });
  std::string url = source.substr(prefix->text.size());
  const bool names_service =
      prefix->kind == AddressKind::wfs || prefix->kind == AddressKind::ogc_api;
  if (names_service && url.find("://") == std::string::npos) url.insert(0, "http://");
  if (!is_web_address(url)) return std::nullopt;
  const WebAddress address(url);
  return FeatureAddress{prefix->text.empty() ? kind_of_address(address) : prefix->kind, address};
}

std::unique_ptr<Service> open_service(const FeatureAddress& given) {
  switch (given.kind) {
    case AddressKind::wfs:
      return open_wfs(given.address);
    case AddressKind::ogc_api:
      return open_ogc_api(given.address);
    case AddressKind::arcgis:
      return open_arcgis(given.address);
    default:
      return nullptr;
  }
}

std::unique_ptr<Service> service_behind(const WebAddress& address, const WebReply& reply) {
  if (const std::string report = reported_error(reply.body); !report.empty())
    refuse_for_report(report);
  const std::string_view text = without_outer_space(from_first_word(reply.body));
  if (is_web_page(text) && is_under_collections(address)) return open_ogc_api(address);
  // A reply that does not state its length can break off unnoticed.
  const bool is_cut = (text.starts_with('{') && !text.ends_with('}')) ||
                      (text.starts_with('<') && !text.ends_with('>'));
  // No file of features is one short line of plain words.
  const bool is_remark =
      text.size() < 1000 && is_text(text) && !has_any_of(text, {"\n", "\r", "{", "<"});
  if (is_web_page(text) || is_remark || is_cut) refuse_as_not(text, "features");
  // Overpass ends a part of the data with a remark.
  const std::string_view tail = text.substr(text.size() - std::min<size_t>(text.size(), 1000));
  if (const size_t at = tail.find("runtime error:", tail.find("remark"));
      at != std::string_view::npos)
    refuse_for_report(std::string(tail.substr(at, tail.find_first_of("<\n", at) - at)));
  if (text.starts_with('{')) return service_behind_json(address, reply);
  if (!text.starts_with('<')) return nullptr;
  const std::string_view head = text.substr(0, 4096);
  if (has_any_of(head, {"WFS_Capabilities"})) return open_wfs(address);
  if (!has_any_of(head, {"opengis.net/wfs"}) || !has_any_of(head, {"FeatureCollection"}))
    return nullptr;
  const Page page = parse_page(reply);
  const bool may_be_part =
      address.find("request") || !page.next.empty() || page.total > std::ssize(page.members);
  return may_be_part ? open_wfs(address) : nullptr;
}

std::string file_name_for(const FeatureAddress& given, const WebReply& reply) {
  std::string name = download_name(given.address.path());
  if (given.kind != AddressKind::unknown || name.ends_with("json")) return name;
  name = "features";
  if (const FileSignature* signature = signature_of(reply.body))
    return name.append(signature->ending);
  const std::string_view head = from_first_word(reply.body).substr(0, 4096);
  if (head.starts_with('<')) return name + (has_any_of(head, {"<kml"}) ? ".kml" : ".xml");
  if (head.starts_with('{')) return name + ".json";
  return has_any_of(reply.content_type, {"csv", "tab-separated", "text/plain"}) ? name + ".csv"
                                                                                : name;
}

}  // namespace talus::servers
