#include "geometry/tin/greedy_mesher.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/vec2.hpp>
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
  least_error_ = least_error;
}

int GreedyMesher::Queue::bucket_of(float error) const {
  return static_cast<int>(
      std::min<size_t>(error_rank(error) - error_rank(least_error_), buckets_.size() - 1));
}

void GreedyMesher::Queue::push(int32_t triangle, float error) {
  const int bucket = bucket_of(error);
  buckets_[bucket].push_back(triangle);
  top_ = std::max(top_, bucket);
}

bool GreedyMesher::Queue::pop(const std::vector<WorstSample>& worst, std::vector<int32_t>& batch) {
  for (;; --top_) {
    batch.resize(buckets_[top_].size());
    size_t count = 0;
    for (const int32_t triangle : buckets_[top_]) {
      // A triangle that has changed since is in another bucket, or needs no more work.
      batch[count] = triangle;
      count += int{worst[triangle].index >= 0} & int{worst[triangle].error > least_error_} &
               int{bucket_of(worst[triangle].error) == top_};
    }
    batch.resize(count);
    buckets_[top_].clear();
    if (!batch.empty() || top_ == 0) return !batch.empty();
  }
}

GreedyMesher::GreedyMesher(const SampleField& field, FieldSquare square, float lowest,
                           float highest, const std::array<float, 4>& corners)
    : field_(&field),
      square_(square),
      lowest_(lowest),
      height_step_((double{highest} - lowest) / lattice_span),
      steps_per_metre_(height_step_ > 0 ? 1 / height_step_ : 0),
      field_step_(static_cast<double>(square.side) / lattice_span),
      lattice_scale_(static_cast<double>(lattice_span) / square.side),
      float_error_(std::max(std::abs(lowest), std::abs(highest)) * 2.0 *
                   std::numeric_limits<float>::epsilon()) {
  for (const float height : corners) note_vertex(height);
}

void GreedyMesher::note_vertex(double height) {
  const SquareDelaunay::Point point = delaunay_.points()[vertices_.size()];
  const int code =
      nearest_int(std::clamp<double>((height - lowest_) * steps_per_metre_, 0, lattice_span));
  vertices_.push_back({square_.x + nearest_int(point.u * field_step_),
                       square_.y + nearest_int(point.v * field_step_),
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
  const glm::dvec2 exact =
      glm::dvec2(field_->xs()[sample] - square_.x, field_->ys()[sample] - square_.y) *
      lattice_scale_;
  const auto place = [](double coordinate, bool is_other) {
    int whole = nearest_int(coordinate);
    if (is_other) whole += coordinate < whole ? -1 : 1;
    return std::clamp(whole, 1, lattice_span - 1);
  };
  for (int corner = 0; corner < 4; ++corner) {
    if (!add_vertex(place(exact.x, (corner & 1) != 0), place(exact.y, corner > 1),
                    field_->heights()[sample], triangle))
      continue;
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
    if (!within(field_->xs()[sample] - square_.x) || !within(field_->ys()[sample] - square_.y))
      continue;
    insert_near(sample, -1);
  }
}

void GreedyMesher::scan(std::span<const int32_t> triangles, float tolerance) {
  std::array<std::array<int32_t, 3>, scan_batch> corners{};
  std::array<WorstSample, scan_batch> results{};
  std::array<int32_t, scan_batch> too_far{};
  while (!triangles.empty()) {
    const size_t count = std::min(triangles.size(), scan_batch);
    for (size_t i = 0; i < count; ++i) corners[i] = delaunay_.corners(triangles[i]);
    scan_triangles(*field_, vertices_, std::span(corners).first(count), tolerance, results);
    size_t found = 0;
    for (size_t i = 0; i < count; ++i) {
      worst_[triangles[i]] = results[i];
      too_far[found] = triangles[i];
      found += int{results[i].error > tolerance};
    }
    for (size_t i = 0; i < found; ++i) queue_.push(too_far[i], worst_[too_far[i]].error);
    triangles = triangles.subspan(count);
  }
}

void GreedyMesher::insert_worst_of(std::span<const int32_t> triangles) {
  constexpr size_t ahead = 3;
  for (size_t i = 0; i < triangles.size(); ++i) {
    const int32_t later = triangles[std::min(i + ahead, triangles.size() - 1)];
    delaunay_.prefetch(later);
    field_->prefetch(std::max(worst_[later].index, 0));

    const int32_t triangle = triangles[i];
    WorstSample& worst = worst_[triangle];
    if (delaunay_.has_changed(triangle) || worst.index < 0) continue;
    if (!insert_near(worst.index, triangle)) {
      worst.index = -1;
    } else if (!delaunay_.has_changed(triangle)) {
      queue_.push(triangle, worst.error);  // the sample was rounded into the next triangle
    }
  }
}

bool GreedyMesher::refine(double tolerance, size_t most_vertices) {
  const float limit = float_below(std::max(tolerance - float_error_, 0.0));
  queue_.reset(limit);
  std::vector<int32_t> batch;
  for (int32_t triangle = 0; triangle < std::ssize(worst_); ++triangle) {
    if (worst_[triangle].error > limit) queue_.push(triangle, worst_[triangle].error);
  }
  // A whole bucket is inserted before any scan, so a triangle that changes twice is scanned once.
  while (vertices_.size() <= most_vertices) {
    worst_.resize(delaunay_.triangle_count());
    scan(delaunay_.changes(), limit);
    delaunay_.forget_changes();
    if (!queue_.pop(worst_, batch)) return error() <= tolerance;
    insert_worst_of(batch);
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
