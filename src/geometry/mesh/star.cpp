#include "geometry/mesh/star.h"

#include <bit>
#include <cmath>
#include <glm/geometric.hpp>
#include <limits>

namespace talus {
namespace {

constexpr float unfillable = std::numeric_limits<float>::infinity();

constexpr uint32_t no_ear = UINT32_MAX;
constexpr uint32_t place_bits = 63;

double doubled_area(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// The point of the segment that is nearest to the origin, in plan.
glm::dvec2 nearest_on_chord(glm::dvec2 from, glm::dvec2 to) {
  const glm::dvec2 line = to - from;
  return from + line * std::clamp(-glm::dot(from, line) / glm::dot(line, line), 0.0, 1.0);
}

}  // namespace

double Star::distance_from_chord(int other) const {
  const glm::dvec2 from(ring[0]);
  const glm::dvec2 to(ring[other]);
  if (turn(0, other) == 0 && glm::dot(from, to) < 0) return 0;
  return from == to ? glm::length(from) : glm::length(nearest_on_chord(from, to));
}

void Star::start(float shift) {
  places_ = open_ ? size + 1 : size;
  ear_count_ = 0;
  shift_ = 0;
  for (int k = 0; k < places_; ++k) {
    next_[k] = after(k);
    previous_[after(k)] = k;
  }
  for (int k = 0; k < size; ++k) {
    edges_[k] = deviations[k];
    shift_ = greatest(shift_, deviations[k].shift);
  }
  shift_ += shift;
  reached_ = shift_;
}

/// Sorts short new edges first and slivers last, and ends in the tip's place. The hot loops here
/// choose by arithmetic, since the ground's shape makes every branch unpredictable.
inline uint32_t Star::ear_rank(int tip) const {
  const int first = previous_[tip];
  const int last = next_[tip];
  const double area = doubled_area(ring[first], ring[tip], ring[last]);
  const double x = ring[last].x - ring[first].x;
  const double y = ring[last].y - ring[first].y;
  const auto length_squared = static_cast<float>(x * x + y * y);
  const float score =
      length_squared * (16 + length_squared / static_cast<float>(std::abs(area) + 0.25));
  // An open star's last edge passes through the vertex, whatever rounding says.
  const uint32_t holds_vertex = (turn(first, last) < 0 ? 1 : 0) & (last - first != size ? 1 : 0);
  const uint32_t invalid = holds_vertex | (area < 0.5 ? 1 : 0);
  return (std::bit_cast<uint32_t>(score) & ~place_bits) | static_cast<uint32_t>(tip) |
         (0 - invalid);
}

inline Deviation Star::chord_deviation(int from, int to) const {
  float low = deviations[from].low;
  float high = deviations[from].high;
  const double across = turn(from, to);
  int before = from;
  int k = after(from);
  do {
    // The chord meets spoke k at (b ring[from] + a ring[to]) / (a + b) = across ring[k] / (a + b).
    const double a = turn(from, k);
    const double b = turn(k, to);
    const auto gap = static_cast<float>(across * ring[k].z - b * ring[from].z - a * ring[to].z) /
                     static_cast<float>(a + b);
    low = least(low, gap + least(deviations[before].low, deviations[k].low));
    high = greatest(high, gap + greatest(deviations[before].high, deviations[k].high));
    before = k;
    k = after(k);
  } while (k != to);
  return {least(low, deviations[before].low), greatest(high, deviations[before].high), shift_};
}

bool Star::cut_ears(int begin, int end, int count, int like, float limit) {
  if (count == 0) return true;
  std::array<uint32_t, most_faces + 1> ranks;
  std::fill_n(ranks.begin(), 8, no_ear);
  for (int k = begin; k < end; ++k) ranks[k] = next_[k] < 0 ? no_ear : ear_rank(k);
  float least_excess = unfillable;
  for (;;) {
    uint32_t best = no_ear;
    for (int k = 0; k < 8; ++k) best = least(best, ranks[k]);
    for (int k = std::max(begin, 8); k < end; ++k) best = least(best, ranks[k]);
    if (best == no_ear) {
      reached_ = least_excess;
      return false;
    }
    const auto tip = static_cast<int>(best & place_bits);
    ranks[tip] = no_ear;
    const int first = previous_[tip];
    const int last = next_[tip];
    const Deviation chord = chord_deviation(first, last);
    if (chord.size() > limit) {
      least_excess = least(least_excess, chord.size());
      continue;
    }
    Deviation whole = chord;
    whole.add(edges_[first]);
    whole.add(edges_[tip]);
    reached_ = greatest(reached_, whole.size());
    ears_[ear_count_++] = {first, tip, last, like, whole};
    edges_[first] = chord;
    next_[first] = last;
    previous_[last] = first;
    next_[tip] = -1;
    if (--count == 0) return true;
    if (first >= begin) ranks[first] = ear_rank(first);
    if (last < end) ranks[last] = ear_rank(last);
  }
}

/// The face that covers the vertex.
bool Star::cut_last_face(int like) {
  int first = 0;
  while (next_[first] < 0) ++first;
  const int tip = next_[first];
  const int last = next_[tip];
  const double area = doubled_area(ring[first], ring[tip], ring[last]);
  if (area < 0.5) return false;
  const auto gap =
      static_cast<float>(-(turn(tip, last) * ring[first].z + turn(last, first) * ring[tip].z +
                           turn(first, tip) * ring[last].z) /
                         area);
  Deviation whole = deviations[0];
  for (int k = 1; k < size; ++k) whole.add(deviations[k]);
  whole = {whole.low + gap, whole.high + gap, shift_};
  for (const int edge : {first, tip, last}) whole.add(edges_[edge]);
  reached_ = std::max(reached_, whole.size());
  ears_[ear_count_++] = {first, tip, last, like, whole};
  return true;
}

float Star::fill_closed(int divide, float limit) {
  int windings = 0;
  for (int k = 0; k < size; ++k) windings += (ring[k].y < 0 ? 1 : 0) & (ring[k + 1].y >= 0 ? 1 : 0);
  if (windings != 1) return unfillable;

  open_ = false;
  start(divide == 0 ? 0 : static_cast<float>(distance_from_chord(divide)));
  if (reached_ > limit) return reached_;
  if (divide > 1 && !cut_ears(1, divide, divide - 1, 0, limit)) return reached_;
  const int left = size - 3 - ear_count_;
  if (left < 0) return unfillable;
  if (!cut_ears(0, size, left, size - 1, limit)) return reached_;
  return cut_last_face(size - 1) ? reached_ : unfillable;
}

float Star::fill_open(float limit) {
  if (size < 2 || glm::dot(glm::dvec2(ring[0]), glm::dvec2(ring[size])) >= 0) return unfillable;
  for (int k = 1; k < size; ++k) {
    if (turn(0, k) <= 0 || turn(k, size) <= 0 || turn(k, k + 1) <= 0) return unfillable;
  }
  open_ = true;
  start(0);
  if (reached_ <= limit) cut_ears(1, size, size - 1, 0, limit);
  return reached_;
}

}  // namespace talus
