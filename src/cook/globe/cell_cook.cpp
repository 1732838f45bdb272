#include "cook/globe/cell_cook.h"

#include <algorithm>
#include <limits>

#include "cook/globe/level_settings.h"
#include "core/fail.h"
#include "core/progress.h"
#include "formats/tile_angles.h"

namespace talus::globe {
namespace {

/// Past these, tiles are far smaller than a pixel and still do not hold the bound.
constexpr int most_levels_in_cell = 13;
constexpr int most_tiles_in_cell = 30000;

double pixels_across(const RasterStack& stack, int level, const Box2& box) {
  const double pixel = stack.coverage(box).finest_pixel;
  return pixel > 0 ? tile_degrees(level) / pixel : 0;
}

Border border_of(const CellInputs& inputs, const LoadedRasters& ground, TileKey key, Side side) {
  const Box2 line = side_line(key, side);
  const double pixels = pixels_across(inputs.stack, key.level, line);
  return trace_border(ground, key.level, line,
                      border_tolerance(key.level, pixels, inputs.max_error));
}

/// The sides of ancestors that start at a corner of `cell` and are traced from the ground.
std::vector<std::pair<TileKey, Side>> ancestor_sides(const RasterStack& stack, TileKey cell) {
  std::vector<std::pair<TileKey, Side>> sides;
  for (const Side side : all_sides) {
    for (TileKey key = cell; key.level > 0 && key.quadrant() == quadrants_along(side)[0];) {
      key = key.parent();
      if (!fits_in_cell(stack, key.level, side_line(key, side))) break;
      sides.emplace_back(key, side);
    }
  }
  return sides;
}

/// The valid pixel centres, and a sparse grid of points wherever the ground is filled.
SampleField gather_samples(const LoadedRasters& ground, const Box2& box, double pixels,
                           CellInputs const& inputs, Counts& counts) {
  const double scale = field_span / box.size().x;
  const auto to_field = [scale](double offset) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): what would round wrongly is clamped to zero
    return std::min(std::max(static_cast<int32_t>(offset * scale + 0.5), 0), field_span);
  };
  std::vector<FieldSample> samples;
  samples.reserve(static_cast<size_t>(std::min(inputs.stack.coverage(box).pixels * 1.05,
                                               2 * cell_pixels * cell_pixels)) +
                  8192);
  std::vector<int32_t> xs;
  std::vector<int32_t> ys;
  ground.visit_pixels([&, low = box.low](const PixelRun& run) {
    // These loops are kept separate so that they vectorise.
    xs.resize(run.x.size());
    ys.resize(run.x.size());
    for (size_t i = 0; i < xs.size(); ++i) xs[i] = to_field(run.x[i] - low.x);
    for (size_t i = 0; i < ys.size(); ++i) ys[i] = to_field(run.y[i] - low.y);
    const size_t first = samples.size();
    samples.resize(first + xs.size());
    for (size_t i = 0; i < xs.size(); ++i) samples[first + i] = {xs[i], ys[i], run.height[i]};
  });
  if (!samples.empty()) cells_with_data.add(counts);

  if (pixels > 0 && ground.has_gaps()) {
    void_pixels_filled.add(counts, ground.void_count());
    constexpr int across = 64;
    const glm::dvec2 spacing = box.size() / double{across};
    const Grid<HeightSample> filled =
        ground.resample(box.low + spacing / 2.0, spacing, across, across);
    for (int y = 0; y < across; ++y) {
      for (int x = 0; x < across; ++x) {
        if (filled(x, y).measured) continue;
        samples.push_back({to_field((x + 0.5) * spacing.x), to_field((y + 0.5) * spacing.y),
                           filled(x, y).height});
      }
    }
  }
  const double columns = std::min(pixels, 4 * std::sqrt(static_cast<double>(samples.size())));
  // The samples are clamped to the cell, which can move them by their error once more.
  return {samples, static_cast<int>(std::max(columns, pixels > 0 ? 64.0 : 1.0)),
          2 * ground.position_error() * scale};
}

