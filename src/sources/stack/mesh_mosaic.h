#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "sources/mesh_cells/mesh_cells.h"
#include "sources/stack/source_stack.h"

namespace talus {

/// For each source of a stack: its meshes, repaired box by box, or null for a raster.
using RepairedSources = std::vector<std::shared_ptr<const MeshCells>>;

/// Their temporary files go to `scratch`, or to a folder of their own if that is empty.
[[nodiscard]] RepairedSources repair_meshes(const SourceStack& stack,
                                            const std::filesystem::path& scratch,
                                            double steps_per_metre = 1000);

/// Evenly spaced samples, without end.
struct SampleLattice {
  glm::dvec2 origin{0};
  glm::dvec2 spacing{1};
};

/// The metres between the samples of meshes that are to be held to `bound`.
[[nodiscard]] double mesh_step(const MeshSource& meshes, double bound);
/// The largest of those steps for the bounds of a stack, or zero if it has no mesh.
[[nodiscard]] double widest_mesh_step(const SourceStack& stack);

/// The meshes' top surface as a raster, which is sampled as it is read. With a `bound`, it also
/// gives the points that its samples miss by more than that. It may end outside `wanted`.
[[nodiscard]] Mosaic top_surface_mosaic(const std::shared_ptr<const MeshCells>& cells,
                                        const SampleLattice& lattice, std::optional<double> bound,
                                        const std::optional<Box2>& wanted);

/// The repaired faces as plain arrays.
struct PlainTriangles {
  std::vector<glm::dvec3> positions;
  std::vector<glm::uvec3> triangles;
};
[[nodiscard]] PlainTriangles plain_triangles(const LatticeMesh& mesh);

}  // namespace talus
