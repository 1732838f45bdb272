#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sources/stack/loaded_ground.h"
#include "talus/cook/cook_options.h"
#include "talus/core/summary.h"

namespace talus::globe {

/// The water in one cell. For one thread.
class CellWater {
 public:
  /// The mask of a tile in the cell, as extension 2 holds it. Empty where the cook has no water.
  [[nodiscard]] std::vector<uint8_t> mask(const Box2& tile) const;
  /// The pixels at the edges of level water in a tile that has this mask. With these as vertices,
  /// no triangle tilts from the land out over the water.
  [[nodiscard]] std::vector<glm::dvec3> shore_in(const Box2& tile,
                                                 std::span<const uint8_t> mask) const;

 private:
  friend class Water;
  using Segment = std::array<glm::dvec2, 2>;

  void mark_polygons(const Box2& tile, Grid<uint8_t>& mask) const;
  void mark_sea(const Box2& tile, Grid<uint8_t>& mask) const;
  [[nodiscard]] bool is_sea(glm::dvec2 position, const HeightSample& sample) const;

  bool wanted_ = false;
  std::vector<Segment> shores_;
  std::optional<double> sea_level_;
  const LoadedGround* ground_ = nullptr;
  /// LoadedGround::edges_of_flats, once a tile has needed them.
  mutable std::optional<std::vector<glm::dvec3>> flat_edges_;
};

/// Where a cook's water is: in polygons, at or below a sea level, or both.
class Water {
 public:
  Water(const CookOptions& options, const RunOptions& run, Summary& summary);

  [[nodiscard]] bool wanted() const { return wanted_; }
  /// Text that changes when the water does.
  [[nodiscard]] const std::string& fingerprint() const { return fingerprint_; }
  /// `ground` must outlive the result.
  [[nodiscard]] CellWater in(const Box2& cell, const LoadedGround& ground) const;

 private:
  struct Shore {
    Box2 bounds;
    std::vector<glm::dvec2> points;
  };

  bool wanted_;
  std::optional<double> sea_level_;
  std::vector<Shore> shores_;
  std::string fingerprint_;
};

/// A tile's mask from its children's, by quadrant.
[[nodiscard]] std::vector<uint8_t> join_water_masks(
    const std::array<std::span<const uint8_t>, 4>& children);

}  // namespace talus::globe
