#include "sources/mesh/readers/xml_file.h"

#include <algorithm>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/text/decoder.h"

namespace talus {
namespace {

std::string declared_xml_encoding(const MeshInput& input) {
  const std::string name = lower_case(xml_encoding(text_of(input.bytes())));
  // That is UTF-16 to .NET, which declares it whatever it saves as.
  return name == "unicode" ? "" : known_encoding(name);
}

}  // namespace

XmlFile::XmlFile(MeshInput& input) : input_(input) {
  const std::string_view text = input.text(declared_xml_encoding(input));
  const pugi::xml_parse_result result = document_.load_buffer(
      text.data(), text.size(), pugi::parse_default | pugi::parse_doctype, pugi::encoding_utf8);
  if (!result) {
    const bool is_at_end = result.status != pugi::status_no_document_element &&
                           text.find('<', result.offset + 1) == std::string_view::npos;
    fail("{}: this is not well-formed XML: {}.{}", input.place_of(result.offset),
         result.description(), is_at_end ? " Is the file cut short?" : "");
  }
  for (const pugi::xml_node node : document_.children()) {
    if (node.type() == pugi::node_doctype &&
        std::string_view(node.value()).find("<!ENTITY") != std::string_view::npos) {
      fail_at(node,
              "it declares XML entities, which are never expanded. Save it without a DOCTYPE.");
    }
  }
}

void XmlFile::fail_at(pugi::xml_node element, std::string_view message) const {
  fail("{}: {}", input_.place_of(std::max<ptrdiff_t>(element.offset_debug(), 0)), message);
}

void XmlFile::append_numbers(pugi::xml_node element, std::vector<double>& numbers,
                             char separator) const {
  // A comment in the middle splits the text in two.
  for (const pugi::xml_node part : element.children()) {
    std::string own = part.value();
    std::ranges::replace(own, separator, ' ');
    std::string_view text = own;
    for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) {
      const std::optional<double> number = real_in(word);
      if (!number) {
        fail_at(element, fmt::format("expected a number in <{}>, found {}", local_name(element),
                                     quoted_excerpt(word)));
      }
      numbers.push_back(*number);
    }
  }
}

std::string_view local_name(pugi::xml_node element) {
  const std::string_view name = element.name();
  return name.substr(name.find(':') + 1);
}

std::vector<pugi::xml_node> children_named(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node child : parent.children()) {
    if (local_name(child) == name) found.push_back(child);
  }
  return found;
}

pugi::xml_node child_named(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([name](pugi::xml_node child) { return local_name(child) == name; });
}

}  // namespace talus
