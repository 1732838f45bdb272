#include "imagery/drawing/layer_drawing.h"

#include <array>
#include <cmath>
#include <glm/geometric.hpp>

#include "core/fail.h"
#include "imagery/drawing/resample.h"

namespace talus::imaging {
namespace {

constexpr size_t most_decoded_tiles = 96;

/// A rectangle of one level's tiles as one picture. Its columns may go on round the globe.
class LevelPixels final : public PixelSource {
 public:
  LevelPixels(const LayerDrawing& drawing, int level, glm::ivec2 first, glm::ivec2 tiles)
      : drawing_(drawing), level_(level), first_(first), tiles_(tiles) {}

  [[nodiscard]] glm::ivec2 size() const override { return tiles_ * imagery_tile_pixels; }

  [[nodiscard]] Picture read(const Window& window) const override {
    constexpr int side = imagery_tile_pixels;
    Picture pixels(window.width, window.height, glm::u8vec4(0));
    for_each_piece(window, side, [&](const Window& piece) {
      const glm::ivec2 place(piece.x / side, piece.y / side);
      const TileKey key{level_, (first_.x + place.x) & ((1 << level_) - 1), first_.y + place.y};
      if (const auto tile = drawing_.tile(with_rows_reversed(key)))
        copy_overlap(*tile, {place.x * side, place.y * side, side, side}, pixels, window);
    });
    return pixels;
  }

 private:
  const LayerDrawing& drawing_;
  int level_;
  glm::ivec2 first_;
  glm::ivec2 tiles_;
};

}  // namespace

LayerDrawing::LayerDrawing(const std::shared_ptr<const TileStore>& store)
    : name_(store->name()),
      layer_(Imagery::open(store).value()),
      grid_(ImageryGrid::of(store->table())) {}

LightImage LayerDrawing::draw(const Canvas& canvas, const Window& part,
                              const Warp::Map& to_terrain) const {
  LightImage image(canvas.size.x, canvas.size.y, Light(0));
  if (part.empty()) return image;
  const auto to_map = [&](std::span<glm::dvec2> points) {
    for (glm::dvec2& point : points) point = canvas.position(point);
    if (to_terrain) to_terrain(points);
    for (glm::dvec2& point : points) point = grid_.to_map(point);
  };
  const glm::dvec2 middle(part.x + part.width / 2.0, part.y + part.height / 2.0);
  std::array probe{middle, middle + glm::dvec2(0.25, 0), middle + glm::dvec2(0, 0.25)};
  to_map(probe);
  const double pixel =
      4 * std::min(glm::distance(probe[0], probe[1]), glm::distance(probe[0], probe[2]));
  if (!std::isnormal(pixel)) return image;
  const auto level = static_cast<int>(std::clamp<double>(
      std::ceil(-std::log2(pixel * imagery_tile_pixels) - 0.05), 0, layer_.finest_level()));

  // Only the tiles round the part, since a whole level has more pixels than an int can count.
  const double count = std::ldexp(1.0, level);
  constexpr double reach = 1 << 20;
  const double most_columns = grid_.is_mercator ? 2 * count : count;
  const Box2 tiles =
      Box2{glm::floor(probe[0] * count), glm::floor(probe[0] * count)}.grown(reach).intersection(
          {{count - most_columns, 0}, {most_columns, count}});
  if (!(tiles.low.x < tiles.high.x && tiles.low.y < tiles.high.y)) return image;
  const auto to_source = [&](std::span<glm::dvec2> points) {
    to_map(points);
    for (glm::dvec2& point : points)
      point = (point * count - tiles.low) * static_cast<double>(imagery_tile_pixels);
  };
  draw_behind(LevelPixels(*this, level, tiles.low, tiles.size()), to_source, part, image);
  return image;
}

std::shared_ptr<const Picture> LayerDrawing::tile(TileKey key) const {
  const std::optional<TileKey> stored = layer_.tile_showing(key);
  if (!stored) return nullptr;
  std::unique_lock lock(mutex_);
  std::shared_ptr<const Picture> pixels;
  const auto found = std::ranges::find(decoded_, key, &decltype(decoded_)::value_type::first);
  if (found != decoded_.end()) {
    pixels = found->second;
    decoded_.erase(found);
  } else {
    lock.unlock();
    pixels = std::make_shared<Picture>(*stored == key ? decode(key) : enlarge(*stored, key));
    lock.lock();
  }
  decoded_.emplace_front(key, pixels);
  if (decoded_.size() > most_decoded_tiles) decoded_.pop_back();
  return pixels;
}

Picture LayerDrawing::decode(TileKey key) const {
  const Bytes file = layer_.read(key).value_or(Bytes());
  try {
    Picture pixels = decode_picture(file, imagery_tile_pixels);
    if (pixels.width() != imagery_tile_pixels || pixels.height() != imagery_tile_pixels)
      fail("it has {} x {} pixels", pixels.width(), pixels.height());
    return pixels;
  } catch (const Error& error) {
    fail("{}: imagery tile {}: {}. The archive is damaged; run `talus imagery` again.", name_,
         to_string(key), error.what());
  }
}

Picture LayerDrawing::enlarge(TileKey coarser, TileKey key) const {
  const Canvas from = Canvas::of_tile(grid_, coarser);
  const Canvas to = Canvas::of_tile(grid_, key);
  const auto to_coarser = [&](std::span<glm::dvec2> points) {
    for (glm::dvec2& point : points)
      point = (to.corner - from.corner + point * to.step) / from.step;
  };
  LightImage image(to.size.x, to.size.y, Light(0));
  const std::shared_ptr<const Picture> pixels = tile(coarser);
  draw_behind(HeldPixels(*pixels), to_coarser, {0, 0, to.size.x, to.size.y}, image);
  return to_picture(image);
}

}  // namespace talus::imaging
