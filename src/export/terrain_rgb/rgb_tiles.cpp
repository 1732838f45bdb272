#include "export/terrain_rgb/rgb_tiles.h"

#include <algorithm>
#include <cmath>
#include <glm/trigonometric.hpp>

#include "core/fail.h"
#include "core/globe.h"
#include "formats/height_tile.h"
#include "formats/tile_name.h"
#include "geometry/fill.h"
#include "inputs/crs/egm96.h"
#include "png/png_writer.h"

namespace talus {
namespace {

constexpr int deepest_zoom = 21;
constexpr uint64_t most_rgb_tiles = 50'000'000;
constexpr double mercator_latitude = 85.0511287798;
constexpr double equator_length = 360 * globe::metres_per_degree;
/// How far, in pixels, the ground is carried into voids and beyond its edge.
constexpr int rgb_fill_distance = 64;
/// PROJ is asked for points at most this many metres apart. Positions between them are
/// interpolated, which is right to about a millimetre.
constexpr double exact_every = 200;

/// The map runs from 0 to 1, east and south.
glm::dvec2 to_map(glm::dvec2 degrees) {
  return {degrees.x / 360 + 0.5,
          0.5 - std::asinh(std::tan(glm::radians(degrees.y))) / (2 * std::numbers::pi)};
}

double latitude_at(double map_y) {
  return glm::degrees(std::atan(std::sinh((0.5 - map_y) * 2 * std::numbers::pi)));
}

/// Metres between the terrain's finest samples. A triangle stands for a few of them.
double finest_spacing(const Terrain& terrain) {
  if (terrain.surface() == Layer::height) {
    const glm::dvec2 spacing =
        heightfield_layout(terrain.table(), terrain.store()->path().string()).spacing;
    return std::min(spacing.x, spacing.y);
  }
  std::vector<float> edges;
  for (const TileEntry& entry : terrain.index()) {
    if (entry.edge > 0 && entry.key.level == terrain.index().back().key.level)
      edges.push_back(entry.edge);
  }
  std::ranges::sort(edges);
  return edges.empty() ? 1 : edges[edges.size() / 2] / 2;
}

int matching_zoom(const Terrain& terrain, const RgbTileset& tileset) {
  const double world = equator_length * std::cos(glm::radians(tileset.bounds.centre().y));
  const double zoom = std::log2(world / tileset.tile_pixels / finest_spacing(terrain));
  return static_cast<int>(std::clamp(std::ceil(zoom - 0.1), 0.0, double{deepest_zoom}));
}

}  // namespace

RgbTiles::RgbTiles(Terrain terrain, const TileExportOptions& options)
    : terrain_(std::move(terrain)),
      from_degrees_(wgs84_crs, terrain_.table().crs),
      base_url_(options.base_url) {
  const TerrainTable& table = terrain_.table();
  const std::string name = terrain_.store()->path().string();
  if (table.frame == Frame::local && table.crs.empty()) {
    fail(
        "{}: has no CRS, so it has no place on a web map. Make it again with --source-crs, or "
        "look at it with `talus view`.",
        name);
  }
  if (options.level > deepest_zoom) {
    fail("--level must be a zoom from 0 to {}, not {}.", deepest_zoom, *options.level);
  }
  // Web maps measure heights from the sea.
  if (table.frame == Frame::globe && table.vertical_datum == ellipsoid_datum) sea_ = egm96(name);
  const Box2 mapped{{-180, -mercator_latitude}, {540, mercator_latitude}};
  Box2 bounds = Reprojection(table.crs, wgs84_crs).apply(table.extent);
  if (bounds.size().x >= 360) bounds = {{-180, bounds.low.y}, {180, bounds.high.y}};
  tileset_ = {options.rgb_encoding,        options.tile_pixels,           0,
              bounds.intersection(mapped), {table.lowest, table.highest}, options.page.attribution};
  if (tileset_.bounds.empty())
    fail("{}: lies beyond 85 degrees of latitude, where web maps end.", name);
  if (sea_) {
    const double lift = sea_->undulation(LonLat(tileset_.bounds.centre()));
    tileset_.heights = {tileset_.heights.low - lift, tileset_.heights.high - lift};
  }
  tileset_.max_zoom = options.level ? *options.level : matching_zoom(terrain_, tileset_);
}

std::pair<glm::ivec2, glm::ivec2> RgbTiles::range(int zoom) const {
  const Box2& bounds = tileset_.bounds;
  const int tiles = 1 << zoom;
  const glm::ivec2 first(to_map({bounds.low.x, bounds.high.y}) * static_cast<double>(tiles));
  const glm::ivec2 end(
      glm::ceil(to_map({bounds.high.x, bounds.low.y}) * static_cast<double>(tiles)));
  return {first, glm::min(end, {first.x + tiles, tiles}) - 1};
}

std::vector<TileKey> RgbTiles::keys() const {
  const auto [first_finest, last_finest] = range(tileset_.max_zoom);
  const glm::dvec2 finest(last_finest - first_finest + 1);
  if (finest.x * finest.y > most_rgb_tiles) {
    fail("{}: zoom {} would have {:.0f} tiles, and the limit is {}. Choose a lower --level.",
         terrain_.store()->path().string(), tileset_.max_zoom, finest.x * finest.y, most_rgb_tiles);
  }
  std::vector<TileKey> all;
  for (int zoom = 0; zoom <= tileset_.max_zoom; ++zoom) {
    const auto [first, last] = range(zoom);
    for (int x = first.x; x <= last.x; ++x) {
      for (int y = first.y; y <= last.y; ++y) all.push_back({zoom, x % (1 << zoom), y});
    }
  }
  return all;
}

Grid<float> RgbTiles::sample(int zoom, glm::ivec2 first, int side) const {
  const double pixels = std::ldexp(tileset_.tile_pixels, zoom);
  const int step = static_cast<int>(std::clamp(exact_every * pixels / equator_length, 1.0, 32.0));
  const Box2 near = tileset_.bounds.grown(2.0 * step * 360 / pixels);

  // The exact points stand on the zoom's own grid, so that neighbouring tiles agree.
  const glm::ivec2 first_knot(glm::floor(glm::dvec2(first) / static_cast<double>(step)));
  Grid<glm::dvec2> knots(side / step + 3, side / step + 3, glm::dvec2(NAN));
  std::vector<glm::dvec2> points;
  std::vector<glm::dvec2*> wanted;
  for (int y = 0; y < knots.height(); ++y) {
    const double latitude =
        latitude_at((static_cast<double>(first_knot.y + y) * step + 0.5) / pixels);
    for (int x = 0; x < knots.width(); ++x) {
      double longitude =
          ((static_cast<double>(first_knot.x + x) * step + 0.5) / pixels - 0.5) * 360;
      if (longitude < near.low.x) longitude += 360;
      if (longitude > near.high.x) longitude -= 360;
      if (!near.contains({longitude, latitude})) continue;
      points.emplace_back(longitude, latitude);
      wanted.push_back(&knots(x, y));
    }
  }
  from_degrees_.apply(points);
  for (size_t i = 0; i < points.size(); ++i) *wanted[i] = points[i];

  Grid<float> heights(side, side);
  std::vector<double> answers(side);
  points.resize(side);
  const glm::ivec2 start = first - first_knot * step;
  for (int y = 0; y < side; ++y) {
    const int row = (start.y + y) / step;
    const double down = static_cast<double>((start.y + y) % step) / step;
    for (int x = 0; x < side; ++x) {
      const int column = (start.x + x) / step;
      points[x] = step == 1
                      ? knots(column, row)
                      : glm::mix(glm::mix(knots(column, row), knots(column, row + 1), down),
                                 glm::mix(knots(column + 1, row), knots(column + 1, row + 1), down),
                                 static_cast<double>((start.x + x) % step) / step);
    }
    terrain_.bilinear_heights(points, answers);
    for (int x = 0; x < side && sea_; ++x) {
      if (!std::isnan(answers[x])) answers[x] -= sea_->undulation(LonLat(points[x]));
    }
    std::ranges::transform(answers, heights.row(y).begin(),
                           [](double height) { return static_cast<float>(height); });
  }
  return heights;
}

Bytes RgbTiles::png(TileKey key) const {
  const int side = tileset_.tile_pixels;
  const glm::ivec2 first = glm::ivec2(key.x, key.y) * side;
  Grid<float> heights = sample(key.level, first, side);
  int margin = 0;
  if (std::ranges::any_of(heights.values(), [](float height) { return std::isnan(height); })) {
    // The encodings have no value for a void.
    margin = rgb_fill_distance;
    heights = sample(key.level, first - margin, side + 2 * margin);
    const Grid<float> weights = fill_voids(heights, first - margin, margin);
    const auto outside =
        static_cast<float>(terrain_.table().frame == Frame::globe ? 0 : tileset_.heights.low);
    std::ranges::transform(
        heights.values(), weights.values(), heights.values().begin(),
        [&](float height, float weight) { return height * weight + outside * (1 - weight); });
  }
  PngWriter image({.size = {side, side}, .pixel = PngPixel::rgb8});
  Bytes row(sizeof(Rgb) * side);
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const Rgb colour = encode_rgb_height(heights(x + margin, y + margin), tileset_.encoding);
      std::memcpy(&row[sizeof colour * x], colour.data(), sizeof colour);
    }
    image.add_row(row);
  }
  return image.take();
}

std::vector<std::string> RgbTiles::names() const {
  std::vector<std::string> all{"tiles.json"};
  for (const TileKey key : keys()) all.push_back(to_string(key) + ".png");
  return all;
}

std::optional<Bytes> RgbTiles::read(std::string_view name) const {
  if (name == "tiles.json") return bytes_from(tileset_.to_json(base_url_));
  const std::optional<TileKey> key = parse_tile_name(name, ".png");
  if (!key || key->level > tileset_.max_zoom || key->x >= 1 << key->level) return std::nullopt;
  const auto [first, last] = range(key->level);
  const int x = key->x < first.x ? key->x + (1 << key->level) : key->x;
  if (x > last.x || key->y < first.y || key->y > last.y) return std::nullopt;
  return png(*key);
}

}  // namespace talus
