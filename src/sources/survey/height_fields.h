#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// Finds the attribute that holds a layer's heights.
namespace talus {

struct HeightAttribute {
  std::string name;
  /// Its place among the layer's fields.
  int index = 0;
  /// One for each feature, with NaN for none.
  std::vector<double> values = {};

  /// The metres in its unit, if its name has one.
  [[nodiscard]] std::optional<double> unit() const;
  [[nodiscard]] bool is_depth() const;
};

/// Whether the name, like "ELEV" or "z", can only mean the height of the ground.
[[nodiscard]] bool names_ground_heights(std::string_view field);

/// Whether a field of the layer named `layer` may hold heights. The "height" of an area or a tree
/// is its own.
[[nodiscard]] bool may_hold_heights(std::string_view field, std::string_view layer, bool is_area);

/// The one among `candidates` that has the heights, or null. Throws an Error that starts with
/// `place` if several disagree.
[[nodiscard]] const HeightAttribute* field_of_heights(std::span<const HeightAttribute> candidates,
                                                      const std::string& place);

}  // namespace talus
