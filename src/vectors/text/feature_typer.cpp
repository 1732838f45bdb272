#include "vectors/text/feature_typer.h"

#include "core/text.h"

namespace talus {
namespace {

/// Inside the collection, its list and a feature.
constexpr int64_t feature_depth = 3;
constexpr size_t longest_geojson_word = 12;

}  // namespace

void FeatureTyper::append(std::string_view json, std::string& typed) {
  size_t copied = 0;
  for (size_t at = 0; at < json.size(); ++at) {
    const char letter = json[at];
    if (in_string_) {
      in_string_ = is_escaped_ || letter != '"';
      is_escaped_ = !is_escaped_ && letter == '\\';
      if (depth_ > feature_depth) continue;
      if (!in_string_) {
        end_string();
      } else if (string_.size() < longest_geojson_word) {
        string_ += letter;
      }
    } else if (letter == '"') {
      in_string_ = true;
      string_.clear();
    } else if (letter == ':' || letter == ',') {
      is_value_ = letter == ':';
    } else if (letter == '{' || letter == '[') {
      is_value_ = false;
      if (++depth_ == feature_depth - 1) in_features_ = letter == '[' && key_ == "features";
      if (depth_ == feature_depth) has_type_ = has_properties_ = false;
    } else if ((letter == '}' || letter == ']') && depth_-- == feature_depth) {
      if (!in_features_ || letter != '}' || !has_properties_ || has_type_) continue;
      // Of two members with one key, the later counts.
      typed.append(json.substr(copied, at - copied)).append(R"(,"type":"Feature")");
      copied = at;
      has_changed_ = true;
    }
  }
  typed += json.substr(copied);
}

void FeatureTyper::end_string() {
  if (is_value_) {
    has_type_ |= key_ == "type" && string_ == "Feature";
  } else {
    key_ = lower_case(string_);
    has_properties_ |= key_ == "properties";
  }
}

}  // namespace talus
