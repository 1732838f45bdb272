#include "sources/raster/warp.h"

#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <vector>

namespace talus {
namespace {

constexpr double most_splits = 16;

/// The quadratic through values at 0, 1/2 and 1.
std::array<glm::dvec2, 3> quadratic_through(glm::dvec2 start, glm::dvec2 middle, glm::dvec2 end) {
  const glm::dvec2 half = middle - start;
  const glm::dvec2 whole = end - start;
  return {start, 4.0 * half - whole, 2.0 * whole - 4.0 * half};
}

glm::dvec2 evaluate(const std::array<glm::dvec2, 3>& terms, double at) {
  return terms[0] + at * (terms[1] + at * terms[2]);
}

}  // namespace

bool Warp::Piece::holds(glm::dvec2 point) const {
  return point.x >= low.x && point.y >= low.y && point.x < low.x + size && point.y < low.y + size;
}

std::array<glm::dvec2, 3> Warp::Piece::along(double y) const {
  const double t = (y - low.y) / size;
  std::array<glm::dvec2, 3> line{};
  for (size_t i = 0; i < 3; ++i) line[i] = evaluate({terms[0][i], terms[1][i], terms[2][i]}, t);
  return line;
}

// A power of two makes every piece's bounds exact.
Warp::Warp(Map map, double block, double tolerance)
    : map_(std::move(map)),
      block_(std::exp2(std::round(std::log2(block)))),
      tolerance_(tolerance) {}

std::unique_ptr<Warp::Piece> Warp::fit(glm::dvec2 low, double size) const {
  // The error of a quadratic through 0, 1/2 and 1 peaks at 1/2 +- 1/sqrt(12).
  constexpr std::array<glm::dvec2, 4> checks{
      {{0.2113, 0.2113}, {0.7887, 0.2113}, {0.2113, 0.7887}, {0.7887, 0.7887}}};
  std::array<glm::dvec2, 13> points{};
  for (int j = 0; j < 3; ++j) {
    for (int i = 0; i < 3; ++i) points[3 * j + i] = low + glm::dvec2(i, j) * (size / 2);
  }
  for (size_t i = 0; i < checks.size(); ++i) points[9 + i] = low + checks[i] * size;
  map_(points);

  auto piece = std::make_unique<Piece>(Piece{low, size});
  std::array<std::array<glm::dvec2, 3>, 3> rows{};
  for (size_t j = 0; j < 3; ++j)
    rows[j] = quadratic_through(points[3 * j], points[3 * j + 1], points[3 * j + 2]);
  for (size_t i = 0; i < 3; ++i) {
    const std::array<glm::dvec2, 3> column = quadratic_through(rows[0][i], rows[1][i], rows[2][i]);
    for (size_t j = 0; j < 3; ++j) piece->terms[j][i] = column[j];
  }
  piece->fits = true;
  for (size_t i = 0; i < checks.size(); ++i) {
    const glm::dvec2 fitted = evaluate(piece->along(low.y + checks[i].y * size), checks[i].x);
    piece->fits = piece->fits && glm::distance(fitted, points[9 + i]) <= tolerance_ / 4;
  }
  return piece;
}

const Warp::Piece& Warp::patch_at(glm::dvec2 point) const {
  if (latest_ != nullptr && latest_->holds(point)) return *latest_;
  const glm::dvec2 corner = glm::floor(point / block_) * block_;
  std::unique_ptr<Piece>& block = blocks_[{corner.x, corner.y}];
  if (!block) block = fit(corner, block_);
  Piece* piece = block.get();
  while (!piece->fits && piece->size * most_splits > block_) {
    const double half = piece->size / 2;
    const glm::ivec2 side(glm::greaterThanEqual(point, piece->low + half));
    std::unique_ptr<Piece>& quarter = piece->quarters[side.x + 2 * side.y];
    if (!quarter) quarter = fit(piece->low + glm::dvec2(side) * half, half);
    piece = quarter.get();
  }
  latest_ = piece;
  return *piece;
}

glm::dvec2 Warp::at(glm::dvec2 point) const {
  const Piece& piece = patch_at(point);
  if (piece.fits) return evaluate(piece.along(point.y), (point.x - piece.low.x) / piece.size);
  map_(std::span(&point, 1));
  return point;
}

glm::dmat2 Warp::derivative(glm::dvec2 point) const {
  const Piece& piece = patch_at(point);
  if (!piece.fits) {
    const double step = piece.size / 1024;
    std::array points{point, point + glm::dvec2(step, 0), point + glm::dvec2(0, step)};
    map_(points);
    return {(points[1] - points[0]) / step, (points[2] - points[0]) / step};
  }
  const glm::dvec2 at = (point - piece.low) / piece.size;
  const std::array<glm::dvec2, 3> line = piece.along(point.y);
  return {
      (line[1] + 2 * at.x * line[2]) / piece.size,
      (evaluate(piece.terms[1], at.x) + 2 * at.y * evaluate(piece.terms[2], at.x)) / piece.size};
}

void Warp::row(glm::dvec2 first, double step, std::span<double> x, std::span<double> y) const {
  const auto x_of = [&](size_t i) {
    return first.x + static_cast<double>(static_cast<int>(i)) * step;
  };
  std::vector<glm::dvec2> exact;
  for (size_t i = 0; i < x.size();) {
    const Piece& piece = patch_at({x_of(i), first.y});
    const double end = piece.low.x + piece.size;
    const std::array<glm::dvec2, 3> line = piece.along(first.y);
    const double per_size = 1 / piece.size;
    const size_t start = i;
    do {
      const glm::dvec2 image = evaluate(line, (x_of(i) - piece.low.x) * per_size);
      x[i] = image.x;
      y[i] = image.y;
    } while (++i < x.size() && x_of(i) < end);
    if (piece.fits) continue;

    exact.resize(i - start);
    for (size_t k = start; k < i; ++k) exact[k - start] = {x_of(k), first.y};
    map_(exact);
    for (size_t k = start; k < i; ++k) {
      x[k] = exact[k - start].x;
      y[k] = exact[k - start].y;
    }
  }
}

}  // namespace talus
