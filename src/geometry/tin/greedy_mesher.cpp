#include "geometry/tin/greedy_mesher.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "core/rounding.h"

namespace talus {
namespace {

constexpr int lattice_span = SquareDelaunay::span;

/// The bits of a positive float rise with it; these are its exponent and four more.
uint32_t error_rank(float error) { return std::bit_cast<uint32_t>(error) >> 19; }

}  // namespace

void GreedyMesher::Queue::reset(float least_error) {
  for (; top_ >= 0; --top_) buckets_[top_].clear();
  top_ = 0;
  first_rank_ = error_rank(least_error);
}

int GreedyMesher::Queue::bucket_of(float error) const {
  return static_cast<int>(std::min<size_t>(error_rank(error) - first_rank_, buckets_.size() - 1));
}

void GreedyMesher::Queue::push(int32_t triangle, float error) {
  const int bucket = bucket_of(error);
  buckets_[bucket].push_back(triangle);
  top_ = std::max(top_, bucket);
}

int32_t GreedyMesher::Queue::pop(const std::vector<WorstSample>& worst) {
  for (;; --top_) {
    for (std::vector<int32_t>& bucket = buckets_[top_]; !bucket.empty();) {
      const int32_t triangle = bucket.back();
      bucket.pop_back();
      // A triangle that has changed since is in another bucket, or needs no more work.
      if (worst[triangle].index >= 0 && bucket_of(worst[triangle].error) == top_) return triangle;
    }
    if (top_ == 0) return -1;
  }
}

GreedyMesher::GreedyMesher(const SampleField& field, FieldSquare square, float lowest,
                           float highest, const std::array<float, 4>& corners)
    : field_(field),
      square_(square),
      lowest_(lowest),
      height_step_((double{highest} - lowest) / lattice_span),
      float_error_(std::max(std::abs(lowest), std::abs(highest)) * 2.0 *
                   std::numeric_limits<float>::epsilon()) {
  for (const float height : corners) note_vertex(height);
}

void GreedyMesher::note_vertex(double height) {
  const SquareDelaunay::Point point = delaunay_.points()[vertices_.size()];
  const double field_step = static_cast<double>(square_.side) / lattice_span;
  const int code =
      height_step_ > 0
          ? nearest_int(std::clamp<double>((height - lowest_) / height_step_, 0, lattice_span))
          : 0;
  vertices_.push_back({square_.x + nearest_int(point.u * field_step),
                       square_.y + nearest_int(point.v * field_step),
                       static_cast<float>(lowest_ + code * height_step_)});
  height_codes_.push_back(static_cast<uint16_t>(code));
}

bool GreedyMesher::insert(SquareDelaunay::Point point, double height, int32_t near) {
  if (!delaunay_.insert(point, near)) return false;
  note_vertex(height);
  return true;
}

bool GreedyMesher::add_vertex(int u, int v, double height) {
  return insert({u, v}, height, static_cast<int32_t>(delaunay_.triangle_count() - 1));
}

// On a cliff, the nearest lattice point can be too far from a sample to give it its height. Then
// the other three points round it follow, one at a time, and make a tiny level top for it to stand
// on.
bool GreedyMesher::insert_near(int32_t sample, int32_t triangle) {
  const double scale = static_cast<double>(lattice_span) / square_.side;
  const auto either_side = [](double coordinate) {
    const int nearest = nearest_int(coordinate);
    const int other = coordinate < nearest ? nearest - 1 : nearest + 1;
    return std::array{std::clamp(nearest, 1, lattice_span - 1),
                      std::clamp(other, 1, lattice_span - 1)};
  };
  const std::array<int, 2> us = either_side((field_.xs()[sample] - square_.x) * scale);
  const std::array<int, 2> vs = either_side((field_.ys()[sample] - square_.y) * scale);
  for (int corner = 0; corner < 4; ++corner) {
    if (insert({us[corner & 1], vs[corner >> 1]}, field_.heights()[sample], triangle)) return true;
  }
  return false;
}

void GreedyMesher::scan(int32_t triangle, float tolerance) {
  const auto [a, b, c] = delaunay_.corners(triangle);
  const WorstSample worst =
      scan_triangle(field_, vertices_[a], vertices_[b], vertices_[c], tolerance);
  worst_[triangle] = worst;
  if (worst.index >= 0) queue_.push(triangle, worst.error);
}

bool GreedyMesher::refine(double tolerance, size_t most_vertices) {
  const float limit = float_below(std::max(tolerance - float_error_, 0.0));
  queue_.reset(limit);
  for (int32_t triangle = 0; triangle < std::ssize(worst_); ++triangle) {
    if (worst_[triangle].error > limit) scan(triangle, limit);
  }
  for (int32_t triangle = -1; vertices_.size() <= most_vertices;) {
    worst_.resize(delaunay_.triangle_count());
    bool survived = triangle >= 0;
    for (const int32_t changed : delaunay_.changes()) {
      scan(changed, limit);
      survived = survived && changed != triangle;
    }
    delaunay_.forget_changes();
    // A sample at an edge may have been rounded into the next triangle.
    if (survived) queue_.push(triangle, worst_[triangle].error);

    triangle = queue_.pop(worst_);
    if (triangle < 0) return error() <= tolerance;
    if (!insert_near(worst_[triangle].index, triangle)) {
      worst_[triangle].index = -1;
      triangle = -1;
    }
  }
  return false;
}

double GreedyMesher::error() const {
  return std::ranges::max(worst_, {}, &WorstSample::error).error + float_error_;
}

glm::dvec3 GreedyMesher::vertex(uint32_t index) const {
  const SquareDelaunay::Point point = delaunay_.points()[index];
  return {point.u, point.v, lowest_ + height_codes_[index] * height_step_};
}

QuantizedTin GreedyMesher::tin() const {
  QuantizedTin tin{{}, {}, height_codes_, delaunay_.ordered_indices()};
  tin.u.reserve(vertices_.size());
  tin.v.reserve(vertices_.size());
  for (const SquareDelaunay::Point point : delaunay_.points()) {
    tin.u.push_back(static_cast<uint16_t>(point.u));
    tin.v.push_back(static_cast<uint16_t>(point.v));
  }
  return tin;
}

}  // namespace talus
