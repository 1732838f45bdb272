#pragma once

#include <functional>
#include <optional>

#include "sources/stack/ground_samples.h"
#include "talus/verify/verify_options.h"
#include "verify/inspection.h"
#include "verify/surface.h"

namespace talus::checks {

/// The triangles of one source, as its files have them, with no repairs.
struct RankedMesh {
  int rank = 0;
  TriangleSet set;
};

/// The sources under one square of a terrain's quadtree, in memory.
struct ReferenceSquare {
  TileKey key;
  Box2 box;
  std::optional<LoadedGround> ground = std::nullopt;
  /// By rank, and none empty: all that meet the box and a margin around it.
  std::vector<RankedMesh> meshes = {};
};

/// A pixel's centre or a mesh's vertex.
struct SourcePoint {
  glm::dvec3 position{0};
  int rank = 0;
  /// As in PixelRun. Only leaves are held to it.
  bool is_narrow = false;
};

/// What one layer of a terrain was made from, in the terrain's own coordinates.
class ReferenceSurface {
 public:
  /// `layer` is the mesh or the height layer.
  ReferenceSurface(const Inspection& inspection, Layer layer, const VerifyOptions& options);

  [[nodiscard]] const SourceStack& stack() const { return stack_; }
  /// Whether some source is compared as triangles. On the globe, a cloud counts only by its points.
  [[nodiscard]] bool has_meshes() const;
  /// Whether the source of this rank counts by its pixels. On the globe, a mesh has those too.
  [[nodiscard]] bool is_sampled(int rank) const;
  /// Roughly how many pixels and triangles lie in the box.
  [[nodiscard]] double amount_in(const Box2& box) const;

  /// Cuts the trees under `roots` into squares that fit in memory, and visits those that may have
  /// ground, on several threads. None is coarser than the level `coarsest`.
  void each_square(const Box2& root, std::span<const TileKey> roots, int coarsest, double margin,
                   const std::function<void(const ReferenceSquare&)>& visit) const;

  /// The valid pixel centres of a square that lie in the terrain's area, and that nothing hides.
  [[nodiscard]] std::vector<SourcePoint> visible_pixels(const ReferenceSquare& square) const;
  /// Whether a source that counts by its pixels has replaced the one of this rank at a point.
  [[nodiscard]] bool is_under_pixels(const ReferenceSquare& square, int rank,
                                     glm::dvec2 point) const;

 private:
  [[nodiscard]] double triangles_in(const Box2& box) const;
  void plan(const Box2& root, TileKey key, int coarsest, std::vector<TileKey>& keys) const;
  /// False if there are more than `most` triangles.
  bool read_meshes(const Box2& box, size_t most, std::vector<RankedMesh>& found) const;
  void visit_square(const Box2& root, TileKey key, double margin,
                    const std::function<void(const ReferenceSquare&)>& visit) const;

  const RunOptions& run_;
  Layer layer_;
  SourceStack stack_;
  /// By rank, for the clouds that are compared as triangles. Null for other sources.
  RepairedSources clouds_;
  /// Nothing where no source counts by its pixels.
  std::optional<GroundSamples> samples_;
};

}  // namespace talus::checks
