#include "paint/images/overlay_image.h"

#include <gdal.h>

#include <algorithm>
#include <cstring>
#include <glm/geometric.hpp>
#include <mutex>

#include "core/fail.h"
#include "inputs/crs/crs.h"
#include "inputs/files/dataset_recording.h"
#include "inputs/files/side_files.h"
#include "inputs/gdal/gdal_session.h"
#include "sources/raster/raster_file.h"

namespace talus {
namespace {

/// Samples between those that are reprojected exactly.
constexpr int image_knot_step = 16;
/// The most pixels that are averaged along a sample's side; finer images are read more thinly.
constexpr int image_taps = 4;

double bilinear_byte(const Grid<uint8_t>& bytes, glm::dvec2 at) {
  const glm::ivec2 last(bytes.width() - 1, bytes.height() - 1);
  at = glm::clamp(at, glm::dvec2(0), glm::dvec2(last));
  const glm::ivec2 low(at);
  const glm::ivec2 high = glm::min(low + 1, last);
  const glm::dvec2 t = at - glm::dvec2(low);
  const double upper = bytes(low.x, low.y) + t.x * (bytes(high.x, low.y) - bytes(low.x, low.y));
  const double lower = bytes(low.x, high.y) + t.x * (bytes(high.x, high.y) - bytes(low.x, high.y));
  return upper + t.y * (lower - upper);
}

}  // namespace

struct OverlayImage::State {
  /// Where the samples of a window lie in the image, whose pixel centres are whole numbers.
  struct Footprint {
    Grid<glm::dvec2> knots;
    /// The window's first sample, counted from the first knot.
    glm::ivec2 offset{0};
    glm::ivec2 size{0};
    /// The pixels that are needed, all inside the image.
    Window pixels;
  };

  State() = default;
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (dataset != nullptr) GDALClose(dataset);
  }

  [[nodiscard]] Footprint footprint(const SampleWindow& window) const;
  [[nodiscard]] Grid<int32_t> read_band(int band, const Window& pixels) const;
  [[nodiscard]] Grid<uint8_t> read_channel(int channel, const Window& pixels) const;
  void resample(const Footprint& footprint, const Grid<uint8_t>& bytes,
                std::span<uint8_t> samples) const;

  std::string path;
  GDALDatasetH dataset = nullptr;
  int bands = 0;
  GDALDataType type = GDT_Byte;
  std::vector<std::array<int, 4>> palette;
  bool georeferenced = false;
  /// After `place`, of the thinned image.
  PixelGrid grid;
  Reprojection to_image{"", ""};
  /// The file's pixels along the side of one that is read.
  int thinning = 1;
  /// Where a sample looks, in knots from its centre.
  std::vector<glm::dvec2> taps;
};

OverlayImage::OverlayImage(const std::string& path, const std::string& crs, Content content)
    : state_(std::make_unique<State>()) {
  const GdalSession session;
  State& image = *state_;
  image.path = path;
  image.dataset = open_recorded(path, GDAL_OF_RASTER);
  if (image.dataset == nullptr) fail("{}: cannot be read as an image: {}.", path, session.error());
  image.bands = GDALGetRasterCount(image.dataset);
  if (image.bands == 0) fail("{}: has no band of pixels.", path);
  if (content == Content::classes && image.bands > 2) {
    fail("{}: has {} bands, but land cover is one band of class numbers. For colours, use blend.",
         path, image.bands);
  }
  GDALRasterBandH first = GDALGetRasterBand(image.dataset, 1);
  image.type = GDALGetRasterDataType(first);
  if (content == Content::colours && image.type != GDT_Byte && image.type != GDT_UInt16) {
    fail("{}: its pixels are {}. Save the blend image with 8 or 16 bits a channel.", path,
         GDALGetDataTypeName(image.type));
  }
  GDALColorTableH table = GDALGetRasterColorTable(first);
  for (int i = 0; table != nullptr && i < GDALGetColorEntryCount(table); ++i) {
    const GDALColorEntry& entry = *GDALGetColorEntry(table, i);
    image.palette.push_back({entry.c1, entry.c2, entry.c3, entry.c4});
  }

  const std::optional<std::array<double, 6>> placed = geo_transform_of(image.dataset, path);
  const std::array<double, 6> transform = placed.value_or(std::array<double, 6>{});
  image.georeferenced = placed.has_value();
  image.grid.width = GDALGetRasterXSize(image.dataset);
  image.grid.height = GDALGetRasterYSize(image.dataset);
  image.grid.steps = {transform[1], transform[4], transform[2], transform[5]};
  image.grid.origin = glm::dvec2(transform[0], transform[3]) + image.grid.steps * glm::dvec2(0.5);
  image.grid.crs = crs.empty() ? GDALGetProjectionRef(image.dataset) : crs;
  if (image.georeferenced && glm::determinant(image.grid.steps) == 0) {
    fail("{}: its pixels have no size on the ground. Mend its georeferencing.", path);
  }
}

