#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "talus/runtime/collision.h"

namespace talus {

/// A piece, and the tiles that holding it keeps in memory for queries.
struct LoadedPiece {
  /// Null where there is no ground.
  std::shared_ptr<const CollisionPiece> piece;
  std::vector<std::shared_ptr<const void>> tiles;
};

/// Divides a terrain into the equal squares that a CollisionStream loads.
class PieceGrid {
 public:
  PieceGrid(Terrain terrain, const CollisionOptions& options);

  [[nodiscard]] const Terrain& terrain() const { return terrain_; }
  /// Metres along a piece's longer side, or on the globe from south to north.
  [[nodiscard]] double side() const { return side_; }
  [[nodiscard]] Box2 area(TileKey key) const;

  /// Calls `visit(key, metres from the point)` for each piece within `radius` of a point. Throws
  /// Error if they are far more than CollisionStream::most_pieces.
  void visit_near(glm::dvec2 point, double radius,
                  const std::function<void(TileKey, double)>& visit) const;

  /// Safe to call from several threads.
  [[nodiscard]] LoadedPiece load(TileKey key) const;

 private:
  void load_samples(CollisionPiece& piece, LoadedPiece& loaded) const;

  Terrain terrain_;
  bool always_mesh_;
  bool on_globe_;
  int level_ = 0;
  /// A heightfield's quads along a piece's side.
  int quads_ = 0;
  /// In the world. Piece (0, 0) starts at the low corner of `whole_`.
  Box2 whole_;
  glm::dvec2 cell_{1};
  glm::ivec2 count_{1};
  double side_ = 1;
};

/// Throws the Error for foci that ask for too many pieces.
[[noreturn]] void fail_too_many_pieces();

}  // namespace talus
