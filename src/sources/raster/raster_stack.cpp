#include "sources/raster/raster_stack.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "core/fail.h"
#include "sources/raster/loaded_rasters_state.h"

namespace talus {
namespace {

Box2 shifted_east(const Box2& box, double shift) {
  return {box.low + glm::dvec2(shift, 0), box.high + glm::dvec2(shift, 0)};
}

Box2 within_reach(const Box2& box, std::span<const Footprint* const> footprints) {
  Box2 reach;
  for (const Footprint* footprint : footprints) reach.add(footprint->reach);
  return box.intersection(reach);
}

/// The narrowest range of longitudes that holds all of `boxes`.
Box2 bounds_in_degrees(std::vector<Box2> boxes) {
  Box2 all;
  for (Box2& box : boxes) {
    box = shifted_east(box, -360 * std::floor((box.low.x + 180) / 360));
    all.add(box);
  }
  std::ranges::sort(boxes, {}, [](const Box2& box) { return box.low.x; });
  // The range starts after the widest gap between boxes.
  double covered_to = all.high.x - 360;
  double widest_gap = 0;
  Box2 bounds{{-180, std::max(all.low.y, -90.0)}, {180, std::min(all.high.y, 90.0)}};
  for (const Box2& box : boxes) {
    if (box.low.x - covered_to > widest_gap) {
      widest_gap = box.low.x - covered_to;
      bounds.low.x = box.low.x;
      bounds.high.x = &box == boxes.data() ? all.high.x : covered_to + 360;
    }
    covered_to = std::max(covered_to, box.high.x);
  }
  if (bounds.size().x > 355) bounds = {{-180, bounds.low.y}, {180, bounds.high.y}};
  return bounds;
}

void require_placement(const std::vector<Mosaic>& mosaics, const RasterStack::View& view,
                       Summary& summary) {
  const bool needs_crs = describe_crs(view.crs).geographic;
  const auto lacks_crs = [](const Mosaic& mosaic) { return mosaic.grid().crs.empty(); };
  const auto unplaced = std::ranges::find_if(mosaics, lacks_crs);
  if (unplaced == mosaics.end()) return;
  const std::string& name = unplaced->members().front().source.path;
  if (needs_crs) {
    fail(
        "{}: has no CRS, so it has no place on the globe. Give one with --source-crs, or use "
        "--frame local.",
        name);
  }
  if (!std::ranges::all_of(mosaics, lacks_crs)) {
    fail(
        "{}: has no CRS, while other sources have one. Give all of them the same with "
        "--source-crs, "
        "or add a .prj file beside it.",
        name);
  }
  summary.note(
      "The rasters have no CRS, so their coordinates are taken as metres. Give one with "
      "--source-crs.");
}

}  // namespace

struct RasterStack::State {
  /// Calls `visit` for each mosaic, and each turn of longitude, with footprints that reach `box`.
  template <class Visit>
  void for_each_near(const Box2& box, Visit visit) const {
    std::vector<const Footprint*> near;
    for (const PlacedMosaic& placed : mosaics) {
      for (const double shift : {-360.0, 0.0, 360.0}) {
        const Box2 moved = shifted_east(box, shift);
        if ((shift != 0 && !placed.wraps()) || !placed.reach().intersects(moved)) continue;
        near.clear();
        for (const Footprint& footprint : placed.footprints()) {
          if (footprint.reach.intersects(moved)) near.push_back(&footprint);
        }
        if (!near.empty()) visit(placed, shift, near);
      }
    }
  }