OverlayImage::OverlayImage(OverlayImage&&) noexcept = default;
OverlayImage& OverlayImage::operator=(OverlayImage&&) noexcept = default;
OverlayImage::~OverlayImage() = default;

void OverlayImage::place(const SampleWindow& terrain, const std::string& terrain_crs,
                         Summary& summary) {
  State& image = *state_;
  PixelGrid& grid = image.grid;
  if (!image.georeferenced) {
    const glm::dvec2 span = terrain.spacing * glm::dvec2(terrain.size - 1);
    const glm::dvec2 pixel = span / glm::max(glm::dvec2(grid.width, grid.height) - 1.0, 0.4);
    grid.origin = terrain.position({0, terrain.size.y - 1});
    grid.steps = {pixel.x, 0, 0, -pixel.y};
    summary.note(image.path + " has no georeferencing, so it was stretched over the terrain.");
  } else if (grid.crs.empty() != terrain_crs.empty()) {
    summary.note(image.path + " was taken to be in the terrain's coordinates: one has no CRS.");
  } else {
    image.to_image = Reprojection(terrain_crs, grid.crs);
  }

  const auto pixel_of = [&](glm::ivec2 sample) {
    return grid.to_pixel(image.to_image.apply(terrain.position(sample)));
  };
  const glm::ivec2 middle = terrain.size / 2;
  double ratio = std::max(glm::distance(pixel_of(middle), pixel_of(middle + glm::ivec2(1, 0))),
                          glm::distance(pixel_of(middle), pixel_of(middle + glm::ivec2(0, 1))));
  if (!std::isfinite(ratio)) ratio = 1;
  while (ratio > image_taps && std::min(grid.width, grid.height) > 1) {
    ratio /= 2;
    image.thinning *= 2;
    grid.origin += grid.steps * glm::dvec2(0.5);
    grid.steps *= 2;
    grid.width /= 2;
    grid.height /= 2;
  }
  const double across = std::clamp(std::round(ratio), 1.0, double{image_taps});
  for (int y = 0; y < across; ++y) {
    for (int x = 0; x < across; ++x) {
      image.taps.push_back(((glm::dvec2(x, y) + 0.5) / across - 0.5) / double{image_knot_step});
    }
  }
}

OverlayImage::State::Footprint OverlayImage::State::footprint(const SampleWindow& window) const {
  Footprint result;
  result.offset = window.first & (image_knot_step - 1);
  result.size = window.size;
  const glm::ivec2 count = (result.offset + window.size - 1) / image_knot_step + 2;
  result.knots = Grid<glm::dvec2>(count.x, count.y);
  for (int y = 0; y < count.y; ++y) {
    for (int x = 0; x < count.x; ++x) {
      result.knots(x, y) = window.position(glm::ivec2(x, y) * image_knot_step - result.offset);
    }
  }
  to_image.apply(result.knots.values());
  Box2 bounds;
  for (glm::dvec2& knot : result.knots.values()) {
    knot = grid.to_pixel(knot);
    if (std::isfinite(knot.x + knot.y)) bounds.add(knot);
  }
  bounds = bounds.grown(image_taps + 2).intersection({{0, 0}, {grid.width, grid.height}});
  if (!bounds.empty()) {
    const glm::ivec2 low(bounds.low);
    const glm::ivec2 size = glm::ivec2(bounds.high) - low;
    result.pixels = {low.x, low.y, size.x, size.y};
  }
  if (int64_t{result.pixels.width} * result.pixels.height > (1 << 26)) {
    fail("{}: its grid is too distorted here. Warp it to the terrain's CRS first.", path);
  }
  return result;
}

