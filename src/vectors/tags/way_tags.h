#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/feature.h"
#include "talus/formats/span_kind.h"

/// What a line's attributes say about it, in OpenStreetMap's words.
namespace talus {

enum class Traffic : uint8_t { road, rail, foot, water };

/// What is usual for one kind of road, railway, path or waterway.
struct WayClass {
  std::string_view key;
  /// The tag's values, with spaces between. The first names the class.
  std::string_view values;
  Traffic traffic = Traffic::road;
  /// Metres.
  double width = 0;
  /// Rise over run.
  double steepest = 0;
  /// The least radius of a crest or a dip, in metres.
  double curve_radius = 0;
  /// Both ways together.
  int lanes = 0;
  std::string_view material;
  /// Whether two one-way lines side by side are the halves of one road.
  bool has_carriageways = false;

  [[nodiscard]] std::string_view name() const { return values.substr(0, values.find(' ')); }
};

/// From the most important to the least, so addresses compare by rank.
[[nodiscard]] std::span<const WayClass> way_classes();
/// Null for a name that no class has.
[[nodiscard]] const WayClass* way_class_named(std::string_view value);
/// Null for a line that is none of them, such as a fence or a proposed road.
[[nodiscard]] const WayClass* way_class(const Feature& feature);
/// Whether it has a tag that names a class, even an unknown one.
[[nodiscard]] bool has_way_tag(const Feature& feature);

/// By `bridge` and `tunnel`, whatever their values.
[[nodiscard]] SpanKind span_kind(const Feature& feature);
/// The same feature as if it lay on open ground.
[[nodiscard]] Feature without_span_tags(const Feature& feature);

/// Makes the attributes say that it is a bridge or a tunnel.
void set_span_tag(SpanKind span, std::vector<Attribute>& attributes);

struct WayTags {
  double width = 0;
  /// Along the line as it is drawn, and against it. Both are 1 for one lane that is shared.
  int lanes_forward = 0;
  int lanes_backward = 0;
  /// What has to be built for it. A passage through a building is no tunnel.
  SpanKind span = SpanKind::none;
  /// Of two bridges or two tunnels that cross, the one with the greater layer is above.
  int layer = 0;

  [[nodiscard]] bool is_one_way() const { return (lanes_forward == 0) != (lanes_backward == 0); }
};
[[nodiscard]] WayTags way_tags(const Feature& feature, const WayClass& kind);

/// Metres: its `width`, or else what its lanes or its class suggest.
[[nodiscard]] double line_width(const Feature& feature);

/// Metres: the attribute `name` itself, or its entry in `widths` if that has any.
[[nodiscard]] std::optional<double> width_from_attribute(
    const Feature& feature, const std::string& name, const std::map<std::string, double>& widths);

}  // namespace talus
