#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "sources/mesh_cells/mesh_cells.h"
#include "sources/stack/source_stack.h"

namespace talus {

/// For each source of a stack: its triangles, box by box, or null for a raster.
using RepairedSources = std::vector<std::shared_ptr<const FaceCells>>;

/// Their temporary files go to `scratch`, or to a folder of their own if that is empty.
[[nodiscard]] RepairedSources repair_meshes(const SourceStack& stack,
                                            const std::filesystem::path& scratch,
                                            double steps_per_metre = 1000,
                                            bool keeps_undersides = false);

/// Evenly spaced samples, without end.
struct SampleLattice {
  glm::dvec2 origin{0};
  glm::dvec2 spacing{1};
};

/// The metres between the samples of a source of triangles, for its bound.
[[nodiscard]] double mesh_step(const StackedSource& source);
/// The largest of those steps for the bounds of a stack, or zero if it has no mesh.
[[nodiscard]] double widest_mesh_step(const SourceStack& stack);

/// The meshes' top surface as a raster, which is sampled as it is read. With a `bound`, it also
/// gives the points that its samples miss by more than that, or a cloud's own. It may end outside
/// `wanted`.
[[nodiscard]] Mosaic top_surface_mosaic(const StackedSource& source,
                                        const std::shared_ptr<const FaceCells>& cells,
                                        const SampleLattice& lattice, std::optional<double> bound,
                                        const std::optional<Box2>& wanted);

}  // namespace talus
