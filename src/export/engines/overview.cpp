#include "export/engines/overview.h"

#include <array>
#include <cmath>
#include <glm/geometric.hpp>

#include "export/engines/row_files.h"

namespace talus {
namespace {

constexpr int longest_overview_side = 2048;

/// Green through tan to white, in linear colour, for `part` from 0 to 1.
glm::vec3 height_tint(float part) {
  constexpr glm::vec3 low(0.12F, 0.25F, 0.08F);
  constexpr glm::vec3 middle(0.42F, 0.33F, 0.18F);
  constexpr glm::vec3 high(0.8F);
  return part < 0.6F ? glm::mix(low, middle, part / 0.6F)
                     : glm::mix(middle, high, (part - 0.6F) / 0.4F);
}

uint8_t to_display_byte(float linear) {
  constexpr int steps = 4095;
  static const auto table = [] {
    std::array<uint8_t, steps + 1> bytes{};
    for (int i = 0; i <= steps; ++i) {
      bytes[i] = std::lround(255 * std::pow(static_cast<double>(i) / steps, 1 / 2.2));
    }
    return bytes;
  }();
  return table[static_cast<int>(std::clamp(linear, 0.0F, 1.0F) * steps)];
}

}  // namespace

Overview::Overview(const HeightfieldLayout& grid, std::vector<Material> layers)
    : grid_(grid),
      layers_(std::move(layers)),
      stride_((std::max(grid.size.x, grid.size.y) - 1) / longest_overview_side + 1),
      pixels_((grid.size.x - 1) / stride_ + 1, (grid.size.y - 1) / stride_ + 1) {}

void Overview::add_rows(const SampleBlock& block, int rows) {
  const int end = std::min(block.rect.first.y + rows, grid_.size.y);
  for (int y = block.rect.first.y; y < end; y = (y / stride_ + 1) * stride_) {
    add_square_row(block, y, std::min((y / stride_ + 1) * stride_, end));
  }
}

void Overview::add_square_row(const SampleBlock& block, int first_row, int end_row) {
  const int width = grid_.size.x;
  const std::span<Pixel> pixels = pixels_.row(first_row / stride_);
  // Sums down the columns first, which vectorises, and then across each pixel.
  const auto sum = [&](const auto& grid, auto zero, auto add) {
    std::vector columns(width, zero);
    for (int y = first_row; y < end_row; ++y) {
      std::transform(columns.begin(), columns.end(), block.from(grid, 0, y), columns.begin(),
                     std::plus<>());
    }
    for (int x = 0; x < width; x += stride_) {
      auto total = +zero;
      for (int i = x; i < std::min(x + stride_, width); ++i) total += columns[i];
      add(pixels[x / stride_], static_cast<float>(total));
    }
  };
  sum(block.heights, 0.0F, [](Pixel& pixel, float total) { pixel.height += total; });
  sum(block.gaps, uint16_t{0}, [](Pixel& pixel, float total) { pixel.gaps += total; });
  for (size_t layer = 0; layer < layers_.size(); ++layer) {
    const glm::vec3 colour(layers_[layer].colour / 255.0);
    sum(block.weights[layer], uint16_t{0},
        [&](Pixel& pixel, float total) { pixel.colour += colour * total; });
  }
  for (int x = 0; x < width; x += stride_) {
    pixels[x / stride_].samples +=
        static_cast<float>(std::min(stride_, width - x) * (end_row - first_row));
  }
}

float Overview::height_at(int x, int y) const {
  return pixels_(x, y).height / pixels_(x, y).samples;
}

float Overview::light_at(int x, int y) const {
  constexpr glm::vec3 to_sun(-0.5F, 0.5F, 0.7071F);
  const glm::ivec2 low = glm::max(glm::ivec2(x, y) - 1, 0);
  const glm::ivec2 high(std::min(x + 1, pixels_.width() - 1),
                        std::min(y + 1, pixels_.height() - 1));
  const glm::vec2 run(glm::dvec2(glm::max(high - low, 1) * stride_) * grid_.spacing);
  const glm::vec3 normal((height_at(low.x, y) - height_at(high.x, y)) / run.x,
                         (height_at(x, low.y) - height_at(x, high.y)) / run.y, 1);
  return 0.2F + 1.13F * std::max(glm::dot(glm::normalize(normal), to_sun), 0.0F);
}

void Overview::write(const std::filesystem::path& png) const {
  float lowest = INFINITY;
  float highest = -INFINITY;
  for (const Pixel& pixel : pixels_.values()) {
    lowest = std::min(lowest, pixel.height / pixel.samples);
    highest = std::max(highest, pixel.height / pixel.samples);
  }
  const auto file = open_row_file(png, RowFormat::png_rgba8, {pixels_.width(), pixels_.height()});
  Bytes row;
  for (int y = pixels_.height() - 1; y >= 0; --y) {
    row.clear();
    for (int x = 0; x < pixels_.width(); ++x) {
      const Pixel& pixel = pixels_(x, y);
      const glm::vec3 colour =
          light_at(x, y) *
          (layers_.empty() ? height_tint((height_at(x, y) - lowest) / (highest - lowest + 1e-3F))
                           : pixel.colour / pixel.samples);
      for (int channel = 0; channel < 3; ++channel) row.push_back(to_display_byte(colour[channel]));
      row.push_back(2 * pixel.gaps > pixel.samples ? 0 : 255);
    }
    file->add_row(row);
  }
  file->flush();
}

}  // namespace talus