Grid<int32_t> OverlayImage::State::read_band(int band, const Window& pixels) const {
  Grid<int32_t> values(pixels.width, pixels.height);
  const GdalSession session;
  // One lock for all images, since GDAL lets two VRTs share a file that both refer to.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (GDALRasterIO(GDALGetRasterBand(dataset, band), GF_Read, pixels.x * thinning,
                   pixels.y * thinning, pixels.width * thinning, pixels.height * thinning,
                   values.values().data(), pixels.width, pixels.height, GDT_Int32, 0,
                   0) != CE_None) {
    fail("{}: cannot read its pixels: {}.", path, session.error());
  }
  return values;
}

Grid<uint8_t> OverlayImage::State::read_channel(int channel, const Window& pixels) const {
  Grid<uint8_t> bytes(pixels.width, pixels.height);
  // Grey stands for all three colours, and a missing alpha channel paints nothing.
  int band = bands >= 3 ? channel + 1 : 1;
  if (bands < 3 && channel == 3 && palette.empty()) band = 2;
  if (band > bands) return bytes;
  const int shift = type == GDT_UInt16 ? 8 : 0;
  std::ranges::transform(read_band(band, pixels).values(), bytes.values().begin(), [&](int value) {
    if (palette.empty()) return static_cast<uint8_t>(value >> shift);
    return static_cast<uint8_t>(palette[std::min<size_t>(value, palette.size() - 1)][channel]);
  });
  return bytes;
}

void OverlayImage::State::resample(const Footprint& footprint, const Grid<uint8_t>& bytes,
                                   std::span<uint8_t> samples) const {
  const Box2 inside{{-0.5, -0.5}, {grid.width - 0.5, grid.height - 0.5}};
  const glm::dvec2 corner(footprint.pixels.x, footprint.pixels.y);
  const Grid<glm::dvec2>& knots = footprint.knots;
  const double share = 1 / static_cast<double>(taps.size());
  size_t next = 0;
  for (int y = footprint.offset.y; y < footprint.offset.y + footprint.size.y; ++y) {
    const int row = y / image_knot_step;
    const double north = (y % image_knot_step) / double{image_knot_step};
    for (int x = footprint.offset.x; x < footprint.offset.x + footprint.size.x; ++x) {
      const int column = x / image_knot_step;
      const glm::dvec2 rise = knots(column, row + 1) - knots(column, row);
      const glm::dvec2 west = knots(column, row) + north * rise;
      const glm::dvec2 across =
          glm::mix(knots(column + 1, row), knots(column + 1, row + 1), north) - west;
      const glm::dvec2 centre = west + across * ((x % image_knot_step) / double{image_knot_step});
      double sum = 0;
      for (const glm::dvec2 tap : taps) {
        const glm::dvec2 at = centre + across * tap.x + rise * tap.y;
        if (inside.contains(at)) sum += bilinear_byte(bytes, at - corner);
      }
      samples[next++] = static_cast<uint8_t>(std::lrint(sum * share));
    }
  }
}

void OverlayImage::read_classes(const SampleWindow& window, std::span<const int> classes,
                                std::span<uint8_t> shares) const {
  std::ranges::fill(shares, uint8_t{0});
  const State::Footprint footprint = state_->footprint(window);
  if (footprint.pixels.empty()) return;
  Grid<uint8_t> chosen(footprint.pixels.width, footprint.pixels.height);
  std::ranges::transform(
      state_->read_band(1, footprint.pixels).values(), chosen.values().begin(),
      [&](int value) { return std::ranges::count(classes, value) > 0 ? 255 : 0; });
  if (std::memchr(chosen.values().data(), 255, chosen.values().size()) == nullptr) return;
  state_->resample(footprint, chosen, shares);
}

void OverlayImage::read_colours(const SampleWindow& window,
                                const std::array<std::span<uint8_t>, 5>& channels) const {
  const State::Footprint footprint = state_->footprint(window);
  const Window& pixels = footprint.pixels;
  for (int channel = 0; channel < 5; ++channel) {
    const std::span<uint8_t> samples = channels[static_cast<size_t>(channel)];
    if (pixels.empty()) {
      std::ranges::fill(samples, uint8_t{0});
    } else if (channel < 4) {
      state_->resample(footprint, state_->read_channel(channel, pixels), samples);
    } else {
      state_->resample(footprint, Grid<uint8_t>(pixels.width, pixels.height, 255), samples);
    }
  }
}

}  // namespace talus
