#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace talus {

/// A file or a server, and where the rules name it, as "FILE:LINE".
struct DataSource {
  std::string origin;
  std::string path;
  /// Overrides the CRS that it declares.
  std::string crs;
  /// Asks a server again although its answer is cached.
  bool refresh = false;
  /// Of vector data: overrides the encoding that it declares.
  std::string encoding;
};

/// Some of a vector source's features.
struct FeatureChoice {
  enum class Take : uint8_t { areas, lines, all, points };
  enum class CoastSide : uint8_t { sea, land };

  DataSource source;
  /// Empty takes every layer that the filter suits.
  std::string layer;
  std::string where;
  Take take = Take::all;
  /// Of lines, in metres, where `width_from` gives none.
  double width = 0;
  /// An attribute that holds a width, or else a key of `widths`.
  std::string width_from;
  std::map<std::string, double> widths;
  /// Metres added all round.
  double grow = 0;
  /// The width of the soft edge in metres, and how much of it is ragged, from 0 to 1.
  double fade = 0;
  double ragged = 0;
  /// Gives lines the width that their tags say or suggest, in place of `width`.
  bool mapped_width = false;
  /// If set, the features are coastlines, and the areas are those on this side of them.
  std::optional<CoastSide> side;
  /// Marks the ways of a network, whose tunnels are draped only where they can be spanned.
  bool is_network = false;
  /// Cleared for paint, once bridges are meshes of their own.
  bool with_bridges = true;
  /// If above zero, lines give points too, so many metres apart.
  double every = 0;
  /// One more attribute that the rule reads, and that the source must have.
  std::string other_field;
};

}  // namespace talus
