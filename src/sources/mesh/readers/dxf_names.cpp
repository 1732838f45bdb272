#include "sources/mesh/readers/dxf_names.h"

#include <charconv>

#include "core/text.h"
#include "inputs/text/decoder.h"

namespace talus {
namespace {

/// The encoding that a $DWGCODEPAGE such as ANSI_1250, DOS852 or BIG5 stands for.
std::string dxf_encoding(std::string_view code_page) {
  const std::string name = lower_case(code_page);
  for (const std::string_view start : {"ansi_", "dos"}) {
    if (name.starts_with(start)) return known_encoding("CP" + name.substr(start.size()));
  }
  return known_encoding(name);
}

/// Old files spell letters outside their code page as \U+0141.
std::string with_dxf_letters(std::string name) {
  for (size_t at = 0; (at = name.find("\\U+", at)) != std::string::npos && at + 7 <= name.size();
       ++at) {
    uint16_t code = 0;
    if (std::from_chars(&name[at + 3], &name[at + 7], code, 16).ptr != &name[at + 7]) continue;
    const std::string unit{static_cast<char>(code >> 8), static_cast<char>(code & 0xff)};
    std::string storage;
    name.replace(at, 7, decoded(unit, "UTF-16BE", storage));
  }
  return name;
}

}  // namespace

void DxfNames::read_header(const DxfRecords& records) {
  const std::vector<DxfGroup>& groups = records.groups();
  bool is_utf8 = false;
  for (size_t i = 0; i + 1 < groups.size(); ++i) {
    if (groups[i].text == "$DWGCODEPAGE") code_page_ = dxf_encoding(groups[i + 1].text);
    // From AutoCAD 2007 the text is UTF-8, although a code page is still named.
    if (groups[i].text == "$ACADVER") is_utf8 = groups[i + 1].text >= "AC1021";
  }
  if (is_utf8) code_page_.clear();
}

void DxfNames::read_layer(const DxfRecords& records) {
  defined_[folded_name(name(records.text(2)))] = {.is_frozen = (records.integer(70) & 1) != 0,
                                                  .is_off = records.integer(62) < 0};
  believes_off_ = believes_off_ || records.integer(62) > 0;
}

const std::string& DxfNames::name(std::string_view text) {
  const auto [entry, is_new] = names_.try_emplace(text);
  if (is_new) {
    entry->second =
        with_dxf_letters(is_decoded_ ? std::string(text) : input_.decoded_name(text, code_page_));
  }
  return entry->second;
}

const DxfLayer& DxfNames::layer(std::string_view text) {
  const auto [entry, is_new] = layers_.try_emplace(text);
  if (is_new) {
    const auto found = defined_.find(folded_name(name(text)));
    if (found != defined_.end()) entry->second = found->second;
    entry->second.name = name(text);
    entry->second.is_off = entry->second.is_off && believes_off_;
  }
  return entry->second;
}

}  // namespace talus
