#pragma once

#include <array>
#include <functional>
#include <glm/mat2x2.hpp>
#include <glm/vec2.hpp>
#include <map>
#include <memory>
#include <span>

namespace talus {

/// A fast stand-in for a slow, mostly smooth map of the plane, such as a map projection.
///
/// Square blocks are fitted with biquadratic pieces as they are needed. Each piece is compared
/// with the map at the four points where the error of such a fit peaks, and split if it is off by
/// more than a quarter of the tolerance. Round a pole or along a cut, where splitting does not
/// help, the map itself is used. Blocks are anchored at zero, so answers do not depend on what was
/// asked before. For one thread.
class Warp {
 public:
  using Map = std::function<void(std::span<glm::dvec2>)>;

  /// `block` is in the map's input units and `tolerance` in its output units.
  Warp(Map map, double block, double tolerance);

  [[nodiscard]] glm::dvec2 at(glm::dvec2 point) const;
  /// The columns are the changes for a unit step in x and in y.
  [[nodiscard]] glm::dmat2 derivative(glm::dvec2 point) const;
  /// `at` for the points (first.x + i x step, first.y), where `step` is positive.
  void row(glm::dvec2 first, double step, std::span<double> x, std::span<double> y) const;

 private:
  struct Piece {
    glm::dvec2 low{0};
    double size = 0;
    /// terms[j][i] goes with s^i t^j, where s and t run from 0 to 1 across the piece.
    std::array<std::array<glm::dvec2, 3>, 3> terms{};
    bool fits = false;
    std::array<std::unique_ptr<Piece>, 4> quarters;

    [[nodiscard]] bool holds(glm::dvec2 point) const;
    /// The quadratic in s along the line at `y`.
    [[nodiscard]] std::array<glm::dvec2, 3> along(double y) const;
  };

  [[nodiscard]] std::unique_ptr<Piece> fit(glm::dvec2 low, double size) const;
  [[nodiscard]] const Piece& patch_at(glm::dvec2 point) const;

  Map map_;
  double block_;
  double tolerance_;
  mutable std::map<std::pair<double, double>, std::unique_ptr<Piece>> blocks_;
  mutable const Piece* latest_ = nullptr;
};

}  // namespace talus
