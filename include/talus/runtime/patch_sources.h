#pragma once

#include <functional>
#include <span>
#include <vector>

#include "talus/runtime/patches.h"
#include "talus/runtime/terrain.h"
#include "talus/runtime/water_surface.h"

namespace talus {

/// A whole heightfield as a PatchSource. It waits for any tile that it needs, which suits terrains
/// made from arrays; HeightStream never waits.
class HeightfieldSource {
 public:
  /// Throws Error if `terrain` is not a heightfield. Terrains of any sizes meet without cracks
  /// if each lists all the others in `neighbours`, and their samples coincide where they touch. The
  /// list may hold `terrain` too. For other terrains, see seams.h.
  explicit HeightfieldSource(Terrain terrain, std::span<const Terrain> neighbours = {});

  [[nodiscard]] PatchGrid grid() const;
  [[nodiscard]] const PatchSeams& seams() const { return seams_; }
  [[nodiscard]] HeightRange heights(const PatchNode& node) const;
  [[nodiscard]] double largest_span(const PatchNode& node) const;
  [[nodiscard]] static bool ready(const PatchNode& /*node*/) { return true; }
  [[nodiscard]] double height(const PatchNode& node, glm::ivec2 sample) const;

 private:
  Terrain terrain_;
  std::vector<Terrain> neighbours_;
  PatchSeams seams_;
};

struct WaterOptions {
  /// The height of still water.
  double level = 0;
  /// The most that waves rise above it or fall below it.
  double wave_height = 1;
  /// Metres between the finest vertices.
  double spacing = 1;
  /// The water extends at least this many metres from the eye in each direction.
  double reach = 20000;
  /// The wave height in metres above `level` at a point, clamped to `wave_height`. It is used only
  /// for height queries on the CPU, so it should match the shader. Empty for still water.
  std::function<double(glm::dvec2 point)> waves;
  /// A world's sea, lakes and rivers. If set, there are patches only where it has water, at its
  /// heights, and `level` is added to those.
  std::shared_ptr<const WaterSurface> surface;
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
  /// The heights of all of the options' surface.
  HeightRange whole_{0, 0};
};

}  // namespace talus
