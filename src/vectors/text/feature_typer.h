#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace talus {

/// Passes GeoJSON through, and adds `"type":"Feature"` to each feature of a collection that has
/// properties but spells its type in another way, or has none. GDAL drops their properties.
class FeatureTyper {
 public:
  /// Takes the next piece of the file.
  void append(std::string_view json, std::string& typed);
  [[nodiscard]] bool has_changed() const { return has_changed_; }

 private:
  void end_string();

  /// The brackets that are open.
  int64_t depth_ = 0;
  bool in_string_ = false;
  bool is_escaped_ = false;
  bool is_value_ = false;
  /// The start of the latest string, and the latest key in lower case.
  std::string string_;
  std::string key_;
  bool in_features_ = false;
  bool has_type_ = false;
  bool has_properties_ = false;
  bool has_changed_ = false;
};

}  // namespace talus
