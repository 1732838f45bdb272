#include "geometry/bare_earth/openings.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "geometry/bare_earth/square_range.h"

namespace talus::bare_earth {
namespace {

/// In metres.
constexpr std::array window_radii{1, 2, 3, 4, 6, 8, 10, 13, 16, 20, 24};

constexpr auto lower = [](float a, float b) { return a < b ? a : b; };
constexpr auto higher = [](float a, float b) { return a > b ? a : b; };

/// For each row, the first column and the end of those that any window reaches, so that a corridor
/// costs no more than its own area. The grid's outermost squares are left out.
using RowSpans = std::vector<std::pair<int, int>>;

RowSpans spans_near_points(const Grid<float>& heights) {
  constexpr int near = window_radii.back() + 1;
  const auto is_height = [](float value) { return value != no_height; };
  RowSpans spans(heights.height(), {heights.width(), 0});
  for (int y = 0; y < heights.height(); ++y) {
    const std::span<const float> row = heights.row(y);
    const int first = std::ranges::find_if(row, is_height) - row.begin();
    if (first == heights.width()) continue;
    const int end = row.rend() - std::find_if(row.rbegin(), row.rend(), is_height);
    for (int other = std::max(y - near, 1); other <= std::min(y + near, heights.height() - 2);
         ++other) {
      spans[other] = {std::clamp(first - near, 1, spans[other].first),
                      std::clamp(end + near, spans[other].second, heights.width() - 1)};
    }
  }
  return spans;
}

/// A grid whose lowest or highest values spread over an ever wider octagon.
template <class Pick>
class Spreading {
 public:
  Spreading(const Grid<float>& start, const RowSpans& spans)
      : values(start), spare_(start), spans_(spans) {}

  /// Starts again from what is in `values`.
  void restart() { radius_ = 0; }
  void widen_to(int radius) {
    while (radius_ < radius) step(++radius_ % 2 == 1);
  }

  Grid<float> values;

 private:
  void step(bool by_cross) {
    constexpr Pick pick;
    for (int y = 1; y + 1 < values.height(); ++y) {
      const auto [first, end] = spans_[y];
      const float* __restrict south = values.row(y - 1).data();
      const float* __restrict row = values.row(y).data();
      const float* __restrict north = values.row(y + 1).data();
      float* __restrict out = spare_.row(y).data();
      const auto column = [&](int x) { return pick(pick(south[x], north[x]), row[x]); };
      if (by_cross) {
        for (int x = first; x < end; ++x) out[x] = pick(pick(row[x - 1], row[x + 1]), column(x));
      } else {
        for (int x = first; x < end; ++x)
          out[x] = pick(pick(column(x - 1), column(x + 1)), column(x));
      }
    }
    std::swap(values, spare_);
  }

  Grid<float> spare_;
  const RowSpans& spans_;
  int radius_ = 0;
};

/// Calls `visit` with the place among a grid's values of each square in the spans.
template <class Visit>
void for_each_in_spans(const RowSpans& spans, int width, const Visit& visit) {
  for (int y = 0; y < std::ssize(spans); ++y) {
    const int end = y * width + spans[y].second;
    for (int i = y * width + spans[y].first; i < end; ++i) visit(i);
  }
}

}  // namespace

Grid<float> prominences(const Grid<float>& heights, const Grid<float>& slopes) {
  const int width = heights.width();
  const RowSpans spans = spans_near_points(heights);
  Spreading<decltype(lower)> eroded(heights, spans);
  Spreading<decltype(lower)> near_points(heights, spans);
  Spreading<decltype(higher)> opened(Grid<float>(width, heights.height(), -no_height), spans);
  Grid<float> before = heights;
  Grid<float> result(width, heights.height());
  int reached = 0;
  for (const int radius : window_radii) {
    eroded.widen_to(radius);
    // Windows are centred only near points, or a roof at the data's edge would hold one up.
    near_points.widen_to(2 + radius / 6);
    for_each_in_spans(spans, width, [&](int i) {
      const float lowest = eroded.values.values()[i];
      opened.values.values()[i] = near_points.values.values()[i] < no_height ? lowest : -no_height;
    });
    // A window without points reaches no point, so its infinity does no harm.
    opened.restart();
    opened.widen_to(radius);

    const float on_level = 0.04F + 0.1F * radius;
    // A window's corner moves 1.4 times as far as its side. The narrowest windows get less, since
    // they are there for shrubs, which must not hide in the slope.
    const float for_slope = 1.4F * (radius - reached) * std::min(radius / 5.0F, 1.0F);
    for_each_in_spans(spans, width, [&](int i) {
      const float now = opened.values.values()[i];
      const float drop = std::exchange(before.values()[i], now) - now;
      const float allowed = higher(on_level, on_level / 2 + for_slope * slopes.values()[i]);
      result.values()[i] = higher(drop > allowed ? drop : 0, result.values()[i]);
    });
    reached = radius;
  }
  return result;
}

}  // namespace talus::bare_earth
