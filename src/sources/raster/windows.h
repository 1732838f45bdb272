#pragma once

#include <functional>

#include "sources/raster/raster_file.h"

namespace talus {

/// Halves `window` until each piece holds at most `most` by the measure of `weigh`.
inline void for_each_piece(const Window& window, double most,
                           const std::function<double(const Window&)>& weigh,
                           const std::function<void(const Window&)>& visit) {
  if (window.empty()) return;
  if (std::max(window.width, window.height) < 2 || weigh(window) <= most) return visit(window);
  const bool is_wide = window.width > window.height;
  Window first = window;
  Window second = window;
  const int half = (is_wide ? first.width : first.height) /= 2;
  (is_wide ? second.x : second.y) += half;
  (is_wide ? second.width : second.height) -= half;
  for_each_piece(first, most, weigh, visit);
  for_each_piece(second, most, weigh, visit);
}

}  // namespace talus
