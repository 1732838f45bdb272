#include "sources/stack/source_stack.h"

#include <algorithm>
#include <glm/trigonometric.hpp>
#include <map>

#include "core/fail.h"
#include "core/globe.h"
#include "core/option_text.h"
#include "inputs/files/fingerprints.h"
#include "sources/mesh_cells/mesh_cells.h"
#include "sources/round_bound.h"
#include "sources/stack/boxes.h"
#include "sources/stack/datums.h"
#include "sources/stack/rims.h"

namespace talus {
namespace {

/// Enough to pass the nearest pixel on every side, and to turn smoothly after it.
constexpr double join_pixels = 1.5;

double default_bound(const StackedSource& source, bool on_globe) {
  constexpr double most_on_globe = 100;
  double bound = 0;
  if (source.cloud) return source.cloud->natural_bound();
  if (source.raster) {
    const Mosaic& mosaic = source.raster->mosaic();
    bound = on_globe ? mosaic.longest_side() / 4 : mosaic.shortest_side() / 10;
  } else if (source.meshes) {
    bound = on_globe ? source.meshes->mean_edge() / 64 : source.meshes->fine_edge() / 100;
  }
  return on_globe ? std::min(round_bound(bound), most_on_globe) : round_bound(bound);
}

/// What placing one source needs to know of the whole stack.
struct Placing {
  const RankedSources& ranked;
  bool on_globe = false;
  std::optional<Box2> area;
  /// The widest join of the sources beneath.
  double join_width = 0;
  bool is_on_top = false;
};

/// The area with a margin of so many metres, in degrees.
Box2 grown_on_globe(const Box2& area, double metres) {
  const double north = metres / globe::metres_per_degree;
  const double polemost = std::min(std::max(-area.low.y, area.high.y), 85.0);
  const glm::dvec2 margin(
      std::min(north / std::cos(glm::radians(polemost)), 180 - area.size().x / 2), north);
  return {area.low - margin, area.high + margin};
}

void place_raster(Mosaic mosaic, const Placing& placing, StackedSource& source) {
  const SourceOptions& options = source.settings.options;
  MosaicView view{.crs = placing.ranked.crs,
                  .cut = source.area,
                  .geoid = source.geoid,
                  .fill_distance = options.fill_distance.value_or(default_fill_distance),
                  .blend = options.blend,
                  .least_reach = placing.ranked.sources.size() > 1 ? rim_piece_pixels : 0};
  if (placing.area && placing.on_globe) {
    // Coarse ground beneath needs the pixels round the area, which may have none of its own.
    const Box2 area = grown_on_globe(*placing.area, placing.is_on_top ? 0 : mosaic.longest_side());
    view.cut = shared_part(area, source.area.value_or(area), true);
  } else if (placing.area) {
    // A local terrain ends at its area, so the ground there is the same as in the one next door.
    const double pixel = mosaic.longest_side();
    view.wanted =
        placing.area->grown(2 * (pixel + std::min(placing.join_width, farthest_fill * pixel)));
  }
  for (const Footprint& footprint : source.raster.emplace(std::move(mosaic), view).footprints()) {
    source.boxes.push_back(footprint.centres);
    source.reaches.push_back(footprint.reach);
  }
}

/// `plan` and `edge` are the file's bounds and its typical edge, in the source's own CRS.
void add_placed_file(const SourceFile& file, const Box2& plan, double edge,
                     const Reprojection& to_stack, const Placing& placing, StackedSource& source) {
  source.files.push_back(file);
  Box2 box = to_stack.apply(plan);
  for (const std::optional<Box2>& area : {source.area, placing.area}) {
    if (area && placing.on_globe) box = shared_part(box, *area, true);
  }
  source.boxes.push_back(box);
  source.reaches.push_back(to_stack.apply(plan.grown(placing.on_globe ? edge : 0.01)));
}

void place_meshes(const MeshSource& all, const std::vector<size_t>& files, const Placing& placing,
                  StackedSource& source) {
  // On the globe they are cut as they are sampled.
  source.meshes = all.select(
      {files, placing.ranked.crs, source.geoid, placing.on_globe ? std::nullopt : source.area});
  if (!source.meshes) return;
  source.faces = measures_of(*source.meshes);
  source.files.clear();
  const Reprojection to_stack(source.meshes->crs(), placing.ranked.crs);
  for (const MeshFile& file : source.meshes->files())
    add_placed_file(file.source, {file.bounds.low, file.bounds.high}, file.mean_edge, to_stack,
                    placing, source);
  for (const MeshFile& file : source.meshes->files())
    source.files.insert(source.files.end(), file.companions.begin(), file.companions.end());
}

void place_cloud(std::vector<CloudFile> files, const Placing& placing, const ForEach& for_each,
                 StackedSource& source, Summary& summary) {
  CloudView view{.crs = placing.on_globe ? metric_crs_of(files) : placing.ranked.crs,
                 .cut = placing.on_globe ? std::nullopt : source.area,
                 .geoid = source.geoid,
                 .for_each = for_each};
  if (const std::optional<Box2>& area = placing.area ? placing.area : source.area)
    view.wanted = Reprojection(placing.ranked.crs, view.crs).apply(*area);
  // An area as large as a continent may have no image in a cloud's own CRS.
  if (view.wanted && placing.on_globe &&
      std::max(view.wanted->size().x, view.wanted->size().y) > PointStore::widest_span)
    view.wanted.reset();
  if (view.wanted && view.wanted->empty()) view.wanted.reset();
  source.cloud = CloudSource::open(std::move(files), view, summary);
  if (!source.cloud) return;
  source.faces = source.cloud->measures();
  source.files.clear();
  const PointStore& store = source.cloud->store();
  const Box2 whole{source.faces->bounds.low, source.faces->bounds.high};
  const Reprojection to_stack(view.crs, placing.ranked.crs);
  for (size_t i = 0; i < store.file_count(); ++i) {
    const Box2 plan = store.box_of_file(i).intersection(view.cut.value_or(store.box_of_file(i)));
    if (plan.empty()) continue;
    add_placed_file(store.file(i).source, plan, source.detail(), to_stack, placing, source);
    // Its ground bridges the gaps between its files.
    source.reaches.back().add(
        to_stack.apply(plan.grown(store.options().widest_gap).intersection(whole)));
  }
}

[[noreturn]] void fail_outside_area(const RankedSources& ranked, bool on_globe) {
  const OpenedSource& top = ranked.sources.front();
  if (ranked.meshes && !top.mesh_files.empty() && !on_globe) {
    const Box3& box = ranked.meshes->bounds();
    fail(
        "{}: there is no ground in the area asked for. The meshes lie within --bounds {},{},{},{}.",
        top.files.front().path, box.low.x, box.low.y, box.high.x, box.high.y);
  }
  fail(
      "{}: no {} lies in the area asked for. In --bounds and --around, longitude or east comes "
      "first; `talus info` gives the extent.",
      top.files.front().path, top.files.front().kind == SourceKind::cloud ? "point" : "pixel");
}

void warn_of_missed_area(const StackedSource& source, bool on_globe, Summary& summary) {
  summary.warn(fmt::format(
      "{}: none of it lies in the area that --for gives it, so it was left out. Its bounds are {}.",
      source.name(), on_globe ? "degrees on the globe" : "in the terrain's CRS"));
}

std::string box_text(const Box2& box) {
  return fmt::format("{},{},{},{}", box.low.x, box.low.y, box.high.x, box.high.y);
}

std::string name_of_files(std::span<const SourceFile> files) {
  return files.front().path +
         (files.size() > 1 ? fmt::format(" and {} more", files.size() - 1) : "");
}

}  // namespace

std::string StackedSource::name() const { return name_of_files(files); }

double StackedSource::detail() const {
  return raster ? raster->mosaic().longest_side() : faces ? faces->mean_edge : 0;
}

double StackedSource::join_width() const { return raster ? join_pixels * detail() : 0; }

SourceStack::SourceStack(std::span<const SourceFile> files, const SourceSettings& run,
                         const StackRequest& request, Summary& summary)
    : files_(files.begin(), files.end()), run_(run), request_(request) {
  RankedSources ranked = rank_sources(files, run, request, summary);
  crs_ = ranked.crs;
  area_ = area_for(run.options, ranked, summary);
  const Datums datums = settle_datums(ranked.sources, request, summary);
  vertical_datum_ = datums.name;
  sea_ = datums.sea;

  Placing placing{ranked, on_globe(), area_};
  std::vector<Box2> kept;
  for (size_t i = ranked.sources.size(); i-- > 0;) {
    const OpenedSource& opened = ranked.sources[i];
    StackedSource source{.files = opened.files,
                         .settings = opened.settings,
                         .declared_crs = opened.declared_crs,
                         .geoid = datums.geoids[i],
                         .area = area_for(opened.settings.options, ranked, summary)};
    placing.is_on_top = i == 0;
    if (opened.mosaic) place_raster(*opened.mosaic, placing, source);
    if (!opened.mesh_files.empty())
      place_meshes(*ranked.meshes, opened.mesh_files, placing, source);
    if (!opened.clouds.empty())
      place_cloud(opened.clouds, placing, request.for_each, source, summary);
    if (std::ranges::all_of(source.boxes, &Box2::empty)) {
      if (source.area) warn_of_missed_area(source, on_globe(), summary);
      continue;
    }
    warn_of_guessed_shift(source.declared_crs, crs_, source.name(), summary);
    source.bound = source.settings.max_error.value_or(default_bound(source, on_globe()));
    source.fingerprint = datums.fingerprints[i] + (source.area ? box_text(*source.area) : "");
    for (const Box2& box : source.boxes) {
      const Box2 part = area_ ? shared_part(box, *area_, on_globe()) : box;
      if (!part.empty()) kept.push_back(part);
    }
    placing.join_width = std::max(placing.join_width, source.join_width());
    sources_.push_back(std::move(source));
  }
  if (kept.empty()) fail_outside_area(ranked, on_globe());
  std::ranges::reverse(sources_);
  extent_ = bounds_of_all(std::move(kept), on_globe());
  for (size_t rank = 0; rank < sources_.size(); ++rank) {
    if (sources_[rank].cloud)
      require_bound(rank, CloudSource::least_bound, "points are rounded to millimetres", summary);
  }
}

void SourceStack::require_bound(size_t rank, double least, std::string_view cause,
                                Summary& summary) {
  StackedSource& source = sources_.at(rank);
  if (source.bound >= least) return;
  const double unit = std::pow(10, std::floor(std::log10(least)) - 1);
  const std::string figure = fmt::format("{:.2g}", std::ceil(least / unit) * unit);
  if (source.settings.max_error) {
    fail("{}: an error of {} m cannot be held, because {}. The least that can is --max-error {}.",
         source.name(), source.bound, cause, figure);
  }
  source.bound = parse_numbers(figure, 1).front();
  summary.note(fmt::format("{}: its bound is no finer than {} m, because {}.", source.name(),
                           figure, cause));
}

std::vector<Material> SourceStack::materials() const {
  for (const StackedSource& source : sources_) {
    if (source.meshes) return source.meshes->materials();
  }
  return {};
}

double SourceStack::loosest_bound() const {
  return std::ranges::max_element(sources_, {}, &StackedSource::bound)->bound;
}

double SourceStack::tightest_bound() const {
  return std::ranges::min_element(sources_, {}, &StackedSource::bound)->bound;
}

double SourceStack::bound_in(const Box2& box) const {
  double bound = INFINITY;
  const auto meets = [&](const Box2& reach) {
    return !shared_part(box, reach, on_globe()).empty();
  };
  for (const StackedSource& source : sources_) {
    if (source.bound < bound && std::ranges::any_of(source.reaches, meets)) bound = source.bound;
  }
  return bound;
}

double SourceStack::bound_along(const Box2& line, double tile) const {
  const glm::dvec2 across = line.size().x == 0 ? glm::dvec2(tile, 0) : glm::dvec2(0, tile);
  return std::min(bound_in({line.low - across, line.high + across}), loosest_bound());
}

double SourceStack::widest_weld() const {
  double weld = 0;
  for (const StackedSource& source : sources_)
    weld = std::max(weld, source.settings.options.mesh.weld);
  return weld;
}

std::string SourceStack::name() const { return name_of_files(files_); }

std::string SourceStack::bounds_fingerprint(const Box2& box) const {
  std::string text;
  for (const StackedSource& source : sources_) {
    if (source.bound == loosest_bound()) continue;
    for (const Box2& reach : source.reaches) {
      if (const Box2 part = shared_part(box, reach, on_globe()); !part.empty())
        text += fmt::format("{} {}\n", source.bound, box_text(part));
    }
  }
  return text;
}

void SourceStack::report_bounds(Summary& summary) const {
  summary.set("max_error_m", loosest_bound());
  Summary::Table rows;
  for (const StackedSource& source : sources_) {
    Summary& row = rows.emplace_back();
    row.set("source", source.name());
    row.set("max_error_m", source.bound);
    if (source.cloud && sources_.size() == 1) {
      summary.set("point_spacing_m", source.cloud->grain().spacing);
      summary.set("point_noise_m", source.cloud->grain().noise);
    }
    if (source.settings.max_error) continue;
    summary.note(
        sources_.size() > 1
            ? "Each source's bound was chosen to suit its detail; --max-error sets one for "
              "all, and --for SOURCE max-error=METRES for one."
            : fmt::format("A bound of {} m was chosen to suit the source's detail; "
                          "--max-error sets another.",
                          source.bound));
  }
  if (rows.size() > 1) summary.set("stack", std::move(rows));
}

void SourceStack::report_reading(Summary& summary) const {
  constexpr size_t most_warnings = 20;
  for (const StackedSource& source : sources_) {
    if (source.cloud) source.cloud->report(summary);
    if (!source.raster) continue;
    for (const Mosaic::Member& member : source.raster->mosaic().members()) {
      if (summary.warnings().size() < most_warnings) member.file->report(summary);
    }
  }
}

void SourceStack::record(const InputLog& opened, bool has_bounds, LayerInfo& layer) const {
  std::vector<SourceFile> files = files_;
  // The meshes or clouds of one source have no order.
  if (sources_.size() == 1 && sources_.front().faces)
    std::ranges::sort(files, {}, &SourceFile::path);
  describe_inputs(paths_of(files), opened, layer);

  SourceSettings run{run_.options};
  run.options.bounds = area_;
  run.options.around.reset();
  run.options.size = 0;
  if (has_bounds) run.max_error = loosest_bound();
  layer.source_settings = settings_texts(run);
  std::map<std::string, double> own_bounds;
  for (const StackedSource& source : sources_) {
    for (const SourceFile& file : source.files) {
      if (has_bounds && source.bound != run.max_error) own_bounds[file.path] = source.bound;
    }
  }
  for (size_t i = 0; i < files.size(); ++i) {
    std::vector<std::string>& settings = layer.sources[i].settings = files[i].settings;
    const auto own = own_bounds.find(files[i].path);
    if (own != own_bounds.end() && !value_among(settings, "max-error"))
      settings.push_back(fmt::format("max-error={}", own->second));
  }
}

}  // namespace talus
