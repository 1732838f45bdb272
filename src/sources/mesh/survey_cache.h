#pragma once

#include <string>

#include "sources/mesh/mesh_survey.h"

namespace talus {

/// As survey_mesh, but a large file's survey is kept in the cache folder and used again while the
/// file and its side files stay the same. An update or a shard then reads only the files it needs.
/// `target_crs` is where the placement's reprojection leads, if it has one.
void survey_or_recall(SurveyedMesh& mesh, const std::string& shared_crs,
                      const std::string& target_crs);

/// Text that covers everything that decides which triangles the file gives and where they lie.
[[nodiscard]] std::string reading_key(const SurveyedMesh& mesh, const std::string& target_crs);

/// Sixteen hexadecimal digits.
[[nodiscard]] std::string short_digest(std::string_view text);

}  // namespace talus
