#pragma once

#include "world/network/centre_lines.h"
#include "world/solids/prisms.h"
#include "world/solids/ribbon.h"

namespace talus {

/// The surface of some solved ways: a ribbon along each, and a polygon at each junction. Where two
/// would overlap at about one height, the more important one is kept.
class Pavement {
 public:
  struct Piece {
    Facet facet;
    /// At a junction, its most important arm.
    const Way* way = nullptr;
    bool is_junction = false;
    /// Whether the ground carries it.
    bool is_open = false;
  };
  struct Line {
    const Way* way = nullptr;
    /// From node to node, through the junctions.
    Ribbon ribbon;
    /// For its start and its end, whether a way on open ground goes on from there.
    std::array<bool, 2> meets_open{};
    /// And whether three or more lines meet there.
    std::array<bool, 2> forks{};
  };

  Pavement() = default;
  explicit Pavement(std::span<const CentreLine> lines);

  [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }
  [[nodiscard]] const std::vector<Line>& lines() const { return lines_; }
  /// The space just above and below the surface.
  [[nodiscard]] const Prisms& surface() const { return surface_; }

  /// The space inside the tunnels, from `floor` metres over the road, and `beyond` metres on out of
  /// each portal.
  [[nodiscard]] Prisms bores(double floor, double beyond) const;

 private:
  std::vector<Line> lines_;
  std::vector<Piece> pieces_;
  Prisms surface_;
};

/// The level stretch that leads `length` metres out from one end of a line, in the line's
/// direction.
[[nodiscard]] Ribbon beyond_end(const Ribbon& ribbon, size_t end, double length);

}  // namespace talus
