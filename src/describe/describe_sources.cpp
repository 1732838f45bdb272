#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

#include "core/progress.h"
#include "describe/describe.h"
#include "inputs/crs/crs.h"
#include "inputs/gdal/gdal_session.h"
#include "schedule/parallel.h"
#include "sources/mesh/mesh_source.h"
#include "sources/raster/mosaic.h"
#include "sources/stack/source_list.h"

namespace talus {
namespace {

struct PixelCensus {
  float lowest = INFINITY;
  float highest = -INFINITY;
  int64_t read = 0;
  int64_t voids = 0;
  bool is_complete = true;
};

/// Reads every pixel, or of a large raster evenly spread windows.
PixelCensus take_census(const Mosaic& mosaic, const RunOptions& run) {
  constexpr int side = 1024;
  constexpr int64_t most_windows = 128;
  const auto across = [](int pixels) { return (int64_t{pixels} + side - 1) / side; };
  int64_t total = 0;
  for (const Mosaic::Member& member : mosaic.members())
    total += across(member.window.width) * across(member.window.height);

  std::vector<std::pair<const RasterFile*, Window>> windows;
  int64_t before = 0;
  int64_t taken = 0;
  const int64_t wanted = std::min(total, most_windows);
  for (const Mosaic::Member& member : mosaic.members()) {
    const Window whole{0, 0, member.window.width, member.window.height};
    const int64_t columns = across(whole.width);
    const int64_t end = before + columns * across(whole.height);
    for (; taken < wanted && taken * total / wanted < end; ++taken) {
      const int64_t i = taken * total / wanted - before;
      const Window window{static_cast<int>(i % columns) * side,
                          static_cast<int>(i / columns) * side, side, side};
      windows.emplace_back(member.file.get(), window.intersection(whole));
    }
    before = end;
  }

  PixelCensus census{.is_complete = wanted == total};
  std::mutex mutex;
  Progress progress(run, "Reading heights", static_cast<double>(windows.size()));
  parallel_for(windows.size(), run, [&](size_t i) {
    const Grid<float> heights = windows[i].first->read(windows[i].second);
    const std::scoped_lock lock(mutex);
    for (const float height : heights.values()) {
      census.lowest = std::fmin(census.lowest, height);
      census.highest = std::fmax(census.highest, height);
      census.voids += std::isnan(height) ? 1 : 0;
    }
    census.read += std::ssize(heights.values());
    progress.advance();
  });
  return census;
}

Summary describe_mosaic(const Mosaic& mosaic, const RunOptions& run, Summary& remarks) {
  const PixelGrid& grid = mosaic.grid();
  std::set<std::string> formats;
  for (const Mosaic::Member& member : mosaic.members()) formats.insert(member.file->format());
  Summary summary;
  summary.set("format", joined_formats(formats));
  summary.set("files", mosaic.members().size());
  summary.set("columns", grid.width);
  summary.set("rows", grid.height);
  summary.set("pixel_m", std::vector{mosaic.pixel_metres().x, mosaic.pixel_metres().y});
  describe_place(grid.crs, mosaic.extent(), summary);
  const std::string datum = grid.crs.empty() ? "" : describe_crs(grid.crs).vertical_name;
  summary.set("vertical_datum", datum.empty() ? "unknown" : datum);

  const PixelCensus census = take_census(mosaic, run);
  if (census.voids < census.read) {
    summary.set("lowest_m", double{census.lowest});
    summary.set("highest_m", double{census.highest});
  } else {
    remarks.warn(mosaic.members().front().source.path + ": no pixel that was read has a height");
  }
  summary.set("voids", census.voids);
  if (!census.is_complete) {
    summary.set("pixels_read", census.read);
    remarks.note("the heights and voids of a large raster are those of a sample");
  }
  for (const Mosaic::Member& member : mosaic.members()) member.file->report(remarks);
  return summary;
}

/// A lone grid's facts are the summary's own; several grids become a table.
void describe_rasters(std::span<const SourceFile> files, bool is_alone,
                      const SourceOptions& options, const RunOptions& run, Summary& summary,
                      Summary& remarks) {
  fit_gdal_cache(run.memory);
  const std::vector<Mosaic> mosaics = open_mosaics(files, options, remarks);
  if (is_alone && mosaics.size() == 1)
    return summary.merge(describe_mosaic(mosaics.front(), run, remarks));
  Summary::Table rows;
  for (const Mosaic& mosaic : mosaics) {
    const Summary all = describe_mosaic(mosaic, run, remarks);
    Summary& row = rows.emplace_back();
    row.set("first_file", mosaic.members().front().source.path);
    for (const char* key :
         {"files", "columns", "rows", "pixel_m", "crs", "lowest_m", "highest_m", "voids"}) {
      if (const Summary::Value* value = all.find(key)) row.set(key, *value);
    }
  }
  summary.set("rasters", std::move(rows));
}

Summary::Table name_rows(const MeshSource& meshes, MeshName::Kind kind) {
  const bool has_survey = std::ranges::any_of(meshes.names(), [kind](const MeshName& name) {
    return name.kind == kind && name.points_and_lines > 0;
  });
  Summary::Table rows;
  for (const MeshName& name : meshes.names()) {
    if (name.kind != kind) continue;
    Summary& row = rows.emplace_back();
    row.set("name", name.name);
    row.set("triangles", name.triangles);
    if (has_survey) row.set("points_and_lines", name.points_and_lines);
    row.set("taken", name.taken);
    const auto material =
        std::ranges::lower_bound(meshes.materials(), name.name, {}, &Material::name);
    if (kind != MeshName::Kind::material || material == meshes.materials().end() ||
        material->name != name.name)
      continue;
    row.set("texture_repeat_m", material->texture_repeat);
    if (!material->texture.empty()) row.set("texture", material->texture);
  }
  return rows;
}

void describe_meshes(std::span<const SourceFile> files, const SourceOptions& options,
                     const RunOptions& run, Summary& summary, Summary& remarks) {
  const MeshSource meshes(files, options, {.for_each = in_parallel(run), .allow_empty = true},
                          remarks);
  std::set<std::string> formats;
  double area = 0;
  for (const MeshFile& file : meshes.files()) {
    formats.insert(file.format);
    area += file.area;
  }
  if (!formats.empty()) summary.set("format", joined_formats(formats));
  summary.set("files", files.size());
  summary.set("triangles", meshes.triangle_count());
  if (meshes.triangle_count() > 0) {
    describe_place(meshes.crs(), meshes.extent(), summary);
    if (!same_crs(meshes.declared_crs(), meshes.crs()))
      summary.set("source_crs", describe_crs(meshes.declared_crs()).name);
    summary.set("vertical_datum",
                meshes.vertical_datum().empty() ? "unknown" : meshes.vertical_datum());
    summary.set("size_m", std::vector{meshes.extent().size().x, meshes.extent().size().y});
    summary.set("lowest_m", meshes.bounds().low.z);
    summary.set("highest_m", meshes.bounds().high.z);
    summary.set("square_metres", area);
    summary.set("mean_edge_m", meshes.mean_edge());
  }
  summary.merge(std::exchange(remarks, {}));
  summary.set("materials", name_rows(meshes, MeshName::Kind::material));
  summary.set("layers", name_rows(meshes, MeshName::Kind::layer));
  summary.set("objects", name_rows(meshes, MeshName::Kind::object));
}

}  // namespace

std::string joined_formats(const std::set<std::string>& formats) {
  std::string text;
  for (const std::string& format : formats) text += (text.empty() ? "" : "; ") + format;
  return text;
}

Summary describe_sources(const std::string& path, const SourceOptions& options,
                         const RunOptions& run) {
  Summary remarks;
  std::vector<SourceFile> files = list_sources(std::span(&path, 1), remarks);
  for (SourceFile& file : files) file.is_only_described = true;
  give_settings(files, options, remarks);
  const std::vector<SourceFile> rasters = sources_of_kind(files, SourceKind::raster);
  const std::vector<SourceFile> meshes = sources_of_kind(files, SourceKind::mesh);
  const std::vector<SourceFile> clouds = sources_of_kind(files, SourceKind::cloud);
  Summary summary;
  if (clouds.size() == files.size()) {
    summary.set("kind", std::string("point cloud"));
    describe_clouds(clouds, options, run, summary, remarks);
    summary.merge(remarks);
    return summary;
  }
  summary.count("point_cloud_files", std::ssize(clouds));
  summary.set("kind", std::string(meshes.empty()    ? "raster"
                                  : rasters.empty() ? "mesh"
                                                    : "rasters and meshes"));
  if (!meshes.empty()) describe_meshes(meshes, options, run, summary, remarks);
  if (!rasters.empty()) describe_rasters(rasters, meshes.empty(), options, run, summary, remarks);
  summary.merge(remarks);
  return summary;
}

}  // namespace talus
