#pragma once

#include "core/feature.h"
#include "world/earthworks/water_beds.h"
#include "world/network/network_problem.h"

namespace talus {

/// A lake, a part of the sea, or a river that is mapped as an area.
struct WaterBody {
  /// Waters settles which a `lake_or_river` is.
  enum class Kind : uint8_t { lake, sea, river, lake_or_river };

  Polygon outline;
  Kind kind = Kind::lake;
  /// The sea's is given, and a lake's is solved.
  double level = 0;
  /// A river's surface is at the height of the nearest of these links.
  std::vector<uint32_t> links = {};
};

/// The rivers and the areas of water, whose heights are solved together with the roads'.
class Waters {
 public:
  Waters() = default;
  /// `ground` is the unshaped terrain, with samples `detail` metres apart.
  Waters(std::vector<Way> rivers, std::vector<WaterBody> bodies, const Terrain& ground,
         double detail);

  /// `road_numbers` are the heights of the roads' stations.
  void add_terms(const Terrain& ground, const Network& roads,
                 std::span<const uint32_t> road_numbers, NetworkProblem& problem);
  void take_heights(const NetworkProblem& solved);

  [[nodiscard]] const Network& rivers() const { return rivers_; }
  [[nodiscard]] const std::vector<WaterBody>& bodies() const { return bodies_; }

  /// These are for the water that is built, in `area`, on ground with samples `spacing` apart.
  [[nodiscard]] WaterBeds::Plan beds(const Box2& area, double spacing, double source_detail) const;
  /// The surface has no overlaps.
  [[nodiscard]] std::vector<Facet> surface(const WaterBeds::Plan& beds, double spacing) const;

 private:
  [[nodiscard]] std::vector<uint32_t> links_in(const Figure& area) const;
  void add_river_terms(std::span<const double> ground, NetworkProblem& problem) const;
  void keep_roads_dry(const Network& roads, std::span<const uint32_t> road_numbers,
                      NetworkProblem& problem) const;
  /// The lakes and seas that a point is in.
  [[nodiscard]] std::vector<uint32_t> still_water_at(glm::dvec2 point, bool with_banks) const;
  [[nodiscard]] double level_of(const WaterBody& body, glm::dvec2 point) const;

  Network rivers_;
  std::vector<WaterBody> bodies_;
  /// For each body: itself, and itself with its banks.
  std::vector<std::array<Figure, 2>> figures_;
  BoxIndex index_;
  /// Their heights in the problem.
  std::vector<uint32_t> station_numbers_;
  std::vector<uint32_t> body_numbers_;
};

}  // namespace talus
