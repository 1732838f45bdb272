#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/counts.h"
#include "core/reach.h"
#include "geometry/mesh/lattice_mesh.h"

namespace talus {

/// What is known of a ground of triangles before any is loaded. For a cloud they are estimates.
struct FaceMeasures {
  /// The first file's path.
  std::string name;
  /// As WKT, or empty for none.
  std::string crs;
  Box3 bounds;
  double triangles = 0;
  /// In square metres.
  double area = 0;
  /// As MeshSource has them.
  double mean_edge = 0;
  double fine_edge = 0;
};

/// The ground under one box.
struct RepairedMesh {
  /// Every face that meets the box, whole: welded, turned up, without repeats or T-junctions.
  /// Walls, undersides and overlapping surfaces are all kept; the highest is the ground. Each face,
  /// and the normals at its corners, are the same whichever box it was loaded with.
  LatticeMesh mesh;
  /// The repairs inside the box, by their key in the run's Summary. Its north and east sides are
  /// left out, so the counts of boxes that tile the ground add up.
  Counts counts;
  Reach reach = Reach::own;
};

/// The same as plain arrays, with no normals or materials.
struct PlainTriangles {
  std::vector<glm::dvec3> positions;
  std::vector<glm::uvec3> triangles;
  Counts counts = {};
  Reach reach = Reach::own;
};
[[nodiscard]] PlainTriangles plain_triangles(RepairedMesh loaded);

/// A ground of triangles that is handed out box by box, so that memory follows the box and not the
/// input. Safe to use from several threads: load from the cells' own tasks.
class FaceCells {
 public:
  /// About the most memory that loading takes for each triangle in the box.
  static constexpr uint64_t bytes_per_triangle = 150;

  FaceCells() = default;
  FaceCells(const FaceCells&) = delete;
  FaceCells& operator=(const FaceCells&) = delete;
  virtual ~FaceCells() = default;

  [[nodiscard]] virtual const FaceMeasures& measures() const = 0;
  /// Roughly how many triangles lie in the box, from the files' bounds. Zero only if none does.
  [[nodiscard]] virtual double triangles_in(const Box2& box) const = 0;
  /// How many triangles to ask of `load_plain` at once, and the memory that each of those takes.
  [[nodiscard]] virtual double piece_triangles() const { return 3e5; }
  [[nodiscard]] virtual double plain_bytes_per_triangle() const { return bytes_per_triangle + 24; }
  /// A closer answer than `triangles_in(box) > 0`, for which it may read the files there.
  [[nodiscard]] virtual bool may_have_ground(const Box2& box) const = 0;
  /// The box, grown to hold the faces that meet it. Reads nothing.
  [[nodiscard]] virtual Box2 reach(const Box2& box) const = 0;
  /// Text that changes when anything that loading the box gives does, if that turns out to have
  /// this reach.
  [[nodiscard]] virtual std::string fingerprint(const Box2& box, Reach reach) const = 0;

  /// These throw an Error if a file cannot be read or the disk is full.
  [[nodiscard]] virtual RepairedMesh load(const Box2& box) const = 0;
  /// Its counts are those of `counted`, which lies in the box.
  [[nodiscard]] virtual PlainTriangles load_plain(const Box2& box, const Box2& counted) const = 0;
  [[nodiscard]] PlainTriangles load_plain(const Box2& box) const { return load_plain(box, box); }
};

}  // namespace talus
