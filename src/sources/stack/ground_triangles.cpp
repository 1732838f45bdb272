#include "sources/stack/ground_triangles.h"

#include <algorithm>

#include "core/fail.h"
#include "geometry/mesh/add_uncovered.h"
#include "geometry/mesh/repair.h"

namespace talus {
namespace {

Box2 plan_of_faces(const LatticeMesh& mesh) {
  Box2 box;
  for (const Face& face : mesh.faces) {
    for (const uint32_t corner : face.corners) box.add(glm::dvec2(mesh.position(corner)));
  }
  return box;
}

/// How far a face of the raster may reach from a box that it meets.
double face_reach(const std::optional<RasterFaces>& raster, const Box2& box) {
  if (!raster) return 0;
  const double side = raster->mosaic().longest_side();
  return raster->extent().grown(4 * side).intersects(box) ? 1.5 * side : 0;
}

}  // namespace

GroundTriangles::GroundTriangles(const SourceStack& stack, TriangleView view)
    : stack_(stack),
      view_(std::move(view)),
      meshes_(repair_meshes(stack, view_.scratch, view_.frame.steps_per_metre, true)),
      rasters_(stack.sources().size()),
      materials_(stack.materials()) {
  for (size_t rank = 0; rank < rasters_.size(); ++rank) {
    const std::optional<PlacedMosaic>& raster = stack.sources()[rank].raster;
    if (!raster) continue;
    rasters_[rank].emplace(stack, rank, *raster);
    if (!samples_) samples_.emplace(stack, meshes_, SampleView{.run = view_.run});
  }
  const auto has_meshes = [](const StackedSource& source) { return source.meshes.has_value(); };
  if (std::ranges::all_of(stack.sources(), has_meshes)) return;
  const auto place =
      std::ranges::lower_bound(materials_, std::string("default"), {}, &Material::name);
  plain_material_ = static_cast<uint16_t>(place - materials_.begin());
  plain_material_added_ = place == materials_.end() || place->name != "default";
  if (plain_material_added_) materials_.insert(place, Material{"default"});
}

double GroundTriangles::triangles_in(const Box2& box) const {
  double triangles = 0;
  for (size_t rank = 0; rank < rasters_.size(); ++rank) {
    const std::optional<RasterFaces>& raster = rasters_[rank];
    triangles += raster ? raster->triangles_in(box) : meshes_[rank]->triangles_in(box);
  }
  return triangles;
}

bool GroundTriangles::may_have_ground(const Box2& box) const {
  for (size_t rank = 0; rank < rasters_.size(); ++rank) {
    const std::optional<RasterFaces>& raster = rasters_[rank];
    if (raster ? raster->triangles_in(box) > 0 : meshes_[rank]->may_have_ground(box)) return true;
  }
  return false;
}

// A face's normals need the faces around it.
double GroundTriangles::margin_round(const Box2& box) const {
  double margin = 0;
  for (size_t rank = 0; rank < rasters_.size(); ++rank) {
    margin = std::max(margin, face_reach(rasters_[rank], box) + 0.02 +
                                  8 * stack_.sources()[rank].settings.options.mesh.weld);
  }
  return margin;
}

std::string GroundTriangles::fingerprint(const Box2& box, Reach reach) const {
  Box2 read = box;
  const auto add_long_faces = [&](size_t rank) {
    if (meshes_[rank]) read.add(meshes_[rank]->reach(read));
  };
  // As `load` widens its box, but for the longest faces that there may be.
  if (rasters_.size() > 1) {
    for (size_t rank = 0; rank < rasters_.size(); ++rank) add_long_faces(rank);
  }
  if (rasters_.size() > 1 || samples_) read = read.grown(margin_round(read));
  std::string text;
  for (size_t rank = rasters_.size(); rank-- > 0;) {
    if (meshes_[rank]) {
      text += stack_.sources()[rank].fingerprint + meshes_[rank]->fingerprint(read, reach) + '\n';
      add_long_faces(rank);
    }
    read = read.grown(3 * face_reach(rasters_[rank], read));
  }
  return samples_ ? text + samples_->fingerprint(read, reach) : text;
}

RepairedMesh GroundTriangles::load_meshes(size_t rank, const Box2& box, Reach& reach) const {
  RepairedMesh result = meshes_[rank]->load(box);
  widen(reach, result.reach);
  LatticeMesh& mesh = result.mesh;
  const glm::ivec3 move(mesh.origin - view_.frame.origin);
  for (glm::ivec3& vertex : mesh.vertices) vertex += move;
  mesh.origin = view_.frame.origin;
  if (stack_.sources()[rank].cloud) {
    for (Face& face : mesh.faces) face.material = plain_material_;
  } else if (plain_material_added_) {
    for (Face& face : mesh.faces) face.material += face.material >= plain_material_ ? 1 : 0;
  }
  return result;
}

RepairedMesh GroundTriangles::load(const Box2& box, const LatticeRect& kept,
                                   const LatticeRect& counted, Reach& reach) const {
  if (rasters_.size() == 1 && meshes_.front()) return load_meshes(0, box, reach);

  // The seam splits a mesh's face all along its edges, however far they reach.
  RepairedMesh result{view_.frame, {}};
  Box2 read = box;
  for (size_t rank = 0; rank < meshes_.size(); ++rank) {
    if (!meshes_[rank]) continue;
    const RepairedMesh own = load_meshes(rank, box, reach);
    read.add(plan_of_faces(own.mesh));
    for (const auto& [key, count] : own.counts) result.counts[key] += count;
  }
  read = read.grown(margin_round(read));

  // From the bottom up, since each face needs all that may cover it.
  std::vector<LatticeMesh> parts(rasters_.size(), view_.frame);
  for (size_t rank = parts.size(); rank-- > 0;) {
    const std::optional<RasterFaces>& raster = rasters_[rank];
    if (!raster || !samples_) {
      parts[rank] = load_meshes(rank, read, reach).mesh;
      read.add(plan_of_faces(parts[rank]));
      continue;
    }
    const Box2 covered = read.grown(face_reach(raster, read));
    constexpr double most_triangles = 5e7;
    if (triangles_in(covered) > most_triangles) {
      fail(
          "{}: the sources differ too much in detail for the local frame. Leave out the coarsest, "
          "choose an area with --bounds, or use --frame globe.",
          raster->mosaic().name());
    }
    const FaceRequest request{*samples_, plain_material_, view_.keep_holes, counted};
    if (const int64_t voids = raster->load(read, request, parts[rank], reach); voids > 0)
      result.counts["void_pixels"] += voids;
    read = covered;
  }

  for (size_t rank = 0; rank < parts.size(); ++rank) {
    if (result.mesh.faces.empty()) {
      result.mesh = std::move(parts[rank]);
    } else if (!parts[rank].faces.empty()) {
      add_uncovered(result.mesh, parts[rank], meshes_[rank] ? Seam::walled : Seam::bent);
    }
  }
  repair(result.mesh, {gap_in_steps(0, view_.frame.steps_per_metre), kept, counted});
  return result;
}

}  // namespace talus
