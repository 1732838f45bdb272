#include "export/drapes/draped_layers.h"

#include <algorithm>
#include <array>
#include <map>

#include "core/text.h"

namespace talus {
namespace {

/// A shapefile holds 255. Only OpenStreetMap's free tags come near.
constexpr size_t most_columns = 250;

struct ColumnUse {
  Field field;
  size_t rows = 0;
};

/// In order of first appearance.
std::vector<ColumnUse> column_uses(const std::vector<DrapedRow>& rows) {
  constexpr std::array types{FieldType::boolean, FieldType::integer, FieldType::real,
                             FieldType::text};
  std::vector<ColumnUse> uses;
  std::unordered_map<std::string, size_t> positions;
  for (const DrapedRow& row : rows) {
    for (const Attribute& attribute : row.feature->attributes) {
      const FieldType type = types.at(attribute.value.index() - 1);
      const auto [found, is_new] = positions.try_emplace(attribute.name, uses.size());
      if (is_new) uses.push_back({{attribute.name, type}});
      ColumnUse& use = uses[found->second];
      use.field.type = std::max(use.field.type, type);
      ++use.rows;
    }
  }
  return uses;
}

void plan_columns(DrapedLayer& layer) {
  const auto add = [&](const std::string& name, FieldType type) {
    layer.columns.push_back({layer.unused_name(name), type});
    return static_cast<int>(layer.columns.size()) - 1;
  };
  std::vector<ColumnUse> uses = column_uses(layer.rows);
  const bool overflows = uses.size() > most_columns;
  if (overflows) {
    std::ranges::stable_sort(uses, std::greater(), &ColumnUse::rows);
    uses.resize(most_columns);
  }
  for (const ColumnUse& use : uses) {
    layer.column_of[use.field.name] = add(use.field.name, use.field.type);
  }
  if (overflows) layer.overflow_column = add("other_tags", FieldType::text);
  const auto any_row = [&](const auto& test) { return std::ranges::any_of(layer.rows, test); };
  if (any_row(
          [&](const DrapedRow& r) { return r.feature->layer != layer.rows[0].feature->layer; })) {
    layer.layer_column = add("layer", FieldType::text);
  }
  if (any_row([](const DrapedRow& r) { return r.kind == DrapedKind::lines; }) &&
      !layer.column_of.contains("ribbon_m")) {
    layer.width_column = add("ribbon_m", FieldType::real);
  }
}

std::vector<DrapedRow> all_rows(std::span<const DrapedFeature> features) {
  std::vector<DrapedRow> rows;
  for (const DrapedFeature& feature : features) {
    if (!feature.points.empty()) rows.push_back({&feature, DrapedKind::points});
    if (!feature.lines.empty()) rows.push_back({&feature, DrapedKind::lines});
    if (!feature.surface.indices.empty()) rows.push_back({&feature, DrapedKind::areas});
  }
  return rows;
}

std::vector<DrapedLayer> separate_layers(const std::vector<DrapedRow>& rows) {
  constexpr std::array suffixes{"_points", "_lines", "_areas"};
  std::map<std::string, std::map<DrapedKind, std::vector<DrapedRow>>> groups;
  for (const DrapedRow& row : rows) groups[row.feature->layer][row.kind].push_back(row);
  std::vector<DrapedLayer> layers;
  for (auto& [name, kinds] : groups) {
    for (auto& [kind, own] : kinds) {
      const char* suffix = kinds.size() > 1 ? suffixes.at(static_cast<size_t>(kind)) : "";
      layers.push_back({.name = name + suffix, .rows = std::move(own)});
    }
  }
  return layers;
}

}  // namespace

std::string DrapedLayer::unused_name(const std::string& wanted) const {
  const auto taken = [&](const std::string& candidate) {
    return std::ranges::any_of(columns, [lower = lower_case(candidate)](const Field& column) {
      return lower_case(column.name) == lower;
    });
  };
  std::string candidate = wanted;
  for (int number = 2; taken(candidate); ++number)
    candidate = wanted + "_" + std::to_string(number);
  return candidate;
}

std::vector<DrapedLayer> plan_draped_layers(std::span<const DrapedFeature> features,
                                            const std::string& joined_name) {
  std::vector<DrapedRow> rows = all_rows(features);
  std::vector<DrapedLayer> layers;
  if (joined_name.empty() && !rows.empty()) {
    layers = separate_layers(rows);
  } else {
    layers.push_back(
        {.name = joined_name.empty() ? "draped" : joined_name, .rows = std::move(rows)});
  }
  std::ranges::for_each(layers, plan_columns);
  return layers;
}

}  // namespace talus
