#pragma once

#include <deque>

#include "paint/paint_data.h"
#include "paint/planes.h"

namespace talus::painting {

/// Evaluates the rules' conditions on one tile after another, reusing its memory and any results
/// that several rules share. A sample gets the same strength in every tile that contains it. For
/// one thread.
class ConditionEvaluator {
 public:
  explicit ConditionEvaluator(const PaintData& data);

  /// Starts work on a tile of the finest level.
  void begin(TileKey key);

  [[nodiscard]] const PaintData& data() const { return data_; }
  [[nodiscard]] TileKey key() const { return key_; }
  [[nodiscard]] const SampleWindow& window() const { return window_; }
  [[nodiscard]] const HeightTile& ground() const { return *ground_; }
  /// The lowest and highest ground on the tile, in metres.
  [[nodiscard]] glm::dvec2 height_range() const { return height_range_; }

  // Scales `mask` by the strength of the conditions. Returns false if the result is zero
  // everywhere, in which case the contents of `mask` are unspecified.

  [[nodiscard]] bool keep_all(const Conditions& conditions, Mask& mask);
  [[nodiscard]] bool keep_features(std::span<const FeatureChoice> choices, Mask& mask);
  /// Like `keep_all`, but skips features, height and slope, which scattering tests at each
  /// instance's exact position.
  [[nodiscard]] bool keep_sampled(const Conditions& conditions, Mask& mask);

  /// The noise that moves the limits of a range.
  [[nodiscard]] const Field& noise(const Range& range) { return noise(range.noise_size, 0); }

 private:
  struct KeptNoise {
    double size = 0;
    uint64_t seed = 0;
    Field field;
  };

  [[nodiscard]] const Field& noise(double size, uint64_t seed);
  [[nodiscard]] CodeView codes(const Range& range);
  [[nodiscard]] bool keep_range(const Field& field, const Range& range, Mask& mask);
  [[nodiscard]] bool keep_height(const Range& range, Mask& mask);
  [[nodiscard]] bool keep_slope(const Range& range, Mask& mask);
  [[nodiscard]] bool keep_patches(const NoisePatches& patches, Mask& mask);
  [[nodiscard]] bool draw_features(const FeatureChoice& choice, Mask& mask);
  void draw_materials(const SampleWindow& part);

  const PaintData& data_;
  TileKey key_;
  SampleWindow window_;
  std::shared_ptr<const HeightTile> ground_;
  glm::dvec2 height_range_{0};

  Grid<int32_t> codes_;
  bool has_codes_ = false;
  Field slope_;
  /// Zero until `slope_` is measured on this tile.
  glm::ivec2 slope_radius_{0};
  std::deque<KeptNoise> noises_;
  size_t noise_count_ = 0;
  std::map<const MaterialChoice*, Mask> materials_;
  bool has_materials_ = false;

  FigureCanvas canvas_;
  std::vector<uint8_t> picture_;
  Field field_;
  Mask drawn_;
  Mask united_;
};

}  // namespace talus::painting
