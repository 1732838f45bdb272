#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/bytes.h"
#include "sources/raster/raster_file.h"
#include "sources/raster/void_markers.h"

namespace talus {

/// A file's bytes, wherever GDAL can reach it. Safe to use from several threads.
class SourceBytes {
 public:
  /// Throws an Error that names the file.
  explicit SourceBytes(std::string path);

  [[nodiscard]] static bool exists(const std::string& path);
  [[nodiscard]] uint64_t size() const { return size_; }

  /// Holds the file open, for one thread.
  class Reader {
   public:
    explicit Reader(const SourceBytes& file);
    /// Throws an Error that names the file if it ends too soon.
    void read(uint64_t offset, std::span<uint8_t> bytes) const;

   private:
    std::string path_;
    std::shared_ptr<void> handle_;
  };

  [[nodiscard]] Bytes read(uint64_t offset, size_t count) const;

 private:
  std::string path_;
  uint64_t size_ = 0;
};

/// A side file as UTF-8, with U+FFFD for bytes that do not decode. Empty if it is over 16 MiB.
[[nodiscard]] std::string side_text(const std::string& path, const SourceOptions& options);

/// What the kinds of heightmap share: the options that turn stored values into heights.
class HeightmapFile : public RasterFile {
 public:
  [[nodiscard]] const PixelGrid& grid() const final { return grid_; }
  [[nodiscard]] std::string format() const final { return format_; }
  [[nodiscard]] Grid<float> read(const Window& window) const final;
  [[nodiscard]] std::optional<Shades> shades() const final { return shades_; }
  void report(Summary& summary) const final { markers_.report(path_, summary); }

 protected:
  /// Without `shades` the stored values are metres.
  HeightmapFile(std::string path, PixelGrid grid, std::string format, std::optional<Shades> shades,
                const SourceOptions& options);

  [[nodiscard]] const std::string& path() const { return path_; }

  /// The stored values in `window`, row 0 south.
  [[nodiscard]] virtual Grid<float> read_stored(const Window& window) const = 0;

 private:
  std::string path_;
  PixelGrid grid_;
  std::string format_;
  std::optional<Shades> shades_;
  float nodata_;
  HeightScale scale_;
  VoidMarkers markers_;
};

/// `options` with `black_white` folded into its scale and offset.
[[nodiscard]] SourceOptions with_white_at(double white, SourceOptions options);

/// The grid of a file that does not say where it lies: its south-west sample is the origin.
[[nodiscard]] PixelGrid unplaced_grid(const std::string& path, int64_t width, int64_t height,
                                      const SourceOptions& options, Summary& summary);

[[nodiscard]] std::unique_ptr<RasterFile> open_raw_heightmap(const std::string& path,
                                                             const SourceOptions& options,
                                                             Summary& summary);
[[nodiscard]] std::unique_ptr<RasterFile> open_exr_heightmap(const std::string& path,
                                                             const SourceOptions& options,
                                                             Summary& summary);
/// Null for an image with no colour.
[[nodiscard]] std::unique_ptr<RasterFile> open_rgb_image(const std::string& path,
                                                         const SourceOptions& options,
                                                         Summary& summary);
/// Null for a folder with no z/x/y images.
[[nodiscard]] std::unique_ptr<RasterFile> open_rgb_tiles(const std::string& folder,
                                                         const SourceOptions& options,
                                                         Summary& summary);

}  // namespace talus
