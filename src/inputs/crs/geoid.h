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
  /// What heights are above. That is nothing but the ellipsoid if `declared` says so or `choice`
  /// (SourceOptions::geoid) is "none", and then the result is null. Otherwise it is the geoid that
  /// `choice` names, or else the declared one, or else EGM96. Throws an Error that names `file` if
  /// a grid is missing.
  [[nodiscard]] static std::shared_ptr<const Geoid> find(const std::string& choice,
                                                         const CrsInfo& declared,
                                                         const std::string& file);
  /// Whether `find` would give null, which this tells without looking for a grid.
  [[nodiscard]] static bool is_none(const std::string& choice, const CrsInfo& declared);
  /// Whether a datum is declared, and its grid is installed.
  [[nodiscard]] static bool is_installed(const CrsInfo& declared);

  Geoid() = default;
  Geoid(const Geoid&) = delete;
  Geoid& operator=(const Geoid&) = delete;
  virtual ~Geoid() = default;

  /// The metres to add to a height at each longitude and latitude.
  /// Throws Error for a position outside the grid.
  [[nodiscard]] virtual std::vector<double> undulations(std::span<const LonLat> places) const = 0;
  [[nodiscard]] virtual double undulation(const LonLat& place) const {
    return undulations({&place, 1}).front();
  }
  [[nodiscard]] virtual std::string name() const = 0;
};

}  // namespace talus
