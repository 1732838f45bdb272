#pragma once

#include <cstdint>
#include <functional>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <map>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "geometry/bare_earth/bare_earth.h"
#include "sources/cloud/point_spill.h"

namespace talus {

/// Numbered points on disk, sorted into the filter's tiles, so that the order in which they came
/// costs nothing. Positions are kept to the millimetre.
class TiledPoints {
 public:
  using Tile = std::pair<int, int>;

  /// Gathers points whose numbers are near each other.
  class Part {
   public:
    static constexpr uint64_t most_points = 1 << 20;

    explicit Part(uint64_t first) : first_(first) {}
    /// Leaves out a point with a NaN, or one that is beyond any planet.
    void add(const glm::dvec3& metres, uint64_t number);

   private:
    friend TiledPoints;

    uint64_t first_;
    std::map<Tile, std::vector<glm::ivec3>> tiles_;
    Tile last_tile_;
    std::vector<glm::ivec3>* last_points_ = nullptr;
  };

  /// Safe to call from several threads, until the first point is read back.
  void add(Part part);

  /// Those that have points, in an order that keeps neighbours together.
  [[nodiscard]] std::vector<Tile> tiles() const;
  [[nodiscard]] uint64_t size() const { return size_; }

  /// As BareEarth::Points.
  void visit(const Box2& box, const std::function<void(BareEarth::Batch)>& visit) const;

  using NumberedVisitor = std::function<void(BareEarth::Batch, std::span<const uint64_t> numbers)>;
  /// Visits one of `shares` shares of a tile's points.
  void visit_share(Tile tile, size_t share, size_t shares, const NumberedVisitor& visit) const;

 private:
  struct Run {
    uint64_t first = 0;
    SpilledPoints points;
  };

  PointSpill spill_;
  std::mutex mutex_;
  std::map<Tile, std::vector<Run>> runs_;
  uint64_t size_ = 0;
};

}  // namespace talus
