#pragma once

#include <optional>
#include <vector>

#include "sources/cloud/cell_values.h"
#include "sources/cloud/cover_view.h"

namespace talus {

/// Tells what the places with no ground points are: water, gaps in the ground, or outside the data.
/// An answer is the same whatever was asked before, and by whom. For one thread.
///
/// Each cell is judged from a window round the square of 256 cells that it lies in. The window
/// reaches the widest gap farther, so it holds the whole of any gap that is no wider.
class GapFinder {
 public:
  static constexpr int square_shift = 8;

  /// `cover` must outlive it. `widest` is the widest gap, in cells.
  GapFinder(CoverView& cover, int widest);

  [[nodiscard]] CoverView& cover() const { return cover_; }

  /// The height of the still water that the cell is a part of, in steps. A cell with no returns
  /// that has one gets a vertex at its middle.
  [[nodiscard]] std::optional<int32_t> water_level(glm::ivec2 cell);
  [[nodiscard]] bool has_vertex(glm::ivec2 cell) {
    return cover_.is_taken(cell) || water_level(cell);
  }
  [[nodiscard]] bool has_any_vertex(const LatticeRect& cells);

  /// The cells with no returns that have a water level.
  [[nodiscard]] std::vector<glm::ivec2> empty_water_in(const LatticeRect& cells);

  /// Whether the cell is well outside the data, or well inside a bay of its outline.
  [[nodiscard]] bool is_open(glm::ivec2 cell);
  /// Whether it is outside the data at all, or among the outermost cells.
  [[nodiscard]] bool is_near_outside(glm::ivec2 cell);

 private:
  /// Wet cells, and the cells without returns that are joined to them.
  struct Pool {
    /// Whether its empty cells are water too.
    bool is_water = false;
    /// Nothing where the water runs downhill.
    std::optional<int32_t> level;
  };
  enum class Answer : uint8_t { unknown, yes, no };
  struct Findings {
    Answer is_between = Answer::unknown;
    Answer is_inner = Answer::unknown;
    Answer is_clear = Answer::unknown;
    Answer is_hemmed_in = Answer::unknown;
    Answer is_open = Answer::unknown;
    Answer is_near_outside = Answer::unknown;
    /// Its place in `pools_`.
    uint32_t pool = 0;
  };

  template <class Find>
  static bool recall_or(Answer& answer, Find find);
  /// Calls `enters` with each cell of the window that is reached and each neighbour of it, to ask
  /// whether that is reached too. Returns the cells that were reached.
  template <class Enters>
  std::vector<glm::ivec2> flood(glm::ivec2 start, CellValues<uint32_t>& marks, Enters enters);

  [[nodiscard]] bool is_between(glm::ivec2 cell);
  [[nodiscard]] bool is_inner_void(glm::ivec2 cell);
  [[nodiscard]] Pool pool_of(glm::ivec2 cell);
  [[nodiscard]] bool share_water(glm::ivec2 a, glm::ivec2 b);
  [[nodiscard]] bool is_lone_ground(glm::ivec2 cell);
  void trace_pool(glm::ivec2 start);
  [[nodiscard]] bool is_clear(glm::ivec2 cell);
  [[nodiscard]] bool is_hemmed_in(glm::ivec2 cell);

  CoverView& cover_;
  int widest_;
  /// A cell is clear if it has no returns within so many cells.
  int clearance_;
  CellValues<Findings> findings_;
  /// The first stands for none.
  std::vector<Pool> pools_ = std::vector<Pool>(1);
  /// For each cell, the last flood that reached it. Floods of one kind start those of the other.
  CellValues<uint32_t> pool_marks_;
  CellValues<uint32_t> void_marks_;
  uint32_t floods_ = 0;
};

}  // namespace talus
