#pragma once

#include <optional>
#include <span>

#include "cook/local/local_plan.h"
#include "cook/local/raster_faces.h"
#include "sources/mesh_cells/mesh_cells.h"
#include "talus/cook/cook_options.h"

namespace talus {

/// All of a local cook's sources as one ground of triangles: the meshes, then each raster where
/// nothing before it has ground. Safe to use from several threads.
class LocalSources {
 public:
  /// Opens the sources and settles the plan. Only `load` and `may_have_ground` write to `scratch`.
  LocalSources(std::span<const SourceFile> files, const CookOptions& options,
               const LocalSizes& sizes, const std::filesystem::path& scratch, const RunOptions& run,
               Summary& summary);

  [[nodiscard]] const LocalPlan& plan() const { return plan_; }
  /// The CRS, datum, extent and materials.
  [[nodiscard]] const TerrainTable& table() const { return table_; }

  /// These work like the MeshCells functions of the same names, on the part of a tile that is kept.
  [[nodiscard]] double triangles_in(TileKey key) const;
  [[nodiscard]] bool may_have_ground(TileKey key) const;
  [[nodiscard]] std::string fingerprint(TileKey key) const;
  /// In the plan's coordinates.
  [[nodiscard]] RepairedMesh load(TileKey key) const;

  /// Adds what reading has found out about the rasters.
  void report(Summary& summary) const;

 private:
  void open_rasters(std::vector<Mosaic> mosaics, const std::optional<MeshSource>& source,
                    Summary& summary);
  [[nodiscard]] SourceMeasures measure(const std::optional<MeshSource>& source,
                                       const SourceOptions& options) const;
  [[nodiscard]] Box2 kept_box(TileKey key) const;
  /// For each raster, the box that is read for the faces in `box`, and last that of the meshes.
  [[nodiscard]] std::vector<Box2> boxes_to_read(Box2 box) const;
  [[nodiscard]] RepairedMesh load_meshes(const Box2& box) const;

  LocalPlan plan_;
  TerrainTable table_;
  std::optional<MeshCells> meshes_;
  std::vector<RasterFaces> rasters_;
  /// The rasters' material, and whether it is new to the meshes' numbering.
  uint16_t raster_material_ = 0;
  bool raster_material_added_ = false;
};

}  // namespace talus
