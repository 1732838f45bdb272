#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "sources/mesh/mesh_input.h"

namespace talus {

/// A parsed XML file. Entities are never expanded, and a file that declares any is refused.
class XmlFile {
 public:
  explicit XmlFile(MeshInput& input);

  [[nodiscard]] const std::string& path() const { return input_.path(); }
  [[nodiscard]] pugi::xml_node root() const { return document_.document_element(); }
  /// Throws an Error with the file, the element's line and `message`.
  [[noreturn]] void fail_at(pugi::xml_node element, std::string_view message) const;
  /// Appends the numbers in the element's text, which has spaces or else `separator` between them.
  void append_numbers(pugi::xml_node element, std::vector<double>& numbers,
                      char separator = ' ') const;

 private:
  MeshInput& input_;
  pugi::xml_document document_;
};

/// An element's name without its namespace.
[[nodiscard]] std::string_view local_name(pugi::xml_node element);
[[nodiscard]] std::vector<pugi::xml_node> children_named(pugi::xml_node parent,
                                                         std::string_view name);
/// The first such child, or a null node.
[[nodiscard]] pugi::xml_node child_named(pugi::xml_node parent, std::string_view name);

/// Visits the descendants of `top` in order, without recursion. `visit` returns whether to go into
/// the one that it was given.
template <class Visit>
void walk_elements(pugi::xml_node top, Visit visit) {
  pugi::xml_node node = top.first_child();
  while (!node.empty()) {
    if (node.type() == pugi::node_element && visit(node) && !node.first_child().empty()) {
      node = node.first_child();
      continue;
    }
    while (node != top && node.next_sibling().empty()) node = node.parent();
    if (node == top) return;
    node = node.next_sibling();
  }
}

}  // namespace talus
