#pragma once

#include <span>
#include <vector>

#include "sources/mesh/mesh_survey.h"

/// Reports on all of a job's mesh files together. `meshes` are always in the order of their paths.
namespace talus {

[[nodiscard]] std::vector<MeshName> merge_names(std::span<const SurveyedMesh> meshes);

/// In name order. The first file that describes a material gives its colour and texture.
[[nodiscard]] std::vector<Material> merge_materials(std::span<const SurveyedMesh> meshes);

/// Adds what the readers counted, the scenery nodes taken, and doubts about axes, precision and
/// patterns that match nothing.
void report_meshes(std::span<const SurveyedMesh> meshes, std::span<const MeshName> names,
                   Summary& summary);

/// The message that says why no triangle was taken.
[[nodiscard]] std::string why_no_ground(std::span<const SurveyedMesh> meshes,
                                        std::span<const MeshName> names);

}  // namespace talus
