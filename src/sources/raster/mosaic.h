#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sources/raster/raster_file.h"
#include "sources/raster/raster_fingerprint.h"

namespace talus {

/// Files whose pixels lie on one grid, read as a single raster. Where they overlap, the first valid
/// height counts. Safe to use from several threads.
class Mosaic {
 public:
  struct Member {
    SourceFile source;
    std::shared_ptr<const RasterFile> file;
    /// Its pixels in the mosaic's grid.
    Window window;
    std::shared_ptr<const RasterFingerprint> fingerprint;
    /// In its place for a reading that reached farther. Null if none can.
    std::shared_ptr<const RasterFingerprint> wide_fingerprint = nullptr;

    /// Changes when its pixels in `part` of the mosaic may have, if reading them had this reach.
    [[nodiscard]] std::string fingerprint_in(const Window& part, Reach reach) const;
  };

  Mosaic(PixelGrid grid, std::vector<Member> members);

  /// The smallest grid that holds every member.
  [[nodiscard]] const PixelGrid& grid() const { return grid_; }
  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  /// The bounds of the pixel centres, in the mosaic's own CRS.
  [[nodiscard]] Box2 extent() const;
  /// The size of a pixel on the ground near the middle, in metres along a row and a column.
  [[nodiscard]] glm::dvec2 pixel_metres() const { return pixel_metres_; }
  [[nodiscard]] double shortest_side() const { return std::min(pixel_metres_.x, pixel_metres_.y); }
  [[nodiscard]] double longest_side() const { return std::max(pixel_metres_.x, pixel_metres_.y); }
  /// The first file's path.
  [[nodiscard]] const std::string& name() const { return members_.front().source.path; }

  /// Pixel (0, 0) lies at `grid().steps * (anchor() + phase())`, to a millionth of a pixel. The
  /// anchor is whole. Counting from the CRS's origin lets a file join or leave the mosaic without
  /// changing any result far from it.
  [[nodiscard]] glm::dvec2 anchor() const { return anchor_; }
  [[nodiscard]] glm::dvec2 phase() const { return phase_; }

  /// In pixels: how far, at most, the files in `window` truly lie from there.
  [[nodiscard]] double misalignment(const Window& window) const;

  /// Heights in metres, NaN for voids. The window may reach beyond the grid.
  [[nodiscard]] Grid<float> read(const Window& window) const;
  /// As RasterFile::read_reaching.
  [[nodiscard]] Grid<float> read(const Window& window, Reach& reach) const;

 private:
  PixelGrid grid_;
  std::vector<Member> members_;
  glm::dvec2 pixel_metres_;
  glm::dvec2 anchor_{0};
  glm::dvec2 phase_{0};
};

/// Opens the raster files among `files`, each with its own settings over `options`, and
/// groups them. The finest come first.
[[nodiscard]] std::vector<Mosaic> open_mosaics(std::span<const SourceFile> files,
                                               const SourceOptions& options, Summary& summary);

}  // namespace talus
