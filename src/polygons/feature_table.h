#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/bytes.h"
#include "core/feature.h"
#include "formats/ordered_json.h"
#include "talus/formats/polygon_tile.h"

namespace talus {

/// The attributes of all features, packed, from which each tile takes its batch table.
class FeatureTable {
 public:
  /// With `wanted`, only those attributes are kept.
  explicit FeatureTable(const std::optional<std::vector<std::string>>& wanted);

  /// Gives every tile this column, even where all of its values are null.
  void declare(const std::string& name);
  /// Returns the feature's number.
  uint32_t add(const Feature& feature);

  [[nodiscard]] uint32_t size() const { return static_cast<uint32_t>(ids_.size()); }
  [[nodiscard]] int64_t id(uint32_t feature) const { return ids_[feature]; }
  /// Changes when the feature's attributes do, if `names` stays the same.
  [[nodiscard]] ByteView packed(uint32_t feature) const;
  [[nodiscard]] std::string names() const;

  [[nodiscard]] std::vector<PropertyColumn> columns_of(std::span<const uint32_t> features) const;
  /// An array with each column's name, and its range or most common values, for legends.
  [[nodiscard]] OrderedJson describe() const;

 private:
  struct Column {
    std::string name;
    bool declared = false;
    int64_t count = 0;
    double least = std::numeric_limits<double>::infinity();
    double most = -std::numeric_limits<double>::infinity();
    /// Of text and booleans. It stops growing when it is plainly not a set of classes.
    std::map<std::string, int64_t, std::less<>> values;
  };

  /// Nothing for an attribute that is not kept.
  [[nodiscard]] std::optional<uint32_t> column_of(const std::string& name);
  void pack(uint32_t number, const AttributeValue& value);

  /// In lower case.
  std::optional<std::vector<std::string>> wanted_;
  std::vector<Column> columns_;
  std::unordered_map<std::string, std::optional<uint32_t>> numbers_;
  Bytes packed_;
  std::vector<uint64_t> starts_{0};
  std::vector<int64_t> ids_;
};

}  // namespace talus
