#include "formats/tileset_references.h"

#include <algorithm>
#include <cstring>

#include "core/text.h"
#include "formats/gzip.h"

#include <nlohmann/json.hpp>

namespace talus {
namespace {

constexpr size_t largest_tileset_file = size_t{1} << 28;

void add_reference(std::string_view uri, std::vector<std::string>& paths) {
  const std::string_view path = uri.substr(0, uri.find_first_of("?#"));
  const bool is_elsewhere = path.starts_with('/') || path.find(':') < path.find('/');
  if (!path.empty() && !is_elsewhere) paths.push_back(percent_decoded(path));
}

/// Without recursion, since a tileset may be nested to any depth.
void add_json_references(std::string_view text, std::vector<std::string>& paths) {
  const nlohmann::json whole = nlohmann::json::parse(text, nullptr, false);
  for (std::vector<const nlohmann::json*> waiting{&whole}; !waiting.empty();) {
    const nlohmann::json& parent = *waiting.back();
    waiting.pop_back();
    for (const auto& [key, value] : parent.items()) {
      // These hold their maker's own data, which no client follows.
      if (key == "extras" || key == "properties") continue;
      if (value.is_structured()) waiting.push_back(&value);
      if (value.is_string() && (key == "uri" || key == "url" || key == "schemaUri"))
        add_reference(value.get<std::string>(), paths);
    }
  }
}

uint32_t number_at(std::string_view bytes, size_t offset) {
  uint32_t number = 0;
  if (offset + sizeof number <= bytes.size()) std::memcpy(&number, &bytes[offset], sizeof number);
  return number;
}

std::string_view tail_of(std::string_view bytes, uint64_t offset) {
  return bytes.substr(std::min<uint64_t>(offset, bytes.size()));
}

/// What follows a header of `size` bytes, and the four tables whose lengths it gives.
std::string_view after_tables(std::string_view tile, uint64_t size) {
  for (size_t field = 12; field < 28; field += 4) size += number_at(tile, field);
  return tail_of(tile.substr(0, number_at(tile, 8)), size);
}

void add_file_references(std::string_view file, int depth, std::vector<std::string>& paths) {
  constexpr int deepest_composite = 16;
  if (depth > deepest_composite) return;
  if (file.starts_with("glTF")) {
    add_json_references(tail_of(file, 20).substr(0, number_at(file, 12)), paths);
  } else if (file.starts_with("subt")) {
    add_json_references(tail_of(file, 24).substr(0, number_at(file, 8)), paths);
  } else if (file.starts_with("b3dm")) {
    add_file_references(after_tables(file, 28), depth + 1, paths);
  } else if (file.starts_with("i3dm") && number_at(file, 28) == 1) {
    add_file_references(after_tables(file, 32), depth + 1, paths);
  } else if (file.starts_with("i3dm")) {
    const std::string_view uri = after_tables(file, 32);
    add_reference(uri.substr(0, uri.find_last_not_of(std::string_view(" \0", 2)) + 1), paths);
  } else if (file.starts_with("cmpt")) {
    for (std::string_view rest = tail_of(file, 16); number_at(rest, 8) > 0;
         rest = tail_of(rest, number_at(rest, 8))) {
      add_file_references(rest.substr(0, number_at(rest, 8)), depth + 1, paths);
    }
  } else {
    add_json_references(file, paths);
  }
}

/// The length of the variable that `pattern` starts with, or zero.
size_t variable_length(std::string_view pattern) {
  for (const std::string_view variable : {"{level}", "{x}", "{y}", "{z}"}) {
    if (pattern.starts_with(variable)) return variable.size();
  }
  return 0;
}

}  // namespace

std::vector<std::string> tileset_references(ByteView file) {
  if (is_gzip(file)) {
    const Bytes plain = gunzip(file, largest_tileset_file);
    return is_gzip(plain) ? std::vector<std::string>() : tileset_references(plain);
  }
  std::vector<std::string> paths;
  add_file_references(text_of(file), 0, paths);
  return paths;
}

bool is_tile_template(std::string_view path) {
  return path.find("{level}") != std::string_view::npos;
}

bool fits_tile_template(std::string_view name, std::string_view pattern) {
  while (!pattern.empty() && !name.empty()) {
    const size_t variable = variable_length(pattern);
    const size_t digits = std::min(name.find_first_not_of("0123456789"), name.size());
    if (variable > 0 ? digits == 0 : name[0] != pattern[0]) return false;
    name.remove_prefix(variable > 0 ? digits : 1);
    pattern.remove_prefix(variable > 0 ? variable : 1);
  }
  return pattern.empty() && name.empty();
}

}  // namespace talus
