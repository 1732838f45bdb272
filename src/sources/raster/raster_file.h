#pragma once

#include <glm/mat2x2.hpp>
#include <glm/matrix.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/reach.h"
#include "geometry/rasterise/creases.h"
#include "sources/catalogue.h"
#include "talus/core/grid.h"
#include "talus/sources/source_options.h"

namespace talus {

/// Where a raster's pixels lie. Pixel coordinates are whole numbers at pixel centres.
struct PixelGrid {
  int width = 0;
  int height = 0;
  /// The centre of pixel (0, 0), in the CRS.
  glm::dvec2 origin{0};
  /// The steps to the next column and to the next row. Row 0 is the southern one unless the grid is
  /// turned.
  glm::dmat2 steps{1};
  /// With its vertical part. Empty for none, and then positions are metres.
  std::string crs;

  [[nodiscard]] glm::dvec2 to_crs(glm::dvec2 pixel) const { return origin + steps * pixel; }
  [[nodiscard]] glm::dvec2 to_pixel(glm::dvec2 position) const {
    return glm::inverse(steps) * (position - origin);
  }
};

/// A rectangle of pixels.
struct Window {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  [[nodiscard]] bool empty() const { return width <= 0 || height <= 0; }
  [[nodiscard]] Window grown(int by) const {
    return {x - by, y - by, width + 2 * by, height + 2 * by};
  }
  [[nodiscard]] Window intersection(const Window& other) const {
    const glm::ivec2 low = glm::max(glm::ivec2(x, y), glm::ivec2(other.x, other.y));
    const glm::ivec2 end = glm::min(glm::ivec2(x + width, y + height),
                                    glm::ivec2(other.x + other.width, other.y + other.height));
    return {low.x, low.y, end.x - low.x, end.y - low.y};
  }
  bool operator==(const Window&) const = default;
};

/// A file that gives a raster its pixels in one window.
struct RasterPart {
  std::string path;
  Window window;
};

/// Stored values that run from black to white, with nothing in the file to say what they mean.
struct Shades {
  double white = 1;
  bool is_float = false;
  /// Whether the file says where it lies.
  bool is_placed = false;
};

/// One file of heights. Safe to use from several threads.
class RasterFile {
 public:
  RasterFile() = default;
  RasterFile(const RasterFile&) = delete;
  RasterFile& operator=(const RasterFile&) = delete;
  virtual ~RasterFile() = default;

  [[nodiscard]] virtual const PixelGrid& grid() const = 0;
  /// As in "GTiff, Int16".
  [[nodiscard]] virtual std::string format() const = 0;
  /// The heights in `window`, which lies inside the grid: in metres, with every scale and offset
  /// applied, and NaN for voids. Throws an Error that names the file.
  [[nodiscard]] virtual Grid<float> read(const Window& window) const = 0;
  /// The same for heights that may depend on what lies round the window, which widens `reach`.
  [[nodiscard]] virtual Grid<float> read_reaching(const Window& window, Reach& /*reach*/) const {
    return read(window);
  }
  /// For a mesh's top surface: what its samples miss, as pixel coordinates and metres. The points
  /// reach one pixel east and north of the window.
  [[nodiscard]] virtual MissedPoints missed_points(const Window& /*window*/) const { return {}; }
  /// The files that opening it did not record as inputs, since each is read only where it lies.
  [[nodiscard]] virtual std::vector<RasterPart> parts() const { return {}; }
  /// Nothing if the file declares a scale, or is of a kind that holds metres.
  [[nodiscard]] virtual std::optional<Shades> shades() const { return std::nullopt; }
  /// Adds what was found only while reading.
  virtual void report(Summary& /*summary*/) const {}
};

/// Opens a raster of any kind, and notes what had to be assumed. Throws an Error that names the
/// file, the cause and the option that helps.
[[nodiscard]] std::unique_ptr<RasterFile> open_raster(const SourceFile& file,
                                                      const SourceOptions& options,
                                                      Summary& summary);

}  // namespace talus
