#pragma once

#include <optional>
#include <string>

#include "geometry/mesh/lattice_mesh.h"
#include "talus/core/tile_key.h"

namespace talus {

/// A coarse tile may have twice as many at each level below the root, up to LocalSizes::most_faces.
constexpr size_t most_root_faces = 3900;

/// How large tiles are. Only tests change these, to get deep pyramids from small meshes.
struct LocalSizes {
  /// About how many of the source's edges span a finest tile.
  int edges_per_cell = 64;
  /// Four leaves with no more faces than this between them become one.
  size_t merged_faces = 4096;
  /// As in CoarsenOptions.
  size_t few_faces = 512;
  size_t most_faces = 32768;
};

/// The choices that every tile of a local terrain depends on. The cook's coordinates are steps from
/// the root's south-west corner, and from height zero.
struct LocalPlan {
  /// The loosest and the tightest of the sources' bounds.
  double max_error = 0;
  double tightest_error = 0;
  double weld = 0;
  double steps_per_metre = 1000;
  /// The root's south-west corner, in steps.
  glm::i64vec2 origin{0};
  /// The side of the finest tiles, in steps, and their level.
  int cell = 0;
  int depth = 0;
  /// The level of the cells that are made from the sources.
  int shard_level = 0;
  /// The part of the root that is kept.
  LatticeRect area;
  LocalSizes sizes;
  /// Text for the options that change what the sources mean. It is only ever compared.
  std::string source_options;

  [[nodiscard]] LatticeRect rect(TileKey key) const;
  [[nodiscard]] Box2 box(TileKey key) const;
  /// The sides that the tile may share with another. Those on the root's rim are out of reach.
  [[nodiscard]] LatticeRect borders(TileKey key) const;
  /// The largest deviation, in steps, of a leaf that is to hold `bound`.
  [[nodiscard]] float leaf_limit(double bound) const;
  /// A deviation in metres, rounded up far enough to cover the rounding in its own sums.
  [[nodiscard]] float error_in_metres(float deviation) const;

  /// For LayerInfo::options.
  [[nodiscard]] std::string to_json() const;
  /// Throws an Error that gives the cause but no file name.
  [[nodiscard]] static LocalPlan from_json(const std::string& text);
};

/// What a plan follows from. Lengths are metres.
struct SourceMeasures {
  Box2 extent;
  /// The area that the user has cut the ground to. If set, it fixes the root, whatever data lies
  /// inside.
  std::optional<Box2> area;
  /// Edge lengths: `fine_edge` is for the triangle of median size, and the other is for a triangle
  /// of mean area.
  double fine_edge = 0;
  double mean_edge = 0;
  /// The greatest height or depth that is known.
  double farthest = 0;
  /// The steepest slope east plus the steepest north, among pixels that are rounded to the lattice.
  double steepest = 0;
  double triangles = 0;
};

struct ErrorBounds {
  double tightest = 0;
  double loosest = 0;
};

/// Chooses the lattice's steps per metre: 1000, or as many more as it takes for rounding to stay
/// well within the bound. `steepest` is as in SourceMeasures.
[[nodiscard]] double steps_for_error(double max_error, double steepest);

/// The least bound for which the steps that it takes still reach all over the ground.
[[nodiscard]] double least_local_error(const SourceMeasures& ground, const LocalSizes& sizes);

/// Throws an Error that gives the cause but no file name, if the ground is too large.
[[nodiscard]] LocalPlan plan_local(const SourceMeasures& ground, ErrorBounds bounds, double weld,
                                   const LocalSizes& sizes);

}  // namespace talus
