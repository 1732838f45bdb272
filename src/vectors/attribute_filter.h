#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/feature.h"

namespace talus {

/// False for null, false, 0, and the texts '', 'no', 'n', 'false', 'f' and '0' in either case.
[[nodiscard]] bool is_truthy(const AttributeValue& value);

/// A condition on attributes, written as after SQL's WHERE:
///
///     highway IN ('primary', 'trunk') AND NOT tunnel AND (lanes >= 2 OR name LIKE 'Av%')
///
/// A field alone is true when its value `is_truthy`. A missing value is
/// unequal to everything. Cheap to copy, and safe to use from several threads.
class AttributeFilter {
 public:
  /// Matches every feature, as does empty text.
  AttributeFilter() = default;
  /// Throws an Error that quotes the filter and says what was expected where.
  explicit AttributeFilter(std::string_view text);

  [[nodiscard]] bool matches(const Feature& feature) const;
  /// The fields that it names, each once.
  [[nodiscard]] const std::vector<std::string>& fields() const { return fields_; }
  [[nodiscard]] const std::string& text() const { return text_; }

  struct Node;

 private:
  std::string text_;
  std::vector<std::string> fields_;
  std::shared_ptr<const Node> root_;
};

}  // namespace talus
