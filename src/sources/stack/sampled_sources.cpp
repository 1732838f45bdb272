#include "sources/stack/sampled_sources.h"

#include <algorithm>
#include <cmath>
#include <glm/trigonometric.hpp>

#include "core/fail.h"
#include "core/globe.h"
#include "core/progress.h"
#include "sources/stack/boxes.h"
#include "sources/stack/loaded_layers.h"

namespace talus {
namespace {

/// A rim's distance is an estimate, and a source's influence must allow for that.
constexpr double distance_margin = 1.6;

std::unique_ptr<const PlacedMosaic> place_top_surface(const SourceStack& stack,
                                                      const StackedSource& source,
                                                      const std::shared_ptr<const FaceCells>& cells,
                                                      const SampleView& view) {
  const SourceOptions& options = source.settings.options;
  MosaicView placing{.crs = stack.crs(),
                     .fill_distance = options.fill_distance.value_or(default_fill_distance),
                     .blend = options.blend,
                     .least_reach = stack.sources().size() > 1 ? rim_piece_pixels : 0};
  if (stack.on_globe()) placing.cut = source.area;
  if (const std::optional<Box2>& area = stack.area(); area && stack.on_globe())
    placing.cut = shared_part(*area, source.area.value_or(*area), true);
  const SampleLattice lattice =
      view.lattice.value_or(SampleLattice{{0, 0}, glm::dvec2(mesh_step(source))});
  std::optional<double> bound;
  if (stack.on_globe()) bound = stack.request().as_first_method ? INFINITY : source.bound;
  if (const std::optional<Box2>& area = stack.area(); area && !stack.on_globe()) {
    const auto widest = std::ranges::max_element(stack.sources(), {}, &StackedSource::join_width);
    placing.wanted = area->grown(4 * widest->join_width() +
                                 (placing.fill_distance + small_gap_reach) * lattice.spacing.x);
  }
  return std::make_unique<PlacedMosaic>(
      top_surface_mosaic(source, cells, lattice, bound, placing.wanted), placing);
}

/// The longest run along a side of a piece that is void there and just beyond.
int void_crossing(const LoadedMosaic& pixels, glm::ivec2 first, glm::ivec2 along, glm::ivec2 out) {
  int longest = 0;
  for (int i = 0, run = 0; i < rim_piece_pixels; ++i) {
    const glm::ivec2 at = first + along * i;
    run = std::isnan(pixels.height_of(at)) && std::isnan(pixels.height_of(at + out)) ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return longest;
}

std::vector<glm::ivec2> rim_pixels(const LoadedMosaic& pixels, const Window& piece) {
  constexpr std::array<glm::ivec2, 4> steps{{{-1, 0}, {0, -1}, {1, 0}, {0, 1}}};
  std::vector<glm::ivec2> rim;
  for (int y = piece.y; y < piece.y + piece.height; ++y) {
    for (int x = piece.x; x < piece.x + piece.width; ++x) {
      if (!std::isnan(pixels.height_of({x, y}))) continue;
      for (const glm::ivec2 step : steps) {
        if (!std::isnan(pixels.height_of(glm::ivec2(x, y) + step)))
          rim.push_back(glm::ivec2(x, y) + step);
      }
    }
  }
  return rim;
}

}  // namespace

SampledSources::SampledSources(const SourceStack& stack, const RepairedSources& meshes,
                               const SampleView& view)
    : stack_(stack), run_(view.run) {
  const bool is_current = !stack.request().as_first_method;
  for (const StackedSource& stacked : stack.sources()) {
    SampledSource& source = sources_.emplace_back(SampledSource{&stacked});
    if (stacked.raster) {
      source.placed = &*stacked.raster;
      source.smooth = is_current && view.lattice &&
                      view.lattice->spacing.x < 0.75 * source.placed->mosaic().longest_side();
    } else {
      source.top_surface = place_top_surface(stack, stacked, meshes.at(sources_.size() - 1), view);
      source.placed = source.top_surface.get();
    }
    source.has_apron = is_current && stack.on_globe() && !stacked.settings.options.fill_distance;
  }
  for (size_t rank = 0; rank < sources_.size(); ++rank) settle_surroundings(rank);
}

void SampledSources::settle_surroundings(size_t rank) {
  SampledSource& source = sources_[rank];
  const PlacedMosaic& placed = *source.placed;
  const bool joins = !stack_.request().as_first_method && sources_.size() > 1;
  for (size_t lower = rank + 1; lower < sources_.size() && joins; ++lower) {
    if (shared_part(placed.reach(), sources_[lower].placed->reach(), placed.wraps()).empty())
      continue;
    source.has_ground_beneath = true;
    // One that fades into the ground beneath meets it already.
    if (placed.blend_pixels() == 0)
      source.widest_join = std::max(source.widest_join, sources_[lower].stacked->join_width());
  }
  const double pixel = placed.mosaic().longest_side();
  const double shelf = source.apron_shelf();
  const double apron = source.has_apron ? shelf + std::max(shelf, longest_apron) : 0;
  source.influence = distance_margin * std::max(apron, source.widest_join);
  source.fingerprint =
      fmt::format("{} {} {} {} {} {} {} {}", placed.fingerprint(), source.stacked->fingerprint,
                  joins ? source.stacked->bound : 0, source.smooth, joins,
                  source.has_ground_beneath, source.widest_join, source.influence);
  if (!joins && !source.has_apron) return;
  const double reach = 2 * std::max(source.influence, (placed.fill_distance() + 2) * pixel);
  source.rim_margin = static_cast<int>(std::min<double>(reach / pixel, farthest_fill));
  source.rims = std::make_unique<Rims>(
      placed.wanted_windows(source.rim_margin), placed.mosaic().anchor(), reach,
      [this, rank](const Window& piece) { return survey_piece(rank, piece); });
}

std::vector<SampledSources::Turn> SampledSources::turns_near(size_t rank, const Box2& box) const {
  const PlacedMosaic& placed = *sources_[rank].placed;
  std::vector<Turn> turns;
  for (const double shift : turns_of_longitude(placed.wraps())) {
    const Box2 moved = shifted_east(box, shift);
    if (!placed.reach().intersects(moved)) continue;
    Turn turn{shift};
    Box2 reach;
    for (const Footprint& footprint : placed.footprints()) {
      if (!footprint.reach.intersects(moved)) continue;
      turn.footprints.push_back(&footprint);
      reach.add(footprint.reach);
    }
    if (turn.footprints.empty()) continue;
    turn.window = placed.window_of(moved.intersection(reach));
    // Every box that a footprint reaches has the turn, so that neighbours agree along their border.
    if (turn.window.empty()) turn.window = {-rim_piece_pixels, -rim_piece_pixels, 1, 1};
    turns.push_back(std::move(turn));
  }
  return turns;
}

double SampledSources::distance_to(size_t rank, const Box2& box) const {
  const SampledSource& source = sources_[rank];
  const bool in_degrees = source.placed->wraps();
  double nearest = INFINITY;
  if (source.influence == 0 || source.placed->footprints().empty() ||
      metres_between(box, source.placed->reach(), in_degrees) > source.influence) {
    return nearest;
  }
  for (const Footprint& footprint : source.placed->footprints())
    nearest = std::min(nearest, metres_between(box, footprint.centres, in_degrees));
  return nearest <= source.influence ? nearest : INFINITY;
}

Coverage SampledSources::coverage(const Box2& box, size_t first_rank) const {
  Coverage coverage;
  for (size_t rank = first_rank; rank < sources_.size(); ++rank) {
    const PlacedMosaic& placed = *sources_[rank].placed;
    for (const double shift : turns_of_longitude(placed.wraps())) {
      const Box2 moved = shifted_east(box, shift);
      if (!placed.reach().intersects(moved)) continue;
      for (const Footprint& footprint : placed.footprints()) {
        if (!footprint.reach.intersects(moved)) continue;
        const double pixel = footprint.pixel;
        coverage.finest_pixel =
            coverage.finest_pixel > 0 ? std::min(coverage.finest_pixel, pixel) : pixel;
        const Box2 part = footprint.centres.grown(pixel / 2).intersection(moved);
        if (!part.empty()) coverage.pixels += part.size().x * part.size().y / (pixel * pixel);
      }
    }
  }
  return coverage;
}

LoadedMosaic SampledSources::load_pixels(size_t rank, const Window& window, double shift,
                                         const std::shared_ptr<Reach>& reach) const {
  const SampledSource& source = sources_[rank];
  LoadedMosaic::Setup setup{shift, 2 * source.placed->usual_pixel(), source.smooth};
  if (source.has_ground_beneath && source.stacked->raster) {
    setup.beneath = [this, rank, reach](std::span<const glm::dvec2> positions) {
      std::vector<float> heights;
      heights.reserve(positions.size());
      for (const HeightSample& sample : beneath(rank, positions, reach))
        heights.push_back(sample.measured() ? sample.height : NAN);
      return heights;
    };
  }
  return {*source.placed, window, std::move(setup)};
}

LoadedGround SampledSources::load(const Box2& box, size_t first_rank,
                                  std::shared_ptr<Reach> reach) const {
  auto ground =
      std::make_unique<LoadedGround::State>(LoadedGround::State{this, box, std::move(reach)});
  for (size_t rank = first_rank; rank < sources_.size(); ++rank) {
    LoadedLayer layer{&sources_[rank], static_cast<int16_t>(rank)};
    for (const Turn& turn : turns_near(rank, box))
      layer.turns.push_back(load_pixels(rank, turn.window, turn.shift, ground->reach));
    if (!layer.turns.empty() || std::isfinite(distance_to(rank, box)))
      ground->layers.push_back(std::move(layer));
  }
  return LoadedGround(std::move(ground));
}

std::vector<HeightSample> SampledSources::beneath(size_t rank,
                                                  std::span<const glm::dvec2> positions,
                                                  const std::shared_ptr<Reach>& reach) const {
  widen(*reach, Reach::near);
  Box2 box;
  for (const glm::dvec2 position : positions) {
    if (!std::isnan(position.x)) box.add(position);
  }
  std::vector<HeightSample> samples(positions.size());
  if (box.empty()) return samples;
  if (positions.size() > 1 && coverage(box, rank + 1).pixels > most_loaded_pixels) {
    const size_t half = positions.size() / 2;
    samples = beneath(rank, positions.first(half), reach);
    std::ranges::copy(beneath(rank, positions.subspan(half), reach), std::back_inserter(samples));
    return samples;
  }
  const LoadedGround ground = load(box, rank + 1, reach);
  for (size_t i = 0; i < positions.size(); ++i) {
    if (!std::isnan(positions[i].x)) samples[i] = ground.from_data_at(positions[i]);
  }
  widen(*reach, ground.reach());
  return samples;
}

PieceRim SampledSources::survey_piece(size_t rank, const Window& piece) const {
  check_cancelled(run_);
  const SampledSource& source = sources_[rank];
  const auto reach = std::make_shared<Reach>(Reach::near);
  const LoadedMosaic pixels = load_pixels(rank, piece, 0, reach);
  PieceRim rim{.reach = *reach};
  if (!pixels.has_voids()) return rim;
  const glm::ivec2 first(piece.x, piece.y);
  const int last = rim_piece_pixels - 1;
  rim.crossings = {void_crossing(pixels, first, {0, 1}, {-1, 0}),
                   void_crossing(pixels, first, {1, 0}, {0, -1}),
                   void_crossing(pixels, first + glm::ivec2(last, 0), {0, 1}, {1, 0}),
                   void_crossing(pixels, first + glm::ivec2(0, last), {1, 0}, {0, 1})};

  std::vector<glm::dvec2> positions;
  for (const glm::ivec2 pixel : rim_pixels(pixels, piece)) {
    const glm::dvec2 position = pixels.position_of(pixel);
    if (std::isnan(position.x)) continue;
    const glm::i64vec2 on_grid(source.placed->mosaic().anchor() + glm::dvec2(pixel));
    rim.points.push_back({in_space(position), glm::uvec2(on_grid), pixels.height_of(pixel)});
    positions.push_back(position);
  }
  if (source.widest_join > 0) {
    const std::vector<HeightSample> ground = beneath(rank, positions, reach);
    for (size_t i = 0; i < ground.size(); ++i)
      rim.points[i].lift = rim.points[i].height * ground[i].weight - ground[i].height;
  }
  rim.reach = *reach;
  return rim;
}

glm::dvec3 SampledSources::in_space(glm::dvec2 position) const {
  if (!stack_.on_globe()) return {position, 0};
  // Both names of the antimeridian must give the very same place.
  const glm::dvec2 angles =
      glm::radians(glm::dvec2(position.x == 180 ? -180 : position.x, position.y));
  const double across = std::cos(angles.y);
  return globe::equatorial_radius *
         glm::dvec3(across * std::cos(angles.x), across * std::sin(angles.x), std::sin(angles.y));
}

double SampledSources::lowest_ground() const {
  constexpr int side = 1024;
  double lowest = INFINITY;
  for (size_t rank = 0; rank < sources_.size(); ++rank) {
    if (const std::optional<FaceMeasures>& faces = sources_[rank].stacked->faces) {
      lowest = std::min(lowest, faces->bounds.low.z);
      continue;
    }
    for (const Window& window : sources_[rank].placed->wanted_windows(0)) {
      for (int y = window.y; y < window.y + window.height; y += side) {
        for (int x = window.x; x < window.x + window.width; x += side) {
          check_cancelled(run_);
          const Window part = Window{x, y, side, side}.intersection(window);
          const LoadedMosaic pixels(*sources_[rank].placed, part, {});
          for (int i = 0; i < part.width * part.height; ++i)
            lowest = std::fmin(lowest, pixels.height_of({x + i % part.width, y + i / part.width}));
        }
      }
    }
  }
  if (!std::isfinite(lowest)) {
    fail("{}: there is no valid height in the area. Check --nodata and --bounds.",
         stack_.sources().front().files.front().path);
  }
  return lowest;
}

double SampledSources::outside_height(glm::dvec2 position, Reach& reach) const {
  const std::optional<double>& given = stack_.options().outside_height;
  if (given || stack_.on_globe())
    return given.value_or(0) + (stack_.sea() ? stack_.sea()->undulation(LonLat(position)) : 0);
  widen(reach, Reach::all);
  if (std::isnan(lowest_ground_.load())) {
    const std::scoped_lock lock(mutex_);
    if (std::isnan(lowest_ground_.load())) lowest_ground_ = lowest_ground();
  }
  return lowest_ground_;
}

}  // namespace talus
