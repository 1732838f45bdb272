#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "core/fail.h"
#include "inputs/downloads/tile_names.h"
#include "sources/raster_set/raster_set.h"

namespace talus {
namespace {

using TilePlaces = std::vector<glm::ivec2>;

class MovedRaster final : public RasterFile {
 public:
  MovedRaster(std::shared_ptr<const RasterFile> file, glm::dvec2 pixels)
      : file_(std::move(file)), grid_(file_->grid()) {
    grid_.origin = grid_.steps * pixels;
  }

  [[nodiscard]] const PixelGrid& grid() const override { return grid_; }
  [[nodiscard]] std::string format() const override { return file_->format(); }
  [[nodiscard]] Grid<float> read(const Window& window) const override {
    return file_->read(window);
  }
  [[nodiscard]] std::vector<RasterPart> parts() const override { return file_->parts(); }
  [[nodiscard]] std::optional<Shades> shades() const override { return file_->shades(); }
  void report(Summary& summary) const override { file_->report(summary); }

 private:
  std::shared_ptr<const RasterFile> file_;
  PixelGrid grid_;
};

glm::ivec2 size_of_tile(const OpenedRaster& tile) {
  return {tile.file->grid().width, tile.file->grid().height};
}

/// Mean differences of height between neighbouring samples.
struct SeamFit {
  /// From one tile's edge to the next one's.
  double across = 0;
  /// From a tile's edge to the line inside it.
  double inside = 0;
};

/// Programs differ in which way rows count and in whether tiles share an edge, so the heights along
/// the seams must tell.
class Seams {
 public:
  explicit Seams(std::span<OpenedRaster* const> tiles) : tiles_(tiles) {}

  SeamFit fit_of(const TilePlaces& places) {
    constexpr size_t most_tiles = 16;
    std::map<std::pair<int, int>, size_t> at;
    for (size_t i = 0; i < places.size(); ++i) at[{places[i].x, places[i].y}] = i;
    SeamFit fit;
    double count = 0;
    for (size_t i = 0; i < places.size(); i += (places.size() + most_tiles - 1) / most_tiles) {
      for (const int axis : {0, 1}) {
        for (const int way : {-1, 1}) {
          glm::ivec2 place = places[i];
          place[axis] += way;
          const auto next = at.find({place.x, place.y});
          if (next == at.end()) continue;
          const Rim& own = rim(i, axis, way);
          const Rim& other = rim(next->second, axis, -way);
          if (own.edge.size() != other.edge.size()) return {INFINITY, 0};
          for (size_t k = 0; k < own.edge.size(); ++k) {
            if (std::isnan(own.edge[k] + other.edge[k] + own.inner[k])) continue;
            fit.across += std::abs(own.edge[k] - other.edge[k]);
            fit.inside += std::abs(own.edge[k] - own.inner[k]);
            ++count;
          }
        }
      }
    }
    return {fit.across / std::max(count, 1.0), fit.inside / std::max(count, 1.0)};
  }

 private:
  struct Rim {
    std::vector<float> edge;
    std::vector<float> inner;
  };

  const Rim& rim(size_t tile, int axis, int way) {
    const auto [found, is_new] = rims_.try_emplace({tile, axis, way});
    if (!is_new) return found->second;
    const glm::ivec2 size = size_of_tile(*tiles_[tile]);
    const auto line = [&](int inwards) {
      const int at = std::clamp(way < 0 ? inwards : size[axis] - 1 - inwards, 0, size[axis] - 1);
      const Grid<float> heights =
          tiles_[tile]->file->read(axis == 0 ? Window{at, 0, 1, size.y} : Window{0, at, size.x, 1});
      return std::vector(heights.values().begin(), heights.values().end());
    };
    return found->second = {line(0), line(1)};
  }