/// Refines to `tolerance`, unless it becomes clear on the way that the tile would grow too large.
bool refine_to_leaf(TileMesher& tile, double reached, double tolerance) {
  GreedyMesher& mesher = tile.mesher();
  // So few samples make a small tile, even if every one of them is needed.
  if (tile.sample_count() <= most_leaf_vertices)
    return mesher.refine(tolerance, 5 * most_leaf_vertices);
  while (reached > tolerance) {
    // On real ground, halving the error more than doubles the vertices.
    const double expected =
        static_cast<double>(mesher.vertex_count()) * std::min(reached / tolerance, 8.0);
    if (expected > most_leaf_vertices) return false;
    reached = reached > 4 * tolerance ? reached / 3 : tolerance;
    if (!mesher.refine(reached, most_leaf_vertices)) return false;
  }
  return true;
}

class CellCook {
 public:
  CellCook(const CellInputs& inputs, TileKey cell, const TileSink& store, Counts& counts)
      : inputs_(inputs),
        cell_(cell),
        box_(tile_box(root(), cell)),
        pixels_(pixels_across(inputs.stack, cell.level, box_)),
        ground_(inputs.stack.load(box_)),
        field_(gather_samples(ground_, box_, pixels_, inputs, counts)),
        water_(inputs.water.in(box_, ground_)),
        store_(store),
        counts_(counts) {}

  CookedCell cook() {
    NodeSummary summary;
    summary.borders = borders_of(cell_);
    auto [tile, is_leaf, samples] = mesh(cell_, {}, summary.borders, {});
    summary.error = tile.entry.error;
    if (is_leaf && may_merge_upwards(tile.entry)) {
      summary.held_back = std::move(tile);
    } else {
      store_(tile);
    }
    if (!is_leaf) cook_children(cell_, {}, samples);
    return {std::move(summary), ground_.filled()};
  }

 private:
  struct Meshed {
    CookedTile tile;
    bool is_leaf = false;
    /// The samples that its children should start from, in the field's order.
    std::vector<int32_t> samples;
  };

  Borders borders_of(TileKey key) {
    Borders borders;
    for (const Side side : all_sides) {
      // Each inner border is asked for twice: once as an east or north side, then from beyond it.
      const bool far_side = side == Side::east || side == Side::north;
      const TileKey beyond{key.level, key.x + int{side == Side::east},
                           key.y + int{side == Side::north}};
      Border& border = borders[static_cast<size_t>(side)];
      if (auto known = traced_.extract({beyond, runs_north(side)})) {
        border = std::move(known.mapped());
      } else {
        border = border_of(inputs_, ground_, key, side);
        if (far_side) traced_[{beyond, runs_north(side)}] = border;
      }
    }
    return borders;
  }

  void cook_children(TileKey parent, FieldSquare square, std::span<const int32_t> seeds) {
    tiles_ += 4;
    if (parent.level >= std::min(cell_.level + most_levels_in_cell, TileKey::max_level) ||
        tiles_ > most_tiles_in_cell) {
      const glm::dvec2 where = tile_box(root(), parent).centre();
      fail(
          "{}: an error of {} m cannot be held near longitude {:.6f}, latitude {:.6f}: the ground "
          "is too "
          "steep there for a tile's 15-bit coordinates. Choose a larger --max-error, or pass "
          "--nodata if a "
          "marker value is being read as a height.",
          inputs_.name, inputs_.max_error, where.x, where.y);
    }
    for (int quadrant = 0; quadrant < 4; ++quadrant) {
      check_cancelled(inputs_.run);
      const TileKey key = parent.child(quadrant);
      const auto [tile, is_leaf, samples] =
          mesh(key, square.quarter(quadrant), borders_of(key), seeds);
      store_(tile);
      if (!is_leaf) cook_children(key, square.quarter(quadrant), samples);
    }
  }

