#pragma once

#include <glm/vec2.hpp>
#include <string>

#include "sources/mesh/mesh_sink.h"

namespace talus {

/// Whether the CRS that a file names has latitude or northing as its first axis.
[[nodiscard]] bool is_north_first(const std::string& declared_crs);

/// Whether `position`, with east first, is in or near the area of a CRS. True if it has no area.
[[nodiscard]] bool is_near_area_of(const std::string& declared_crs, const glm::dvec2& position);

/// Whether `position`, which should be east first, fits the area of its CRS only the other way
/// round. If so, the sink's summary says so. The CRS is the user's, or else the declared one.
[[nodiscard]] bool is_other_way_round(const glm::dvec2& position, const std::string& path,
                                      MeshSink& sink);

}  // namespace talus
