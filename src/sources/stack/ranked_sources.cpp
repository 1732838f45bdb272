#include "sources/stack/ranked_sources.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/fail.h"
#include "sources/mesh/placement.h"
#include "sources/requested_area.h"

namespace talus {
namespace {

bool is_in_order(const SourceSettings& settings) {
  return settings.options.priority == Priority::order;
}

std::string requested_metric_crs(const std::string& crs) {
  if (crs.empty()) return {};
  const CrsInfo info = describe_crs(crs);
  if (info.geographic || std::abs(info.unit - 1) > 1e-12) {
    fail(
        "--crs {} is not in metres, as a local terrain must be. Name a projected CRS in metres, or "
        "leave --crs out to have one chosen.",
        info.name);
  }
  return info.horizontal;
}

const Mosaic* first_placed_mosaic(std::span<const OpenedSource> sources) {
  for (const OpenedSource& source : sources) {
    if (source.mosaic && !source.declared_crs.empty()) return &*source.mosaic;
  }
  return nullptr;
}

bool bounds_are_degrees(const SourceOptions& options, const Mosaic* mosaic) {
  return options.bounds && mosaic != nullptr && describe_crs(mosaic->grid().crs).geographic &&
         options.bounds->intersects(mosaic->extent()) &&
         Box2{{-360, -90}, {360, 90}}.intersection(*options.bounds) == *options.bounds;
}

/// A CRS in metres for the first raster that has any, or empty.
std::string crs_for_rasters(std::span<const OpenedSource> sources, const SourceOptions& options,
                            Summary& summary) {
  const Mosaic* mosaic = first_placed_mosaic(sources);
  if (mosaic == nullptr) return {};
  const std::string& own = mosaic->grid().crs;
  Box2 extent = mosaic->extent();
  if (options.around || bounds_are_degrees(options, mosaic))
    extent = requested_area(options, own).value_or(extent);
  std::string crs = metric_crs(own, extent);
  if (!same_crs(own, crs)) {
    summary.note(describe_crs(own).name +
                 " is not in ground metres, so the terrain got a CRS that is; --crs sets another.");
  }
  return crs;
}

/// Meshes are one source, in which the highest surface is the ground, unless something sets them
/// apart.
void add_mesh_sources(const SourceSettings& run, RankedSources& ranked) {
  std::map<std::string, size_t> by_key;
  for (size_t i = 0; ranked.meshes && i < ranked.meshes->files().size(); ++i) {
    const MeshFile& file = ranked.meshes->files()[i];
    const SourceSettings settings = settings_of(file.source, run);
    const std::string key =
        is_in_order(settings)
            ? file.source.path
            : joining_key(file.source) + file.crs + describe_crs(file.declared_crs).vertical_name;
    const auto [entry, is_new] = by_key.try_emplace(key, ranked.sources.size());
    if (is_new) ranked.sources.push_back({{}, settings, file.declared_crs});
    ranked.sources[entry->second].files.push_back(file.source);
    ranked.sources[entry->second].mesh_files.push_back(i);
  }
}

/// Tiles of one survey share little more than their edges.
bool overlaps_much(const CloudFile& a, const CloudFile& b) {
  const auto area_of = [](const Box2& box) {
    return box.empty() ? 0 : box.size().x * box.size().y;
  };
  return a.crs == b.crs && area_of(a.bounds.intersection(b.bounds)) >
                               0.5 * std::min(area_of(a.bounds), area_of(b.bounds));
}

/// Metres between all the returns, as the header has it.
double spacing_by_header(const CloudFile& file) {
  const glm::dvec2 size =
      file.bounds.size() * metres_per_unit(describe_crs(file.crs), file.bounds.centre().y);
  return std::sqrt(size.x * size.y / static_cast<double>(file.las.header().point_count));
}

/// Clouds are one source, unless something sets them apart. In the order given, one starts a new
/// source if it follows other ground, or if another argument's file has its place.
std::vector<OpenedSource> join_clouds(std::span<const SourceFile> files, const SourceSettings& run,
                                      bool on_globe, Summary& summary) {
  std::map<std::string, int> runs;
  int others = 0;
  for (const SourceFile& file : files)
    runs[file.path] = others += file.kind != SourceKind::cloud ? 1 : 0;
  std::vector<OpenedSource> sources;
  std::map<std::string, size_t> by_key;
  for (CloudFile& file : open_clouds(files, run.options, summary)) {
    const SourceSettings settings = settings_of(file.source, run);
    const CrsInfo crs = describe_crs(file.crs);
    const bool in_order = is_in_order(settings);
    const std::string key = joining_key(file.source) + (on_globe ? crs.name : "") +
                            crs.vertical_name +
                            (in_order ? std::to_string(runs[file.source.path]) : "");
    size_t& place = by_key.try_emplace(key, sources.size()).first->second;
    const auto lies_over_it = [&file](const CloudFile& earlier) {
      return earlier.source.argument != file.source.argument && overlaps_much(earlier, file);
    };
    if (in_order && place < sources.size() &&
        std::ranges::any_of(sources[place].clouds, lies_over_it))
      place = sources.size();
    if (place == sources.size()) sources.push_back({{}, settings, file.crs});
    sources[place].files.push_back(file.source);
    sources[place].clouds.push_back(std::move(file));
  }
  return sources;
}

/// Puts each before the first raster or cloud that is coarser. A raster that was made of a cloud
/// has pixels about as wide as its points are apart, and should yield to it.
void add_cloud_sources(std::vector<OpenedSource> clouds, RankedSources& ranked) {
  const auto coarseness = [](const OpenedSource& source) {
    if (source.mosaic) return 2 * source.mosaic->longest_side();
    return spacing_by_header(*std::ranges::max_element(
        source.clouds, {}, [](const CloudFile& file) { return file.las.header().point_count; }));
  };
  for (OpenedSource& cloud : clouds) {
    const auto coarser = std::ranges::find_if(ranked.sources, [&](const OpenedSource& other) {
      return coarseness(other) > coarseness(cloud);
    });
    ranked.sources.insert(coarser, std::move(cloud));
  }
}

/// A CRS in metres for the first raster or cloud that has any, or empty.
std::string crs_for_sources(std::span<const OpenedSource> sources, const SourceOptions& options,
                            Summary& summary) {
  const auto first = std::ranges::find_if(sources, [](const OpenedSource& source) {
    return !source.declared_crs.empty() && source.mesh_files.empty();
  });
  return first != sources.end() && !first->clouds.empty()
             ? metric_crs_of(first->clouds)
             : crs_for_rasters(sources, options, summary);
}

/// Rasters and clouds must be in order of fineness already.
void sort_by_rank(std::span<const SourceFile> files, RankedSources& ranked) {
  std::map<std::string, size_t> places;
  for (const SourceFile& file : files) places.emplace(file.path, places.size());
  std::ranges::stable_sort(ranked.sources, {}, [&](const OpenedSource& source) {
    if (is_in_order(source.settings))
      return std::tuple(0, static_cast<double>(places.at(source.files.front().path)));
    if (source.mesh_files.empty()) return std::tuple(2, 0.0);
    return std::tuple(1, ranked.meshes->files()[source.mesh_files.front()].mean_edge);
  });
}

bool has_mesh_on_top(std::span<const SourceFile> files, const SourceSettings& run) {
  const auto first = std::ranges::find_if(
      files, [&](const SourceFile& file) { return is_in_order(settings_of(file, run)); });
  return first != files.end() ? first->kind == SourceKind::mesh
                              : !sources_of_kind(files, SourceKind::mesh).empty();
}

void require_placement(const RankedSources& ranked, bool on_globe, Summary& summary) {
  const auto lacks_crs = [](const OpenedSource& source) { return source.declared_crs.empty(); };
  for (const OpenedSource& source : ranked.sources) {
    if (!lacks_crs(source)) continue;
    const std::string& name = source.files.front().path;
    if (on_globe) {
      fail(
          "{}: has no CRS, so it has no place on the globe. Give one with --source-crs, or use "
          "--frame local.",
          name);
    }
    if (source.mosaic && first_placed_mosaic(ranked.sources) != nullptr) {
      fail(
          "{}: has no CRS, while other sources have one. Give its own with --source-crs, or add a "
          ".prj file beside it.",
          name);
    }
    const char* kind = source.mosaic ? "rasters" : source.clouds.empty() ? "meshes" : "clouds";
    summary.note(ranked.crs.empty()
                     ? fmt::format("The {} have no CRS, so their coordinates are taken as metres. "
                                   "Give one with --source-crs.",
                                   kind)
                     : fmt::format("The {} name no CRS, and were taken to be in {}.", kind,
                                   describe_crs(ranked.crs).name));
  }
}

}  // namespace

RankedSources rank_sources(std::span<const SourceFile> files, const SourceSettings& run,
                           const StackRequest& request, Summary& summary) {
  const bool on_globe = request.frame == Frame::globe;
  RankedSources ranked{.crs = on_globe ? wgs84_crs : requested_metric_crs(request.crs)};
  for (Mosaic& mosaic : open_mosaics(files, run.options, summary)) {
    OpenedSource& source = ranked.sources.emplace_back();
    for (const Mosaic::Member& member : mosaic.members()) source.files.push_back(member.source);
    source.settings = settings_of(source.files.front(), run);
    source.declared_crs = mosaic.grid().crs;
    source.mosaic = std::move(mosaic);
  }
  add_cloud_sources(join_clouds(files, run, on_globe, summary), ranked);
  sort_by_rank(files, ranked);

  // The local frame takes its CRS from the highest source that has one.
  if (ranked.crs.empty() && !has_mesh_on_top(files, run))
    ranked.crs = crs_for_sources(ranked.sources, run.options, summary);
  if (!sources_of_kind(files, SourceKind::mesh).empty()) {
    SourceOptions uncut = run.options;
    uncut.bounds.reset();
    uncut.around.reset();
    uncut.size = 0;
    const MeshView view{on_globe ? "" : ranked.crs, request.for_each, false, on_globe,
                        ranked.sources.empty() ? "" : ranked.sources.front().declared_crs};
    const MeshSource& meshes = ranked.meshes.emplace(files, uncut, view, summary);
    if (ranked.crs.empty()) ranked.crs = meshes.crs();
    add_mesh_sources(run, ranked);
    sort_by_rank(files, ranked);
  }
  if (ranked.crs.empty()) ranked.crs = crs_for_sources(ranked.sources, run.options, summary);
  require_placement(ranked, on_globe, summary);
  return ranked;
}

std::optional<Box2> area_for(const SourceOptions& options, const RankedSources& ranked,
                             Summary& summary) {
  const Mosaic* mosaic = first_placed_mosaic(ranked.sources);
  const std::optional<Box2> area = requested_area(options, ranked.crs);
  if (!area || describe_crs(ranked.crs).geographic || !bounds_are_degrees(options, mosaic))
    return area;
  summary.note("--bounds was read as degrees, like the source.");
  return Reprojection(mosaic->grid().crs, ranked.crs).apply(*area);
}

}  // namespace talus
