#include "sources/survey/survey_listing.h"

#include <cpl_conv.h>
#include <gdal.h>

#include <algorithm>

#include "core/text.h"
#include "inputs/gdal/gdal_session.h"
#include "inputs/text/word_lists.h"
#include "sources/source_settings.h"
#include "sources/survey/column_order.h"
#include "sources/survey/line_roles.h"
#include "sources/survey/missing_heights.h"
#include "sources/survey/survey_names.h"
#include "sources/survey/survey_readers.h"
#include "sources/text_grid/text_grid.h"
#include "sources/text_grid/xyz_grid.h"
#include "talus/core/error.h"

namespace talus {
namespace {

struct FoundTable {
  SourceFile* file;
  GridSource source;
  bool starts_as_grid = false;
  bool is_short = false;
  PointTable layout;
};

/// What the survey among some files has. Its lines are breaklines and outlines.
enum class SurveyParts : uint8_t { none, only_lines, points_or_contours };

SurveyParts survey_parts_among(std::span<const SourceFile> files, const SourceOptions& run) {
  bool has_lines = false;
  for (const SourceFile& source : files) {
    if (source.kind != SourceKind::mesh) continue;
    if (source.is_table) return SurveyParts::points_or_contours;
    const bool is_drawing = has_mesh_name(source.path) || lower_case(source.path).ends_with(".xml");
    if (is_drawing && !is_drawing_without_faces(source.path)) continue;
    SurveyFile file = read_survey_file(source, options_of(source, run));
    clear_missing_heights({&file, 1});
    give_line_roles(file);
    if (file.is_body()) return SurveyParts::points_or_contours;
    // Polygons with heights are a mesh's faces, unless they are an outline.
    const auto has_open_line = [](const SurveyLayer& layer) {
      return std::ranges::any_of(layer.lines,
                                 [](auto& line) { return line.role && !line.is_closed; });
    };
    has_lines = has_lines || file.has_lines(LineRole::boundary) || file.has_lines(LineRole::hole) ||
                (file.has_lines(LineRole::breakline) &&
                 (is_drawing || std::ranges::any_of(file.layers, has_open_line)));
  }
  return has_lines ? SurveyParts::only_lines : SurveyParts::none;
}

bool needs_ordering(const FoundTable& table, const SourceOptions& run) {
  if (table.layout.is_order_known) return false;
  const SourceOptions own = options_of(*table.file, run);
  const std::string declared = declared_table_crs(table.file->path, own);
  return !has_east_first(table.layout, declared.empty() ? own.crs : declared);
}

void make_survey_table(SourceFile& file) { file.kind = SourceKind::mesh; }

}  // namespace

bool may_hold_survey(const std::string& path) {
  const GdalSession quiet;
  if (is_one_of(lower_case(CPLGetExtension(path.c_str())),
                "shp gpkg geojson geojsonl geojsons json fgb gml kml kmz gpx tab mif sqlite dgn")) {
    GDALDatasetH dataset = GDALOpenEx(path.c_str(), GDAL_OF_VECTOR, nullptr, nullptr, nullptr);
    if (dataset != nullptr) GDALClose(dataset);
    // One that is damaged must be an error, and no silent gap. Much else is JSON or GML.
    const std::string name = lower_case(path);
    return dataset != nullptr || !(name.ends_with(".json") || name.ends_with(".gml") ||
                                   name.ends_with(".tab") || name.ends_with(".sqlite"));
  }
  if (names_standing_things(bare_file_name(path))) return false;
  try {
    const GridSource source{path};
    const std::optional<HeadedTable> found = point_table_at(source);
    if (!found || found->table.has_unnamed_values) return false;
    // A few bare numbers are an offset or a transformation.
    constexpr size_t fewest_bare_rows = 5;
    return found->table.has_header ||
           found->head.lines(fewest_bare_rows).size() == fewest_bare_rows;
  } catch (const Error&) {
    return false;
  }
}

bool shows_heights(const std::string& path) {
  try {
    SurveyFile file =
        read_survey_file({.path = path, .is_table = text_content(path).has_value()}, {});
    clear_missing_heights({&file, 1});
    return file.has_heights();
  } catch (const Error&) {
    return false;
  }
}

bool has_breaklines_name(const std::string& path) {
  return role_in_name(bare_file_name(path), true) == LineRole::breakline;
}

void settle_table_kinds(std::span<SourceFile> files, const SourceOptions& options) {
  // So many are tiles, which are not parsed an extra time to see whether they stay on their grid.
  constexpr int most_doubted_grids = 8;
  const GdalSession session;
  std::vector<FoundTable> tables;
  for (SourceFile& file : files) {
    if (file.kind != SourceKind::raster || !file.is_table) continue;
    const SourceOptions own = options_of(file, options);
    const GridSource source = grid_source(file.path, own);
    const std::optional<HeadedTable> found = point_table_at(source);
    if (!found) continue;
    if (own.survey.retriangulate) {
      make_survey_table(file);
    } else {
      const bool is_grid = pattern_of(found->head, found->table) == PointPattern::clear_grid;
      tables.push_back({&file, source, is_grid, found->head.is_whole, found->table});
    }
  }
  const bool are_tiles =
      std::ranges::count(tables, true, &FoundTable::starts_as_grid) > most_doubted_grids;
  bool has_grid = false;
  for (const FoundTable& table : tables) {
    // Only a survey's columns are put in order.
    const bool is_tile = are_tiles && table.starts_as_grid;
    if ((!is_tile || table.layout.is_numbered) && needs_ordering(table, options)) {
      make_survey_table(*table.file);
      continue;
    }
    if (is_tile) continue;
    const std::optional<HeadedTable> found = point_table_at(table.source);
    const bool is_scattered = found && are_scattered(table.source, found->head, found->table);
    if (is_scattered) make_survey_table(*table.file);
    has_grid = has_grid || !is_scattered;
  }
  if (!has_grid || are_tiles) return;
  const SurveyParts parts = survey_parts_among(files, options);
  for (const FoundTable& table : tables) {
    // A few spot heights may lie on a grid by chance.
    const bool is_few = table.is_short && !table.starts_as_grid;
    if (parts == SurveyParts::only_lines || (parts != SurveyParts::none && is_few))
      make_survey_table(*table.file);
  }
}

}  // namespace talus
