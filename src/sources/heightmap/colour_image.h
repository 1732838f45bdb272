#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "inputs/gdal/gdal_session.h"
#include "sources/raster/raster_file.h"

namespace talus {

using Rgba = std::array<uint8_t, 4>;

/// An image file, open for one thread.
class ColourImage {
 public:
  explicit ColourImage(std::string path);

  void record() const;
  [[nodiscard]] glm::ivec2 size() const;
  [[nodiscard]] bool has_colour() const;
  /// Where the file says it lies, if it does.
  [[nodiscard]] std::optional<PixelGrid> declared_grid() const;
  /// The window and the result have row 0 at the bottom.
  [[nodiscard]] Grid<Rgba> read(const Window& window) const;

 private:
  GdalSession session_;
  std::string path_;
  std::shared_ptr<void> dataset_;
};

}  // namespace talus
