#pragma once

#include <glm/vec2.hpp>
#include <memory>
#include <span>
#include <string>

#include <vector>
#include "core/coordinates.h"
#include "inputs/crs/crs.h"

namespace talus {

/// How far a vertical datum lies above the WGS 84 ellipsoid. Safe to use from several threads.
class Geoid {
 public:
  /// The geoid that `choice` (SourceOptions::geoid) names, or else the one that `declared` does.
  /// Null when heights are to be kept. Throws an Error that names `file` if a grid is missing.
  [[nodiscard]] static std::shared_ptr<const Geoid> find(const std::string& choice,
                                                         const CrsInfo& declared,
                                                         const std::string& file);
  Geoid() = default;
  Geoid(const Geoid&) = delete;
  Geoid& operator=(const Geoid&) = delete;
  virtual ~Geoid() = default;

  /// The metres to add to a height at each longitude and latitude.
  /// Throws Error for a position outside the grid.
  [[nodiscard]] virtual std::vector<double> undulations(std::span<const LonLat> places) const = 0;
  [[nodiscard]] virtual std::string name() const = 0;
};

}  // namespace talus
