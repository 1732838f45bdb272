#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/input_log.h"
#include "sources/cloud/cloud_source.h"
#include "sources/mesh/mesh_source.h"
#include "sources/raster/placed_mosaic.h"
#include "sources/source_settings.h"

namespace talus {

/// One source of a stack: rasters on one grid, meshes or clouds, with the same datum and settings.
struct StackedSource {
  std::vector<SourceFile> files;
  SourceSettings settings;
  /// It has exactly one of these. All give heights in the stack's datum.
  std::optional<PlacedMosaic> raster;
  std::optional<MeshSource> meshes;
  std::optional<CloudSource> cloud;
  /// For meshes and clouds.
  std::optional<FaceMeasures> faces;
  /// As the files declare it, with its vertical part.
  std::string declared_crs;
  /// What takes its heights to the stack's datum. Null if they are there already.
  std::shared_ptr<const Geoid> geoid;
  /// An area of its own, in the stack's coordinates.
  std::optional<Box2> area;
  /// Where each of its files lies in those coordinates, and how far its bound applies.
  std::vector<Box2> boxes;
  std::vector<Box2> reaches;
  /// How far, in metres, a cook's finest tiles may be from it.
  double bound = 0;
  /// Changes with what the stack has settled for it, but not with its files' contents.
  std::string fingerprint;

  /// As in "a.tif and 3 more".
  [[nodiscard]] std::string name() const;
  /// Metres between its pixels or its vertices.
  [[nodiscard]] double detail() const;
  /// Over how many metres it is drawn to meet a source that lies over it. Nothing moves a mesh.
  [[nodiscard]] double join_width() const;
  /// How many metres apart vertices should be right beside it, on the ground that is joined to it.
  [[nodiscard]] double join_grain() const { return raster ? 2 * detail() : detail() / 2; }
};

struct StackRequest {
  Frame frame = Frame::local;
  /// In the local frame: the CRS that the user asked for. Empty has one chosen.
  std::string crs = {};
  ForEach for_each = nullptr;
  /// Reads the sources as method version 1 did, to check what it made: heights with no datum stay
  /// as they are, and the ground is neither joined nor smoothed.
  bool as_first_method = false;
};

/// All of a job's sources, each with its CRS, datum, area, rank and bound settled. GroundSamples
/// and GroundTriangles give the ground that they make together.
///
/// On the globe, positions are longitude and latitude, and heights are above the ellipsoid. In the
/// local frame they are metres, and heights stay in their own datum unless only some are
/// ellipsoidal.
class SourceStack {
 public:
  /// Throws an Error if a source cannot be read or placed, or if none lies in the area asked for.
  SourceStack(std::span<const SourceFile> files, const SourceSettings& run,
              const StackRequest& request, Summary& summary);

  /// By rank: each replaces those after it wherever it has ground.
  [[nodiscard]] const std::vector<StackedSource>& sources() const { return sources_; }
  [[nodiscard]] const SourceOptions& options() const { return run_.options; }
  [[nodiscard]] const StackRequest& request() const { return request_; }
  [[nodiscard]] bool on_globe() const { return request_.frame == Frame::globe; }
  /// As in "a.tif and 3 more".
  [[nodiscard]] std::string name() const;
  /// Empty for none.
  [[nodiscard]] const std::string& crs() const { return crs_; }
  /// The area to keep, if one was asked for.
  [[nodiscard]] const std::optional<Box2>& area() const { return area_; }
  /// The bounds of the pixel centres and vertices in that area. In degrees, `high.x` may pass 180.
  [[nodiscard]] const Box2& extent() const { return extent_; }
  /// What heights are measured from, in words, or empty if unknown.
  [[nodiscard]] const std::string& vertical_datum() const { return vertical_datum_; }
  /// Where sea level is. Null if it is at height zero.
  [[nodiscard]] const std::shared_ptr<const Geoid>& sea() const { return sea_; }
  /// Those of all the meshes, in name order.
  [[nodiscard]] std::vector<Material> materials() const;
  /// The largest of the sources' MeshOptions::weld.
  [[nodiscard]] double widest_weld() const;

  /// The largest and the smallest of the sources' bounds.
  [[nodiscard]] double loosest_bound() const;
  [[nodiscard]] double tightest_bound() const;
  /// The smallest bound of the sources in and near `box`, or infinity if there is none.
  [[nodiscard]] double bound_in(const Box2& box) const;
  /// The bound of a border along an axis, which suits the tiles of this size on both of its sides.
  [[nodiscard]] double bound_along(const Box2& line, double tile) const;
  /// Text that changes when the bounds under the loosest do, in any part of `box`.
  [[nodiscard]] std::string bounds_fingerprint(const Box2& box) const;
  /// For a source that can be held to no less than `least`. A default bound is loosened, and one
  /// that was asked for gets an Error. `cause` follows the word "because".
  void require_bound(size_t rank, double least, std::string_view cause, Summary& summary);

  /// For a cook: states the bound of each source.
  void report_bounds(Summary& summary) const;
  /// Adds what was found only while reading, such as an undeclared nodata value.
  void report_reading(Summary& summary) const;
  /// Records in `layer` what was read and how, for `recall_ground`. `has_bounds` is set for a cook.
  void record(const InputLog& opened, bool has_bounds, LayerInfo& layer) const;

 private:
  std::vector<SourceFile> files_;
  SourceSettings run_;
  StackRequest request_;
  std::string crs_;
  std::optional<Box2> area_;
  Box2 extent_;
  std::string vertical_datum_;
  std::shared_ptr<const Geoid> sea_;
  std::vector<StackedSource> sources_;
};

}  // namespace talus
