#include <toml++/toml.h>

#include <algorithm>

#include "core/fail.h"
#include "core/files.h"
#include "core/text.h"
#include "inputs/text/decoder.h"
#include "recipe/rules/setting.h"

namespace talus::recipes {
namespace {

constexpr size_t largest_toml_file = size_t{1} << 20;
/// The parser recurses once for each part of a dotted key, so this also bounds its stack.
constexpr size_t longest_toml_line = size_t{1} << 13;
constexpr int deepest_toml_nesting = 16;

/// What `shown_text` puts for bytes that did not decode. The parser lets it pass in a comment.
constexpr std::string_view replacement_character = "\ufffd";

void refuse_undecoded(std::string_view text, const std::string& origin) {
  if (text.find(replacement_character) == std::string_view::npos) return;
  fail("{}: {} is not UTF-8 text. Open the file in an editor, and save as UTF-8.", origin,
       json_quoted(text.substr(0, 200)));
}

/// Fills in `setting`, whose key and folder are set.
void convert_toml(const toml::node& node, const std::string& name, int depth, Setting& setting) {
  setting.origin = fmt::format("{}:{}", name, std::max<uint32_t>(node.source().begin.line, 1));
  refuse_undecoded(setting.key, setting.origin);
  if (depth > deepest_toml_nesting)
    setting.refuse(fmt::format("is nested more than {} deep", deepest_toml_nesting));
  const auto add_item = [&](std::string_view key, const toml::node& child) {
    Setting& item = setting.items.emplace_back();
    item.key = key;
    item.folder = setting.folder;
    convert_toml(child, name, depth + 1, item);
  };
  if (const toml::table* table = node.as_table()) {
    for (const auto& [key, child] : *table) add_item(key.str(), child);
  } else if (const toml::array* array = node.as_array()) {
    setting.type = Setting::Type::list;
    for (const toml::node& child : *array) add_item(setting.key, child);
  } else if (const auto* text = node.as_string()) {
    setting.type = Setting::Type::text;
    setting.words = text->get();
    refuse_undecoded(setting.words, setting.origin);
  } else if (const auto* flag = node.as_boolean()) {
    setting.type = Setting::Type::flag;
    setting.value = flag->get() ? 1 : 0;
  } else if (const auto* integer = node.as_integer()) {
    setting.type = Setting::Type::number;
    setting.value = static_cast<double>(integer->get());
  } else if (const auto* real = node.as_floating_point()) {
    setting.type = Setting::Type::number;
    setting.value = real->get();
  } else {
    setting.type = Setting::Type::date;
  }
}

std::vector<std::string_view> toml_lines(std::string_view text, const std::string& name) {
  std::vector<std::string_view> lines;
  for (size_t start = 0; start <= text.size(); start += lines.back().size() + 1) {
    lines.push_back(text.substr(start, text.find('\n', start) - start));
    if (lines.back().size() > longest_toml_line) {
      fail("{}:{}: the line is longer than {} bytes. Split it.", name, lines.size(),
           longest_toml_line);
    }
  }
  return lines;
}

std::string_view toml_hint(std::string_view line) {
  const auto has = [line](std::string_view part) {
    return line.find(part) != std::string_view::npos;
  };
  if (has("\\")) return "\n  In double quotes, write / for each backslash.";
  if (has("“") || has("”") || has("‘") || has("’")) return "\n  Use straight quotes.";
  if (has("\u00a0")) return "\n  It has a non-breaking space; type a plain one.";
  return "";
}

}  // namespace

Setting parse_settings(std::string_view toml, const std::string& name,
                       const std::filesystem::path& folder) {
  const std::vector<std::string_view> lines = toml_lines(toml, name);
  Setting root;
  root.key = "the file";
  root.folder = folder;
  try {
    convert_toml(toml::parse(toml), name, 0, root);
  } catch (const toml::parse_error& error) {
    const size_t number = std::clamp<size_t>(error.source().begin.line, 1, lines.size());
    const std::string_view line = lines[number - 1].substr(0, lines[number - 1].find('\r'));
    refuse_undecoded(line.substr(0, line.find('#')), fmt::format("{}:{}", name, number));
    fail("{}:{}: not valid TOML: {}.\n  {}{}", name, number, error.description(),
         line.substr(0, 200), toml_hint(line));
  }
  return root;
}

Setting read_settings(const std::filesystem::path& file) {
  const Bytes bytes = read_file(file, largest_toml_file);
  std::string storage;
  const std::string_view stored = decoded(text_of(bytes), "", storage);
  // The parser's message would quote binary bytes to the terminal.
  if (stored.find('\0') != std::string::npos)
    fail("{}: is not text. A recipe or a rules file is written in TOML.", file.string());
  std::string text = shown_text(stored);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return parse_settings(text, file.string(), std::filesystem::absolute(file).parent_path());
}

}  // namespace talus::recipes
