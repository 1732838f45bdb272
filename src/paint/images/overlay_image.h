#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "geometry/coverage/canvas.h"
#include "talus/core/summary.h"

namespace talus {

/// A raster of classes or colours, seen from a terrain's samples. A sample's value does not depend
/// on the window that it is read in. Safe to use from several threads.
class OverlayImage {
 public:
  enum class Content : uint8_t { classes, colours };

  /// Opens the file, and throws an Error that names it if it cannot hold `content`. `crs` overrides
  /// what it declares.
  OverlayImage(const std::string& path, const std::string& crs, Content content);
  OverlayImage(OverlayImage&&) noexcept;
  OverlayImage& operator=(OverlayImage&&) noexcept;
  ~OverlayImage();

  /// Lays it on a terrain, before any reading. An image with no georeferencing is stretched so that
  /// its corner pixels are the terrain's corner samples.
  void place(const SampleWindow& terrain, const std::string& terrain_crs, Summary& summary);

  /// How much of each sample is of one of `classes`, from 0 to 255, row by row.
  void read_classes(const SampleWindow& window, std::span<const int> classes,
                    std::span<uint8_t> shares) const;
  /// Red, green, blue and alpha, and then how much of each sample the image covers.
  void read_colours(const SampleWindow& window,
                    const std::array<std::span<uint8_t>, 5>& channels) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace talus
