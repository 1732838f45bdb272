#include "vectors/servers/json_answer.h"

#include <charconv>

#include "core/hash.h"
#include "core/text.h"
#include "vectors/servers/answer.h"

namespace talus::servers {
namespace {

/// Values are written out by recursion.
constexpr int deepest_json = 100;

bool nests_too_deeply(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size() && depth <= deepest_json; ++i) {
    if (text[i] == '\\')
      ++i;
    else if (text[i] == '"')
      in_string = !in_string;
    else if (!in_string && (text[i] == '[' || text[i] == '{'))
      ++depth;
    else if (!in_string && (text[i] == ']' || text[i] == '}'))
      --depth;
  }
  return depth > deepest_json;
}

Json parsed_json(std::string_view text) {
  return nests_too_deeply(text) ? Json() : Json::parse(text, nullptr, false);
}

std::string words_under(const Json& report, std::initializer_list<const char*> keys) {
  std::string words;
  for (const char* key : keys) {
    // A value that is no list is its own one item.
    for (const Json& item : json_part(report, key)) {
      const std::string text = json_words(item);
      if (!text.empty() && words.find(text) == std::string::npos)
        words += (words.empty() ? "" : ": ") + text;
    }
  }
  return words;
}

/// ArcGIS has an "error". OGC API has a "code" and "description", or the problem of RFC 7807.
std::string error_in(const Json& answer) {
  for (const char* key : {"error", "errors", "exceptions"}) {
    const Json& error = json_part(answer, key);
    const bool is_blank = error.is_string() && error.get_ref<const std::string&>().empty();
    if (error.empty() || error == false || error == 0 || is_blank) continue;
    const std::string words = words_under(error.is_array() ? error[0] : error,
                                          {"code", "message", "details", "description", "text"});
    return words.empty() ? error.dump() : words;
  }
  const bool has_data = answer.contains("features") || answer.contains("links") ||
                        answer.contains("geometry") || answer.contains("coordinates");
  const bool is_report = answer.contains("code") || answer.contains("status") ||
                         answer.contains("detail") || answer.contains("message");
  if (has_data || !is_report) return "";
  return words_under(answer, {"code", "status", "title", "description", "detail", "message"});
}

std::optional<int64_t> count_under(const Json& object, std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    const std::string text = json_words(json_part(object, key));
    int64_t count = -1;
    std::from_chars(text.data(), text.data() + text.size(), count);
    if (count >= 0) return count;
  }
  return std::nullopt;
}

std::string esri_id_field(const Json& answer) {
  for (const Json& field : json_part(answer, "fields")) {
    if (json_part(field, "type") == "esriFieldTypeOID") return json_words(json_part(field, "name"));
  }
  return json_words(json_part(answer, "objectIdFieldName"));
}

Envelope json_envelope(const Json& answer) {
  const Json& features = answer["features"];
  const bool is_esri =
      answer.contains("geometryType") || (!features.empty() && features[0].contains("attributes"));
  Envelope envelope{is_esri ? Envelope::Format::esri_json : Envelope::Format::geojson,
                    is_esri ? "{" : R"({"type":"FeatureCollection",)", ",\n", "]}"};
  for (const char* key :
       {"crs", "geometryType", "spatialReference", "hasZ", "hasM", "fields", "fieldAliases"}) {
    if (answer.contains(key)) envelope.opening += json_quoted(key) + ':' + answer[key].dump() + ',';
  }
  envelope.opening += R"("features":[)";
  return envelope;
}

}  // namespace

Json parse_json_answer(std::string_view answer, std::string_view wanted) {
  Json parsed = parsed_json(answer);
  if (const std::string report = parsed.is_object() ? error_in(parsed) : reported_xml_error(answer);
      !report.empty()) {
    refuse_for_report(report);
  }
  if (!parsed.is_object()) refuse_as_not(answer, wanted);
  return parsed;
}

std::string json_words(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  return value.is_number() ? value.dump() : "";
}

std::string next_link(const Json& answer) {
  std::string found;
  for (const Json& link : json_part(answer, "links")) {
    if (json_part(link, "rel") != "next") continue;
    // There may be one for each format.
    if (found.empty() || json_words(json_part(link, "type")).find("geo+json") != std::string::npos)
      found = json_words(json_part(link, "href"));
  }
  // Where other kinds of API keep the link. It is text, or an object with an "href".
  using Place = std::pair<const char*, const char*>;
  for (const auto& [holder, key] : {Place{nullptr, "next"},
                                    {nullptr, "@odata.nextLink"},
                                    {"links", "next"},
                                    {"_links", "next"},
                                    {"_links", "_next"},
                                    {"pagination", "next"},
                                    {"paging", "next"}}) {
    const Json& link = json_part(holder != nullptr ? json_part(answer, holder) : answer, key);
    if (found.empty()) found = json_words(link.is_object() ? json_part(link, "href") : link);
  }
  return found;
}

std::string reported_json_error(std::string_view answer) {
  const Json parsed = parsed_json(answer);
  return parsed.is_object() ? error_in(parsed) : "";
}

Page parse_json_page(std::string_view answer) {
  const Json parsed = parse_json_answer(answer, "a page of features");
  if (!json_part(parsed, "features").is_array()) refuse_as_not(answer, "a page of features");
  Page page{.envelope = json_envelope(parsed),
            .total = count_under(parsed, {"numberMatched", "totalFeatures"}),
            .is_cut = json_part(parsed, "exceededTransferLimit") == true ||
                      json_part(json_part(parsed, "properties"), "exceededTransferLimit") == true,
            .next = next_link(parsed)};
  const std::string id_field = esri_id_field(parsed);
  for (const Json& feature : parsed["features"]) {
    if (!feature.is_object()) refuse_as_not(answer, "a page of features");
    const Json& attributes = json_part(feature, "attributes");
    Member member{feature.dump(),
                  json_words(attributes.is_null() ? json_part(feature, "id")
                                                  : json_part(attributes, id_field.c_str()))};
    member.contents = member.shape = hash_text(json_part(feature, "geometry").dump());
    for (const char* key : {"properties", "attributes"})
      member.contents = hash_text(json_part(feature, key).dump(), member.contents);
    page.members.push_back(std::move(member));
  }
  return page;
}

}  // namespace talus::servers
