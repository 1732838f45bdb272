#pragma once

#include "recipe/rules/data_names.h"
#include "talus/bake/bake_options.h"
#include "talus/bake/drape.h"
#include "talus/cook/cook_options.h"
#include "talus/export/export_options.h"
#include "talus/polygons/polygon_options.h"
#include "world/earthworks/shape_rule.h"

/// A recipe's keys as the options of each job. A key has the name of the command's flag.
namespace talus::recipes {

void read_ground_options(TableReader& reader, SourceOptions& options);
void read_area_options(const Setting& table, SourceOptions& options);
void read_repair_options(const Setting& table, SourceOptions& options);
void read_bake_options(const Setting& table, BakeOptions& options);
void read_cook_options(TableReader& reader, DataNames& data, CookOptions& options);
[[nodiscard]] ShapeRule read_shape_rule(const Setting& table, DataNames& data);
void read_drape_options(TableReader& reader, DrapeOptions& options);
void read_polygon_options(TableReader& reader, PolygonOptions& options);
[[nodiscard]] ExportTarget read_export_target(const Setting& table);
/// Takes only the keys that suit the target, which is the key `to`.
void read_export_options(TableReader& reader, ExportOptions& options);

}  // namespace talus::recipes
