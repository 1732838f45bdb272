#include "classify/tiled_points.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/rounding.h"

namespace talus {
namespace {

// A spilled x or y is millimetres from its tile's corner, with half of the point's number in the
// bits beneath them.
constexpr int number_bits = 10;
constexpr int number_mask = (1 << number_bits) - 1;
constexpr double millimetres = 1000;
constexpr int tile_millimetres = BareEarth::tile_side * 1000;
constexpr LatticeRect whole_tile{glm::ivec2(0), glm::ivec2(tile_millimetres << number_bits)};
static_assert(TiledPoints::Part::most_points == 1 << 2 * number_bits);

glm::dvec2 corner_of_tile(TiledPoints::Tile tile) {
  return glm::dvec2(tile.first, tile.second) * double{BareEarth::tile_side};
}

void unpack_positions(std::span<const glm::ivec3> packed, glm::dvec2 corner,
                      std::vector<glm::dvec3>& metres) {
  metres.resize(packed.size());
  std::ranges::transform(packed, metres.begin(), [corner](glm::ivec3 point) {
    return glm::dvec3(point.x >> number_bits, point.y >> number_bits, point.z) / millimetres +
           glm::dvec3(corner, 0);
  });
}

}  // namespace

void TiledPoints::Part::add(const glm::dvec3& metres, uint64_t number) {
  if (!(std::abs(metres.x) < 1e9 && std::abs(metres.y) < 1e9 && std::abs(metres.z) < 1e6)) return;
  const glm::dvec2 in_tiles =
      (glm::dvec2(metres) + 0.5 / millimetres) / double{BareEarth::tile_side};
  const Tile tile{floor_int(in_tiles.x), floor_int(in_tiles.y)};
  if (last_points_ == nullptr || tile != last_tile_) {
    last_tile_ = tile;
    last_points_ = &tiles_[tile];
  }
  const glm::ivec2 place((in_tiles - glm::dvec2(tile.first, tile.second)) *
                         double{tile_millimetres});
  const auto rank = static_cast<int>(number - first_);
  last_points_->emplace_back(place.x << number_bits | (rank & number_mask),
                             place.y << number_bits | rank >> number_bits,
                             nearest_int(metres.z * millimetres));
}

void TiledPoints::add(Part part) {
  for (auto& [tile, points] : part.tiles_) {
    const size_t count = points.size();
    Run run{part.first_, spill_.write(std::move(points))};
    const std::scoped_lock lock(mutex_);
    runs_[tile].push_back(std::move(run));
    size_ += count;
  }
}

std::vector<TiledPoints::Tile> TiledPoints::tiles() const {
  std::vector<Tile> tiles;
  for (const auto& [tile, runs] : runs_) tiles.push_back(tile);
  // In a strip four tiles wide, the filter still holds what it read for the row before.
  std::ranges::sort(tiles, {},
                    [](Tile tile) { return std::tuple(tile.first >> 2, tile.second, tile.first); });
  return tiles;
}

void TiledPoints::visit(const Box2& box, const std::function<void(BareEarth::Batch)>& visit) const {
  const glm::ivec2 first(glm::floor(box.low / double{BareEarth::tile_side}));
  const glm::ivec2 last(glm::floor(box.high / double{BareEarth::tile_side}));
  std::vector<glm::dvec3> metres;
  for (Tile tile{first.x, first.y}; tile.second <= last.y; ++tile.second) {
    for (tile.first = first.x; tile.first <= last.x; ++tile.first) {
      const auto found = runs_.find(tile);
      if (found == runs_.end()) continue;
      const glm::dvec2 corner = corner_of_tile(tile);
      const auto packed = [&](glm::dvec2 place) {
        return glm::ivec2(glm::clamp((place - corner) * millimetres, 0.0, double{tile_millimetres}))
               << number_bits;
      };
      const LatticeRect rect{packed(box.low), packed(box.high) | number_mask};
      for (const Run& run : found->second) {
        spill_.read(run.points, rect, [&](std::span<const glm::ivec3> points) {
          unpack_positions(points, corner, metres);
          visit(metres);
        });
      }
    }
  }
}

void TiledPoints::visit_share(Tile tile, size_t share, size_t shares,
                              const NumberedVisitor& visit) const {
  const std::vector<Run>& runs = runs_.at(tile);
  std::vector<glm::dvec3> metres;
  std::vector<uint64_t> numbers;
  for (size_t i = share; i < runs.size(); i += shares) {
    spill_.read(runs[i].points, whole_tile, [&](std::span<const glm::ivec3> points) {
      unpack_positions(points, corner_of_tile(tile), metres);
      numbers.resize(points.size());
      std::ranges::transform(points, numbers.begin(), [first = runs[i].first](glm::ivec3 point) {
        return first + ((point.x & number_mask) | (point.y & number_mask) << number_bits);
      });
      visit(metres, numbers);
    });
  }
}

}  // namespace talus
