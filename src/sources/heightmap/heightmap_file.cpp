#include "sources/heightmap/heightmap_file.h"

#include <cpl_vsi.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/fail.h"
#include "inputs/files/recording.h"
#include "inputs/text/decoder.h"

namespace talus {
namespace {

HeightScale scale_of_heightmap(const std::optional<Shades>& shades, const SourceOptions& options) {
  const SourceOptions scaled = shades ? with_white_at(shades->white, options) : options;
  return {scaled.z_scale, scaled.z_offset};
}

/// Whole numbers may use all of their range, unless they are signed and were measured.
VoidMarkers::Values values_of_heightmap(const std::optional<Shades>& shades,
                                        const SourceOptions& options) {
  const bool is_measured =
      !shades || shades->is_float || (shades->white == INT16_MAX && !options.heightmap.black_white);
  return is_measured ? VoidMarkers::Values::measured : VoidMarkers::Values::shades;
}

}  // namespace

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

std::string side_text(const std::string& path, const SourceOptions& options) {
  constexpr uint64_t longest = 16 << 20;
  const SourceBytes file(path);
  if (file.size() > longest) return {};
  const Bytes bytes = file.read(0, file.size());
  const std::string_view text = text_of(bytes);
  std::string storage;
  return shown_text(
      decoded(text, options.encoding.empty() ? xml_encoding(text) : options.encoding, storage));
}

SourceOptions with_white_at(double white, SourceOptions options) {
  if (const std::optional<glm::dvec2> heights = std::exchange(options.heightmap.black_white, {})) {
    options.z_offset += heights->x * options.z_scale;
    options.z_scale *= (heights->y - heights->x) / white;
  }
  return options;
}

HeightmapFile::HeightmapFile(std::string path, PixelGrid grid, std::string format,
                             std::optional<Shades> shades, const SourceOptions& options)
    : path_(std::move(path)),
      grid_(std::move(grid)),
      format_(std::move(format)),
      shades_(shades),
      nodata_(static_cast<float>(options.nodata.value_or(NAN))),
      scale_(scale_of_heightmap(shades, options)),
      markers_(values_of_heightmap(shades, options), scale_, grid_) {
  if (!options.crs.empty()) grid_.crs = options.crs;
}

Grid<float> HeightmapFile::read(const Window& window) const {
  Grid<float> heights = markers_.without_markers<float>(window, [this](const Window& part) {
    Grid<float> stored = read_stored(part);
    std::ranges::replace(stored.values(), nodata_, NAN);
    return stored;
  });
  for (float& value : heights.values())
    value = static_cast<float>(value * scale_.scale + scale_.offset);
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
