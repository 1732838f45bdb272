#include "sources/heightmap/heightmap_file.h"

#include <cpl_vsi.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/fail.h"
#include "inputs/files/recording.h"

namespace talus {

SourceBytes::SourceBytes(std::string path) : path_(std::move(path)) {
  record_file(path_);
  VSIStatBufL status;
  if (VSIStatL(path_.c_str(), &status) != 0) fail("{}: there is no such file.", path_);
  size_ = status.st_size;
}

bool SourceBytes::exists(const std::string& path) {
  record_file(path);
  VSIStatBufL status;
  return VSIStatL(path.c_str(), &status) == 0;
}

SourceBytes::Reader::Reader(const SourceBytes& file) : path_(file.path_) {
  VSILFILE* handle = VSIFOpenL(path_.c_str(), "rb");
  if (handle == nullptr) fail("{}: cannot open it. Check its permissions.", path_);
  handle_ = std::shared_ptr<VSILFILE>(handle, VSIFCloseL);
}

void SourceBytes::Reader::read(uint64_t offset, std::span<uint8_t> bytes) const {
  auto* handle = static_cast<VSILFILE*>(handle_.get());
  if (VSIFSeekL(handle, offset, SEEK_SET) != 0 ||
      VSIFReadL(bytes.data(), 1, bytes.size(), handle) != bytes.size()) {
    fail("{}: the file ends before byte {}. It may be cut short.", path_, offset + bytes.size());
  }
}

Bytes SourceBytes::read(uint64_t offset, size_t count) const {
  Bytes bytes(count);
  Reader(*this).read(offset, bytes);
  return bytes;
}

SourceOptions with_white_at(double white, SourceOptions options) {
  if (const std::optional<glm::dvec2> heights = std::exchange(options.heightmap.black_white, {})) {
    options.z_offset += heights->x * options.z_scale;
    options.z_scale *= (heights->y - heights->x) / white;
  }
  return options;
}

HeightmapFile::HeightmapFile(PixelGrid grid, std::string format, std::optional<double> white,
                             const SourceOptions& options)
    : grid_(std::move(grid)),
      format_(std::move(format)),
      nodata_(static_cast<float>(options.nodata.value_or(NAN))) {
  const SourceOptions scaled = white ? with_white_at(*white, options) : options;
  scale_ = scaled.z_scale;
  offset_ = scaled.z_offset;
  if (!options.crs.empty()) grid_.crs = options.crs;
}

Grid<float> HeightmapFile::read(const Window& window) const {
  Grid<float> heights = read_stored(window);
  for (float& value : heights.values()) {
    // Writers mark voids with the largest float, too.
    const bool valid = value != nodata_ && std::abs(value) < 1e30F;
    value = valid ? static_cast<float>(value * scale_ + offset_) : NAN;
  }
  return heights;
}

PixelGrid unplaced_grid(const std::string& path, int64_t width, int64_t height,
                        const SourceOptions& options, Summary& summary) {
  constexpr int64_t longest_side = 1 << 20;
  if (std::min(width, height) < 2 || std::max(width, height) > longest_side) {
    fail("{}: a heightmap has 2 to {} samples a side, but this is {} x {}.", path, longest_side,
         width, height);
  }
  const double spacing = options.heightmap.pixel_size;
  summary.note(fmt::format(
      "A heightmap does not say where it lies: its samples are {} m apart (--pixel-size), from "
      "(0, 0) in the south-west.",
      spacing));
  return {static_cast<int>(width), static_cast<int>(height), {0, 0}, glm::dmat2(spacing), ""};
}

}  // namespace talus
