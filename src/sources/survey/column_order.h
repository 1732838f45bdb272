#pragma once

#include <span>
#include <string>

#include "sources/survey/survey_file.h"
#include "sources/text_grid/point_table.h"

namespace talus {

[[nodiscard]] PlanOrder order_of_table(const PointTable& table, const std::string& path);

/// Whether a table may be read as it stands, as a grid is. `crs` may be empty.
[[nodiscard]] bool has_east_first(const PointTable& table, const std::string& crs);

/// Puts east first in the tables that do not say which column it is, by the area of their CRS, the
/// places of the other files, or the sizes of their numbers. `shared_crs` is for those with none.
/// Throws an Error that names --columns where the order stays open.
void settle_column_orders(std::span<SurveyFile> files, const std::string& shared_crs);

/// A position amid the file's own, whatever strays it has. The file must have one.
[[nodiscard]] glm::dvec3 middle_of(const SurveyFile& file);

}  // namespace talus
