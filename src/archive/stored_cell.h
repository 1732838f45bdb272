#pragma once

#include <map>
#include <string>

#include "store/packing.h"

namespace talus {

/// A unit of work, done whole or not at all. It owns the tiles that it made, at any level.
struct CellRecord {
  TileKey key;
  /// A hash of everything that the cell's results depend on.
  uint64_t fingerprint = 0;
  /// True for a cell made from its children's summaries rather than from the sources.
  bool is_parent = false;
  /// Repairs and fills, kept so that a resumed run still reports them all.
  std::map<std::string, int64_t> counts;

  /// Whether its tiles hold saved edits, which no source could give again. The mark is a count, so
  /// that each later run reports the edited cells that it kept.
  [[nodiscard]] bool is_edited() const { return counts.contains("cells_with_edits"); }
  void mark_edited() { counts["cells_with_edits"] = 1; }
  /// Makes the next run of its job remake it. The lowest bits hold its reach, and stay.
  void spoil_fingerprint() { fingerprint += 1 << 8; }
};

}  // namespace talus