  Meshed mesh(TileKey key, FieldSquare square, const Borders& borders,
              std::span<const int32_t> seeds) {
    const Box2 box = tile_box(root(), key);
    const glm::dvec2 step = box.size() / double{tile_span};
    const auto position = [&](int u, int v) { return box.low + step * glm::dvec2(u, v); };
    TileMesher tile(key, field_, square, borders,
                    [&](int u, int v) { return ground_.at(position(u, v)).height; });
    GreedyMesher& mesher = tile.mesher();
    mesher.add_samples(seeds);

    std::vector<uint8_t> mask = water_.mask(box);
    const double max_error = inputs_.max_error;
    // A shore needs tiles fine enough for the mask's 256 texels to show the source's pixels.
    const bool shows_shore = mask.size() <= 1 || pixels_ <= 256 << (key.level - cell_.level);
    const bool may_be_leaf =
        shows_shore && tile.border_error() <= max_error && mesher.height_step() <= max_error;

    // Refining cannot get under the height step, however hard it tries.
    const double coarse = std::max(level_tolerance(key.level), mesher.height_step());
    mesher.refine(coarse, std::numeric_limits<size_t>::max());
    double error = mesher.error();
    bool is_leaf = may_be_leaf && error <= max_error;
    const size_t coarse_samples = mesher.samples_used().size();
    QuantizedTin tin;
    if (!is_leaf && may_be_leaf) {
      const GreedyMesher before = mesher;
      is_leaf = refine_to_leaf(tile, error, std::min(max_error, coarse));
      if (is_leaf) error = mesher.error();
      tin = is_leaf ? mesher.tin() : before.tin();
    } else {
      tin = mesher.tin();
    }
    if (error > level_tolerance(key.level)) tiles_beyond_level_error.add(counts_);

    const TileAngles longitudes(box.low.x, box.high.x);
    const TileAngles latitudes(box.low.y, box.high.y);
    const auto normal_at = [&](int u, int v) {
      return ground_normal(ground_.gradient(position(u, v)), longitudes[u], latitudes[v]);
    };
    std::vector<int32_t> samples = mesher.samples_used();
    samples.resize(is_leaf ? 0 : coarse_samples);
    std::ranges::sort(samples);
    return {tile.finish(std::move(tin), error, normal_at, std::move(mask)), is_leaf,
            std::move(samples)};
  }

  const CellInputs& inputs_;
  TileKey cell_;
  Box2 box_;
  double pixels_;
  LoadedRasters ground_;
  SampleField field_;
  CellWater water_;
  const TileSink& store_;
  Counts& counts_;
  /// Borders by the tile east or north of them, and whether they run north.
  std::map<std::pair<TileKey, bool>, Border> traced_;
  int tiles_ = 0;
};

}  // namespace

bool fits_in_cell(const RasterStack& stack, int level, const Box2& box) {
  return pixels_across(stack, level, box) <= cell_pixels || level >= TileKey::max_level - 2;
}

std::string cell_sources(const CellInputs& inputs, TileKey cell, Fill fill) {
  const Box2 box = tile_box(root(), cell);
  std::string text = inputs.stack.fingerprint(box, fill);
  for (const auto& [ancestor, side] : ancestor_sides(inputs.stack, cell)) {
    text += fmt::format("{} {}\n{}", ancestor.level, static_cast<int>(side),
                        inputs.stack.fingerprint(side_line(ancestor, side), fill));
  }
  return text;
}

CookedCell cook_cell(const CellInputs& inputs, TileKey cell, const TileSink& store,
                     Counts& counts) {
  CookedCell cooked = CellCook(inputs, cell, store, counts).cook();
  for (const auto& [ancestor, side] : ancestor_sides(inputs.stack, cell)) {
    const LoadedRasters ground = inputs.stack.load(side_line(ancestor, side));
    cooked.summary.ancestor_borders[{ancestor.level, side}] =
        border_of(inputs, ground, ancestor, side);
    cooked.filled = cooked.filled || ground.filled();
  }
  return cooked;
}

}  // namespace talus::globe