  std::span<OpenedRaster* const> tiles_;
  std::map<std::tuple<size_t, int, int>, Rim> rims_;
};

glm::ivec2 last_place(const TilePlaces& places) {
  glm::ivec2 last(0);
  for (const glm::ivec2& place : places) last = glm::max(last, place);
  return last;
}

/// What the numbers may mean, the usual first.
std::vector<TilePlaces> readings_of(const NumberedTiles& tiles) {
  const glm::ivec2 last = last_place(tiles.places);
  std::vector<TilePlaces> readings(tiles.is_labelled ? 2 : 4);
  for (const glm::ivec2& place : tiles.places) {
    const glm::ivec2 numbers(place.x, last.y - place.y);
    readings[0].push_back(place);
    readings[1].push_back(numbers);
    if (tiles.is_labelled) continue;
    readings[2].emplace_back(numbers.y, last.x - numbers.x);
    readings[3].emplace_back(numbers.y, numbers.x);
  }
  return readings;
}

/// Where each column or row of tiles starts. One that is missing is as wide as the widest.
std::map<int, double> starts_along(int axis, std::span<OpenedRaster* const> tiles,
                                   const TilePlaces& places, int overlap) {
  std::map<int, int> sides;
  int widest = 0;
  for (size_t i = 0; i < tiles.size(); ++i) {
    const int side = size_of_tile(*tiles[i])[axis] - overlap;
    if (sides.try_emplace(places[i][axis], side).first->second != side) {
      fail(
          "{}: is a tile of a heightmap by its name, but its size differs from the others' in its "
          "{}.",
          tiles[i]->source->path, axis == 0 ? "column" : "row");
    }
    widest = std::max(widest, side);
  }
  std::map<int, double> starts;
  double end = 0;
  int next = 0;
  for (const auto& [number, side] : sides) {
    starts[number] = end + static_cast<double>(number - next) * widest;
    end = starts[number] + side;
    next = number + 1;
  }
  return starts;
}

void lay_out_set(const NumberedTiles& names, std::span<OpenedRaster* const> tiles,
                 Summary& summary) {
  Seams seams(tiles);
  const std::vector<TilePlaces> readings = readings_of(names);
  size_t best = 0;
  SeamFit fit = seams.fit_of(readings[0]);
  for (size_t i = 1; i < readings.size(); ++i) {
    const SeamFit other = seams.fit_of(readings[i]);
    if (other.across < fit.across / 2) std::tie(best, fit) = std::pair(i, other);
  }
  // Bare numbers may as well be dates or versions.
  if (!names.is_labelled && !(fit.across < 3 * fit.inside)) return;

  const bool is_level = fit.across == 0 && fit.inside == 0;
  const bool shares_edges =
      is_level ? size_of_tile(*tiles.front()).x % 2 == 1 : fit.across < fit.inside / 4;
  const TilePlaces& places = readings[best];
  const auto columns = starts_along(0, tiles, places, shares_edges ? 1 : 0);
  const auto rows = starts_along(1, tiles, places, shares_edges ? 1 : 0);
  for (size_t i = 0; i < tiles.size(); ++i) {
    const glm::dvec2 start(columns.at(places[i].x), rows.at(places[i].y));
    tiles[i]->file = std::make_shared<MovedRaster>(tiles[i]->file, start);
  }
  const glm::ivec2 count = last_place(places) + 1;
  summary.note(fmt::format(
      "{} and {} more are one heightmap of {} x {} tiles, which {}. It is in column {} from the "
      "west and row {} from the north.",
      tiles.front()->source->path, tiles.size() - 1, count.x, count.y,
      shares_edges ? "share their edges" : "lie side by side", places[0].x + 1,
      count.y - places[0].y));
}

}  // namespace

void lay_out_tiles(std::span<OpenedRaster> rasters, Summary& summary) {
  std::vector<OpenedRaster*> unplaced;
  std::vector<std::string> paths;
  for (OpenedRaster& raster : rasters) {
    if (!lies_at_origin(raster.file->grid())) continue;
    unplaced.push_back(&raster);
    paths.push_back(raster.source->path);
  }
  for (const NumberedTiles& names : numbered_tiles(paths)) {
    std::vector<OpenedRaster*> tiles;
    for (const size_t file : names.files) tiles.push_back(unplaced[file]);
    lay_out_set(names, tiles, summary);
  }
}

}  // namespace talus
