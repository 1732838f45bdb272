#include "archive/changed_choices.h"

#include <nlohmann/json.hpp>

namespace talus {

std::string changed_choices(const TerrainTable& table, Layer layer, std::string_view options) {
  const auto earlier = table.layers.find(layer);
  if (earlier == table.layers.end()) return "";
  // Damaged text is no error here: the run is about to replace it.
  auto before = nlohmann::json::parse(earlier->second.options, nullptr, false);
  if (!before.is_object()) before = nlohmann::json::object();
  const auto now = nlohmann::json::parse(options);

  std::string keys;
  const auto add = [&keys](const std::string& key) { keys += (keys.empty() ? "" : ", ") + key; };
  for (const auto& [key, value] : before.items()) {
    if (!now.contains(key) || now.at(key) != value) add(key);
  }
  for (const auto& [key, value] : now.items()) {
    if (!before.contains(key)) add(key);
  }
  return keys;
}

}  // namespace talus
