#include "vectors/servers/xml_answer.h"

#include <charconv>
#include <sstream>

#include "core/hash.h"
#include "core/text.h"
#include "vectors/servers/answer.h"

namespace talus::servers {
namespace {

bool load_xml(std::string_view answer, pugi::xml_document& document) {
  return document.load_buffer(answer.data(), answer.size(), pugi::parse_default,
                              pugi::encoding_utf8);
}

/// A report is the whole answer, or stands where the features break off, as in truncatedResponse.
std::string exception_in(const pugi::xml_document& document) {
  for (const char* name : {"ExceptionReport", "ServiceExceptionReport"}) {
    for (const pugi::xml_node report : elements_named(document, name)) {
      std::string words;
      report.find_node([&](pugi::xml_node node) {
        for (const char* text : {node.attribute("exceptionCode").value(),
                                 node.attribute("locator").value(), node.value()}) {
          if (*text != 0) words.append(words.empty() ? "" : ": ").append(without_outer_space(text));
        }
        return false;
      });
      return words.empty() ? name : words;
    }
  }
  return "";
}

std::string xml_text_of(pugi::xml_node node) {
  std::ostringstream text;
  node.print(text, "", pugi::format_raw);
  return std::move(text).str();
}

bool is_xml_id(pugi::xml_attribute attribute) {
  const std::string_view name = local_name(attribute.name());
  return name == "id" || name == "fid";
}

Member gml_member(pugi::xml_node feature, Envelope& envelope) {
  Member member{"<gml:featureMember>" + xml_text_of(feature) + "</gml:featureMember>",
                feature.find_attribute(is_xml_id).value()};
  feature.find_node([&](pugi::xml_node node) {
    member.contents = hash_text(node.value(), hash_text(node.name(), member.contents));
    const std::string_view holder = local_name(node.parent().name());
    if (holder == "pos" || holder == "posList" || holder == "coordinates")
      member.shape = hash_text(node.value(), member.shape);
    envelope.names_crs |= !node.attribute("srsName").empty();
    return false;
  });
  return member;
}

/// The root's other attributes are left out: they hold addresses, with any token in them.
Envelope gml_envelope(pugi::xml_node root) {
  pugi::xml_document document;
  pugi::xml_node copy = document.append_child("FeatureCollection");
  // GDAL looks for this near the start.
  copy.append_attribute("xmlns:gml") =
      root.attribute("xmlns:gml").as_string("http://www.opengis.net/gml");
  for (const pugi::xml_attribute attribute : root.attributes()) {
    const std::string_view name = attribute.name();
    if (name.starts_with("xmlns") && name != "xmlns:gml") copy.append_copy(attribute);
  }
  Envelope envelope{Envelope::Format::gml, xml_text_of(copy), "\n", "</FeatureCollection>"};
  envelope.opening.replace(envelope.opening.rfind('/'), 2, ">");
  for (const pugi::xml_node child : root.children()) {
    if (local_name(child.name()) == "boundedBy") envelope.opening += xml_text_of(child);
  }
  envelope.names_crs = envelope.opening.find("srsName") != std::string::npos;
  return envelope;
}

}  // namespace

pugi::xml_document parse_xml_answer(std::string_view answer, std::string_view root,
                                    std::string_view wanted) {
  pugi::xml_document document;
  const bool is_whole = load_xml(answer, document);
  if (const std::string report = exception_in(document); !report.empty()) refuse_for_report(report);
  if (!is_whole || local_name(document.document_element().name()) != root)
    refuse_as_not(answer, wanted);
  return document;
}

std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

std::vector<pugi::xml_node> elements_named(pugi::xml_node within, std::string_view name) {
  std::vector<pugi::xml_node> found;
  within.find_node([&](pugi::xml_node node) {
    if (local_name(node.name()) == name) found.push_back(node);
    return false;
  });
  return found;
}

std::optional<int64_t> count_in_text(std::string_view text) {
  text = without_outer_space(text);
  int64_t count = -1;
  std::from_chars(text.data(), text.data() + text.size(), count);
  return count >= 0 ? std::optional(count) : std::nullopt;
}

std::string reported_xml_error(std::string_view answer) {
  pugi::xml_document document;
  return load_xml(answer, document) ? exception_in(document) : "";
}

Page parse_gml_page(std::string_view answer) {
  const pugi::xml_document document =
      parse_xml_answer(answer, "FeatureCollection", "a page of features");
  const pugi::xml_node root = document.document_element();
  Page page{.envelope = gml_envelope(root),
            .total = count_in_text(root.attribute("numberMatched").value()),
            .next = root.attribute("next").value()};
  for (const pugi::xml_node holder : root.children()) {
    const std::string_view name = local_name(holder.name());
    if (name == "truncatedResponse") refuse_for_report("the answer was truncated");
    if (name != "member" && name != "featureMember" && name != "featureMembers") continue;
    for (const pugi::xml_node feature : holder.children()) {
      if (feature.type() == pugi::node_element)
        page.members.push_back(gml_member(feature, page.envelope));
    }
  }
  // WFS 1.1 has one attribute for both counts. It is the total only where it is more than was sent.
  const auto stated = count_in_text(root.attribute("numberOfFeatures").value());
  if (!page.total && stated > std::ssize(page.members)) page.total = stated;
  return page;
}

}  // namespace talus::servers
