#include "sources/text_grid/text_grid.h"

#include <cpl_string.h>
#include <gdal.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/crs/crs.h"
#include "inputs/files/recording.h"
#include "inputs/files/side_files.h"
#include "inputs/gdal/gdal_session.h"
#include "inputs/text/decoder.h"
#include "sources/text_grid/ascii_grid.h"
#include "sources/text_grid/jpgis_dem.h"
#include "sources/text_grid/xyz_grid.h"

namespace talus {
namespace {

/// What a file's extension says of it.
enum class TextName : uint8_t {
  /// It is meant as ground, so a fault in it is an error even in a folder.
  ground,
  /// It is a table or other text, of anything.
  table,
  /// Other formats of rasters use it too.
  shared,
  xml,
  other,
};

constexpr auto text_names = std::to_array<std::pair<std::string_view, TextName>>({
    {".xyz", TextName::ground},
    {".asc", TextName::ground},
    {".csv", TextName::table},
    {".tsv", TextName::table},
    {".txt", TextName::table},
    {".pts", TextName::table},
    {".pnt", TextName::table},
    {".nez", TextName::table},
    {".enz", TextName::table},
    {".pnez", TextName::table},
    {".penz", TextName::table},
    {".pnezd", TextName::table},
    {".penzd", TextName::table},
    {".dat", TextName::shared},
    {".grd", TextName::shared},
    {".dem", TextName::shared},
    {".xml", TextName::xml},
    {".gml", TextName::xml},
});

TextName name_of_text(const std::string& path) {
  const bool has_query = path.find("/vsicurl/") != std::string::npos;
  const std::string name = has_query ? path.substr(0, path.find('?')) : path;
  const std::string extension = lower_case(unpacked_path(name).extension().string());
  for (const auto& [known, meaning] : text_names) {
    if (extension == known) return meaning;
  }
  return TextName::other;
}

/// Whether GDAL would take a file of any name for a text grid.
bool starts_as_text_grid(const std::string& path) {
  constexpr std::array<const char*, 4> drivers{"AAIGrid", "GRASSASCIIGrid", "XYZ", nullptr};
  const std::array<const char*, 2> only_itself{CPLGetFilename(path.c_str()), nullptr};
  return GDALIdentifyDriverEx(path.c_str(), GDAL_OF_RASTER, drivers.data(), only_itself.data()) !=
         nullptr;
}

/// Whether the file is a raster of another format, such as Surfer's or ZMap's text.
bool is_other_raster(const std::string& path, TextName name) {
  // Some drivers claim any file that has a header file of its name beside it.
  const std::array<const char*, 2> only_itself{CPLGetFilename(path.c_str()), nullptr};
  GDALDriverH driver = GDALIdentifyDriverEx(path.c_str(), GDAL_OF_RASTER, nullptr,
                                            name < TextName::shared ? only_itself.data() : nullptr);
  return driver != nullptr && !EQUAL(GDALGetDriverShortName(driver), "XYZ");
}

/// Nothing for a file that cannot be a text grid.
std::optional<TextHead> head_to_try(const GridSource& file, TextName name) {
  // The header of Esri's binary grids has the keys of its ASCII ones.
  if (EQUAL(CPLGetExtension(file.path.c_str()), "hdr")) return std::nullopt;
  if (name == TextName::other && !starts_as_text_grid(file.path)) return std::nullopt;
  return TextHead(file);
}

bool could_be_degrees(const GridShape& shape) {
  const glm::dvec2 first = shape.corner + glm::dvec2(shape.step.x, -shape.step.y) / 2.0;
  return std::abs(first.x) <= 360 && std::abs(first.y) <= 90.001;
}

[[noreturn]] void fail_as_no_grid(const GridSource& file, const TextHead& head) {
  const std::string_view text = without_outer_space(head.text);
  require_no_workbook(text, file.path);
  const std::string_view first = text.substr(0, text.find_first_of("\r\n"));
  fail(
      "{}: expected a grid of heights, as rows of x, y and z or an ASCII grid, but it starts with "
      "{}.",
      file.path, quoted_excerpt(checked_text(first, file.path)));
}

}  // namespace

std::optional<TextContent> text_content(const std::string& path) {
  const GdalSession session;
  const TextName name = name_of_text(path);
  const TextContent by_name = name == TextName::ground ? TextContent::heights : TextContent::other;
  std::optional<TextHead> head;
  try {
    head = head_to_try({path}, name);
    if (!head) return std::nullopt;
    if (is_jpgis_dem(*head)) return TextContent::heights;
    if (name == TextName::xml) return std::nullopt;
    if (is_ascii_grid(*head)) return TextContent::heights;
    if (is_other_raster(path, name)) return std::nullopt;
    const std::optional<PointTable> table = find_point_table(*head, {path});
    if (!table) return name == TextName::shared ? std::nullopt : std::optional(by_name);
    const PointPattern pattern = pattern_of(*head, *table);
    if (pattern == PointPattern::few_points) return TextContent::other;
    if (name == TextName::ground)
      return pattern == PointPattern::no_grid ? TextContent::scattered_points : by_name;
    if (pattern != PointPattern::clear_grid) return TextContent::other;
    return table->has_unnamed_values ? TextContent::unnamed_values : TextContent::heights;
  } catch (const Error&) {
    // Opening it says what is wrong.
    return head || name == TextName::ground ? std::optional(by_name) : std::nullopt;
  }
}

std::optional<HeadedTable> point_table_at(const GridSource& file) {
  const GdalSession session;
  const TextName name = name_of_text(file.path);
  if (name == TextName::xml) return std::nullopt;
  std::optional<TextHead> head = head_to_try(file, name);
  if (!head || is_jpgis_dem(*head) || is_ascii_grid(*head) || is_other_raster(file.path, name))
    return std::nullopt;
  const std::optional<PointTable> table = find_point_table(*head, file);
  if (!table) return std::nullopt;
  return HeadedTable{std::move(*head), *table};
}

bool has_table_name(const std::string& path) { return name_of_text(path) <= TextName::table; }

DatasetMaker text_grid_at(const std::string& path, const SourceOptions& options, Summary& summary) {
  const GdalSession session;
  const TextName name = name_of_text(path);
  GridSource file = grid_source(path, options);
  const std::optional<TextHead> head = head_to_try(file, name);
  if (!head) return nullptr;
  if (is_jpgis_dem(*head)) return datasets_of(file, open_jpgis_dem(file, *head));
  if (name == TextName::xml) return nullptr;

  TextGrid grid;
  std::optional<PointTable> table;
  if (is_ascii_grid(*head)) {
    grid = open_ascii_grid(file, *head);
  } else {
    if (is_other_raster(path, name)) return nullptr;
    table = find_point_table(*head, file);
    if (!table && name == TextName::shared) return nullptr;
    if (!table) fail_as_no_grid(file, *head);
    grid = open_xyz_grid(file, *head, *table, options, summary);
  }
  if (const std::optional<PrjFile> prj = prj_beside(path, summary)) {
    grid.crs = prj->crs;
    grid.positions_per_unit = prj->positions_per_unit;
  }
  if (grid.crs.empty() && table && table->is_in_degrees && could_be_degrees(grid.shape)) {
    grid.crs = wgs84_crs;
    if (options.crs.empty())
      summary.note("Columns of longitude and latitude are taken to be in WGS 84 (--source-crs).");
  }
  return datasets_of(std::move(file), std::move(grid));
}

}  // namespace talus
