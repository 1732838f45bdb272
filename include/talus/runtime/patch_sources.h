#pragma once

#include <functional>
#include <span>
#include <vector>

#include "talus/runtime/patches.h"
#include "talus/runtime/terrain.h"

namespace talus {

/// A whole heightfield as a PatchSource. It waits for any tile that it needs, which suits terrains
/// made from arrays; HeightStream never waits.
class HeightfieldSource {
 public:
  /// Terrains side by side morph alike along their shared edge if each names the others as
  /// `neighbours` and all have one spacing and one size of 2^n + 1 samples. Throws Error if
  /// `terrain` is no heightfield.
  explicit HeightfieldSource(Terrain terrain, std::span<const Terrain> neighbours = {});

  [[nodiscard]] PatchGrid grid() const;
  [[nodiscard]] HeightRange heights(const PatchNode& node) const;
  [[nodiscard]] double largest_span(const PatchNode& node) const;
  [[nodiscard]] static bool ready(const PatchNode& /*node*/) { return true; }
  [[nodiscard]] double height(const PatchNode& node, glm::ivec2 sample) const;

 private:
  Terrain terrain_;
  std::vector<Terrain> neighbours_;
};

struct WaterOptions {
  /// The height of still water.
  double level = 0;
  /// The most that waves rise above it or fall below it.
  double wave_height = 1;
  /// Metres between the finest vertices.
  double spacing = 1;
  /// The window reaches at least this many metres from the eye, each way.
  double reach = 20000;
  /// Metres above `level` at a point, limited to `wave_height`. Only heights asked of the CPU use
  /// it, so it should match the shader. Empty for still water.
  std::function<double(glm::dvec2 point)> waves;
};

/// Endless water as a PatchSource: a window that slides with the eye in steps of one root node, so
/// that no vertex swims.
class WaterSource {
 public:
  /// Throws Error for an option out of range.
  explicit WaterSource(WaterOptions options = {});

  /// Call before each selection.
  void follow(const glm::dvec3& eye);

  [[nodiscard]] const WaterOptions& options() const { return options_; }
  [[nodiscard]] PatchGrid grid() const { return grid_; }
  [[nodiscard]] HeightRange heights(const PatchNode& node) const;
  [[nodiscard]] double largest_span(const PatchNode& node) const;
  [[nodiscard]] static bool ready(const PatchNode& /*node*/) { return true; }
  [[nodiscard]] double height(const PatchNode& node, glm::ivec2 sample) const;

 private:
  WaterOptions options_;
  PatchGrid grid_;
};

}  // namespace talus
