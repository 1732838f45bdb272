#include "geometry/tin/greedy_mesher.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "core/rounding.h"

namespace talus {
namespace {

constexpr int lattice_span = SquareDelaunay::span;

/// The bits of a positive float rise with it; these are its exponent and one more.
uint32_t error_rank(float error) { return std::bit_cast<uint32_t>(error) >> 22; }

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

bool GreedyMesher::Queue::pop(const std::vector<WorstSample>& worst, std::vector<int32_t>& batch) {
  batch.clear();
  for (;; --top_) {
    for (const int32_t triangle : buckets_[top_]) {
      // A triangle that has changed since is in another bucket, or needs no more work.
      if (worst[triangle].index >= 0 && bucket_of(worst[triangle].error) == top_)
        batch.push_back(triangle);
    }
    buckets_[top_].clear();
    if (!batch.empty() || top_ == 0) return !batch.empty();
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

bool GreedyMesher::add_vertex(int u, int v, double height, int32_t near) {
  if (!delaunay_.insert({u, v},
                        near >= 0 ? near : static_cast<int32_t>(delaunay_.triangle_count() - 1)))
    return false;
  note_vertex(height);
  return true;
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
    if (!add_vertex(us[corner & 1], vs[corner >> 1], field_.heights()[sample], triangle)) continue;
    if (corner == 0) samples_used_.push_back(sample);
    return true;
  }
  return false;
}

void GreedyMesher::add_samples(std::span<const int32_t> samples) {
  // Those near a border are left to the border's own vertices.
  const int32_t margin = square_.side / 128;
  const auto within = [&](int32_t offset) {
    return offset > margin && offset < square_.side - margin;
  };
  for (const int32_t sample : samples) {
    if (!within(field_.xs()[sample] - square_.x) || !within(field_.ys()[sample] - square_.y))
      continue;
    insert_near(sample, -1);
  }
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
  // A whole bucket is inserted before any scan, so a triangle that changes twice is scanned once.
  std::vector<int32_t> batch;
  while (vertices_.size() <= most_vertices) {
    worst_.resize(delaunay_.triangle_count());
    for (const int32_t changed : delaunay_.changes()) scan(changed, limit);
    delaunay_.forget_changes();
    if (!queue_.pop(worst_, batch)) return error() <= tolerance;

    for (const int32_t triangle : batch) {
      WorstSample& worst = worst_[triangle];
      if (delaunay_.has_changed(triangle) || worst.index < 0) continue;
      if (!insert_near(worst.index, triangle)) {
        worst.index = -1;
      } else if (!delaunay_.has_changed(triangle)) {
        queue_.push(triangle, worst.error);  // the sample was rounded into the next triangle
      }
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
