#include "geometry/bare_earth/bare_earth.h"

#include <algorithm>
#include <atomic>
#include <utility>
#include <vector>

#include "core/rounding.h"
#include "geometry/bare_earth/blocks.h"
#include "geometry/bare_earth/ground_model.h"
#include "geometry/bare_earth/ground_points.h"
#include "geometry/bare_earth/hillside.h"
#include "geometry/bare_earth/nearby.h"
#include "geometry/bare_earth/recent_squares.h"
#include "geometry/bare_earth/roofs.h"

namespace talus {

using bare_earth::BlockWindow;
using bare_earth::GroundModel;
using bare_earth::PointBlock;
using bare_earth::SquareRange;

namespace {

/// Points that follow each other and lie in one tile.
struct RunInTile {
  glm::ivec2 tile;
  size_t first;
  size_t end;
};

std::vector<RunInTile> runs_by_tile(BareEarth::Batch points) {
  std::vector<RunInTile> runs;
  for (size_t i = 0; i < points.size(); ++i) {
    if (!bare_earth::is_usable(points[i])) continue;
    const glm::dvec2 place = glm::dvec2(points[i]) / double{BareEarth::tile_side};
    const glm::ivec2 tile(floor_int(place.x), floor_int(place.y));
    if (runs.empty() || runs.back().tile != tile || runs.back().end != i)
      runs.push_back({tile, i, i});
    ++runs.back().end;
  }
  std::ranges::stable_sort(runs, {},
                           [](const RunInTile& run) { return std::pair(run.tile.y, run.tile.x); });
  return runs;
}

}  // namespace

struct BareEarth::State {
  static constexpr int tile_blocks = tile_side / PointBlock::side;
  /// The blocks around a tile in which wide roofs are followed, and those for the rare long one.
  static constexpr int margin_blocks = 2;
  static constexpr int wide_margin_blocks = 4;
  static_assert(wide_margin_blocks * PointBlock::side >= bare_earth::longest_roof + 16);
  /// The metres around a tile that every other step sees.
  static constexpr int margin = 64;

  /// Counts a thread while it works, so that there is room for the tile that each is on. A block
  /// takes 135 kB and a model 4 MB.
  class Caller {
   public:
    explicit Caller(State& state) : state_(state) {
      const size_t count = ++state.callers;
      state.blocks.make_room(256 + 32 * count);
      state.models.make_room(10 + 2 * count);
    }
    Caller(const Caller&) = delete;
    Caller& operator=(const Caller&) = delete;
    ~Caller() { --state_.callers; }

   private:
    State& state_;
  };

  explicit State(Points source) : points(std::move(source)) {}

  using HeldBlocks = std::vector<std::shared_ptr<const PointBlock>>;

  /// The window is valid while `held` is.
  BlockWindow blocks_around(glm::ivec2 tile, int around, HeldBlocks& held) {
    const int side = tile_blocks + 2 * around;
    const auto place = [&](int i) {
      return tile * tile_blocks - around + glm::ivec2(i % side, i / side);
    };
    const auto reader = [&](int i) {
      return [&, i] { return PointBlock(points, place(i) * PointBlock::side); };
    };
    BlockWindow window(side, side);
    for (int i = 0; i < side * side; ++i) blocks.prepare(place(i), reader(i));
    for (int i = 0; i < side * side; ++i)
      window.values()[i] = held.emplace_back(blocks.get(place(i), reader(i))).get();
    return window;
  }

  GroundModel model_of(glm::ivec2 tile) {
    HeldBlocks held;
    const BlockWindow window = blocks_around(tile, margin_blocks, held);
    const glm::ivec2 start(margin_blocks * PointBlock::side);
    const SquareRange own = occupied_part(window, SquareRange{start, start + tile_side}.grown(1));
    if (own.empty()) return {};
    const SquareRange seen = occupied_part(window, own.grown(margin));
    const bare_earth::LowPoints low = points_of(window, seen, bare_earth::search_radius);
    const glm::ivec2 corner = seen.low - bare_earth::search_radius;
    bare_earth::WideRoofs roofs = wide_roofs(window, low, corner);
    if (roofs.needs_wider_window) {
      roofs = wide_roofs(blocks_around(tile, wide_margin_blocks, held), low,
                         corner + (wide_margin_blocks - margin_blocks) * PointBlock::side);
    }
    const bare_earth::Marks ground = find_ground_points(
        low, hillside_gradients(window, range_of(low).moved(corner)), roofs.marks);
    return {low, ground, tile * tile_side - start + corner, own.moved(-corner)};
  }

  Points points;
  std::atomic<size_t> callers = 0;
  bare_earth::RecentSquares<PointBlock> blocks;
  bare_earth::RecentSquares<GroundModel> models;
};

BareEarth::BareEarth(Points points) : state_(std::make_shared<State>(std::move(points))) {}

void BareEarth::find_ground(Batch points, std::span<uint8_t> is_ground) const {
  const State::Caller caller(*state_);
  std::ranges::fill(is_ground, 0);
  // Tile by tile, so that no order of the points makes a model twice.
  for (const auto& [tile, first, end] : runs_by_tile(points)) {
    const std::shared_ptr<const GroundModel> model =
        state_->models.get(tile, [this, place = tile] { return state_->model_of(place); });
    for (size_t i = first; i < end; ++i)
      is_ground[i] = static_cast<uint8_t>(model->is_ground(points[i]));
  }
}

}  // namespace talus