  std::vector<PlacedMosaic> mosaics;
  double outside_height = 0;
  Box2 extent;
  std::string vertical_datum;
};

RasterStack::RasterStack(std::vector<Mosaic> mosaics, const View& view,
                         const SourceOptions& options, Summary& summary) {
  if (mosaics.empty()) fail("there is no raster among the sources.");
  require_placement(mosaics, view, summary);
  const std::string first_name = mosaics.front().members().front().source.path;
  auto state = std::make_shared<State>();
  state->outside_height = view.outside_height;

  std::map<std::string, std::shared_ptr<const Geoid>> geoids;
  std::set<std::string> datums;
  std::vector<Box2> boxes;
  for (Mosaic& mosaic : mosaics) {
    const CrsInfo crs = describe_crs(mosaic.grid().crs);
    const auto [geoid, is_new] = geoids.try_emplace(crs.vertical_name);
    if (is_new && view.ellipsoidal)
      geoid->second = Geoid::find(options.geoid, crs, mosaic.members().front().source.path);
    datums.insert(geoid->second ? "ellipsoid" : crs.vertical_name);
    if (geoid->second) {
      summary.note(fmt::format("Heights were converted from \"{}\" to the ellipsoid.",
                               geoid->second->name()));
    } else if (view.ellipsoidal && options.geoid.empty() && crs.vertical_name.empty()) {
      summary.note(
          "Heights were kept as they are, since no vertical datum is declared. Cesium takes them "
          "as "
          "above the ellipsoid; if they are above sea level, pass --geoid egm96.");
    }
    const PlacedMosaic& placed =
        state->mosaics.emplace_back(std::move(mosaic), view.crs, options, geoid->second);
    for (const Footprint& footprint : placed.footprints()) boxes.push_back(footprint.centres);
  }
  if (boxes.empty()) {
    fail(
        "{}: no pixel lies in the area asked for. In --bounds and --around, longitude or east "
        "comes first; `talus info` gives the extent.",
        first_name);
  }

  if (datums.size() == 1) state->vertical_datum = *datums.begin();
  if (datums.size() - datums.count("") > 1) {
    summary.warn(
        "The sources declare different vertical datums, and their heights were not converted.");
  }
  for (const Box2& box : boxes) state->extent.add(box);
  if (state->mosaics.front().wraps()) state->extent = bounds_in_degrees(std::move(boxes));
  state_ = std::move(state);
}

Box2 RasterStack::extent() const { return state_->extent; }

std::string RasterStack::vertical_datum() const { return state_->vertical_datum; }

Coverage RasterStack::coverage(const Box2& box) const {
  Coverage coverage;
  state_->for_each_near(box, [&](const PlacedMosaic&, double shift, const auto& near) {
    for (const Footprint* footprint : near) {
      const double pixel = footprint->pixel;
      coverage.finest_pixel =
          coverage.finest_pixel > 0 ? std::min(coverage.finest_pixel, pixel) : pixel;
      const Box2 part = footprint->centres.grown(pixel / 2).intersection(shifted_east(box, shift));
      if (!part.empty()) coverage.pixels += part.size().x * part.size().y / (pixel * pixel);
    }
  });
  return coverage;
}

std::string RasterStack::fingerprint(const Box2& box, Fill fill) const {
  std::string text;
  state_->for_each_near(box, [&](const PlacedMosaic& placed, double shift, const auto& near) {
    const Mosaic& mosaic = placed.mosaic();
    // A blend may look farther than a fill does.
    const Window read =
        LoadedMosaic::always_read(placed, within_reach(shifted_east(box, shift), near));
    const Window reached = fill == Fill::some ? read.grown(placed.fill_distance()) : read;
    const auto add = [&](const Mosaic::Member& member, bool with_pixels) {
      const glm::dvec2 place = mosaic.anchor() + glm::dvec2(member.window.x, member.window.y);
      text += fmt::format("{} {} {} {} {}\n", place.x, place.y, member.window.width,
                          member.window.height, with_pixels ? member.fingerprint_in(reached) : "");
    };
    text += fmt::format("{} {}\n", placed.fingerprint(), shift);
    for (const Footprint* footprint : near)
      add(mosaic.members()[footprint->member], fill == Fill::some);
    for (const Mosaic::Member& member : mosaic.members()) {
      if (!member.window.intersection(read).empty()) add(member, true);
    }
  });
  return text;
}

LoadedRasters RasterStack::load(const Box2& box) const {
  auto ground = std::make_unique<LoadedRasters::State>();
  ground->owner = state_;
  ground->box = box;
  ground->outside_height = static_cast<float>(state_->outside_height);
  state_->for_each_near(box, [&](const PlacedMosaic& placed, double shift, const auto& near) {
    LoadedMosaic loaded(placed, within_reach(shifted_east(box, shift), near), shift,
                        near.front()->pixel);
    if (!loaded.empty()) ground->loaded.push_back(std::move(loaded));
  });
  return LoadedRasters(std::move(ground));
}

void RasterStack::report(Summary& summary) const {
  constexpr size_t most_warnings = 20;
  for (const PlacedMosaic& placed : state_->mosaics) {
    for (const Mosaic::Member& member : placed.mosaic().members()) {
      if (summary.warnings().size() < most_warnings) member.file->report(summary);
    }
  }
}

}  // namespace talus
