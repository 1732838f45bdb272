#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "core/reach.h"
#include "geometry/rim_field.h"
#include "sources/raster/raster_file.h"

namespace talus {

/// A source is searched for the edges of its data in square pieces of this many pixels.
inline constexpr int rim_piece_pixels = 128;
/// The rim of a small gap depends on no pixel that is farther than this from any part of the gap.
inline constexpr int small_gap_reach = 4 * rim_piece_pixels + 8;

/// What one piece holds.
struct PieceRim {
  /// The valid pixels that have one of the piece's voids beside them.
  std::vector<RimPoint> points;
  /// By side, from the west round to the north: the longest run of voids that go on across it.
  std::array<int, 4> crossings{};
  /// What the points' lifts depend on.
  Reach reach = Reach::near;
};

/// A connected stretch where a source has no ground, and the rim of data round it.
struct Gap {
  RimField rim;
  Reach reach = Reach::near;
};

/// The gaps of one source. Each is traced from piece to piece when it is first asked for, so pixels
/// are read only along the edges of the data. Safe to use from several threads.
class Rims {
 public:
  using Survey = std::function<PieceRim(const Window& piece)>;
  /// Its column and row.
  using Piece = std::pair<int, int>;

  /// What one thread has traced. It keeps small gaps, which are too many to keep for all.
  struct Memory {
    std::map<Piece, PieceRim> pieces;
    std::map<Piece, std::shared_ptr<const Gap>> gaps;
  };

  /// There is no data outside `windows`. Pixel (0, 0) is `anchor` in grid coordinates. `reach` is
  /// as for RimField.
  Rims(std::vector<Window> windows, glm::dvec2 anchor, double reach, Survey survey);

  /// The gap that a void at these grid coordinates belongs to. They may be NaN, for far away.
  [[nodiscard]] const Gap& gap_at(glm::dvec2 grid, Memory& memory) const;
  /// The gap that lies round all the data.
  [[nodiscard]] const Gap& outside() const { return *traced_outside().gap; }
  /// Changes when that gap does.
  [[nodiscard]] uint64_t outside_digest() const;
  /// The pieces that it was traced from. Nothing if their rims depend on more than what is near
  /// them.
  [[nodiscard]] std::optional<std::vector<Window>> outside_pieces() const;

 private:
  struct Traced {
    std::set<Piece> pieces;
    std::shared_ptr<const Gap> gap;
    /// As `outside_pieces`.
    std::optional<std::vector<Window>> surveyed;
  };

  [[nodiscard]] Piece piece_of(glm::ivec2 pixel) const;
  [[nodiscard]] Window window_of(Piece piece) const;
  [[nodiscard]] bool is_bare(Piece piece) const;
  [[nodiscard]] bool is_at_edge(Piece piece) const;
  [[nodiscard]] const PieceRim& surveyed(Piece piece, Memory& memory) const;
  /// Adds the pieces that are joined to these by wide voids. False if it met the edge of the files
  /// and `stop_at_edge` is set.
  bool spread(std::set<Piece>& pieces, bool stop_at_edge, Memory& memory) const;
  [[nodiscard]] Gap gap_of(std::set<Piece> pieces, Memory& memory) const;
  [[nodiscard]] std::shared_ptr<const Gap> trace(Piece piece, Memory& memory) const;
  [[nodiscard]] const Traced& traced_outside() const;

  std::vector<Window> windows_;
  glm::dvec2 anchor_;
  /// Pieces are counted from the grid's origin, which lies so many pixels before a piece's corner.
  glm::ivec2 lead_;
  double reach_;
  Survey survey_;
  mutable std::mutex outside_mutex_;
  mutable std::atomic<bool> has_outside_ = false;
  mutable Traced outside_;
  mutable std::mutex large_mutex_;
  mutable std::map<Piece, std::shared_ptr<const Gap>> large_gaps_;
};

}  // namespace talus
