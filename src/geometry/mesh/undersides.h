#pragma once

#include <functional>
#include <vector>

#include "geometry/mesh/chunk.h"

namespace talus {

/// Tells a file's undersides and ceilings from ground that is only wound the wrong way.
///
/// The faces that point against most of the file are joined into sheets. A sheet is an underside if
/// it does not run on into ground that points the other way, and lies under such ground, or well
/// above it. A file has none if it is wound at random, or if most would be pleats in the ground.
class UndersideFinder {
 public:
  using ReadChunk = std::function<void(size_t number, Chunk& chunk)>;

  using VisitChunk = std::function<void(const Chunk& chunk, const LatticeRect& bounds)>;
  /// Shows the chunks of other files that meet a rectangle, and may hold this file's floors.
  using VisitFloors = std::function<void(const LatticeRect& wanted, const VisitChunk& visit)>;
  /// For each chunk, a flag for each triangle up to its last underside.
  using Flags = std::vector<std::vector<bool>>;

  /// Takes the file's next chunk.
  void add(const Chunk& chunk, const LatticeRect& bounds);

  /// Reads the chunks again. `floors` may be empty.
  [[nodiscard]] Flags find(const ReadChunk& read, const VisitFloors& floors,
                           double steps_per_metre) const;

 private:
  /// Judges the faces that point as `suspect` says.
  [[nodiscard]] Flags judge(Facing suspect, const ReadChunk& read, const VisitFloors& floors,
                            double steps_per_metre) const;

  struct Tally {
    LatticeRect bounds;
    /// Of the faces that point up, and down.
    std::array<size_t, 2> faces{};
  };

  std::vector<Tally> chunks_;
  /// In plan, of the faces that point up, and down.
  std::array<double, 2> areas_{};
};

}  // namespace talus
