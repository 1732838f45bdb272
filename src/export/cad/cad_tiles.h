#pragma once

#include <optional>

#include "export/meshes/mesh_pyramid.h"
#include "geometry/one_height/face_tree.h"
#include "geometry/one_height/open_tin.h"
#include "inputs/crs/geoid.h"
#include "talus/export/tile_options.h"

namespace talus {

/// The tiles of a terrain that go to CAD, cut to the area, and their place on a map in metres.
class CadTiles {
 public:
  /// Throws an Error if the terrain has no mesh tiles there, or fits on no map.
  CadTiles(std::shared_ptr<const TileStore> store, const TileExportOptions& options,
           Summary& summary);

  [[nodiscard]] const MeshPyramid& pyramid() const { return pyramid_; }
  /// The map's CRS as WKT, and what its heights are above. Either may be empty.
  [[nodiscard]] const std::string& crs() const { return crs_; }
  [[nodiscard]] const std::string& datum() const { return datum_; }
  [[nodiscard]] double steps_per_metre() const { return steps_per_metre_; }
  /// The side of the finest tiles, on the grid of TinPlace's keys.
  [[nodiscard]] int64_t cell() const { return cell_; }

  /// Tiles are numbered in the order that a TinJoiner needs.
  [[nodiscard]] size_t size() const { return nodes_.size(); }
  [[nodiscard]] glm::i64vec2 first_cell(size_t tile) const { return first_cell(*nodes_[tile]); }
  /// On a lattice of the tile's own.
  [[nodiscard]] std::vector<LooseFace> faces(size_t tile) const;
  /// Puts some of a tile's faces on the map.
  [[nodiscard]] OpenTin place(size_t tile, std::span<const LooseFace> faces) const;

  [[noreturn]] void fail_as_empty() const;

 private:
  using Node = MeshPyramid::Node;

  void plan_local(const TileExportOptions& options, Summary& summary);
  void plan_globe(const TileExportOptions& options, Summary& summary);
  void choose_nodes(std::optional<int> level);
  /// The whole turns of the globe that put a tile east of `west_`.
  [[nodiscard]] int turns(const Node& node) const;
  [[nodiscard]] Box2 box(const Node& node) const;
  [[nodiscard]] glm::i64vec2 first_cell(const Node& node) const;
  /// How many of the finest tiles lie along a side.
  [[nodiscard]] int64_t cells_in(const Node& node) const;
  void project(std::span<TinPlace> places) const;

  MeshPyramid pyramid_;
  std::vector<const Node*> nodes_;
  Box2 root_;
  /// In the terrain's coordinates.
  Box2 area_;
  double steps_per_metre_ = 1000;
  int64_t cell_ = 1;
  std::string crs_;
  std::string datum_;

  // For a globe terrain.
  double west_ = -HUGE_VAL;
  std::optional<Reprojection> to_map_;
  std::shared_ptr<const Geoid> geoid_;
};

}  // namespace talus
