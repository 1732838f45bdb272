#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/feature.h"
#include "talus/formats/draped_feature.h"

/// How draped features are divided among the layers and columns of a vector file.
namespace talus {

enum class DrapedKind : uint8_t { points, lines, areas };

/// One row of a layer: one kind of a feature's geometry.
struct DrapedRow {
  const DrapedFeature* feature = nullptr;
  DrapedKind kind = DrapedKind::points;
};

struct DrapedLayer {
  std::string name;
  std::vector<DrapedRow> rows;
  /// No two names differ only in case.
  std::vector<Field> columns;
  /// The column of each attribute that has one.
  std::unordered_map<std::string, int> column_of;
  /// The columns that talus adds, or -1: the source's layer where several are joined, the lines'
  /// width, and a JSON object of the attributes that found no room.
  int layer_column = -1;
  int width_column = -1;
  int overflow_column = -1;

  /// `wanted`, with a number after it if a column has that name.
  [[nodiscard]] std::string unused_name(const std::string& wanted) const;
};

/// One layer for each source layer and kind of geometry, or with `joined_name` just one. The result
/// points into `features`.
[[nodiscard]] std::vector<DrapedLayer> plan_draped_layers(std::span<const DrapedFeature> features,
                                                          const std::string& joined_name = {});

}  // namespace talus
